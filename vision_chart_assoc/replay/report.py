"""The one-page report of a replay. It needs no other file."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

import cv2

from vision_chart_assoc.diagnostics.alerts import whereabouts_on_earth
from vision_chart_assoc.replay.report_figures import chart_view, timelines
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.replay.voyage_log import MarkRecord, VoyageLog
from vision_chart_assoc.results import ALERTS, MarkReport, Status

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1c2733 }
table { border-collapse: collapse; width: 100% } h2 { margin-top: 2rem } svg { width: 100%; height: auto }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #d8dee4; overflow-wrap: break-word }
img { display: block; width: 64px } strong { color: #b71c1c } small { color: #5b6875; overflow-wrap: anywhere }
"""


def report_page(
    title: str, facts: dict[str, str], log: VoyageLog, findings: Sequence[object], timeline: Timeline
) -> str:
    facts = {
        **facts,
        "Frames": f"{log.frames}, of which {log.valid_frames} had valid inputs",
        "Time for a frame": log.latency_summary(),
    }
    parts = [
        f"<h1>{escape(title)}</h1>",
        _table((), (list(map(escape, row)) for row in facts.items())),
        "<h2>Findings</h2>",
    ]
    parts += [f"<p>{escape(str(each))}</p>" for each in findings] or ["<p>No faults were found.</p>"]
    if log.scored_frames:
        scores = log.scorer.scores()
        parts += [
            f"<h2>Scores on {log.scored_frames} frames with truth</h2>",
            _table([name.replace("_", " ") for name in scores], [[f"{each:.3f}" for each in scores.values()]]),
        ]
    reports = _final_reports(log)
    if timeline.moments:
        parts += [
            "<h2>Track and marks</h2>",
            chart_view(timeline, reports),
            "<h2>Timelines</h2>",
            timelines(timeline),
        ]
    rows = (_mark_row(number, each, log, timeline) for number, each in enumerate(reports, start=1))
    parts += ["<h2>Marks</h2>", _table(("", "", "Name", "Charted as", "Status", "Frames named", "From"), rows)]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    return f'<!doctype html>\n<html lang="en">{head}<style>{_STYLE}</style>\n' + "\n".join(parts) + "\n</html>\n"


def _final_reports(log: VoyageLog) -> list[MarkReport]:
    """Alerts first, then the marks that were seen most."""
    records = sorted(log.marks.values(), key=lambda record: -record.seen)
    reports = {record.mark.id: MarkReport(record.mark, _status_by_sightings(record)) for record in records}
    reports.update(log.reports)
    return sorted(reports.values(), key=lambda report: report.status not in ALERTS)


def _status_by_sightings(record: MarkRecord) -> Status:
    if record.mark.virtual:
        return Status.VIRTUAL
    return Status.SEEN if record.seen else Status.UNSEEN


def _mark_row(number: int, report: MarkReport, log: VoyageLog, timeline: Timeline) -> list[str]:
    mark = report.mark
    record = log.marks.get(mark.id)
    picture = ""
    if mark.id in timeline.crops:
        _, jpeg = cv2.imencode(".jpg", timeline.crops[mark.id].image)
        picture = f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}">'
    status = {Status.SEEN: "confirmed", Status.UNSEEN: "too far or hidden"}.get(report.status, report.status.words)
    if report.status in ALERTS:
        status = f"<strong>{status}</strong><br><small>{escape(whereabouts_on_earth(report))}</small>"
    return [
        str(number),
        picture,
        f"{escape(mark.label)}<br><small>{escape(mark.id)}</small>",
        escape(" ".join((*mark.colours, mark.kind))) if record else "",
        status,
        f"{record.seen} of {record.expected}" if record else "",
        f"{record.farthest_seen_m:.0f}&nbsp;m" if record and record.seen else "",
    ]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML."""

    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>\n" if cells else ""

    return "<table>" + row(headings, "th") + "".join(row(cells, "td") for cells in rows) + "</table>"
