"""The commands that make models and calibrations. All need the `train` extra."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc import shipped
from vision_chart_assoc.cli import options
from vision_chart_assoc.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.evaluation.metrics import PixelErrors, Tally
    from vision_chart_assoc.learning.paper.networks import PublishedQueryMlp
    from vision_chart_assoc.recordings.aton import AtonFolder

_PUBLISHED = {
    "Baseline": (0.7970, 0.7912, 0.7941, 0.6445, 0.7193),
    "With QueryMLP": (0.8627, 0.7761, 0.8171, 0.6753, 0.7462),
}
_COUNT = options.between(int, 1, 10**7)


def add_commands(commands: options.Commands) -> None:
    kinds = commands.add_parser("train", help="Train a model.").add_subparsers(required=True, metavar="WHAT")
    parser = options.command(kinds, "horizon", horizon)
    parser.add_argument("--out", type=Path, required=True, metavar="M")
    parser.add_argument("--work", type=Path, metavar="DIR", help="for crops and checkpoints (default: M.work)")
    parser.add_argument(
        "--scale", type=options.between(float, 1e-4, 100), default=1.0, help="of the data and the steps"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="fine-tune on this labelled folder instead")
    parser.add_argument("--model", default="horizon", metavar="M", help="with --data: the model to start from")
    options.add_config(parser)

    parser = options.command(kinds, "vessel-mlp", vessel_mlp)
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG")
    parser.add_argument("--out", type=Path, required=True, metavar="F.onnx")

    mlp, one, both = (
        options.command(kinds, *each) for each in (("query-mlp", query_mlp), ("detr", detr), ("paper", paper))
    )
    for parser, out in ((mlp, "F.pth"), (one, "M"), (both, "DIR")):
        parser.add_argument("data", type=Path, metavar="dataset.yaml")
        parser.add_argument("--out", type=Path, required=True, metavar=out)
        parser.add_argument("--epochs", type=_COUNT, default=1000 if parser is mlp else 183, metavar="N")
    for parser in (one, both):
        parser.add_argument("--batch", type=_COUNT, default=16, metavar="N", help="over all processes together")
        parser.add_argument("--recipe", choices=("corrected", "published"), default="corrected", help="of augmentation")
        parser.add_argument("--joint", action="store_true", help="go on training QueryMLP with the decoder")
        parser.add_argument("--reduced", action="store_true", help="a small network that a CPU can train")
        parser.add_argument("--mixed-precision", action=argparse.BooleanOptionalAction, help="default: on a GPU")
    one.add_argument("--baseline", action="store_true", help="queries of distance and bearing alone")
    one.add_argument("--query-mlp", type=Path, metavar="F.pth", help="default: train one first")

    options.command(commands, "export", export).add_argument("model", type=Path, metavar="M")
    parser = options.command(commands, "import-checkpoint", import_checkpoint)
    parser.add_argument("checkpoint", type=Path, metavar="BEST.pth")
    parser.add_argument("--query-mlp", type=Path, metavar="F.pth")
    parser.add_argument("--out", type=Path, required=True, metavar="M")
    parser = options.command(commands, "calibrate", calibrate)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--check", type=Path, metavar="DIR", help="measure the error here, not on a fifth of DIR")
    parser.add_argument(
        "--out", type=Path, metavar="YAML", help="default: DIR/vessel.yaml, which `vca eval DIR` then uses"
    )


def horizon(arguments: argparse.Namespace) -> None:
    """Train the default model on rendered scenes, or fine-tune it on a labelled folder. Run it again to resume."""
    from vision_chart_assoc.association.model_folder import find_model
    from vision_chart_assoc.learning.fine_tuning import fine_tune
    from vision_chart_assoc.learning.horizon_training import Recipe, train_horizon
    from vision_chart_assoc.recordings.aton import AtonFolder

    work = arguments.work or _work_beside(arguments.out)
    _refuse_model_at(arguments.out)
    if arguments.data:
        folder = AtonFolder(arguments.data, True, arguments.config, arguments.camera)
        fine_tune(folder, find_model(arguments.model), arguments.out, work, max(8, round(1000 * arguments.scale)))
    else:
        train_horizon(arguments.out, work, Recipe().scaled(arguments.scale))
    print(f"Written to {arguments.out}")


def vessel_mlp(arguments: argparse.Namespace) -> None:
    """Fit the simulated vessel's QueryMLP to the truth of simulated voyages."""
    from vision_chart_assoc.configuration.loader import config_for
    from vision_chart_assoc.learning.calibration import fit_to_truth
    from vision_chart_assoc.recordings.playback import Playback

    _print_errors(fit_to_truth([Playback(bag, config_for(bag, None)) for bag in arguments.bags], arguments.out))


def query_mlp(arguments: argparse.Namespace) -> None:
    """Train the published QueryMLP."""
    _train_query_mlp(_splits(arguments.data), arguments.out, _work_beside(arguments.out), arguments.epochs)


def detr(arguments: argparse.Namespace) -> None:
    """Train the published fusion transformer, or its baseline. Run it again to resume."""
    from vision_chart_assoc.learning.paper.networks import PublishedQueryMlp
    from vision_chart_assoc.learning.weights import load_weights, read_state

    if arguments.baseline and (arguments.query_mlp or arguments.joint):
        raise InputError("The baseline has no QueryMLP, so it takes neither --query-mlp nor --joint.")
    _refuse_model_at(arguments.out)
    splits, work, mlp = _splits(arguments.data), _work_beside(arguments.out), None
    if arguments.query_mlp:
        load_weights(mlp := PublishedQueryMlp(), read_state(arguments.query_mlp), arguments.query_mlp)
    elif not arguments.baseline:
        mlp = _train_query_mlp(splits, work / "query_mlp.pth", work)
    _train_detr(arguments, splits, mlp, arguments.out, work / "detr.pt")


