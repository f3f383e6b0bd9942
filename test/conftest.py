import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from vision_chart_assoc.cli.main import main

from support import FAIR_SEED

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# Idle threads of NumPy and torch spin, which makes a test several times slower when the other cores are in use.
# This must come before either is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

TURNS = {"training": 0, "ros": 1, "scenario": 2}
"""The longest tests start first, so that the workers finish together."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Shares the tests among the workers a file at a time, so that a file's fixtures are made once.

    The ROS tests all go to one worker, since two harnesses at once might choose the same DDS domain.
    """
    items.sort(key=lambda item: TURNS.get(item.path.parent.name, len(TURNS)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("ros" if item.path.parent.name == "ros" else item.path.stem))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared(root):
    folder = root.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared, with the real charts, photographs and golden outputs, is absent")
    return folder


@pytest.fixture
def vca(capsys):
    """Runs a command that must succeed, and returns what it printed."""

    def run(*words):
        main([str(word) for word in words])
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(vca):
    """Runs a command that must fail with one plain message, and returns that."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            vca(*words)
        assert isinstance(stop.value.code, str)
        return stop.value.code

    return run


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Runs `vca simulate` once for all the workers. Tests must not change what it wrote."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def simulate(name, *words):
        with FileLock(common / f"{name}.lock"):
            if not (common / name).exists():
                main(["simulate", str(common / name), *words])
        return common / name

    return simulate


@pytest.fixture(scope="session")
def voyage(simulated):
    return simulated("bag", "--seconds", "3", "--seed", FAIR_SEED)


@pytest.fixture(scope="session")
def data_set(simulated):
    return simulated("set", "--dataset", "9", "--seconds", "36", "--size", "480x270", "--exact")


@pytest.fixture(scope="session")
def photos(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    subprocess.run([sys.executable, shared / "photos" / "make_dataset.py", folder], check=True)
    return folder
