"""Loading any mix of chart files, folders and archives."""

import datetime
import logging
import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from vision_chart_assoc.chart.ais import holds_ais, read_ais_log
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.chart.readers.geojson import read_json
from vision_chart_assoc.chart.readers.gis import read_gis_file, read_shapefile
from vision_chart_assoc.chart.readers.osm import read_osm
from vision_chart_assoc.chart.readers.s57 import read_cell
from vision_chart_assoc.chart.readers.spreadsheet import read_spreadsheet
from vision_chart_assoc.chart.readers.xml_lists import read_gpx, read_xml_table
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_LARGEST_ARCHIVE_BYTES = 8 * 2**30
_READERS: dict[str, Callable[[Path], list[Mark]]] = {
    ".geojson": read_json,
    ".json": read_json,
    ".gpx": read_gpx,
    ".csv": read_spreadsheet,
    ".tsv": read_spreadsheet,
    ".pbf": read_osm,
    ".osm": read_osm,
    ".shp": read_shapefile,
    ".gpkg": read_gis_file,
    ".kml": read_gis_file,
}
_ARCHIVE_SUFFIXES = (".zip", ".kmz")
_XML_READERS = {b"<osm": read_osm, b"<gpx": read_gpx, b"<kml": read_gis_file}
_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
_LOG_SUFFIXES = (".txt", ".log", ".nmea", ".aivdm", ".ais")
_OPEN_DATA_ACCURACY_M = 15.0


class _Authority(IntEnum):
    """The most trusted first."""

    OFFICIAL_CELL = 0
    USERS_LIST = 1
    OPEN_DATA = 2
    AIS = 3


@dataclass(frozen=True)
class _Source:
    authority: _Authority
    name: str
    marks: list[Mark]
    scale: int = 0
    """Of a cell: the N of 1:N. The more detailed cell is trusted more."""


class Chart:
    def __init__(self, paths: Iterable[Path]) -> None:
        sources = []
        for path in paths:
            found = list(_load(path))
            if not any(source.marks or source.authority is _Authority.OFFICIAL_CELL for source in found):
                why = " (no AIS message 21)" if path.is_file() and holds_ais(path) else ""
                raise InputError(f"{path} holds no buoys or beacons{why}.")
            sources += found
        self._sources = sorted(sources, key=lambda source: (source.authority, source.scale, source.name))

    def marks_on(self, date: datetime.date | None) -> list[Mark]:
        """Those on station that day, merged."""
        return merge(
            [[mark for mark in each.marks if not mark.season or mark.season.covers(date)] for each in self._sources]
        )


def _load(path: Path) -> Iterator[_Source]:
    if path.is_dir():
        yield from _load_folder(path)
    elif not path.exists():
        raise InputError(f"The chart {path} does not exist.")
    elif path.suffix.lower() in _ARCHIVE_SUFFIXES:
        yield from _load_archive(path)
    elif path.suffix == ".000":
        yield _load_cell([each for each in path.parent.iterdir() if each.stem == path.stem and _is_cell_file(each)])
    elif _is_cell_file(path):
        raise InputError(f"{path} is an update or a catalogue. Give the .000 cell, or the folder that holds it.")
    else:
        yield _load_file(path)


def _load_file(path: Path) -> _Source:
    suffix = path.suffix.lower()
    if suffix not in _READERS and holds_ais(path):
        aids = read_ais_log(path)
        counts = ", ".join(f"{count} {what}" for what, count in aids.counts.items())
        _log.info("%s: %s", path, counts or "no aid reports")
        return _Source(_Authority.AIS, path.name, list(aids.marks(0.0)))
    marks = _reader_for(path)(path)
    if marks and marks[0].id.startswith(("node/", "way/")):  # OpenStreetMap's ids, in whatever format.
        marks = [replace(mark, accuracy_m=mark.accuracy_m or _OPEN_DATA_ACCURACY_M) for mark in marks]
        return _Source(_Authority.OPEN_DATA, path.name, marks)
    return _Source(_Authority.USERS_LIST, path.name, marks)


def _reader_for(path: Path) -> Callable[[Path], list[Mark]]:
    suffix = path.suffix.lower()
    if suffix in _READERS:
        return _READERS[suffix]
    if suffix == ".txt":
        return read_spreadsheet
    if suffix == ".xml":
        start = _start_of(path)
        return next((reader for tag, reader in _XML_READERS.items() if tag in start), read_xml_table)
    if suffix in _SHAPEFILE_PARTS:
        raise InputError(f"{path} is part of a Shapefile. Give the .shp file.")
    formats = ", ".join([*_READERS, ".kmz", ".xml"])
    raise InputError(f"{path} is not a chart: use S-57 (.000, a folder or a .zip), {formats} or an AIS log.")


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**16)


def _is_chart_in_a_folder(path: Path) -> bool:
    """Cells and Shapefiles come with text and XML files that are not charts."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return b"<LLNR>" in _start_of(path)
    return suffix in _READERS or suffix in _ARCHIVE_SUFFIXES or (suffix in _LOG_SUFFIXES and holds_ais(path))


def _load_folder(folder: Path) -> Iterator[_Source]:
    cells = defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if not path.is_file() or path.stem.upper() == "CATALOG":
            continue
        if _is_cell_file(path):
            cells[path.stem].append(path)
        elif _is_chart_in_a_folder(path):
            yield from _load(path)
    yield from map(_load_cell, cells.values())


def _load_archive(path: Path) -> list[_Source]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = str(Path(scratch) / path.name)  # So that warnings name the archive.
        try:
            with zipfile.ZipFile(path) as archive:
                members = [each for each in archive.infolist() if not each.filename.lower().endswith(_ARCHIVE_SUFFIXES)]
                if sum(member.file_size for member in members) > _LARGEST_ARCHIVE_BYTES:
                    raise InputError(f"{path} unpacks to more than the limit of {_LARGEST_ARCHIVE_BYTES // 2**30} GB.")
                archive.extractall(folder, members)
        except (zipfile.BadZipFile, RuntimeError, zlib.error) as error:
            raise InputError(f"{path} cannot be unpacked: {error}.") from error
        try:
            return list(_load_folder(Path(folder)))
        except InputError as error:
            raise InputError(str(error).replace(folder, str(path))) from error


def _is_cell_file(path: Path) -> bool:
    return bool(re.fullmatch(r"\.\d{3}", path.suffix))


def _load_cell(files: list[Path]) -> _Source:
    base, *updates = sorted(files, key=lambda path: path.suffix)
    if base.suffix != ".000":
        raise InputError(f"{base} is an update, and its cell {base.stem}.000 is missing.")
    for twin in (path for path in updates if path.suffix == ".000"):
        if twin.read_bytes() != base.read_bytes():
            raise InputError(f"{base} and {twin} are two editions of one cell. Remove the older one.")
    marks, scale = read_cell(base, [path for path in updates if path.suffix != ".000"])
    return _Source(_Authority.OFFICIAL_CELL, base.name, marks, scale)
