import importlib.util
import json
import math
import os
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.cli.main import main
from vision_chart_assoc.datasets.aton_writer import write_sample
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.runtime import ONE_CORE, Network, Runtime
from vision_chart_assoc.learning.paper.batches import Example, augment
from vision_chart_assoc.learning.paper.checkpoints import start_from_coco, write_model
from vision_chart_assoc.learning.paper.networks import Architecture, Detr, PaperNetwork, PublishedQueryMlp
from vision_chart_assoc.learning.paper.training import detr_loss, sweep_bias
from vision_chart_assoc.learning.weights import load_weights, read_state

ATON = Camera(960, 540, 578, 578, 480, 270)


@pytest.fixture(scope="module")
def golden(shared):
    spec = importlib.util.spec_from_file_location("make_inputs", shared / "golden/make_inputs.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.cases, module.query_mlp = (
        json.loads((shared / "golden/paper_outputs.json").read_text()),
        shared / "golden/query_mlp.pth",
    )
    return module


@pytest.fixture(scope="module", params=["querymlp_detr", "baseline_detr"])
def imported(request, golden, tmp_path_factory):
    folder, baseline = tmp_path_factory.mktemp("paper"), request.param == "baseline_detr"
    state = {name: torch.from_numpy(value) for name, value in golden.weights(2 if baseline else 4).items()}
    torch.save({"model": state, "optimizer": {}, "epoch": 182}, folder / "best.pth")
    main(
        [
            "import-checkpoint",
            str(folder / "best.pth"),
            "--out",
            str(folder / "model"),
            *[f"--query-mlp={golden.query_mlp}"] * (not baseline),
        ]
    )
    return request.param, folder / "model"


def test_pytorch_matches_the_published_code_with_and_without_padding(golden, imported):
    key, folder = imported
    network = PaperNetwork(Architecture(baseline=key == "baseline_detr")).eval()
    load_weights(network, read_state(folder / "weights.pt"), folder)
    for case in golden.cases:
        frame, count = torch.from_numpy(golden.frame(case["frame_seed"])[None, ..., ::-1].copy()), len(case["queries"])
        queries, imu = torch.tensor([case["queries"]])[..., 1:], torch.tensor([case["imu"]])
        padded = torch.cat([queries, torch.full((1, 3, 2), 77.0)], dim=1), imu, torch.arange(count + 3)[None] < count
        with torch.no_grad():
            for output in (network(frame, queries, imu)[0], network(frame, *padded)[0, :count]):
                assert output[:, 0].sigmoid().numpy() == pytest.approx(case[key]["score"], abs=2e-5)
                assert output[:, 1:].numpy() == pytest.approx(np.array(case[key]["box"]), abs=2e-5)
            if network.query_mlp:
                assert network.priors(queries, imu)[0].numpy() == pytest.approx(
                    np.array(case["waterline_prior"]), abs=2e-5
                )


def test_the_export_matches_through_predict(golden, imported, tmp_path, vca):
    key, folder = imported
    for index, case in enumerate(golden.cases):
        _, range_m, bearing_deg = np.array(case["queries"]).T
        queries = Queries([Mark("", 0, 0)] * len(range_m), range_m, np.radians(bearing_deg))
        write_sample(
            tmp_path,
            str(index),
            golden.frame(case["frame_seed"])[..., ::-1],
            Attitude.from_aton(*case["imu"]),
            (0, 0),
            queries,
        )
    vca("predict", tmp_path, "--model", folder, "--out", tmp_path / "p.jsonl")
    bias = -0.25 if key == "baseline_detr" else -0.5
    for case, line in zip(golden.cases, (tmp_path / "p.jsonl").read_text().splitlines(), strict=True):
        marks, expected = json.loads(line)["marks"], torch.tensor(case[key]["score"]).logit() + bias
        assert [mark["score"] for mark in marks] == pytest.approx(expected.sigmoid().tolist(), abs=1e-4)
        assert np.array([mark["box"] for mark in marks]) == pytest.approx(np.array(case[key]["box"]), abs=1e-4)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    torch.manual_seed(0)
    folder, network = tmp_path_factory.mktemp("small"), PaperNetwork(Architecture(reduced=True)).eval()
    write_model(network, ATON.resized(480, 270), 0.0, "nothing", folder)
    return folder, network


