"""The records of an S-57 file, which is in ISO 8211. GDAL reads a file that is cut short as far as it goes."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vision_chart_assoc.util.errors import InputError

_LEADER_BYTES = 24
_FIELD_ENDS = (b"\x1e", b"\x1e\0")
"""In 8-bit and in 16-bit text."""
_UNIT_END = b"\x1f"
_PADDING = b"\0\x1a\r\n "
_DSID_NAME_START = 7
_DSSI = struct.Struct("<3x8Ix")
"""Three codes, and then the number of records of each of eight types."""


class Issue(NamedTuple):
    edition: int
    """Zero in an update that cancels its cell."""
    update: int
    """Of a re-issued cell, the last update that it includes."""


def check_whole(path: Path) -> Issue:
    """Refuses a file that ends within a record, or that has fewer records than its header states."""
    try:
        records = _records(path.read_bytes())
        next(records)  # This one describes the fields of the others.
        header = _fields(next(records))
        found = sum(b"FRID" in directory or b"VRID" in directory for directory in map(_directory, records))
        _, edition, update, *_ = header[b"DSID"][_DSID_NAME_START:].split(_UNIT_END)
        issue = Issue(int(edition or 1), int(update or 0))
    except (ValueError, KeyError, StopIteration, struct.error):
        raise InputError(f"{path} is damaged or cut short. Download it again.") from None
    counts = header.get(b"DSSI", b"")
    stated = sum(_DSSI.unpack(counts)) if len(counts) == _DSSI.size else 0
    if found < stated:
        raise InputError(f"{path} is cut short: it has {found} of its {stated} records. Download it again.")
    return issue


def _records(data: bytes) -> Iterator[bytes]:
    start = 0
    end_of_data = len(data.rstrip(_PADDING))
    while start < end_of_data:
        length = int(data[start : start + 5])
        if length == 0:  # The record is too long for five digits.
            area_start = int(data[start + 12 : start + 17])
            length = max(end for _, _, end in _entries(data[start : start + area_start]))
        record = data[start : start + length]
        if length <= _LEADER_BYTES or len(record) < length or not record.endswith(_FIELD_ENDS):
            raise ValueError("the record is not whole")
        yield record
        start += length


def _directory(record: bytes) -> bytes:
    area_start = int(record[12:17])
    return record[_LEADER_BYTES : area_start - 1]


def _entries(record: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each field's tag, and where in the record it starts and ends."""
    length_digits, position_digits, _, tag_size = map(int, record[20:24].decode())
    area_start = int(record[12:17])
    directory = _directory(record)
    for tag, length, position in struct.iter_unpack(f"{tag_size}s{length_digits}s{position_digits}s", directory):
        start = area_start + int(position)
        yield tag, start, start + int(length)


def _fields(record: bytes) -> dict[bytes, bytes]:
    return {tag: record[start:end] for tag, start, end in _entries(record)}
