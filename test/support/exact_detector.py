"""Simulated voyages with a detector that reads the world's geometry, to try tracking with no rendering."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.detection.bands import plan_bands
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.detector import Detections
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation.rendering.photograph import Exposure
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.voyage import FRAMES, Plan, Voyage

ROLES = {"/imu": Role.IMU, "/fix": Role.FIX, "/camera_info": Role.CAMERA_INFO, "/chart/buoys": Role.MARKS}
DAY, FOG, NIGHT, BLINDED = (200, 90), (180, 178), (30, 8), (255, 255)
"""The greys of the sky and of the water."""


class Sailing:
    def __init__(self, *faults, seconds=40, seed=14, tracking=None):
        self.voyage, self.rng = Voyage(Plan(seconds, seed, 2, faults=Faults.parse(faults))), np.random.default_rng(0)
        config = load_config("demo")
        self.pipeline = Pipeline(replace(config, threads=1, tracking=replace(config.tracking, **tracking or {})))
        self.pipeline.model._detector.find = self._find
        self.greys, self.surface = DAY, Surface.WATER
        self.change = lambda time_s, props: props
        self.before_frame = lambda time_s: None
        self.truths, self.results = [], []

    def sail(self):
        times_s = iter(self.voyage.frame_times())
        for topic, now_s, message in self.voyage.messages(
            [(np.zeros(1, np.uint8), ())] * len(self.voyage.frame_times())
        ):
            if topic in ROLES:
                self.pipeline.receive(ROLES[topic], message, now_s)
            elif topic == FRAMES:
                self.before_frame(time_s := next(times_s))
                frame = types.image_message(0, self._look(time_s))
                frame.header = message.header
                step = self.pipeline.step(frame, now_s)
                self.results.append(step.result)
                self.workings = step.workings
        return self

    @property
    def wrong_names(self):
        return [
            mark_id
            for result, truth in zip(self.results, self.truths, strict=True)
            for mark_id, at in result.boxes.items()
            if box.iou(np.array(at), truth.get(mark_id, np.zeros(4))) < 0.1
        ]

    def alerts(self, status):
        return {each.mark.id: each for result in self.results for each in result.reports if each.status is status}

    def _look(self, time_s):
        attitude = self.voyage.motion.attitude(time_s)
        view = View(vessel.true_camera(), vessel.TRUE_MOUNT, attitude)
        props = self.voyage.world.props(Exposure(view).window, self.voyage._place(time_s, view.mount), attitude, time_s)
        found = {}
        for prop in self.change(time_s, [each for each in props if each.mark]):
            slopes = (view.mount.height_m - prop.lift_m - np.array([0, prop.height_m])) / prop.range_m
            ends = view.pixels(np.full(2, attitude.heading_rad - prop.azimuth_rad), slopes) + self.rng.normal(
                0, 0.4, (2, 2)
            )
            if view.camera.contains(ends).all() and (height_px := np.hypot(*(ends[0] - ends[1]))) > 7:
                looks = [
                    4 if name in prop.mark.colours else -4 for name in ("red", "green", "yellow", "black", "white")
                ]
                found[prop.mark.id] = (
                    box.from_centres(ends.mean(axis=0), np.array([0.5, 1]) * height_px),
                    [1, 4, 1, *looks, 0, -4 if prop.lift_m else 4, -4, -4],
                )
        self.truths.append({key: at for key, (at, _) in found.items()})
        self._found = [
            np.reshape([each[part] for each in found.values()], (-1, width))
            for part, width in ((0, 4), (1, Evidence.COLUMNS))
        ]
        self._horizon, _ = plan_bands(view, 0.01)
        line = np.column_stack(self._horizon.to_frame(np.array([-200.0, 1200]), np.zeros(2)))
        image = np.full((540, 960, 3), self.greys[1], np.uint8)
        cv2.fillPoly(image, [np.array([*line, (1200, -900), (-200, -900)], np.int32)], (self.greys[0],) * 3)
        image[0, :8] = self.rng.integers(256, size=(8, 3))
        return image

    def _find(self, image, view, *_):
        segmentation = SimpleNamespace(
            horizon=self._horizon,
            margin_px=10,
            sea_horizon=lambda: np.empty((0, 2)),
            at=lambda pixels: np.broadcast_to(np.eye(4)[self.surface], (*pixels.shape[:2], 4)),
        )
        return Detections(
            Candidates.describe(view, self._horizon.tilt_rad, *self._found), len(self._found[0]), segmentation
        )
