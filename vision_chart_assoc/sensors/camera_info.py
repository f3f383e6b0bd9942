"""CameraInfo messages to a Camera."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.diagnostics.findings import UnusableError, invalid
from vision_chart_assoc.geometry.attitude import BODY_TO_OPTICAL
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.sensors.images import SMALLEST_PX
from vision_chart_assoc.sensors.roles import Role

RECTIFIED_MODEL = "rectified"
"""As a `distortion_model`, it says that the frames are rectified whatever their topic is called."""
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "radtan", "")
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")
_FOCAL_WIDTHS = (0.05, 200.0)
"""The focal length, in widths of the frame. These are fields of view of 169 and 0.3 degrees."""
_MOST_ASPECT = 4.0
"""Of fx to fy, or the reverse."""
_MOST_BENDING = 2.0
"""Distortion changes the field of view by less than this factor."""
_MOST_TANGENTIAL = 0.2
_MOST_CROPPING = 4.0
"""A config has no region of interest, so its principal point may lie this many frames outside a cropped one."""
_ROTATION_TOLERANCE = 0.02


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
    is_fisheye = model in _FISHEYE_MODELS and not rectified
    # CameraInfo counts from the centre of the first pixel.
    whole = Camera(message.width, message.height, fx, fy, cx + 0.5, cy + 0.5, distortion, is_fisheye)
    if fault := _lens_fault(whole):
        raise _absurd(fault)
    return _binned(_cropped(whole, message.roi), max(1, message.binning_x), max(1, message.binning_y))


def decode_rectification(message: Any) -> np.ndarray | None:
    """The rotation from the rectified picture's axes to the camera's, both forward, port, up. None if there is none.

    CameraInfo's R is the reverse of it, in optical axes. An uncalibrated driver leaves R at zero.
    """
    matrix = np.reshape(message.r, (3, 3))
    if not matrix.any() or np.array_equal(matrix, np.eye(3)):
        return None
    is_bounded = (abs(matrix) <= 1 + _ROTATION_TOLERANCE).all()
    if not is_bounded or abs(matrix @ matrix.T - np.eye(3)).max() > _ROTATION_TOLERANCE or np.linalg.det(matrix) < 0:
        raise _absurd("its R is not a rotation")
    return BODY_TO_OPTICAL.T @ matrix.T @ BODY_TO_OPTICAL


def configured_camera(config: CameraConfig, width: int, height: int) -> Camera:
    """`config` must have a lens."""
    if config.intrinsics:
        stated_width, stated_height, fx, fy, cx, cy = config.intrinsics
        camera = Camera(int(stated_width), int(stated_height), fx, fy, cx, cy, config.distortion, config.fisheye)
        if fault := _lens_fault(camera, margin=_MOST_CROPPING):
            raise invalid(Role.CAMERA_INFO, f"the config's intrinsics describe no real lens: {fault}")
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


def _intrinsics(matrix: np.ndarray) -> tuple[float, float, float, float] | None:
    """From K or P. None if the driver has not filled it in."""
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].astype(float).tolist()
    return (fx, fy, cx, cy) if math.isfinite(fx + fy + cx + cy) and min(fx, fy) > 1 else None


def _cropped(camera: Camera, roi: Any) -> Camera:
    if not (roi.width and roi.height):
        return camera
    if roi.x_offset + roi.width > camera.width or roi.y_offset + roi.height > camera.height:
        raise _absurd(f"its region of interest lies outside its {camera.width}x{camera.height} frame")
    return replace(camera, width=roi.width, height=roi.height, cx=camera.cx - roi.x_offset, cy=camera.cy - roi.y_offset)


def _binned(camera: Camera, columns: int, rows: int) -> Camera:
    width, height = camera.width // columns, camera.height // rows
    if min(width, height) < SMALLEST_PX:
        raise _absurd(f"its size, region of interest and binning leave a frame of {width}x{height}")
    return camera.resized(width, height)


def _absurd(cause: str) -> UnusableError:
    return invalid(Role.CAMERA_INFO, f"{cause}: calibrate the camera again, or set field_of_view_deg")


@lru_cache(maxsize=16)
def _lens_fault(camera: Camera, margin: float = 0.0) -> str:
    """Why no real lens is like this, or empty. The principal point may be `margin` frames outside the frame."""
    shortest, longest = _FOCAL_WIDTHS
    size = f"{camera.width}x{camera.height}"
    if not shortest <= camera.fx / camera.width <= longest:
        return f"a focal length of {camera.fx:g} pixels is absurd for a {size} frame"
    if not 1 / _MOST_ASPECT <= camera.fy / camera.fx <= _MOST_ASPECT:
        return f"the focal lengths {camera.fx:g} and {camera.fy:g} are far from equal"
    if max(abs(camera.cx / camera.width - 0.5), abs(camera.cy / camera.height - 0.5)) > 0.49 + margin:
        return f"the principal point {camera.cx:g}, {camera.cy:g} is not inside the {size} frame"
    if not _bends_plausibly(camera):
        return f"the distortion {', '.join(f'{each:g}' for each in camera.distortion)} is absurd"
    return ""


def _bends_plausibly(camera: Camera) -> bool:
    """Judged half a frame's width from the principal point."""
    if not camera.fisheye and any(abs(each) > _MOST_TANGENTIAL for each in camera.distortion[2:4]):
        return False
    side = np.array([camera.cx + camera.width / 2, camera.cy])
    with np.errstate(all="ignore"):
        forward, _, _ = camera.unproject(side)
        unbent_forward, _, _ = replace(camera, distortion=()).unproject(side)
        bending = np.arccos(forward) / np.arccos(unbent_forward)
    return bool(1 / _MOST_BENDING < bending < _MOST_BENDING)