def paper(arguments: argparse.Namespace) -> None:
    """Train QueryMLP and both transformers, and print the paper's validation rows beside yours."""
    from vision_chart_assoc.learning.loop import is_leader

    splits, out, work = _splits(arguments.data), arguments.out, arguments.out / "work"
    mlps = {"Baseline": None, "With QueryMLP": _train_query_mlp(splits, out / "query_mlp.pth", work)}
    lines = [f"{'Validation':<44}" + "".join(f"{name:>9}" for name in ("P", "R", "F1", "mIoU", "Overall"))]
    for title, mlp in mlps.items():
        name = "querymlp" if mlp else "baseline"
        scores = _train_detr(arguments, splits, mlp, out / name, work / f"{name}.pt").scores().values()
        for source, row in (
            ("published, on ATON", _PUBLISHED[title]),
            ("yours" + ", reduced network" * arguments.reduced, scores),
        ):
            lines.append(f"{f'{title}: {source}':<44}" + "".join(f"{value:>9.4f}" for value in row))
    if is_leader():
        print("\n".join(lines))


def export(arguments: argparse.Namespace) -> None:
    """Write a model folder's ONNX files again from its weights."""
    from vision_chart_assoc.association.model_folder import ModelInfo
    from vision_chart_assoc.learning.export import HorizonNetworks
    from vision_chart_assoc.learning.paper.checkpoints import export_paper, load_model

    folder, info = arguments.model, ModelInfo.read(arguments.model)
    if info.family == "paper":
        export_paper(load_model(folder, info), folder)
    else:
        networks = HorizonNetworks.load(folder)
        networks.export_detector(folder)
        networks.export_fusion(folder)
    print(f"Written to {folder}")


def import_checkpoint(arguments: argparse.Namespace) -> None:
    """Turn the published weights into a model folder. No code from the files is run."""
    from vision_chart_assoc.files import new_folder
    from vision_chart_assoc.learning.paper import checkpoints

    with new_folder(arguments.out) as folder:
        checkpoints.import_checkpoint(arguments.checkpoint, arguments.query_mlp, folder)
    print(f"Written to {arguments.out}")


def calibrate(arguments: argparse.Namespace) -> None:
    """Fit a camera, its mount and a QueryMLP to a labelled ATON-layout folder, and write them as a vessel config."""
    from vision_chart_assoc.learning.calibration import calibrate_folder
    from vision_chart_assoc.recordings.aton import AtonFolder

    out = arguments.out or arguments.folder / shipped.OWN_CONFIG
    if out.exists():
        raise InputError(f"{out} already exists. Give another --out, or delete it.")
    check = AtonFolder(arguments.check, labelled=True) if arguments.check else None
    view, errors = calibrate_folder(AtonFolder(arguments.folder, labelled=True), out, check)
    camera, mount = view.camera, view.mount
    angles = ", ".join(f"{name} {math.degrees(getattr(mount, f'{name}_rad')):.2f}" for name in ("roll", "pitch", "yaw"))
    print(
        f"Focal length {camera.fx:.1f} px, centre {camera.cx:.1f} {camera.cy:.1f}\n"
        f"{mount.height_m:.2f} m up, {angles} degrees"
    )
    _print_errors(errors)
    print(f"Written to {out}")


def _print_errors(errors: dict[str, "PixelErrors"]) -> None:
    print("Waterline error on frames that were not fitted:")
    print("\n".join(f"  {name:<20} {each}" for name, each in errors.items()))


def _work_beside(out: Path) -> Path:
    return out.absolute().with_name(f"{out.absolute().name}.work")


def _refuse_model_at(out: Path) -> None:
    if (out / "model.yaml").exists():
        raise InputError(f"{out} already holds a model. Give another --out, or delete it.")


def _splits(data: Path) -> tuple["AtonFolder", "AtonFolder"]:
    from vision_chart_assoc.recordings.aton import AtonFolder, read_data_set

    folders = read_data_set(data)
    return AtonFolder(folders["train"], labelled=True), AtonFolder(folders["val"], labelled=True)


def _train_query_mlp(
    splits: tuple["AtonFolder", "AtonFolder"], out: Path, work: Path, epochs: int = 1000
) -> "PublishedQueryMlp":
    from vision_chart_assoc.learning.loop import is_leader
    from vision_chart_assoc.learning.paper.training import train_query_mlp
    from vision_chart_assoc.learning.weights import save_weights

    network, errors = train_query_mlp(*splits, work / "query_mlp.pt", epochs)
    if is_leader():
        save_weights(network, out)
        print(f"QueryMLP's waterline error on val: {errors}")
    return network


def _train_detr(
    arguments: argparse.Namespace,
    splits: tuple["AtonFolder", "AtonFolder"],
    mlp: "PublishedQueryMlp | None",
    out: Path,
    checkpoint: Path,
) -> "Tally":
    from vision_chart_assoc.learning.paper.networks import Architecture
    from vision_chart_assoc.learning.paper.training import DetrRecipe, train_detr

    architecture, published = Architecture(mlp is None, arguments.reduced), arguments.recipe == "published"
    recipe = DetrRecipe(
        architecture, arguments.epochs, arguments.batch, published, arguments.joint, arguments.mixed_precision
    )
    return train_detr(*splits, recipe, mlp, out, checkpoint)
