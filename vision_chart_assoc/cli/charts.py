"""`vca chart`."""

import argparse
import datetime
from pathlib import Path

from vision_chart_assoc.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "chart", chart)
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--date", type=options.date, metavar="YYYY-MM-DD", help="for seasonal marks (default: today)")
    parser.add_argument("--out", type=Path, required=True, metavar="F.geojson")


def chart(arguments: argparse.Namespace) -> None:
    """Merge charts and AIS logs into one GeoJSON list of marks."""
    from vision_chart_assoc.chart.readers.geojson import write_geojson
    from vision_chart_assoc.chart.sources import Chart
    from vision_chart_assoc.util.files import refuse_to_overwrite

    refuse_to_overwrite([arguments.out], arguments.sources)
    date = arguments.date or datetime.date.today()
    marks = Chart(arguments.sources).marks_on(date)
    write_geojson(arguments.out, marks)
    print(f"{len(marks)} marks on station on {date}, written to {arguments.out}")
