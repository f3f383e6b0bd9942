import datetime

import pytest

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.configuration.writer import write_config
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError

TEXT = (
    "# Förde\ncameras:\n  bow:\n    height_m: 3\nchart:\n  sources: enc\n  date: 2026-06-30\n"
    "imu:\n  convention: NED\nheading:\n  magnetic: yes\n"
)


def test_the_commented_config_states_only_the_defaults():
    assert load_config("vessel") == VesselConfig()


@pytest.mark.parametrize("path", sorted(resources.CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_load_by_name(path):
    config = load_config(path.stem)
    assert all(camera.query_mlp.is_file() for camera in config.cameras.values() if camera.query_mlp)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode("cp1252"),
        TEXT.replace("3\n", '"3.0"\n').encode("utf-8-sig"),
    ],
)
def test_a_config_as_people_save_it(tmp_path, content):
    (tmp_path / "v.yaml").write_bytes(content)
    config = load_config(tmp_path / "v.yaml")
    assert (config.cameras["bow"].height_m, config.imu.convention, config.heading.magnetic) == (3.0, "ned", True)
    assert (config.chart.sources, config.chart.date) == ((tmp_path / "enc",), datetime.date(2026, 6, 30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cameras: {a: {hieght_m: 3}}", r"no setting cameras\.a\.hieght_m\. Did you mean height_m"),
        ("cameras: {a: {height_m: -1}}", "must be from 0.2 to 100"),
        ("cameras: {a: {height_m: .nan}}", "must be a number"),
        ("cameras:\n  a:\n    height_m: 3,5", "must be a number such as 2.5"),
        ("cameras: {a: {}, b: {}}", "a topic of its own"),
        ("cameras: {a: {intrinsics: [1, 2]}}", "width, height"),
        ("imu: {convention: nwu}", "one of: enu, ned"),
        ("imu: {topic: my imu}", "not a ROS topic name"),
        ("imu: {topic: a}\nimu: {convention: ned}", 'line 2: found duplicate key "imu"'),
        ("chart: {date: 2026-13-01}", "month"),
        ("chart: {date: 01/02/2026}", "a date such as"),
        ("format_version: 2", "this release reads 1"),
        ("imu:\n\ttopic: a", "line 2"),
        ("threads: 1.5", "a whole number"),
    ],
)
def test_a_bad_config_names_the_setting(tmp_path, text, cause):
    (tmp_path / "v.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "v.yaml")


def test_a_leading_zero_is_not_octal(tmp_path):
    (tmp_path / "v.yaml").write_text("cameras: {a: {yaw_deg: 045}}")
    assert load_config(tmp_path / "v.yaml").cameras["a"].yaw_deg == 45


@pytest.mark.parametrize("name", ["vessel", "demo", "mavros", "nmea_navsat_driver", "vrx"])
def test_a_config_that_is_written_reads_back_the_same(name, tmp_path):
    write_config(tmp_path / "copy.yaml", config := load_config(name))
    assert load_config(tmp_path / "copy.yaml") == config
