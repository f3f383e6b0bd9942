"""The things that a voyage passes, each in its place: marks, moored craft, crossing ships and a far coast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.simulation.objects import craft, shores
from vision_chart_assoc.simulation.objects.foreign import draw_foreign_mark
from vision_chart_assoc.simulation.objects.marks import complete, draw_mark, random_height_m
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Window
from vision_chart_assoc.simulation.rendering.sprite import Sprite
from vision_chart_assoc.simulation.stills.scenery import Painter
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.motion import Wobble
from vision_chart_assoc.util.errors import InputError

UNCHARTED = "uncharted-"
"""How the ids of such marks start."""
_SIGHT_M = 2500
_NEAREST_M = 6
_PASSED_M = 200
_MOST_SWING_M = 15.0
_CRAFT_SPACING_M = 120
_SHIP_EVERY_S = 70
_SHIP_STAYS_S = 150
_BOATS = ((craft.draw_yacht, (8, 14)), (craft.draw_vessel, (3, 9)))
"""Painters, each with its range of heights in metres."""
_CRAFT = (*_BOATS, (craft.draw_flotsam, (0.3, 0.9)))


class _Swing(NamedTuple):
    """A buoy's circling round its mooring."""

    radius_m: float = 0.0
    start_azimuth_rad: float = 0.0
    rate_rad_s: float = 0.0


@dataclass(frozen=True)
class _Thing:
    place: np.ndarray
    height_m: float
    lean: Wobble
    look: Mark | Painter
    """A completed mark, or a craft's painter."""
    seed: int
    mark: Mark | None = None
    swing: _Swing = _Swing()
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    crossing_s: float = math.nan
    """When a ship is at `place`."""


