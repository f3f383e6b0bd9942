"""The United States Coast Guard's Light List, whose CSV, XML and GeoJSON editions say the same in different columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from vision_chart_assoc.chart.mark import Mark, Season
from vision_chart_assoc.chart.readers import descriptions
from vision_chart_assoc.chart.readers.attributes import Attributes
from vision_chart_assoc.chart.readers.common_names import make_mark
from vision_chart_assoc.chart.readers.seasons import written_season
from vision_chart_assoc.util.csv_table import Row, Table
from vision_chart_assoc.util.headings import field_key

NUMBER_KEYS = ("llnr", "lightlistnumber")
_LONGEST_REMARK = 2000
_VIRTUAL = re.compile(r"(?i)\bV-? ?AIS\b|\bvirtual\b")
_VISIBLE = re.compile(r"(?i)\b(buoy|light|daybeacon)\b")
_MMSI = re.compile(r"MMSI\D{0,6}(\d{9})\b")
_ACCESSORY = re.compile(r"(?i)passing lights?|(fog|sound) (signal|horn)|racon")
_MAINTAINED = re.compile(r"(?i)(\w+ )?(?:\b(?:seasonal(?:ly)?|main?tained):? )+(?:from )?")
_FITTINGS = ("light", "lights", "ais", "lantern", "signal", "horn", "racon")
"""One of these may be seasonal on a mark that stays."""
_LIFTED = re.compile(r"(?i)(^|\. ?)(aid |buoy )?(removed? (when|if)|seasonal(ly)?( aid)?(\.|$))")
_NOT_THE_BODY = re.compile(r"(?i)\b(worded|marked)\b.*|\bwith (\w+ ){1,3}(topmarks?|triangle|square)\b")
_DAYBOARD = re.compile(r"\b(SG|TR|J[RG]|M[RW]|N[RGBWYL]|K[RGWB]{2})\b")
_DAYBOARD_COLOURS = {
    "JR": "RG",
    "JG": "GR",
    "MR": "RW",
    "MW": "RW",
    "NR": "RW",
    "NG": "GW",
    "NB": "BW",
    "NW": "WO",
    "NL": "WO",
}
"""A dayboard's code is a letter for its shape and then its colours. These have others too, or in their place."""
_LATERAL_COLOURS = (("red",), ("green",))


def light_list_mark(attributes: Attributes, lat: float, lon: float, default_id: str) -> Mark:
    text = attributes.text
    mark = make_mark(attributes, lat, lon, default_id or text("id", *NUMBER_KEYS))
    structure = _NOT_THE_BODY.sub("", text("structure", "structure", "structureremark"))
    remarks = text("remarks", "remarks", "remark", longest=_LONGEST_REMARK)
    code = text("kind", "descriptiontype")
    mark = replace(mark, light=mark.light or text("light", "lightchar"))
    virtual = code == "VAIS" or _is_virtual(mark, structure, remarks)
    kind = "unknown" if virtual else _kind(mark.name, structure, code, text("kind", "aidsubtype"))
    season = _season(attributes, remarks)
    mmsi = _MMSI.search(remarks)
    return replace(
        mark,
        kind=kind,
        shape=_shape(structure, kind),
        colours=_colours(mark, kind, structure),
        virtual=virtual,
        season=season,
        seasonal=bool(season) or _may_be_away(attributes, remarks),
        mmsi=int(mmsi[1]) if mmsi else mark.mmsi,
    )


def each_structure_once(marks: Sequence[Mark]) -> list[Mark]:
    """An aid is listed again under each waterway that it serves, and its fog signal or passing light apart from it."""
    by_place: dict[tuple[float, float], dict[str, Mark]] = defaultdict(dict)
    for mark in marks:
        by_place[mark.lat, mark.lon].setdefault(mark.name.lower(), mark)
    kept = []
    for by_name in by_place.values():
        here = list(by_name.values())
        kept += [mark for mark in here if not _ACCESSORY.search(mark.name)] or here[:1]
    return kept


