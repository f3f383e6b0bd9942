"""The whole recipe of the `horizon` model, from nothing to a model folder."""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import yaml

from vision_chart_assoc.association.model_folder import ModelInfo
from vision_chart_assoc.errors import InputError
from vision_chart_assoc.files import read_yaml, write_text
from vision_chart_assoc.learning.crop_set import CropSet, rendered_chunks
from vision_chart_assoc.learning.export import HorizonNetworks
from vision_chart_assoc.learning.fusion_training import choose_threshold, train_fusion
from vision_chart_assoc.learning.loop import is_leader, start_workers
from vision_chart_assoc.learning.proposer import train_proposer
from vision_chart_assoc.learning.refiner import collect_proposals, train_refiner
from vision_chart_assoc.learning.scene_set import render_scenes

_log = logging.getLogger(__name__)
_TRAINING_SCENES, _VALIDATION_SCENES = 1_000_000, 2_000_000
"""First seeds, far from each other's and from the crops'."""


@dataclass(frozen=True)
class Recipe:
    crops: int = 80_000
    proposer_steps: int = 14_000
    refiner_steps: int = 13_000
    scenes: int = 8_000
    fusion_steps: int = 6_000

    def scaled(self, share: float) -> "Recipe":
        return replace(self, **{name: max(8, round(value * share)) for name, value in asdict(self).items()})


def train_horizon(out: Path, work: Path, recipe: Recipe) -> None:
    """`work` keeps the crops and the checkpoints, so that a run that was stopped goes on where it was."""
    _claim(work, recipe)
    device = start_workers()
    networks = HorizonNetworks().to(device)
    crops = CropSet(rendered_chunks(work / "crops", recipe.crops, first_seed=0))
    _log.info("Training the proposer on %d crops", len(crops))
    train_proposer(networks.proposer, crops, recipe.proposer_steps, work / "proposer.pt")
    proposals = collect_proposals(networks.proposer, crops)
    _log.info("Training the refiner on %d proposals", len(proposals))
    train_refiner(networks.refiner, crops, proposals, recipe.refiner_steps, work / "refiner.pt")
    networks.export_detector(work)
    scenes = render_scenes(work, recipe.scenes, _TRAINING_SCENES)
    _log.info("Training the fusion transformer on %d scenes", len(scenes))
    train_fusion(networks.fusion, scenes, recipe.fusion_steps, work / "fusion.pt")
    threshold, tally = choose_threshold(
        networks.fusion, render_scenes(work, max(8, recipe.scenes // 10), _VALIDATION_SCENES)
    )
    _log.info("Threshold %.2f, which on other rendered scenes gives %s", threshold, tally)

    if is_leader():
        networks.write(
            out, ModelInfo("horizon", threshold, f"{recipe.crops} rendered crops and {recipe.scenes} rendered frames")
        )


def _claim(work: Path, recipe: Recipe) -> None:
    path = work / "recipe.yaml"
    if path.exists() and read_yaml(path) != asdict(recipe):
        raise InputError(f"{work} holds a run with another recipe: give another --work folder, or delete this one.")
    write_text(path, yaml.safe_dump(asdict(recipe)))