class World:
    """`faulted` gives the true place of each mark that is off station or uncharted, and None for a missing one."""

    def __init__(
        self,
        rng: RandomGenerator,
        marks: Sequence[Mark],
        places: np.ndarray,
        track: np.ndarray,
        error_share: float,
        faults: Faults,
        foreign: bool = False,
    ) -> None:
        """`places` are the marks', and `track` is the vessel's at each second, in metres east and north."""
        self._rng = rng
        self._error_share = error_share
        self._foreign = foreign
        self._coast = [
            Prop(
                shores.draw_coast(rng, 96),
                azimuth + rng.gauss(0, 0.1),
                rng.uniform(2600, 4000),
                rng.uniform(70, 150),
                stretch=1.4,
            )
            for azimuth in np.arange(0, math.tau, 0.5)
            if rng.bernoulli(0.75)
        ]
        self._bow = shores.draw_bow(rng, 200)
        self._things = [self._mark(mark, place) for mark, place in zip(marks, places, strict=True) if not mark.virtual]
        self._things += self._moored_craft(track) + self._crossing_ships(track)
        self.faulted: dict[str, np.ndarray | None] = {}
        self._apply_faults(faults, track, places)
        self._places = np.array([thing.place for thing in self._things]).reshape(-1, 2)
        self._velocities = np.array([thing.velocity for thing in self._things]).reshape(-1, 2)
        self._swings = np.array([thing.swing for thing in self._things]).reshape(-1, len(_Swing._fields))
        self._crossings_s = np.array([thing.crossing_s for thing in self._things])

    def props(self, window: Window, eye: np.ndarray, attitude: Attitude, time_s: float) -> list[Prop]:
        radius, start, rate = self._swings.T
        since_s = np.nan_to_num(time_s - self._crossings_s)
        swung = np.column_stack([np.sin(start + rate * time_s), np.cos(start + rate * time_s)]) * radius[:, None]
        offsets = self._places + swung + self._velocities * since_s[:, None] - eye
        ranges = np.hypot(*offsets.T)
        azimuths = np.arctan2(*offsets.T)
        half_view = min(math.pi, window.width / 2 / window.focal_px + 0.5)
        present = (ranges < _SIGHT_M) & (ranges > _NEAREST_M) & (abs(since_s) < _SHIP_STAYS_S)
        props = list(self._coast)
        for index in np.flatnonzero(present & (np.cos(azimuths - window.azimuth_rad) > math.cos(half_view))):
            thing = self._things[index]
            sprite = _draw(thing.look, thing.seed, self._foreign)
            lean_rad = thing.lean(time_s)
            props.append(
                Prop(
                    sprite,
                    azimuths[index],
                    ranges[index],
                    thing.height_m,
                    lean_rad,
                    mark=thing.mark,
                    craft=not thing.mark,
                )
            )
        # The bow moves with the camera, so against the level panorama it moves with the hull.
        slope = 0.43 + attitude.pitch_rad
        azimuth_rad = attitude.heading_rad - slope * attitude.roll_rad
        range_m = window.eye_m / slope
        return [*props, Prop(self._bow, azimuth_rad, range_m, 0.12 * range_m, attitude.roll_rad)]

    def _mark(self, mark: Mark, place: np.ndarray) -> _Thing:
        rng = self._rng
        look = complete(rng, mark)
        afloat = look.kind == "buoy"
        radius_m = (rng.uniform(0, _MOST_SWING_M) if afloat else abs(rng.gauss(0, 1.4))) * self._error_share
        # The same draws are made for a beacon, though it neither swings nor leans.
        azimuth_rad = rng.uniform(0, math.tau)
        rate_rad_s = rng.gauss(0, 0.005)
        swing = _Swing(radius_m, azimuth_rad, rate_rad_s if afloat else 0.0)
        lean = Wobble(rng, 0.06 if afloat else 0.0, (2.5, 5))
        return _Thing(place, random_height_m(rng, look), lean, look, rng.getrandbits(32), mark, swing)

    def _craft(self, place: np.ndarray, kinds: Sequence[tuple[Painter, tuple[float, float]]]) -> _Thing:
        rng = self._rng
        painter, heights_m = rng.choice(kinds)
        return _Thing(place, rng.log_uniform(*heights_m), Wobble(rng, 0.02, (3, 6)), painter, rng.getrandbits(32))

    def _moored_craft(self, track: np.ndarray) -> list[_Thing]:
        rng = self._rng
        sailed_m = np.hypot(*np.diff(track, axis=0).T).sum()
        count = round((sailed_m + 1000) / _CRAFT_SPACING_M)
        places = [rng.choice(track) + np.array([rng.gauss(0, 450) for _ in range(2)]) for _ in range(count)]
        return [self._craft(place, _CRAFT) for place in places if np.hypot(*(track - place).T).min() > 40]

    def _crossing_ships(self, track: np.ndarray) -> list[_Thing]:
        rng = self._rng
        ships = []
        for time_s in range(rng.randint(12, 40), len(track) - 1, _SHIP_EVERY_S):
            run = track[time_s + 1] - track[time_s]
            ahead = run / np.hypot(*run)
            ship = self._craft(track[time_s] + ahead * rng.uniform(150, 280), [(craft.draw_vessel, (8, 16))])
            starboard = ahead[::-1] * (1, -1)
            velocity = starboard * rng.choice([-1, 1]) * rng.uniform(4, 7)
            ships.append(replace(ship, velocity=velocity, crossing_s=time_s))
        return ships

    def _apply_faults(self, faults: Faults, track: np.ndarray, charted: np.ndarray) -> None:
        rng = self._rng
        things = self._things
        passed = [index for index, thing in enumerate(things) if _can_be_faulted(thing, track)]
        wanted = faults.missing_mark + faults.boat_on_station + (1 if faults.off_station else 0)
        if len(passed) < wanted:
            raise InputError(
                f"The voyage passes {len(passed)} marks within {_PASSED_M} m, and its faults need {wanted}. "
                "Give more --seconds, or another --seed."
            )
        rng.shuffle(passed)
        if faults.off_station:
            moved = max(passed, key=lambda index: things[index].swing.rate_rad_s != 0)  # A buoy, if there is one.
            passed.remove(moved)
            azimuth = rng.uniform(0, math.tau)
            place = things[moved].place + np.array([math.sin(azimuth), math.cos(azimuth)]) * faults.off_station
            things[moved] = replace(things[moved], place=place, swing=_Swing())
            self._record_fault(things[moved], place)
        gone = passed[: faults.missing_mark + faults.boat_on_station]
        for order, index in enumerate(gone):
            self._record_fault(things[index], None)
            boat = self._craft(things[index].place, _BOATS)  # Drawn even if unused: both faults draw alike.
            if order < faults.boat_on_station:
                things.append(boat)
        for number in range(1, faults.uncharted_mark + 1):
            tries = [
                rng.choice(track[len(track) // 3 :]) + np.array([rng.gauss(0, 60) for _ in range(2)]) for _ in range(8)
            ]
            place = max(tries, key=lambda each: min(np.hypot(*(charted - each).T).min(), 60))
            things.append(self._mark(Mark(f"{UNCHARTED}{number}", 0.0, 0.0, kind="buoy"), place))
            self._record_fault(things[-1], place)
        self._things = [thing for index, thing in enumerate(things) if index not in gone]

    def _record_fault(self, thing: _Thing, place: np.ndarray | None) -> None:
        assert thing.mark
        self.faulted[thing.mark.id] = place


def _can_be_faulted(thing: _Thing, track: np.ndarray) -> bool:
    """Whether it is an all-year mark that the vessel passes closely, after its first ten seconds."""
    if not thing.mark or thing.mark.seasonal:
        return False
    distances_m = np.hypot(*(track - thing.place).T)
    return bool(distances_m.min() < _PASSED_M and 10 < distances_m.argmin() < len(track) - 1)


@lru_cache(maxsize=256)
def _draw(look: Mark | Painter, seed: int, foreign: bool) -> Sprite:
    if isinstance(look, Mark):
        draw = draw_foreign_mark if foreign else draw_mark
        return draw(RandomGenerator(seed), look, 320)
    return look(RandomGenerator(seed), 200)
