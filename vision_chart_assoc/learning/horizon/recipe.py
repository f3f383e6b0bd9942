"""The whole recipe of the `horizon` model, from nothing to a model folder."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vision_chart_assoc.datasets.photographs import read_index
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.learning.export import HorizonNetworks
from vision_chart_assoc.learning.horizon.crop_set import CropSet, rendered_chunks
from vision_chart_assoc.learning.horizon.fine_tuning import tunable
from vision_chart_assoc.learning.horizon.fusion import Fusion
from vision_chart_assoc.learning.horizon.fusion_training import choose_threshold, train_fusion
from vision_chart_assoc.learning.horizon.proposer import train_proposer
from vision_chart_assoc.learning.horizon.refiner import collect_proposals, train_refiner
from vision_chart_assoc.learning.horizon.scene_set import render_scenes
from vision_chart_assoc.learning.horizon.segmenter import Segmenter, train_segmenter
from vision_chart_assoc.learning.loop import is_leader, start_workers
from vision_chart_assoc.learning.weights import WEIGHTS, read_state
from vision_chart_assoc.simulation.stills.crops import render_whole_view
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import replacing
from vision_chart_assoc.util.yaml_files import read_yaml, write_yaml

_log = logging.getLogger(__name__)
_CONTINUED_RATE_SHARE = 0.75
_DETECTOR = ("proposer.", "refiner.")
_TRAINING_VIEWS = 7_000_000
_TRAINING_SCENES = 1_000_000
_VALIDATION_SCENES = 2_000_000
"""First seeds, far from each other's and from the crops'."""


@dataclass(frozen=True)
class Recipe:
    crops: int = 90_000
    proposer_steps: int = 24_000
    refiner_steps: int = 16_000
    views: int = 16_000
    segmenter_steps: int = 2_500
    scenes: int = 8_000
    fusion_steps: int = 6_000

    def scaled(self, share: float) -> "Recipe":
        return replace(self, **{name: max(8, round(value * share)) for name, value in asdict(self).items()})


def train_horizon(
    out: Path, work: Path, recipe: Recipe, start: Path | None = None, photographs: Sequence[Path] = ()
) -> None:
    """`work` keeps the crops and the checkpoints, so that a run that was stopped goes on where it was.

    `photographs` are labelled folders, which every network then learns from. Without any, no segmenter is trained.
    The detector takes whatever weights the model `start` has for it. The other networks always start afresh.
    """
    photograph_count = sum(len(read_index(folder)) for folder in photographs)
    _claim(work, {**asdict(recipe), "photographs": photograph_count})
    device = start_workers()
    networks = HorizonNetworks().to(device)
    rate_share = _CONTINUED_RATE_SHARE if start else 1.0
    if start:
        tunable(start)
        state = read_state(start / WEIGHTS).items()
        networks.load_state_dict({name: value for name, value in state if name.startswith(_DETECTOR)}, strict=False)
    crops = CropSet(rendered_chunks(work / "crops", recipe.crops, 0, photographs))
    _log.info("Training the proposer on %d crops", len(crops))
    train_proposer(networks.proposer, crops, recipe.proposer_steps, work / "proposer.pt", rate_share)
    proposals = collect_proposals(networks.proposer, crops)
    _log.info("Training the refiner on %d proposals", len(proposals))
    train_refiner(networks.refiner, crops, proposals, recipe.refiner_steps, work / "refiner.pt", rate_share)
    if photographs:
        networks.segmenter = trained_segmenter(work, recipe, photographs)
    networks.export_detector(work)
    scenes = render_scenes(work, recipe.scenes, _TRAINING_SCENES, photographs)
    _log.info("Training the fusion transformer on %d scenes", len(scenes))
    train_fusion(networks.fusion, scenes, recipe.fusion_steps, work / "fusion.pt")
    validation_scenes = render_scenes(work, max(8, recipe.scenes // 10), _VALIDATION_SCENES, photographs)
    trained_on = f"{recipe.crops} rendered crops and {recipe.scenes} rendered frames"
    if photographs:
        trained_on += f", mixed with {photograph_count} model-labelled photographs"
    # Untrained, the fusion transformer is the plain probabilistic matcher, which is kept to compare it with.
    for fusion, folder in ((networks.fusion, out), (Fusion().to(device), work / "matcher")):
        threshold, counts = choose_threshold(fusion, validation_scenes)
        _log.info("%s: threshold %.2f, which on other scenes gives %s", folder, threshold, counts)
        if is_leader():
            for path in work.glob("*.onnx"):
                with replacing(folder / path.name) as scratch:
                    shutil.copyfile(path, scratch)
            networks.fusion = fusion
            networks.write(folder, ModelInfo("horizon", threshold, trained_on), detector=False)


def trained_segmenter(work: Path, recipe: Recipe, photographs: Sequence[Path]) -> Segmenter:
    views = CropSet(rendered_chunks(work / "views", recipe.views, _TRAINING_VIEWS, photographs, render_whole_view))
    device = start_workers()
    segmenter = Segmenter(pretrained=True).to(device)
    _log.info("Training the segmenter on %d views", len(views))
    train_segmenter(segmenter, views, recipe.segmenter_steps, work / "segmenter.pt")
    return segmenter


def _claim(work: Path, recipe: dict[str, int]) -> None:
    path = work / "recipe.yaml"
    if path.exists() and read_yaml(path) != recipe:
        raise InputError(f"{work} holds a run with another recipe: give another --work folder, or delete this one.")
    write_yaml(path, recipe)
