"""Reading bags: rosbag2 folders and bare files, split or compressed, and ROS 1 bags."""

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

import zstandard

from vision_chart_assoc.diagnostics.findings import Level
from vision_chart_assoc.recordings.bag_files import METADATA, bag_files, is_bag_file
from vision_chart_assoc.recordings.damage import Damage, DamageLog
from vision_chart_assoc.recordings.jpeg_check import is_damaged_jpeg
from vision_chart_assoc.recordings.old_formats import UNDECODABLE, deserialise
from vision_chart_assoc.recordings.recording import Arrival, Recording, Topic
from vision_chart_assoc.recordings.storage import Mcap, Raw, Ros1, Sqlite
from vision_chart_assoc.util.errors import InputError

_FORMATS: dict[str, type[Mcap | Sqlite | Ros1]] = {".mcap": Mcap, ".db3": Sqlite, ".bag": Ros1}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Bag:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        self.path = path.parent if path.name == METADATA else path
        self.damage = DamageLog()
        self._unpacked = tempfile.TemporaryDirectory()
        self.files = [self._plain(file) for file in bag_files(self.path, self.damage)]
        """In order, and unpacked."""
        self._files = [_FORMATS[file.suffix](file, self.damage) for file in self.files]
        self.topics: dict[str, Topic] = {}
        for file in self._files:
            for name, topic in file.topics.items():
                earlier = self.topics[name].count if name in self.topics else 0
                self.topics[name] = Topic(topic.type, earlier + topic.count)
        if not any(topic.count for topic in self.topics.values()):
            cause = " that can be read: it is damaged" if self.damage.found else ""
            raise InputError(f"{path} holds no messages{cause}.")

    def raw_messages(self, topics: Collection[str]) -> Raw:
        for path, file in zip(self.files, self._files, strict=True):
            remaining = sum(topic.count for name, topic in file.topics.items() if name in topics)
            for topic, time_ns, data in file.messages(topics):
                if data[: len(_ZSTD_MAGIC)] == _ZSTD_MAGIC:
                    try:
                        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                    except zstandard.ZstdError:
                        continue
                remaining -= 1
                yield topic, time_ns, data
            if remaining > 0:
                self.damage.broken(path)

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        for topic, time_ns, data in self.raw_messages(topics):
            type_name = self.topics[topic].type
            try:
                message = deserialise(data, type_name)
            except UNDECODABLE:
                self.damage.warn(f"Messages on {topic} that are damaged, or not a valid {type_name}, are skipped.")
                continue
            if type_name.endswith("/CompressedImage") and is_damaged_jpeg(message.data.tobytes()):
                self.damage.warn(f"Frames on {topic} are damaged, and are skipped.")
                continue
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
    return path.is_dir() or path.name == METADATA or is_bag_file(path)


def damage_of(recording: Recording) -> list[Damage]:
    """Some shows only when the messages have been read."""
    return recording.damage.found if isinstance(recording, Bag) else []


def refuse_if_broken(recording: Recording, outcome: str) -> None:
    """`outcome` tells the user what became of the output."""
    if any(each.level is Level.ERROR for each in damage_of(recording)):
        raise InputError(f"The bag is damaged in the middle. {outcome}")
