"""The NMEA 0183 sentences that give a position, an attitude, a date or AIS.

Fields are read by their place, since pynmea2 knows neither THS nor NMEA 4.10's reasons to trust a fix.
"""

import datetime
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pynmea2 import NMEASentence
from pynmea2.nmea_utils import dm_to_sd

from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.recordings.logs.entry import LogEntry
from vision_chart_assoc.recordings.logs.times import seconds_of_day

_SENTENCE = re.compile(r"[$!](?P<body>(?P<address>[A-Z0-9]{4,6}),[^$!*\"\n]*)(?P<checksum>\*[0-9A-Fa-f]{0,2})?")
_DEVICE = re.compile(r"[\\,]s:([^,*]+)|^(?!Mon|Tue|Wed|Thu|Fri|Sat|Sun)([A-Za-z][\w-]*)[ \t,]+\d{4}")
"""As a logger names it: in a tag block, or in the word before its date."""
_XDR_ANGLE = re.compile(r",A,([^,]*),(\w?),(ROLL|HEEL|PTCH|PITCH|TRIM)(?=,|$)", re.IGNORECASE)
_DEGREES_IN = {"D": 1.0, "": 1.0, "R": math.degrees(1)}
_GOOD_QUALITIES = ("1", "2", "3", "4", "5", "9")
"""Of GGA. The others are no fix, dead reckoning, a typed position and a simulation. 9 is NovAtel's for SBAS."""
_MODES_WITHOUT_FIX = ("N", "E", "M")
_SEAPATH_INVALID = "2"
_MOST_FIELDS = 16
_AIS = ("VDM", "VDO")


@dataclass(slots=True)
class Sentence(LogEntry):
    source: str = ""
    """Its address, such as HEHDT, and its device if the logger names one."""
    kind: str = ""
    slot: int = 0
    """How many sentences of any kind came before it."""
    prefix: str = ""
    """What the logger wrote before it, or else after it."""
    of_day_s: float | None = None
    """The time that it states."""
    midnight_s: float | None = None
    """The date that it states."""
    has_checksum: bool = False


@dataclass
class Sentences:
    kept: list[Sentence] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    """By the reason."""
    datums: set[str] = field(default_factory=set)


def read_sentences(path: Path) -> Sentences:
    read = Sentences()
    seapath_quality = ["", ""]
    slot = 0
    # Serial lines carry noise and binary messages between the sentences, and Latin-1 takes any byte.
    with path.open(encoding="latin-1") as file:
        for line in file:
            line = line.replace("\0", "")
            if line.startswith("#"):
                continue
            for found in _SENTENCE.finditer(line):
                address = found["address"]
                kind = address if address.startswith("P") else address[2:]  # A maker's own has no talker.
                if kind in _DECODERS or kind in _AIS:
                    sentence = _decoded(found, kind, read.dropped)
                    if sentence is None:
                        continue
                    sentence.slot = slot
                    if found["body"].startswith("PSXN,20,"):
                        seapath_quality = [*found["body"].split(","), "", "", ""][4:6]
                    elif kind == "PSXN":
                        _forget_invalid(sentence, *seapath_quality)
                    read.kept.append(sentence)
                elif kind == "DTM":
                    read.datums.add(found["body"].split(",")[1])
                slot += 1
    _drop_cut_sentences(read)
    return read


def _decoded(found: re.Match[str], kind: str, dropped: Counter[str]) -> Sentence | None:
    body = found["body"].rstrip(" \t;")
    checksum = found["checksum"]
    if checksum and checksum.upper() != f"*{NMEASentence.checksum(body):02X}":
        dropped["corrupt"] += 1
        return None
    prefix = found.string[: found.start()] or found.string[found.end() :].strip()
    sentence = Sentence(source=found["address"], kind=kind, prefix=prefix, has_checksum=bool(checksum))
    if prefix and (device := _DEVICE.search(prefix)):
        sentence.source += f" of {device[1] or device[2]}"
    if kind in _AIS:
        sentence.ais = found.group()
        return sentence
    try:
        _DECODERS[kind](sentence, body.split(",")[1:] + [""] * _MOST_FIELDS)
    except (ValueError, KeyError):
        dropped["malformed"] += 1
        return None
    return sentence


def _drop_cut_sentences(read: Sentences) -> None:
    """Where a source sends checksums, a sentence without one has lost its end, and 270.0 may have become 27."""
    counts = Counter((each.source, each.has_checksum) for each in read.kept)
    whole = [each for each in read.kept if each.has_checksum or counts[each.source, True] <= counts[each.source, False]]
    if len(whole) < len(read.kept):
        read.dropped["incomplete"] = len(read.kept) - len(whole)
    read.kept = whole


def _forget_invalid(sentence: Sentence, heading_quality: str, tilt_quality: str) -> None:
    """A Seapath gives the quality of its $PSXN,23 in the $PSXN,20 before it."""
    if heading_quality == _SEAPATH_INVALID:
        sentence.heading = None
    if tilt_quality == _SEAPATH_INVALID:
        sentence.tilt = {}


