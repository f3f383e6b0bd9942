"""Launch and the nodes read a config through one parser."""

import datetime
import subprocess
import sys

import pytest

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.ros.launching import replay_plan, vessel_plan
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.yaml_files import read_yaml, write_yaml

TWO_CAMERAS = "# Förde, 90°\r\ncameras:\r\n  bow: {topic: a}\r\n  no: {topic: b}\r\nchart: {sources: enc}\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_launch_starts_the_cameras_that_the_nodes_find(tmp_path, encoding):
    path = tmp_path / "vessel.yaml"
    path.write_bytes(TWO_CAMERAS.encode(encoding))
    plans = replay_plan({"bag": str(tmp_path)})
    started = [plan.parameters.get("camera") for plan in plans if plan.executable == "associator_node"]
    assert started == list(load_config(path).cameras) == ["bow", "no"]
    assert plans[0].executable == "chart_node"


def test_launch_leaves_a_bad_config_for_the_nodes_to_report(tmp_path):
    path = tmp_path / "vessel.yaml"
    path.write_text("cameras: [")
    assert [plan.parameters["config"] for plan in vessel_plan({"config": str(path)})] == [str(path)] * 3


def test_launch_needs_no_package_but_pyyaml():
    code = (
        "import sys, yaml\n"
        "before = set(sys.modules)\n"
        "from vision_chart_assoc.ros.launching import vessel_plan\n"
        "vessel_plan({'config': 'vessel'})\n"
        "print(*{name.partition('.')[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["vision_chart_assoc"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("045", 45),
        ("-090", -90),
        ("3_000", 3000),
        ("0x10", 16),
        ("1e-3", 0.001),
        ("-.5", -0.5),
        ("1:30", "1:30"),
        ("on", "on"),
        ("\t[1,\t2]\t# Pasted from a spreadsheet.", [1, 2]),
        ("True", True),
        ("", None),
        ("2026-06-30", datetime.date(2026, 6, 30)),
    ],
)
def test_values_are_read_as_yaml_1_2(tmp_path, text, value):
    (tmp_path / "a.yaml").write_text(f"key: {text}")
    found = read_yaml(tmp_path / "a.yaml")["key"]
    assert (found, type(found)) == (value, type(value))


def test_a_path_saved_on_windows_and_a_pasted_space(tmp_path):
    (tmp_path / "a.yaml").write_bytes("chart:\xa0Förde.csv".encode("cp1252"))
    assert read_yaml(tmp_path / "a.yaml") == {"chart": "Förde.csv"}


def test_a_merged_key_may_be_overridden(tmp_path):
    (tmp_path / "a.yaml").write_text("bow: &same {topic: a, height_m: 3}\nstern: {<<: *same, topic: b}")
    assert read_yaml(tmp_path / "a.yaml")["stern"] == {"topic": "b", "height_m": 3}


def test_what_is_written_reads_back_the_same(tmp_path):
    content = {"texts": ["089", "1e3", "no", "", "Förde"], "numbers": [1e-5, 1e20, 45], "flag": False, "unset": None}
    write_yaml(tmp_path / "a.yaml", content)
    assert read_yaml(tmp_path / "a.yaml") == content


def test_a_file_that_is_not_text_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="is not text"):
        read_yaml(tmp_path / "a.yaml")
