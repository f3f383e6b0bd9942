"""`vca chart`."""

import argparse
import datetime
from pathlib import Path

from vision_chart_assoc.cli import options
from vision_chart_assoc.util.errors import InputError


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "chart", chart)
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--date", type=options.date, metavar="YYYY-MM-DD", help="for seasonal marks (default: today)")
    parser.add_argument("--out", type=Path, required=True, metavar="F.geojson")


def chart(arguments: argparse.Namespace) -> None:
    """Merge charts and AIS logs into one GeoJSON list of marks."""
    from vision_chart_assoc.chart.readers.geojson import is_own_geojson, write_geojson
    from vision_chart_assoc.chart.sources import Chart
    from vision_chart_assoc.util.files import refuse_to_overwrite

    out = arguments.out
    if out.suffix.lower() not in (".geojson", ".json"):
        raise InputError(f"{out}: only GeoJSON is written. Give a name that ends in .geojson or .json.")
    refuse_to_overwrite([out], arguments.sources)
    if out.exists() and not is_own_geojson(out):
        raise InputError(f"{out} was not written by vca chart, or has been edited. Give another name, or delete it.")
    date = arguments.date or datetime.date.today()
    marks = Chart(arguments.sources).marks_on(date)
    write_geojson(out, marks)
    print(f"{len(marks)} marks on station on {date}, written to {out}")
