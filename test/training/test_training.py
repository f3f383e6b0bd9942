import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest
import torch
from torch import nn

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.evaluation.folders import run_folder
from vision_chart_assoc.geometry.boxes import centres
from vision_chart_assoc.inference.runtime import ONE_CORE, Network
from vision_chart_assoc.learning import loop
from vision_chart_assoc.learning.export import HorizonNetworks
from vision_chart_assoc.learning.horizon.embedded import embedded_input
from vision_chart_assoc.learning.horizon.fusion import marginals
from vision_chart_assoc.learning.horizon.proposer import for_bgra
from vision_chart_assoc.learning.weights import read_state
from vision_chart_assoc.util import resources

from support import two_workers


def losses(checkpoint):
    return torch.load(checkpoint, weights_only=True)["losses"]


def fell(checkpoint, to):
    curve = losses(checkpoint)
    return np.mean(curve[-len(curve) // 8 :]) < to * np.mean(curve[: len(curve) // 16 + 1])


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    def train(checkpoint, stop_at=None):
        torch.manual_seed(0)
        network = nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.Linear(8, 1))

        def batch_loss(step):
            if step.index == stop_at:
                raise KeyboardInterrupt
            inputs = torch.from_numpy(step.rng.random((8, 3), np.float32))
            return (network(inputs) - inputs[:, :1]).square().mean()

        validation = loop.Validation(lambda: -abs(network(torch.ones(1, 3)).item() - 1), 20)
        return loop.fit(network, batch_loss, loop.Schedule(300, 0.01), checkpoint, validation), network(
            torch.eye(3)
        ).tolist()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken.pt", stop_at=280)
    assert len(losses(tmp_path / "broken.pt")) == 250
    assert train(tmp_path / "broken.pt") == train(tmp_path / "whole.pt")
    assert (tmp_path / "whole.png").is_file()


def test_the_matcher_is_exact_for_two_marks_and_one_object():
    odds = torch.tensor([[[[6.0], [3.0]], [[1.0], [1.0]]]])
    # Each hypothesis weighs its prior times 1 + the two odds.
    assert marginals(odds.log(), torch.zeros(2))[0, :, 0].tolist() == pytest.approx([7 / 13, 4 / 13])


def test_the_shipped_onnx_files_are_the_shipped_weights():
    folder, rng = resources.MODELS / "horizon", np.random.default_rng(8)
    networks = HorizonNetworks.load(folder)
    networks.proposer = for_bgra(networks.proposer)
    queries, candidates = (rng.random((1, *shape), np.float32) * 0.02 for shape in ((3, 9), (4, 17)))
    queries[..., 2] = 300
    for name, inputs in {
        "proposer": [rng.integers(256, size=(1, 48, 160, 4), dtype=np.uint8)],
        "refiner": [rng.integers(256, size=(3, 40, 40, 3), dtype=np.uint8)],
        "segmenter": [rng.integers(256, size=(1, 96, 160, 3), dtype=np.uint8)],
        "fusion": [queries, candidates, np.array([[0.03, 0.01, 5, 600, -0.6, 0.6]], np.float32)],
    }.items():
        with torch.no_grad():
            expected = getattr(networks, name)(*map(torch.from_numpy, inputs)).numpy()
        assert Network(folder / f"{name}.onnx", ONE_CORE)(*inputs) == pytest.approx(expected, abs=1e-3)


def test_the_embedded_export_is_static_int8_and_finds_the_water(tmp_path, data_set, vca):
    vca("export", "--embedded", "--out", path := tmp_path / "e.onnx")
    graph, folder = onnx.load(path).graph, AtonFolder(data_set / "val", labelled=True)
    assert [[axis.dim_value for axis in each.type.tensor_type.shape.dim] for each in graph.input] == [[1, 3, 384, 768]]
    weights = {
        kind: sum(math.prod(each.dims) for each in graph.initializer if each.data_type == kind) for kind in (1, 3)
    }
    assert weights[onnx.TensorProto.INT8] > 50 * weights[onnx.TensorProto.FLOAT]
    mask = Network(path, ONE_CORE)(embedded_input(folder.image(folder.stems[0])))[0].argmax(axis=0)
    truth = cv2.resize(folder.mask(folder.read(folder.stems[0])), (768, 384), interpolation=cv2.INTER_NEAREST)
    assert (mask == truth).mean() > 0.8


def test_a_short_horizon_run_learns_and_gives_a_model_that_runs(tmp_path, data_set, vca):
    vca("train", "horizon", "--out", tmp_path / "m", "--scale", "0.012")
    assert fell(tmp_path / "m.work/proposer.pt", 0.7) and fell(tmp_path / "m.work/refiner.pt", 0.8)
    before = vca("eval", data_set / "val", "--model", tmp_path / "m", "--json")
    for path in (tmp_path / "m").glob("*.onnx"):
        path.unlink()
    vca("export", tmp_path / "m")
    assert vca("eval", data_set / "val", "--model", tmp_path / "m", "--json") == before


def test_fine_tuning_moves_the_detector_and_keeps_its_skill(tmp_path, data_set, vca):
    vca("train", "horizon", "--data", data_set / "train", "--out", tmp_path / "m", "--scale", "0.03")
    old, new = (read_state(folder / "weights.pt") for folder in (resources.MODELS / "horizon", tmp_path / "m"))
    assert {name.split(".")[0] for name in old if not old[name].equal(new[name])} == {"proposer", "refiner"}
    before, after = (
        json.loads(vca("eval", data_set / "train", "--model", model, "--json")) for model in ("horizon", tmp_path / "m")
    )
    assert after["overall"] > before["overall"] - 0.02


def test_the_papers_table_from_one_command(tmp_path, data_set, vca):
    printed = vca(
        "train",
        "paper",
        data_set / "dataset.yaml",
        "--out",
        tmp_path,
        "--reduced",
        "--epochs",
        "8",
        "--batch",
        "4",
        "--joint",
    )
    assert (
        re.search(r"With QueryMLP: published, on ATON +0.8627", printed)
        and "Baseline: yours, reduced network" in printed
    )
    assert float(re.search(r"median (\S+) px", printed)[1]) < 15
    for name in ("baseline", "querymlp"):
        # So short a run learns where marks are, though not yet their edges.
        outcomes = list(run_folder(AtonFolder(data_set / "val", labelled=True), open_model(tmp_path / name, ONE_CORE)))
        found = centres(np.concatenate([each.found.boxes[each.labelled] for each in outcomes]))
        true = centres(np.concatenate([each.sample.labelled()[1] for each in outcomes]))
        assert np.median(np.hypot(*(found - true).T)) < 0.6 * np.median(np.hypot(*(true.mean(axis=0) - true).T))
    frozen, joint = read_state(tmp_path / "query_mlp.pth"), read_state(tmp_path / "querymlp/weights.pt")
    assert not frozen["net.0.weight"].equal(joint["query_mlp.net.0.weight"])
    assert "overall" in vca("eval", data_set / "test", "--model", tmp_path / "querymlp")


def torchrun(*words):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = ["--master-addr=127.0.0.1", f"--master-port={probe.getsockname()[1]}"]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address, *words]
    subprocess.run(command, check=True, timeout=300, env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"})


def test_two_processes_reach_the_weights_that_one_does(tmp_path):
    two_workers.fit_line(tmp_path / "one.pt")
    torchrun(two_workers.__file__, tmp_path / "two.pt")
    one, two = (read_state(tmp_path / name)["weight"].numpy() for name in ("one.pt", "two.pt"))
    assert two == pytest.approx(one, abs=1e-5)


def test_the_command_runs_under_torchrun(tmp_path, data_set, vca):
    words = ["train", "detr", data_set, "--out", tmp_path / "m", "--reduced", "--baseline", "--epochs", "1"]
    torchrun("-m", "vision_chart_assoc.cli.main", *words)
    assert len(losses(tmp_path / "m.work/detr.pt")) == 126 // 16
    assert "overall" in vca("eval", data_set / "val", "--model", tmp_path / "m")


def test_calibration_recovers_the_camera_though_a_tenth_of_the_labels_are_wrong(tmp_path, data_set, vca):
    folder, rng = shutil.copytree(data_set / "train", tmp_path / "train"), np.random.default_rng(9)
    shutil.rmtree(folder / "cameras")
    for path in sorted((folder / "labels").iterdir()):
        rows = [line.split() for line in path.read_text().splitlines()]
        path.write_text(
            "\n".join(
                " ".join([row[0], *(rng.random(2).astype(str) if rng.random() < 0.1 else row[1:3]), *row[3:]])
                for row in rows
            )
        )
    alone, corrected = map(float, re.findall(r"median (\S+) px", vca("calibrate", folder)))
    camera = load_config(folder / "vessel.yaml").cameras["front"]
    assert camera.intrinsics[2] == pytest.approx(240 / math.tan(math.radians(31)), rel=0.01)
    assert (camera.height_m, camera.roll_deg) == pytest.approx((3.5, 0.7), abs=0.3)
    assert (camera.pitch_deg, camera.yaw_deg) == pytest.approx((3.6, 1.1), abs=0.3)
    assert max(corrected, alone) < 1
    assert json.loads(vca("eval", data_set / "val", "--config", folder / "vessel.yaml", "--json"))["precision"] > 0.7


def test_files_beside_an_output_are_not_replaced(tmp_path, data_set, refusal):
    for name in ("weights.pt", "boat_query_mlp.onnx"):
        (tmp_path / name).write_text("mine")
    assert "weights.pt already exists" in refusal("train", "horizon", "--out", tmp_path)
    assert "boat_query_mlp.onnx already exists" in refusal(
        "calibrate", data_set / "val", "--out", tmp_path / "boat.yaml"
    )
