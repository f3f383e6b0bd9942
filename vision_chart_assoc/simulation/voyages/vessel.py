"""The simulated vessel: a slightly crooked, distorting camera, and what its owner believes about it."""

import math
from dataclasses import replace

from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.simulation.voyages.faults import Faults

STATED_MOUNT = Mount(height_m=3.5, pitch_rad=math.radians(3), forward_m=2.0)
TRUE_MOUNT = replace(STATED_MOUNT, roll_rad=math.radians(0.7), pitch_rad=math.radians(3.6), yaw_rad=math.radians(1.1))
ANTENNA = Mount(height_m=4.0, forward_m=-1.0)


def stated_mount(faults: Faults) -> Mount:
    if not faults.mount_error:
        return STATED_MOUNT
    error_rad = math.radians(faults.mount_error)
    angles = {name: getattr(TRUE_MOUNT, name) + error_rad for name in ("roll_rad", "pitch_rad", "yaw_rad")}
    return replace(TRUE_MOUNT, height_m=3.0, **angles)


def stated_camera(width: int = 960, height: int = 540) -> Camera:
    return replace(Camera.from_field_of_view(width, height, math.radians(62)), distortion=(-0.06,))


def true_camera(width: int = 960, height: int = 540) -> Camera:
    return replace(stated_camera(width, height), distortion=(-0.16, 0.04))
