"""When each sentence of an NMEA log was sent. Most state no time, and only RMC and ZDA state a date."""

import bisect
import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.ndimage import median_filter

from vision_chart_assoc.recordings.logs.nmea_sentences import Sentence
from vision_chart_assoc.recordings.logs.times import DAY_S, midnights, nearest_instant, past_midnights, split_time
from vision_chart_assoc.util.errors import InputError

_LOGGED_TIME = re.compile(
    r"(?<![\d.])(?:(?P<unix>\d{10}(?:\.\d+)?)|(?P<unix_ms>\d{13}))(?!\d)|"
    r"(?:(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[:+]\d{3})[T\s,:_]+)?"
    r"(?P<clock>\d\d?:\d\d:\d\d(?:\.\d+)?(?: ?[AP]M)?(?:[-+]\d\d:?\d\d)?)"
)
_REPEAT_S = 60.0
"""A fix up to this much older than the last is a repeat. One that is older still begins another recording."""
_NEAR_S = 2.0
_GAP_IN_STEPS = 2.5
_FEWEST_SLOTS = 4
"""Fewer sentences than this from one fix to the next came in a burst, and did not fill the time."""
_LAG_FIXES = 31
_LONGEST_LATENCY_S = 1.0


def logger_times(sentences: Sequence[Sentence]) -> tuple[np.ndarray, bool]:
    """The time that the logger wrote beside each sentence, or NaN; and whether those times have dates."""
    stamps: dict[int, tuple[str, float]] = {}
    for index, sentence in enumerate(sentences):
        if sentence.prefix and (stamp := _logged_time(sentence.prefix)):
            stamps[index] = stamp
    times_s = np.full(len(sentences), math.nan)
    if len(stamps) <= len(sentences) / 2:
        return times_s, False
    with suppress(InputError, KeyError):  # If the day cannot be told from the month, the time of day will do.
        starts_s = midnights((date for date, _ in stamps.values()), "")
        times_s[list(stamps)] = [starts_s[date] + clock_s for date, clock_s in stamps.values()]
        return times_s, True
    times_s[list(stamps)] = past_midnights(clock_s % DAY_S for _, clock_s in stamps.values())
    return times_s, False


def _logged_time(prefix: str) -> tuple[str, float] | None:
    """A date as written, and the seconds since it began."""
    found = _LOGGED_TIME.search(prefix)
    if not found:
        return None
    if not found["clock"]:
        return "1970-01-01", float(found["unix"] or int(found["unix_ms"]) / 1000)
    written = split_time(found["clock"])
    return (found["date"] or "", written.clock_s - (written.zone_s or 0)) if written else None


def date_fixes(fixes: Sequence[Sentence], dates: Sequence[tuple[int, float]]) -> None:
    """Gives a time to each of `fixes`. `dates` has the slot and the time of each sentence that states a date.

    A fix is dated by what came just before it or by the next date, whichever is nearer in its time of day.
    """
    slots = [slot for slot, _ in dates]
    last: Sentence | None = None
    for fix in fixes:
        assert fix.of_day_s is not None
        index = bisect.bisect_left(slots, fix.slot)
        references_s = [time_s for _, time_s in dates[index : index + 1]]
        if index and (last is None or slots[index - 1] > last.slot):
            references_s.append(dates[index - 1][1])
        elif last:
            references_s.append(last.time_s)
        gaps_s = [abs(math.remainder(fix.of_day_s - each_s, DAY_S)) for each_s in references_s]
        fix.time_s = nearest_instant(fix.of_day_s, references_s[gaps_s.index(min(gaps_s))]) if gaps_s else fix.of_day_s
        last = fix


def new_fixes(fixes: Sequence[Sentence]) -> list[Sentence]:
    """Those that are later than all before them. Instruments repeat a fix, some of them seconds after it was new."""
    seen_s = set()
    new: list[Sentence] = []
    for fix in fixes:
        is_repeat = fix.time_s in seen_s or (new and 0 < new[-1].time_s - fix.time_s <= _REPEAT_S)
        if not is_repeat:
            seen_s.add(fix.time_s)
            new.append(fix)
    return new


