"""Sets what `vca calibrate` and `vca adapt` made of simulated voyages against the simulator's truth.

python benchmarks/self_fitting.py calibration SEED SECONDS calibrated.yaml
python benchmarks/self_fitting.py labels BAG LABELS
"""

import math
import sys
from collections import Counter
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.datasets.frame_folder import read_index
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.recordings.truth import recorded_truth
from vision_chart_assoc.sensors.camera_info import configured_camera
from vision_chart_assoc.sensors.mounts import Mounts
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage

LARGE_PX = 10


def calibration_errors(voyage: Voyage, config_path: Path) -> dict[str, object]:
    """The sensors' mean errors over the voyage count as part of the mount, and nothing else is wrong with them."""
    settings = load_config(config_path).cameras["front"]
    camera = configured_camera(settings, *voyage.plan.size)
    mount, _ = Mounts("").camera("", settings)
    query_mlp = QueryMlp(settings.query_mlp)
    lens = vessel.true_camera(*voyage.plan.size)
    true = vessel.TRUE_MOUNT
    motion = voyage.motion
    times_s = np.arange(1, voyage.plan.seconds)
    bias = Attitude(*np.mean([motion.drift(time_s, motion.attitude(time_s)) for time_s in times_s], axis=0))
    angle_errors_rad = (
        mount.roll_rad - true.roll_rad + bias.roll_rad,
        mount.pitch_rad - true.pitch_rad + bias.pitch_rad,
        mount.yaw_rad - true.yaw_rad - bias.heading_rad,  # Yaw runs anticlockwise, and heading clockwise.
    )
    offsets_px = []
    for time_s in times_s:
        attitude = motion.attitude(time_s)
        queries = Queries.towards(voyage.marks.marks, *voyage.position(time_s, true), attitude.heading_rad)
        pixels = project(View(lens, true, attitude), queries).pixels
        rows = np.flatnonzero(lens.contains(pixels) & (queries.range_m < 1000))
        read = Attitude(*np.add(astuple(attitude), astuple(bias)))
        queries = replace(queries, bearing_rad=queries.bearing_rad + bias.heading_rad).take(rows)
        offsets_px.append(project(View(camera, mount, read), queries, query_mlp).pixels - pixels[rows])
    return {
        "focal length": camera.fx / lens.fx - 1,
        "roll, pitch, yaw (degrees)": np.degrees(angle_errors_rad).round(2).tolist(),
        "height (m)": mount.height_m - true.height_m,
        "clock_offset_s": settings.clock_offset_s,
        "waterline": PixelErrors.of(np.concatenate(offsets_px)),
    }


def label_quality(bag: Path, labels: Path) -> dict[str, float]:
    """A label is right if it has an IoU of 0.5 with its own mark. Coverage is of the visible marks in those frames."""
    truth = recorded_truth(bag)
    counts = Counter()
    for split in ("train", "val"):
        folder = AtonFolder(labels / split, labelled=True)
        for stem, frame in read_index(folder.path).items():
            true = truth[frame["stamp"]]
            true_boxes = {each.mark.id: np.array(each.box) for each in true.marks}
            labelled = {frame["chart_ids"][int(row)]: edges for row, edges in folder.read(stem).labels.items()}
            for mark_id, edges in labelled.items():
                kind = "followed" if mark_id in frame["followed"] else "detected"
                counts[kind] += 1
                counts[f"{kind} right"] += bool(iou(edges, true_boxes.get(mark_id, np.zeros(4))) >= 0.5)
            for each in true.nameable:
                covered = each.mark.id in labelled
                if covered and each.mark.id not in frame["followed"]:
                    continue
                counts["missed"] += 1
                counts["missed covered"] += covered
                if each.height_px >= LARGE_PX:
                    counts["missed large"] += 1
                    counts["missed large covered"] += covered
    total = counts["detected"] + counts["followed"]
    return {
        "labels": total,
        "right": (counts["detected right"] + counts["followed right"]) / total,
        "followed labels": counts["followed"],
        "followed right": counts["followed right"] / (counts["followed"] or math.nan),
        "missed marks covered": counts["missed covered"] / counts["missed"],
        f"from {LARGE_PX} px": counts["missed large covered"] / counts["missed large"],
    }


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "calibration":
        seed, seconds, config_path = arguments
        figures = calibration_errors(Voyage(Plan(float(seconds), int(seed))), Path(config_path))
    else:
        figures = label_quality(*map(Path, arguments))
    for name, value in figures.items():
        print(f"{name:<28} {value:.4g}" if isinstance(value, float) else f"{name:<28} {value}")