@pytest.mark.parametrize("count", [1, 2, 40])
def test_the_export_takes_any_number_of_queries(small, count):
    rng = np.random.default_rng(count)
    inputs = (
        rng.integers(256, size=(1, 270, 480, 3), dtype=np.uint8),
        rng.random((1, count, 2), np.float32) * 50,
        rng.random((1, 3), np.float32),
    )
    with torch.no_grad():
        expected = small[1](*map(torch.from_numpy, inputs)).numpy()
    assert Network(small[0] / "paper.onnx", ONE_CORE)(*inputs) == pytest.approx(expected, abs=1e-4)


def test_the_pipeline_runs_it_by_model_alone(small, voyage, tmp_path, vca):
    def first_frame(*words):
        assert "30 of 30 frames" in vca("replay", voyage, "--model", small[0], "--out", tmp_path, "--no-video", *words)
        return json.loads((tmp_path / "results.jsonl").read_text().splitlines()[0])

    (tmp_path / "untracked.yaml").write_text("tracking: {enabled: false}")
    tracked = first_frame()
    untracked = first_frame("--config", tmp_path / "untracked.yaml")
    # With tracking, a score is a track's, and there is no track yet.
    assert any(mark["score"] > 0 for mark in untracked["marks"])
    for frame in (tracked, untracked):
        assert frame["valid"] and max(mark["range_m"] for mark in frame["marks"]) <= 1000


def test_another_camera_is_warped_to_the_models_and_the_box_comes_back(small):
    def finds_the_white_square(frame, queries, imu):
        x, y, width, height = cv2.boundingRect((frame[0, ..., 0] > 127).astype(np.uint8))
        told.update(column=x + width / 2, bearing_deg=queries[0, 0, 1])
        return np.array([[[9, (x + width / 2) / 480, (y + height / 2) / 270, width / 480, height / 270]]])

    model, told = open_model(small[0], Runtime()), {}
    model._network = finds_the_white_square
    view = View(Camera(1920, 1080, 1500, 1500, 950, 550, (-0.1,)), Mount(3, 0.02, 0.1, math.pi / 2), Attitude())
    queries = Queries([Mark("a", 0, 0)], np.array([100.0]), np.array([math.pi / 2 + 0.2]))
    square, image = (
        box.from_centres(view.pixels(queries.bearing_rad, np.zeros(1))[0].round(), np.array([80, 120])),
        np.zeros((1080, 1920, 3), np.uint8),
    )
    image[int(square[1]) : int(square[3]), int(square[0]) : int(square[2])] = 255
    found = model.associate(image, view, queries, None, None)
    assert told == pytest.approx({"column": 240 - 289 * math.tan(0.2), "bearing_deg": math.degrees(0.2)}, abs=1)
    assert found.visible[0] and found.boxes[0] == pytest.approx(square, abs=8)


@pytest.mark.parametrize(("change", "bearing_deg"), [("roll_rad", 25), ("roll_rad", -25), ("pitch_rad", 0)])
def test_live_attitude_moves_the_released_query_mlps_point_as_geometry_says(golden, small, change, bearing_deg):
    def released(frame, queries, imu):
        with torch.no_grad():
            rows.append(mlp(torch.from_numpy(queries[0]), torch.from_numpy(imu))[0, 1].item())
        return np.zeros((1, 1, 5))

    load_weights(mlp := PublishedQueryMlp().eval(), read_state(golden.query_mlp), golden.query_mlp)
    model, rows, geometric = open_model(small[0], Runtime()), [], []
    model._network, queries = released, Queries([Mark("a", 0, 0)], np.array([300.0]), np.radians([bearing_deg]))
    for angle in (-0.06, 0.06):
        for heading in np.linspace(0, math.tau, 12, endpoint=False):
            view = View(ATON, Mount(3), replace(Attitude(heading_rad=heading), **{change: angle}))
            model.associate(np.zeros((540, 960, 3), np.uint8), view, queries, None, None)
        geometric.append(view.pixels(queries.bearing_rad, np.array([0.01]))[0, 1] / 540)
    assert 0.2 < (np.mean(rows[12:]) - np.mean(rows[:12])) / (geometric[1] - geometric[0]) < 1.5


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path, refusal):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": MakesAFolder()}, tmp_path / "best.pth")
    assert "plain weights" in refusal("import-checkpoint", tmp_path / "best.pth", "--out", tmp_path / "m")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["best.pth"]


