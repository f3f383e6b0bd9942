"""The commands that sail simulated voyages."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc.cli import options
from vision_chart_assoc.simulation.voyages.faults import CONDITIONS, Faults
from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.chart.mark import Mark


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "simulate", simulate)
    parser.add_argument("out", type=Path, metavar="BAG")
    parser.add_argument(
        "--chart", action="append", type=Path, default=[], metavar="SOURCE", help="sail among these marks"
    )
    parser.add_argument("--seconds", type=options.between(float, 0.1, 86_400), default=60.0, metavar="N")
    parser.add_argument("--seed", type=options.between(int, 0, 2**32), default=0, metavar="N")
    parser.add_argument(
        "--rate", type=options.between(float, 0.01, 60), metavar="HZ", help="default: 10, or 0.5 for a data set"
    )
    parser.add_argument("--size", type=options.size, default=(960, 540), metavar="WxH")
    parser.add_argument("--exact", action="store_true", help="no sensor or chart errors")
    parser.add_argument(
        "--dataset", type=options.between(int, 3, 1000), metavar="VOYAGES", help="write an ATON-layout data set"
    )
    parser.add_argument(
        "--fault", action="append", default=[], metavar="NAME=VALUE", help=Faults.described().replace("%", "%%")
    )
    parser.add_argument("--weather", choices=(*CONDITIONS, "monochrome"), default="day")
    parser.add_argument(
        "--look", choices=("river", "rapids"), default="", help="marks, water and a camera that the model never saw"
    )

    parser = options.command(commands, "trials", trials)
    parser.add_argument("folder", type=Path, metavar="DIR", help="keeps the voyages for the next run")
    parser.add_argument(
        "--chart", action="append", type=Path, default=[], metavar="SOURCE", help="odd seeds sail these in turn"
    )
    parser.add_argument("--seed", type=options.between(int, 0, 2**32), default=500, metavar="N", help="the first")
    parser.add_argument("--seeds", type=options.between(int, 1, 1000), default=20, metavar="N")
    parser.add_argument(
        "--only",
        action="append",
        metavar="TRIAL",
        help="healthy, healthy-long, outage, untracked, or any faults, such as fog=300 or gnss-jump=80,until=50",
    )
    parser.add_argument("--rate", type=options.between(float, 0.1, 60), default=2.0, metavar="HZ", help="default: 2")
    parser.add_argument(
        "--long",
        type=options.between(float, 1, 86_400),
        default=750.0,
        metavar="SECONDS",
        help="of the long voyage; default: 750",
    )
    options.add_model(parser)


def simulate(arguments: argparse.Namespace) -> None:
    """Render a voyage, and write it as a rosbag2 with the truth."""
    from vision_chart_assoc.simulation.voyages.data_set import write_data_set
    from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
    from vision_chart_assoc.simulation.voyages.voyage_bag import write_voyage

    faults = Faults.parse(arguments.fault)
    marks = _marks(arguments.chart)
    if arguments.dataset and faults != Faults(fog=faults.fog):
        raise InputError("Of the faults, a data set takes only fog.")
    rate_hz = arguments.rate or (0.5 if arguments.dataset else 10.0)
    plan = Plan(
        arguments.seconds,
        arguments.seed,
        rate_hz,
        arguments.size,
        arguments.exact,
        faults,
        arguments.weather,
        arguments.look,
    )
    if arguments.dataset:
        write_data_set(plan, marks, arguments.dataset, arguments.out)
    else:
        write_voyage(Voyage(plan, marks), arguments.out)
        print(f"To play it through the nodes, give them config:={arguments.out / 'vessel.yaml'}")
    print(f"Written to {arguments.out}")


def trials(arguments: argparse.Namespace) -> None:
    """Sail healthy and faulty voyages, and print how tracking and the alerts did."""
    from vision_chart_assoc.configuration.loader import load_config
    from vision_chart_assoc.evaluation.trial_table import table
    from vision_chart_assoc.evaluation.trials import run_trials
    from vision_chart_assoc.simulation.voyages.trials import TRIALS, plan_trials

    charts = [_marks([each]) for each in arguments.chart]
    seeds = range(arguments.seed, arguments.seed + arguments.seeds)
    config = options.with_model(load_config("demo"), arguments)
    planned = plan_trials(arguments.only or TRIALS, seeds, charts, arguments.rate, arguments.long)
    print("\n".join(table(run_trials(arguments.folder, planned, config))))


def _marks(sources: list[Path]) -> list["Mark"]:
    from vision_chart_assoc.chart.sources import Chart
    from vision_chart_assoc.simulation.voyages.voyage import START

    marks = Chart(sources).marks_on(START.date())
    if sources and all(mark.virtual for mark in marks):
        raise InputError(f"The chart has no physical marks on station on {START.date()}.")
    return marks
