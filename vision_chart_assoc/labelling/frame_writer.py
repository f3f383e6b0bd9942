"""Writing one model-labelled frame, so that training never takes an unlabelled mark for background."""

from pathlib import Path

import numpy as np

from vision_chart_assoc.datasets.aton_writer import write_boxes, write_labels, write_sample
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.labelling.frame_cache import Entry
from vision_chart_assoc.tracking.noise import station_sd_m

_MARK_HEIGHT_M = 4
_SMALLEST_PX = 4


def write_frame(folder: Path, stem: str, image: np.ndarray, entry: Entry, boxes: dict[str, np.ndarray]) -> list[str]:
    """A mark that may be in the frame and has no label is not among the queries. Returns the ids of those that are."""
    measurements = entry.measurements
    observation = measurements.at
    queries = measurements.queries
    height, width = image.shape[:2]
    labelled = np.array([mark.id in boxes for mark in queries.marks], bool)
    position_sd_m = np.hypot([station_sd_m(mark) for mark in queries.marks], 3)
    reach_rad = 3 * position_sd_m / np.maximum(queries.range_m, 1) + 0.01
    azimuth_rad = observation.view.attitude.heading_rad - queries.bearing_rad
    doubtful = ~labelled & queries.physical() & (measurements.inside_rad(azimuth_rad) > -reach_rad)

    asked = queries.take(np.flatnonzero(~doubtful & queries.physical()))
    write_sample(folder, stem, image, observation.view.attitude, (observation.lat, observation.lon), asked)
    labels = {row: boxes[mark.id] for row, mark in enumerate(asked.marks) if mark.id in boxes}
    write_labels(folder, stem, (width, height), labels)

    ignored = _possible_marks(entry, doubtful, azimuth_rad[doubtful], reach_rad[doubtful])
    on_a_label = (box.iou(ignored[:, None], np.array(list(boxes.values()))) > 0.1).any(axis=1)
    ignored = box.clip_to_frame(ignored[~on_a_label], width, height)
    write_boxes(folder, "ignore", stem, (width, height), ((0, edges) for edges in ignored))
    return [mark.id for mark in asked.marks]


def _possible_marks(entry: Entry, doubtful: np.ndarray, azimuth_rad: np.ndarray, reach_rad: np.ndarray) -> np.ndarray:
    """Boxes round the objects near a doubtful mark, the tracks that have no name, and each doubtful mark's place."""
    measurements = entry.measurements
    camera = measurements.at.view.camera
    near = np.cos(measurements.azimuth_rad[:, None] - azimuth_rad) > np.cos(np.minimum(reach_rad, 1))
    objects = measurements.objects.boxes[near.any(axis=1) & ~measurements.is_craft]

    height_px = _MARK_HEIGHT_M * camera.fy / np.maximum(measurements.queries.range_m[doubtful], 10)
    width_px = 2 * reach_rad * camera.fx
    feet = measurements.prior.pixels[doubtful]
    places = box.from_centres(feet - np.outer(height_px, (0, 0.5)), np.column_stack([width_px, height_px]))
    visible = np.isfinite(feet).all(axis=1) & (height_px > _SMALLEST_PX)
    return np.concatenate([objects, entry.unnamed, places[visible]])
