"""Fitting the detector to a vessel's own water, and keeping the result only if it is better."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.evaluation.folders import count_matches, run_folder
from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.inference.runtime import Runtime
from vision_chart_assoc.labelling.label_set import write_label_set
from vision_chart_assoc.learning.horizon.fine_tuning import fine_tune
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.util.files import new_folder

_LEAST_GAIN = 0.02
_TOLERATED_WRONG = 0.02
"""A model that names next to nothing is never wrong, so that alone is no bar for the new one."""


def better_labeller(playbacks: Sequence[Playback], start: Path, work: Path, steps: int) -> Path:
    """A short first round. Having learnt the few marks that it could name, the detector names many more."""
    write_label_set(playbacks, start, work / "labels")
    fine_tune(AtonFolder(work / "labels" / "train", labelled=True), start, work / "model", work, steps)
    return work / "model"


def adapt(labels: Path, start: Path, out: Path, work: Path, steps: int) -> tuple[MatchCounts, MatchCounts, bool]:
    """The old model's and the new one's counts on the validation tracklets, and whether `out` was written."""
    tuned = work / "model"
    validation = AtonFolder(labels / "val", labelled=True)
    fine_tune(AtonFolder(labels / "train", labelled=True), start, tuned, work, steps)
    before, after = (count_matches(run_folder(validation, open_model(each, Runtime()))) for each in (start, tuned))
    gain = after.scores()["overall"] - before.scores()["overall"]
    better = gain >= _LEAST_GAIN and after.wrong_share <= max(before.wrong_share, _TOLERATED_WRONG)
    if better:
        info = ModelInfo.read(tuned)
        replace(info, trained_on=f"{info.trained_on} (model-labelled)").write(tuned)
        with new_folder(out) as folder:
            shutil.move(tuned, folder)
    return before, after, better
