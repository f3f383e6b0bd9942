"""Ways to change a voyage's water and chart, and what every voyage is judged by."""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.geometry.geodesy import displace, east_north
from vision_chart_assoc.messages import mark_list_message
from vision_chart_assoc.recordings import types
from vision_chart_assoc.results import ALERTS
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation.voyages import vessel

from support.exact_detector import Sailing

MOST_WRONG = 0.005
"""The share of names that may be wrong under any one sensor fault."""
NEAR = "channel-3"


def without(mark_id, start_s=0, end_s=math.inf):
    return lambda time_s, props: [each for each in props if each.mark.id != mark_id or not start_s < time_s < end_s]


def sailed(*faults, change=None, rechart=None, **settings):
    sailing = Sailing(
        *faults, **{name: settings.pop(name) for name in ("seconds", "seed", "rate_hz", "tracking") if name in settings}
    )
    vars(sailing).update(settings, change=change or sailing.change)
    if rechart:
        sailing.chart(rechart(sailing.voyage.marks.marks))
    return sailing.sail()


def editing(mark_id, **changes):
    return lambda marks: [replace(each, **changes) if each.id == mark_id else each for each in marks]


def moving(mark_id, east_m, north_m, **changes):
    def rechart(marks):
        (mark,) = (each for each in marks if each.id == mark_id)
        lat, lon = displace(mark.lat, mark.lon, east_m, north_m)
        return editing(mark_id, lat=lat, lon=lon, **changes)(marks)

    return rechart


def sailed_with_a_chart_update(before, after, at_s, seconds):
    """`before` and `after` turn the true marks into the chart. Returns the results from each side of the update."""
    sailing = Sailing(seconds=seconds)
    true = sailing.voyage.marks
    sailing.voyage.marks = replace(true, marks=tuple(before(true.marks)))
    update = mark_list_message(types.make, replace(true, marks=tuple(after(true.marks))), 0)

    def send_update(time_s):
        if at_s < time_s < at_s + 0.5:
            sailing.pipeline.receive(Role.MARKS, update, sailing.results[-1].stamp_s)

    sailing.before_frame = send_update
    results = sailing.sail().results
    frames_before = sum(time_s < at_s for time_s in sailing.voyage.frame_times())
    return sailing, results[:frames_before], results[frames_before:]


def alerts_in(*results):
    return {(each.mark.id, each.status) for result in results for each in result.reports if each.status in ALERTS}


def assert_not_misled(sailing):
    assert sailing.wrong_share <= MOST_WRONG, f"{sailing.wrong_share:.1%} are wrong: {sailing.wrong_names}"
    assert not alerts_in(*sailing.results), alerts_in(*sailing.results)


def fix_miss(sailing, time_s, check):
    """The visual fix's error: in metres, and as a squared Mahalanobis distance."""
    miss = east_north(*sailing.voyage.position(time_s, vessel.TRUE_MOUNT), *check.position)[0]
    return math.hypot(*miss), miss @ np.linalg.solve(np.reshape(check.covariance, (2, 2)), miss)
