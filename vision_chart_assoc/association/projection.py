"""World to image: each query's waterline point by camera geometry, corrected by the vessel's QueryMLP."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.queries import Errors, Queries
from vision_chart_assoc.association.runtime import ONE_CORE, Network
from vision_chart_assoc.errors import InputError
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View

QUERY_MLP_FORMAT = "1"


@dataclass(frozen=True)
class Prior:
    """The direction in which `View` should find each query, and the pixel that this is."""

    bearing_rad: np.ndarray
    slope: np.ndarray
    pixels: np.ndarray


class QueryMlp:
    """What geometry misses on one vessel. The bound and the fade outside the training range are in the graph."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.stem
        if not path.is_file():
            raise InputError(f"The QueryMLP {path} does not exist.")
        self._network = Network(path, ONE_CORE)
        found = self._network.metadata.get("query_mlp_format")
        if found != QUERY_MLP_FORMAT:
            raise InputError(f"{path} is not a QueryMLP of format {QUERY_MLP_FORMAT} (its format is {found}).")
        self._calibration = json.loads(self._network.metadata["calibration"])

    def fits(self, view: View) -> bool:
        """Whether this is the camera and mount that it was fitted on, at any resolution."""
        size = self._calibration["width"], self._calibration["height"]
        given = calibration(replace(view, camera=view.camera.resized(*size)))
        return all(abs(given[name] - value) <= 1e-4 * max(1, abs(value)) for name, value in self._calibration.items())

    def correction(self, view: View, queries: Queries) -> np.ndarray:
        """(N, 2): what to add to bearing and to slope."""
        return self._network(query_mlp_inputs(view, queries))


def calibration(view: View) -> dict[str, float]:
    camera = asdict(view.camera)
    distortion = (*camera.pop("distortion"), *[0.0] * 8)[:8]
    return {**camera, **{f"distortion_{index}": k for index, k in enumerate(distortion)}, **asdict(view.mount)}


def query_mlp_inputs(view: View, queries: Queries) -> np.ndarray:
    """Compass heading is left out on purpose: a network that has it learns the voyage, not the camera."""
    tilt = np.broadcast_to((view.attitude.roll_rad, view.attitude.pitch_rad), (len(queries), 2))
    off_axis = wrap(queries.bearing_rad - view.axis_bearing_rad)
    return np.column_stack([off_axis, view.waterline_slope(queries.range_m), tilt]).astype(np.float32)


def project(view: View, queries: Queries, query_mlp: QueryMlp | None = None) -> Prior:
    bearing_rad, slope = queries.bearing_rad, view.waterline_slope(queries.range_m)
    if query_mlp and len(queries):
        correction = query_mlp.correction(view, queries)
        bearing_rad, slope = bearing_rad + correction[:, 0], slope + correction[:, 1]
    return Prior(bearing_rad, slope, view.pixels(bearing_rad, slope))


def field_of_view(view: View) -> tuple[float, float]:
    """The bearings of the frame's starboard and port limits, from the camera's axis."""
    shares = np.array([[0, 0], [0, 0.5], [0, 1], [1, 0], [1, 0.5], [1, 1]])
    bearings, _ = view.directions(shares * (view.camera.width, view.camera.height))
    off_axis = wrap(bearings - view.axis_bearing_rad)
    return float(off_axis.min()), float(off_axis.max())


def could_be_in_view(view: View, queries: Queries, errors: Errors) -> np.ndarray:
    """A mark charted just outside the frame may well be inside it, and must be able to claim its object."""
    starboard, port = field_of_view(view)
    slack = 3 * np.hypot(errors.heading_rad, errors.position_m / np.maximum(queries.range_m, 1))
    off_axis = wrap(queries.bearing_rad - view.axis_bearing_rad)
    return (off_axis > starboard - slack) & (off_axis < port + slack)
