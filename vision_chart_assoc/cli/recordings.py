"""The commands that read recordings."""

import argparse
import sys
from pathlib import Path

from vision_chart_assoc.cli import options
from vision_chart_assoc.util.errors import InputError


def add_commands(commands: options.Commands) -> None:
    replay_parser = options.command(commands, "replay", replay)
    doctor_parser = options.command(commands, "doctor", doctor)
    extract_parser = options.command(commands, "extract", extract)
    for parser in (replay_parser, doctor_parser, extract_parser):
        nargs = "?" if parser is extract_parser else None
        parser.add_argument("input", type=Path, nargs=nargs, metavar="INPUT", help="a bag, or a video")
        options.add_recording(parser)
    for parser in (replay_parser, extract_parser):
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        options.add_model(parser)
    replay_parser.add_argument(
        "--truth", type=Path, metavar="DIR", help="score against a labelled folder from `vca extract`"
    )
    replay_parser.add_argument("--no-video", action="store_true", help="write no overlay.mp4, which is half the time")
    extract_parser.add_argument("--every", type=options.between(float, 0, 3600), default=2.0, metavar="SECONDS")
    extract_parser.add_argument(
        "--coco", type=Path, metavar="FILE", help="in place of INPUT: take corrected boxes into DIR/labels"
    )
    migrate_parser = options.command(commands, "migrate", migrate)
    migrate_parser.add_argument("bag", type=Path, metavar="BAG", help="it is only read")
    migrate_parser.add_argument("--out", type=Path, required=True, metavar="NEW", help="a new folder for the copy")


def replay(arguments: argparse.Namespace) -> None:
    """Run the pipeline on a recording, with no ROS, and write results, a video and a report."""
    from vision_chart_assoc.datasets.extraction import truth_by_stamp
    from vision_chart_assoc.recordings.bag import refuse_if_broken
    from vision_chart_assoc.replay import outputs, runner
    from vision_chart_assoc.util.files import refuse_to_overwrite

    playback = options.open_recording(arguments.input, arguments)
    files = [
        each for each in (arguments.input, arguments.log, *playback.config.chart.sources) if each and each.is_file()
    ]
    refuse_to_overwrite([arguments.out / name for name in outputs.NAMES], files)
    labels = truth_by_stamp(arguments.truth) if arguments.truth else None
    log, findings = runner.replay(playback, arguments.out, labels, video=not arguments.no_video)
    for span in findings.spans.values():
        print(span, file=sys.stderr)
    refuse_if_broken(playback.recording, f"The results in {arguments.out} are of the part that could be read.")
    if not log.valid_frames:
        raise InputError(f"No frame had valid inputs. {log.last_reason}")
    if labels and not log.scored_frames:
        raise InputError(
            f"No labelled frame of {arguments.truth} is in {arguments.input}. Was it extracted from another?"
        )
    print(f"{log.summary()}\nWritten to {arguments.out}")


def doctor(arguments: argparse.Namespace) -> None:
    """Say what the nodes would find wrong with a recording's inputs. Exits with 1 if there is an error."""
    from vision_chart_assoc.replay.doctor import examine

    lines, healthy = examine(options.open_recording(arguments.input, arguments))
    print("\n".join(lines))
    if not healthy:
        raise InputError(f"{arguments.input} has errors in its inputs.")


def migrate(arguments: argparse.Namespace) -> None:
    """Copy a bag with this package's messages brought up to date, for `ros2 bag play`. Every topic is kept."""
    from vision_chart_assoc.recordings import migration

    counts = migration.migrate(arguments.bag, arguments.out)
    print(f"{sum(counts.values())} messages on {len(counts)} topics written to {arguments.out}")


def extract(arguments: argparse.Namespace) -> None:
    """Write sampled frames of a recording as a folder to label, or take the labels back into it."""
    from vision_chart_assoc.datasets import coco, extraction
    from vision_chart_assoc.datasets.aton import AtonFolder
    from vision_chart_assoc.datasets.uncorrected import warn_if_uncorrected

    if bool(arguments.input) == bool(arguments.coco):
        raise InputError("Give either a recording to extract from, or --coco with the corrected labels.")
    if arguments.coco:
        count = coco.import_coco(arguments.coco, arguments.out)
        print(f"Labels for {count} frames written to {arguments.out / 'labels'}")
        warn_if_uncorrected(AtonFolder(arguments.out, labelled=False))
    else:
        count = extraction.extract(options.open_recording(arguments.input, arguments), arguments.out, arguments.every)
        print(f"{count} frames written to {arguments.out}. Correct the suggested boxes in its {coco.COCO_FILE}.")
