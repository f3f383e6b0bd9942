"""Copies of a bag, in another form or with messages left out."""

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.types import typestore

MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3
ROS1_TOPICS = ["/imu", "/camera_info", "/image_raw/compressed"]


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


def as_ros1(source, target):
    bag = Bag(source)
    topics = [topic for topic in ROS1_TOPICS if topic in bag.topics]
    store = get_typestore(Stores.ROS1_NOETIC)
    with rosbag1.Writer(target) as writer:
        links = {topic: writer.add_connection(topic, bag.topics[topic].type, typestore=store) for topic in topics}
        for topic, time_ns, data in bag.raw_messages(topics):
            writer.write(links[topic], time_ns, typestore().cdr_to_ros1(data, bag.topics[topic].type))
    return target
