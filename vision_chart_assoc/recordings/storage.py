"""The three file formats of bags. Each gives its topics, and its messages as CDR bytes.

A file that was cut short gives what it holds up to the damage.
"""

import logging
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
from zstandard import ZstdError

from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_MCAP_DAMAGE = (McapError, struct.error, ZstdError, ValueError, OSError, RuntimeError, OverflowError, MemoryError)
Raw = Iterator[tuple[str, int, bytes]]


class Mcap:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._indexed = False
        self.topics: dict[str, Topic] = {}
        with path.open("rb") as file, suppress(*_MCAP_DAMAGE):
            summary = SeekingReader(file).get_summary()
            if summary and summary.statistics and summary.chunk_indexes:
                self._indexed = True
                for id_, count in summary.statistics.channel_message_counts.items():
                    channel = summary.channels[id_]
                    self._count(channel, summary.schemas.get(channel.schema_id), count)
        if not self._indexed:
            for schema, channel, _ in self._scan(warn=True):
                self._count(channel, schema, 1)

    def messages(self, topics: Collection[str]) -> Raw:
        if not self._indexed:
            for _, channel, message in self._scan():
                if channel.topic in topics:
                    yield channel.topic, message.log_time, message.data
            return
        with self._path.open("rb") as file:
            try:
                for _, channel, message in SeekingReader(file).iter_messages(topics=list(topics)):
                    yield channel.topic, message.log_time, message.data
            except _MCAP_DAMAGE as error:
                raise InputError(f"{self._path} is damaged in the middle ({error}). Try `mcap recover`.") from error

    def _count(self, channel: Channel, schema: Schema | None, count: int) -> None:
        if schema and channel.message_encoding == "cdr":
            before = self.topics.get(channel.topic, Topic("", 0))
            self.topics[channel.topic] = Topic(schema.name, before.count + count)

    def _scan(self, warn: bool = False) -> Iterator[tuple[Schema | None, Channel, Message]]:
        schemas: dict[int, Schema] = {}
        channels: dict[int, Channel] = {}
        with self._path.open("rb") as file:
            try:
                for record in StreamReader(file, record_size_limit=self._path.stat().st_size).records:
                    if isinstance(record, Schema):
                        schemas[record.id] = record
                    elif isinstance(record, Channel):
                        channels[record.id] = record
                    elif isinstance(record, Message) and record.channel_id in channels:
                        channel = channels[record.channel_id]
                        yield schemas.get(channel.schema_id), channel, record
            except _MCAP_DAMAGE:
                if warn:
                    _warn_cut_short(self._path)


class Sqlite:
    def __init__(self, path: Path) -> None:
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
                _warn_cut_short(path)
        self.topics = {name: Topic(type_, counts[id_]) for id_, (name, type_) in self._names.items()}

    def messages(self, topics: Collection[str]) -> Raw:
        ids = ", ".join(str(id_) for id_, (name, _) in self._names.items() if name in topics)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({ids}) ORDER BY {self._order}"
        with closing(self._open()) as database:
            try:
                for id_, time_ns, data in database.execute(query):
                    yield self._names[id_][0], time_ns, data
            except sqlite3.DatabaseError:
                if self._order != "id":
                    _warn_cut_short(self._path)

    def _open(self) -> sqlite3.Connection:
        # After a power cut, the last messages are in the write-ahead log, which `immutable` would pass over.
        mode = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{self._path.absolute().as_uri()}?{mode}", uri=True)
        with suppress(sqlite3.DatabaseError):
            database.execute("PRAGMA writable_schema = ON")  # Lets SQLite open a file shorter than its header says.
        return database


class Ros1:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with rosbag1.Reader(path) as reader:
                self.topics = {
                    name: Topic(topic.msgtype or "", topic.msgcount) for name, topic in reader.topics.items()
                }
        except rosbag1.ReaderError as error:
            raise InputError(
                f"{path} cannot be read ({error}). If it was cut short, run `rosbag reindex` on it."
            ) from error

    def messages(self, topics: Collection[str]) -> Raw:
        with rosbag1.Reader(self._path) as reader:
            if connections := [each for each in reader.connections if each.topic in topics]:
                for connection, time_ns, data in reader.messages(connections):
                    yield connection.topic, time_ns, bytes(typestore().ros1_to_cdr(data, connection.msgtype))


def _warn_cut_short(path: Path) -> None:
    _log.warning("%s is cut short or damaged. It is read as far as it goes.", path)
