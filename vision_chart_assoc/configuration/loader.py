"""Reading a vessel config, and refusing a wrong one with the name of the setting."""

import datetime
import difflib
import math
import re
import types
import typing
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal

from vision_chart_assoc.configuration.schema import FORMAT_VERSION, VesselConfig
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import read_yaml

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def find_config(name_or_path: str | Path) -> Path:
    """A file, or the name of a shipped config such as `mavros`."""
    if (path := resources.config_path(name_or_path)).is_file():
        return path.absolute()
    names = ", ".join(sorted(path.stem for path in resources.CONFIGS.glob("*.yaml")))
    raise InputError(f"The config {name_or_path} does not exist. Give a file, or one of: {names}.")


def load_config(
    name_or_path: str | Path | None, model: str = "", charts: typing.Sequence[str | Path] = ()
) -> VesselConfig:
    """The defaults if no config is given. `model` and `charts`, where given, take the place of the config's own."""
    config = _read(find_config(name_or_path)) if name_or_path else VesselConfig()
    sources = tuple(Path(chart).expanduser() for chart in charts) or config.chart.sources
    return replace(config, model=model or config.model, chart=replace(config.chart, sources=sources))


def config_for(
    data: Path, given: str | Path | None, model: str = "", charts: typing.Sequence[str | Path] = ()
) -> VesselConfig:
    """For a bag or a data set: the config given, else the one in its folder, else the defaults."""
    own = data / resources.OWN_CONFIG
    return load_config(given or (own if own.is_file() else None), model, charts)


def _read(path: Path) -> VesselConfig:
    content = read_yaml(path)
    if (version := content.pop("format_version", FORMAT_VERSION)) not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(f"{path} has format_version {version}, and this release reads {FORMAT_VERSION}.")
    try:
        config: VesselConfig = _section(VesselConfig, content, "", path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    topics = [camera.topic for camera in config.cameras.values()]
    if len(set(topics)) < len(topics):
        raise InputError(f"{path}: each camera needs a topic of its own.")
    for name, camera in config.cameras.items():
        if camera.intrinsics and (len(camera.intrinsics) != 6 or min(camera.intrinsics[:4]) < 1):
            raise InputError(f"{path}: cameras.{name}.intrinsics must be [width, height, fx, fy, cx, cy].")
        if (camera.distortion or camera.fisheye) and not camera.intrinsics:
            raise InputError(f"{path}: cameras.{name} has a distortion, which needs intrinsics too.")
    beside = path.parent / Path(config.model).expanduser()
    return replace(config, model=str(beside)) if beside.is_dir() else config


def _section(section: type, given: Any, prefix: str, folder: Path) -> Any:
    if not isinstance(given, dict | None):
        raise InputError(f"{prefix.rstrip('.')} must hold indented 'name: value' lines, not {given!r}.")
    known, hints, values = {each.name: each for each in fields(section)}, typing.get_type_hints(section), {}
    for key, value in (given or {}).items():
        name = f"{prefix}{key}"
        if key not in known:
            close = difflib.get_close_matches(str(key), known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The settings here are: {', '.join(known)}."
            raise InputError(f"there is no setting {name}. {hint}")
        if value is None:
            continue
        values[key] = value = _value(hints[key], value, name, folder)
        if (limits := known[key].metadata.get("limits")) and not limits[0] <= value <= limits[1]:
            raise InputError(f"{name} is {value:g}, and must be from {limits[0]:g} to {limits[1]:g}.")
        if (
            key.endswith("topic")
            and (value or known[key].default)
            and not re.fullmatch(rf"/?{_NAME}(/{_NAME})*", value)
        ):
            raise InputError(f"{name} is {value!r}, which is not a ROS topic name.")
    return section(**values)


def _value(kind: Any, value: Any, name: str, folder: Path) -> Any:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _value(parts[0], value, name, folder)
    if isinstance(kind, type) and is_dataclass(kind):
        return _section(kind, value, f"{name}.", folder)
    if origin is dict:
        if not isinstance(value, dict) or not value or not all(re.fullmatch(_NAME, str(key)) for key in value):
            raise InputError(f"{name} must list each camera under a name of letters, digits and _, such as 'front'.")
        return {str(key): _section(parts[1], each, f"{name}.{key}.", folder) for key, each in value.items()}
    if origin is tuple:
        return tuple(_value(parts[0], each, name, folder) for each in (value if isinstance(value, list) else [value]))
    if origin is Literal:
        return _choice({choice: choice for choice in parts}, value, name)
    if kind is bool:
        return _choice({"true": True, "false": False, "yes": True, "no": False}, value, name)
    try:
        if isinstance(value, bool | list | dict):
            raise ValueError(value)
        if kind is datetime.date:
            return datetime.date.fromisoformat(str(value))
        if kind is Path:
            return folder / Path(str(value)).expanduser()
        if kind is str:
            return str(value).strip()
        if (number := float(value)) != kind(number) or math.isinf(number):
            raise ValueError(value)
        return kind(number)
    except (TypeError, ValueError, OverflowError):
        wanted = {datetime.date: "a date such as 2026-06-30", float: "a number such as 2.5", int: "a whole number"}
        raise InputError(f"{name} is {value!r}, and must be {wanted.get(kind, 'text')}.") from None


def _choice(choices: dict[str, Any], value: Any, name: str) -> Any:
    if (word := str(value).strip().lower()) not in choices:
        raise InputError(f"{name} is {value!r}, and must be one of: {', '.join(choices)}.")
    return choices[word]
