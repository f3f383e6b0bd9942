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
        self.folder = folder
        self.info = info
        self._detector = Detector(folder, runtime)
        self.provider = self._detector.provider
        # Hundreds of tiny operations: neither threads nor a GPU make them faster.
        self._fusion = Network(folder / "fusion.onnx", ONE_CORE)

    def reach_m(self, view: View) -> float:
        """Where an 8 m beacon is 4 pixels tall, which is the least that the model finds."""
        return 2 * view.camera.fy

    def select(self, view: View, queries: Queries, sigmas: SensorSigmas) -> np.ndarray:
        """Which of the marks round a vessel to ask about."""
        return could_be_in_view(view, queries, sigmas)

    def associate(
        self, image: np.ndarray, view: View, queries: Queries, prior: Prior, sigmas: SensorSigmas
    ) -> Association:
        """`image` is BGR bytes of the size that `view.camera` states."""
        asked = np.flatnonzero(self.select(view, queries, sigmas) & queries.physical())
        asked = asked[np.argsort(queries.range_m[asked], kind="stable")[:MOST_QUERIES]]
        detections = self._detector.find(image, view, sigmas.tilt_rad, prior.bearing_rad[asked])
        candidates = detections.marks
        probabilities = np.zeros((len(queries), len(candidates) + 1), np.float32)
        probabilities[:, -1] = 1
        if len(asked) and len(candidates):
            rows = fusion_inputs.query_rows(view, prior.bearing_rad, prior.slope, queries.range_m, queries.traits())
            inputs = (
                rows[asked],
                fusion_inputs.candidate_rows(view, candidates),
                fusion_inputs.setting_row(view, sigmas),
            )
            probabilities[asked] = self._fusion(*(each[None] for each in inputs))[0]
        scores, matches = best_matches(probabilities)
        has_match = scores > 0

        def matched(values: np.ndarray) -> np.ndarray:
            """From a row for each candidate to a row for each query."""
            chosen = np.zeros((len(queries), *values.shape[1:]))
            chosen[has_match] = values[matches[has_match]]
            return chosen

        return Association(
            scores,
            visible=scores >= self.info.threshold,
            boxes=matched(candidates.boxes),
            bearing_rad=matched(candidates.bearing_rad),
            slope=matched(candidates.slope),
            detections=detections,
            probabilities=probabilities,
        )


def best_matches(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's score and candidate. A candidate counts only for the one query that is surest of it."""
    pairs = probabilities[:, :-1]
    if not pairs.size:
        return np.zeros(len(pairs)), np.zeros(len(pairs), int)
    is_surest = pairs.argmax(axis=0) == np.arange(len(pairs))[:, None]
    pairs = np.where(is_surest, pairs, 0)
    return pairs.max(axis=1).astype(float), pairs.argmax(axis=1)
