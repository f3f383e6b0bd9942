"""A feature's attributes, looked up by any of their usual names, with a note of those that were used."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from vision_chart_assoc.util.headings import field_key

_LONGEST_TEXT = 200
_CONTROLS = dict.fromkeys((*range(32), 127), " ")
_YES = ("true", "yes", "y", "x", "1", "wahr", "vrai", "ja")
_OF_A_FITTING = re.compile(r"(?i)[(\[].*(light|top)")
"""`Colour (light)` is not the mark's colour."""

Usage = dict[str, dict[str, None]]
"""The headings that gave each property of a mark, in the order of their first use."""


class Attributes:
    def __init__(self, values: Mapping[str, Any], usage: Usage | None = None) -> None:
        self._values = values
        self._headings = _headings_by_key(tuple(values))
        self._usage = {} if usage is None else usage

    def has(self, *keys: str) -> bool:
        """Whether there is a column for any of them, even an empty one."""
        return not self._headings.keys().isdisjoint(keys)

    def text(self, use: str, *keys: str, longest: int = _LONGEST_TEXT) -> str:
        """The first value that is not empty. `use` names the property of the mark that it is wanted for."""
        for key in keys:
            for heading in self._headings.get(key, ()):
                if text := as_text(self._values[heading], longest):
                    self._usage.setdefault(use, {})[heading] = None
                    return text
        return ""

    def flag(self, use: str, *keys: str) -> bool:
        return self.text(use, *keys).lower() in _YES


def as_text(value: Any, longest: int = _LONGEST_TEXT) -> str:
    """One line of limited length. GDAL gives whole numbers as floats, and a missing one as NaN."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return "" if value is None else " ".join(str(value).translate(_CONTROLS).split())[:longest]


@lru_cache(maxsize=256)
def _headings_by_key(headings: Iterable[str]) -> dict[str, list[str]]:
    """`Accuracy (m)` has the key accuracym, and also the key accuracy after any heading that is just that."""
    by_key: dict[str, list[str]] = {}
    qualified = []
    for heading in headings:
        unbracketed = re.sub(r"[(\[]", " ", heading)
        by_key.setdefault(field_key(unbracketed), []).append(heading)
        if unbracketed != heading and not _OF_A_FITTING.search(heading):
            qualified.append(heading)
    for heading in qualified:
        by_key.setdefault(field_key(heading), []).append(heading)
    return by_key
