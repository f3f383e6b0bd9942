"""The navigation log that goes with a video: CSV, or NMEA 0183."""

import datetime
import logging
import math
import re
from pathlib import Path

from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.recordings.logs.csv_log import read_csv_log
from vision_chart_assoc.recordings.logs.entry import Log, LogEntry
from vision_chart_assoc.recordings.logs.foreign import refuse_foreign
from vision_chart_assoc.recordings.logs.nmea_log import read_nmea_log
from vision_chart_assoc.recordings.logs.times import DAY_S
from vision_chart_assoc.sensors.readings import date_of
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_HEAD_BYTES = 2**18
_ROLLOVER_S = 1024 * 7 * DAY_S
"""GPS counts weeks in ten bits, so an old receiver's date falls back by this much."""
_EARLY_S = 3600.0
"""A video that starts up to this long before a log's first entry may still belong to it."""
_DECLINATION_EVERY_S = 10.0


def read_log(path: Path, magnetic: bool = False, start_s: float | None = None) -> list[LogEntry]:
    """In order of time, with true headings. `magnetic` is for a CSV column that does not say which its headings are.

    `start_s` is a time during the log. It gives the date to a log that has none, or one that has rolled over.
    """
    log = _read(path, magnetic)
    entries = log.entries
    entries.sort(key=lambda entry: entry.time_s)
    if entries and (shift_s := _missing_days_s(log, start_s, path)):
        for entry in entries:
            entry.time_s += shift_s
    _make_headings_true(entries)
    return entries


def _read(path: Path, magnetic: bool) -> Log:
    if not path.is_file():
        raise InputError(f"The log {path} does not exist.")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.replace(b"\0", b"")
    if not re.search(rb"\$[A-Z0-9]{2}(RMC|GGA|GNS|GLL),", text):
        refuse_foreign(path, head)
    return read_nmea_log(path) if re.search(rb"\$[A-Z0-9]{5},", text) else read_csv_log(path, magnetic)


def _missing_days_s(log: Log, start_s: float | None, path: Path) -> float:
    first_s = log.entries[0].time_s
    last_s = log.entries[-1].time_s
    if log.has_times_of_day:
        return 0.0 if start_s is None else DAY_S * math.floor((start_s - first_s + _EARLY_S) / DAY_S)
    if first_s < _ROLLOVER_S / 2:  # It counts from start-up.
        return 0.0
    if start_s is None:
        if first_s + _ROLLOVER_S < path.stat().st_mtime:
            _log.warning(
                "%s is dated %s. If its receiver is 1,024 weeks early, give the true date with --video-start.",
                path,
                describe_time(first_s),
            )
        return 0.0
    rollovers = round((start_s - first_s) / _ROLLOVER_S)
    if rollovers < 1 or not first_s - _EARLY_S <= start_s - rollovers * _ROLLOVER_S <= last_s:
        return 0.0
    _log.warning(
        "%s is dated %s, which is %s weeks early: its receiver's count of weeks has rolled over. That is corrected.",
        path,
        describe_time(first_s),
        f"{rollovers * 1024:,}",
    )
    return rollovers * _ROLLOVER_S


def _make_headings_true(entries: list[LogEntry]) -> None:
    position = next((each.position for each in entries if each.position), None)
    declination_deg = 0.0
    due_s = -math.inf
    for entry in entries:
        position = entry.position or position
        if entry.is_magnetic and entry.heading is not None and position:
            if entry.time_s >= due_s:
                declination_deg = math.degrees(declination_rad(*position, date_of(entry.time_s)))
                due_s = entry.time_s + _DECLINATION_EVERY_S
            entry.heading = (entry.heading + declination_deg) % 360
            entry.is_magnetic = False


def describe_time(time_s: float) -> str:
    """As --video-start takes it."""
    if not _ROLLOVER_S / 2 < time_s < 2**33:
        return f"{time_s:.10g}"
    return f"{datetime.datetime.fromtimestamp(time_s, datetime.timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
