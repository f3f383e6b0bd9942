"""Writing a vessel config, and putting a calibration into one."""

import math
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from vision_chart_assoc.configuration.schema import FORMAT_VERSION, CameraConfig, VesselConfig
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.util.files import write_text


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
    heading, imu = replace(config.heading, error_deg=errors_deg[0]), replace(config.imu, error_deg=errors_deg[1])
    return replace(config, heading=heading, imu=imu)


def write_config(path: Path, config: VesselConfig) -> None:
    """Only what differs from the defaults. Files beside it are named from there, so the folder can be moved."""
    folder = path.absolute().parent

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            changed = {
                each.name: plain(own) for each in fields(value) if (own := getattr(value, each.name)) != each.default
            }
            return {name: own for name, own in changed.items() if own != {}}
        if isinstance(value, dict):
            return {name: plain(own) for name, own in value.items()}
        if isinstance(value, tuple):
            return [plain(each) for each in value]
        if isinstance(value, Path):
            return str(
                value.absolute().relative_to(folder) if value.absolute().is_relative_to(folder) else value.absolute()
            )
        return value.item() if hasattr(value, "item") else value

    content = {"format_version": FORMAT_VERSION, **plain(config)}
    write_text(path, yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
