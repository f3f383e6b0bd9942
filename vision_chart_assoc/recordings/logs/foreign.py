"""Logs that hold a vessel's motion in a format that is not read here, and how to convert each."""

import re
from pathlib import Path

from vision_chart_assoc.util.errors import InputError

_NMEA_2000 = (
    rb"^[^,\n]+,[0-7],\d{5,6},\d{1,3},\d{1,3},\d{1,3}(,[0-9a-fA-F]{2}){3}",  # canboat and Actisense
    rb"^\d\d:\d\d:\d\d\.\d+ [RT] [0-9A-F]{8} [0-9A-F]{2}",  # Yacht Devices
    rb"^A\d{6}(\.\d+)? [0-9A-F]{5} [0-9A-F]{5} ",  # Actisense's ASCII
    rb"\bv?can\d+ +[0-9A-Fa-f]{8}(#| +\[\d\])",  # candump
    rb"\$PCDIN,|\$MXPGN,|!PDGY,",  # Wrapped as NMEA 0183
    rb"\"pgn\": ?\d{5,6}",  # canboat's JSON
    rb"\A\x1b\x01[\x03\x07]",  # Actisense's EBL
)
_FORMATS = {
    rb"\AULog\x01\x12\x35": (
        "a PX4 log. Export it with pyulog's `ulog2csv`, and join vehicle_global_position and vehicle_attitude into "
        "one CSV with the columns 'time (us)', lat, lon, heading, roll and pitch"
    ),
    rb"\A\xa3\x95\x80|^FMT, ?128, ?89, ?FMT": (
        "an ArduPilot log. Convert it with pymavlink's `mavlogdump.py --format csv --types AHR2 LOG > log.csv`, "
        "and rename the column Yaw to heading"
    ),
    # Each MAVLink packet follows a count of microseconds since 1970, whose first bytes seldom change.
    rb"(?s)\A\x00[\x04-\x07].{6}[\xfd\xfe]": (
        "a MAVLink telemetry log, as from ArduPilot or PX4. Export GLOBAL_POSITION_INT and ATTITUDE with pymavlink's "
        "`mavlogdump.py --format csv`, as the columns time, 'lat (degE7)', 'lon (degE7)', 'heading (rad)', "
        "'roll (rad)' and 'pitch (rad)'"
    ),
    b"|".join(_NMEA_2000): (
        "an NMEA 2000 log. Convert it to NMEA 0183 with canboat: `analyzer -json -nv < LOG | n2kd --nmea0183`"
    ),
}


def refuse_foreign(path: Path, head: bytes) -> None:
    """`head` is the start of the file."""
    for signature, advice in _FORMATS.items():
        if re.search(signature, head, re.MULTILINE):
            raise InputError(f"{path} is {advice}.")