@pytest.mark.parametrize("published", [False, True])
def test_augmentation_keeps_the_box_on_its_object(published):
    frame = np.zeros((270, 480, 3), np.uint8)
    frame[120:150, 300:330] = 255
    boxes = np.array([[315 / 480, 0.5, 30 / 480, 30 / 270]])
    example, rolls = (
        Example(
            frame, np.array([[900.0, -20]]), np.array([3.0, 1, 90]), boxes, np.array([True]), np.array([0, 0, 1.0])
        ),
        set(),
    )
    for seed in range(40):
        new = augment(np.random.default_rng(seed), example, False, published)
        x, y, width, height = cv2.boundingRect((new.frame[..., 1] > 90).astype(np.uint8))
        assert new.boxes[0] * (480, 270, 480, 270) == pytest.approx(
            [x + width / 2, y + height / 2, width, height], abs=2
        )
        flipped = new.queries[0, 1] > 0
        rolls.add((flipped, new.imu[0]))
        if not published:
            point = np.array([165 / 480 if flipped else 315 / 480, 0.5])
            assert (abs((point - new.window[:2]) / new.window[2] - new.boxes[0, :2]) <= new.boxes[0, 2:] / 2).all()
    assert rolls == {(False, 3), (True, 3 if published else -3)}


def test_the_loss_by_hand():
    layer = torch.tensor([[[0, 0.5, 0.5, 0.2, 0.2], [0, 0.1, 0.1, 0.1, 0.1], [50, 0.1, 0.1, 0.1, 0.1]]])
    boxes, labelled, real = (
        torch.tensor([[[0.5, 0.5, 0.2, 0.4]] * 3]),
        torch.tensor([[True, False, False]]),
        torch.tensor([[True, True, False]]),
    )
    assert detr_loss(torch.stack([layer] * 6), boxes, labelled, real).item() == pytest.approx(
        6 * (math.log(2) + 3 * 0.2 + 7 * 0.5), abs=1e-3
    )


def test_the_sweep_finds_the_bias_that_separates_marks_from_none():
    bias, tally = sweep_bias(np.array([1.0, 0.9]), np.array([True, False]), np.array([1.0, 0]))
    assert (bias, tally.scores()["overall"]) == (1.25, 1)


def test_coco_weights_go_to_their_places():
    try:
        source = load_file(hf_hub_download("facebook/detr-resnet-50", "model.safetensors"))
    except Exception as error:
        pytest.skip(f"huggingface.co cannot be reached: {type(error).__name__}")
    start_from_coco(detr := Detr(Architecture()))
    encoder, decoder = detr.transformer.encoder.layers[5], detr.transformer.decoder.layers[2]
    for ours, theirs in [
        (encoder.norm2.weight, "model.encoder.layers.5.final_layer_norm.weight"),
        (decoder.norm2.weight, "model.decoder.layers.2.encoder_attn_layer_norm.weight"),
        (decoder.norm3.weight, "model.decoder.layers.2.final_layer_norm.weight"),
        (decoder.multihead_attn.in_proj_weight[256:512], "model.decoder.layers.2.encoder_attn.k_proj.weight"),
        (detr.bbox_embed.layers[2].weight, "bbox_predictor.layers.2.weight"),
    ]:
        assert ours.equal(source[theirs])
    trained = {name.split(".")[2] for name, each in detr.backbone.named_parameters() if each.requires_grad}
    assert trained == {"layer2", "layer3", "layer4"}


def test_bench(vca):
    printed = vca("bench", "--frames", "3", "--size", "480x270", "--queries", "40", "--threads", "1")
    assert float(re.search(r"speed-up over PyTorch +(\S+)", printed)[1]) > 0 and "QueryMLP" in printed
