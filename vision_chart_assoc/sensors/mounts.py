"""Where the camera, the IMU and the antenna are on the hull: from the config, or else from TF."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.configuration.schema import CameraConfig, GnssConfig, ImuConfig
from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError, invalid
from vision_chart_assoc.geometry.attitude import BODY_TO_OPTICAL, Attitude, euler_angles, rotation
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.sensors.camera_axes import guess_optical
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.routes import Route, find_route
from vision_chart_assoc.sensors.transforms import TransformTree

ASSUMED_HEIGHT_M = 3.0
_LOWEST_HEIGHT_M = 0.3
_HIGHEST_M, _FARTHEST_M = 100.0, 500.0
_TURNED_RAD = math.radians(1.0)
_RATE_SPAN_S = 0.1
_UPSIDE_DOWN = np.diag([1, -1, -1])
_ANGLES = ("roll_deg", "pitch_deg", "yaw_deg")
_OFFSETS = ("forward_m", "port_m")
_NAMES = {Role.IMAGE: "camera", Role.IMU: "imu", Role.FIX: "antenna"}


@dataclass(frozen=True)
class _InUse:
    route: Route
    config: CameraConfig | ImuConfig | GnssConfig
    values: dict[str, float]
    """By the names of their settings."""
    remark: str = ""


class Mounts:
    def __init__(self, base_frame: str) -> None:
        self._base = base_frame.lstrip("/")
        self.tree = TransformTree()
        self._routes: dict[Role, tuple[tuple[str, int], Route]] = {}
        """Each with the frame and the tree's revision that it holds for."""
        self._in_use: dict[Role, _InUse] = {}
        self._doubts: dict[Role, str] = {}
        self._is_optical: bool | None = None
        self._first_axes: np.ndarray | None = None

    @property
    def need_joints(self) -> bool:
        """False once static transforms alone place the camera and the IMU, so that a busy `/tf` need not be read."""
        routes = [route for _, route in self._routes.values()]
        return Role.IMAGE not in self._routes or any(route.moves or not route.chain for route in routes)

    def camera(self, frame: str, config: CameraConfig, stamp_s: float = 0.0) -> tuple[Mount, bool]:
        """The mount, and whether its height is known. Raises UnusableError if there is no telling where it looks."""
        route = self._route(Role.IMAGE, frame)
        stated = _stated(config, _ANGLES)
        if route.is_broken and not stated:
            self._in_use[Role.IMAGE] = _InUse(route, config, {})
            self._doubts.pop(Role.IMAGE, None)
            raise UnusableError(Fault.BROKEN_CHAIN, Role.IMAGE, route.gap)
        is_in_doubt = route.is_broken or config.yaw_deg is None
        self._doubts[Role.IMAGE] = _assumed(route, config, _ANGLES) if is_in_doubt else ""
        pose = self._pose(route, stamp_s, is_needed=len(stated) < len(_ANGLES))
        axes = np.eye(3) if pose is None else self._body_axes(route, pose[:3, :3], config)
        if pose is not None and route.moves and stated:
            self._refuse_overridden_joint(axes, config)
        forward_m, port_m, up_m = (0.0, 0.0, 0.0) if pose is None else pose[:3, 3].tolist()
        height_m = config.height_m or (up_m if up_m >= _LOWEST_HEIGHT_M else None)
        offsets = _given(config.forward_m, forward_m), _given(config.port_m, port_m)
        angles = _angles(config, axes)
        mount = Mount(height_m or ASSUMED_HEIGHT_M, *angles, *offsets)
        if mount.height_m > _HIGHEST_M or max(map(abs, offsets)) > _FARTHEST_M:
            place = f"{forward_m:g}, {port_m:g}, {up_m:g}"
            raise invalid(Role.IMAGE, f"TF puts {route.frame} at {place} in {self._base}, which cannot be metres")
        values = {"height_m": mount.height_m, **_in_degrees(angles), **dict(zip(_OFFSETS, offsets, strict=True))}
        self._in_use[Role.IMAGE] = _InUse(route, config, values, self._height_remark(config, height_m))
        return mount, height_m is not None

    def camera_rates(self, config: CameraConfig, stamp_s: float) -> Attitude:
        """How fast the last frame's camera turns on its joints, as the hull's rates that would turn it alike."""
        _, route = self._routes[Role.IMAGE]
        if not (route.chain and route.moves) or len(_stated(config, _ANGLES)) == len(_ANGLES):
            return Attitude()
        try:
            before, after = (self.tree.pose(route.chain, stamp_s - ago_s)[:3, :3] for ago_s in (_RATE_SPAN_S, 0))
        except UnusableError:
            return Attitude()
        roll_rad, pitch_rad, yaw_rad = euler_angles(after @ before.T)
        return Attitude(roll_rad / _RATE_SPAN_S, pitch_rad / _RATE_SPAN_S, -yaw_rad / _RATE_SPAN_S)

    def imu(self, frame: str, config: ImuConfig, stamp_s: float) -> np.ndarray:
        """The rotation from the IMU's axes to the hull's."""
        route = self._route(Role.IMU, frame)
        pose = self._pose(route, stamp_s, is_needed=len(_stated(config, _ANGLES)) < len(_ANGLES))
        angles = _angles(config, np.eye(3) if pose is None else pose[:3, :3])
        self._doubts[Role.IMU] = _assumed(route, config, _ANGLES) if route.is_broken else ""
        self._in_use[Role.IMU] = _InUse(route, config, _in_degrees(angles))
        axes = rotation(*angles)
        # A NED unit's z points down. A transform may or may not have said so already.
        _, _, z_up = axes[2]
        return axes @ _UPSIDE_DOWN if config.convention == "ned" and z_up > 0 else axes

    def compass(self, frame: str, stamp_s: float) -> np.ndarray | None:
        """The rotation to the hull's axes from those of a compass that publishes an Imu, if TF gives it."""
        pose = self._pose(self._route(Role.HEADING, frame), stamp_s, is_needed=True)
        return None if pose is None else pose[:3, :3]

    def antenna(self, frame: str, config: GnssConfig, stamp_s: float) -> tuple[float, float]:
        route = self._route(Role.FIX, frame)
        pose = self._pose(route, stamp_s, is_needed=False)
        forward_m, port_m = (0.0, 0.0) if pose is None else pose[:2, 3].tolist()
        offsets = _given(config.forward_m, forward_m), _given(config.port_m, port_m)
        self._doubts[Role.FIX] = _assumed(route, config, _OFFSETS) if route.is_broken else ""
        self._in_use[Role.FIX] = _InUse(route, config, dict(zip(_OFFSETS, offsets, strict=True)))
        return offsets

    def findings(self) -> list[Finding]:
        return [Finding(Fault.MOUNT, role, doubt) for role, doubt in self._doubts.items() if doubt]

    def facts(self) -> dict[str, str]:
        """Each mount that was last used, and where it came from."""
        return {
            f"{name} mount": self._describe(self._in_use[role]) for role, name in _NAMES.items() if role in self._in_use
        }

    def _route(self, role: Role, frame: str) -> Route:
        key = frame, self.tree.revision
        known_key, known = self._routes.get(role, (None, None))
        if known and known_key == key:
            return known
        route = find_route(self.tree, frame.lstrip("/"), self._base)
        self._routes[role] = key, route
        if role is Role.IMAGE and (route != known or not route.moves):
            self._is_optical = self._first_axes = None
        return route

    def _pose(self, route: Route, stamp_s: float, is_needed: bool) -> np.ndarray | None:
        try:
            return self.tree.pose(route.chain, stamp_s) if route.chain else None
        except UnusableError:
            if is_needed:
                raise
            return None

    def _body_axes(self, route: Route, axes: np.ndarray, config: CameraConfig) -> np.ndarray:
        """A guess that was once sure is kept, since a camera that pans passes through poses that could be either."""
        is_optical = config.frame_convention == "optical" if config.frame_convention else self._is_optical
        if is_optical is None:
            optical_frames = (each for each in self.tree.frames if "optical" in each.lower())
            has_optical_child = any(route.frame in self.tree.ancestry(each)[1:] for each in optical_frames)
            is_optical, is_sure = guess_optical(axes, route.frame, has_optical_child)
            if is_sure:
                self._is_optical = is_optical
            elif config.yaw_deg is None or config.roll_deg is None:
                self._doubts[Role.IMAGE] = (
                    f"{route.frame} may be the optical frame of a camera that looks abeam, or the body frame of one "
                    f"on its side: it is taken as {'optical' if is_optical else 'body'}, unless frame_convention is set"
                )
        return axes @ BODY_TO_OPTICAL if is_optical else axes

    def _refuse_overridden_joint(self, axes: np.ndarray, config: CameraConfig) -> None:
        """An angle in the config replaces TF's, which is right only while that angle stays as it was."""
        if self._first_axes is None:
            self._first_axes = axes
        for name, first_rad, now_rad in zip(_ANGLES, euler_angles(self._first_axes), euler_angles(axes), strict=True):
            if getattr(config, name) is not None and abs(math.remainder(now_rad - first_rad, math.tau)) > _TURNED_RAD:
                raise UnusableError(Fault.JOINT, Role.IMAGE, f"/tf turns the camera, and the config fixes its {name}")

    def _height_remark(self, config: CameraConfig, height_m: float | None) -> str:
        if height_m is None:
            return "The height is a guess."
        if config.height_m is None:
            return f"Its z in {self._base} is taken as its height above the water: set height_m if that is not so."
        return ""

    def _describe(self, use: _InUse) -> str:
        route = use.route
        if not use.values:
            return f"unknown: {route.gap}."
        stated = _stated(use.config, tuple(use.values))
        if route.chain and route.chain.links + route.chain.reference_links:
            source = f"from {'/tf' if route.moves else '/tf_static'} ({self._base} to {route.frame})"
        elif route.chain:
            source = f"as its frame is {self._base}"
        else:
            source = f"assumed, since {route.gap or 'there is no TF'}"
        parts = (
            (stated, "from the config"),
            ([name for name in use.values if name not in stated], source),
        )
        # Adding zero turns -0 into 0.
        lists = [
            f"{', '.join(f'{name} {round(use.values[name], 2) + 0:g}' for name in names)} {words}"
            for names, words in parts
            if names
        ]
        return f"{'; '.join(lists)}. {use.remark}".strip()


def _stated(config: CameraConfig | ImuConfig | GnssConfig, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if getattr(config, name) is not None]


def _assumed(route: Route, config: CameraConfig | ImuConfig | GnssConfig, names: tuple[str, ...]) -> str:
    unset = [name for name in names if getattr(config, name) is None]
    return f"{route.gap}, so 0 is used for {', '.join(unset)}" if route.gap and unset else ""


def _given(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _angles(config: CameraConfig | ImuConfig, axes: np.ndarray) -> tuple[float, float, float]:
    roll_rad, pitch_rad, yaw_rad = (
        found if getattr(config, name) is None else math.radians(getattr(config, name))
        for name, found in zip(_ANGLES, euler_angles(axes), strict=True)
    )
    return roll_rad, pitch_rad, yaw_rad


def _in_degrees(angles_rad: tuple[float, ...]) -> dict[str, float]:
    return dict(zip(_ANGLES, map(math.degrees, angles_rad), strict=True))