def _rmc(sentence: Sentence, fields: list[str]) -> None:
    """The navigational status is not looked at: V there means only that the receiver does not judge it."""
    time, status, *place = fields[:6]
    date = fields[8]
    mode = fields[11]
    _fix(sentence, time, place, status == "A" and mode not in _MODES_WITHOUT_FIX)
    if sentence.position and time and date:
        sentence.midnight_s = _midnight_s(date[4:], date[2:4], date[:2])


def _gga(sentence: Sentence, fields: list[str]) -> None:
    time, *place, quality = fields[:6]
    _fix(sentence, time, place, quality in _GOOD_QUALITIES)


def _gns(sentence: Sentence, fields: list[str]) -> None:
    """It has a mode for each system of satellites."""
    time, *place, modes = fields[:6]
    _fix(sentence, time, place, any(mode not in _MODES_WITHOUT_FIX for mode in modes))


def _gll(sentence: Sentence, fields: list[str]) -> None:
    *place, time, status, mode = fields[:7]
    _fix(sentence, time, place, status != "V" and mode not in _MODES_WITHOUT_FIX)


def _zda(sentence: Sentence, fields: list[str]) -> None:
    time, day, month, year = fields[:4]
    if time and day.strip("0"):
        sentence.of_day_s = seconds_of_day(float(time))
        sentence.midnight_s = _midnight_s(year, month, day)


def _hdt(sentence: Sentence, fields: list[str]) -> None:
    sentence.heading = _angle(fields[0])


def _ths(sentence: Sentence, fields: list[str]) -> None:
    heading, mode = fields[:2]
    if mode not in ("V", "M"):  # Not valid, or typed in.
        sentence.heading = _angle(heading)


def _hdm(sentence: Sentence, fields: list[str]) -> None:
    sentence.heading = _angle(fields[0])
    sentence.is_magnetic = True


def _hdg(sentence: Sentence, fields: list[str]) -> None:
    heading, deviation, deviation_side, variation, variation_side = fields[:5]
    if (reading := _angle(heading)) is not None:
        variation_deg = _easterly(variation, variation_side)
        sentence.heading = reading + _easterly(deviation, deviation_side) + variation_deg
        sentence.is_magnetic = not variation_deg  # Many compasses send 0.0 for "not known".


def _xdr(sentence: Sentence, fields: list[str]) -> None:
    angles = _XDR_ANGLE.findall("," + ",".join(fields))
    if angles:  # One talker may pass on several sensors.
        sentence.source += f" ({', '.join(name for _, _, name in angles)})"
    for text, unit, name in angles:
        if (angle := _angle(text)) is not None:
            axis = "roll" if name.upper() in ("ROLL", "HEEL") else "pitch"
            sentence.tilt[axis] = angle * _DEGREES_IN[unit.upper()]


def _pashr(sentence: Sentence, fields: list[str]) -> None:
    time, heading, reference, roll, pitch = fields[:5]
    if time.isalpha():  # Ashtech's other messages have a name here.
        return
    sentence.of_day_s = seconds_of_day(float(time)) if time else None
    sentence.is_magnetic = reference == "M"
    _attitude(sentence, heading, roll, pitch)


def _psxn(sentence: Sentence, fields: list[str]) -> None:
    message, roll, pitch, heading = fields[:4]
    if message == "23":
        _attitude(sentence, heading, roll, pitch)


_DECODERS: dict[str, Callable[[Sentence, list[str]], None]] = {
    "RMC": _rmc,
    "GGA": _gga,
    "GNS": _gns,
    "GLL": _gll,
    "ZDA": _zda,
    "HDT": _hdt,
    "THS": _ths,
    "HDM": _hdm,
    "HDG": _hdg,
    "XDR": _xdr,
    "PASHR": _pashr,
    "PSXN": _psxn,
}


def _fix(sentence: Sentence, time: str, place: list[str], is_valid: bool) -> None:
    sentence.of_day_s = seconds_of_day(float(time)) if time else None
    lat, north_south, lon, east_west = place
    if not (is_valid and lat and lon):
        return
    position = dm_to_sd(lat) * {"N": 1, "S": -1}[north_south], dm_to_sd(lon) * {"E": 1, "W": -1}[east_west]
    if not on_earth(*position):
        raise ValueError(position)
    sentence.position = position if any(position) else None


def _attitude(sentence: Sentence, heading: str, roll: str, pitch: str) -> None:
    sentence.heading = _angle(heading)
    angles = {"roll": _angle(roll), "pitch": _angle(pitch)}
    sentence.tilt = {axis: angle for axis, angle in angles.items() if angle is not None}


def _angle(text: str) -> float | None:
    if not text:
        return None
    angle = float(text)
    if not abs(angle) <= 360:
        raise ValueError(text)
    return angle


def _easterly(degrees: str, side: str) -> float:
    return (_angle(degrees) or 0.0) * (-1 if side == "W" else 1)


@lru_cache(maxsize=64)
def _midnight_s(year: str, month: str, day: str) -> float:
    date = datetime.datetime.strptime(f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d")
    return date.replace(tzinfo=datetime.timezone.utc).timestamp()
