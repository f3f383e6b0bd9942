"""Copies of a bag, in another form or with messages left out."""

from rosbags import rosbag2

from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.types import typestore

MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3


def contents(path):
    bag = Bag(path)
    return list(bag.raw_messages(bag.topics))


def rewrite(source, target, storage=MCAP, compression=None, keep=lambda index, topic: True):
    bag, connections = Bag(source), {}
    writer = rosbag2.Writer(target, version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for index, (topic, time_ns, data) in enumerate(contents(source)):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, bag.topics[topic].type, typestore=typestore())
            if keep(index, topic):
                writer.write(connections[topic], time_ns, data)
    return target