def times_by_order(sentences: Sequence[Sentence], fixes: Sequence[Sentence]) -> np.ndarray:
    """Sentences are spread evenly between the fixes on either side. NaN for those whose time cannot be told."""
    ticks = _ticks(sentences, fixes)
    slots = np.array([each.slot for each in sentences])
    times_s, is_sure = _spread(slots, np.array(list(ticks)), np.array(list(ticks.values())))
    for index, sentence in enumerate(sentences):
        if sentence.kind == "PASHR" and sentence.of_day_s is not None:
            stated_s = nearest_instant(sentence.of_day_s, times_s[index])
            if abs(stated_s - times_s[index]) < _NEAR_S and sentence.slot > fixes[0].slot:
                times_s[index] = stated_s
                is_sure[index] = True
        elif sentence.ais:  # An aid's report is good for minutes.
            times_s[index] = max(times_s[index], fixes[0].time_s) if sentence.slot < fixes[0].slot else times_s[index]
            is_sure[index] = True
    return np.where(is_sure, times_s, math.nan)


def _ticks(sentences: Sequence[Sentence], fixes: Sequence[Sentence]) -> dict[int, float]:
    """Times by slot. A receiver that has lost its fix still counts the seconds, which is believed while it runs on."""
    fix_times_s = {each.slot: each.time_s for each in fixes}
    sources = {each.source for each in fixes}
    ticks: dict[int, float] = {}
    last_s = None
    for sentence in sentences:
        if sentence.slot in fix_times_s:
            last_s = ticks[sentence.slot] = fix_times_s[sentence.slot]
        elif last_s is not None and sentence.of_day_s is not None and sentence.source in sources:
            time_s = nearest_instant(sentence.of_day_s, last_s)
            if 0 < time_s - last_s <= _NEAR_S:
                last_s = ticks[sentence.slot] = time_s
    return ticks


def _spread(slots: np.ndarray, tick_slots: np.ndarray, ticks_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The time of each slot, and whether it is sure. Where ticks are missing, only one step after the last is."""
    steps_s = np.diff(ticks_s)
    step_slots = np.diff(tick_slots)
    forward = steps_s > 0
    if not forward.any():
        return np.full(len(slots), ticks_s[0]), np.isin(slots, tick_slots)
    usual_slots = float(np.median(step_slots[forward]))
    usual_s = float(np.median(steps_s[forward]))
    is_unbroken = np.append(forward & (steps_s <= max(_GAP_IN_STEPS * usual_s, _NEAR_S)), False)
    even_s = np.append(steps_s / step_slots.clip(_FEWEST_SLOTS), 0)
    slot_s = np.where(is_unbroken, even_s, usual_s / max(usual_slots, _FEWEST_SLOTS))
    tick = (np.searchsorted(tick_slots, slots, side="right") - 1).clip(0)
    since = slots - tick_slots[tick]
    return ticks_s[tick] + since * slot_s[tick], (since >= 0) & (is_unbroken[tick] | (since < usual_slots))


def times_by_logger(
    sentences: Sequence[Sentence], fixes: Sequence[Sentence], logged_s: np.ndarray
) -> tuple[np.ndarray, float]:
    """The logger's times, put on the receiver's clock; and how far ahead of that clock the logger's usually is."""
    slots = np.array([each.slot for each in sentences])
    known = ~np.isnan(logged_s)
    if not (logged_s[known] % 1).any():
        # The logger writes whole seconds, so what shares one is spread over it.
        changes = np.flatnonzero(known)[np.diff(logged_s[known], prepend=-math.inf) != 0]
        spread_s, _ = _spread(slots, slots[changes], logged_s[changes])
        logged_s = spread_s.clip(logged_s, logged_s + 1)
    fix_slots = np.array([each.slot for each in fixes], int)
    lags_s = logged_s[np.searchsorted(slots, fix_slots)] - [each.time_s for each in fixes]
    fix_slots = fix_slots[~np.isnan(lags_s)]
    lags_s = lags_s[~np.isnan(lags_s)]
    if not len(lags_s):
        return logged_s, 0.0
    usual_lag_s = float(np.median(lags_s))
    if 0 <= usual_lag_s < _LONGEST_LATENCY_S and np.percentile(np.abs(lags_s), 99) < _NEAR_S:
        return logged_s, 0.0  # Both clocks are right, and a fix takes this long to arrive.
    # A running median follows a clock that drifts or is set, and passes over a late sentence.
    lags_s = median_filter(lags_s, min(_LAG_FIXES, len(lags_s)), mode="nearest")
    last_fix = (np.searchsorted(fix_slots, slots, side="right") - 1).clip(0)
    return logged_s - lags_s[last_fix], usual_lag_s
