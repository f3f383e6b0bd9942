"""Writing a vessel config, and putting a calibration into one."""

import math
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import FORMAT_VERSION, CameraConfig, VesselConfig
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.util.yaml_files import write_yaml


def calibrated(settings: CameraConfig, camera: Camera, mount: Mount, query_mlp: Path | None = None) -> CameraConfig:
    return replace(
        settings,
        field_of_view_deg=None,
        intrinsics=(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy),
        distortion=camera.distortion,
        fisheye=camera.fisheye,
        height_m=mount.height_m,
        roll_deg=math.degrees(mount.roll_rad),
        pitch_deg=math.degrees(mount.pitch_rad),
        yaw_deg=math.degrees(mount.yaw_rad),
        forward_m=mount.forward_m,
        port_m=mount.port_m,
        query_mlp=query_mlp,
    )


def one_camera(settings: CameraConfig, errors_deg: tuple[float, float]) -> VesselConfig:
    """For a folder of frames. `errors_deg` are the heading's and the tilt's."""
    config = VesselConfig(cameras={"front": settings})
    heading_deg, tilt_deg = errors_deg
    heading = replace(config.heading, error_deg=heading_deg)
    imu = replace(config.imu, error_deg=tilt_deg)
    return replace(config, heading=heading, imu=imu)


def write_config(path: Path, config: VesselConfig) -> None:
    """Only what differs from the defaults. Files beside it are named from there, so the folder can be moved."""
    write_yaml(path, {"format_version": FORMAT_VERSION, **_changed_settings(config, path.absolute().parent)})


def _changed_settings(section: Any, folder: Path) -> dict[str, Any]:
    changed = {}
    for setting in fields(section):
        value = getattr(section, setting.name)
        if value != setting.default:
            changed[setting.name] = _plain(value, folder)
    return {name: value for name, value in changed.items() if value != {}}


def _plain(value: Any, folder: Path) -> Any:
    """In the types that YAML has."""
    if is_dataclass(value):
        return _changed_settings(value, folder)
    if isinstance(value, dict):
        return {name: _plain(each, folder) for name, each in value.items()}
    if isinstance(value, tuple):
        return [_plain(each, folder) for each in value]
    if isinstance(value, Path):
        path = value.absolute()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return value.item() if isinstance(value, np.generic) else value
