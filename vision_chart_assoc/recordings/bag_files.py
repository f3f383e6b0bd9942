"""The files of a bag, in order. They are found by their names, since a recorder that loses power writes no index."""

import re
from contextlib import suppress
from pathlib import Path

from vision_chart_assoc.recordings.damage import DamageLog
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.yaml_files import read_yaml

METADATA = "metadata.yaml"
_SUFFIXES = (".mcap", ".db3", ".bag")
_PART_NAMES = (
    r"(?P<number>\d+)_(?P<name>.*)_\d{4}_\d\d_\d\d-\d\d_\d\d_\d\d",  # rosbag2, from Lyrical on
    r"(?P<name>.*)\d{4}(-\d\d){5}_(?P<number>\d+)",  # ROS 1 puts each part's own time in its name
    r"(?P<name>.*?)(_(?P<number>\d+))?",
)


def is_bag_file(path: Path) -> bool:
    return _unpacked(path).suffix in _SUFFIXES


def bag_files(path: Path, damage: DamageLog) -> list[Path]:
    files = {each for each in (path.glob("[!.]*") if path.is_dir() else [path]) if is_bag_file(each)}
    files = {each for each in files if _original(each) == each or _original(each) not in files}
    if not files:
        raise InputError(f"{path} is not a bag: it is, or holds, no .mcap, .db3 or .bag file.")
    parts = sorted((*_name_and_number(file), file) for file in files)
    numbers = [number for _, number, _ in parts]
    if len({name for name, _, _ in parts}) > 1 or len(set(numbers)) < len(numbers):
        raise InputError(f"{path} holds several bags. Give one of: {', '.join(sorted(file.name for file in files))}.")
    absent = [f"Part {number + 1}" for number in numbers[:-1] if number + 1 not in numbers]
    if absent := absent or _listed_and_absent(path, files):
        damage.warn(f"{absent[0]} of {path} is missing.")
    for unfinished in path.glob("*.bag.active"):
        damage.warn(f"{unfinished} was never finished, and is not read. Run `rosbag reindex` on it, and rename it.")
    return [file for _, _, file in parts]


def _unpacked(path: Path) -> Path:
    return Path(str(path).removesuffix(".zstd"))


def _original(file: Path) -> Path:
    """The better copy, if both exist: a recorder may stop while it compresses, and `rosbag reindex` keeps a backup."""
    return Path(re.sub(r"\.orig(?=\.bag$)", "", str(_unpacked(file))))


def _name_and_number(file: Path) -> tuple[str, int]:
    found = next(filter(None, (re.fullmatch(pattern, _unpacked(file).stem, re.DOTALL) for pattern in _PART_NAMES)))
    return found["name"], int(found["number"] or 0)


def _listed_and_absent(folder: Path, files: set[Path]) -> list[str]:
    """By metadata.yaml, which is the only sign that a last part is lost. Files that were all renamed are not absent."""
    present = {_unpacked(file).name for file in files}
    with suppress(InputError, OSError, KeyError, TypeError):
        paths = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        listed = [_unpacked(Path(each)).name for each in paths]
        if not present.isdisjoint(listed):
            return [name for name in listed if name not in present]
    return []
