"""What the pipeline says about a frame. The fields are those of the messages in `msg/`."""

import math
from dataclasses import dataclass
from enum import IntEnum

from vision_chart_assoc.chart.mark import Mark

NOWHERE = (math.nan,) * 4


class Status(IntEnum):
    UNSEEN = 0
    SEEN = 1
    VIRTUAL = 2
    HIDDEN = 3
    AMBIGUOUS = 4
    MISSING = 5
    OFF_STATION = 6
    UNCHARTED = 7

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


ALERTS = (Status.MISSING, Status.OFF_STATION, Status.UNCHARTED)


class Agreement(IntEnum):
    """Of the marks in view with the GNSS and the compass."""

    UNCHECKED = 0
    AGREES = 1
    GNSS_WRONG = 2
    COMPASS_WRONG = 3
    CANNOT_TELL = 4


class PositionSource(IntEnum):
    """What the camera's position rests on."""

    NONE = 0
    GNSS = 1
    MARKS = 2
    DEAD_RECKONING = 3


class CameraState(IntEnum):
    WORKING = 0
    BLIND = 1
    MIRRORED = 2
    STILL = 3
    """The picture does not move when the vessel does."""


@dataclass(frozen=True)
class Detection:
    """One charted mark that the camera should see, whether it does or not."""

    mark: Mark
    status: Status
    range_m: float
    bearing_rad: float
    predicted: tuple[float, ...] = NOWHERE[:2]
    score: float = 0.0
    box: tuple[float, ...] = NOWHERE
    observed: tuple[float, ...] = NOWHERE[:2]
    """Latitude and longitude."""
    observed_covariance: tuple[float, ...] = NOWHERE
    """East and north, row by row, in square metres."""
    track_id: int = 0

    @property
    def has_box(self) -> bool:
        return not math.isnan(self.box[0])


@dataclass(frozen=True)
class Object:
    """Something in view that has no name: a craft, or what looks like a mark."""

    track_id: int
    box: tuple[float, ...]
    score: float
    bearing_rad: float
    range_m: float = math.nan
    observed: tuple[float, ...] = NOWHERE[:2]
    observed_covariance: tuple[float, ...] = NOWHERE
    uncharted: bool = False


@dataclass(frozen=True)
class MarkReport:
    """What the tracker has concluded about a mark, in view or not."""

    mark: Mark
    status: Status
    track_id: int = 0
    observed: tuple[float, ...] = NOWHERE[:2]
    observed_covariance: tuple[float, ...] = NOWHERE
    station_radius_m: float = 0.0


@dataclass(frozen=True)
class Estimate:
    value: float
    deviation: float
    determined: bool


@dataclass(frozen=True)
class SensorBias:
    """By how much each reads high, and by how much the camera's stamps are late."""

    heading_rad: Estimate
    pitch_rad: Estimate
    roll_rad: Estimate
    clock_s: Estimate
    fed_back: bool


@dataclass(frozen=True)
class PositionCheck:
    agreement: Agreement = Agreement.UNCHECKED
    marks: int = 0
    position: tuple[float, ...] = NOWHERE[:2]
    """Of the camera: by the marks with no GNSS, and carried on by dead reckoning while `marks` is zero."""
    covariance: tuple[float, ...] = NOWHERE
    from_gnss_m: float = math.nan
    source: PositionSource = PositionSource.NONE
    gnss_frozen: bool = False


@dataclass(frozen=True)
class FrameResult:
    stamp_s: float
    reason: str = ""
    """Why the inputs were not valid. Empty if they were."""
    detections: tuple[Detection, ...] = ()
    camera_offset_m: tuple[float, float] = (0.0, 0.0)
    """Forward and to port of the base frame."""
    view_rad: tuple[float, float] = (0.0, 0.0)
    """The bearings of the frame's starboard and port edges."""
    unnamed: tuple[Object, ...] = ()
    obstacles: tuple[Object, ...] = ()
    reports: tuple[MarkReport, ...] = ()
    bias: SensorBias | None = None
    check: PositionCheck = PositionCheck()
    camera: CameraState = CameraState.WORKING
    has_bearings: bool = False
    """`unnamed` and `obstacles` hold even if it is not valid, since only the position or the chart was lacking."""

    @property
    def valid(self) -> bool:
        return not self.reason

    @property
    def seen(self) -> list[Detection]:
        """The marks that are named in this frame."""
        return [each for each in self.detections if each.status in (Status.SEEN, Status.OFF_STATION) and each.has_box]

    @property
    def boxes(self) -> dict[str, tuple[float, ...]]:
        return {each.mark.id: each.box for each in self.seen}
