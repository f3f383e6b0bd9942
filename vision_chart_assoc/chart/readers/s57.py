"""S-57 cells and their updates, read through GDAL."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import S57_KINDS, as_text, make_mark
from vision_chart_assoc.chart.readers.gdal import layer_names, read_layer
from vision_chart_assoc.util.errors import InputError

_MOORING_BUOY = "7"
_AIR_LIGHTS = {"5", "6"}
_LIT_STRUCTURES = ("LNDMRK", "PILPNT")
_FITTINGS = ("DAYMAR", "TOPMAR", "LIGHTS")
Feature = tuple[dict[str, Any], float, float]


def read_cell(base: Path, updates: Sequence[Path]) -> tuple[list[Mark], int]:
    """The marks of a cell with its updates applied, and its compilation scale."""
    _check_format(base)
    # Exchange sets keep each update in a folder of its own, and GDAL wants them side by side.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        for path in (base, *updates):
            shutil.copyfile(path, Path(folder) / f"cell{path.suffix}")
        cell = Path(folder) / "cell.000"
        header = next(iter(read_layer(cell, "DSID", base)))[0]
        _check_updates(base, updates, int(header["DSID_UPDN"] or 0))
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


def _check_updates(base: Path, updates: Sequence[Path], applied: int) -> None:
    """GDAL stops at the first update that it cannot apply, and says nothing."""
    numbers = {int(path.suffix[1:]) for path in updates}
    if numbers and applied < max(numbers):
        fault = "cannot be applied" if applied + 1 in numbers else "is missing"
        raise InputError(
            f"Update {base.stem}.{applied + 1:03} {fault}, though there are updates up to {max(numbers):03}. "
            "Download the whole cell again."
        )


def _marks(cell: Path, shown_as: Path) -> Iterator[Mark]:
    layers = layer_names(cell, shown_as)

    def features(*prefixes: str) -> list[Feature]:
        chosen = (layer for layer in layers if layer.upper().startswith(prefixes))
        return [
            feature for layer in chosen for feature in read_layer(cell, layer, shown_as) if not np.isnan(feature[1])
        ]

    fittings = {fields["LNAM"]: (fields, lat, lon) for name in _FITTINGS for fields, lat, lon in features(name)}
    rank = {lnam: index for index, lnam in enumerate(fittings)}
    for fields, lat, lon in features("BOY", "BCN", "LITFLT", "LITVES", "GENERIC", "MORFAC", *_LIT_STRUCTURES):
        fitted = [
            fittings[lnam][0] for lnam in sorted(rank.keys() & (fields.get("LNAM_REFS") or ()), key=rank.__getitem__)
        ]
        lit = any("LITCHR" in each and not _AIR_LIGHTS & set(as_text(each["CATLIT"]).split(",")) for each in fitted)
        kind = S57_KINDS.get(fields["OBJL"])
        if "CATMOR" in fields and as_text(fields["CATMOR"]) == _MOORING_BUOY:
            kind = "buoy"
        if kind or lit:
            # A beacon's colour is often only on its daymark. A light's colour is its mark's only if red or green.
            colours = [fields.get("COLOUR"), *(each.get("COLOUR") for each in fitted if _shows_body_colour(each))]
            mark = make_mark({**fields, "COLOUR": next(filter(None, colours), None)}, lat, lon, str(shown_as))
            yield replace(mark, kind=kind or "beacon")


def _shows_body_colour(fitting: dict[str, Any]) -> bool:
    return "LITCHR" not in fitting or as_text(fitting["COLOUR"]) in ("3", "4")
