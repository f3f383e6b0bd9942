"""Every setting of a vessel config, defined once. The checks and the table in the manual both follow from this."""

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from vision_chart_assoc.util.errors import InputError

FORMAT_VERSION = 1


def _setting(default: Any, doc: str, limits: tuple[float, float] | None = None) -> Any:
    return field(default=default, metadata={"doc": doc, "limits": limits})


def _angle(doc: str) -> Any:
    return _setting(None, f"{doc} Unset: from TF, else 0.", (-360, 360))


def _offset(doc: str) -> Any:
    return _setting(None, f"{doc} Unset: from TF, else 0.", (-500, 500))


def _clock_offset() -> Any:
    return _setting(0.0, "Added to this sensor's stamps. Negative if they are late.", (-1e10, 1e10))


@dataclass(frozen=True)
class CameraConfig:
    topic: str = _setting(
        "image_raw", "Image or CompressedImage. `<topic>/compressed` is used if only that is published."
    )
    info_topic: str = _setting("", "CameraInfo. Unset: `camera_info` beside the image topic.")
    field_of_view_deg: float | None = _setting(None, "Horizontal. If set, it is used in place of CameraInfo.", (2, 160))
    intrinsics: tuple[float, ...] = _setting(
        (), "`[width, height, fx, fy, cx, cy]`, from the frame's corner. If set, it is used in place of both."
    )
    distortion: tuple[float, ...] = _setting((), "With `intrinsics`: OpenCV's coefficients.")
    fisheye: bool = _setting(False, "With `intrinsics`: the coefficients are the equidistant model's.")
    rectified: bool | None = _setting(
        None, "Use CameraInfo's P and R in place of its K and D. Unset: if `rect` is a word of the topic's name."
    )
    frame_convention: Literal["optical", "body"] | None = _setting(
        None, "Of the frames' `frame_id`: z or x looks out. Unset: judged by the frame's name and its axes."
    )
    height_m: float | None = _setting(
        None, "Above the water. Unset: its z in `base_frame`, else 3, with a warning.", (0.2, 100)
    )
    roll_deg: float | None = _angle("Positive starboard side down.")
    pitch_deg: float | None = _angle("Positive looking down.")
    yaw_deg: float | None = _angle("Positive to port: 90 looks to port, 180 aft.")
    forward_m: float | None = _offset("Ahead of the base frame.")
    port_m: float | None = _offset("To port of the base frame.")
    clock_offset_s: float = _clock_offset()
    query_mlp: Path | None = _setting(None, "The QueryMLP fitted to this camera and mount. Unset: geometry alone.")

    @property
    def has_lens(self) -> bool:
        return bool(self.intrinsics or self.field_of_view_deg)


@dataclass(frozen=True)
class ImuConfig:
    topic: str = _setting("imu", "Imu, with an orientation.")
    convention: Literal["enu", "ned"] = _setting("enu", "The world frame of the orientation. REP-145 says `enu`.")
    roll_deg: float | None = _angle("How the IMU is mounted on the hull, as for a camera.")
    pitch_deg: float | None = _angle("As above.")
    yaw_deg: float | None = _angle("As above.")
    error_deg: float = _setting(0.7, "Standard deviation of roll and pitch, mounting errors included.", (0.1, 5))
    clock_offset_s: float = _clock_offset()


@dataclass(frozen=True)
class HeadingConfig:
    topic: str = _setting(
        "heading", "QuaternionStamped, Float64 or Imu. Until the default one is published, the IMU gives the heading."
    )
    required: bool = _setting(False, "Never take the heading from the IMU. Naming another topic implies this.")
    convention: Literal["compass", "enu"] | None = _setting(
        None,
        "Of `topic`. `compass` is clockwise from north, a Float64 in degrees; `enu` is a yaw from east, in radians. "
        "Unset: `enu` for an Imu, else `compass`.",
    )
    magnetic: bool = _setting(
        False, "The heading, from either source, is magnetic: correct it by the World Magnetic Model."
    )
    offset_deg: float = _setting(0.0, "Added to the heading, clockwise.", (-360, 360))
    error_deg: float = _setting(1.5, "Standard deviation of the heading.", (0.2, 10))
    clock_offset_s: float = _clock_offset()


