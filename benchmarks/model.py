"""The model's figures on rendered frames that `vca eval` and `vca bench` do not give.

python benchmarks/model.py range [MODEL]
python benchmarks/model.py horizon [MODEL]
python benchmarks/model.py embedded embedded.onnx LABELLED_FOLDER
"""

import math
import sys
from dataclasses import replace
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

ERRORS = SensorSigmas.of(VesselConfig())
RANGES_M = np.geomspace(150, 1500, 11)


def identification_range(model_name: str = "horizon") -> None:
    """Where half of the 3 m buoys are named, in a 1080p frame 62 degrees wide and in that frame halved."""
    model, chance, named = open_model(model_name, ONE_CORE), RandomGenerator(7000), np.zeros((2, 60, len(RANGES_M)))
    view = View(Camera.from_field_of_view(1920, 1080, math.radians(62)), Mount(3.5), Attitude())
    for day in range(named.shape[1]):
        weather, sensor, exposure = random_weather(chance), random_sensor(chance), Exposure(view)
        coast = [replace(each, range_m=4000) for each in Scenery(chance).background(exposure.window)[0]]
        bearings = np.array(chance.sample(np.linspace(-0.48, 0.48, len(RANGES_M)).tolist(), len(RANGES_M)))
        marks = [complete(chance, Mark(str(each), 0, 0, kind="buoy")) for each in RANGES_M]
        buoys = [
            Prop(draw_mark(chance, mark, 100), -to, far, 3.0, mark=mark)
            for mark, far, to in zip(marks, RANGES_M, bearings, strict=True)
        ]
        taken = exposure.take(weather, coast + buoys)
        image, truth = (
            sensor.expose(chance, taken.picture, weather),
            {each.prop.mark.id: each.box for each in taken.marks},
        )
        queries = Queries(marks, RANGES_M, bearings + chance.gauss(0, math.radians(1)))
        for halved in (0, 1):
            own = replace(view, camera=view.camera.resized(1920 >> halved, 1080 >> halved))
            frame = cv2.resize(image, (own.camera.width, own.camera.height), interpolation=cv2.INTER_AREA)
            found = model.associate(frame, own, queries, project(own, queries), ERRORS)
            true = np.array([truth.get(mark.id, np.zeros(4)) for mark in marks])
            named[halved, day] = found.visible & (iou(found.boxes * 2**halved, true) >= 0.1)
    shares = np.minimum.accumulate(named.mean(axis=1), axis=1)
    full, half = (math.exp(np.interp(-0.5, -each, np.log(RANGES_M))) for each in shares)
    print(f"{full:.0f} m at full resolution, and {half:.0f} m halved: {full / half:.2f} times")


def horizon_error(model_name: str = "horizon") -> None:
    """In random scenes, with the attitude wrong by the usual amount."""
    model, scenery, errors_px, frames = open_model(model_name, ONE_CORE), Scenery(RandomGenerator(7001)), [], 400
    nothing = Queries([], np.empty(0), np.empty(0))
    for _ in range(frames):
        view = random_view(scenery.rng)
        wrong = (each + scenery.rng.gauss(0, ERRORS.tilt_rad) for each in vars(view.attitude).values())
        read = replace(view, attitude=Attitude(*wrong))
        found = model.associate(render_still(scenery, view).picture, read, nothing, project(read, nothing), ERRORS)
        if len(pixels := found.detections.segmentation.sea_horizon()):
            errors_px.append(abs(np.median(view.directions(pixels)[1])) * view.camera.fy)
    median, p95 = np.percentile(errors_px, [50, 95])
    print(f"Found in {len(errors_px)} of {frames} frames. Error: median {median:.2f} px, 95th percentile {p95:.2f}")


def embedded(path: str, labelled: str) -> None:
    network, folder, scenes = Network(Path(path), ONE_CORE), AtonFolder(Path(labelled), labelled=True), SceneCounts()
    for stem in folder.stems:
        image, truth = embedded_input(folder.image(stem)), folder.mask(folder.read(stem))
        scenes.add_mask(
            network(image)[0].argmax(axis=0), cv2.resize(truth, SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
        )
    print(
        f"{1000 / time_calls(lambda: network(image), 100).mean_ms:.0f} frames a second on one core; {scenes.scores()}"
    )


if __name__ == "__main__":
    {"range": identification_range, "horizon": horizon_error, "embedded": embedded}[sys.argv[1]](*sys.argv[2:])
