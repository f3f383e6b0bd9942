"""Aids to navigation that report by AIS (message 21)."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from pyais.exceptions import AISBaseException
from pyais.messages import AISSentence

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import on_earth

EXPIRY_S = 15 * 60
"""Aids report every three minutes, so this is five reports in a row missed."""
_MOST_AIDS = 10_000
_MOST_PENDING = 256
_SENTENCE = re.compile(rb"![A-Z]{2}VD[MO],[^!*]*(?:\*[0-9A-Fa-f]{2})?")
_AID_REPORT = b"E"
"""Message type 21, as the first character of a payload."""
_FIXED_BITS = 272
_NAME_BITS = slice(43, 163)
_FIRST_FIXED_TYPE = 5
_FIRST_FLOATING_TYPE = 20
_LAST_VALID_SECOND = 59
"""A later time stamp says that the aid's position is not being measured, so its off-position flag means nothing."""
_COLOURS = {
    **dict.fromkeys((9, 20), ("black", "yellow")),
    **dict.fromkeys((10, 21), ("black", "yellow", "black")),
    **dict.fromkeys((11, 22), ("yellow", "black")),
    **dict.fromkeys((12, 23), ("yellow", "black", "yellow")),
    **dict.fromkeys((17, 28), ("black", "red", "black")),
    **dict.fromkeys((18, 29), ("red", "white")),
    **dict.fromkeys((19, 30), ("yellow",)),
}
"""By type of aid. A lateral mark's colour depends on the IALA region, which the report does not give."""


class _Aid(NamedTuple):
    heard_s: float
    mark: Mark


class AisAids:
    """The latest report of each aid. `counts` has what was read, and what was dropped and why."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._aids: dict[int, _Aid] = {}
        self._pending: dict[tuple[int | None, str], list[AISSentence]] = {}

    def read(self, text: bytes, now_s: float) -> None:
        """Any number of lines. Tag blocks, time stamps and other sentences round the AIS ones are passed over."""
        for raw in _SENTENCE.findall(text):
            try:
                sentence = AISSentence(raw)
                if not sentence.is_valid:
                    self.counts["bad checksums"] += 1
                    continue
                whole = self._assemble(sentence)
                if whole and whole.payload.startswith(_AID_REPORT):
                    self._report(whole, now_s)
            except (AISBaseException, ValueError):
                self.counts["malformed sentences"] += 1

    def marks(self, now_s: float) -> tuple[Mark, ...]:
        # A report from the future is one from before the clock jumped back.
        self._aids = {mmsi: aid for mmsi, aid in self._aids.items() if abs(now_s - aid.heard_s) <= EXPIRY_S}
        return tuple(self._aids[mmsi].mark for mmsi in sorted(self._aids))

    def _assemble(self, sentence: AISSentence) -> AISSentence | None:
        if sentence.frag_cnt == 1:
            return sentence
        key = (sentence.seq_id, sentence.channel)
        parts = self._pending.pop(key, [])
        if sentence.frag_num != len(parts) + 1 or (parts and parts[0].frag_cnt != sentence.frag_cnt):
            self.counts["broken fragments"] += len(parts)
            if sentence.frag_num != 1:
                self.counts["broken fragments"] += 1
                return None
            parts = []
        parts.append(sentence)
        if len(parts) == sentence.frag_cnt:
            whole = AISSentence.assemble_from_iterable(parts)
            whole.fill_bits = sentence.fill_bits
            return whole
        if len(self._pending) >= _MOST_PENDING:
            oldest = next(iter(self._pending))
            self.counts["broken fragments"] += len(self._pending.pop(oldest))
        self._pending[key] = parts
        return None

    def _report(self, sentence: AISSentence, now_s: float) -> None:
        bits = _bits(sentence)
        if len(bits) < _FIXED_BITS - 2:
            raise ValueError("the report is cut short")
        report: dict[str, Any] = sentence.decode().asdict(enum_as_int=True)
        lat, lon, mmsi, type_ = (report[name] for name in ("lat", "lon", "mmsi", "aid_type"))
        if not on_earth(lat, lon) or lat == lon == 0:
            self.counts["reports without a position"] += 1
        elif len(self._aids) >= _MOST_AIDS and mmsi not in self._aids:
            self.counts[f"reports past the limit of {_MOST_AIDS} aids"] += 1
        else:
            self.counts["aid reports"] += 1
            mark = Mark(
                id=f"mmsi/{mmsi}",
                lat=lat,
                lon=lon,
                name=_name(bits),
                kind=_kind(type_),
                colours=_COLOURS.get(type_, ()),
                virtual=bool(report["virtual_aid"]),
                mmsi=mmsi,
                ais_position=(lat, lon),
                off_position=bool(report["off_position"]) and report["second"] <= _LAST_VALID_SECOND,
            )
            self._aids[mmsi] = _Aid(now_s, mark)


def _bits(sentence: AISSentence) -> str:
    """The payload as 0s and 1s. Each character holds six: `0` to `W` are 0 to 39, and the rest start at code 96."""
    values = (char - 48 if char < 88 else char - 56 for char in sentence.payload)
    bits = "".join(f"{value & 63:06b}" for value in values)
    return bits[: len(bits) - sentence.fill_bits]


def _kind(aid_type: int) -> str:
    if aid_type >= _FIRST_FLOATING_TYPE:
        return "buoy"
    return "beacon" if aid_type >= _FIRST_FIXED_TYPE else "unknown"


def _name(bits: str) -> str:
    """pyais keeps the junk after an `@`, and loses a space between the name and its extension."""
    letters = bits[_NAME_BITS] + bits[_FIXED_BITS:]
    codes = (int(letters[start : start + 6], 2) for start in range(0, len(letters) - 5, 6))
    text = "".join(chr(code + 64 if code < 32 else code) for code in codes)
    return text.partition("@")[0].strip()


def holds_ais(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_SENTENCE.search(file.read(2**20)))


def read_ais_log(path: Path) -> AisAids:
    aids = AisAids()
    with path.open("rb") as file:
        for line in file:
            if not line.startswith(b"#"):
                aids.read(line, 0.0)
    return aids
