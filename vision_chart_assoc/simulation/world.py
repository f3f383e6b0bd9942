"""The things that a voyage passes, each in its place: marks, moored craft and a far coast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.simulation import craft, shores
from vision_chart_assoc.simulation.chance import Chance
from vision_chart_assoc.simulation.marks import complete, draw_mark, typical_height_m
from vision_chart_assoc.simulation.motion import Wobble
from vision_chart_assoc.simulation.panorama import Prop, Window
from vision_chart_assoc.simulation.sprite import Sprite

_SIGHT_M, _NEAREST_M = 2500, 6
_SWING_M = 3.0
_CRAFT_SPACING_M = 120
_CRAFT = ((craft.draw_yacht, (8, 14)), (craft.draw_vessel, (3, 9)), (craft.draw_flotsam, (0.3, 0.9)))


@dataclass(frozen=True)
class _Thing:
    place: np.ndarray
    height_m: float
    lean: Wobble
    look: Mark | int
    """A completed mark, or a row of _CRAFT."""
    seed: int
    mark: Mark | None = None


class World:
    def __init__(
        self, chance: Chance, marks: Sequence[Mark], places: np.ndarray, track: np.ndarray, error_share: float
    ) -> None:
        """`places` are the marks' and `track` is the vessel's, in metres east and north."""
        self._things = []
        for mark, place in zip(marks, places, strict=True):
            if not mark.virtual:
                look = complete(chance, mark)
                afloat = look.kind == "buoy"
                swing = np.array([chance.gauss(0, _SWING_M if afloat else 1.0) for _ in range(2)])
                lean = Wobble(chance, 0.06 * afloat, (2.5, 5))
                self._things.append(
                    _Thing(
                        place + swing * error_share,
                        typical_height_m(chance, look),
                        lean,
                        look,
                        chance.getrandbits(32),
                        mark,
                    )
                )
        sailed_m = np.hypot(*np.diff(track, axis=0).T).sum()
        for _ in range(round((sailed_m + 1000) / _CRAFT_SPACING_M)):
            place = chance.choice(track) + np.array([chance.gauss(0, 450) for _ in range(2)])
            if np.hypot(*(track - place).T).min() > 40:
                kind = chance.randrange(len(_CRAFT))
                self._things.append(
                    _Thing(
                        place,
                        chance.scale(*_CRAFT[kind][1]),
                        Wobble(chance, 0.02, (3, 6)),
                        kind,
                        chance.getrandbits(32),
                    )
                )
        self._places = np.array([thing.place for thing in self._things]).reshape(-1, 2)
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

    def props(self, window: Window, eye: np.ndarray, attitude: Attitude, time_s: float) -> list[Prop]:
        offsets = self._places - eye
        ranges, azimuths = np.hypot(*offsets.T), np.arctan2(*offsets.T)
        in_view = np.cos(azimuths - window.azimuth_rad) > math.cos(
            min(math.pi, window.width / 2 / window.focal_px + 0.3)
        )
        props = list(self._coast)
        for index in np.flatnonzero(in_view & (ranges < _SIGHT_M) & (ranges > _NEAREST_M)):
            thing = self._things[index]
            sprite = _draw(thing.look, thing.seed)
            props.append(
                Prop(sprite, azimuths[index], ranges[index], thing.height_m, thing.lean(time_s), mark=thing.mark)
            )
        # The bow moves with the camera, so against the level panorama it moves with the hull.
        slope = 0.43 + attitude.pitch_rad
        bow = Prop(
            self._bow,
            attitude.heading_rad - slope * attitude.roll_rad,
            window.eye_m / slope,
            0.12 * window.eye_m / slope,
        )
        return [*props, replace(bow, lean_rad=attitude.roll_rad)]


@lru_cache(maxsize=256)
def _draw(look: Mark | int, seed: int) -> Sprite:
    return draw_mark(Chance(seed), look, 320) if isinstance(look, Mark) else _CRAFT[look][0](Chance(seed), 200)
