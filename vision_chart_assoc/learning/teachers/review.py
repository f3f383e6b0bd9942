"""`review.yaml`: what someone who has looked at the contact sheets adds to the teachers' labels."""

from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from vision_chart_assoc.datasets.photographs import Thing
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.yaml_files import read_yaml

REVIEW = "review.yaml"
_MARK_EXAMPLE = "{box: [0.4, 0.3, 0.5, 0.6], kind: buoy, colours: [red]}"


@dataclass(frozen=True)
class Review:
    """A picture's name is its path in the folder, without the suffix. In the lists, `*` stands for anything."""

    drop: list[str] = field(default_factory=list)
    unlisted_marks: list[str] = field(default_factory=list)
    """These show marks or piles that `marks` lacks, so they must not teach what a mark is not."""
    on_board: list[str] = field(default_factory=list)
    """The boat at the bottom of these is the one that carries the camera."""
    no_cut_outs: list[str] = field(default_factory=list)
    marks: dict[str, list[Thing]] = field(default_factory=dict)
    """Their boxes are left, top, right and bottom, as shares of the picture's width and height."""


def listed(name: str, patterns: list[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def read_review(path: Path, names: list[str]) -> Review:
    """A name that fits no picture is an error, since the picture that was meant would be learnt from unmended."""
    if not path.exists():
        return Review()
    content = {key: value for key, value in read_yaml(path).items() if value is not None}
    known = [each.name for each in fields(Review)]
    if unknown := [key for key in content if key not in known]:
        raise InputError(f"{path}: {unknown[0]} is not one of {', '.join(known)}.")
    marks = content.pop("marks", {})
    if not isinstance(marks, dict) or not all(isinstance(each, list) for each in marks.values()):
        raise InputError(f"{path}: under marks, give each picture's name and a list, such as [{_MARK_EXAMPLE}].")
    lists = {
        key: [str(each) for each in (value if isinstance(value, list) else [value])] for key, value in content.items()
    }
    for pattern in (*(each for patterns in lists.values() for each in patterns), *map(str, marks)):
        if pattern not in names and not any(listed(name, [pattern]) for name in names):
            raise InputError(f"{path}: no picture is named {pattern}. Use the names on the contact sheets.")
    return Review(**lists, marks={str(name): [_mark(path, name, each) for each in marks[name]] for name in marks})


def _mark(path: Path, name: str, entry: Any) -> Thing:
    try:
        mark = Thing(**entry)
        left, top, right, bottom = mark.box
        is_valid = 0 <= left < right <= 1 and 0 <= top < bottom <= 1
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid or mark.kind not in ("", "buoy", "beacon") or not isinstance(mark.colours, list):
        raise InputError(f"{path}: a mark of {name} is {entry}, and must be like {_MARK_EXAMPLE}.")
    return mark
