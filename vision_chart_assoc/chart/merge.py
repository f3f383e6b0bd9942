"""One mark for each real aid, however many sources list it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache

from anyascii import anyascii

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.pairs import Keyed, PairSearch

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


def merge(sources: Sequence[Sequence[Mark]]) -> list[Mark]:
    """Earlier sources win on id, name and position. Two marks of one source are never the same aid."""
    marks: list[Mark] = []
    source_of: list[int] = []
    for source, listed in enumerate(sources):
        for mark in dict.fromkeys(listed):
            marks.append(mark)
            source_of.append(source)

    group_of = [[index] for index in range(len(marks))]
    sources_in_group = [{source} for source in source_of]
    for basis, a, b, apart_m in _candidates(marks, source_of):
        if not sources_in_group[a].isdisjoint(sources_in_group[b]) or _basis(marks[a], marks[b], apart_m) != basis:
            continue
        if any(_conflict(marks[one], marks[other]) for one in group_of[a] for other in group_of[b]):
            continue
        joined = sorted(group_of[a] + group_of[b])
        joined_sources = sources_in_group[a] | sources_in_group[b]
        for index in joined:
            group_of[index] = joined
            sources_in_group[index] = joined_sources
    groups = [group for index, group in enumerate(group_of) if group[0] == index]
    return _with_unique_ids([_combine([marks[index] for index in group]) for group in groups])


def _candidates(marks: list[Mark], source_of: list[int]) -> Iterator[tuple[_Basis, int, int, float]]:
    """A basis, the indices of two marks that it might join, and their distance. The best pairs come first."""
    if len(set(source_of)) < 2:
        return
    search = PairSearch(marks, source_of, _ADRIFT_M)
    near = {index: marks[index] for index in search.indices}
    has_ais = any(mark.ais_position for mark in near.values())
    identifiers = [(index, key) for index, mark in near.items() for key in _identifiers(mark)]
    places = [(index, "") for index in near]
    for basis, sought, offered, radius_m in (
        (_Basis.IDENTIFIER, identifiers, identifiers, _ADRIFT_M),
        (_Basis.NAME, *_name_keys(near), _ADRIFT_M if has_ais else _SAME_NAME_M),
        (_Basis.POSITION, places, places, _AIS_M if has_ais else _SAME_PLACE_M),
    ):
        for a, b, apart_m in search.pairs(sought, offered, radius_m):
            yield basis, a, b, apart_m


def _identifiers(mark: Mark) -> Iterator[Hashable]:
    if mark.mmsi:
        yield mark.mmsi
    if len(mark.id) >= _UNIQUE_ID_LENGTH:
        yield mark.id


def _name_keys(marks: Mapping[int, Mark]) -> tuple[list[Keyed], list[Keyed]]:
    """A name matches one with the same number and all of its words, so it need seek only its rarest word."""
    keys_of = {}
    for index, mark in marks.items():
        words = _name_words(mark.name)
        number = _number(words)
        keys_of[index] = [(number, word) for word in dict.fromkeys(words)]
    uses = Counter(key for keys in keys_of.values() for key in keys)
    sought: list[Keyed] = [(index, min(keys, key=uses.__getitem__)) for index, keys in keys_of.items() if keys]
    return sought, [(index, key) for index, keys in keys_of.items() for key in keys]


def _conflict(a: Mark, b: Mark) -> bool:
    return a.id != b.id and _numbers_differ(a, b)


def _basis(a: Mark, b: Mark, apart_m: float) -> _Basis | None:
    if a.mmsi and b.mmsi:
        return _Basis.IDENTIFIER if a.mmsi == b.mmsi and apart_m <= _ADRIFT_M else None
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


@lru_cache(maxsize=2**17)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[a-z0-9]+", anyascii(name).lower()) if word not in _GENERIC_WORDS)


@lru_cache(maxsize=2**17)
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
            light=best.light or other.light,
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
