"""`vca migrate`, on the bag of outputs that version 1 wrote."""

import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard
from rosbags import rosbag2

from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.results import PositionSource

from support.bags import contents

STATUS, STATUS_TYPE = "/buoys/status", "vision_chart_assoc/msg/MarkStatusArray"
HELM_TYPE, HELM_HASH = "boat/msg/Helm", "RIHS01_" + "ab" * 32


def edit(bag, script):
    with closing(sqlite3.connect(bag / "outputs.db3")) as database:
        database.executescript(script)


@pytest.fixture
def old(root, tmp_path):
    """With a topic of a foreign type, one with no messages, a config, and no metadata.yaml."""
    bag = tmp_path / "old"
    bag.mkdir()
    packed = root / "test/support/version_1/outputs/outputs.db3.zstd"
    (bag / "outputs.db3").write_bytes(zstandard.decompress(packed.read_bytes()))
    (bag / "vessel.yaml").write_text("threads: 1\n")
    edit(
        bag,
        f"""INSERT INTO topics VALUES (90, '/helm', '{HELM_TYPE}', 'cdr', '', '{HELM_HASH}'),
            (91, '/quiet', '{HELM_TYPE}', 'cdr', '', '{HELM_HASH}');
        INSERT INTO message_definitions VALUES (90, '{HELM_TYPE}', 'ros2msg', 'int8 order', '{HELM_HASH}');
        INSERT INTO messages VALUES (90, 90, 1782914401300000001, x'0001000007');""",
    )
    return bag


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def connections(path):
    with rosbag2.Reader(path) as reader:
        return {each.topic: each for each in reader.connections}


def assert_migrated(old, new):
    for (topic, time_ns, before), (*place, after) in zip(contents(old), contents(new), strict=True):
        assert place == [topic, time_ns]
        assert after.startswith(before) and (after != before) == (topic == STATUS)
    statuses = [typestore().deserialize_cdr(data, STATUS_TYPE) for _, _, data in Bag(new).raw_messages([STATUS])]
    assert [(each.position_check, len(each.marks)) for each in statuses] == [(2, 2), (0, 0)]
    assert {(each.valid, each.reason, each.position_source) for each in statuses} == {(True, "", PositionSource.GNSS)}


def test_the_copy_is_up_to_date_and_whole_and_the_original_is_untouched(old, tmp_path, vca):
    before = files(old)
    assert "8 messages on 7 topics" in vca("migrate", old, "--out", tmp_path / "new")
    assert files(old) == before
    assert_migrated(old, tmp_path / "new")
    assert files(tmp_path / "new")["vessel.yaml"] == before["vessel.yaml"]
    was, now = connections(old / "outputs.db3"), connections(tmp_path / "new")
    assert {topic: each.ext for topic, each in now.items()} == {topic: each.ext for topic, each in was.items()}
    assert (now["/helm"].msgdef.data, now["/helm"].digest) == ("int8 order", HELM_HASH)
    assert now[STATUS].digest == typestore().hash_rihs01(STATUS_TYPE) != was[STATUS].digest
    assert "position_source" in now[STATUS].msgdef.data

    vca("migrate", tmp_path / "new", "--out", tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "new")


def test_a_bag_from_humble_has_no_definitions_and_keeps_its_qos(old, tmp_path, vca):
    edit(old, "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;")
    vca("migrate", old, "--out", tmp_path / "new")
    assert_migrated(old, tmp_path / "new")
    assert connections(tmp_path / "new")["/chart/buoys"].ext == connections(old / "outputs.db3")["/chart/buoys"].ext


@pytest.mark.parametrize("lost_bytes", [0, 40])
def test_an_mcap_stays_one_even_if_it_was_cut_short(old, tmp_path, vca, lost_bytes):
    with rosbag2.Writer(tmp_path / "jazzy", version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        added = {
            topic: writer.add_connection(topic, each.msgtype, msgdef=each.msgdef.data, rihs01=each.digest)
            for topic, each in connections(old / "outputs.db3").items()
        }
        for topic, time_ns, data in contents(old):
            writer.write(added[topic], time_ns, data)
    file = tmp_path / "jazzy/jazzy.mcap"
    file.write_bytes(file.read_bytes()[: file.stat().st_size - lost_bytes])
    vca("migrate", file, "--out", tmp_path / "new")
    assert set(files(tmp_path / "new")) == {"metadata.yaml", "new.mcap"}
    assert_migrated(old, tmp_path / "new")


def test_a_damaged_message_is_kept_and_reported(old, tmp_path, vca, caplog):
    edit(
        old,
        f"UPDATE messages SET data = x'0001000007' WHERE topic_id = (SELECT id FROM topics WHERE name = '{STATUS}')",
    )
    vca("migrate", old, "--out", tmp_path / "new")
    assert contents(tmp_path / "new") == contents(old) and "no known format" in caplog.text


def test_nothing_is_overwritten(old, tmp_path, refusal):
    before = files(shutil.copytree(old, tmp_path / "taken"))
    assert "already exists" in refusal("migrate", old, "--out", tmp_path / "taken")
    for inside in (old, old / "new"):
        assert "Give another place" in refusal("migrate", old, "--out", inside)
    assert files(old) == files(tmp_path / "taken") == before
