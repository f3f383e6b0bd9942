"""CameraInfo messages to a Camera."""

import math
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.diagnostics.findings import invalid
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.sensors.roles import Role

_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "radtan", "")
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")


def decode_camera(message: Any, rectified: bool) -> Camera:
    """P describes the rectified picture, and K with D the raw one. Some drivers fill in only one of the two."""
    raw = _intrinsics(np.reshape(message.k, (3, 3)))
    projected = _intrinsics(np.reshape(message.p, (3, 4)))
    intrinsics = (projected or raw) if rectified else (raw or projected)
    if not intrinsics or not message.width or not message.height:
        raise invalid(Role.CAMERA_INFO, "the camera is not calibrated: calibrate it, or set field_of_view_deg")
    fx, fy, cx, cy = intrinsics
    model = message.distortion_model.lower()
    distortion = () if rectified else tuple(float(each) for each in message.d[:8])
    is_known_model = model in _PINHOLE_MODELS + _FISHEYE_MODELS
    if not np.isfinite(distortion).all() or (any(distortion) and not is_known_model):
        raise invalid(
            Role.CAMERA_INFO, f"the distortion {model!r} is not a finite plumb_bob, rational or equidistant one"
        )
    roi = message.roi
    width, height = (roi.width, roi.height) if roi.width and roi.height else (message.width, message.height)
    # CameraInfo counts from the centre of the first pixel.
    cx, cy = cx + 0.5 - roi.x_offset, cy + 0.5 - roi.y_offset
    camera = Camera(width, height, fx, fy, cx, cy, distortion, fisheye=model in _FISHEYE_MODELS and not rectified)
    binned_width = max(1, width // max(1, message.binning_x))
    binned_height = max(1, height // max(1, message.binning_y))
    return camera.resized(binned_width, binned_height)


def _intrinsics(matrix: np.ndarray) -> tuple[float, float, float, float] | None:
    """From K or P. None if the driver has not filled it in."""
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].astype(float).tolist()
    return (fx, fy, cx, cy) if math.isfinite(fx + fy + cx + cy) and min(fx, fy) > 1 else None


def configured_camera(config: CameraConfig, width: int, height: int) -> Camera:
    """`config` must have a lens."""
    if config.intrinsics:
        stated_width, stated_height, fx, fy, cx, cy = config.intrinsics
        camera = Camera(int(stated_width), int(stated_height), fx, fy, cx, cy, config.distortion, config.fisheye)
        return fit_to_frame(camera, width, height)
    return Camera.from_field_of_view(width, height, math.radians(config.field_of_view_deg or 0))


def fit_to_frame(camera: Camera, width: int, height: int) -> Camera:
    """The same lens for a frame that was scaled. One of another shape was cropped, and nothing says where."""
    if abs(width * camera.height / (height * camera.width) - 1) > 0.02:
        sizes = f"{camera.width}x{camera.height} and the frames are {width}x{height}"
        raise invalid(
            Role.CAMERA_INFO, f"the calibration is for {sizes}: calibrate at this size, or set field_of_view_deg"
        )
    return camera.resized(width, height)
