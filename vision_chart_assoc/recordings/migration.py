"""Copying a bag with this package's messages in their current formats, so that `ros2 bag play` suits subscribers."""

import logging
import shutil
from pathlib import Path

from rosbags import rosbag2
from rosbags.interfaces import Connection, ConnectionExtRosbag2

from vision_chart_assoc.recordings.bag import Bag, is_bag, refuse_if_broken
from vision_chart_assoc.recordings.bag_writer import VERSION
from vision_chart_assoc.recordings.old_formats import UNDECODABLE, UPGRADES, deserialise
from vision_chart_assoc.recordings.types import serialise, typestore
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder

_log = logging.getLogger(__name__)
_UNKNOWN_HASH = "RIHS00_" + "0" * 64
"""Version 0 is ROS's sign for a hash that is not set. The writer takes no empty one."""


def migrate(source: Path, target: Path) -> dict[str, int]:
    """Returns the number of messages on each topic. Files beside the bag's own, such as its config, are copied too."""
    bag = Bag(source)
    if bag.files[0].suffix == ".bag":
        raise InputError(f"{source} is a ROS 1 bag, which holds none of this package's messages.")
    if target.resolve().is_relative_to(bag.path.resolve()):
        raise InputError(f"{target} is the bag or is inside it. Give another place for the copy.")
    recorded = _recorded_connections(bag)
    types = {topic: each.msgtype for topic, each in recorded.items()}
    types.update({topic: each.type for topic, each in bag.topics.items()})
    storage = rosbag2.StoragePlugin.MCAP if bag.files[0].suffix == ".mcap" else rosbag2.StoragePlugin.SQLITE3
    counts = dict.fromkeys(types, 0)
    with new_folder(target) as folder:
        with rosbag2.Writer(folder, version=VERSION, storage_plugin=storage) as writer:
            connections = {topic: _connect(writer, topic, types[topic], recorded.get(topic)) for topic in types}
            for topic, time_ns, data in bag.raw_messages(bag.topics):
                writer.write(connections[topic], time_ns, _up_to_date(data, types[topic], topic))
                counts[topic] += 1
        refuse_if_broken(bag, "Nothing was written.")
        for file in bag.path.iterdir() if bag.path.is_dir() else ():
            if not (is_bag(file) or file.name.endswith(("-wal", "-shm"))):
                shutil.copyfile(file, folder / file.name)
    return counts


def _recorded_connections(bag: Bag) -> dict[str, Connection]:
    """By topic: its definition and its QoS, where the files can tell them."""
    connections: dict[str, Connection] = {}
    for file in bag.files:
        try:
            with rosbag2.Reader(file) as reader:
                connections.update({each.topic: each for each in reader.connections})
        except rosbag2.ReaderError as error:
            _log.warning("The QoS and the definitions in %s cannot be read, and are not copied: %s", file.name, error)
    for topic, each in connections.items():
        if isinstance(each.ext, ConnectionExtRosbag2) and each.ext.serialization_format != "cdr":
            raise InputError(f"{topic} is stored as {each.ext.serialization_format}, and only CDR can be copied.")
    return connections


def _connect(writer: rosbag2.Writer, topic: str, type_name: str, recorded: Connection | None) -> Connection:
    qos = recorded.ext.offered_qos_profiles if recorded and isinstance(recorded.ext, ConnectionExtRosbag2) else []
    definition = recorded.msgdef.data if recorded else ""
    is_ours = type_name.startswith("vision_chart_assoc/")
    if type_name in typestore().types and (is_ours or not definition):
        return writer.add_connection(topic, type_name, typestore=typestore(), offered_qos_profiles=qos)
    type_hash = recorded.digest if recorded and recorded.digest else _UNKNOWN_HASH
    return writer.add_connection(topic, type_name, msgdef=definition, rihs01=type_hash, offered_qos_profiles=qos)


def _up_to_date(data: bytes, type_name: str, topic: str) -> bytes:
    if type_name not in UPGRADES:
        return data
    try:
        return serialise(deserialise(data, type_name))
    except UNDECODABLE:
        _log.warning("A message on %s is in no known format of %s, and is copied as it is.", topic, type_name)
        return data
