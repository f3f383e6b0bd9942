"""The entry point of `vca`. Each command imports what it needs only when it runs, so that --help is quick."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from vision_chart_assoc import __version__
from vision_chart_assoc.cli import charts, fitting, folders, live, recordings, simulation, training
from vision_chart_assoc.util.errors import InputError, explain

_TRAINING_PACKAGES = (
    "torch",
    "torchvision",
    "onnx",
    "onnxscript",
    "huggingface_hub",
    "safetensors",
    "timm",
    "transformers",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vca", description="Names the charted buoys and beacons in a vessel's camera."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (live, recordings, simulation, charts, folders, fitting, training):
        group.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    # NumPy's matrices here are tiny, and its idle threads would spin on the cores that the networks need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A mark's name must not stop a terminal that lacks its letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("vision_chart_assoc").setLevel(logging.INFO)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"vca: {explain(error)}")
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_PACKAGES:
            raise
        sys.exit(f"vca: This command needs {error.name}. In a checkout, run: pip install '.[train]'")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
