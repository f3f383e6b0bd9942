"""An aid to navigation, as every chart source describes it."""

import datetime
from dataclasses import dataclass

MOST_LISTED = 20_000
"""The longest list of marks round a vessel that is accepted."""


@dataclass(frozen=True)
class Season:
    """When a mark is on station: each year between two (month, day) pairs, and between two dates."""

    yearly: tuple[tuple[int, int], tuple[int, int]] = ((1, 1), (12, 31))
    first: datetime.date = datetime.date.min
    last: datetime.date = datetime.date.max

    def covers(self, date: datetime.date | None) -> bool:
        """With no date, as under a simulator's clock, it is midsummer."""
        start, end = self.yearly
        day = (date.month, date.day) if date else (7, 1)
        # A season that starts later in the year than it ends runs over the new year.
        in_season = start <= day <= end if start <= end else not end < day < start
        return in_season and (date is None or self.first <= date <= self.last)


@dataclass(frozen=True)
class Mark:
    id: str
    lat: float
    lon: float
    name: str = ""
    kind: str = "unknown"
    """buoy, beacon or unknown."""
    shape: str = ""
    """can, conical, spherical, pillar, spar, barrel, superbuoy, ice; stake, withy, pile, tower, lattice, cairn."""
    colours: tuple[str, ...] = ()
    """Lower-case English names, from the top down."""
    season: Season | None = None
    virtual: bool = False
    mmsi: int = 0
    ais_position: tuple[float, float] | None = None
    off_position: bool = False
    seasonal: bool = False
    """It is lifted and laid on dates that are only roughly kept, so it is never reported missing."""
    accuracy_m: float = 0.0
    """The standard deviation of its position, beyond that of an official chart."""
    light: str = ""
    """Its light's character as a chart prints it, such as `Fl(2)R 6s`. Empty if it has none, or none is given."""

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def position(self) -> tuple[float, float]:
        """Where to look for it: as charted, unless it reports that it has left its station."""
        return self.ais_position if self.off_position and self.ais_position else (self.lat, self.lon)


@dataclass(frozen=True)
class MarkList:
    """Every mark that one source knows within `radius_m` of a point. A radius of zero makes no such claim."""

    source: str
    marks: tuple[Mark, ...]
    lat: float = 0.0
    lon: float = 0.0
    radius_m: float = 0.0
