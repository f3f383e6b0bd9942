"""Sets what `vca calibrate` and `vca adapt` made of simulated voyages against the simulator's truth.

python benchmarks/self_fitting.py calibration SEED SECONDS calibrated.yaml
python benchmarks/self_fitting.py labels BAG LABELS
"""

import math
import sys
from collections import Counter
from dataclasses import replace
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


def calibration_errors(voyage: Voyage, config_path: Path) -> dict[str, object]:
    """The sensors' mean errors over the voyage count as part of the mount, and nothing else is wrong with them."""
    settings, lens = load_config(config_path).cameras["front"], vessel.true_camera(*voyage.plan.size)
    camera, mount = configured_camera(settings, *voyage.plan.size), Mounts("").camera("", settings)[0]
    times_s, motion, true = np.arange(1, voyage.plan.seconds), voyage.motion, vessel.TRUE_MOUNT
    bias = np.mean([motion.drift(time_s, motion.attitude(time_s)) for time_s in times_s], axis=0)
    angles = np.subtract(
        (mount.roll_rad, mount.pitch_rad, mount.yaw_rad), (true.roll_rad, true.pitch_rad, true.yaw_rad)
    )
    query_mlp, misses = QueryMlp(settings.query_mlp), []
    for time_s in times_s:
        attitude = motion.attitude(time_s)
        queries = Queries.towards(voyage.marks.marks, *voyage.position(time_s, true), attitude.heading_rad)
        pixels = project(View(lens, true, attitude), queries).pixels
        rows = np.flatnonzero(lens.contains(pixels) & (queries.range_m < 1000))
        read = Attitude(*np.add(list(vars(attitude).values()), bias))
        queries = replace(queries, bearing_rad=queries.bearing_rad + bias[2]).take(rows)
        misses.append(project(View(camera, mount, read), queries, query_mlp).pixels - pixels[rows])
    return {
        "focal length": camera.fx / lens.fx - 1,
        "roll, pitch, yaw (degrees)": np.degrees(angles + bias * (1, 1, -1)).round(2).tolist(),
        "height (m)": mount.height_m - true.height_m,
        "clock_offset_s": settings.clock_offset_s,
        "waterline": PixelErrors.of(np.concatenate(misses)),
    }


def label_quality(bag: Path, labels: Path) -> dict[str, float]:
    """A label is right if it has an IoU of 0.5 with its own mark. Coverage is of the visible marks in those frames."""
    truth = recorded_truth(bag)
    counts = Counter()
    for split in ("train", "val"):
        folder = AtonFolder(labels / split, labelled=True)
        for stem, frame in read_index(folder.path).items():
            true, found = truth[frame["stamp"]], folder.read(stem).labels
            boxes = {each.mark.id: np.array(each.box) for each in true.marks}
            ids = {frame["chart_ids"][int(row)]: edges for row, edges in found.items()}
            for mark_id, edges in ids.items():
                kind = "followed" if mark_id in frame["followed"] else "detected"
                counts[kind] += 1
                counts[f"{kind} right"] += bool(iou(edges, boxes.get(mark_id, np.zeros(4))) >= 0.5)
            for each in true.nameable:
                if each.mark.id not in ids or each.mark.id in frame["followed"]:
                    for size in ("missed", "missed large")[: 1 + (each.box[3] - each.box[1] >= 10)]:
                        counts[size] += 1
                        counts[f"{size} covered"] += each.mark.id in ids
    total = counts["detected"] + counts["followed"]
    return {
        "labels": total,
        "right": (counts["detected right"] + counts["followed right"]) / total,
        "followed labels": counts["followed"],
        "followed right": counts["followed right"] / (counts["followed"] or math.nan),
        "missed marks covered": counts["missed covered"] / counts["missed"],
        "from 10 px": counts["missed large covered"] / counts["missed large"],
    }


if __name__ == "__main__":
    if sys.argv[1] == "calibration":
        figures = calibration_errors(Voyage(Plan(float(sys.argv[3]), int(sys.argv[2]))), Path(sys.argv[4]))
    else:
        figures = label_quality(Path(sys.argv[2]), Path(sys.argv[3]))
    for name, value in figures.items():
        print(f"{name:<28} {value:.4g}" if isinstance(value, float) else f"{name:<28} {value}")
