"""Writes docs/reference.md from the definitions in the code. Run it with `make docs`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.ros.launching import ARGUMENTS
from vision_chart_assoc.ros.parameters import BY_EXECUTABLE
from vision_chart_assoc.sensors.roles import SETTINGS, TYPES, configured_topics
from vision_chart_assoc.util import resources

PAGE = Path(__file__).with_name("reference.md")
OUTPUTS = (
    ("`chart/buoys`", "BuoyArray, transient local", "chart_node"),
    ("`buoys/detections`", "BuoyDetectionArray, one for each frame processed", "associator_node"),
    ("`buoys/detections_2d`", "vision_msgs/Detection2DArray, where that is installed", "associator_node"),
    ("`buoys/obstacles`", "ObstacleArray, one for each frame processed", "associator_node"),
    ("`buoys/status`", "MarkStatusArray, twice a second and on a new verdict, transient local", "associator_node"),
    ("`buoys/sensor_bias`", "SensorBias, twice a second", "associator_node"),
    ("`buoys/visual_fix`", "NavSatFix of the camera, twice a second; NO_FIX if the marks give none", "associator_node"),
    ("`buoys/mask`", "Image, mono8, only while listened to: 0 obstacle, 1 water, 2 sky", "associator_node"),
    ("`buoys/overlay`", "Image, bgr8", "overlay_node"),
    ("`buoys/overlay/compressed`", "CompressedImage, smaller and slower, for a radio link", "overlay_node"),
    ("`buoys/markers`", "MarkerArray", "overlay_node"),
    ("`buoys/points`", "PointCloud2 of the named marks that are on station: x, y, z, score, rgb", "overlay_node"),
    ("`/diagnostics`", "DiagnosticArray, each second and on any change", "all"),
)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def settings(section: object, prefix: str) -> Iterator[Sequence[str]]:
    for field in fields(section):
        value = getattr(section, field.name)
        if isinstance(value, dict):
            yield from settings(next(iter(value.values())), f"{field.name}.<name>.")
        elif is_dataclass(value):
            yield from settings(value, f"{field.name}.")
        else:
            default = "" if value in (None, "", ()) else f"`{str(value).lower()}`"
            limits = field.metadata["limits"]
            allowed = "{:g} to {:g}".format(*limits) if limits else ""
            yield f"`{prefix}{field.name}`", default, allowed, field.metadata["doc"]


def inputs() -> Iterator[Sequence[str]]:
    for role, topic in configured_topics(VesselConfig(), "front").items():
        types = " or ".join(TYPES[role]).replace("/msg", "")
        setting = f"`{SETTINGS[role]}`" if role in SETTINGS else ""
        yield f"`{topic}`", types, setting


def arguments() -> Iterator[Sequence[str]]:
    for name, (_, doc) in ARGUMENTS.items():
        nodes = [node for node, names in BY_EXECUTABLE.items() if name in names]
        yield f"`{name}`", ", ".join(nodes) or "launch files", doc


def cures(fault: Fault) -> str:
    return fault.cure if fault.recorded_cure == fault.cure else f"{fault.cure} In a recording: {fault.recorded_cure}"


def page() -> str:
    faults = [(f"`{fault.name.lower()}`", fault.level.name, fault.condition, cures(fault)) for fault in Fault]
    sections = [
        "# Reference\n\nGenerated from the code by `make docs`.",
        "## Inputs\n\nNames are relative and can be remapped. `heading`, `/tf_static`, `/tf` and `nmea` are optional.",
        table(("Topic", "Type", "Setting"), inputs()),
        "A std_msgs/Empty on `buoys/reset` makes associator_node forget its tracks, biases and alerts.",
        "## Outputs\n\nWith several cameras, `buoys/` becomes `<camera>/buoys/`.",
        table(("Topic", "Type", "From"), OUTPUTS),
        "Within 2 s of the last frame, `buoys/status` says that it is not valid and `buoys/visual_fix` says NO_FIX.",
        "## Parameters and launch arguments",
        table(("Name", "Taken by", "Meaning"), arguments()),
        "## Vessel config\n\nThe file has `format_version: 1`. Paths in it are relative to it.",
        table(("Setting", "Default", "Limits", "Meaning"), settings(VesselConfig(), "")),
        "## Diagnostics\n\nA finding is named `<input>: <fault>`, in the log, `/diagnostics` and `vca doctor`.",
        table(("Fault", "Level", "Condition", "Cure"), faults),
        "## Messages\n\nMetres and radians, as REP-103 says.",
        *(f"### {path.stem}\n\n```\n{path.read_text()}```" for path in sorted(resources.MESSAGES.glob("*.msg"))),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
