"""A result's alerts, as findings for the diagnostics."""

import math

from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.results import Agreement, CameraState, FrameResult, MarkReport, PositionSource, Status

_OF_MARKS = {
    Status.MISSING: Fault.MARK_MISSING,
    Status.OFF_STATION: Fault.OFF_STATION,
    Status.UNCHARTED: Fault.UNCHARTED,
}
_OF_THE_CAMERA = {
    CameraState.BLIND: Finding(Fault.CAMERA_BLIND, None, "nothing can be made out in the picture"),
    CameraState.STILL: Finding(Fault.CAMERA_BLIND, None, "the picture does not move as the IMU says"),
    CameraState.MIRRORED: Finding(Fault.CAMERA_MIRRORED, None, "the picture moves as its mirror image should"),
}
_MOST_LISTED = 5


def alerts(result: FrameResult) -> list[Finding]:
    findings = [camera_alert(result.camera), position_alert(result)]
    is_without_gnss = result.check.source in (PositionSource.MARKS, PositionSource.DEAD_RECKONING)
    if is_without_gnss and result.check.agreement is not Agreement.GNSS_WRONG:
        findings.append(Finding(Fault.DEAD_RECKONING, None, "there is no usable fix"))
    for status, fault in _OF_MARKS.items():
        reports = [each for each in result.reports if each.status is status]
        if reports:
            marks = [f"{each.mark.label} {whereabouts_on_earth(each)}".strip() for each in reports[-_MOST_LISTED:]]
            findings.append(Finding(fault, None, "; ".join(marks)))
    return [each for each in findings if each]


def camera_alert(state: CameraState) -> Finding | None:
    return _OF_THE_CAMERA.get(state)


def position_alert(result: FrameResult) -> Finding | None:
    check = result.check
    if check.agreement is Agreement.GNSS_WRONG:
        apart = "far" if math.isnan(check.from_gnss_m) else f"{check.from_gnss_m:.0f} m"
        fault = Fault.GNSS_FROZEN if check.gnss_frozen else Fault.GNSS_DISAGREES
        return Finding(fault, None, f"the vessel is {apart} from its GNSS position")
    if check.agreement is Agreement.COMPASS_WRONG and result.bias:
        degrees = math.degrees(result.bias.heading_rad.value)
        side = "high" if degrees > 0 else "low"
        return Finding(Fault.COMPASS_DISAGREES, None, f"the heading reads {abs(degrees):.1f} degrees {side}")
    if check.agreement is Agreement.CANNOT_TELL:
        return Finding(
            Fault.CANNOT_TELL, None, "what is in view does not fit the chart, and the geometry cannot tell why"
        )
    return None


def whereabouts_on_earth(report: MarkReport) -> str:
    """With two standard deviations. Nothing for a mark that was not found."""
    lat, lon = report.observed
    if math.isnan(lat):
        return ""
    east_variance, _, _, north_variance = report.observed_covariance
    place = f"at {lat:.5f}, {lon:.5f} +- {2 * math.sqrt(max(east_variance, north_variance)):.0f} m"
    if report.status is Status.OFF_STATION:
        return f"{distance_m(report.mark.position, (lat, lon)):.0f} m from its place, {place}"
    return place
