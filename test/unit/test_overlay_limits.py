"""No CameraInfo and no result, however absurd, may crash the pipeline or the overlay."""

import math

import numpy as np
import pytest

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.results import Detection, FrameResult, Object, Status
from vision_chart_assoc.sensors.roles import Role

T0, HOME = 1_780_000_000.0, (43.0, -69.5)
MARKS = tuple(Mark(f"m{east_m}", *displace(*HOME, east_m, 200)) for east_m in range(-400, 401, 100))


def test_any_camera_info_gives_a_result_or_a_cause():
    rng, pipeline, outcomes = np.random.default_rng(2), Pipeline(VesselConfig(threads=1)), set()
    pipeline.inputs.mark_lists.put(MarkList("test", MARKS))
    for stamp_s in T0 + np.arange(80) / 10:
        info = types.camera_info_message(stamp_s, Camera(160, 90, 130, 130, 80, 45, (-0.1, 0.01, 0.001, 0.001, 0.01)))
        values, places = (
            (info.k, [[0], [4], [0, 4], [2], [5]]) if rng.random() < 0.5 else (info.d, [[0], [1], [2], [4]])
        )
        values[places[rng.integers(len(places))]] *= rng.choice([-1, 1, 1]) * 10 ** rng.normal(0, rng.choice([1, 10]))
        pipeline.receive(Role.CAMERA_INFO, info, stamp_s)
        pipeline.receive(Role.IMU, types.imu_message(stamp_s, Attitude()), stamp_s)
        pipeline.receive(Role.FIX, types.fix_message(stamp_s, *HOME), stamp_s)
        image = rng.integers(256, size=(90, 160, 3), dtype=np.uint8)
        result = pipeline.process(types.image_message(stamp_s, image), stamp_s)
        assert draw_overlay(image, result).shape == image.shape
        outcomes.add(result.reason[:20])
    assert outcomes == {"", "camera_info: invalid"}


@pytest.mark.parametrize("value", [math.nan, math.inf, -1e30, 3e9])
def test_what_lies_nowhere_near_the_picture_is_left_out(value):
    image = np.zeros((360, 640, 3), np.uint8)
    far = (value, value, value, value)
    detections = (
        Detection(MARKS[0], Status.UNSEEN, 200, 0.1, predicted=far[:2]),
        Detection(MARKS[1], Status.SEEN, 200, 0.1, predicted=far[:2], box=far),
    )
    result = FrameResult(1.0, detections=detections, obstacles=(Object(1, far, 0.9, 0.1),), view_rad=(0.0, 0.0))
    drawn = draw_overlay(image, result)
    assert drawn.any() and not drawn[40:200].any()
