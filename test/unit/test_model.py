import math
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from vision_chart_assoc.association.horizon_model import best_matches
from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.bands import plan_bands
from vision_chart_assoc.drawing import overlay
from vision_chart_assoc.drawing.labels import Label
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.runtime import Network, Runtime
from vision_chart_assoc.results import Detection, FrameResult, Status
from vision_chart_assoc.simulation.objects.craft import draw_vessel
from vision_chart_assoc.simulation.objects.foregrounds import draw_deck
from vision_chart_assoc.simulation.objects.marks import draw_mark
from vision_chart_assoc.simulation.objects.shores import draw_bank
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop
from vision_chart_assoc.simulation.rendering.photograph import Exposure
from vision_chart_assoc.simulation.rendering.weather import random_weather
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError

ERRORS = SensorSigmas.of(VesselConfig())
CLEAR_DAY = replace(random_weather(RandomGenerator(1)), light=np.ones(3), visibility_m=1e5, glitter=0.0)
RED, GREEN = (Mark(colour, 0, 0, kind="buoy", shape="pillar", colours=(colour,)) for colour in ("red", "green"))


@pytest.fixture(scope="module")
def model():
    return open_model("horizon", Runtime())


def view_of(size, field_deg, height_m, roll_deg=0, pitch_deg=0, yaw_deg=0, **lens):
    camera = replace(Camera.from_field_of_view(*size, math.radians(field_deg)), **lens)
    return View(
        camera, Mount(height_m, 0, math.radians(pitch_deg), math.radians(yaw_deg)), Attitude(math.radians(roll_deg))
    )


def photograph(view, queries, height_m=4):
    rows = zip(queries.marks, queries.range_m, queries.bearing_rad, strict=True)
    taken = Exposure(view).take(
        CLEAR_DAY,
        [Prop(draw_mark(RandomGenerator(2), mark, 400), -to, far, height_m, mark=mark) for mark, far, to in rows],
    )
    image = (taken.picture[..., ::-1].clip(0, 1) * 255).astype(np.uint8)
    return image, {each.prop.mark.id: each.box for each in taken.marks}


def associate(model, image, view, queries):
    return model.associate(image, view, queries, project(view, queries), ERRORS)


@pytest.mark.parametrize(
    ("view", "heights_px"),
    [
        (view_of((960, 540), 80, 3), (9, 60)),
        (view_of((1920, 1080), 18, 1), (14, 400)),
        (view_of((1280, 720), 120, 30, pitch_deg=20), (12, 30)),
        (view_of((641, 481), 60, 8, roll_deg=20), (16, 40)),
        (view_of((1280, 720), 90, 3, pitch_deg=12, distortion=(-0.25, 0.06)), (14, 90)),
        (view_of((1280, 720), 110, 4, pitch_deg=15, fisheye=True), (14, 50)),
        (view_of((360, 640), 40, 5, yaw_deg=180), (12, 50)),
        (view_of((3840, 2160), 70, 4, roll_deg=180), (12, 200)),
    ],
    ids=["aton", "telephoto", "high and wide", "rolled", "barrel", "fisheye", "portrait aft", "4k upside down"],
)
def test_any_camera_finds_its_marks_through_a_compass_error(model, view, heights_px):
    aside = math.atan(view.camera.width / 2 / view.camera.fx) * np.array([0.55, -0.45])
    queries = Queries([GREEN, RED], 4 * view.camera.fy / np.array(heights_px), view.axis_bearing_rad + aside)
    image, truth = photograph(view, queries)
    found = associate(model, image, view, replace(queries, bearing_rad=queries.bearing_rad + math.radians(1)))
    assert found.visible.all()
    assert box.iou(found.boxes, np.array([truth["green"], truth["red"]])).min() > 0.5


def test_nothing_is_named_on_empty_water_or_when_virtual_or_when_two_marks_fit_one_object(model):
    view, one = view_of((960, 540), 70, 3), Queries([RED], np.array([120.0]), np.array([0.1]))
    image, truth = photograph(view, one)
    twins = Queries([RED, RED], np.array([120.0, 120.0]), np.array([0.095, 0.105]))
    assert associate(model, image, view, one).visible.all()
    assert not associate(model, image, view, twins).visible.any()
    assert not associate(model, image, view, replace(one, marks=[replace(RED, virtual=True)])).scores.any()
    assert not associate(model, photograph(view, one.take([]))[0], view, one).visible.any()
    assert not associate(model, image * 0, view, one).visible.any()
    uncharted = associate(model, image, view, one.take(np.zeros(0, int))).detections.marks
    assert box.iou(uncharted.boxes[0], truth["red"]) > 0.5


@pytest.fixture(scope="module")
def boat(model):
    """The true view, the photograph, and what is detected in it when the attitude is a little wrong."""
    view = view_of((960, 540), 70, 3, roll_deg=4)
    taken = Exposure(view).take(CLEAR_DAY, [Prop(draw_vessel(RandomGenerator(3), 200), 0.2, 120, 5, craft=True)])
    askew = replace(view, attitude=Attitude(math.radians(4.6), math.radians(0.5)))
    image, nothing = (taken.picture[..., ::-1].clip(0, 1) * 255).astype(np.uint8), Queries([], np.empty(0), np.empty(0))
    return view, taken, associate(model, image, askew, nothing).detections


def test_the_mask_the_horizon_and_a_boat_come_from_the_same_frame(boat):
    view, taken, detections = boat
    assert (detections.segmentation.mask() == taken.segmentation % 3).mean() > 0.98
    horizon = detections.segmentation.sea_horizon()
    assert len(horizon) >= 5 and abs(view.directions(horizon)[1] * view.camera.fy).max() < 1.5
    assert box.iou(detections.obstacles, taken.craft[0].box).max() > 0.3


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="the detector boxes this boat with an IoU of 0.47")
def test_a_boats_box_is_tight(boat):
    _, taken, detections = boat
    assert box.iou(detections.obstacles, taken.craft[0].box).max() > 0.5


