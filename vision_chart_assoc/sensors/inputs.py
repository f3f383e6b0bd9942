"""One camera's inputs together: messages in; for each frame, a picture with its view or why there is none."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError
from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.geodesy import displace, distance_m, turn_to_east_north
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.sensors import readings
from vision_chart_assoc.sensors.camera_info import configured_camera, decode_camera, fit_to_frame
from vision_chart_assoc.sensors.heading_check import HeadingCheck
from vision_chart_assoc.sensors.health import CLOCKS_APART_S, SILENCE_S, Health
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.mark_lists import MarkLists
from vision_chart_assoc.sensors.mounts import ASSUMED_HEIGHT_M, Mounts
from vision_chart_assoc.sensors.pose import Pose, PoseHistory
from vision_chart_assoc.sensors.roles import Role, is_rectified

_MOVED_M = 3.0
_TURNED_RAD = math.radians(1.0)


@dataclass(frozen=True)
class Observation:
    """A frame, and where the camera was when it was taken."""

    stamp_s: float
    image: np.ndarray
    view: View
    lat: float
    lon: float
    """Of the camera."""
    fix_error_m: float
    rates: Attitude
    """In radians a second."""
    late_s: float
    """The pose is for this long before the stamp."""


class Inputs:
    def __init__(self, config: VesselConfig, camera: str = "") -> None:
        self._config = config
        self.camera = config.cameras[config.camera_name(camera)]
        self.rectified = is_rectified(self.camera.topic)
        self.mark_lists = MarkLists()
        self.heading_check = HeadingCheck()
        self._health = Health()
        self._mounts = Mounts(config.base_frame)
        self._poses = PoseHistory(config.heading)
        self._lens: Camera | None = None
        self._antenna_frame = ""
        self._height_known = True
        self._picture_pose: Pose | None = None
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
                mount = self._mounts.imu(message.header.frame_id, config.imu)
                self._poses.attitudes.add(stamp_s, readings.decode_attitude(message, config.imu, mount))
            elif role is Role.HEADING:
                self._poses.headings.add(stamp_s, readings.decode_heading(message, config.heading))
                if not self._poses.heading_is_separate:
                    self._poses.heading_is_separate = True
                    self.heading_check = HeadingCheck()  # Its verdict was on the IMU's yaw.
            elif role is Role.FIX:
                self._antenna_frame = message.header.frame_id
                self._receive_fix(stamp_s, readings.decode_fix(message, config.gnss))
            elif role is Role.CAMERA_INFO:
                self._lens = decode_camera(message, self.rectified)
            elif role is Role.TRANSFORMS:
                self._mounts.add(message)
            elif role is Role.MARKS:
                self.mark_lists.receive(message)
        except UnusableError as error:
            self._health.rejected(error.finding, now_s)

    def observe(self, message: Any, now_s: float, lateness_s: tuple[float, float] = (0, 0)) -> Observation:
        """Raises UnusableError if anything that a name would rest on is in doubt.

        The pose is for the first of `lateness_s` before the stamp, and the rates lead from there to the second.
        """
        stamp_s = self._stamp(Role.IMAGE, message, now_s)
        try:
            observation = self._observe(message, stamp_s, now_s, *lateness_s)
        except UnusableError as error:
            role = error.finding.role
            assert role
            if error.finding.fault in (Fault.MISSING, Fault.STALE):  # That may be only the symptom.
                error.finding = self._health.rejection(role) or self._health.clocks_apart(role) or error.finding
            self._refusal = error.finding
            self._refused_s = now_s
            raise
        self._refusal = None
        return observation

    def findings(self, now_s: float) -> list[Finding]:
        """All that is wrong with the inputs, the gravest first."""
        needed = [Role.IMAGE, Role.IMU, Role.FIX]
        if self._poses.heading_is_separate:
            needed.append(Role.HEADING)
        found = [self._health.finding(role, now_s) for role in needed]
        if not self.camera.has_lens:
            found.append(self._health.finding(Role.CAMERA_INFO, now_s, latched=True))
        found.append(self._health.rejection(Role.MARKS) or self.mark_lists.finding())
        if self.heading_check.fault:
            found.append(Finding(Fault.HEADING, Role.HEADING, self.heading_check.fault))
        if not self._height_known:
            found.append(
                Finding(Fault.HEIGHT, None, f"the camera is assumed to be {ASSUMED_HEIGHT_M:g} m above the water")
            )
        findings = [each for each in found if each]
        refusal = self._refusal
        if refusal and now_s - self._refused_s < SILENCE_S:
            covered = any(each.role is refusal.role and each.fault.level >= refusal.fault.level for each in findings)
            if not covered:
                findings.append(refusal)
        return sorted(findings, key=lambda each: -each.fault.level)

    def _stamp(self, role: Role, message: Any, now_s: float) -> float:
        if role not in self._offsets_s:
            return self._health.arrived(role, now_s, now_s)
        stamp_s = stamp_of(message)
        offset_s = self._offsets_s[role]
        if stamp_s:
            return self._health.arrived(role, now_s, stamp_s + offset_s)
        return self._health.arrived(role, now_s, None) + offset_s

    def _receive_fix(self, stamp_s: float, fix: readings.Fix) -> None:
        self._poses.fixes.add(stamp_s, fix)
        with suppress(UnusableError):
            heading_rad = self._poses.true_heading(stamp_s, fix.lat, fix.lon)
            self.heading_check.add(stamp_s, fix.lat, fix.lon, heading_rad)

    def _observe(self, message: Any, stamp_s: float, now_s: float, late_s: float, likely_s: float) -> Observation:
        try:
            image = decode_image(message)
        except UnusableError as error:
            self._health.rejected(error.finding, now_s)
            raise
        self._health.saw_picture(image, stamp_s, now_s)
        pose = self._poses.at(stamp_s - late_s)
        self._refuse_slow_clock(stamp_s)
        self._refuse_old_picture(pose)
        if self.heading_check.fault:
            raise UnusableError(Fault.HEADING, Role.HEADING, self.heading_check.fault)
        mount, self._height_known = self._mounts.camera(message.header.frame_id, self.camera)
        height, width = image.shape[:2]
        view = View(self._camera(width, height), mount, pose.attitude)
        lat, lon = self._camera_position(pose, mount)
        self.mark_lists.check_coverage(lat, lon)
        rates = self._poses.rates(stamp_s - (late_s + likely_s) / 2)
        return Observation(stamp_s, image, view, lat, lon, pose.error_m, rates, late_s)

    def _camera_position(self, pose: Pose, mount: Mount) -> tuple[float, float]:
        """The antenna's position, moved by the lever arm from the antenna to the camera."""
        forward_m, port_m = self._mounts.antenna(self._antenna_frame, self._config.gnss)
        arm = turn_to_east_north(mount.forward_m - forward_m, mount.port_m - port_m, pose.attitude.heading_rad)
        return displace(pose.lat, pose.lon, *arm)

    def _refuse_slow_clock(self, stamp_s: float) -> None:
        """The history is long enough to give a pose for a frame whose clock is seconds slow, and it would be wrong."""
        for series in (self._poses.attitudes, self._poses.headings, self._poses.fixes):
            ahead_s = series.stamps[-1] - stamp_s if series.stamps else 0.0
            if ahead_s > CLOCKS_APART_S:
                raise UnusableError(Fault.CLOCKS, series.role, f"its stamps are {ahead_s:.1f} s ahead of the camera's")

    def _refuse_old_picture(self, pose: Pose) -> None:
        """A repeated picture is harmless only while the vessel is as it was when the picture was new."""
        then = self._picture_pose
        if then is None or not self._health.picture_age_s():
            self._picture_pose = pose
            return
        moved_m = distance_m((pose.lat, pose.lon), (then.lat, then.lon))
        turned_rad = abs(wrap(pose.attitude.heading_rad - then.attitude.heading_rad))
        if moved_m > _MOVED_M or turned_rad > _TURNED_RAD:
            raise UnusableError(Fault.FROZEN, Role.IMAGE, "the picture is the same though the vessel has moved")

    def _camera(self, width: int, height: int) -> Camera:
        if self.camera.has_lens:
            return configured_camera(self.camera, width, height)
        if self._lens is None:
            raise UnusableError(Fault.MISSING, Role.CAMERA_INFO, "without it, set field_of_view_deg for the camera")
        return fit_to_frame(self._lens, width, height)
