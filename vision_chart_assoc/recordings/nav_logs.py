"""The navigation log that goes with a video: CSV, or NMEA 0183."""

import re
from collections.abc import Iterator
from pathlib import Path

from vision_chart_assoc.recordings.csv_log import read_csv_log
from vision_chart_assoc.recordings.log_entry import LogEntry
from vision_chart_assoc.recordings.nmea_log import read_nmea_log
from vision_chart_assoc.util.errors import InputError


def read_log(path: Path) -> Iterator[LogEntry]:
    if not path.is_file():
        raise InputError(f"The log {path} does not exist.")
    with path.open("rb") as file:
        is_nmea = re.search(rb"\$[A-Z0-9]{5},", file.read(2**16))
    return read_nmea_log(path) if is_nmea else read_csv_log(path)
