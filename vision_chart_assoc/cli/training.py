"""The commands that make models. All need the `train` extra."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc.cli import options
from vision_chart_assoc.cli.fitting import print_errors
from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.datasets.aton import AtonFolder
    from vision_chart_assoc.evaluation.metrics import MatchCounts
    from vision_chart_assoc.learning.paper.networks import PublishedQueryMlp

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
    parser.add_argument("--model", metavar="M", help="the model to start from (default: none, or horizon with --data)")
    parser.add_argument(
        "--photographs",
        action="append",
        type=Path,
        default=[],
        metavar="DIR",
        help="as `vca label` writes it",
    )
    parser.add_argument(
        "--public", action="store_true", help="fetch, label and learn from the shipped model's public photographs"
    )
    options.add_config(parser)

    parser = options.command(kinds, "vessel-mlp", vessel_mlp)
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG")
    parser.add_argument("--out", type=Path, required=True, metavar="F.onnx")

    mlp_parser = options.command(kinds, "query-mlp", query_mlp)
    detr_parser = options.command(kinds, "detr", detr)
    paper_parser = options.command(kinds, "paper", paper)
    for parser, out, epochs in ((mlp_parser, "F.pth", 1000), (detr_parser, "M", 183), (paper_parser, "DIR", 183)):
        parser.add_argument("data", type=Path, metavar="dataset.yaml")
        parser.add_argument("--out", type=Path, required=True, metavar=out)
        parser.add_argument("--epochs", type=_COUNT, default=epochs, metavar="N")
    for parser in (detr_parser, paper_parser):
        parser.add_argument("--batch", type=_COUNT, default=16, metavar="N", help="over all processes together")
        parser.add_argument("--recipe", choices=("corrected", "published"), default="corrected", help="of augmentation")
        parser.add_argument("--joint", action="store_true", help="go on training QueryMLP with the decoder")
        parser.add_argument("--reduced", action="store_true", help="a small network that a CPU can train")
        parser.add_argument("--mixed-precision", action=argparse.BooleanOptionalAction, help="default: on a GPU")
    detr_parser.add_argument("--baseline", action="store_true", help="queries of distance and bearing alone")
    detr_parser.add_argument("--query-mlp", type=Path, metavar="F.pth", help="default: train one first")

    parser = options.command(commands, "label", label)
    parser.add_argument("pictures", type=Path, metavar="PICTURES", help="a folder, which may hold a review.yaml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: PICTURES_labels")

    parser = options.command(commands, "export", export)
    parser.add_argument("model", nargs="?", metavar="M", help="with --embedded, the default is the shipped model")
    parser.add_argument(
        "--embedded", action="store_true", help="write a segmenter under MaCVi's embedded rules instead"
    )
    parser.add_argument("--out", type=Path, metavar="F.onnx", help="with --embedded (default: embedded.onnx)")
    parser = options.command(commands, "import-checkpoint", import_checkpoint)
    parser.add_argument("checkpoint", type=Path, metavar="BEST.pth")
    parser.add_argument("--query-mlp", type=Path, metavar="F.pth")
    parser.add_argument("--out", type=Path, required=True, metavar="M")


def horizon(arguments: argparse.Namespace) -> None:
    """Train the default model, or fine-tune it on a labelled folder. Run it again to resume."""
    from vision_chart_assoc.datasets.aton import AtonFolder
    from vision_chart_assoc.inference.model_folder import find_model
    from vision_chart_assoc.learning.horizon.fine_tuning import fine_tune
    from vision_chart_assoc.learning.horizon.recipe import Recipe, train_horizon

    work = arguments.work or options.work_beside(arguments.out)
    _refuse_model_at(arguments.out)
    photographs = arguments.photographs
    if arguments.public:
        from vision_chart_assoc.learning.teachers.public_pictures import labelled_public_pictures

        photographs = [*photographs, labelled_public_pictures(work)]
    if arguments.data:
        folder = AtonFolder(arguments.data, True, arguments.config, arguments.camera)
        steps = max(8, round(1000 * arguments.scale))
        fine_tune(folder, find_model(arguments.model or "horizon"), arguments.out, work, steps, photographs)
    else:
        start = find_model(arguments.model) if arguments.model else None
        train_horizon(arguments.out, work, Recipe().scaled(arguments.scale), start, photographs)
    print(f"Written to {arguments.out}")


def label(arguments: argparse.Namespace) -> None:
    """Have pretrained networks label photographs with masks, boats' boxes and cut-outs, to train with."""
    from vision_chart_assoc.learning.teachers.labelling import label_photographs
    from vision_chart_assoc.learning.teachers.review import REVIEW

    pictures = arguments.pictures.resolve()
    out = arguments.out or pictures.with_name(f"{pictures.name}_labels")
    photographs = label_photographs(pictures, pictures / REVIEW, out, options.work_beside(out))
    boats = sum(boat.sure for each in photographs for boat in each.craft)
    cut_outs = sum(len(each.cut_outs) for each in photographs)
    print(f"{len(photographs)} photographs are model-labelled in {out}, with {boats} boats and {cut_outs} cut-outs.")
    print(f"Look at {out / 'sheets'}, list what is wrong in {pictures / REVIEW}, and run this again.")


