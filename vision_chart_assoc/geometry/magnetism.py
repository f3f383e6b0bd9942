"""Magnetic declination, by the World Magnetic Model."""

import datetime
import math
from functools import lru_cache

from pygeomag import GeoMag


def declination_rad(lat: float, lon: float, date: datetime.date | None) -> float:
    """What to add to a magnetic heading. A date outside the model's five years takes the nearest inside them."""
    return _declination_rad(round(lat, 1), round(lon, 1), date.year + date.month / 12 if date else None)


@lru_cache(maxsize=64)
def _declination_rad(lat: float, lon: float, year: float | None) -> float:
    model = GeoMag()
    first, last = model.life_span
    year = (first + last) / 2 if year is None else min(max(year, first), last)
    return math.radians(model.calculate(glat=lat, glon=lon, alt=0, time=year).d)
