"""Judging the alerts about marks on a simulated voyage, by what the simulator did to them."""

import math

import numpy as np

from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.results import MarkReport, Status
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import Voyage

_SAME_PLACE_M = 40.0
_IN_VIEW_M = 300.0
_IN_VIEW_S = 10


def fault_was_in_view(voyage: Voyage) -> bool:
    """Whether the place of the faulty mark was in the frame, within 300 m, for 10 s in all."""
    mark_id, place = next(iter(voyage.world.faulted.items()))
    if place is None:
        charted = next(mark for mark in voyage.marks.marks if mark.id == mark_id)
        place = east_north(*voyage.origin, *charted.position)[0]
    camera = vessel.stated_camera()
    half_view_rad = math.atan2(camera.cx, camera.fx)
    seconds = 0
    for time_s in range(round(voyage.plan.seconds)):
        offset = place - voyage.motion.place(time_s)
        aside_rad = math.remainder(math.atan2(*offset) - voyage.motion.attitude(time_s).heading_rad, math.tau)
        if abs(aside_rad) < half_view_rad and math.hypot(*offset) < _IN_VIEW_M:
            seconds += 1
    return seconds >= _IN_VIEW_S


def is_true(voyage: Voyage, alert: MarkReport) -> bool:
    faulted = voyage.world.faulted
    if alert.status is Status.MISSING:
        return alert.mark.id in faulted and faulted[alert.mark.id] is None
    return true_place(voyage, alert) is not None


def true_place(voyage: Voyage, alert: MarkReport) -> np.ndarray | None:
    """Of a mark that is rightly called off station or uncharted."""
    faulted = voyage.world.faulted
    if alert.status is Status.OFF_STATION:
        return faulted.get(alert.mark.id)
    if alert.status is not Status.UNCHARTED or not voyage.plan.faults.uncharted_mark:
        return None
    found = east_north(*voyage.origin, *alert.observed)[0]
    places = (each for each in faulted.values() if each is not None)
    return next((each for each in places if math.dist(each, found) < _SAME_PLACE_M), None)
