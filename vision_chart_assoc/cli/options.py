"""Arguments that several commands share."""

import argparse
import datetime
import importlib.util
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.configuration.schema import VesselConfig
    from vision_chart_assoc.recordings.playback import Playback

Commands = Any
"""What `add_subparsers` returns."""


def command(commands: Commands, name: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
    """The first line of `run`'s docstring is the summary, and the whole is the description."""
    description = run.__doc__ or ""
    parser = commands.add_parser(name, help=description.split("\n")[0], description=description)
    parser.set_defaults(run=run)
    return parser


def between(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return kind(text)

    return number


def date(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def size(text: str) -> tuple[int, int]:
    width, height = map(between(int, 64, 4096), text.lower().split("x"))
    return width, height


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="", metavar="M", help="a model folder (default: the shipped horizon model)")
    parser.add_argument("--provider", choices=("auto", "cpu", "cuda", "tensorrt"), help="where the networks run")
    parser.add_argument("--precision", choices=("auto", "fp32"), help="auto is INT8 on the CPU")
    parser.add_argument("--threads", type=between(int, 1, 256), metavar="N", help="most CPU threads for the networks")


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="YAML", help="a vessel config (default: the input folder's vessel.yaml)")
    parser.add_argument("--camera", default="", metavar="NAME", help="which of the config's cameras")


def with_model(config: "VesselConfig", arguments: argparse.Namespace) -> "VesselConfig":
    given = {name: getattr(arguments, name, None) for name in ("model", "provider", "threads", "precision")}
    return replace(config, **{name: value for name, value in given.items() if value})


def has_ros() -> bool:
    return all(importlib.util.find_spec(name) for name in ("rclpy", "vision_chart_assoc.msg"))


def refuse_existing(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} already exists. Give another --out, or delete it.")


def work_beside(out: Path) -> Path:
    return out.absolute().with_name(f"{out.absolute().name}.work")


def add_recording(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--chart", action="append", default=[], metavar="SOURCE", help="default: the recorded chart/buoys"
    )
    parser.add_argument(
        "--log", type=Path, metavar="FILE", help="a video's CSV or NMEA 0183 log (default: the one beside it)"
    )
    parser.add_argument("--video-start", metavar="TIME", help="the log's time at the first frame (default: its start)")
    add_config(parser)


def open_recording(path: Path, arguments: argparse.Namespace) -> "Playback":
    from vision_chart_assoc.configuration.loader import config_for
    from vision_chart_assoc.recordings.playback import Playback

    config = with_model(config_for(path, arguments.config, charts=arguments.chart), arguments)
    return Playback(path, config, arguments.camera, arguments.log, arguments.video_start)
