"""The tree of frames that `/tf_static` and `/tf` describe, and the pose of one frame in another at a given time."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.geometry.attitude import quaternion_matrix
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.series import Series

_MOST_FRAMES = 4096
_REACH_S = 2.0
"""A joint that is at rest is taken to stay so for this long after its last sample."""
_BASELINE_S = 0.05
_TURNING_REACH_S = 0.3
_TURNING_RAD = math.radians(1.0)
"""Beyond the shorter reach, a joint's angle is refused if it would have changed by this much."""


class _Sample(NamedTuple):
    shift: tuple[float, float, float]
    quaternion: tuple[float, float, float, float]


@dataclass(frozen=True)
class Chain:
    """How a frame is joined to a reference frame. Each link is named by its child."""

    links: tuple[str, ...]
    """From the frame up to the nearest ancestor that the two share."""
    reference_links: tuple[str, ...]
    """From the reference up to the same ancestor."""


class TransformTree:
    """A static parent is kept whatever `/tf` says, since IMU drivers put their frame under `world` there."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._static: dict[str, np.ndarray] = {}
        self._joints: dict[str, Series[_Sample]] = {}
        self.revision = 0
        """Goes up whenever a link is added, or a static one changes."""

    @property
    def frames(self) -> set[str]:
        return {*self._parents, *self._parents.values()}

    def add(self, role: Role, message: Any, now_s: float) -> None:
        """A TFMessage. A transform that holds no pose is left out, as tf2 leaves it out."""
        for link in message.transforms:
            child, parent = link.child_frame_id.lstrip("/"), link.header.frame_id.lstrip("/")
            sample = _sample(link.transform)
            has_room = child in self._parents or len(self._parents) < _MOST_FRAMES
            if not (sample and child and parent and child != parent and has_room):
                continue
            if role is Role.TRANSFORMS:
                self._add_static(child, parent, _pose(sample))
            elif child not in self._static:
                self._add_joint(child, parent, stamp_of(link) or now_s, sample)

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to its root."""
        line = [frame]
        while (parent := self._parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return line

    def chain(self, frame: str, reference: str) -> Chain | None:
        line, reference_line = self.ancestry(frame), self.ancestry(reference)
        shared = next((each for each in line if each in reference_line), None)
        if shared is None:
            return None
        return Chain(tuple(line[: line.index(shared)]), tuple(reference_line[: reference_line.index(shared)]))

    def moves(self, links: tuple[str, ...]) -> bool:
        return any(each in self._joints for each in links)

    def pose(self, chain: Chain, stamp_s: float) -> np.ndarray:
        """4x4, of the chain's frame in its reference. Raises UnusableError if a joint is not known at that time."""
        pose = self._product(chain.links, stamp_s)
        return np.linalg.solve(self._product(chain.reference_links, stamp_s), pose) if chain.reference_links else pose

    def _add_static(self, child: str, parent: str, pose: np.ndarray) -> None:
        if self._parents.get(child) != parent or not np.array_equal(self._static.get(child, ()), pose):
            self.revision += 1
        self._parents[child] = parent
        self._static[child] = pose
        self._joints.pop(child, None)

    def _add_joint(self, child: str, parent: str, stamp_s: float, sample: _Sample) -> None:
        if self._parents.get(child) != parent:
            self.revision += 1
            self._parents[child] = parent
            self._joints[child] = Series(Role.JOINTS, _REACH_S, _BASELINE_S)
        self._joints[child].add(stamp_s, sample)

    def _product(self, links: tuple[str, ...], stamp_s: float) -> np.ndarray:
        pose = np.eye(4)
        for child in links:
            pose = (self._static[child] if child in self._static else self._joint_pose(child, stamp_s)) @ pose
        return pose

    def _joint_pose(self, child: str, stamp_s: float) -> np.ndarray:
        series = self._joints[child]
        link = f"from {self._parents[child]} to {child}"
        try:
            first, second, share = series.around(stamp_s)
        except UnusableError as error:
            raise UnusableError(Fault.JOINT, Role.JOINTS, f"{link}, {error.finding.detail}") from None
        a, b = series.values[first], series.values[second]
        span_s = series.stamps[second] - series.stamps[first]
        quaternion, turn_rad = _slerp(np.array(a.quaternion), np.array(b.quaternion), share)
        from_nearest = min(abs(share), abs(share - 1))
        if from_nearest * span_s > _TURNING_REACH_S and from_nearest * turn_rad > _TURNING_RAD:
            detail = f"{link}, it is turning and its nearest sample is {from_nearest * span_s:.1f} s from the frame"
            raise UnusableError(Fault.JOINT, Role.JOINTS, detail)
        shift = np.add(a.shift, np.subtract(b.shift, a.shift) * share)
        return _pose(_Sample(tuple(shift), tuple(quaternion)))


def _sample(transform: Any) -> _Sample | None:
    shift, turn = transform.translation, transform.rotation
    length = math.hypot(turn.x, turn.y, turn.z, turn.w)
    if not (0.5 < length < 2 and math.isfinite(shift.x + shift.y + shift.z)):
        return None
    return _Sample((shift.x, shift.y, shift.z), (turn.x / length, turn.y / length, turn.z / length, turn.w / length))


def _pose(sample: _Sample) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3] = quaternion_matrix(*sample.quaternion)
    pose[:3, 3] = sample.shift
    return pose


def _slerp(a: np.ndarray, b: np.ndarray, share: float) -> tuple[np.ndarray, float]:
    """The unit quaternion at `share` of the short way from a to b, or beyond; and the angle between the two."""
    b = b if a @ b >= 0 else -b
    half_rad = math.acos(min(a @ b, 1.0))
    if half_rad < 1e-7:
        return b, 0.0
    # q = (sin((1 - t) w) a + sin(t w) b) / sin(w)
    return (math.sin((1 - share) * half_rad) * a + math.sin(share * half_rad) * b) / math.sin(half_rad), 2 * half_rad