def vessel_mlp(arguments: argparse.Namespace) -> None:
    """Fit the simulated vessel's QueryMLP to the truth of simulated voyages."""
    from vision_chart_assoc.calibration.from_labels import fit_to_truth
    from vision_chart_assoc.configuration.loader import config_for
    from vision_chart_assoc.recordings.playback import Playback

    print_errors(fit_to_truth([Playback(bag, config_for(bag, None)) for bag in arguments.bags], arguments.out))


def query_mlp(arguments: argparse.Namespace) -> None:
    """Train the published QueryMLP."""
    _train_query_mlp(_splits(arguments.data), arguments.out, options.work_beside(arguments.out), arguments.epochs)


def detr(arguments: argparse.Namespace) -> None:
    """Train the published fusion transformer, or its baseline. Run it again to resume."""
    from vision_chart_assoc.learning.paper.networks import PublishedQueryMlp
    from vision_chart_assoc.learning.weights import load_weights, read_state

    if arguments.baseline and (arguments.query_mlp or arguments.joint):
        raise InputError("The baseline has no QueryMLP, so it takes neither --query-mlp nor --joint.")
    _refuse_model_at(arguments.out)
    splits = _splits(arguments.data)
    work = options.work_beside(arguments.out)
    mlp = None
    if arguments.query_mlp:
        mlp = PublishedQueryMlp()
        load_weights(mlp, read_state(arguments.query_mlp), arguments.query_mlp)
    elif not arguments.baseline:
        mlp = _train_query_mlp(splits, work / "query_mlp.pth", work)
    _train_detr(arguments, splits, mlp, arguments.out, work / "detr.pt")


def paper(arguments: argparse.Namespace) -> None:
    """Train QueryMLP and both transformers, and print the paper's validation rows beside yours."""
    from vision_chart_assoc.learning.loop import is_leader

    splits = _splits(arguments.data)
    out = arguments.out
    work = out / "work"
    yours = "yours, reduced network" if arguments.reduced else "yours"
    mlps = {"Baseline": None, "With QueryMLP": _train_query_mlp(splits, out / "query_mlp.pth", work)}
    lines = [f"{'Validation':<44}" + "".join(f"{name:>9}" for name in ("P", "R", "F1", "mIoU", "Overall"))]
    for title, mlp in mlps.items():
        name = "querymlp" if mlp else "baseline"
        scores = _train_detr(arguments, splits, mlp, out / name, work / f"{name}.pt").scores().values()
        for source, row in (("published, on ATON", _PUBLISHED[title]), (yours, scores)):
            lines.append(f"{f'{title}: {source}':<44}" + "".join(f"{value:>9.4f}" for value in row))
    if is_leader():
        print("\n".join(lines))


def export(arguments: argparse.Namespace) -> None:
    """Write a model folder's ONNX files again from its weights."""
    from vision_chart_assoc.inference.model_folder import ModelInfo, find_model
    from vision_chart_assoc.learning.export import HorizonNetworks
    from vision_chart_assoc.learning.horizon.embedded import export_embedded
    from vision_chart_assoc.learning.paper.checkpoints import export_paper, load_model
    from vision_chart_assoc.util.files import refuse_to_overwrite

    if not arguments.embedded and (arguments.out or not arguments.model):
        raise InputError("Give the model folder to write into, or --embedded, which alone takes --out.")
    folder = find_model(arguments.model or "horizon") if arguments.embedded else Path(arguments.model)
    written = folder
    info = ModelInfo.read(folder)
    if arguments.embedded:
        if info.family != "horizon":
            raise InputError(f"{folder} is a {info.family} model, and only a horizon model has a mask.")
        written = arguments.out or Path("embedded.onnx")
        refuse_to_overwrite([written], [each for each in folder.iterdir() if each.name != "embedded.onnx"])
        export_embedded(HorizonNetworks.load(folder).proposer, written)
    elif info.family == "paper":
        export_paper(load_model(folder, info), folder)
    else:
        networks = HorizonNetworks.load(folder)
        networks.export_detector(folder)
        networks.export_fusion(folder)
    print(f"Written to {written}")


def import_checkpoint(arguments: argparse.Namespace) -> None:
    """Turn the published weights into a model folder. No code from the files is run."""
    from vision_chart_assoc.learning.paper import checkpoints
    from vision_chart_assoc.util.files import new_folder

    with new_folder(arguments.out) as folder:
        checkpoints.import_checkpoint(arguments.checkpoint, arguments.query_mlp, folder)
    print(f"Written to {arguments.out}")


def _refuse_model_at(out: Path) -> None:
    if (out / "model.yaml").exists():
        raise InputError(f"{out} already holds a model. Give another --out, or delete it.")
    for path in (out / "weights.pt", *out.glob("*.onnx")):
        options.refuse_existing(path)


def _splits(data: Path) -> tuple["AtonFolder", "AtonFolder"]:
    from vision_chart_assoc.datasets.aton import AtonFolder, read_data_set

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
) -> "MatchCounts":
    from vision_chart_assoc.learning.paper.networks import Architecture
    from vision_chart_assoc.learning.paper.training import DetrRecipe, train_detr

    architecture = Architecture(mlp is None, arguments.reduced)
    published = arguments.recipe == "published"
    recipe = DetrRecipe(
        architecture, arguments.epochs, arguments.batch, published, arguments.joint, arguments.mixed_precision
    )
    return train_detr(*splits, recipe, mlp, out, checkpoint)
