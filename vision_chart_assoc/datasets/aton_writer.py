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
    columns = zip(queries.range_m, np.degrees(queries.bearing_rad), queries.marks, strict=True)
    rows = [(id_, range_m, bearing_deg, *mark.position) for id_, (range_m, bearing_deg, mark) in enumerate(columns)]
    write_rows(folder, "queries", stem, rows)
    write_rows(folder, "imu", stem, [(*attitude.to_aton(), *position)])


def write_labels(folder: Path, stem: str, size: tuple[int, int], boxes: Mapping[int, np.ndarray]) -> None:
    """`boxes` are in pixels, by query id."""
    write_boxes(folder, "labels", stem, size, boxes.items())


def write_boxes(
    folder: Path, table: str, stem: str, size: tuple[int, int], rows: Iterable[tuple[int, np.ndarray]]
) -> None:
    """Each row is a query id or a class, and a box in pixels."""
    shares = [(key, *box.centres(edges) / size, *box.sizes(edges) / size) for key, edges in rows]
    write_rows(folder, table, stem, shares)


def write_picture(folder: Path, kind: str, stem: str, image: np.ndarray) -> None:
    (folder / kind).mkdir(parents=True, exist_ok=True)
    _, png = cv2.imencode(".png", image)
    (folder / kind / f"{stem}.png").write_bytes(png.tobytes())


def write_rows(folder: Path, table: str, stem: str, rows: Iterable[Iterable[float]]) -> None:
    lines = (" ".join(f"{value:.10g}" for value in row) + "\n" for row in rows)
    write_text(folder / table / f"{stem}.txt", "".join(lines))
