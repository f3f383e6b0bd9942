"""That the parts agree with each other: launch files, CMake, RViz, the docs, and the direction of imports."""

import ast
import re
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from vision_chart_assoc import __version__
from vision_chart_assoc.cli.main import build_parser
from vision_chart_assoc.ros import launching
from vision_chart_assoc.ros.parameters import BAD_INPUT_EXIT, BY_EXECUTABLE
from vision_chart_assoc.util.errors import InputError

LAYERS = [
    {"util", "__version__"},
    {"geometry"},
    {"configuration"},
    {"chart", "inference", "sensors.roles"},
    {"results", "detection"},
    {"association", "diagnostics", "messages", "drawing"},
    {"sensors"},
    {"tracking"},
    {"pipeline"},
    {"recordings"},
    {"datasets"},
    {"simulation", "labelling"},
    {"evaluation"},
    {"replay", "learning"},
    {"calibration", "ros"},
    {"cli"},
]
"""Lowest first. A part imports only from itself and from the layers before its own."""
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
ALLOWED_IMPORTERS = {
    "torch": ("learning", "calibration.vessel_mlp"),
    "torchvision": ("learning",),
    "rclpy": ("ros",),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_within(name, parent):
    return f"{name}.".startswith(f"{parent}.")


def part_of(name):
    return max((part for part in DEPTH if is_within(name, part)), key=len)


@pytest.fixture(scope="module")
def all_imports(root):
    """Pairs of a module, named from the package's root, and a name that it imports."""
    package = root / "vision_chart_assoc"
    return [
        (".".join(path.relative_to(package).with_suffix("").parts), name)
        for path in package.rglob("*.py")
        if path != package / "__init__.py"
        for name in imports(path)
    ]


def test_imports_run_one_way(all_imports):
    for module, name in all_imports:
        package, _, inside = name.partition(".")
        if package == "vision_chart_assoc":
            importer, imported = part_of(module), part_of(inside)
            assert imported == importer or DEPTH[imported] < DEPTH[importer], (module, name)


@pytest.mark.parametrize("library", ALLOWED_IMPORTERS)
def test_an_optional_library_is_imported_only_where_it_is_needed(all_imports, library):
    importers = {module for module, name in all_imports if is_within(name, library)}
    assert importers
    for module in importers:
        assert any(is_within(module, allowed) for allowed in ALLOWED_IMPORTERS[library]), module


@pytest.mark.parametrize("module", ["cli.main", "ros.launching"])
def test_what_must_start_quickly_or_in_the_systems_python_loads_nothing_heavy(module):
    code = f"import sys, vision_chart_assoc.{module}; sys.exit(any(name in sys.modules for name in ('numpy', 'rclpy')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", ["vessel", "replay", "demo"])
def test_all_that_a_launch_file_names_exists(root, voyage, name):
    calls = [
        node
        for node in ast.walk(ast.parse((root / f"launch/{name}.launch.py").read_text()))
        if isinstance(node, ast.Call)
    ]
    used = {
        call.func.attr: call for call in calls if getattr(getattr(call.func, "value", None), "id", "") == "launching"
    }
    assert all(hasattr(launching, function) for function in used)
    declared = {each.value for each in used["declare"].args} | {each.arg for each in used["declare"].keywords}
    assert "rviz" in declared <= launching.ARGUMENTS.keys()
    assert ("domain_id" in declared) == (name != "vessel")

    given = {**dict.fromkeys(declared, "x"), "bag": str(voyage), "chart": "x"}
    plans = getattr(launching, next(function for function in used if function.endswith("_plan")))(given)
    installed = re.search(r"foreach\(executable (.*)\)", (root / "CMakeLists.txt").read_text())[1].split()
    for plan in plans:
        assert (
            plan.executable in installed
            and "def main" in (root / f"vision_chart_assoc/ros/{plan.executable}.py").read_text()
        )
        assert plan.parameters.keys() <= {"use_sim_time", *BY_EXECUTABLE[plan.executable]}
    assert declared - {"rviz", "domain_id"} <= {parameter for plan in plans for parameter in plan.parameters}
    assert "vca" in installed and len(plans) == 3 + (name != "vessel")


def test_a_recorded_chart_needs_no_chart_node(voyage):
    plans = launching.replay_plan({"bag": str(voyage)})
    assert [plan.executable for plan in plans] == ["associator_node", "overlay_node", "bag_player"]
    assert {plan.parameters["config"] for plan in plans} == {str(voyage / "vessel.yaml")}


@pytest.mark.parametrize(
    ("text", "camera", "cause"), [("imu: {topik: a}", "", "imu.topik"), ("{}", "aft", "no camera")]
)
def test_launch_refuses_a_bad_config_before_it_starts_anything(tmp_path, text, camera, cause):
    (tmp_path / "v.yaml").write_text(text)
    given = {"config": str(tmp_path / "v.yaml"), "camera": camera}
    with pytest.raises(SystemExit, match=cause):
        launching.actions(launching.vessel_plan(given), given)


def test_a_refusal_fails_the_launch_and_a_crash_does_not(voyage):
    *_, node, player = launching.replay_plan({"bag": str(voyage)})
    assert launching.ends_the_launch(player, 0) and not launching.ends_the_launch(node, 1)
    for plan, exit_code in ((node, BAD_INPUT_EXIT), (player, 1)):
        with pytest.raises(InputError, match=f"{plan.name} has stopped"):
            launching.ends_the_launch(plan, exit_code)


def test_rosdep_needs_no_pip(root):
    keys = {each.text for each in ElementTree.parse(root / "package.xml").getroot() if each.tag.endswith("depend")}
    assert "python3-venv" in keys and not any(key.endswith("-pip") for key in keys)


def test_rviz_shows_topics_that_are_published(root):
    manager = yaml.safe_load(launching.RVIZ_CONFIG.read_text())["Visualization Manager"]
    topics = {each["Topic"]["Value"] for each in manager["Displays"] if "Topic" in each and each["Enabled"]}
    assert topics == {"/buoys/overlay", "/buoys/markers"} and manager["Global Options"]["Fixed Frame"] == "base_link"


def test_the_manifest_has_the_version_and_the_models_are_small(root):
    assert ElementTree.parse(root / "package.xml").findtext("version") == __version__
    assert sum(path.stat().st_size for path in (root / "models").rglob("*")) < 15e6


def test_the_reference_is_up_to_date(root):
    generator = runpy.run_path(str(root / "docs/generate.py"))
    assert generator["PAGE"].read_text() == generator["page"](), "run `make docs`"


def test_every_command_and_link_in_the_docs_is_real(root):
    commands = 0
    for page in (root / "README.md", *root.glob("docs/*.md"), *root.glob("models/*/*.md")):
        text = page.read_text()
        for line in re.findall(r"^vca ([^#\n]*)", text, re.MULTILINE):
            commands += build_parser().parse_args(line.split()).run is not None
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (page.parent / target).exists(), (page, target)
    assert commands > 15


def test_the_python_example_runs(root, voyage, capsys):
    code = re.search(r"```python\n(.*?)```", (root / "docs/architecture.md").read_text(), re.DOTALL)[1]
    exec(code.replace('"voyage"', repr(str(voyage))), {})
    assert "Channel" in capsys.readouterr().out
