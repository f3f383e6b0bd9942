"""Aids to navigation that report by AIS (message 21)."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from pyais.exceptions import AISBaseException
from pyais.messages import AISSentence

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import on_earth

EXPIRY_S = 15 * 60
"""Aids report every three minutes, so this is five reports in a row missed."""
_MOST_AIDS, _MOST_PENDING = 10_000, 256
_SENTENCE = re.compile(rb"![A-Z]{2}VD[MO],[^!*]*(?:\*[0-9A-Fa-f]{2})?")
_FIXED_BITS, _NAME_BITS = 272, slice(43, 163)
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


class AisAids:
    """The latest report of each aid. `counts` has what was read, and what was dropped and why."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._aids: dict[int, tuple[float, Mark]] = {}
        self._pending: dict[tuple[int | None, str], list[AISSentence]] = {}

    def read(self, text: bytes, now_s: float) -> None:
        """Any number of lines. Tag blocks, time stamps and other sentences round the AIS ones are passed over."""
        for raw in _SENTENCE.findall(text):
            try:
                sentence = AISSentence(raw)
                if not sentence.is_valid:
                    self.counts["bad checksums"] += 1
                elif (whole := self._assemble(sentence)) and whole.payload.startswith(b"E"):
                    self._report(whole, now_s)
            except (AISBaseException, ValueError):
                self.counts["malformed sentences"] += 1

    def marks(self, now_s: float) -> tuple[Mark, ...]:
        # A report from the future is one from before the clock jumped back.
        self._aids = {mmsi: aid for mmsi, aid in self._aids.items() if abs(now_s - aid[0]) <= EXPIRY_S}
        return tuple(self._aids[mmsi][1] for mmsi in sorted(self._aids))

    def _assemble(self, sentence: AISSentence) -> AISSentence | None:
        if sentence.frag_cnt == 1:
            return sentence
        key = (sentence.seq_id, sentence.channel)
        parts = self._pending.pop(key, [])
        if sentence.frag_num != len(parts) + 1 or (parts and parts[0].frag_cnt != sentence.frag_cnt):
            self.counts["broken fragments"] += len(parts) + (sentence.frag_num != 1)
            if sentence.frag_num != 1:
                return None
            parts = []
        parts.append(sentence)
        if len(parts) == sentence.frag_cnt:
            whole = AISSentence.assemble_from_iterable(parts)
            whole.fill_bits = sentence.fill_bits
            return whole
        if len(self._pending) >= _MOST_PENDING:
            self.counts["broken fragments"] += len(self._pending.pop(next(iter(self._pending))))
        self._pending[key] = parts
        return None

    def _report(self, sentence: AISSentence, now_s: float) -> None:
        bits = "".join(f"{(char - 48 if char < 88 else char - 56) & 63:06b}" for char in sentence.payload)
        bits = bits[: len(bits) - sentence.fill_bits]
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
                kind="buoy" if type_ >= 20 else "beacon" if type_ >= 5 else "unknown",
                colours=_COLOURS.get(type_, ()),
                virtual=bool(report["virtual_aid"]),
                mmsi=mmsi,
                ais_position=(lat, lon),
                off_position=bool(report["off_position"]) and report["second"] <= 59,
            )
            self._aids[mmsi] = now_s, mark


def _name(bits: str) -> str:
    """pyais keeps the junk after an `@`, and loses a space between the name and its extension."""
    letters = bits[_NAME_BITS] + bits[_FIXED_BITS:]
    codes = (int(letters[start : start + 6], 2) for start in range(0, len(letters) - 5, 6))
    return "".join(chr(code + 64 if code < 32 else code) for code in codes).partition("@")[0].strip()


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
