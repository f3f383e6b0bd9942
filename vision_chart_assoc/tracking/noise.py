"""How boxes err, where marks lie, how tall they are and when they are detected. Every part of the estimator uses these.

"Fitted" values come from benchmarks/fit_estimator.py, on rendered voyages.
"""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.util.probability import sigmoid


@dataclass(frozen=True)
class BoxNoise:
    """Standard deviations of a box's foot, across and down: some pixels, and a share of the box's width or height."""

    pixels: tuple[float, float] = (0.35, 0.5)
    mark_share: tuple[float, float] = (0.06, 0.03)
    craft_share: tuple[float, float] = (0.15, 0.06)
    memory_s: float = 0.5
    """A box errs in much the same way for this long."""
    blur_px: float = 3.9
    """A small object's box is taller than it is: the two heights add as squares. Fitted."""
    lasting_s: float = 3.0
    foot_px: float = 0.5
    afloat_share: float = 0.03
    ashore_share: float = 0.5
    """The lasting error of the foot, as a share of the height. What is not on water stands at an unknown height."""
    lens_rad: float = math.radians(0.12)
    lens_share: float = 0.008
    """What a calibration gets wrong everywhere, and as a share of the angle from the axis. Assumed."""

    def variance(self, objects: Candidates, is_craft: np.ndarray, focal_px: float) -> np.ndarray:
        """(objects, 2): of the azimuth and of the slope."""
        share = np.where(is_craft[:, None], self.craft_share, self.mark_share)
        return ((share * objects.size_px + self.pixels) / focal_px) ** 2

    def repeats(self, elapsed_s: float) -> float:
        """How many measurements at this interval are worth one independent one."""
        return 1 + self.memory_s / elapsed_s

    def foot_share(self, evidence: np.ndarray) -> np.ndarray:
        ashore = sigmoid(-2 * (evidence[:, Evidence.ON_WATER] + 1))
        return self.afloat_share + ashore * (self.ashore_share - self.afloat_share)

    def box_height_px(self, height_px: np.ndarray) -> np.ndarray:
        return np.hypot(height_px, self.blur_px)

    def lens_rad2(self, off_axis_rad: np.ndarray) -> np.ndarray:
        return self.lens_rad**2 + (self.lens_share * off_axis_rad) ** 2


@dataclass(frozen=True)
class MarkPrior:
    """Assumed, from how marks are built and moored. `appearance.typical_height_m` gives the middle of the heights."""

    buoy_sd_m: float = 6.5
    beacon_sd_m: float = 1.5
    """How far from its charted place a mark usually lies, along any one axis."""
    height_sd: float = 0.35
    shapeless_height_sd: float = 0.55
    """Of the log of a mark's height, where the chart gives its shape and where it does not."""

    def log_height_sd(self, mark: Mark) -> float:
        return self.height_sd if mark.shape else self.shapeless_height_sd


@dataclass(frozen=True)
class DetectionModel:
    """The chance that a mark in clear view has a track, by the height that its shape would typically have. Fitted."""

    half_px: float = 4.5
    """The height at which the chance is half of `most`."""
    steepness: float = 3.5
    most: float = 0.93
    """Fitted, it is 0.99. The rest is for what hides a mark."""
    conspicuity_sd: float = 0.35
    """One mark is persistently easier to see than another, as if the log of its height differed by this much."""

    def probability(self, log_height_px: np.ndarray) -> np.ndarray:
        return self.most * sigmoid(self.steepness * (log_height_px - math.log(self.half_px)))


BOX_NOISE = BoxNoise()
MARK_PRIOR = MarkPrior()
DETECTION = DetectionModel()


def station_sd_m(mark: Mark) -> float:
    """How far a mark usually lies from its charted place, along any one axis."""
    return math.hypot(MARK_PRIOR.beacon_sd_m if mark.kind == "beacon" else MARK_PRIOR.buoy_sd_m, mark.accuracy_m)


def student(normalised2: np.ndarray) -> np.ndarray:
    """The shape of Student's density with 7 degrees of freedom, 1 at its peak. `normalised2` is (error / sigma)**2."""
    return 1 / np.square(np.square(1 + normalised2 / 7))
