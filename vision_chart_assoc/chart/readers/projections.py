"""From a file's stated coordinate reference system to WGS84."""

from collections.abc import Callable
from pathlib import Path

from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from vision_chart_assoc.util.errors import InputError

_WGS84 = "EPSG:4326"
_AS_GOOD_AS_WGS84 = ("CRS84", ":4326", ":4269", ":4258")
"""WGS84, and the North American and European datums that are within two metres of it."""


def to_wgs84(crs: str, path: Path) -> Callable[[float, float], tuple[float, float]]:
    """A function from x and y to longitude and latitude."""
    if crs.endswith(_AS_GOOD_AS_WGS84):
        return lambda x, y: (x, y)
    try:
        # A ballpark transformation ignores the datum, which can be hundreds of metres out.
        return Transformer.from_crs(CRS(crs).to_2d(), _WGS84, always_xy=True, allow_ballpark=False).transform
    except ProjError:
        raise InputError(
            f"{path} is in {crs[:60]!r}, from which no conversion is known. Export it again in WGS84 ({_WGS84})."
        ) from None
