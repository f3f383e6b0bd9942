"""The one-page report of a replay."""

from collections.abc import Iterable, Sequence
from html import escape

from vision_chart_assoc.evaluation.voyage_log import FindingLog, VoyageLog

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1c2733 }
table { border-collapse: collapse; width: 100% } h2 { margin-top: 2rem }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #d8dee4; overflow-wrap: anywhere }
"""


def report_page(title: str, facts: dict[str, str], log: VoyageLog, findings: FindingLog) -> str:
    facts = {
        **facts,
        "Frames": f"{log.frames}, of which {log.valid_frames} had valid inputs",
        "Time for a frame": f"median {log.latency_ms(50):.1f} ms, 99th percentile {log.latency_ms(99):.1f} ms",
    }
    parts = [f"<h1>{escape(title)}</h1>", _table((), facts.items()), "<h2>Inputs</h2>"]
    parts += [f"<p>{escape(str(spell))}</p>" for spell in findings.spells.values()] or ["<p>No faults were found.</p>"]
    if log.scored_frames:
        scores = {**log.tally.scores(), "wrong names": log.tally.wrong_share}
        parts += [
            f"<h2>Scores on {log.scored_frames} frames with truth</h2>",
            _table(list(scores), [[f"{each:.3f}" for each in scores.values()]]),
        ]
    rows = [
        (
            each.mark.label,
            each.mark.id,
            " ".join((*each.mark.colours, each.mark.kind)) + " (virtual)" * each.mark.virtual,
            f"{each.seen} of {each.expected}",
            f"{each.farthest_seen_m:.0f} m" if each.seen else "",
        )
        for each in sorted(log.marks.values(), key=lambda each: -each.seen)
    ]
    parts += ["<h2>Marks in view</h2>", _table(("Name", "Id", "Charted as", "Frames identified", "From"), rows)]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    return f'<!doctype html>\n<html lang="en">{head}<style>{_STYLE}</style>\n' + "\n".join(parts) + "\n</html>\n"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n" if cells else ""

    return "<table>" + row(headings, "th") + "".join(row(cells, "td") for cells in rows) + "</table>"
