"""`vca demo` and `vca bench`, which use the real nodes where ROS is to be had."""

import argparse
import importlib.util
import json
import math
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vision_chart_assoc.cli import options
from vision_chart_assoc.util.errors import InputError

if TYPE_CHECKING:
    from vision_chart_assoc.simulation.voyages.voyage import Plan

_DEMO_SEED = 14
"""A clear day."""


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "demo", demo)
    parser.add_argument("--out", type=Path, default=Path("demo_output"), metavar="DIR")
    parser.add_argument("--seconds", type=options.between(float, 1, 600), default=20.0, metavar="N")

    parser = options.command(commands, "bench", bench)
    options.add_model(parser)
    parser.add_argument("--size", type=options.size, default=(960, 540), metavar="WxH")
    parser.add_argument("--queries", type=options.between(int, 0, 256), default=8, metavar="N")
    parser.add_argument("--height", type=options.between(float, 1, 30), default=3.5, metavar="M", help="of the camera")
    parser.add_argument(
        "--roll", type=options.between(float, -45, 45), default=0.0, metavar="DEGREES", help="a steady heel"
    )
    parser.add_argument("--onnx", action="store_true", help="also export the published network, and time that")
    parser.add_argument("--frames", type=options.between(int, 1, 100_000), default=300, metavar="N")
    parser.add_argument(
        "--node", type=options.between(float, 1, 86_400), metavar="SECONDS", help="time the live node at 30 Hz instead"
    )
    parser.add_argument(
        "--dropouts", action="store_true", help="with --node: silence each sensor in turn, as a soak test"
    )
    parser.add_argument("--json", action="store_true")


def demo(arguments: argparse.Namespace) -> None:
    """Render a short voyage, play it through the nodes on this computer only, and leave an overlay video."""
    from vision_chart_assoc.configuration.loader import config_for
    from vision_chart_assoc.recordings.playback import Playback
    from vision_chart_assoc.replay.runner import replay
    from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
    from vision_chart_assoc.simulation.voyages.voyage_bag import CHART_FILE, write_voyage

    plan = Plan(arguments.seconds, _DEMO_SEED)
    video = arguments.out / "overlay.mp4"
    with tempfile.TemporaryDirectory() as folder:
        bag = Path(folder) / "voyage"
        print(f"Rendering a {plan.seconds:g} s voyage.", flush=True)
        write_voyage(Voyage(plan), bag)
        if options.has_ros():
            from vision_chart_assoc.ros.harness.live_replay import score_live

            print("Playing it through chart_node, associator_node and overlay_node, on this computer only.", flush=True)
            log = score_live(bag, bag / CHART_FILE, arguments.out, plan.rate_hz)
        else:
            print("ROS is not available here, so this is a replay: the same pipeline, without the nodes.", flush=True)
            log, _ = replay(Playback(bag, config_for(bag, None)), arguments.out)
    if not log.valid_frames:
        raise InputError(f"No frame gave a result. {log.last_reason}")
    print(f"\n{log.summary()}\nThe scenes are rendered. The overlay video is {video}")


def bench(arguments: argparse.Namespace) -> None:
    """Time the pipeline beside the published network, on rendered frames."""
    figures = _bench_node(arguments) if arguments.node else _bench_pipeline(arguments)
    if arguments.json:
        print(json.dumps(figures, default=asdict))
    else:
        print("\n".join(f"{name:<34} {value}" for name, value in figures.items()))


def _bench_pipeline(arguments: argparse.Namespace) -> dict[str, Any]:
    from vision_chart_assoc.configuration.loader import load_config
    from vision_chart_assoc.evaluation.benchmark import SETTLING_FRAMES, render_shots, time_calls, time_pipeline
    from vision_chart_assoc.inference.runtime import Runtime

    config = options.with_model(load_config("demo"), arguments)
    cameras = {name: replace(each, height_m=arguments.height) for name, each in config.cameras.items()}
    config = replace(config, threads=Runtime.of(config).cores, cameras=cameras)
    shots = render_shots(
        _plan(arguments),
        arguments.queries,
        min(4, math.ceil(arguments.frames / 30)),
        SETTLING_FRAMES + min(30, arguments.frames),
    )
    ours = time_pipeline(config, shots, arguments.frames)
    figures: dict[str, Any] = {name: ours.facts[name] for name in ("model", "provider", "projection")}
    figures.update(frame="{}x{}".format(*arguments.size), queries=arguments.queries, threads=config.threads)
    figures.update(
        {"pipeline": ours.whole, "of which tracking": ours.tracking, "tracks published": round(ours.tracks, 1)}
    )
    if not importlib.util.find_spec("torchvision"):
        return {**figures, "published network": "not timed: it needs the train extra (pip install '.[train]')"}
    from vision_chart_assoc.learning.paper.timing import published_forward_passes

    passes = published_forward_passes(shots[0].image, max(1, arguments.queries), config.threads, arguments.onnx)
    for runtime, forward in passes.items():
        theirs = time_calls(forward, 7)
        figures[f"published network, {runtime}"] = theirs
        figures[f"speed-up over {runtime}"] = round(theirs.mean_ms / ours.whole.mean_ms, 1)
    return figures


def _plan(arguments: argparse.Namespace) -> "Plan":
    from vision_chart_assoc.simulation.voyages.voyage import Plan

    return Plan(size=arguments.size, height_m=arguments.height, heel_rad=math.radians(arguments.roll))


def _bench_node(arguments: argparse.Namespace) -> dict[str, Any]:
    if not options.has_ros():
        raise InputError("--node needs ROS and the built package: run `make setup`, then `source install/setup.bash`.")
    from vision_chart_assoc.evaluation.benchmark import render_shots
    from vision_chart_assoc.ros.harness.live_benchmark import time_node
    from vision_chart_assoc.ros.harness.node_harness import NodeHarness

    (shot,) = render_shots(_plan(arguments), arguments.queries, voyages=1, frames=1)
    with NodeHarness(log=sys.stderr) as harness:
        timing = time_node(harness, arguments.model, shot, arguments.node, 30.0, arguments.dropouts)
    return {
        "frames sent, answered, valid": [timing.sent, timing.answered, timing.valid],
        "rate (Hz)": round(timing.rate_hz, 1),
        "publish to detections": timing.latency,
        "memory at each tenth (MB)": [round(each) for each in timing.memory_mb],
        "peak memory (MB)": round(timing.peak_mb),
    }
