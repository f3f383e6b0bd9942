"""The model's figures on rendered frames that `vca eval` and `vca bench` do not give.

python benchmarks/model.py range [MODEL]
python benchmarks/model.py horizon [MODEL]
python benchmarks/model.py embedded embedded.onnx LABELLED_FOLDER
"""

import math
import sys
from dataclasses import astuple, replace
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.evaluation.benchmark import time_calls
from vision_chart_assoc.evaluation.metrics import boxes_in_order
from vision_chart_assoc.evaluation.scene_metrics import SceneCounts
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.runtime import ONE_CORE, Network
from vision_chart_assoc.learning.horizon.embedded import SIZE, embedded_input
from vision_chart_assoc.simulation.objects.marks import complete, draw_mark
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop
from vision_chart_assoc.simulation.rendering.photograph import Exposure
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.rendering.weather import random_weather
from vision_chart_assoc.simulation.stills.frames import random_view, render_still
from vision_chart_assoc.simulation.stills.scenery import Scenery

SIGMAS = SensorSigmas.of(VesselConfig())
RANGES_M = np.geomspace(150, 1500, 11)
DAYS = 60


def identification_range(model_name: str = "horizon") -> None:
    """Where half of the 3 m buoys are named, in a 1080p frame 62 degrees wide and in that frame halved."""
    model = open_model(model_name, ONE_CORE)
    rng = RandomGenerator(7000)
    view = View(Camera.from_field_of_view(1920, 1080, math.radians(62)), Mount(3.5), Attitude())
    named_by_shrink = {1: [], 2: []}
    for _ in range(DAYS):
        image, queries, true_boxes = buoys_at_every_range(rng, view)
        for shrink, named in named_by_shrink.items():
            size = view.camera.width // shrink, view.camera.height // shrink
            shrunk = replace(view, camera=view.camera.resized(*size))
            frame = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
            found = model.associate(frame, shrunk, queries, project(shrunk, queries), SIGMAS)
            named.append(found.visible & (iou(found.boxes * shrink, true_boxes) >= 0.1))
    full, half = map(range_of_half_named, named_by_shrink.values())
    print(f"{full:.0f} m at full resolution, and {half:.0f} m halved: {full / half:.2f} times")


def buoys_at_every_range(rng: RandomGenerator, view: View) -> tuple[np.ndarray, Queries, np.ndarray]:
    """The picture, the queries with a heading error, and the true boxes."""
    weather = random_weather(rng)
    sensor = random_sensor(rng)
    exposure = Exposure(view)
    background, _ = Scenery(rng).background(exposure.window)
    coast = [replace(prop, range_m=4000) for prop in background]
    bearings_rad = np.array(rng.sample(np.linspace(-0.48, 0.48, len(RANGES_M)).tolist(), len(RANGES_M)))
    marks = [complete(rng, Mark(str(range_m), 0, 0, kind="buoy")) for range_m in RANGES_M]
    buoys = [
        Prop(draw_mark(rng, mark, 100), -bearing_rad, range_m, 3.0, mark=mark)
        for mark, range_m, bearing_rad in zip(marks, RANGES_M, bearings_rad, strict=True)
    ]
    taken = exposure.take(weather, coast + buoys)
    image = sensor.expose(rng, taken.picture, weather)
    queries = Queries(marks, RANGES_M, bearings_rad + rng.gauss(0, math.radians(1)))
    boxes = {each.prop.mark.id: each.box for each in taken.marks}
    return image, queries, boxes_in_order(boxes, (mark.id for mark in marks))


def range_of_half_named(named: list[np.ndarray]) -> float:
    """From whether the buoy at each range was named, on each day."""
    falling_shares = np.minimum.accumulate(np.mean(named, axis=0))
    return math.exp(np.interp(-0.5, -falling_shares, np.log(RANGES_M)))


def horizon_error(model_name: str = "horizon") -> None:
    """In random scenes, with the attitude wrong by the usual amount."""
    model = open_model(model_name, ONE_CORE)
    rng = RandomGenerator(7001)
    scenery = Scenery(rng)
    nothing = Queries([], np.empty(0), np.empty(0))
    frames = 400
    errors_px = []
    for _ in range(frames):
        view = random_view(rng)
        wrong_rad = (angle_rad + rng.gauss(0, SIGMAS.tilt_rad) for angle_rad in astuple(view.attitude))
        read = replace(view, attitude=Attitude(*wrong_rad))
        found = model.associate(render_still(scenery, view).picture, read, nothing, project(read, nothing), SIGMAS)
        pixels = found.detections.segmentation.sea_horizon()
        if len(pixels):
            _, slopes = view.directions(pixels)
            errors_px.append(abs(np.median(slopes)) * view.camera.fy)
    median, p95 = np.percentile(errors_px, [50, 95])
    print(f"Found in {len(errors_px)} of {frames} frames. Error: median {median:.2f} px, 95th percentile {p95:.2f}")


def embedded(path: str, labelled: str) -> None:
    network = Network(Path(path), ONE_CORE)
    folder = AtonFolder(Path(labelled), labelled=True)
    scenes = SceneCounts()
    for stem in folder.stems:
        image = embedded_input(folder.image(stem))
        true_mask = cv2.resize(folder.mask(folder.read(stem)), SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
        scenes.add_mask(network(image)[0].argmax(axis=0), true_mask)
    rate_hz = 1000 / time_calls(lambda: network(image), 100).mean_ms
    print(f"{rate_hz:.0f} frames a second on one core; {scenes.scores()}")


if __name__ == "__main__":
    commands = {"range": identification_range, "horizon": horizon_error, "embedded": embedded}
    command, *arguments = sys.argv[1:]
    commands[command](*arguments)
