"""One mark for each real aid, however many sources list it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import distance_m

# How far apart two listings of one aid may be, by what else they have in common.
_ADRIFT_M = 3000
_SAME_ID_M = 500
_SAME_NAME_M = 150
_SAME_NUMBER_M = 50
_AIS_M = 50
_SAME_PLACE_M = 15
_OTHER_NAME_M = 3
_GENERIC_WORDS = {"lighted", "buoy", "light", "daybeacon", "beacon", "bell", "gong", "whistle", "lb", "lt", "no", "ais"}
_UNIQUE_ID_LENGTH = 10
"""An id as long as an LNAM or a GUID means the same in every file; a row number does not."""


class _Basis(IntEnum):
    """Why two marks are taken for one aid, the strongest reason first."""

    IDENTIFIER = 0
    NAME = 1
    POSITION = 2


class _Match(NamedTuple):
    """Sorts the best first. `a` and `b` are the marks' indices."""

    basis: _Basis
    apart_m: float
    a: int
    b: int


def merge(sources: Sequence[Sequence[Mark]]) -> list[Mark]:
    """Earlier sources win on id, name and position. Two marks of one source are never the same aid."""
    marks: list[Mark] = []
    source_of: list[int] = []
    for source, listed in enumerate(sources):
        for mark in dict.fromkeys(listed):
            marks.append(mark)
            source_of.append(source)

    def conflict(a: int, b: int) -> bool:
        return source_of[a] == source_of[b] or (_numbers_differ(marks[a], marks[b]) and marks[a].id != marks[b].id)

    group_of = [[index] for index in range(len(marks))]
    for match in sorted(_matches(marks, source_of)):
        first, second = group_of[match.a], group_of[match.b]
        if not any(conflict(a, b) for a in first for b in second):
            joined = sorted(first + second)
            for index in joined:
                group_of[index] = joined
    groups = [group for index, group in enumerate(group_of) if group[0] == index]
    return _with_unique_ids([_combine([marks[index] for index in group]) for group in groups])


def _matches(marks: list[Mark], source_of: list[int]) -> Iterator[_Match]:
    """Pairs of marks from different sources that may be one aid."""
    sizes = Counter(source_of)
    if len(sizes) < 2:
        return
    # Every pair has a member outside the largest source, so that one need not be walked.
    largest = max(sizes, key=sizes.__getitem__)
    index = MarkIndex(marks)
    for a, mark in enumerate(marks):
        if source_of[a] == largest:
            continue
        for b in index.indices_near(*mark.position, _ADRIFT_M if mark.mmsi else _SAME_ID_M).tolist():
            if source_of[b] == source_of[a]:
                continue
            other = marks[b]
            apart_m = distance_m((mark.lat, mark.lon), (other.lat, other.lon))
            basis = _basis(mark, other, apart_m)
            if basis is not None:
                yield _Match(basis, apart_m, a, b)


def _basis(a: Mark, b: Mark, apart_m: float) -> _Basis | None:
    if a.mmsi and b.mmsi:
        return _Basis.IDENTIFIER if a.mmsi == b.mmsi else None
    if a.id == b.id and len(a.id) >= _UNIQUE_ID_LENGTH and apart_m <= _SAME_ID_M:
        return _Basis.IDENTIFIER
    if _numbers_differ(a, b):
        return None
    if _same_by_name(a, b, apart_m):
        return _Basis.NAME
    return _Basis.POSITION if _same_by_position(a, b, apart_m) else None


def _same_by_name(a: Mark, b: Mark, apart_m: float) -> bool:
    shorter, longer = sorted((_name_words(a.name), _name_words(b.name)), key=len)
    if not (shorter and set(shorter) <= set(longer) and _number(shorter) == _number(longer)):
        return False
    if len(shorter) == 1 and _number(shorter):
        return apart_m <= _SAME_NUMBER_M
    if a.ais_position or b.ais_position:
        return apart_m <= (_ADRIFT_M if a.off_position or b.off_position else _SAME_ID_M)
    return apart_m <= _SAME_NAME_M


def _same_by_position(a: Mark, b: Mark, apart_m: float) -> bool:
    colours_differ = a.colours and b.colours and set(a.colours).isdisjoint(b.colours)
    if colours_differ or a.virtual != b.virtual:
        return False
    if a.ais_position or b.ais_position:  # Kinds are not compared: AIS often calls a buoy a beacon.
        return apart_m <= _AIS_M
    if {a.kind, b.kind} == {"buoy", "beacon"}:
        return False
    a_words, b_words = _name_words(a.name), _name_words(b.name)
    names_differ = a_words and b_words and set(a_words).isdisjoint(b_words)
    return apart_m <= (_OTHER_NAME_M if names_differ else _SAME_PLACE_M)


@lru_cache(maxsize=65536)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[a-z0-9]+", anyascii(name).lower()) if word not in _GENERIC_WORDS)


def _number(words: tuple[str, ...]) -> str:
    """What is painted on the mark: the 14, 2A or M at the end of its name."""
    return words[-1].lstrip("0") if words and re.fullmatch(r"\d+[a-z]?|[a-z]", words[-1]) else ""


def _numbers_differ(a: Mark, b: Mark) -> bool:
    numbers = {_number(_name_words(mark.name)) for mark in (a, b)}
    return len(numbers) == 2 and "" not in numbers and not (a.mmsi and a.mmsi == b.mmsi)


def _combine(marks: list[Mark]) -> Mark:
    best = marks[0]
    for other in marks[1:]:
        reporting = other if other.ais_position else best
        best = replace(
            best,
            name=best.name or other.name,
            kind=other.kind if best.kind == "unknown" else best.kind,
            shape=best.shape or other.shape,
            colours=best.colours or other.colours,
            seasonal=best.seasonal or other.seasonal,
            mmsi=best.mmsi or other.mmsi,
            ais_position=reporting.ais_position,
            off_position=reporting.off_position,
        )
    return best


def _with_unique_ids(marks: list[Mark]) -> list[Mark]:
    """Different marks that share an id each get their position added, which does not depend on their order."""
    for suffix in (lambda mark: f"@{mark.lat:.5f},{mark.lon:.5f}", lambda mark: f"/{mark.name}"):
        uses = Counter(mark.id for mark in marks)
        marks = [replace(mark, id=mark.id + suffix(mark)) if uses[mark.id] > 1 else mark for mark in marks]
    return list({mark.id: mark for mark in marks}.values())
