"""Writing samples in the ATON layout."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.util.files import write_text


def write_sample(
    folder: Path, stem: str, image: np.ndarray, attitude: Attitude, position: tuple[float, float], queries: Queries
) -> None:
    write_picture(folder, "images", stem, image)
    rows = zip(queries.range_m, np.degrees(queries.bearing_rad), queries.marks, strict=True)
    write_rows(
        folder,
        "queries",
        stem,
        ((id_, range_m, bearing, *mark.position) for id_, (range_m, bearing, mark) in enumerate(rows)),
    )
    write_rows(folder, "imu", stem, [(*attitude.to_aton(), *position)])


def write_labels(folder: Path, stem: str, size: tuple[int, int], boxes: Mapping[int, np.ndarray]) -> None:
    """`boxes` are in pixels, by query id."""
    write_boxes(folder, "labels", stem, size, boxes.items())


def write_boxes(
    folder: Path, table: str, stem: str, size: tuple[int, int], rows: Iterable[tuple[int, np.ndarray]]
) -> None:
    write_rows(folder, table, stem, ((first, *box.centres(at) / size, *box.sizes(at) / size) for first, at in rows))


def write_picture(folder: Path, kind: str, stem: str, image: np.ndarray) -> None:
    (folder / kind).mkdir(parents=True, exist_ok=True)
    (folder / kind / f"{stem}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())


def write_rows(folder: Path, table: str, stem: str, rows: Iterable[Iterable[float]]) -> None:
    write_text(
        folder / table / f"{stem}.txt", "".join(" ".join(f"{value:.10g}" for value in row) + "\n" for row in rows)
    )
