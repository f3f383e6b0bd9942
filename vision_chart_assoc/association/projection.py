"""World to image: each query's waterline point by camera geometry, corrected by the vessel's QueryMLP."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.runtime import ONE_CORE, Network
from vision_chart_assoc.util.errors import InputError

QUERY_MLP_FORMAT = "1"
_FARTHEST_SLOPE = 0.004
_DIRECTION, _ROLL_AND_PITCH = slice(0, 2), slice(2, 4)
"""The columns of the QueryMLP's input. A direction is a bearing from the camera's axis, and a slope."""


@dataclass(frozen=True)
class Prior:
    """The direction in which `View` should find each query, and the pixel that this is."""

    bearing_rad: np.ndarray
    slope: np.ndarray
    pixels: np.ndarray


class QueryMlp:
    """What geometry misses on one vessel. The bound and the fade outside the training range are in the graph."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"The QueryMLP {path} does not exist.")
        self._network = Network(path, ONE_CORE)
        found = self._network.metadata.get("query_mlp_format")
        if found != QUERY_MLP_FORMAT:
            raise InputError(f"{path} is not a QueryMLP of format {QUERY_MLP_FORMAT} (its format is {found}).")
        self._calibration = json.loads(self._network.metadata["calibration"])
        self._last_checked: tuple[Camera, Mount] | None = None
        self._last_fitted = False

    def fits(self, view: View) -> bool:
        """Whether this is the camera and mount that it was fitted on, at any resolution."""
        if self._last_checked != (view.camera, view.mount):
            own = self._calibration
            given = calibration(replace(view, camera=view.camera.resized(own["width"], own["height"])))
            self._last_fitted = all(
                abs(given[name] - value) <= 1e-4 * max(1, abs(value)) for name, value in own.items()
            )
            self._last_checked = view.camera, view.mount
        return self._last_fitted

    def correction(self, view: View, queries: Queries) -> np.ndarray:
        """(N, 2): what to add to bearing and to slope."""
        return self._network(query_mlp_inputs(view, queries.bearing_rad, view.waterline_slope(queries.range_m)))

    def undo(self, view: View, bearing_rad: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From where `View` finds something to where it is. The correction is smooth, so two iterations reach it."""
        if not len(slope):
            return bearing_rad, slope
        inputs = query_mlp_inputs(view, bearing_rad, slope)
        seen = inputs[:, _DIRECTION].copy()
        correction = np.zeros(2)
        for _ in range(2):
            inputs[:, _DIRECTION] = np.maximum(seen - correction, (-np.inf, _FARTHEST_SLOPE))
            correction = self._network(inputs)
        bearing_correction, slope_correction = correction.T
        return bearing_rad - bearing_correction, slope - slope_correction


def calibration(view: View) -> dict[str, float]:
    camera = asdict(view.camera)
    distortion = (*camera.pop("distortion"), *[0.0] * 8)[:8]
    return {**camera, **{f"distortion_{index}": k for index, k in enumerate(distortion)}, **asdict(view.mount)}


def query_mlp_inputs(view: View, bearing_rad: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """Compass heading is left out on purpose: a network that has it learns the voyage, not the camera."""
    inputs = np.empty((len(slope), 4), np.float32)
    inputs[:, _DIRECTION] = np.column_stack([wrap(bearing_rad - view.axis_bearing_rad), slope])
    inputs[:, _ROLL_AND_PITCH] = view.attitude.roll_rad, view.attitude.pitch_rad
    return inputs


def project(view: View, queries: Queries, query_mlp: QueryMlp | None = None) -> Prior:
    bearing_rad = queries.bearing_rad
    slope = view.waterline_slope(queries.range_m)
    if query_mlp and len(queries):
        bearing_correction, slope_correction = query_mlp.correction(view, queries).T
        bearing_rad = bearing_rad + bearing_correction
        slope = slope + slope_correction
    return Prior(bearing_rad, slope, view.pixels(bearing_rad, slope))


def could_be_in_view(view: View, queries: Queries, sigmas: SensorSigmas) -> np.ndarray:
    """A mark charted just outside the frame may well be inside it, and must be able to claim its object."""
    starboard, port = view.sides_rad
    slack = 3 * np.hypot(sigmas.heading_rad, sigmas.position_m / np.maximum(queries.range_m, 1))
    off_axis = wrap(queries.bearing_rad - view.axis_bearing_rad)
    return (off_axis > starboard - slack) & (off_axis < port + slack)
