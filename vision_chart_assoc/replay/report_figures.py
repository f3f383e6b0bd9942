"""The chart view and the timelines of a replay's report, as SVG."""

import io
import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from anyascii import anyascii
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from vision_chart_assoc.drawing.labels import shorten
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.replay.timeline import Interval, Timeline
from vision_chart_assoc.results import ALERTS, Estimate, MarkReport, Status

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
_BLUE = "#1f5fa8"
_MOST_ALERTS = 24
_MOST_NUMBERED = 60


def chart_view(timeline: Timeline, reports: Sequence[MarkReport]) -> str:
    """Marks are numbered as in the table."""
    origin = timeline.moments[0].position
    lat, lon = origin
    figure = Figure((9, 6), layout="constrained")
    axes = figure.add_subplot(xlabel=f"Metres east of {lat:.5f}, {lon:.5f}", ylabel="Metres north")
    axes.set_aspect("equal", "datalim")
    course = east_north(*origin, *np.transpose([each.position for each in timeline.moments]))
    axes.plot(*course.T, color=_BLUE, label="vessel")
    axes.plot(*course[0], "*", color=_BLUE, markersize=10, label="start")
    places = east_north(*origin, *np.reshape([each.mark.position for each in reports], (-1, 2)).T).reshape(-1, 2)
    for status, (words, marker, colour) in _SYMBOLS.items():
        if chosen := [row for row, each in enumerate(reports) if each.status is status]:
            axes.plot(*places[chosen].T, marker, color=colour, label=words, markersize=8 if status in ALERTS else 5)
    for number, (report, place) in enumerate(zip(reports, places.tolist(), strict=True), start=1):
        if report.status in ALERTS or number <= _MOST_NUMBERED:
            axes.annotate(str(number), place, (4, 4), textcoords="offset points", fontsize=7)
        if report.status is Status.OFF_STATION:
            _, _, colour = _SYMBOLS[report.status]
            axes.add_patch(Circle(place, report.station_radius_m, fill=False, color=colour, linewidth=0.7))
            observed = east_north(*origin, *report.observed)[0].tolist()
            axes.annotate("", observed, place, arrowprops={"arrowstyle": "->", "color": colour})
    figure.legend(loc="outside upper center", ncols=8, frameon=False)
    return _svg(figure)


def timelines(timeline: Timeline) -> str:
    """One panel for the alerts, one for each bias and for the visual fix if there was tracking, and the latency."""
    moments = timeline.moments
    times_s = [each.time_s for each in moments]
    # Those with no mark's id are about the sensors. They go first, so that no number of marks crowds them out.
    keys = sorted(timeline.alerts, key=lambda key: bool(key[0]))[:_MOST_ALERTS]
    alerts = [(title, timeline.alerts[mark_id, title]) for mark_id, title in keys]
    tracked = moments[0].bias is not None
    biases = _BIASES if tracked else {}
    curves = {"Visual fix from GNSS (m)": [each.from_gnss_m for each in moments]} if tracked else {}
    curves["Time for a frame (ms)"] = [each.slowest_ms for each in moments]

    heights = [0.5 + 0.22 * len(alerts)] + [1.2] * (len(biases) + len(curves))
    figure = Figure((9, sum(heights) + 0.3 * len(heights)), layout="constrained")
    panels = iter(figure.subplots(len(heights), sharex=True, height_ratios=heights))
    _plot_alerts(next(panels), alerts, shortest_s=times_s[-1] / 300)
    for name, (title, scale) in biases.items():
        _plot_bias(next(panels), title, times_s, [getattr(each.bias, name) for each in moments], scale)
    for axes, (title, values) in zip(panels, curves.items(), strict=True):
        axes.plot(times_s, values, color=_BLUE, linewidth=1)
        axes.set_title(title, loc="left", fontsize=9)
        axes.set_ylim(bottom=0)
    figure.axes[-1].set_xlabel("Seconds")
    return _svg(figure)


def _plot_alerts(axes: Axes, alerts: Sequence[tuple[str, list[Interval]]], shortest_s: float) -> None:
    axes.set_title("Alerts" if alerts else "No alerts", loc="left", fontsize=9)
    axes.set_yticks([])
    for row, (title, intervals) in enumerate(alerts):
        bars = [(each.start_s, max(each.end_s - each.start_s, shortest_s)) for each in intervals]
        axes.broken_barh(bars, (-row - 0.4, 0.8), color="#f2b8b0")
        name, _, words = title.rpartition(": ")
        text = f"{shorten(name)}: {anyascii(words)}".removeprefix(": ")
        axes.text(0.005, -row, text, va="center", fontsize=8, parse_math=False, transform=axes.get_yaxis_transform())


def _plot_bias(axes: Axes, title: str, times_s: list[float], estimates: Sequence[Estimate], scale: float) -> None:
    values = scale * np.array([each.value if each.determined else np.nan for each in estimates])
    half_widths = scale * np.array([1.96 * each.deviation for each in estimates])
    axes.plot(times_s, values, color=_BLUE, linewidth=1)
    axes.fill_between(times_s, values - half_widths, values + half_widths, color=_BLUE, alpha=0.18, linewidth=0)
    suffix = ": undetermined" if np.isnan(values).all() else ", with the 95% interval"
    axes.set_title(title + suffix, loc="left", fontsize=9)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    document = text.getvalue()
    return document[document.index("<svg") :]
