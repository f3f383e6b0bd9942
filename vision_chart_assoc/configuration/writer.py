"""Writing a calibration as a vessel config."""

import math
from pathlib import Path

import yaml

from vision_chart_assoc.configuration.schema import FORMAT_VERSION
from vision_chart_assoc.files import write_text
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount


def write_calibration(
    path: Path, camera: Camera, mount: Mount, query_mlp: str, errors_deg: tuple[float, float]
) -> None:
    """`errors_deg` are the heading's and the tilt's."""
    settings = {
        "intrinsics": [camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy],
        "distortion": list(camera.distortion),
        "fisheye": camera.fisheye,
        "height_m": mount.height_m,
        **{f"{name}_deg": math.degrees(getattr(mount, f"{name}_rad")) for name in ("roll", "pitch", "yaw")},
        "forward_m": mount.forward_m,
        "port_m": mount.port_m,
        "query_mlp": query_mlp,
    }
    content = {
        "format_version": FORMAT_VERSION,
        "cameras": {"front": {name: value for name, value in settings.items() if value}},
    }
    content.update(heading={"error_deg": errors_deg[0]}, imu={"error_deg": errors_deg[1]})
    write_text(path, yaml.safe_dump(content, sort_keys=False))
