"""Where a simulated voyage goes: the built-in channel, and a route past the marks of any chart."""

import math
from collections.abc import Sequence

import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import displace, east_north
from vision_chart_assoc.simulation.random_generator import RandomGenerator

_ORIGIN = (43.0, -69.5)
"""Open sea, so that the invented marks can be mistaken for no real ones."""
_GATE_SPACING_M = 130
_HALF_WIDTH_M = 32
_CLEARANCE_M = 35
_RUN_IN_M = 170
_NEIGHBOURS_M = 700
_OTHERS = (
    ("Ledge North Cardinal", "buoy", "pillar", ("black", "yellow")),
    ("Outfall Buoy", "buoy", "spar", ("yellow",)),
    ("Middle Ground Light", "beacon", "lattice", ("white",)),
    ("Wreck Buoy", "buoy", "pillar", ("black", "red", "black")),
)


def built_in_channel(rng: RandomGenerator, length_m: float) -> tuple[list[Mark], np.ndarray]:
    """Its marks, and the latitude and longitude of waypoints down the middle."""
    marks = []
    route = []
    place = np.zeros(2)
    course = rng.uniform(0, math.tau)
    for gate in range(math.ceil((length_m + 1200) / _GATE_SPACING_M)):
        route.append(displace(*_ORIGIN, *place))
        ahead = np.array([math.sin(course), math.cos(course)])
        starboard = np.array([math.cos(course), -math.sin(course)])
        place = place + ahead * _GATE_SPACING_M
        for number, side, colour, unlit in ((2 * gate + 1, -1, "green", "can"), (2 * gate + 2, 1, "red", "conical")):
            kind, shape, word = rng.weighted(
                {("buoy", "pillar", "Lighted Buoy"): 6, ("buoy", unlit, "Buoy"): 2, ("beacon", "stake", "Daybeacon"): 2}
            )
            at = place + starboard * side * _HALF_WIDTH_M * rng.uniform(0.8, 1.4) + ahead * rng.uniform(-30, 30)
            name = f"Channel {word} {number}"
            marks.append(Mark(f"channel-{number}", *displace(*_ORIGIN, *at), name, kind, shape, (colour,)))
        if gate % 2:
            name, kind, shape, colours = _OTHERS[gate // 2 % len(_OTHERS)]
            at = place + starboard * rng.choice([-1, 1]) * rng.uniform(90, 170)
            marks.append(
                Mark(f"aside-{gate}", *displace(*_ORIGIN, *at), f"{name} {gate // 2 + 1}", kind, shape, colours)
            )
        course += rng.gauss(0, 0.14)
    return marks, np.array(route)


def route_among(rng: RandomGenerator, marks: Sequence[Mark], length_m: float) -> np.ndarray:
    """Waypoints that pass one mark after another, from where they are dense. Land is not known, so not avoided."""
    index = MarkIndex(marks)
    tried = [rng.choice(marks) for _ in range(6)]
    start = max(tried, key=lambda mark: len(index.indices_near(mark.lat, mark.lon, _NEIGHBOURS_M)))
    near = index.near(start.lat, start.lon, length_m + 2000)
    places = east_north(start.lat, start.lon, [mark.lat for mark in near], [mark.lon for mark in near])
    chain = [np.zeros(2)]
    unvisited = np.hypot(*places.T) > 100
    sailed_m = 0.0
    ahead = np.zeros(2)
    while unvisited.any() and sailed_m < length_m:
        offsets = places - chain[-1]
        distances = np.maximum(np.hypot(*offsets.T), 1)
        # A mark astern costs four times as much as one at the same distance ahead.
        costs = distances * (2.5 - 1.5 * offsets @ ahead / distances)
        best = int(np.argmin(np.where(unvisited, costs, np.inf)))
        ahead = offsets[best] / distances[best]
        sailed_m += distances[best]
        chain.append(places[best])
        unvisited &= np.hypot(*(places - places[best]).T) > 100
    legs = np.diff([*chain, chain[-1] + (ahead if ahead.any() else (0, 1))], axis=0)
    legs /= np.hypot(*legs.T)[:, None]
    starboard = legs[:, ::-1] * (1, -1)
    passing = np.array(chain) + starboard * _CLEARANCE_M * rng.choice([-1, 1])
    return np.array([displace(start.lat, start.lon, *point) for point in (passing[0] - legs[0] * _RUN_IN_M, *passing)])
