"""One camera's inputs together: messages in; for each frame, a picture with its view or why there is none."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError
from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.geodesy import displace, distance_m, turn_to_east_north
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.sensors import readings
from vision_chart_assoc.sensors.heading_check import HeadingCheck
from vision_chart_assoc.sensors.health import CLOCKS_APART_S, SILENCE_S, Health
from vision_chart_assoc.sensors.images import decode_frame
from vision_chart_assoc.sensors.lens import Lens
from vision_chart_assoc.sensors.mark_lists import MarkLists
from vision_chart_assoc.sensors.mounts import ASSUMED_HEIGHT_M, Mounts
from vision_chart_assoc.sensors.pose import PoseHistory
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.series import Series

_STAMP_JUMP_S = 0.4
_MOVED_M = 3.0
_TURNED_RAD = math.radians(1.0)


@dataclass(frozen=True)
class CameraFix:
    """One fix as it was measured, moved from the antenna to the camera."""

    stamp_s: float
    lat: float
    lon: float
    error_m: float
    antenna: tuple[float, float]


@dataclass(frozen=True)
class Observation:
    """A frame, and where the camera was when it was taken."""

    stamp_s: float
    image: np.ndarray
    view: View
    lat: float
    lon: float
    """Of the camera. NaN if the GNSS gives none."""
    fix_error_m: float
    rates: Attitude
    """Of the hull and the camera's joints together, in radians a second."""
    late_s: float
    """The pose is for this long before the stamp."""
    least_late_s: float = 0.0
    """The stamp is at least this late, because the frame arrived before it."""
    fix: CameraFix | None = None
    no_position: Finding | None = None
    """Why `lat` and `lon` are NaN."""
    heading_jumps_rad: float = 0.0
    """The sum of all steps so far that the vessel cannot have made."""

    @property
    def time_s(self) -> float:
        return self.stamp_s - self.late_s