def with_broken_rows_joined(table: Table) -> Table:
    """In a table made from the printed list, the rest of an entry that crosses a page is a row with no number."""
    keys = [field_key(heading) for heading in table.header.cells]
    if "llnr" not in keys or "position" not in keys:
        return table
    number = keys.index("llnr")
    position = keys.index("position")
    rows: list[Row] = []
    for row in table.rows:
        has_latitude = re.search(r"\d ?[NS]", row.cells[position])
        if rows and not row.cells[number].strip() and not has_latitude:
            start = rows.pop()
            cells = [f"{first} {rest}" for first, rest in zip(start.cells, row.cells, strict=False)]
            rows.append(Row(start.place, cells))
        else:
            rows.append(row)
    return replace(table, rows=rows)


def _is_virtual(mark: Mark, structure: str, remarks: str) -> bool:
    """A real buoy may have a virtual twin, which its remarks then mention."""
    if mark.light or descriptions.named_colours(structure) or _DAYBOARD.search(structure):
        return False
    return bool(_VIRTUAL.search(mark.name) or (_VIRTUAL.search(remarks) and not _VISIBLE.search(mark.name)))


def _kind(name: str, structure: str, code: str, subtype: str) -> str:
    if subtype in ("FL", "FX"):
        return "buoy" if subtype == "FL" else "beacon"
    if code:
        return "buoy" if code in ("LB", "ULB") else "beacon"
    nouns = _VISIBLE.findall(name)
    if nouns:  # The last one, since "Light Buoy 2" is a buoy and "Buoy Depot Light" is not.
        return "buoy" if nouns[-1].lower() == "buoy" else "beacon"
    if re.search(r"(?i)\b(buoys?|nun|can|raft|L[BGW]?B)\b", f"{name} {structure}"):
        return "buoy"
    return "beacon" if structure or re.search(r"(?i)\b(lights|wtg|pile|dolphin|signal)\b", name) else "unknown"


def _shape(structure: str, kind: str) -> str:
    if re.search(r"(?i)mono[ -]?pile", structure):  # A wind turbine.
        return "tower"
    shape = descriptions.shape_in(structure, kind)
    return shape if descriptions.kind_of_shape(shape) == kind else ""


def _colours(mark: Mark, kind: str, structure: str) -> tuple[str, ...]:
    """The COLOR of a fixed light is that of the light, which is its daymark's only if red or green."""
    described = tuple(dict.fromkeys(descriptions.named_colours(structure)))
    if kind != "beacon":
        return mark.colours or described
    if board := _DAYBOARD.search(structure):
        return descriptions.lettered_colours(_DAYBOARD_COLOURS.get(board[0], board[0][1:]))
    light_colours = descriptions.lettered_colours("".join(re.findall(r"(?<![A-Za-z])[WRGY]+\b", mark.light)))
    is_of_the_light = mark.colours == light_colours
    stated = () if is_of_the_light else mark.colours
    return stated or described or (light_colours if light_colours in _LATERAL_COLOURS else ())


def _season(attributes: Attributes, remarks: str) -> Season | None:
    for found in _MAINTAINED.finditer(remarks):
        subject = (found[1] or "").strip().lower()
        if subject not in _FITTINGS and (season := written_season(remarks[found.end() :])):
            return season
    if re.search(r"(?i)\breplaced? by\b", remarks):  # Another buoy keeps the station through the winter.
        return None
    return written_season(f"{attributes.text('season', 'seasonfrom')} to {attributes.text('season', 'seasonto')}")


def _may_be_away(attributes: Attributes, remarks: str) -> bool:
    has_season = attributes.text("season", "seasonfrom") or re.search(r"(?i)(^|\. ?)maintained from", remarks)
    return bool(has_season or _LIFTED.search(remarks)) or attributes.flag("status", "inactive")
