"""Reading a vessel config, and refusing a wrong one with the name of the setting.

`ros2 launch` reads the config through this module in the system's Python, so it needs nothing but PyYAML.
"""

import datetime
import difflib
import math
import re
import types
import typing
from collections.abc import Sequence
from dataclasses import Field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal

from vision_chart_assoc.configuration.schema import FORMAT_VERSION, CameraConfig, VesselConfig
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.yaml_files import read_yaml

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_TOPIC = rf"/?{_NAME}(/{_NAME})*"
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_DESCRIPTIONS = {datetime.date: "a date such as 2026-06-30", float: "a number such as 2.5", int: "a whole number"}


def find_config(name_or_path: str | Path) -> Path:
    """A file, or the name of a shipped config such as `mavros`."""
    path = resources.config_path(name_or_path)
    if path.is_file():
        return path.absolute()
    names = ", ".join(sorted(each.stem for each in resources.CONFIGS.glob("*.yaml")))
    raise InputError(f"The config {name_or_path} does not exist. Give a file, or one of: {names}.")


def load_config(name_or_path: str | Path | None, model: str = "", charts: Sequence[str | Path] = ()) -> VesselConfig:
    """The defaults if no config is given. `model` and `charts`, where given, take the place of the config's own."""
    config = _read(find_config(name_or_path)) if name_or_path else VesselConfig()
    sources = tuple(Path(chart).expanduser() for chart in charts) or config.chart.sources
    return replace(config, model=model or config.model, chart=replace(config.chart, sources=sources))


def config_for(
    data: Path, given: str | Path | None, model: str = "", charts: Sequence[str | Path] = ()
) -> VesselConfig:
    """For a bag or a data set: the config given, else the one in its folder, else the defaults."""
    own = data / resources.OWN_CONFIG
    return load_config(given or (own if own.is_file() else None), model, charts)


def _read(path: Path) -> VesselConfig:
    content = read_yaml(path)
    version = content.pop("format_version", FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(f"{path} has format_version {version}, and this release reads {FORMAT_VERSION}.")
    try:
        config: VesselConfig = _section(VesselConfig, content, "", path.parent)
        _check_cameras(config.cameras)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    model_beside = path.parent / Path(config.model).expanduser()
    return replace(config, model=str(model_beside)) if model_beside.is_dir() else config


def _check_cameras(cameras: dict[str, CameraConfig]) -> None:
    if len({camera.topic for camera in cameras.values()}) < len(cameras):
        raise InputError("each camera needs a topic of its own.")
    for name, camera in cameras.items():
        if camera.intrinsics and (len(camera.intrinsics) != 6 or min(camera.intrinsics[:4]) < 1):
            raise InputError(f"cameras.{name}.intrinsics must be [width, height, fx, fy, cx, cy].")
        if (camera.distortion or camera.fisheye) and not camera.intrinsics:
            raise InputError(f"cameras.{name} has a distortion, which needs intrinsics too.")


def _section(section: type, given: Any, prefix: str, folder: Path) -> Any:
    """An instance of the dataclass `section`. `prefix` is its place in the file, such as `cameras.front.`."""
    if not isinstance(given, dict | None):
        raise InputError(f"{prefix.rstrip('.')} must hold indented 'name: value' lines, not {given!r}.")
    settings = {each.name: each for each in fields(section)}
    kinds = typing.get_type_hints(section)
    values = {}
    for key, value in (given or {}).items():
        name = f"{prefix}{key}"
        if key not in settings:
            close = difflib.get_close_matches(str(key), settings, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The settings here are: {', '.join(settings)}."
            raise InputError(f"there is no setting {name}. {hint}")
        if value is not None:
            values[key] = _convert(kinds[key], value, name, folder)
            _check_setting(settings[key], values[key], name)
    return section(**values)


def _check_setting(setting: Field, value: Any, name: str) -> None:
    if limits := setting.metadata.get("limits"):
        least, most = limits
        if not least <= value <= most:
            raise InputError(f"{name} is {value:g}, and must be from {least:g} to {most:g}.")
    left_unset = value == setting.default == ""
    if setting.name.endswith("topic") and not left_unset and not re.fullmatch(_TOPIC, value):
        raise InputError(f"{name} is {value!r}, which is not a ROS topic name.")


def _convert(kind: Any, value: Any, name: str, folder: Path) -> Any:
    """`value` from the file, as the type `kind` that the schema gives its setting."""
    origin = typing.get_origin(kind)
    arguments = typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):  # Always `X | None`.
        return _convert(arguments[0], value, name, folder)
    if isinstance(kind, type) and is_dataclass(kind):
        return _section(kind, value, f"{name}.", folder)
    if origin is dict:
        if not isinstance(value, dict) or not value or not all(re.fullmatch(_NAME, str(key)) for key in value):
            raise InputError(f"{name} must list each camera under a name of letters, digits and _, such as 'front'.")
        _, section = arguments
        return {str(key): _section(section, each, f"{name}.{key}.", folder) for key, each in value.items()}
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(arguments[0], each, name, folder) for each in items)
    if origin is Literal:
        return _choice({choice: choice for choice in arguments}, value, name)
    if kind is bool:
        return _choice(_BOOLEANS, value, name)
    try:
        return _scalar(kind, value, folder)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} is {value!r}, and must be {_DESCRIPTIONS.get(kind, 'text')}.") from None


def _scalar(kind: type, value: Any, folder: Path) -> Any:
    if isinstance(value, bool | list | dict):
        raise ValueError(value)
    if kind is datetime.date:
        return datetime.date.fromisoformat(str(value))
    if kind is Path:
        return folder / Path(str(value)).expanduser()
    if kind is str:
        return str(value).strip()
    number = float(value)
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError(value)
    return kind(number)


def _choice(choices: dict[str, Any], value: Any, name: str) -> Any:
    word = str(value).strip().lower()
    if word not in choices:
        raise InputError(f"{name} is {value!r}, and must be one of: {', '.join(choices)}.")
    return choices[word]
