"""`vca calibrate` and `vca adapt`, one after the other on one voyage."""

import io
import json
import re
import runpy
import shutil
from contextlib import redirect_stdout

import pytest

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.cli.main import main
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.configuration.writer import calibrated, write_config
from vision_chart_assoc.datasets.aton import read_data_set
from vision_chart_assoc.inference.runtime import ONE_CORE
from vision_chart_assoc.learning.horizon.adaptation import adapt
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
from vision_chart_assoc.util import resources

SEED, SECONDS = 14, 160


@pytest.fixture(scope="module")
def measure(root):
    return runpy.run_path(root / "benchmarks/self_fitting.py")


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    bag = tmp_path_factory.mktemp("fitting") / "bag"
    faults = [word for each in ("lens-error=15", "mount-error=4", "clock-offset=0.1") for word in ("--fault", each)]
    main(["simulate", str(bag), "--seconds", str(SECONDS), "--rate", "1.5", "--seed", str(SEED), *faults])
    with (bag / "vessel.yaml").open("a") as config:
        config.write("overlay: {radio_quality: 42}\n")
    main(["calibrate", str(bag), "--out", str(bag.parent / "calibrated.yaml")])
    return bag


def test_a_rough_camera_is_calibrated_from_one_voyage(bag, measure):
    errors = measure["calibration_errors"](Voyage(Plan(SECONDS, SEED)), bag.parent / "calibrated.yaml")
    assert abs(errors["focal length"]) < 0.02 and errors["waterline"].median < 3
    assert errors["roll, pitch, yaw (degrees)"] == pytest.approx([0] * 3, abs=0.3)
    assert errors["clock_offset_s"] == pytest.approx(-0.1, abs=0.03)
    assert load_config(bag.parent / "calibrated.yaml").overlay.radio_quality == 42


def test_the_calibrated_voyage_replays_well_and_better_with_tracking(bag, vca, tmp_path):
    write_config(tmp_path / "untracked.yaml", load_config(bag.parent / "calibrated.yaml").untracked)
    scores = []
    for config in (bag.parent / "calibrated.yaml", tmp_path / "untracked.yaml"):
        vca("replay", bag, "--config", config, "--out", tmp_path / "out", "--no-video")
        scores.append(json.loads((tmp_path / "out/metrics.json").read_text()))
    assert scores[0]["precision"] > 0.8 and scores[0]["wrong_names"] < 0.02 and scores[0]["f1"] > scores[1]["f1"]


@pytest.fixture(scope="module")
def printed_by_adapt(bag):
    """One step cannot make the model better."""
    config = bag.parent / "calibrated.yaml"
    with redirect_stdout(io.StringIO()) as printed:
        main(["adapt", str(bag), "--config", str(config), "--out", str(bag.parent / "m"), "--steps", "1"])
    return printed.getvalue()


@pytest.fixture
def labels(bag, printed_by_adapt):
    return bag.parent / "m_labels"


def test_the_labels_are_many_and_say_where_they_came_from(bag, labels, measure):
    quality = measure["label_quality"](bag, labels)
    assert quality["labels"] > 300 and quality["followed labels"] > 20
    assert "model-labelled" in (labels / "dataset.yaml").read_text() and list(read_data_set(labels)) == ["train", "val"]
    assert (labels / "contact_sheet.png").is_file()


def test_the_labels_are_right_with_the_fitted_calibration(bag, labels, measure):
    assert measure["label_quality"](bag, labels)["right"] > 0.9


def test_the_labels_are_right_with_the_true_calibration(bag, measure, vca, tmp_path):
    camera = calibrated(CameraConfig(clock_offset_s=-0.1), vessel.true_camera(), vessel.TRUE_MOUNT)
    write_config(tmp_path / "true.yaml", VesselConfig(cameras={"front": camera}))
    vca("adapt", bag, "--config", tmp_path / "true.yaml", "--out", tmp_path / "m", "--steps", "0")
    quality = measure["label_quality"](bag, tmp_path / "m_labels")
    assert quality["labels"] > 300 and quality["right"] > 0.9 and quality["followed labels"] > 20


def test_a_model_that_is_no_better_is_not_kept(bag, printed_by_adapt):
    before, after = map(float, re.findall(r"overall ([\d.]+)", printed_by_adapt))
    assert after - before < 0.02
    assert "not kept" in printed_by_adapt and not (bag.parent / "m").exists()


def test_a_model_that_is_better_is_kept(root, labels, tmp_path):
    # The start runs a refiner that knows only red, but is tuned from sound weights, so one step gains much.
    start = shutil.copytree(resources.MODELS / "horizon", tmp_path / "start")
    (start / "refiner_int8.onnx").unlink()
    shutil.copyfile(root / "test/support/version_1/horizon_model/refiner.onnx", start / "refiner.onnx")
    before, after, kept = adapt(labels, start, tmp_path / "m", tmp_path / "work", steps=1)
    assert kept and after.scores()["overall"] > before.scores()["overall"] + 0.1
    assert open_model(tmp_path / "m", ONE_CORE).info.trained_on.endswith("(model-labelled)")


@pytest.mark.parametrize("command", ["calibrate", "adapt"])
def test_a_short_voyage_is_refused_with_what_to_record(command, voyage, refusal, tmp_path):
    assert "Record 5 minutes" in refusal(command, voyage, "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())
