"""Point features through pyogrio, as plain Python values."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyogrio
import pyogrio.raw
from pyogrio.errors import DataLayerError, DataSourceError

from vision_chart_assoc.util.errors import InputError

_WKB_POINT = 1
_WKB_MULTIPOINT = 4
_POINT = struct.Struct("<5xdd")
"""In well-known binary: a byte for the byte order, four for the type, and then x and y."""
_MULTIPOINT_HEADER_BYTES = 9


class Record(NamedTuple):
    values: dict[str, Any]
    points: list[tuple[float, float]] | None
    """Each is x and y. A line or an area has none, and a feature with no geometry at all has None."""


class Layer(NamedTuple):
    records: list[Record]
    crs: str | None


def layer_names(path: Path, shown_as: Path) -> list[str]:
    with _naming(shown_as):
        return [name for name, _ in pyogrio.list_layers(path)]


def read_layer(path: Path, layer: str, shown_as: Path, encoding: str | None = None) -> Layer:
    with _naming(shown_as):
        info, ids, shapes, columns = pyogrio.raw.read(path, layer, encoding, force_2d=True, return_fids=True)
    names = info["fields"].tolist()
    geometries = [None] * len(ids) if shapes is None else shapes
    records = []
    for wkb, *row in zip(geometries, *(column.tolist() for column in columns), strict=True):
        values = (value.tolist() if isinstance(value, np.ndarray) else value for value in row)
        records.append(Record(dict(zip(names, values, strict=True)), _points(wkb)))
    return Layer(records, info["crs"])


def _points(wkb: bytes | None) -> list[tuple[float, float]] | None:
    if not wkb:
        return None
    if wkb[1] == _WKB_POINT:
        return [_POINT.unpack_from(wkb)]
    return list(_POINT.iter_unpack(wkb[_MULTIPOINT_HEADER_BYTES:])) if wkb[1] == _WKB_MULTIPOINT else []


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged, cut short, or not what its name says ({error}).") from error
