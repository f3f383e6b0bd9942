"""Simulated voyages as a data set in the ATON layout."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vision_chart_assoc.association.paper_model import is_aton_query
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton_writer import write_boxes, write_labels, write_picture, write_rows, write_sample
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.detection.segmentation import OBSTACLE
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
from vision_chart_assoc.util.files import new_folder, write_text


def write_data_set(plan: Plan, chart: Sequence[Mark], voyages: int, path: Path) -> None:
    """No voyage is in two splits. A seventh of them are for validation, and as many for testing."""
    held = max(1, voyages // 7)
    splits = ["train"] * (voyages - 2 * held) + ["val"] * held + ["test"] * held
    with new_folder(path) as folder:
        for number, split in enumerate(tqdm(splits, "Rendering", unit="voyage", disable=None, leave=False)):
            voyage = Voyage(replace(plan, seed=plan.seed * 10_000 + number), chart)
            for tick in range(math.ceil(plan.seconds * plan.rate_hz)):
                _write_frame(voyage, tick / plan.rate_hz, folder / split, f"{number:03}_{tick:05}")
        write_text(folder / "dataset.yaml", "train: train\nval: val\ntest: test\n")


def _write_frame(voyage: Voyage, time_s: float, folder: Path, stem: str) -> None:
    taken = voyage.photograph(time_s)
    attitude = voyage.motion.measured_attitude(time_s)
    position = voyage.position(time_s, vessel.TRUE_MOUNT, voyage.motion.fix_error(time_s))
    queries = Queries.towards(
        [mark for mark in voyage.marks.marks if not mark.virtual], *position, attitude.heading_rad
    )
    queries = queries.take(np.flatnonzero(is_aton_query(queries.range_m, queries.bearing_rad)))
    boxes = {each.prop.mark.id: each.box for each in taken.marks if each.prop.mark and each.visible}
    write_sample(folder, stem, taken.picture, attitude, position, queries)
    mask = np.where(taken.segmentation == Surface.CRAFT, np.uint8(OBSTACLE), taken.segmentation)
    write_picture(folder, "masks", stem, mask)
    afloat = [(0, each.box) for each in (*taken.marks, *taken.craft) if each.shows]
    write_boxes(folder, "obstacles", stem, voyage.plan.size, afloat)
    labels = {row: boxes[mark.id] for row, mark in enumerate(queries.marks) if mark.id in boxes}
    write_labels(folder, stem, voyage.plan.size, labels)
    # The layout knows only a level pinhole, so this is the nearest such camera to the one that the owner states.
    camera = vessel.stated_camera(*voyage.plan.size)
    mount = vessel.STATED_MOUNT
    horizon_row = camera.cy - camera.fy * math.tan(mount.pitch_rad)
    write_rows(folder, "cameras", stem, [(camera.fx, camera.fy, camera.cx, horizon_row, mount.height_m)])
