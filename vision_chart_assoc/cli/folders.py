"""The commands that run a model on an ATON-layout folder."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc.cli import options
from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.datasets.aton import AtonFolder
    from vision_chart_assoc.evaluation.folders import Outcome


def add_commands(commands: options.Commands) -> None:
    predict_parser = options.command(commands, "predict", predict)
    eval_parser = options.command(commands, "eval", evaluate)
    for parser in (predict_parser, eval_parser):
        parser.add_argument("folder", type=Path, metavar="DIR")
        options.add_model(parser)
        options.add_config(parser)
    predict_parser.add_argument("--out", type=Path, required=True, metavar="F.jsonl")
    eval_parser.add_argument("--json", action="store_true", help="print only the overall scores, as JSON")
    eval_parser.add_argument(
        "--report", type=Path, metavar="DIR", help="also write a plot and pictures of the worst frames"
    )


def predict(arguments: argparse.Namespace) -> None:
    """Run a model on an ATON-layout folder, and write a line of JSON for each sample."""
    from vision_chart_assoc.util.files import refuse_to_overwrite, replacing
    from vision_chart_assoc.util.results_folder import json_keys

    folder, outcomes = _run(arguments, labelled=False)
    inputs = list(folder.inputs)
    if arguments.config:
        inputs.append(Path(arguments.config))
    refuse_to_overwrite([arguments.out], inputs)
    is_taken = arguments.out.exists() and arguments.out.stat().st_size
    if is_taken and json_keys(arguments.out, first_line=True) != {"sample", "marks"}:
        raise InputError(f"{arguments.out} exists, and is not from `vca predict`. Give another name, or delete it.")
    with replacing(arguments.out) as scratch, scratch.open("w", encoding="utf-8") as file:
        for outcome in outcomes:
            print(json.dumps(outcome.record()), file=file)
    print(f"{len(folder.stems)} samples written to {arguments.out}")


def evaluate(arguments: argparse.Namespace) -> None:
    """Score a model on a labelled ATON-layout folder."""
    from vision_chart_assoc.datasets.uncorrected import warn_if_uncorrected
    from vision_chart_assoc.evaluation.folders import (
        DISTANCE_BIN_M,
        count_matches,
        matches_by_distance,
        matches_by_height,
        score_scenes,
    )
    from vision_chart_assoc.evaluation.mask_quality import QualityCounts

    folder, unscored = _run(arguments, labelled=True)
    warn_if_uncorrected(folder)
    scenes = QualityCounts()
    outcomes = list(score_scenes(folder, unscored, scenes))
    total = count_matches(outcomes)
    if arguments.report:
        from vision_chart_assoc.evaluation.folder_report import write_report

        write_report(folder, outcomes, arguments.report)
    if arguments.json:
        print(json.dumps({**total.scores(), **scenes.scores()}))
        return
    print(f"{len(outcomes)} samples, {total.labelled} labels")
    for name, value in {**total.scores(), "identity accuracy": total.identity_accuracy, **scenes.scores()}.items():
        print(f"{name:<18} {value:.4f}")
    print(f"\n{'distance (m)':<14}{'labels':>7}{'F1':>8}{'mIoU':>8}")
    for edge, each in matches_by_distance(outcomes).items():
        span = f"{edge}-{edge + DISTANCE_BIN_M}"
        scores = each.scores()
        print(f"{span:<14}{each.labelled:>7}{scores['f1']:>8.3f}{scores['miou']:>8.3f}")
    print(f"\n{'height (px)':<14}{'labels':>7}{'recall':>8}{'mIoU':>8}")
    for edge, each in matches_by_height(outcomes).items():
        scores = each.scores()
        print(f"{f'from {edge}':<14}{each.labelled:>7}{scores['recall']:>8.3f}{scores['miou']:>8.3f}")


def _run(arguments: argparse.Namespace, labelled: bool) -> tuple["AtonFolder", Iterator["Outcome"]]:
    from vision_chart_assoc.association.models import open_model
    from vision_chart_assoc.datasets.aton import AtonFolder
    from vision_chart_assoc.evaluation.folders import run_folder
    from vision_chart_assoc.inference.runtime import Runtime

    folder = AtonFolder(arguments.folder, labelled, arguments.config, arguments.camera)
    config = options.with_model(folder.config, arguments)
    return folder, run_folder(folder, open_model(config.model, Runtime.of(config)))
