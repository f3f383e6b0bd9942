"""Point features through pyogrio, as plain Python values."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import pyogrio.raw
from pyogrio.errors import DataLayerError, DataSourceError

from vision_chart_assoc.util.errors import InputError

_WKB_POINT = 1


def layer_names(path: Path, shown_as: Path) -> list[str]:
    with _naming(shown_as):
        return list(pyogrio.list_layers(path)[:, 0])


def read_layer(path: Path, layer: str, shown_as: Path) -> Iterator[tuple[dict[str, Any], float, float]]:
    """Attributes, latitude and longitude. The position is NaN for anything but a point."""
    with _naming(shown_as):
        info, _, shapes, columns = pyogrio.raw.read(path, layer=layer, force_2d=True)
    names = info["fields"].tolist()
    for index, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        lat, lon = _position(None if shapes is None else shapes[index])
        values = (value.tolist() if isinstance(value, np.ndarray) else value for value in row)
        yield dict(zip(names, values, strict=True)), lat, lon


def _position(wkb: bytes | None) -> tuple[float, float]:
    """A point in well-known binary is a byte for the byte order, four for the type, and then x and y."""
    if not wkb or wkb[1] != _WKB_POINT:
        return math.nan, math.nan
    lon, lat = struct.unpack_from("<dd", wkb, 5)
    return lat, lon


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path} is damaged, cut short, or not what its name says ({error}).") from error
