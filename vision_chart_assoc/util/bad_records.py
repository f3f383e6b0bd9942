"""What becomes of a file with bad rows: a few are skipped and reported, and many mean that it is misunderstood."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_FEW = 5
_FEW_SHARE = 0.1
_MOST_SHOWN = 50
_Record = TypeVar("_Record")
_Value = TypeVar("_Value")


class BlankRecordError(InputError):
    """The record lacks what is needed. It is reported, but any number of these may be skipped."""


def parse_each(
    records: Iterable[_Record], parse: Callable[[_Record], _Value | None], source: object, noun: str = "rows"
) -> list[_Value]:
    """`parse` gives None for a record that holds nothing, and raises an InputError that says where a bad one is."""
    values = []
    faults: list[InputError] = []
    for record in records:
        try:
            value = parse(record)
        except InputError as error:
            faults.append(error.with_traceback(None))
            continue
        if value is not None:
            values.append(value)
    if faults:
        _report(faults, len(values), source, noun)
    return values


def _report(faults: list[InputError], good: int, source: object, noun: str) -> None:
    total = good + len(faults)
    unreadable = [fault for fault in faults if not isinstance(fault, BlankRecordError)]
    if len(unreadable) >= good or len(unreadable) > max(_FEW, _FEW_SHARE * total):
        bad = unreadable or faults
        count = f" {len(bad)} of the {total} {noun} cannot be read, which is too many to skip." if total > 1 else ""
        raise InputError(f"{bad[0]}{count}")
    lines = [f"{source}: skipped {len(faults)} of {total} {noun}.", *map(str, faults[:_MOST_SHOWN])]
    if len(faults) > _MOST_SHOWN:
        lines.append(f"There are {len(faults) - _MOST_SHOWN} more.")
    _log.warning("%s", "\n  ".join(lines))