def test_one_object_is_never_two_marks():
    scores, _ = best_matches(np.array([[0.8, 0.1, 0.1], [0.7, 0.2, 0.1]]))
    assert scores.tolist() == [0.8, 0.2]


def test_the_bands_hold_every_mark_that_is_small_enough_to_need_them():
    rng = np.random.default_rng(7)
    for _ in range(60):
        view = view_of(
            (960, 540), *rng.uniform((18, 1, -20, -5), (120, 30, 20, 20)), distortion=(rng.uniform(-0.1, 0),)
        )
        horizon, bands = plan_bands(view, ERRORS.tilt_rad)
        height_px = rng.uniform(4, 13)
        foot = view.pixels(
            rng.uniform(-0.15, 0.15, 1), np.array([height_px / view.camera.fy * view.mount.height_m / 2])
        )
        if view.camera.contains(foot).all():
            _, (below,) = horizon.from_frame(foot)
            assert bands[0].level == 0 and bands[0].top_px <= below <= bands[0].top_px + bands[0].rows + 2


def test_the_query_mlp_is_bounded_fades_and_is_tied_to_its_calibration():
    mlp, view = (
        QueryMlp(resources.CONFIGS / "demo_query_mlp.onnx"),
        View(vessel.stated_camera(), vessel.STATED_MOUNT, Attitude()),
    )
    queries = Queries([RED] * 3, np.array([300, 300, 2.0]), np.array([0, 2.5, 0]))
    inside, abeam, alongside = np.degrees(mlp.correction(view, queries))
    assert inside == pytest.approx([-1.1, -0.6], abs=0.5)  # The true camera looks that much further to port, and down.
    assert [*abeam, *alongside] == pytest.approx([0] * 4, abs=1e-6)
    assert mlp.fits(view) and not mlp.fits(replace(view, mount=replace(view.mount, pitch_rad=0.06)))


def test_labels_cover_neither_each_other_nor_a_mark(monkeypatch):
    drawn = []
    monkeypatch.setattr(Label, "draw", lambda label, image, corner: drawn.append([*corner, *(corner + label.size)]))
    boxes = [(400 + 14 * index, 260, 408 + 14 * index, 275) for index in range(9)]
    marks = tuple(
        Detection(Mark(str(at), 0, 0, f"Förde Lighted Buoy {at[0]}"), Status.SEEN, 300, 0, box=at) for at in boxes
    )
    overlay.draw_overlay(np.zeros((540, 960, 3), np.uint8), FrameResult(0, "", marks, view_rad=(-0.5, 0.5)))
    everything = np.array([*drawn, *boxes])
    assert len(drawn) == 9 + 2
    assert not np.triu(box.overlap(everything[:, None], everything), 1).any()


def test_asking_for_a_gpu_and_getting_the_cpu_is_an_error(monkeypatch):
    path, session, asked = resources.MODELS / "horizon/refiner.onnx", onnxruntime.InferenceSession, []

    def falls_back(path, options, providers):
        asked.append(providers)
        return session(path, options, providers=["CPUExecutionProvider"])

    monkeypatch.setattr(onnxruntime, "InferenceSession", falls_back)
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["TensorrtExecutionProvider", "CUDAExecutionProvider"]
    )
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None, raising=False)
    assert Network(path, Runtime("auto")).provider == "CPUExecutionProvider"
    assert asked[0][0][0] == "CUDAExecutionProvider"
    with pytest.raises(InputError, match="cuda was asked for"):
        Network(path, Runtime("cuda"))


def test_a_model_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "model.yaml").write_text("format_version: 2")
    with pytest.raises(InputError, match="this release reads 1"):
        open_model(tmp_path, Runtime())


def test_a_bank_is_told_from_its_reflection_and_a_deck_from_the_water(model):
    view = view_of((640, 360), 70, 2)
    calm = replace(CLEAR_DAY, mirror=1.0, glassy=0.7, ripple=0.03, wave_contrast=0.02)
    bank = Prop(draw_bank(RandomGenerator(1), 200), 0.0, 80, 18)
    taken = Exposure(view).take(calm, [bank, Prop(draw_deck(RandomGenerator(1), 200), 0.0, 5, 0.8)])
    image = (taken.picture[..., ::-1].clip(0, 1) * 255).astype(np.uint8)
    found = associate(model, image, view, Queries([], np.empty(0), np.empty(0))).detections.segmentation.mask() == 1
    water = taken.segmentation == 1
    assert (found & water).sum() > 0.9 * (found | water).sum()


def test_a_small_buoy_is_an_obstacle_in_the_mask(model):
    view, one = view_of((960, 540), 70, 12), Queries([RED], np.array([300.0]), np.array([0.1]))
    image, truth = photograph(view, one)
    left, top, right, bottom = truth["red"].round().astype(int)
    mask = associate(model, image, view, one).detections.segmentation.mask()
    assert (mask[top:bottom, left:right] == 0).mean() > 0.7


def test_a_far_mark_that_an_error_of_tilt_lifts_above_the_horizon_is_named(model):
    view, one = view_of((960, 540), 70, 2), Queries([RED], np.array([180.0]), np.array([0.1]))
    image, _ = photograph(view, one)
    scores = [
        associate(model, image, replace(view, attitude=Attitude(0, math.radians(error_deg))), one).scores[0]
        for error_deg in (-1, 1)
    ]
    assert min(scores) > model.info.threshold
