"""Whether the camera works, judged with no chart: is there a picture, and does it move as the IMU says?"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.results import CameraState
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.thumbnail import thumbnail

_THUMBNAIL_PX = 160
_ROWS_PX = np.arange(-16.0, 7.0, 1.5)[:, None]
"""Below the horizon, in the thumbnail. Nearer water moves by itself, and the vessel's own bow does not move at all."""
_SECTORS = 6
_COLUMNS = np.linspace(0.08, 0.92, 8 * _SECTORS)
_LONGEST_GAP_S = 2.5


@dataclass(frozen=True)
class CameraModel:
    """All assumed."""

    at_start: float = 0.002
    onset_hz: float = 1e-4
    recovery_hz: float = 0.02
    """Of each fault."""
    most_onset: float = 0.05
    least_structure: float = 0.8
    """In grey levels. A covered lens has less anywhere in its picture, and so has a dark night."""
    tolerance_rad: float = math.radians(0.25)
    tolerance_px: float = 0.6
    """A misalignment of the larger of these means nothing."""
    sharpness: float = 8.0
    """Log-likelihood for each e-fold of the squared difference between two pictures."""
    mirrored_handicap: float = 0.15
    still_handicap: float = 0.5
    """A fault must explain the picture's motion this many e-folds better than a healthy camera does."""
    most_evidence: float = 4.0
    """From one pair of pictures, in log-likelihood."""


CAMERA = CameraModel()


class CameraCheck:
    """A hidden Markov model over CameraState."""

    def __init__(self) -> None:
        self.probabilities = np.full(len(CameraState), CAMERA.at_start)
        self.probabilities[CameraState.WORKING] = 1 - self.probabilities[1:].sum()
        self._last: tuple[np.ndarray, View] | None = None

    @property
    def state(self) -> CameraState:
        return CameraState(int(self.probabilities.argmax()))

    @property
    def works(self) -> float:
        """The probability."""
        return float(self.probabilities[CameraState.WORKING])

    def predict(self, elapsed_s: float, continuity: float) -> None:
        """A fault is likelier to have begun if the picture does not follow from the last: see `FrameAssociation`."""
        span_s = min(elapsed_s, 10.0)
        usual = CAMERA.onset_hz * span_s
        sudden = min(usual * math.exp(min(max(-continuity, 0.0), 30.0)), CAMERA.most_onset)
        onset = np.array([usual if each is CameraState.STILL else sudden for each in CameraState])[1:]
        faults = self.probabilities[1:]
        faults += onset * self.probabilities[CameraState.WORKING] - CAMERA.recovery_hz * span_s * faults
        self.probabilities[CameraState.WORKING] = max(1 - faults.sum(), 0.0)

    def update(self, at: Observation, elapsed_s: float, has_tracks: bool) -> None:
        small = thumbnail(at.image, _THUMBNAIL_PX)
        fit = np.zeros(len(CameraState))
        structure = abs(small - cv2.blur(small, (7, 7))).max()
        blankness = -math.inf if has_tracks else math.log(CAMERA.least_structure / (structure + 1e-3))
        fit[CameraState.BLIND] = CAMERA.sharpness * blankness
        if self._last and self._last[0].shape == small.shape and elapsed_s < _LONGEST_GAP_S:
            working, *faulty = np.log(_misalignments(*self._last, small, at.view))
            mirrored, still = np.clip(working - faulty, -1.5, 1.5).mean(axis=1)
            fit[CameraState.MIRRORED] = CAMERA.sharpness * (mirrored - CAMERA.mirrored_handicap)
            fit[CameraState.STILL] = CAMERA.sharpness * (still - CAMERA.still_handicap)
        self.probabilities *= np.exp(np.clip(fit, -CAMERA.most_evidence, CAMERA.most_evidence))
        self.probabilities /= self.probabilities.sum()
        self._last = small, at.view


def _misalignments(before: np.ndarray, then: View, after: np.ndarray, now: View) -> np.ndarray:
    """For each sector: the mean squared difference, if the camera works, is mirrored, or shows a still picture.

    Each sector is averaged along the horizon, so that passing ships and shores hardly count, and rolling does.
    """
    scale = _THUMBNAIL_PX / now.camera.width
    focal_px = now.camera.fy * scale
    starboard_rad, port_rad = now.sides_rad
    bearing_rad, slope = np.broadcast_arrays(
        now.axis_bearing_rad + starboard_rad + _COLUMNS * (port_rad - starboard_rad), _ROWS_PX / focal_px
    )
    turn_rad = now.attitude.heading_rad - then.attitude.heading_rad
    new, old = now.pixels(bearing_rad, slope), then.pixels(bearing_rad - turn_rad, slope)
    inside = (now.camera.contains(new) & now.camera.contains(old)).reshape(len(_ROWS_PX), _SECTORS, -1).all(axis=2)

    def sample(small: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        where = np.nan_to_num(pixels * scale - 0.5).astype(np.float32)
        grey = cv2.remap(small, where[..., 0], where[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return cv2.resize(grey, (_SECTORS, len(grey)), interpolation=cv2.INTER_AREA)

    seen = sample(after, new)
    differences = (
        seen - sample(before, old),
        sample(cv2.flip(after, 1), new) - sample(cv2.flip(before, 1), old),
        seen - sample(before, new),
    )
    tolerance_px = max(CAMERA.tolerance_px, CAMERA.tolerance_rad * focal_px)
    gradient2 = np.mean(np.diff(seen, axis=0) ** 2, axis=0) / (_ROWS_PX[1, 0] - _ROWS_PX[0, 0]) ** 2
    return (np.array(differences) * inside).var(axis=1) + gradient2 * tolerance_px**2 + 0.2
