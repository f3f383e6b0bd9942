"""One mark for each real aid, however many sources list it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from anyascii import anyascii

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import distance_m

_ADRIFT_M, _SAME_ID_M, _SAME_NAME_M, _SAME_NUMBER_M, _AIS_M, _SAME_PLACE_M = 3000, 500, 150, 50, 50, 15
_GENERIC_WORDS = {"lighted", "buoy", "light", "daybeacon", "beacon", "bell", "gong", "whistle", "lb", "lt", "no", "ais"}
_UNIQUE_ID_LENGTH = 10
"""An id as long as an LNAM or a GUID means the same in every file; a row number does not."""


def merge(sources: Sequence[Sequence[Mark]]) -> list[Mark]:
    """Earlier sources win on id, name and position. Two marks of one source are never the same aid."""
    listed = [(source, mark) for source, marks in enumerate(sources) for mark in dict.fromkeys(marks)]
    marks = [mark for _, mark in listed]
    groups = [[index] for index in range(len(marks))]
    for _, a, b in sorted(_pairs(listed)):
        if not {listed[index][0] for index in groups[a]} & {listed[index][0] for index in groups[b]}:
            joined = sorted(groups[a] + groups[b])
            if not any(
                _numbers_differ(marks[i], marks[j]) and marks[i].id != marks[j].id for i in groups[a] for j in groups[b]
            ):
                for index in joined:
                    groups[index] = joined
    return _with_unique_ids(
        [_combine([marks[i] for i in group]) for index, group in enumerate(groups) if group[0] == index]
    )


def _pairs(listed: list[tuple[int, Mark]]) -> list[tuple[tuple[int, float], int, int]]:
    """Marks of different sources that may be one, with a rank that puts the best evidence first."""
    sizes = Counter(source for source, _ in listed)
    if len(sizes) < 2:
        return []
    # Every pair has a member outside the largest source, so that one need not be walked.
    largest, index, pairs = sizes.most_common(1)[0][0], MarkIndex([mark for _, mark in listed]), []
    for a, (source, mark) in enumerate(listed):
        if source != largest:
            for b in index.indices_near(*mark.position, _ADRIFT_M if mark.mmsi else _SAME_ID_M).tolist():
                if listed[b][0] != source and (rank := _evidence(mark, listed[b][1])):
                    pairs.append((rank, a, b))
    return pairs


def _evidence(a: Mark, b: Mark) -> tuple[int, float] | None:
    apart_m = distance_m((a.lat, a.lon), (b.lat, b.lon))
    if a.mmsi and b.mmsi:
        return (0, apart_m) if a.mmsi == b.mmsi else None
    if a.id == b.id and len(a.id) >= _UNIQUE_ID_LENGTH and apart_m <= _SAME_ID_M:
        return 0, apart_m
    if _numbers_differ(a, b):
        return None
    shorter, longer = sorted((_name_words(a.name), _name_words(b.name)), key=len)
    by_ais = bool(a.ais_position or b.ais_position)
    if shorter and set(shorter) <= set(longer) and _number(shorter) == _number(longer):
        distinctive = len(shorter) > 1 or not _number(shorter)
        reach_m = _SAME_NAME_M if distinctive else _SAME_NUMBER_M
        if by_ais and distinctive:
            reach_m = _ADRIFT_M if a.off_position or b.off_position else _SAME_ID_M
        if apart_m <= reach_m:
            return 1, apart_m
    # AIS often calls a buoy a beacon.
    kinds_differ = {a.kind, b.kind} == {"buoy", "beacon"} and not by_ais
    colours_differ = a.colours and b.colours and not set(a.colours) & set(b.colours)
    names_differ = shorter and not set(shorter) & set(longer) and not by_ais
    if kinds_differ or colours_differ or a.virtual != b.virtual:
        return None
    return (2, apart_m) if apart_m <= (_AIS_M if by_ais else _SAME_PLACE_M / (5 if names_differ else 1)) else None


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