@dataclass(frozen=True)
class GnssConfig:
    topic: str = _setting("fix", "NavSatFix, or gps_msgs/GPSFix.")
    forward_m: float | None = _offset("The antenna, ahead of the base frame.")
    port_m: float | None = _offset("The antenna, to port of the base frame.")
    error_m: float = _setting(5.0, "Standard deviation of the fix and the charted positions together.", (1, 50))
    ignore_status: bool = _setting(
        False, "For drivers that mark good fixes as NO_FIX. The values are checked either way."
    )
    clock_offset_s: float = _clock_offset()


@dataclass(frozen=True)
class ChartConfig:
    sources: tuple[Path, ...] = _setting((), "Chart files, folders and archives.")
    range_m: float = _setting(3000.0, "Marks farther than this are never looked for.", (50, 20_000))
    date: datetime.date | None = _setting(
        None, "Decides which seasonal marks are on station. Unset: the date of the fix."
    )
    nmea_topic: str = _setting("nmea", "AIS sentences, as nmea_msgs/Sentence or String.")
    ais_feed: str = _setting(
        "", "`udp://address:port` to listen on, or `tcp://host:port` to connect to. Unset: neither."
    )

    @property
    def expects_sentences(self) -> bool:
        """The default topic is only listened to, and its silence is no fault."""
        return self.nmea_topic != ChartConfig.nmea_topic

    @property
    def list_radius_m(self) -> float:
        """Enough to cover `range_m` while the vessel moves on."""
        return self.range_m * 1.5


@dataclass(frozen=True)
class TrackingConfig:
    enabled: bool = _setting(True, "Off, each frame is judged alone: no tracks, biases, alerts or position check.")
    feedback: bool = _setting(True, "Correct each mark's range, bearing and predicted pixel by the estimated biases.")
    station_radius_m: float = _setting(
        30.0, "A mark found farther from its charted place, plus twice its `accuracy_m`, is off station.", (10, 500)
    )


@dataclass(frozen=True)
class OverlayConfig:
    marker_frame: str = _setting(
        "", "The markers and the point cloud are transformed into this frame. Unset: `base_frame`."
    )
    radio_width_px: int = _setting(640, "Width of the compressed copy.", (160, 3840))
    radio_rate_hz: float = _setting(2.0, "Most frames a second in the compressed copy.", (0.01, 60))
    radio_quality: int = _setting(60, "JPEG quality of the compressed copy.", (10, 100))


@dataclass(frozen=True)
class VesselConfig:
    model: str = _setting("horizon", "A shipped model's name, or a model folder.")
    provider: Literal["auto", "cpu", "cuda", "tensorrt"] = _setting(
        "auto", "Where the networks run. `auto` is CUDA where it works."
    )
    threads: int = _setting(0, "Most CPU threads for the networks. 0: one for each core, up to 4.", (0, 256))
    precision: Literal["auto", "fp32"] = _setting("auto", "`auto` is INT8 on the CPU, and fp32 on a GPU.")
    base_frame: str = _setting("base_link", "The hull's frame: x forward, z up, origin at the waterline.")
    cameras: dict[str, CameraConfig] = field(default_factory=lambda: {"front": CameraConfig()})
    imu: ImuConfig = ImuConfig()
    heading: HeadingConfig = HeadingConfig()
    gnss: GnssConfig = GnssConfig()
    chart: ChartConfig = ChartConfig()
    tracking: TrackingConfig = TrackingConfig()
    overlay: OverlayConfig = OverlayConfig()

    @property
    def untracked(self) -> "VesselConfig":
        return replace(self, tracking=replace(self.tracking, enabled=False))

    def camera_name(self, wanted: str = "") -> str:
        """No name means the only camera."""
        if wanted in self.cameras or (not wanted and len(self.cameras) == 1):
            return wanted or next(iter(self.cameras))
        fault = f"has no camera {wanted!r}" if wanted else "has several cameras"
        raise InputError(f"The config {fault}. Choose one of: {', '.join(self.cameras)}.")

    def output_prefix(self, camera: str) -> str:
        return "buoys" if len(self.cameras) == 1 else f"{camera}/buoys"
