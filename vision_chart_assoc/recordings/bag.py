"""Reading bags: rosbag2 folders and bare files, split or compressed, and ROS 1 bags."""

import logging
import re
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

import zstandard

from vision_chart_assoc.recordings.old_formats import UNDECODABLE, deserialise
from vision_chart_assoc.recordings.recording import Arrival, Topic
from vision_chart_assoc.recordings.storage import Mcap, Raw, Ros1, Sqlite
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_FORMATS: dict[str, type[Mcap | Sqlite | Ros1]] = {".mcap": Mcap, ".db3": Sqlite, ".bag": Ros1}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MOST_PARTS = 10_000
"""How far to look for a missing part, since a number in a file's name may be a date."""


class Bag:
    """The files are found by their names, since a recorder that loses power never writes metadata.yaml."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        self.path = path.parent if path.name == "metadata.yaml" else path
        self._unpacked = tempfile.TemporaryDirectory()
        self.files = [self._plain(file) for file in _bag_files(self.path)]
        """In order, and unpacked."""
        self._files = [_FORMATS[file.suffix](file) for file in self.files]
        self.topics: dict[str, Topic] = {}
        for file in self._files:
            for name, topic in file.topics.items():
                earlier = self.topics[name].count if name in self.topics else 0
                self.topics[name] = Topic(topic.type, earlier + topic.count)
        if not any(topic.count for topic in self.topics.values()):
            raise InputError(f"{path} holds no messages.")

    def raw_messages(self, topics: Collection[str]) -> Raw:
        for file in self._files:
            for topic, time_ns, data in file.messages(topics):
                if data[: len(_ZSTD_MAGIC)] == _ZSTD_MAGIC:
                    data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                yield topic, time_ns, data

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        undecodable = set()
        for topic, time_ns, data in self.raw_messages(topics):
            try:
                message = deserialise(data, self.topics[topic].type)
            except UNDECODABLE:
                if topic not in undecodable:
                    undecodable.add(topic)
                    _log.warning("Messages on %s that are not a valid %s are skipped.", topic, self.topics[topic].type)
            else:
                yield topic, time_ns * 1e-9, message

    def _plain(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        plain = Path(self._unpacked.name) / file.stem
        with file.open("rb") as source, plain.open("wb") as target:
            try:
                zstandard.ZstdDecompressor().copy_stream(source, target)
            except zstandard.ZstdError as error:
                raise InputError(f"{file} cannot be unpacked: {error}.") from error
        return plain


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.name == "metadata.yaml" or _format(path) in _FORMATS


def _format(path: Path) -> str:
    return Path(path.name.removesuffix(".zstd")).suffix


def _bag_files(path: Path) -> list[Path]:
    files = [each for each in (path.glob("[!.]*") if path.is_dir() else [path]) if _format(each) in _FORMATS]
    # A recorder that stops while it compresses leaves both forms, and the plain one is the whole one.
    files = [each for each in files if each.suffix != ".zstd" or each.with_suffix("") not in files]
    if not files:
        raise InputError(f"{path} is not a bag: it is, or holds, no .mcap, .db3 or .bag file.")
    parts = [re.match(r"(.*?)(?:_(\d+))?(?:\.\w+)(?:\.zstd)?$", each.name) for each in files]
    numbered = sorted((int(part[2] or 0), part[1], file) for part, file in zip(parts, files, strict=True) if part)
    if len({name for _, name, _ in numbered}) > 1:
        raise InputError(f"{path} holds several bags. Give one of: {', '.join(sorted(file.name for file in files))}.")
    numbers = {number for number, _, _ in numbered}
    expected = range(min(numbers), min(max(numbers), min(numbers) + _MOST_PARTS))
    if gaps := set(expected) - numbers:
        _log.warning("Part %d of %s is missing.", min(gaps), path)
    return [file for _, _, file in numbered]
