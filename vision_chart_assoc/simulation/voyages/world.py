"""The things that a voyage passes, each in its place: marks, moored craft, crossing ships and a far coast."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.simulation.objects import craft, shores
from vision_chart_assoc.simulation.objects.foreign import draw_foreign_mark
from vision_chart_assoc.simulation.objects.marks import complete, draw_mark, random_height_m
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Window
from vision_chart_assoc.simulation.rendering.sprite import Sprite
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.motion import Wobble
from vision_chart_assoc.util.errors import InputError

UNCHARTED = "uncharted-"
"""How the ids of such marks start."""
_SIGHT_M, _NEAREST_M, _PASSED_M = 2500, 6, 200
_MOST_SWING_M = 15.0
_CRAFT_SPACING_M, _SHIP_EVERY_S, _SHIP_STAYS_S = 120, 70, 150
_CRAFT = ((craft.draw_yacht, (8, 14)), (craft.draw_vessel, (3, 9)), (craft.draw_flotsam, (0.3, 0.9)))


@dataclass(frozen=True)
class _Thing:
    place: np.ndarray
    height_m: float
    lean: Wobble
    look: Mark | Callable[[RandomGenerator, float], Sprite]
    """A completed mark, or a craft's painter."""
    seed: int
    mark: Mark | None = None
    swing: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Round its mooring: the radius, the azimuth at the start, and radians a second."""
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    crossing_s: float = math.nan
    """When a ship is at `place`."""


class World:
    """`faulted` gives the true place of each mark that is off station or uncharted, and None for a missing one."""

    def __init__(
        self,
        chance: RandomGenerator,
        marks: Sequence[Mark],
        places: np.ndarray,
        track: np.ndarray,
        error_share: float,
        faults: Faults,
        foreign: bool = False,
    ) -> None:
        """`places` are the marks', and `track` is the vessel's at each second, in metres east and north."""
        self._chance, self._error_share, self._foreign = chance, error_share, foreign
        self._coast = [
            Prop(
                shores.draw_coast(chance, 96),
                azimuth + chance.gauss(0, 0.1),
                chance.uniform(2600, 4000),
                chance.uniform(70, 150),
                stretch=1.4,
            )
            for azimuth in np.arange(0, math.tau, 0.5)
            if chance.odds(0.75)
        ]
        self._bow = shores.draw_bow(chance, 200)
        self._things = [self._mark(mark, place) for mark, place in zip(marks, places, strict=True) if not mark.virtual]
        self._things += self._moored_craft(track) + self._crossing_ships(track)
        self.faulted: dict[str, np.ndarray | None] = {}
        self._spoil(faults, track, places)
        self._places, self._velocities, self._swings, self._crossings_s = (
            np.array([getattr(thing, name) for thing in self._things]).reshape(-1, width)
            for name, width in (("place", 2), ("velocity", 2), ("swing", 3), ("crossing_s", 1))
        )

    def props(self, window: Window, eye: np.ndarray, attitude: Attitude, time_s: float) -> list[Prop]:
        radius, start, rate = self._swings.T
        since_s = np.nan_to_num(time_s - self._crossings_s)
        swung = np.column_stack([np.sin(start + rate * time_s), np.cos(start + rate * time_s)]) * radius[:, None]
        offsets = self._places + swung + self._velocities * since_s - eye
        ranges, azimuths = np.hypot(*offsets.T), np.arctan2(*offsets.T)
        half_view = min(math.pi, window.width / 2 / window.focal_px + 0.5)
        present = (ranges < _SIGHT_M) & (ranges > _NEAREST_M) & (abs(since_s[:, 0]) < _SHIP_STAYS_S)
        props = list(self._coast)
        for index in np.flatnonzero(present & (np.cos(azimuths - window.azimuth_rad) > math.cos(half_view))):
            thing = self._things[index]
            sprite, lean_rad = _draw(thing.look, thing.seed, self._foreign), thing.lean(time_s)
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
        azimuth_rad, range_m = attitude.heading_rad - slope * attitude.roll_rad, window.eye_m / slope
        return [*props, Prop(self._bow, azimuth_rad, range_m, 0.12 * range_m, attitude.roll_rad)]

    def _mark(self, mark: Mark, place: np.ndarray) -> _Thing:
        chance = self._chance
        look = complete(chance, mark)
        afloat = look.kind == "buoy"
        radius_m = (chance.uniform(0, _MOST_SWING_M) if afloat else abs(chance.gauss(0, 1.4))) * self._error_share
        swing = radius_m, chance.uniform(0, math.tau), chance.gauss(0, 0.005) * afloat
        lean = Wobble(chance, 0.06 * afloat, (2.5, 5))
        return _Thing(place, random_height_m(chance, look), lean, look, chance.getrandbits(32), mark, swing)

    def _craft(
        self, place: np.ndarray, kinds: Sequence[tuple[Callable[[RandomGenerator, float], Sprite], tuple[float, float]]]
    ) -> _Thing:
        chance = self._chance
        painter, heights_m = chance.choice(kinds)
        return _Thing(place, chance.scale(*heights_m), Wobble(chance, 0.02, (3, 6)), painter, chance.getrandbits(32))

    def _moored_craft(self, track: np.ndarray) -> list[_Thing]:
        chance, sailed_m = self._chance, np.hypot(*np.diff(track, axis=0).T).sum()
        count = round((sailed_m + 1000) / _CRAFT_SPACING_M)
        places = [chance.choice(track) + np.array([chance.gauss(0, 450) for _ in range(2)]) for _ in range(count)]
        return [self._craft(place, _CRAFT) for place in places if np.hypot(*(track - place).T).min() > 40]

    def _crossing_ships(self, track: np.ndarray) -> list[_Thing]:
        chance, ships = self._chance, []
        for time_s in range(chance.randint(12, 40), len(track) - 1, _SHIP_EVERY_S):
            ahead = (run := track[time_s + 1] - track[time_s]) / np.hypot(*run)
            ship = self._craft(track[time_s] + ahead * chance.uniform(150, 280), [(craft.draw_vessel, (8, 16))])
            velocity = ahead[::-1] * (1, -1) * chance.choice([-1, 1]) * chance.uniform(4, 7)
            ships.append(replace(ship, velocity=velocity, crossing_s=time_s))
        return ships

    def _spoil(self, faults: Faults, track: np.ndarray, charted: np.ndarray) -> None:
        chance, things = self._chance, self._things
        apart = [np.hypot(*(track - thing.place).T) for thing in things]
        passed = [
            index
            for index, (thing, metres) in enumerate(zip(things, apart, strict=True))
            if thing.mark
            and not thing.mark.seasonal
            and metres.min() < _PASSED_M
            and 10 < metres.argmin() < len(track) - 1
        ]
        if len(passed) < (wanted := faults.missing_mark + faults.boat_on_station + bool(faults.off_station)):
            raise InputError(
                f"The voyage passes {len(passed)} marks within {_PASSED_M} m, and its faults need {wanted}. "
                "Give more --seconds, or another --seed."
            )
        chance.shuffle(passed)
        if faults.off_station:
            passed.remove(moved := max(passed, key=lambda index: things[index].swing[2] != 0))
            azimuth = chance.uniform(0, math.tau)
            place = things[moved].place + np.array([math.sin(azimuth), math.cos(azimuth)]) * faults.off_station
            things[moved] = replace(things[moved], place=place, swing=(0.0, 0.0, 0.0))
            self._note(things[moved], place)
        gone = passed[: faults.missing_mark + faults.boat_on_station]
        for order, index in enumerate(gone):
            self._note(things[index], None)
            things += [self._craft(things[index].place, _CRAFT[:2])] * (order < faults.boat_on_station)
        for number in range(1, faults.uncharted_mark + 1):
            tries = [
                chance.choice(track[len(track) // 3 :]) + np.array([chance.gauss(0, 60) for _ in range(2)])
                for _ in range(8)
            ]
            place = max(tries, key=lambda each: min(np.hypot(*(charted - each).T).min(), 60))
            things.append(self._mark(Mark(f"{UNCHARTED}{number}", 0.0, 0.0, kind="buoy"), place))
            self._note(things[-1], place)
        self._things = [thing for index, thing in enumerate(things) if index not in gone]

    def _note(self, thing: _Thing, place: np.ndarray | None) -> None:
        assert thing.mark
        self.faulted[thing.mark.id] = place


@lru_cache(maxsize=256)
def _draw(look: Mark | Callable[[RandomGenerator, float], Sprite], seed: int, foreign: bool) -> Sprite:
    if isinstance(look, Mark):
        return (draw_foreign_mark if foreign else draw_mark)(RandomGenerator(seed), look, 320)
    return look(RandomGenerator(seed), 200)
