"""Simulated voyages with a detector that reads the world's geometry, to try tracking with no rendering."""

import heapq
import math
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.detection.bands import plan_bands
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.detector import Detections
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.geodesy import displace, east_north, turn_to_east_north
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.photograph import Exposure
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.voyage import FRAMES, Plan, Voyage
from vision_chart_assoc.simulation.voyages.world import World

ROLES = {
    "/imu": Role.IMU,
    "/heading": Role.HEADING,
    "/fix": Role.FIX,
    "/camera_info": Role.CAMERA_INFO,
    "/chart/buoys": Role.MARKS,
}
DAY, FOG, NIGHT, BLINDED = (200, 90), (180, 178), (30, 8), (255, 255)
"""The greys of the sky and of the water."""
COVERED = (8, 8)
WIDTH, HEIGHT = 960, 540


class Sailing:
    """`times_s`, `truths`, `craft_bearings`, `results` and `faults` each get one entry for each frame that arrives."""

    def __init__(self, *faults, seconds=40, seed=14, rate_hz=2, tracking=None):
        self.voyage = Voyage(Plan(seconds, seed, rate_hz, faults=Faults.parse(faults)))
        self.rng = np.random.default_rng(0)
        config = load_config("demo")
        self.pipeline = Pipeline(replace(config, threads=1, tracking=replace(config.tracking, **tracking or {})))
        self.pipeline.model._detector.find = self._find
        self.greys, self.surface = DAY, Surface.WATER
        self.sees_craft = False
        self.change = lambda time_s, props: props
        self.before_frame = lambda time_s: None
        self.delay_s = lambda time_s: 0.0
        """Of a frame's arrival. With an infinite one it is lost."""
        self.times_s, self.truths, self.craft_bearings, self.results, self.faults = [], [], [], [], []

    def stop(self):
        """The vessel stays where it starts, and still rolls and yaws."""
        motion = self.voyage.motion
        for values in (motion._east_m, motion._north_m, motion._heading_rad):
            values[:] = values[0]

    def buoy(self, mark_id, forward_m, port_m, colour="red"):
        """Placed from where the vessel starts."""
        offset = turn_to_east_north(forward_m, port_m, self.voyage.motion.attitude(0).heading_rad)
        return Mark(mark_id, *displace(*self.voyage.origin, *offset), mark_id, "buoy", "pillar", (colour,))

    def chart(self, marks):
        """Changes the chart, and not the water."""
        self.voyage.marks = MarkList("test", tuple(marks))

    def lay(self, marks):
        """Replaces the channel, in the water and on the chart."""
        self.chart(marks)
        places = east_north(*self.voyage.origin, *np.transpose([each.position for each in marks]))
        track = np.linspace((0, 0), (0, 100), 20)  # It only places the craft, and must have a direction.
        self.voyage.world = World(RandomGenerator(0), marks, places, track, 1.0, Faults())

    def sail(self, until_s=math.inf):
        """From the start. To sail again is to loop the bag."""
        for now_s, topic, message, time_s in self._arrivals():
            if topic in ROLES:
                self.pipeline.receive(ROLES[topic], message, now_s)
            elif topic == FRAMES:
                if time_s > until_s:
                    break
                self.before_frame(time_s)
                frame = types.image_message(0, self._look(time_s))
                frame.header = message.header
                step = self.pipeline.step(frame, now_s)
                self.times_s.append(time_s)
                self.results.append(step.result)
                self.faults.append({each.fault for each in self.pipeline.findings(now_s)})
                self.workings = step.workings
        return self

    def during(self, entries, start_s, end_s=math.inf):
        """Those of a list with one for each frame. There is at least one, so that no test passes for want of frames."""
        chosen = [each for time_s, each in zip(self.times_s, entries, strict=True) if start_s <= time_s < end_s]
        assert chosen, f"no frame from {start_s} s to {end_s} s"
        return chosen

    def between(self, start_s, end_s=math.inf):
        return self.during(self.results, start_s, end_s)

    def verdicts(self, start_s=0, end_s=math.inf):
        return {result.check.agreement for result in self.between(start_s, end_s)}

    def ever_found(self, start_s=0, end_s=math.inf):
        return set.union(*self.during(self.faults, start_s, end_s))

    def always_found(self, start_s=0, end_s=math.inf):
        return set.intersection(*self.during(self.faults, start_s, end_s))

    def recall(self, start_s=0, end_s=math.inf):
        """Of the marks that are 10 pixels tall or more."""
        frames = zip(self.between(start_s, end_s), self.during(self.truths, start_s, end_s), strict=True)
        return np.mean(
            [
                mark_id in result.boxes
                for result, truth in frames
                for mark_id, at in truth.items()
                if box.sizes(at)[1] >= 10
            ]
        )

    @property
    def wrong_names(self):
        return [
            mark_id
            for result, truth in zip(self.results, self.truths, strict=True)
            for mark_id, at in result.boxes.items()
            if box.iou(np.array(at), truth.get(mark_id, np.zeros(4))) < 0.1
        ]

    @property
    def wrong_share(self):
        return len(self.wrong_names) / max(1, sum(len(result.seen) for result in self.results))

    def alerts(self, status):
        return {each.mark.id: each for result in self.results for each in result.reports if each.status is status}

    def _arrivals(self):
        """The time of arrival, the topic, the message and, for a frame, the time into the voyage."""
        frame_times = self.voyage.frame_times()
        times_s = iter(frame_times)
        delayed = []
        # Each message is made only when it is due, so that `before_frame` can change what the sensors say next.
        for topic, now_s, message in self.voyage.messages([(np.zeros(1, np.uint8), ())] * len(frame_times)):
            while delayed and delayed[0][0] <= now_s:
                yield heapq.heappop(delayed)
            time_s = next(times_s) if topic == FRAMES else None
            delay_s = self.delay_s(time_s) if topic == FRAMES else 0.0
            if not delay_s:
                yield now_s, topic, message, time_s
            elif math.isfinite(delay_s):
                heapq.heappush(delayed, (now_s + delay_s, topic, message, time_s))

    def _look(self, time_s):
        faults = self.voyage.plan.faults
        is_covered = faults.lens_covered and faults.active_at(time_s)
        self._is_mirrored = faults.mirrored and faults.active_at(time_s)
        attitude = self.voyage.motion.attitude(time_s)
        view = View(vessel.true_camera(), vessel.TRUE_MOUNT, attitude)
        props = self.voyage.world.props(Exposure(view).window, self.voyage._place(time_s, view.mount), attitude, time_s)
        if is_covered:
            props = []

        truth, boxes, evidence, craft_bearings = {}, [], [], []
        for prop, at in self._boxes(view, self.change(time_s, [each for each in props if each.mark])):
            looks = [4 if name in prop.mark.colours else -4 for name in ("red", "green", "yellow", "black", "white")]
            truth[prop.mark.id] = at
            boxes.append(at)
            evidence.append([1, 4, 1, *looks, 0, -4 if prop.lift_m else 4, -4, -4])
        self._mark_count = len(boxes)
        for prop, at in self._boxes(view, [each for each in props if each.craft and self.sees_craft]):
            craft_bearings.append(float(wrap(attitude.heading_rad - prop.azimuth_rad)))
            boxes.append(at)
            evidence.append(4 * np.eye(Evidence.COLUMNS)[Evidence.PROPOSER])
        self.truths.append(truth)
        self.craft_bearings.append(craft_bearings)
        self._found = np.reshape(boxes, (-1, 4)), np.reshape(evidence, (-1, Evidence.COLUMNS))
        self._horizon, _ = plan_bands(view, 0.01)
        return self._picture(*(COVERED if is_covered else self.greys))

    def _boxes(self, view, props):
        """Each prop that would be detected, with its box."""
        for prop in props:
            slopes = (view.mount.height_m - prop.lift_m - np.array([0, prop.height_m])) / prop.range_m
            ends = view.pixels(np.full(2, view.attitude.heading_rad - prop.azimuth_rad), slopes)
            ends += self.rng.normal(0, 0.4, (2, 2))
            if self._is_mirrored:
                ends[:, 0] = WIDTH - ends[:, 0]
            height_px = np.hypot(*(ends[0] - ends[1]))
            if view.camera.contains(ends).all() and height_px > 7:
                yield prop, box.from_centres(ends.mean(axis=0), np.array([0.5, 1]) * height_px)

    def _picture(self, sky, water):
        line = np.column_stack(self._horizon.to_frame(np.array([-200.0, 1200]), np.zeros(2)))
        image = np.full((HEIGHT, WIDTH, 3), water, np.uint8)
        cv2.fillPoly(image, [np.array([*line, (1200, -900), (-200, -900)], np.int32)], (sky,) * 3)
        # Sensor noise, without which a still picture would count as frozen.
        noise = self.rng.integers(256, size=(8, 3))
        image[0, :8] = noise % 4 + sky if (sky, water) == COVERED else noise
        return cv2.flip(image, 1) if self._is_mirrored else image

    def _find(self, image, view, *_):
        segmentation = SimpleNamespace(
            horizon=self._horizon,
            margin_px=10,
            sea_horizon=lambda: np.empty((0, 2)),
            at=lambda pixels: np.broadcast_to(np.eye(4)[self.surface], (*pixels.shape[:2], 4)),
        )
        return Detections(
            Candidates.describe(view, self._horizon.tilt_rad, *self._found), self._mark_count, segmentation
        )
