"""The three file formats of bags. Each gives its topics, and its messages as CDR bytes.

A damaged file gives what it holds up to the damage. If that is less than it counted, `Bag` reports it.
"""

import os
import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1
from rosbags.serde import SerdeError
from zstandard import ZstdError

from vision_chart_assoc.recordings.damage import DamageLog
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.util.errors import InputError

_GARBLED = (struct.error, ValueError, LookupError, OSError, RuntimeError, OverflowError, MemoryError, AssertionError)
_MCAP_DAMAGE = (McapError, ZstdError, *_GARBLED)
_ROS1_DAMAGE = (rosbag1.ReaderError, SerdeError, EOFError, *_GARBLED)
_MCAP_MAGIC = b"\x89MCAP0\r\n"
_SQLITE_SIZES = struct.Struct(">16xH10xI")
"""In the file's header: the size of a page, and the number of pages."""
Raw = Iterator[tuple[str, int, bytes]]


class Mcap:
    def __init__(self, path: Path, damage: DamageLog) -> None:
        self._path = path
        self._damage = damage
        self._indexed = False
        self.topics: dict[str, Topic] = {}
        with path.open("rb") as file, suppress(*_MCAP_DAMAGE):
            summary = SeekingReader(file).get_summary()
            if summary and summary.statistics and summary.chunk_indexes:
                for id_, count in summary.statistics.channel_message_counts.items():
                    channel = summary.channels[id_]
                    self._count(channel, summary.schemas.get(channel.schema_id), count)
                self._indexed = True
        if not self._indexed:
            self.topics = {}
            for schema, channel, _ in self._scan():
                self._count(channel, schema, 1)

    def messages(self, topics: Collection[str]) -> Raw:
        if not self._indexed:
            for _, channel, message in self._scan():
                if channel.topic in topics:
                    yield channel.topic, message.log_time, message.data
            return
        with self._path.open("rb") as file, suppress(*_MCAP_DAMAGE):
            for _, channel, message in SeekingReader(file, validate_crcs=True).iter_messages(topics=list(topics)):
                yield channel.topic, message.log_time, message.data

    def _count(self, channel: Channel, schema: Schema | None, count: int) -> None:
        if schema and channel.message_encoding == "cdr":
            before = self.topics.get(channel.topic, Topic("", 0))
            self.topics[channel.topic] = Topic(schema.name, before.count + count)

    def _scan(self) -> Iterator[tuple[Schema | None, Channel, Message]]:
        schemas: dict[int, Schema] = {}
        channels: dict[int, Channel] = {}
        size = self._path.stat().st_size
        with self._path.open("rb") as file:
            try:
                for record in StreamReader(file, validate_crcs=True, record_size_limit=size).records:
                    if isinstance(record, Schema):
                        schemas[record.id] = record
                    elif isinstance(record, Channel):
                        channels[record.id] = record
                    elif isinstance(record, Message) and record.channel_id in channels:
                        channel = channels[record.channel_id]
                        yield schemas.get(channel.schema_id), channel, record
            except _MCAP_DAMAGE:
                file.seek(-min(size, len(_MCAP_MAGIC)), os.SEEK_END)
                was_finished = size > len(_MCAP_MAGIC) and file.read() == _MCAP_MAGIC
                (self._damage.broken if was_finished else self._damage.cut_short)(self._path)


class Sqlite:
    def __init__(self, path: Path, damage: DamageLog) -> None:
        self._path = path
        self._order = "timestamp"
        self._names: dict[int, tuple[str, str]] = {}
        counts: Counter[int] = Counter()
        with closing(self._open()) as database:
            try:
                self._names = {
                    id_: (name, type_) for id_, name, type_ in database.execute("SELECT id, name, type FROM topics")
                }
                for (id_,) in database.execute("SELECT topic_id FROM messages NOT INDEXED"):
                    counts[id_] += 1
                # Raises if the index of times is damaged.
                database.execute("SELECT count(*), max(timestamp) FROM messages").fetchall()
            except sqlite3.DatabaseError:
                self._order = "id"  # The index of times is written all through the file, so it is lost with the end.
                (damage.broken if self._has_all_pages() else damage.cut_short)(path)
            else:
                if not self._has_all_pages():  # Only the last message's own pages are lost.
                    damage.cut_short(path)
        self.topics = {name: Topic(type_, counts[id_]) for id_, (name, type_) in self._names.items()}

    def messages(self, topics: Collection[str]) -> Raw:
        ids = ", ".join(str(id_) for id_, (name, _) in self._names.items() if name in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({ids}) ORDER BY {self._order}"
        with closing(self._open()) as database, suppress(sqlite3.DatabaseError):
            for id_, time_ns, data in database.execute(query):
                if id_ in self._names and isinstance(time_ns, int) and isinstance(data, bytes):
                    yield self._names[id_][0], time_ns, data

    def _has_all_pages(self) -> bool:
        with self._path.open("rb") as file:
            header = file.read(_SQLITE_SIZES.size).ljust(_SQLITE_SIZES.size)
        page_size, pages = _SQLITE_SIZES.unpack(header)
        return self._path.stat().st_size >= page_size * pages

    def _open(self) -> sqlite3.Connection:
        # After a power cut, the last messages are in the write-ahead log, which `immutable` would pass over.
        mode = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{self._path.absolute().as_uri()}?{mode}", uri=True)
        with suppress(sqlite3.DatabaseError):
            database.execute("PRAGMA writable_schema = ON")  # Lets SQLite open a file shorter than its header says.
        return database


class Ros1:
    def __init__(self, path: Path, damage: DamageLog) -> None:
        self._path = path
        try:
            with rosbag1.Reader(path) as reader:
                self.topics = {
                    name: Topic(topic.msgtype or "", topic.msgcount) for name, topic in reader.topics.items()
                }
        except _ROS1_DAMAGE as error:
            raise InputError(f"{path} is cut short or damaged ({error}). Run `rosbag reindex` on it.") from error

    def messages(self, topics: Collection[str]) -> Raw:
        with suppress(*_ROS1_DAMAGE), rosbag1.Reader(self._path) as reader:
            if connections := [each for each in reader.connections if each.topic in topics]:
                for connection, time_ns, data in reader.messages(connections):
                    yield connection.topic, time_ns, bytes(typestore().ros1_to_cdr(data, connection.msgtype))
