"""The `horizon` model: candidates from the horizon bands, named by the fusion transformer."""

from pathlib import Path

import numpy as np

from vision_chart_assoc.association import fusion_inputs
from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.projection import Prior, could_be_in_view
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.detection.detector import Detector
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.inference.runtime import ONE_CORE, Network, Runtime

MOST_QUERIES = 256
"""Of more marks than this in one view, the farthest are not looked for."""


class HorizonModel:
    def __init__(self, folder: Path, info: ModelInfo, runtime: Runtime) -> None:
        self.folder, self.info = folder, info
        self._detector = Detector(folder, runtime)
        self.provider = self._detector.provider
        # Hundreds of tiny operations: neither threads nor a GPU make them faster.
        self._fusion = Network(folder / "fusion.onnx", ONE_CORE)

    def reach_m(self, view: View) -> float:
        """Where an 8 m beacon is 4 pixels tall, which is the least that the model finds."""
        return 2 * view.camera.fy

    def select(self, view: View, queries: Queries, errors: SensorSigmas) -> np.ndarray:
        """Which of the marks round a vessel to ask about."""
        return could_be_in_view(view, queries, errors)

    def associate(
        self, image: np.ndarray, view: View, queries: Queries, prior: Prior, errors: SensorSigmas
    ) -> Association:
        """`image` is BGR bytes of the size that `view.camera` states."""
        asked = np.flatnonzero(self.select(view, queries, errors) & queries.physical())
        asked = asked[np.argsort(queries.range_m[asked], kind="stable")[:MOST_QUERIES]]
        detections = self._detector.find(image, view, errors.tilt_rad, prior.bearing_rad[asked])
        candidates = detections.marks
        probabilities = np.zeros((len(queries), len(candidates) + 1), np.float32)
        probabilities[:, -1] = 1
        if len(asked) and len(candidates):
            rows = fusion_inputs.query_rows(view, prior.bearing_rad, prior.slope, queries.range_m, queries.traits())
            inputs = (
                rows[asked],
                fusion_inputs.candidate_rows(view, candidates),
                fusion_inputs.setting_row(view, errors),
            )
            probabilities[asked] = self._fusion(*(each[None] for each in inputs))[0]
        scores, matches = best_matches(probabilities)
        offers = np.column_stack([candidates.boxes, candidates.bearing_rad, candidates.slope])
        chosen = np.vstack([offers, np.zeros(6)])[np.where(scores > 0, matches, -1)]
        visible = scores >= self.info.threshold
        return Association(scores, visible, chosen[:, :4], chosen[:, 4], chosen[:, 5], detections, probabilities)


def best_matches(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's score and candidate. A candidate counts only for the one query that is surest of it."""
    offers = probabilities[:, :-1]
    if not offers.size:
        return np.zeros(len(offers)), np.zeros(len(offers), int)
    offers = offers * (offers.argmax(axis=0) == np.arange(len(offers))[:, None])
    return offers.max(axis=1).astype(float), offers.argmax(axis=1)
