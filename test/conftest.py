import os
import subprocess
import sys
from pathlib import Path

import pytest

from vision_chart_assoc.cli.main import main

from support import FAIR_SEED

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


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
def voyage(tmp_path_factory):
    bag = tmp_path_factory.mktemp("voyage") / "bag"
    main(["simulate", str(bag), "--seconds", "3", "--seed", FAIR_SEED])
    return bag


@pytest.fixture(scope="session")
def data_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "set"
    main(["simulate", str(folder), "--dataset", "9", "--seconds", "36", "--size", "480x270", "--exact"])
    return folder


@pytest.fixture(scope="session")
def photos(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    subprocess.run([sys.executable, shared / "photos" / "make_dataset.py", folder], check=True)
    return folder
