"""Everything that can be wrong with the inputs, each with its cure. The manual's list is made from this one."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from vision_chart_assoc.sensors.roles import Role

_FASTER = "Raise its rate: an IMU needs 10 Hz. On ArduPilot, set the port's MAVn_EXTRA1 (formerly SRn_EXTRA1) to 20."


class Level(IntEnum):
    """As in diagnostic_msgs. A frame that an ERROR puts in doubt names nothing."""

    OK = 0
    WARN = 1
    ERROR = 2


class Fault(Enum):
    """Each has a level, a condition and a cure. Some have another cure for a recording."""

    MISSING = (
        Level.ERROR,
        "Nothing has arrived on an input.",
        "Start its driver, or set its topic in the config.",
        "Check that it was recorded, and its topic in the config.",
    )
    STALE = (
        Level.ERROR,
        "An input has stopped, or lags the frames.",
        "Check the sensor, its cable and its driver.",
        "The recording has a gap here. For a video, check --video-start.",
    )
    TOO_SLOW = (Level.ERROR, "An input arrives steadily, but too seldom to give a value for every frame.", _FASTER)
    SLOW = (Level.WARN, "The IMU arrives so seldom that roll and pitch are poor, and fewer marks are named.", _FASTER)
    INVALID = (Level.ERROR, "An input's values cannot be used.", "Check the sensor and its driver's settings.")
    CLOCKS = (
        Level.ERROR,
        "A sensor's stamps are on another clock than the camera's.",
        "Synchronise the clocks (chrony or PTP), give every driver the same use_sim_time, or set clock_offset_s.",
    )
    FROZEN = (
        Level.ERROR,
        "The camera repeats one picture or one stamp.",
        "Restart the camera, or uncover it.",
        "The camera had stalled or was covered.",
    )
    BROKEN_CHAIN = (
        Level.ERROR,
        "TF does not join the camera's frame, or the markers' frame, to base_frame.",
        "Publish the missing transform or correct the frames' names. A camera's mount can also be set in the config.",
    )
    JOINT = (
        Level.ERROR,
        "A sensor hangs from a joint on /tf, and its angle at the frame's stamp is unknown or is overridden.",
        "Publish the joint at 10 Hz or more on the camera's clock, and leave the mount's angles out of the config.",
    )
    MOUNT = (
        Level.WARN,
        "TF leaves a sensor's mount in doubt, so a part of it is assumed.",
        "Publish the transform from base_frame to the sensor's frame, or state the mount in the config.",
    )
    HEADING = (
        Level.ERROR,
        "The heading keeps disagreeing with the course over ground.",
        "Correct imu.convention or heading.convention, or give a true heading on the heading topic.",
    )
    OFF_CHART = (
        Level.ERROR,
        "The vessel has left the area of its list of marks.",
        "Restart chart_node.",
        "Give a chart of the whole voyage with --chart.",
    )
    WRONG_TYPE = (
        Level.ERROR,
        "A topic has a type that cannot be read here.",
        "Set another topic, or install the package of that type.",
    )
    QOS = (
        Level.WARN,
        "A subscriber's QoS stops it from getting the detections.",
        "Subscribe with volatile durability.",
    )
    NO_CLOCK = (
        Level.ERROR,
        "use_sim_time is set and there is no /clock.",
        "Play the bag with --clock, or unset use_sim_time.",
    )
    LOSS = (
        Level.WARN,
        "Frames from a best-effort publisher are being lost.",
        "Make it reliable, or start it with FASTDDS_DEFAULT_PROFILES_FILE (on Humble and Jazzy, "
        "FASTRTPS_DEFAULT_PROFILES_FILE) set to our config/shared_memory.xml.",
    )
    IGNORED = (
        Level.WARN,
        "An optional input has a type that cannot be read here, and is not used.",
        "Publish it as one of the listed types, or install the package of its type.",
    )
    UNUSED = (
        Level.WARN,
        "The heading topic has not yet held a usable value, so the IMU's yaw is the heading.",
        "Check the compass. If the IMU's yaw is not a true heading, set heading.required.",
    )
    UNSTAMPED = (Level.WARN, "Stamps are zero, so the time of arrival is used.", "Make the driver stamp its messages.")
    NO_MARKS = (Level.WARN, "No mark is charted near the vessel.", "Add the chart of this area to chart.sources.")
    LISTED_TWICE = (
        Level.WARN,
        "More than a few marks stand within a metre of another. They cannot be told apart, and get no names.",
        "List each mark once. Marks that one source lists twice are never merged.",
    )
    HEIGHT = (
        Level.WARN,
        "The camera's height is a guess, so near marks may be missed.",
        "Set height_m for the camera.",
    )
    QUERY_MLP = (
        Level.WARN,
        "The QueryMLP belongs to another calibration and is not used.",
        "Fit it again, or remove query_mlp from the config.",
    )
    STAMPS_AHEAD = (
        Level.WARN,
        "The camera's stamps are later than its frames arrive. The difference is taken off.",
        "Synchronise the camera's clock (chrony or PTP), or set its clock_offset_s.",
    )
    OUT_OF_ORDER = (
        Level.ERROR,
        "A frame's stamp is before the last one's, or far ahead of its own arrival. It is skipped.",
        "Check the camera's driver and its network.",
    )
    CAMERA_BLIND = (
        Level.ERROR,
        "The picture shows nothing, or does not move when the vessel does.",
        "Uncover and clean the lens. In fog or darkness, keep another lookout. A stabilised camera needs its own IMU.",
    )
    CAMERA_MIRRORED = (
        Level.ERROR,
        "The picture rolls and turns the opposite way to the IMU.",
        "Turn off the camera's horizontal flip, or correct imu.convention.",
    )
    DEAD_RECKONING = (
        Level.WARN,
        "There is no GNSS fix. The position is carried on by the marks, the compass and the last known motion.",
        "Check the receiver, and look for jamming. Naming stops when the position is 100 m in doubt.",
    )
    POSITION_LOST = (
        Level.ERROR,
        "The GNSS is absent or frozen, and the position has become too uncertain to name marks from.",
        "Restore the GNSS.",
        "The recording has no usable fix here. For a video, check --video-start.",
    )
    GNSS_FROZEN = (
        Level.WARN,
        "The fix stays the same while the vessel moves. Names follow the marks.",
        "Do not trust the GNSS. Restart the receiver and its driver.",
        "Do not trust the recorded GNSS.",
    )
    GNSS_DISAGREES = (
        Level.WARN,
        "The marks, or the vessel's own motion, put it over 5 times gnss.error_m from its fix. Names follow them.",
        "Do not trust the GNSS. Check its datum and the chart's, and look for jamming or spoofing.",
    )
    COMPASS_DISAGREES = (
        Level.WARN,
        "The marks show a heading error of over 2.5 times heading.error_deg.",
        "Check the compass and the camera's yaw_deg, or run `vca calibrate` on a recording.",
    )
    CANNOT_TELL = (
        Level.WARN,
        "A mark has moved, or the compass or the GNSS is wrong, and too few marks are in view to tell which.",
        "Check the position by other means.",
    )
    MARK_MISSING = (
        Level.WARN,
        "A charted mark should be plain to see, and is not.",
        "Keep clear of its place, and report it.",
    )
    OFF_STATION = (Level.WARN, "A mark lies outside its station radius.", "Do not steer by it, and report it.")
    UNCHARTED = (
        Level.WARN,
        "Something like a mark lies at rest where the chart has none.",
        "Keep clear, and update the chart.",
    )
    CRASH = (Level.ERROR, "A frame could not be processed.", "Report this, with the node's log.")
    NO_AIS = (
        Level.WARN,
        "Nothing publishes the topic that chart.nmea_topic names, so no AIS aid is listed from it.",
        "Publish the sentences, as nmea_navsat_driver's nmea_topic_serial_reader does, or remove chart.nmea_topic.",
        "Give an AIS log with --chart, or remove chart.nmea_topic.",
    )
    AIS = (
        Level.WARN,
        "The AIS feed cannot be read.",
        "Check the receiver and chart.ais_feed. It is tried again by itself.",
    )

    def __init__(self, level: Level, condition: str, cure: str, recorded_cure: str = "") -> None:
        self.level = level
        self.condition = condition
        self.cure = cure
        self.recorded_cure = recorded_cure or cure


@dataclass(frozen=True)
class Finding:
    fault: Fault
    role: Role | None
    detail: str
    is_recorded: bool = False
    """It was found in a recording, where no driver can be started."""

    @property
    def cure(self) -> str:
        return self.fault.recorded_cure if self.is_recorded else self.fault.cure

    @property
    def key(self) -> str:
        """The same for as long as the fault lasts, though the detail changes."""
        return f"{self.role.value}: {self.fault.name.lower()}" if self.role else self.fault.name.lower()

    def __str__(self) -> str:
        return f"{self.key}: {self.detail}. {self.cure}"


class UnusableError(Exception):
    """A message, or the inputs as a whole, cannot be used. Nothing stops: this is reported, and the next may do."""

    def __init__(self, fault: Fault, role: Role | None, detail: str, is_recorded: bool = False) -> None:
        self.finding = Finding(fault, role, detail, is_recorded)
        super().__init__(str(self.finding))


def invalid(role: Role, detail: str) -> UnusableError:
    return UnusableError(Fault.INVALID, role, detail)
