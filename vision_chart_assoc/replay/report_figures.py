"""The chart view and the timelines of a replay's report, as SVG."""

import io
import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from anyascii import anyascii
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from vision_chart_assoc.drawing.labels import shorten
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.results import ALERTS, MarkReport, Status

_SYMBOLS = {
    Status.SEEN: ("confirmed", "o", "#1a7f4b"),
    Status.UNSEEN: ("not confirmed", ".", "#8a96a3"),
    Status.VIRTUAL: ("virtual", "d", "#b03ab0"),
    Status.MISSING: ("missing", "X", "#c62828"),
    Status.OFF_STATION: ("off station", "s", "#d97400"),
    Status.UNCHARTED: ("uncharted", "^", "#6a3fd0"),
}
_BIASES = {
    "heading_rad": ("Heading bias (degrees)", math.degrees(1)),
    "pitch_rad": ("Pitch bias (degrees)", math.degrees(1)),
    "roll_rad": ("Roll bias (degrees)", math.degrees(1)),
    "clock_s": ("Camera stamps late by (ms)", 1000),
}
_BLUE, _MOST_ALERTS = "#1f5fa8", 24


def chart_view(timeline: Timeline, reports: Sequence[MarkReport]) -> str:
    """Marks are numbered as in the table."""
    origin, figure = timeline.moments[0].position, Figure((9, 6), layout="constrained")
    axes = figure.add_subplot(xlabel=f"Metres east of {origin[0]:.5f}, {origin[1]:.5f}", ylabel="Metres north")
    axes.set_aspect("equal", "datalim")
    course = east_north(*origin, *np.transpose([each.position for each in timeline.moments]))
    axes.plot(*course.T, color=_BLUE, label="vessel")
    axes.plot(*course[0], "*", color=_BLUE, markersize=10, label="start")
    places = east_north(*origin, *np.reshape([each.mark.position for each in reports], (-1, 2)).T).reshape(-1, 2)
    for status, (words, marker, colour) in _SYMBOLS.items():
        if chosen := [row for row, each in enumerate(reports) if each.status is status]:
            axes.plot(*places[chosen].T, marker, color=colour, label=words, markersize=8 if status in ALERTS else 5)
    for number, (report, place) in enumerate(zip(reports, places.tolist(), strict=True), start=1):
        if report.status in ALERTS or number <= 60:
            axes.annotate(str(number), place, (4, 4), textcoords="offset points", fontsize=7)
        if report.status is Status.OFF_STATION:
            colour = _SYMBOLS[report.status][2]
            axes.add_patch(Circle(place, report.station_radius_m, fill=False, color=colour, linewidth=0.7))
            axes.annotate(
                "",
                east_north(*origin, *report.observed)[0].tolist(),
                place,
                arrowprops={"arrowstyle": "->", "color": colour},
            )
    figure.legend(loc="outside upper center", ncols=8, frameon=False)
    return _svg(figure)


def timelines(timeline: Timeline) -> str:
    moments, alerts = timeline.moments, list(timeline.alerts.items())[:_MOST_ALERTS]
    times_s, biases = [each.time_s for each in moments], _BIASES if moments[0].bias else {}
    heights = [0.5 + 0.22 * len(alerts)] + [1.2] * (len(biases) + bool(biases) + 1)
    figure = Figure((9, sum(heights) + 0.3 * len(heights)), layout="constrained")
    first, *others = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    first.set_title("Alerts" if alerts else "No alerts", loc="left", fontsize=9)
    first.set_yticks([])
    for row, ((_, title), spells) in enumerate(alerts):
        first.broken_barh(
            [(start, max(end - start, times_s[-1] / 300)) for start, end in spells], (-row - 0.4, 0.8), color="#f2b8b0"
        )
        name, _, words = title.rpartition(": ")
        text = f"{shorten(name)}: {anyascii(words)}".removeprefix(": ")
        first.text(0.005, -row, text, va="center", fontsize=8, parse_math=False, transform=first.get_yaxis_transform())
    for axes, (name, (title, scale)) in zip(others, biases.items(), strict=False):
        estimates = [getattr(each.bias, name) for each in moments]
        values, reach = (
            np.transpose(
                [(each.value, 1.96 * each.deviation) if each.determined else (np.nan,) * 2 for each in estimates]
            )
            * scale
        )
        axes.plot(times_s, values, color=_BLUE, linewidth=1)
        axes.fill_between(times_s, values - reach, values + reach, color=_BLUE, alpha=0.18, linewidth=0)
        axes.set_title(
            title + (": undetermined" if np.isnan(values).all() else ", with the 95% interval"), loc="left", fontsize=9
        )
    for axes, name, title in zip(
        others[::-1], ("slowest_ms", "from_gnss_m"), ("Time for a frame (ms)", "Visual fix from GNSS (m)"), strict=False
    ):
        axes.plot(times_s, [getattr(each, name) for each in moments], color=_BLUE, linewidth=1)
        axes.set_title(title, loc="left", fontsize=9)
        axes.set_ylim(bottom=0)
    others[-1].set_xlabel("Seconds")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(
            text := io.StringIO(), format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return "<svg" + text.getvalue().partition("<svg")[2]
