"""What becomes of a file with bad rows: a few are skipped and reported, and many mean that it is misunderstood."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_FEW = 5
_FEW_SHARE = 0.1
_MOST_SHOWN = 20
_Record = TypeVar("_Record")
_Value = TypeVar("_Value")


def parse_each(
    records: Iterable[_Record], parse: Callable[[_Record], _Value | None], source: object, noun: str = "rows"
) -> list[_Value]:
    """`parse` gives None for a record that holds nothing, and raises an InputError that says where a bad one is."""
    values = []
    faults = []
    for record in records:
        try:
            value = parse(record)
        except InputError as error:
            faults.append(str(error))
            continue
        if value is not None:
            values.append(value)
    if faults:
        _report(faults, len(values), source, noun)
    return values


def _report(faults: list[str], good: int, source: object, noun: str) -> None:
    bad = len(faults)
    total = good + bad
    if bad >= good or bad > max(_FEW, _FEW_SHARE * total):
        count = f" {bad} of the {total} {noun} cannot be read, which is too many to skip." if total > 1 else ""
        raise InputError(faults[0] + count)
    lines = [f"{source}: skipped {bad} of {total} {noun}.", *faults[:_MOST_SHOWN]]
    if bad > _MOST_SHOWN:
        lines.append(f"There are {bad - _MOST_SHOWN} more.")
    _log.warning("%s", "\n  ".join(lines))
