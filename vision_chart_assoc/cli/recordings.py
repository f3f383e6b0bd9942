"""The commands that make and read recordings."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from vision_chart_assoc.cli import options
from vision_chart_assoc.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.recordings.playback import Playback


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

    replaying, examining = options.command(commands, "replay", replay), options.command(commands, "doctor", doctor)
    extracting = options.command(commands, "extract", extract)
    for parser in (replaying, examining, extracting):
        parser.add_argument(
            "input", type=Path, nargs="?" if parser is extracting else None, metavar="INPUT", help="a bag, or a video"
        )
        parser.add_argument(
            "--chart", action="append", default=[], metavar="SOURCE", help="default: the recorded chart/buoys"
        )
        parser.add_argument(
            "--log", type=Path, metavar="FILE", help="a video's CSV or NMEA 0183 log (default: the one beside it)"
        )
        parser.add_argument(
            "--video-start", metavar="TIME", help="the log's time at the first frame (default: its start)"
        )
        options.add_config(parser)
    for parser in (replaying, extracting):
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        options.add_model(parser)
    replaying.add_argument(
        "--truth", type=Path, metavar="DIR", help="score against a labelled folder from `vca extract`"
    )
    replaying.add_argument("--no-video", action="store_true", help="write no overlay.mp4, which is half the time")
    extracting.add_argument("--every", type=options.between(float, 0, 3600), default=2.0, metavar="SECONDS")
    extracting.add_argument(
        "--coco", type=Path, metavar="FILE", help="in place of INPUT: take corrected boxes into DIR/labels"
    )


def simulate(arguments: argparse.Namespace) -> None:
    """Render a voyage, and write it as a rosbag2 with the truth."""
    from vision_chart_assoc.chart.sources import Chart
    from vision_chart_assoc.simulation.data_set import write_data_set
    from vision_chart_assoc.simulation.voyage import START, Plan, Voyage
    from vision_chart_assoc.simulation.voyage_bag import write_voyage

    marks = Chart(arguments.chart).marks_on(START.date())
    if arguments.chart and all(mark.virtual for mark in marks):
        raise InputError(f"The chart has no physical marks on station on {START.date()}.")
    rate_hz = arguments.rate or (0.5 if arguments.dataset else 10.0)
    plan = Plan(arguments.seconds, arguments.seed, rate_hz, arguments.size, arguments.exact)
    if arguments.dataset:
        write_data_set(plan, marks, arguments.dataset, arguments.out)
    else:
        write_voyage(Voyage(plan, marks), arguments.out)
        print(f"To play it through the nodes, give them config:={arguments.out / 'vessel.yaml'}")
    print(f"Written to {arguments.out}")


def replay(arguments: argparse.Namespace) -> None:
    """Run the pipeline on a recording, with no ROS, and write results, a video and a report."""
    from vision_chart_assoc.evaluation import replay as replaying
    from vision_chart_assoc.files import refuse_to_overwrite
    from vision_chart_assoc.recordings.extraction import truth_by_stamp

    playback = _open(arguments)
    files = [
        each for each in (arguments.input, arguments.log, *playback.config.chart.sources) if each and each.is_file()
    ]
    refuse_to_overwrite([arguments.out / name for name in replaying.OUTPUTS], files)
    labels = truth_by_stamp(arguments.truth) if arguments.truth else None
    log, findings = replaying.replay(playback, arguments.out, labels, video=not arguments.no_video)
    for spell in findings.spells.values():
        print(spell, file=sys.stderr)
    if not log.valid_frames:
        raise InputError(f"No frame had valid inputs. {log.last_reason}")
    if labels and not log.scored_frames:
        raise InputError(
            f"No labelled frame of {arguments.truth} is in {arguments.input}. Was it extracted from another?"
        )
    print(f"{log.summary()}\nWritten to {arguments.out}")


def doctor(arguments: argparse.Namespace) -> None:
    """Say what the nodes would find wrong with a recording's inputs. Exits with 1 if there is an error."""
    from vision_chart_assoc.evaluation.doctor import examine

    lines, healthy = examine(_open(arguments))
    print("\n".join(lines))
    if not healthy:
        raise InputError(f"{arguments.input} has errors in its inputs.")


def extract(arguments: argparse.Namespace) -> None:
    """Write sampled frames of a recording as a folder to label, or take the labels back into it."""
    from vision_chart_assoc.recordings import extraction

    if bool(arguments.input) == bool(arguments.coco):
        raise InputError("Give either a recording to extract from, or --coco with the corrected labels.")
    if arguments.coco:
        count = extraction.import_coco(arguments.coco, arguments.out)
        print(f"Labels for {count} frames written to {arguments.out / 'labels'}")
    else:
        count = extraction.extract(_open(arguments), arguments.out, arguments.every)
        print(f"{count} frames written to {arguments.out}. Correct the suggested boxes in its {extraction.COCO_FILE}.")


def _open(arguments: argparse.Namespace) -> "Playback":
    from vision_chart_assoc.configuration.loader import config_for
    from vision_chart_assoc.recordings.playback import Playback

    config = options.with_model(config_for(arguments.input, arguments.config, charts=arguments.chart), arguments)
    return Playback(arguments.input, config, arguments.camera, arguments.log, arguments.video_start)
