"""A navigation log of NMEA 0183 sentences. A boat often has two of an instrument, and only one of each is used."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from vision_chart_assoc.recordings.logs import nmea_times
from vision_chart_assoc.recordings.logs.entry import AXES, Log
from vision_chart_assoc.recordings.logs.nmea_sentences import Sentence, read_sentences

_log = logging.getLogger(__name__)
_RANKS = {
    "RMC": 0,
    "GNS": 1,
    "GGA": 2,
    "GLL": 3,
    "HDT": 0,
    "THS": 0,
    "PASHR": 0,
    "PSXN": 0,
    "HDG": 2,
    "HDM": 3,
    "XDR": 2,
}
"""Among the sentences that give one quantity, the lowest is the best."""
_LEAST_COVERAGE = 0.8
"""A source is passed over if it is heard for less than this share of the time that another is."""
_SATELLITE_TALKERS = ("GP", "GN", "GL", "GA", "GB", "GQ", "GI", "BD")
_FIX_GAP_S = 1.5
_CLOCKS_APART_S = 2.0
_ZIGZAG_DEG = 1.0
Sources = Mapping[str, Sequence[Sentence]]


def read_nmea_log(path: Path) -> Log:
    read = read_sentences(path)
    if read.dropped:
        counts = ", ".join(f"{count} {why} sentences" for why, count in read.dropped.items())
        _log.warning("%s: dropped %s.", path, counts)
    if datums := read.datums - {"W84", ""}:
        _log.warning("%s: DTM says that the positions are in datum %s. They are taken as WGS 84.", path, min(datums))
    sentences = read.kept
    has_dates = _set_times(sentences, path)
    sentences = [each for each in sentences if not math.isnan(each.time_s)]
    _keep_one_compass(sentences, path)
    _keep_one_tilt_sensor(sentences, path)
    return Log([each for each in sentences if not each.is_empty], has_times_of_day=not has_dates)


def _set_times(sentences: list[Sentence], path: Path) -> bool:
    """Also forgets every position but the new ones of one receiver. Returns whether the times have dates."""
    logged_s, logger_has_dates = nmea_times.logger_times(sentences)
    is_logged = not np.isnan(logged_s).all()
    dates = _dates(sentences)
    if logger_has_dates and not dates:
        dates = [(each.slot, at_s) for each, at_s in zip(sentences, logged_s.tolist(), strict=True) if at_s > 0]
    fixes = _timed_fixes(sentences, dates, path)
    if is_logged:
        times_s, ahead_s = nmea_times.times_by_logger(sentences, fixes, logged_s)
        if logger_has_dates and abs(ahead_s) > _CLOCKS_APART_S:
            _log.warning("%s: the logger's clock is %+.1f s from the receiver's, which is used.", path, ahead_s)
    elif fixes:
        times_s = nmea_times.times_by_order(sentences, fixes)
    else:
        return False
    fix_slots = {each.slot for each in fixes}
    for sentence, time_s in zip(sentences, times_s.tolist(), strict=True):
        if sentence.slot not in fix_slots:
            sentence.time_s = time_s
    if not fixes:  # An old GLL states no time, and the logger's serves.
        timed = [each for each in sentences if each.position and not math.isnan(each.time_s)]
        fix_slots = {each.slot for each in _best(_by_source(timed), "position", path)}
    for sentence in sentences:
        if sentence.slot not in fix_slots:
            sentence.position = None
    return bool(dates)


def _dates(sentences: Sequence[Sentence]) -> list[tuple[int, float]]:
    """Slots and times, from the one source that gives most. ZDA is second best, as it has no flag for a guess."""
    dated = [each for each in sentences if each.midnight_s is not None]
    dated = [each for each in dated if each.kind == "RMC"] or dated
    sources = _by_source(dated, _receiver)
    best = max(sources.values(), key=lambda each: len({sentence.of_day_s for sentence in each}), default=[])
    return [(each.slot, (each.midnight_s or 0.0) + (each.of_day_s or 0.0)) for each in best]


def _timed_fixes(sentences: Sequence[Sentence], dates: Sequence[tuple[int, float]], path: Path) -> list[Sentence]:
    sources = {}
    for source, fixes in _by_source(each for each in sentences if each.position and each.of_day_s is not None).items():
        nmea_times.date_fixes(fixes, dates)
        sources[source] = nmea_times.new_fixes(fixes)
    chosen = list(_best(sources, "position", path))
    if not chosen:
        return []
    # A receiver changes its talker, as from GP to GN, when it finds or loses a system of satellites.
    receiver = _receiver(chosen[0])
    for source, others in sources.items():
        if source != chosen[0].source and _receiver(others[0]) == receiver:
            chosen += _in_gaps(others, chosen)
    return nmea_times.new_fixes(sorted(chosen, key=lambda each: each.slot))


def _receiver(sentence: Sentence) -> str:
    """Its source, with all the talkers of satellite systems as one."""
    return sentence.source[2:] if sentence.source.startswith(_SATELLITE_TALKERS) else sentence.source


def _in_gaps(others: Sequence[Sentence], chosen: Sequence[Sentence]) -> list[Sentence]:
    times_s = np.sort([-math.inf, *(each.time_s for each in chosen), math.inf])
    after = np.searchsorted(times_s, [each.time_s for each in others])
    is_in_gap = times_s[after] - times_s[after - 1] > _FIX_GAP_S
    return [each for each, inside in zip(others, is_in_gap, strict=True) if inside]


def _keep_one_compass(sentences: Sequence[Sentence], path: Path) -> None:
    headings = [each for each in sentences if each.heading is not None]
    chosen = _best(_by_source(headings), "heading", path)
    for sentence in headings:
        if sentence.source != chosen[0].source:
            sentence.heading = None
    if _zigzags(np.array([each.heading for each in chosen])):
        _log.warning(
            "%s: the heading of %s goes back and forth, as if two compasses shared that name. Log only one.",
            path,
            chosen[0].source,
        )


def _zigzags(headings_deg: np.ndarray) -> bool:
    """Whether a heading is usually much further from the next than from the one after that."""
    if len(headings_deg) < 8:
        return False
    unwrapped = np.unwrap(headings_deg, period=360)
    next_deg = np.median(np.abs(unwrapped[1:] - unwrapped[:-1]))
    second_deg = np.median(np.abs(unwrapped[2:] - unwrapped[:-2]))
    return bool(next_deg > max(_ZIGZAG_DEG, 3 * second_deg))


def _keep_one_tilt_sensor(sentences: Sequence[Sentence], path: Path) -> None:
    for axis in AXES:
        tilts = [each for each in sentences if axis in each.tilt]
        chosen = _best(_by_source(tilts), axis, path)
        for sentence in tilts:
            if sentence.source != chosen[0].source:
                del sentence.tilt[axis]


def _by_source(
    sentences: Iterable[Sentence], name: Callable[[Sentence], str] = lambda each: each.source
) -> dict[str, list[Sentence]]:
    sources = defaultdict(list)
    for sentence in sentences:
        sources[name(sentence)].append(sentence)
    return sources


def _best(sources: Sources, quantity: str, path: Path) -> Sequence[Sentence]:
    """Of the sources that are heard for most of the time, the best kind; then the most frequent; then the first."""
    if not sources:
        return []
    seconds = {name: len({math.floor(each.time_s) for each in sentences}) for name, sentences in sources.items()}
    steady = [name for name in sources if seconds[name] >= _LEAST_COVERAGE * max(seconds.values())]

    def merit(name: str) -> tuple[float, float]:
        rank = _RANKS[sources[name][0].kind]
        rate = round(math.log2(len(sources[name]) / seconds[name]))
        # Every kind of fix is as true as another, so the rate comes first.
        return (rate, -rank) if quantity == "position" else (-rank, rate)

    best = max(steady, key=merit)
    talker = best.replace(sources[best][0].kind, "", 1)
    rivals = [name for name, each in sources.items() if name.replace(each[0].kind, "", 1) != talker]
    if rivals:
        _log.warning("%s: the %s is taken from %s, and not from %s.", path, quantity, best, " or ".join(rivals))
    return sources[best]