class Inputs:
    def __init__(self, config: VesselConfig, camera: str = "") -> None:
        self._config = config
        self.camera = config.cameras[config.camera_name(camera)]
        self.is_recorded = False
        """The messages come from a recording, and the findings' cures are worded for one."""
        self.lens = Lens(self.camera)
        self.mounts = Mounts(config.base_frame)
        self.mark_lists = MarkLists()
        self.heading_check = HeadingCheck()
        self._health = Health()
        self._poses = PoseHistory(config.heading)
        self._antenna_frame = ""
        self._height_known = True
        self._picture_pose: tuple[float, float, float] | None = None
        self._least_late_s: float | None = None
        self._course_is_trusted = True
        self._refusal: Finding | None = None
        self._refused_s = 0.0
        self._offsets_s = {
            Role.IMAGE: self.camera.clock_offset_s,
            Role.IMU: config.imu.clock_offset_s,
            Role.HEADING: config.heading.clock_offset_s,
            Role.FIX: config.gnss.clock_offset_s,
        }

    def receive(self, role: Role, message: Any, now_s: float) -> None:
        """Any message but a frame. One that cannot be used is dropped, and shows in `findings`."""
        stamp_s = self._stamp(role, message, now_s)
        config = self._config
        try:
            if role is Role.IMU:
                mount = self.mounts.imu(message.header.frame_id, config.imu, stamp_s)
                if (rate_rad_s := readings.decode_turn_rate(message)) is not None:
                    self._poses.jumps.add_gyro(stamp_s, rate_rad_s)
                self._poses.add_attitude(stamp_s, readings.decode_attitude(message, config.imu, mount))
            elif role is Role.HEADING:
                self._receive_heading(stamp_s, message)
            elif role is Role.FIX:
                self._antenna_frame = message.header.frame_id
                self._receive_fix(stamp_s, readings.decode_fix(message, config.gnss))
            elif role is Role.CAMERA_INFO:
                self.lens.receive(message)
            elif role in (Role.TRANSFORMS, Role.JOINTS):
                self.mounts.tree.add(role, message, now_s)
            elif role is Role.MARKS:
                self.mark_lists.receive(message)
        except UnusableError as error:
            self._health.rejected(replace(error.finding, role=role), now_s)

    def observe(self, message: Any, now_s: float) -> Observation:
        """Raises UnusableError if anything that a name would rest on is in doubt."""
        observation = self.observe_anywhere(message, now_s)
        finding = observation.no_position or self.mark_lists.gap_at(observation.lat, observation.lon)
        if finding:
            raise self.refuse(finding, now_s)
        return observation

    def observe_anywhere(self, message: Any, now_s: float, late_s: float = 0.0) -> Observation:
        """Like `observe`, but needs no fix and no chart. The pose is for at least `late_s` before the stamp."""
        stamp_s = self._stamp(Role.IMAGE, message, now_s)
        before_s, self._least_late_s = self._least_late_s, self._health.stamp_ahead_s()
        if before_s is not None and self._least_late_s > before_s + _STAMP_JUMP_S:
            raise self.refuse(Finding(Fault.OUT_OF_ORDER, Role.IMAGE, "its stamp has jumped ahead of the last"), now_s)
        try:
            observation = self._observe(message, stamp_s, now_s, late_s)
        except UnusableError as error:
            raise self.refuse(self._cause_of(error.finding), now_s) from None
        self._refusal = None
        return observation

    def refuse(self, finding: Finding, now_s: float) -> UnusableError:
        """Notes why a frame has no result, for `findings`."""
        self._refusal = finding
        self._refused_s = now_s
        return UnusableError(finding.fault, finding.role, finding.detail, self.is_recorded)

    def worded(self, findings: Iterable[Finding]) -> list[Finding]:
        """The gravest first, each with the cure that suits these inputs."""
        ordered = sorted(findings, key=lambda each: -each.fault.level)
        return [replace(each, is_recorded=self.is_recorded) for each in ordered]

    def facts(self) -> dict[str, str]:
        """The lens and the mounts that are in use, once they are known."""
        return {**self.lens.facts(), **self.mounts.facts()}

    def trust_course(self, is_trusted: bool) -> None:
        """The heading is not checked against the course of a GNSS that is known to be wrong."""
        self._course_is_trusted = is_trusted

    @property
    def imu_stamp_s(self) -> float:
        """The newest."""
        return self._poses.attitudes.stamps[-1]

    def findings(self, now_s: float) -> list[Finding]:
        """All that is wrong with the inputs, the gravest first."""
        needed = [Role.IMAGE, Role.IMU, Role.FIX]
        if self._poses.heading_is_separate:
            needed.append(Role.HEADING)
        found = [self._health.finding(role, now_s) for role in needed]
        if Role.HEADING not in needed and (rejection := self._health.rejection(Role.HEADING)):
            found.append(replace(rejection, fault=Fault.UNUSED))
        if not self.camera.has_lens:
            found.append(self._health.finding(Role.CAMERA_INFO, now_s, latched=True))
        found.append(self._health.rejection(Role.MARKS) or self.mark_lists.finding())
        found.append(self._poses.slowness())
        if self.heading_check.fault:
            found.append(Finding(Fault.HEADING, Role.HEADING, self.heading_check.fault))
        if not self._height_known:
            found.append(
                Finding(Fault.HEIGHT, None, f"the camera is assumed to be {ASSUMED_HEIGHT_M:g} m above the water")
            )
        if self._least_late_s:
            detail = f"its stamps are {self._least_late_s:.2f} s ahead of the frames' arrival"
            found.append(Finding(Fault.STAMPS_AHEAD, Role.IMAGE, detail))
        findings = [each for each in found if each] + self.mounts.findings()
        refusal = self._refusal
        if refusal and now_s - self._refused_s < SILENCE_S:
            covered = any(each.role is refusal.role and each.fault.level >= refusal.fault.level for each in findings)
            if not covered:
                findings.append(refusal)
        return self.worded(findings)

    def _stamp(self, role: Role, message: Any, now_s: float) -> float:
        if role not in self._offsets_s:
            return self._health.arrived(role, now_s, now_s)
        stamp_s = stamp_of(message)
        offset_s = self._offsets_s[role]
        if stamp_s:
            return self._health.arrived(role, now_s, stamp_s + offset_s)
        return self._health.arrived(role, now_s, None) + offset_s

    def _receive_heading(self, stamp_s: float, message: Any) -> None:
        mount = self.mounts.compass(message.header.frame_id, stamp_s) if hasattr(message, "orientation") else None
        heading_rad = readings.decode_heading(message, self._config.heading, mount)
        if not self._poses.heading_is_separate:
            self.heading_check = HeadingCheck()  # Its verdict was on the IMU's yaw.
        self._poses.add_heading(stamp_s, heading_rad)

    def _receive_fix(self, stamp_s: float, fix: readings.Fix) -> None:
        self._poses.fixes.add(stamp_s, fix)
        if not self._course_is_trusted:
            return
        with suppress(UnusableError):
            heading_rad = self._poses.true_heading(stamp_s)
            self.heading_check.add(stamp_s, fix.lat, fix.lon, heading_rad)

    def _cause_of(self, finding: Finding) -> Finding:
        """An input's silence may be only the symptom."""
        if finding.role and finding.fault in (Fault.MISSING, Fault.STALE):
            return self._health.rejection(finding.role) or self._health.clocks_apart(finding.role) or finding
        return finding

    def _observe(self, message: Any, stamp_s: float, now_s: float, late_s: float) -> Observation:
        try:
            image, samples = decode_frame(message)
        except UnusableError as error:
            self._health.rejected(error.finding, now_s)
            raise
        self._health.saw_picture(samples, stamp_s, now_s)
        if self._least_late_s:
            late_s = max(late_s, self._least_late_s)
        time_s = stamp_s - late_s
        mount, self._height_known = self.mounts.camera(message.header.frame_id, self.camera, time_s)
        antenna_m = (0.0, 0.0)
        if self._poses.fixes.stamps:
            antenna_m = self.mounts.antenna(self._antenna_frame, self._config.gnss, time_s)
        attitude = self._poses.attitude(time_s)
        self._refuse_slow_clock(stamp_s, self._poses.attitudes, self._poses.headings)

        fix, no_position = None, None
        position = readings.Fix(math.nan, math.nan)
        try:
            self._refuse_slow_clock(stamp_s, self._poses.fixes)
            fix_s, measured = self._poses.last_fix(time_s)
            lat, lon = _camera_position(measured, antenna_m, attitude, mount)
            fix = CameraFix(fix_s, lat, lon, measured.error_m, (measured.lat, measured.lon))
            position = self._poses.position(time_s)
        except UnusableError as error:
            no_position = self._cause_of(error.finding)
        lat, lon = _camera_position(position, antenna_m, attitude, mount)

        self._refuse_old_picture(lat, lon, attitude.heading_rad - mount.yaw_rad)
        if self.heading_check.fault:
            raise UnusableError(Fault.HEADING, Role.HEADING, self.heading_check.fault)
        height, width = image.shape[:2]
        hull_rates, joint_rates = self._poses.rates(time_s), self.mounts.camera_rates(self.camera, time_s)
        return Observation(
            stamp_s,
            image,
            self.lens.view(width, height, mount, attitude),
            lat,
            lon,
            position.error_m,
            hull_rates + joint_rates,
            late_s,
            self._least_late_s or 0.0,
            fix,
            no_position,
            self._poses.jumps.total_rad(time_s),
        )

    @staticmethod
    def _refuse_slow_clock(stamp_s: float, *histories: Series) -> None:
        """The history is long enough to give a pose for a frame whose clock is seconds slow, and it would be wrong."""
        for series in histories:
            ahead_s = series.stamps[-1] - stamp_s if series.stamps else 0.0
            if ahead_s > CLOCKS_APART_S:
                raise UnusableError(Fault.CLOCKS, series.role, f"its stamps are {ahead_s:.1f} s ahead of the camera's")

    def _refuse_old_picture(self, lat: float, lon: float, heading_rad: float) -> None:
        """A repeated picture is harmless only while the vessel is as it was when the picture was new."""
        if self._picture_pose is None or not self._health.picture_age_s():
            self._picture_pose = lat, lon, heading_rad
            return
        then_lat, then_lon, then_rad = self._picture_pose
        if distance_m((lat, lon), (then_lat, then_lon)) > _MOVED_M or abs(wrap(heading_rad - then_rad)) > _TURNED_RAD:
            raise UnusableError(Fault.FROZEN, Role.IMAGE, "the picture is the same though the vessel has moved")


def _camera_position(
    fix: readings.Fix, antenna_m: tuple[float, float], attitude: Attitude, mount: Mount
) -> tuple[float, float]:
    """The fix, moved by the lever arm from the antenna to the camera."""
    forward_m, port_m = antenna_m
    arm = turn_to_east_north(mount.forward_m - forward_m, mount.port_m - port_m, attitude.heading_rad)
    return displace(fix.lat, fix.lon, *arm)
