"""S-57 cells and their updates, read through GDAL."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import Attributes, as_text
from vision_chart_assoc.chart.readers.common_names import checked_position, make_mark
from vision_chart_assoc.chart.readers.descriptions import S57_KINDS
from vision_chart_assoc.chart.readers.gdal import layer_names, read_layer
from vision_chart_assoc.chart.readers.iso8211 import Issue, check_whole
from vision_chart_assoc.util.errors import InputError

_MOORING_BUOY = "7"
_AIR_LIGHTS = {"5", "6"}
_RED_AND_GREEN = ("3", "4")
_LIT_STRUCTURES = ("LNDMRK", "PILPNT")
_FITTINGS = ("DAYMAR", "TOPMAR", "LIGHTS")
_DOWNLOAD_AGAIN = "Download the whole cell again."


def read_cell(base: Path, updates: Sequence[Path]) -> tuple[list[Mark], int]:
    """The marks of a cell with its updates applied, and its compilation scale."""
    _check_format(base)
    issue = check_whole(base)
    pending = _pending_updates(base, issue, updates)
    # Exchange sets keep each update in a folder of its own. GDAL wants them side by side, and numbered from 001.
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate([base, *pending]):
            shutil.copyfile(path, Path(folder) / f"cell.{number:03}")
        cell = Path(folder) / "cell.000"
        header = read_layer(cell, "DSID", base).records[0].values
        applied = int(header["DSID_UPDN"] or 0)
        if applied < issue.update + len(pending):  # GDAL stops at an update that it cannot apply, and says nothing.
            raise InputError(f"Update {base.stem}.{applied + 1:03} cannot be applied. {_DOWNLOAD_AGAIN}")
        if header["DSID_EDTN"] == "0":  # An update has cancelled the cell.
            return [], 0
        return list(_marks(cell, base)), int(header["DSPM_CSCL"] or 0)


def _check_format(base: Path) -> None:
    with base.open("rb") as file:
        start = file.read(8192)
    if b"S-101" in start or b"S-100" in start or b"PRED!PROF!DSNM!DSTL" in start:
        raise InputError(f"{base} is an S-101 cell, which cannot be read. Use the S-57 edition of this chart.")
    if not (start[:5].isdigit() and start[6:7] == b"L"):
        raise InputError(
            f"{base} is not a plain S-57 cell: it is encrypted (S-63) or damaged. Use an unencrypted copy."
        )


def _pending_updates(base: Path, issue: Issue, updates: Sequence[Path]) -> list[Path]:
    """In order, less those that a re-issue already includes and those left over from an earlier edition."""
    by_number = {}
    for path in updates:
        edition = check_whole(path).edition
        if edition > issue.edition:
            raise InputError(f"{path} is for a later edition than {base}. {_DOWNLOAD_AGAIN}")
        if edition in (0, issue.edition):
            by_number[int(path.suffix[1:])] = path
    last = max(by_number, default=0)
    numbers = range(issue.update + 1, last + 1)
    for number in numbers:
        if number not in by_number:
            raise InputError(
                f"Update {base.stem}.{number:03} is missing, though there is a {last:03}. {_DOWNLOAD_AGAIN}"
            )
    return [by_number[number] for number in numbers]


def _marks(cell: Path, shown_as: Path) -> Iterator[Mark]:
    layers = layer_names(cell, shown_as)

    def points(*prefixes: str) -> Iterator[tuple[dict[str, Any], float, float]]:
        for layer in layers:
            if layer.upper().startswith(prefixes):
                for fields, positions in read_layer(cell, layer, shown_as).records:
                    for lon, lat in positions or ():
                        yield fields, lat, lon

    fittings = {fields["LNAM"]: fields for name in _FITTINGS for fields, _, _ in points(name)}
    rank = {lnam: index for index, lnam in enumerate(fittings)}
    for fields, lat, lon in points("BOY", "BCN", "LITFLT", "LITVES", "GENERIC", "MORFAC", *_LIT_STRUCTURES):
        linked = rank.keys() & (fields.get("LNAM_REFS") or ())
        fitted = [fittings[lnam] for lnam in sorted(linked, key=rank.__getitem__)]
        lit = any(map(_is_marine_light, fitted))
        kind = S57_KINDS.get(fields["OBJL"])
        if "CATMOR" in fields and as_text(fields["CATMOR"]) == _MOORING_BUOY:
            kind = "buoy"
        if kind or lit:
            # A beacon's colour is often only on its daymark. A light's colour is its mark's only if red or green.
            colours = [fields.get("COLOUR"), *(each.get("COLOUR") for each in fitted if _shows_body_colour(each))]
            attributes = Attributes({**fields, "COLOUR": next(filter(None, colours), None)})
            mark = make_mark(attributes, *checked_position(lat, lon, str(shown_as)))
            yield replace(mark, kind=kind or "beacon")


def _is_marine_light(fitting: dict[str, Any]) -> bool:
    return "LITCHR" in fitting and _AIR_LIGHTS.isdisjoint(as_text(fitting["CATLIT"]).split(","))


def _shows_body_colour(fitting: dict[str, Any]) -> bool:
    return "LITCHR" not in fitting or as_text(fitting["COLOUR"]) in _RED_AND_GREEN
