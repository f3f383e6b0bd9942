"""The `paper` model: the published QueryMLP and DETR, whose weights belong to one camera."""

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.projection import Prior
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude, euler_angles, rotation, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.inference.runtime import Network, Runtime
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.probability import sigmoid

ATON_CAMERA = Camera(960, 540, 578.0, 578.0, 480.0, 270.0)
"""As near as the released weights tell: the data set has no calibration."""
_REACH_M = 1000.0
_HALF_VIEW_RAD = math.radians(55)
_ALL_ROUND_M = 50.0
_LOGIT, _CENTRE, _SIZE = 0, slice(1, 3), slice(3, 5)
"""The columns of the network's output. The box is in fractions of the frame."""


class PaperModel:
    def __init__(self, folder: Path, info: ModelInfo, runtime: Runtime) -> None:
        self.folder = folder
        self.info = info
        try:
            self.camera = Camera(**info.details["camera"])
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / 'model.yaml'} lacks the camera that the model was trained for.") from error
        self._network = Network(folder / "paper.onnx", runtime)
        self.provider = self._network.provider

    def resembles(self, camera: Camera) -> bool:
        own = self.camera
        same_shape = camera.width * own.height == camera.height * own.width
        return same_shape and abs(math.log(camera.fx / camera.width / (own.fx / own.width))) < 0.2

    def reach_m(self, view: View) -> float:
        return _REACH_M

    def select(self, view: View, queries: Queries, sigmas: SensorSigmas) -> np.ndarray:
        return is_aton_query(queries.range_m, wrap(queries.bearing_rad - view.mount.yaw_rad))

    def associate(
        self, image: np.ndarray, view: View, queries: Queries, prior: Prior, sigmas: SensorSigmas
    ) -> Association:
        """Warps the frame to the model's own camera, turned the way this one is, and the boxes back."""
        mount = view.mount
        camera = self.camera
        roll, pitch, yaw = euler_angles(view.attitude.tilt() @ rotation(0, 0, mount.yaw_rad))
        attitude = Attitude(roll, pitch, view.attitude.heading_rad - yaw)
        to_source = rotation(mount.roll_rad, mount.pitch_rad, 0)
        found = self.associate_native(
            _warp(image, view.camera, mount, camera),
            attitude,
            replace(queries, bearing_rad=wrap(queries.bearing_rad - yaw)),
        )
        corners = view.camera.project(camera.unproject(box.corners(found.boxes)) @ to_source)
        unclipped = np.nan_to_num(box.bounding(corners), nan=-1)
        inside = view.camera.contains(box.centres(unclipped))
        boxes = box.clip_to_frame(unclipped, view.camera.width, view.camera.height)
        bearing_rad, slope = view.directions(box.waterlines(boxes))
        return Association(np.where(inside, found.scores, 0), found.visible & inside, boxes, bearing_rad, slope)

    def associate_native(self, image: np.ndarray, attitude: Attitude, queries: Queries) -> Association:
        """For a frame from the model's own camera. With no calibration, the directions of the boxes are NaN."""
        scores = np.zeros(len(queries))
        boxes = np.zeros((len(queries), 4))
        asked = queries.physical()
        if asked.any():
            rows = np.column_stack([queries.range_m, np.degrees(queries.bearing_rad)])[asked]
            frame = fit_frame(image, (self.camera.width, self.camera.height))
            imu = np.array([attitude.to_aton()], np.float32)
            output = self._network(frame[None], rows[None].astype(np.float32), imu)[0].astype(float)
            size = image.shape[1::-1]
            scores[asked] = biased_scores(output[:, _LOGIT], self.info.logit_bias)
            boxes[asked] = box.from_centres(output[:, _CENTRE] * size, output[:, _SIZE] * size)
        unknown = np.full(len(queries), np.nan)
        return Association(scores, scores >= self.info.threshold, boxes, unknown, unknown)


def is_aton_query(range_m: np.ndarray, bearing_rad: np.ndarray) -> np.ndarray:
    return (range_m <= _ALL_ROUND_M) | ((range_m <= _REACH_M) & (abs(bearing_rad) <= _HALF_VIEW_RAD))


def biased_scores(logits: np.ndarray, bias: float) -> np.ndarray:
    return sigmoid(logits + bias)


def fit_frame(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _warp(image: np.ndarray, source: Camera, mount: Mount, target: Camera) -> np.ndarray:
    # Sampling a much sharper frame directly would alias.
    shrink = max(1, round(source.fx / target.fx))
    small = fit_frame(image, (source.width // shrink, source.height // shrink))
    return cv2.remap(small, *_maps(source, mount, target, small.shape[1::-1]), cv2.INTER_LINEAR)


@lru_cache(maxsize=2)
def _maps(source: Camera, mount: Mount, target: Camera, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    grid = np.stack(np.meshgrid(np.arange(target.width), np.arange(target.height)), axis=-1) + 0.5
    pixels = source.project(target.unproject(grid) @ rotation(mount.roll_rad, mount.pitch_rad, 0))
    pixels = np.nan_to_num(pixels * size / (source.width, source.height) - 0.5, nan=-9).astype(np.float32)
    return pixels[..., 0].copy(), pixels[..., 1].copy()
