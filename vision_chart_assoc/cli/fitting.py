"""The commands that fit the package to one vessel. Both need the `train` extra."""

import argparse
import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc.cli import options
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.evaluation.metrics import PixelErrors
    from vision_chart_assoc.geometry.camera import Camera
    from vision_chart_assoc.geometry.view import Mount

_FIRST_ROUND_PARTS = 3


def add_commands(commands: options.Commands) -> None:
    calibrate_parser = options.command(commands, "calibrate", calibrate)
    adapt_parser = options.command(commands, "adapt", adapt)
    calibrate_parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a bag, a video, or a labelled ATON-layout folder"
    )
    calibrate_parser.add_argument(
        "--out", type=Path, metavar="YAML", help="default: calibrated.yaml, or a labelled folder's own vessel.yaml"
    )
    calibrate_parser.add_argument(
        "--check", type=Path, metavar="DIR", help="for a folder: measure the error here, not on a fifth of it"
    )
    adapt_parser.add_argument("inputs", nargs="+", type=Path, metavar="BAG")
    adapt_parser.add_argument("--out", type=Path, default=Path("adapted"), metavar="M", help="default: adapted")
    adapt_parser.add_argument(
        "--labels", type=Path, metavar="DIR", help="where the labelled frames go (default: M_labels)"
    )
    adapt_parser.add_argument(
        "--steps", type=options.between(int, 0, 10**6), default=1200, metavar="N", help="0 only labels"
    )
    for parser in (calibrate_parser, adapt_parser):
        options.add_recording(parser)
        options.add_model(parser)


def calibrate(arguments: argparse.Namespace) -> None:
    """Fit a camera, its mount and a QueryMLP to a recorded voyage or a labelled folder, and write a vessel config."""
    from vision_chart_assoc.calibration.from_labels import query_mlp_beside

    is_folder = (arguments.input / "images").is_dir()
    out = arguments.out or (arguments.input / resources.OWN_CONFIG if is_folder else Path("calibrated.yaml"))
    for path in (out, query_mlp_beside(out)):
        options.refuse_existing(path)
    if arguments.check and not is_folder:
        raise InputError("--check is for a labelled folder. A recording is checked on marks that are not fitted.")
    if is_folder:
        _calibrate_folder(arguments, out)
    else:
        _calibrate_recording(arguments, out)
    print(f"Written to {out}")


def adapt(arguments: argparse.Namespace) -> None:
    """Label recordings by the chart, fine-tune the model on them, and keep the result if it is better."""
    from vision_chart_assoc.inference.model_folder import find_model
    from vision_chart_assoc.labelling.label_set import write_label_set
    from vision_chart_assoc.learning.horizon import adaptation, fine_tuning
    from vision_chart_assoc.util.files import refuse_taken

    out = arguments.out
    labels = arguments.labels or out.absolute().with_name(f"{out.absolute().name}_labels")
    if out.exists() or out.absolute() == labels.absolute():
        raise InputError(f"{out} already exists, or is the folder for the labels. Give another --out.")
    playbacks = [options.open_recording(path, arguments) for path in arguments.inputs]
    for playback in playbacks:
        playback.require_inputs()
    start = find_model(playbacks[0].config.model)
    fine_tuning.tunable(start)
    refuse_taken(labels)
    with tempfile.TemporaryDirectory() as work:
        first_steps = arguments.steps // _FIRST_ROUND_PARTS
        labeller = adaptation.better_labeller(playbacks, start, Path(work), first_steps) if first_steps else start
        counts = write_label_set(playbacks, labeller, labels)
    print(
        f"{sum(counts.labels.values())} model-labelled boxes of {counts.marks} marks, {counts.followed} of them where "
        f"the detector had missed.\nCheck them by eye in {labels / 'contact_sheet.png'}",
        flush=True,
    )
    if not arguments.steps:
        return
    with tempfile.TemporaryDirectory() as work:
        before, after, kept = adaptation.adapt(labels, start, out, Path(work), arguments.steps)
    print(f"On tracklets that it did not train on:\n  before  {before}\n  after   {after}")
    print(f"Written to {out}" if kept else "The new model is no better, so it was not kept. Go on using the old one.")


def print_errors(errors: dict[str, "PixelErrors"], on: str = "frames") -> None:
    print(f"Waterline error on {on} that were not fitted:")
    print("\n".join(f"  {name:<20} {each}" for name, each in errors.items()))


def _calibrate_folder(arguments: argparse.Namespace, out: Path) -> None:
    from vision_chart_assoc.calibration.from_labels import calibrate_folder
    from vision_chart_assoc.datasets.aton import AtonFolder

    check = AtonFolder(arguments.check, labelled=True) if arguments.check else None
    view, errors = calibrate_folder(AtonFolder(arguments.input, labelled=True), out, check)
    _print_camera(view.camera, view.mount)
    print_errors(errors)


def _calibrate_recording(arguments: argparse.Namespace, out: Path) -> None:
    from vision_chart_assoc.calibration.from_voyage import calibrate_recording
    from vision_chart_assoc.configuration.loader import config_for

    playback = options.open_recording(arguments.input, arguments)
    playback.require_inputs()
    found = calibrate_recording(playback, config_for(arguments.input, arguments.config, charts=arguments.chart), out)
    _print_camera(found.setup.camera, found.setup.mount)
    deviations = found.deviations
    angles = ", ".join(f"{math.degrees(deviations[name]):.2f}" for name in ("roll", "pitch", "yaw"))
    print(f"Standard deviations: {deviations['zoom']:.1%} of the focal length, and {angles} degrees")
    if "late" in deviations:
        print(f"The camera's stamps are {found.setup.late_s * 1000:.0f} ms late, +- {deviations['late'] * 1000:.0f}")
    else:
        print("The clock offset is undetermined, and unchanged: the vessel did not roll or turn enough.")
    if "height" not in deviations:
        print("The height is undetermined, and unchanged: no mark was passed closely enough.")
    _, held_out_marks = found.marks
    print_errors(found.errors, f"{held_out_marks} marks")
    print("That includes the buoys' swing and the sensors' drift, which no calibration removes.")


def _print_camera(camera: "Camera", mount: "Mount") -> None:
    angles = ", ".join(f"{name} {math.degrees(getattr(mount, f'{name}_rad')):.2f}" for name in ("roll", "pitch", "yaw"))
    print(f"Focal length {camera.fx:.1f} px, centre {camera.cx:.1f} {camera.cy:.1f}, k1 {camera.distortion[0]:.3f}")
    print(f"{mount.height_m:.2f} m up, {angles} degrees")
