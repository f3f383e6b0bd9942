"""Folders in the layout of the ATON data set: images, queries, imu, and several optional parts."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.loader import config_for
from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.boxes import from_centres
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.sensors.camera_info import configured_camera
from vision_chart_assoc.sensors.images import LARGEST_PX
from vision_chart_assoc.sensors.mounts import Mounts
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.text import read_text
from vision_chart_assoc.util.yaml_files import read_yaml

_COLUMNS = {
    "queries": "id distance_m bearing_deg lat lon",
    "labels": "query_id cx cy w h",
    "imu": "roll pitch heading",
    "cameras": "fx fy cx cy height_m",
    "obstacles": "class cx cy w h",
    "ignore": "class cx cy w h",
}
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Sample:
    stem: str
    size: tuple[int, int]
    attitude: Attitude
    queries: Queries
    labels: dict[str, np.ndarray]
    """Boxes in pixels, by mark id."""
    view: View | None
    """None if the folder does not say what camera it is from."""

    def labelled(self) -> tuple[Queries, np.ndarray]:
        """The queries that have labels, and their boxes."""
        queries = self.queries.take(np.flatnonzero([mark.id in self.labels for mark in self.queries.marks]))
        return queries, np.array([self.labels[mark.id] for mark in queries.marks]).reshape(-1, 4)


class AtonFolder:
    """The camera comes from `config`, else from the folder's own vessel.yaml, else from cameras/."""

    def __init__(self, folder: Path, labelled: bool, config: str | Path | None = None, camera: str = "") -> None:
        self.path = folder
        self._labelled = labelled
        self.config = config_for(folder, config)
        self.camera = self.config.cameras[self.config.camera_name(camera)]
        self._images: dict[str, Path] = {}
        for path in sorted((folder / "images").glob("[!.]*")):
            if path.suffix.lower() not in _IMAGE_SUFFIXES:
                continue
            if path.stem in self._images:
                raise InputError(f"{path} and {self._images[path.stem].name} are both sample {path.stem}: keep one.")
            self._images[path.stem] = path
        if not self._images:
            raise InputError(f"{folder / 'images'} holds no PNG or JPEG images, so this is not an ATON-layout folder.")
        self._camera_files = (folder / "cameras").is_dir() and not self.camera.has_lens
        tables = ["queries", "imu"]
        if labelled:
            tables.append("labels")
        if self._camera_files:
            tables.append("cameras")
        for table in tables:
            stems = {path.stem for path in (folder / table).glob("[!.]*.txt")}
            if missing := self._images.keys() - stems:
                raise InputError(f"{folder / table / min(missing)}.txt is missing. It holds '{_COLUMNS[table]}'.")
            if orphans := stems - self._images.keys():
                raise InputError(f"{folder / table / min(orphans)}.txt has no image in {folder / 'images'}.")
        self.stems = list(self._images)
        self.inputs = [folder / name for name in ("images", "masks", *_COLUMNS, resources.OWN_CONFIG)]

    def require_camera(self) -> None:
        if not (self._camera_files or self.camera.has_lens):
            raise InputError(
                f"{self.path} does not say what camera it is from. Fit one with `vca calibrate {self.path}`, "
                "or give that of another labelled folder with --config."
            )

    def image(self, stem: str) -> np.ndarray:
        image = cv2.imread(str(self._images[stem]), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        if image is None:
            raise InputError(f"{self._images[stem]} cannot be read as an image.")
        return image

    def has_labels(self, stem: str) -> bool:
        return self._path("labels", stem).is_file()

    def boxes(self, table: Literal["obstacles", "ignore"], sample: Sample) -> np.ndarray | None:
        """None if the sample has no such file."""
        if not self._path(table, sample.stem).is_file():
            return None
        rows = self._rows(table, sample.stem)
        return np.array([_box(place, shares, np.array(sample.size)) for place, (_, *shares) in rows]).reshape(-1, 4)

    def mask(self, sample: Sample) -> np.ndarray | None:
        """0 for an obstacle, 1 for water, 2 for sky, and any other value for unknown."""
        path = self.path / "masks" / f"{sample.stem}.png"
        if not path.is_file():
            return None
        mask = None
        try:
            with Image.open(path) as image:
                if image.size == sample.size:
                    mask = np.asarray(image if image.mode == "P" else image.convert("L"))
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{path} cannot be read as an image.") from error
        if mask is None or not np.isin(mask, (0, 1, 2, 4, 255)).all():
            raise InputError(
                f"{path} must be the size of its frame, with 0 for an obstacle, 1 for water, 2 for sky, "
                "and 4 or 255 for unknown."
            )
        return mask

    def read(self, stem: str, with_labels: bool = False) -> Sample:
        """All but the pixels."""
        size = self._size(stem)
        attitude = Attitude.from_aton(*self._single_row("imu", stem))
        queries = self._queries(stem)
        labels = self._labels(stem, queries, np.array(size)) if self._labelled or with_labels else {}
        return Sample(stem, size, attitude, queries, labels, self._view(stem, size, attitude))

    def _size(self, stem: str) -> tuple[int, int]:
        try:
            with Image.open(self._images[stem]) as image:
                width, height = image.size
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{self._images[stem]} cannot be read as an image.") from error
        if max(width, height) > LARGEST_PX:
            raise InputError(f"{self._images[stem]} is {width}x{height}, and the limit is {LARGEST_PX} a side.")
        return width, height

    def _view(self, stem: str, size: tuple[int, int], attitude: Attitude) -> View | None:
        if self._camera_files:
            fx, fy, cx, cy, height_m = self._single_row("cameras", stem)
            if min(fx, fy) < 1 or height_m <= 0:
                raise InputError(
                    f"{self._path('cameras', stem)}:1: fx and fy are in pixels, and height_m is above zero."
                )
            return View(Camera(*size, fx, fy, cx, cy), Mount(height_m), attitude)
        if not self.camera.has_lens:
            return None
        try:
            camera = configured_camera(self.camera, *size)
            mount, _ = Mounts("").camera("", self.camera)
        except UnusableError as error:
            raise InputError(f"{self._images[stem]}: {error.finding.detail}.") from error
        return View(camera, mount, attitude)

    def _queries(self, stem: str) -> Queries:
        marks, ranges_m, bearings_deg = [], [], []
        for id_, (place, (distance_m, bearing_deg, lat, lon)) in self._rows_by_id("queries", stem).items():
            if distance_m < 0:
                raise InputError(f"{place}: the distance is negative.")
            marks.append(Mark(id_, lat, lon))
            ranges_m.append(distance_m)
            bearings_deg.append(bearing_deg)
        return Queries(marks, np.array(ranges_m), np.radians(bearings_deg))

    def _labels(self, stem: str, queries: Queries, size: np.ndarray) -> dict[str, np.ndarray]:
        labels = {}
        known = {mark.id for mark in queries.marks}
        for id_, (place, row) in self._rows_by_id("labels", stem).items():
            if id_ not in known:
                raise InputError(f"{place}: there is no query {id_} in {self._path('queries', stem)}.")
            labels[id_] = _box(place, row, size)
        return labels

    def _rows_by_id(self, table: str, stem: str) -> dict[str, tuple[str, list[float]]]:
        rows: dict[str, tuple[str, list[float]]] = {}
        for place, (id_, *values) in self._rows(table, stem):
            if not id_.is_integer() or str(int(id_)) in rows:
                raise InputError(f"{place}: the id {id_:g} is repeated, or is not a whole number.")
            rows[str(int(id_))] = place, values
        return rows

    def _single_row(self, table: str, stem: str) -> list[float]:
        rows = self._rows(table, stem)
        if len(rows) != 1:
            raise InputError(f"{self._path(table, stem)} has {len(rows)} rows, and needs one: '{_COLUMNS[table]}'.")
        ((_, values),) = rows
        return values

    def _rows(self, table: str, stem: str) -> list[tuple[str, list[float]]]:
        """Each row with its place, for messages."""
        path = self._path(table, stem)
        count = len(_COLUMNS[table].split())
        rows = []
        for number, line in enumerate(read_text(path).splitlines(), start=1):
            if not line.strip():
                continue
            words = line.split()
            if table == "imu":  # More columns may follow, such as the position.
                words = words[:count]
            try:
                values = [float(word) for word in words]
            except ValueError:
                values = []
            if len(values) != count or not all(map(math.isfinite, values)):
                raise InputError(f"{path}:{number}: expected the numbers '{_COLUMNS[table]}', found {line[:80]!r}.")
            rows.append((f"{path}:{number}", values))
        return rows

    def _path(self, table: str, stem: str) -> Path:
        return self.path / table / f"{stem}.txt"


def _box(place: str, row: list[float], size: np.ndarray) -> np.ndarray:
    x, y, width, height = row
    if min(width, height) < 0 or max(row) > 1.5:
        raise InputError(f"{place}: a box is centre and size as shares of the frame, from 0 to 1.")
    return from_centres(size * (x, y), size * (width, height))


def read_data_set(path: Path) -> dict[str, Path]:
    """The folders that a dataset.yaml names. There must be `train` and `val`."""
    path = path / "dataset.yaml" if path.is_dir() else path
    content = read_yaml(path)
    for split in ("train", "val"):
        if not content.get(split):
            raise InputError(f"{path} names no '{split}' folder.")
    return {
        split: path.parent / Path(str(content[split])).expanduser()
        for split in ("train", "val", "test")
        if content.get(split)
    }
