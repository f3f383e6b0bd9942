"""A bag through the live nodes, for the demo and for checking them against `vca replay`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.loader import config_for
from vision_chart_assoc.messages import read_result, stamp_of
from vision_chart_assoc.recordings.truth import recorded_truth
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.recordings.video_writer import writing_video
from vision_chart_assoc.replay.outputs import VIDEO
from vision_chart_assoc.replay.voyage_log import VoyageLog
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.ros.base_node import LATCHED, message_type
from vision_chart_assoc.ros.harness.node_harness import NodeHarness
from vision_chart_assoc.ros.launching import replay_plan
from vision_chart_assoc.ros.player import Player
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.results_folder import results_folder

_START_UP_S = 60.0
_LOG = "nodes.log"
_LOG_LINES_SHOWN = 20


def play_live(
    harness: NodeHarness,
    bag: Path,
    chart: Path,
    show: Callable[[np.ndarray], None] | None = None,
    lockstep: bool = False,
) -> list[tuple[FrameResult, float]]:
    """Each result, with the seconds from its frame's publishing to its arrival. `lockstep` waits for every one."""
    for plan in replay_plan({"bag": str(bag), "chart": str(chart)}):
        if plan.executable != "bag_player":
            harness.start(plan)
    sent_s: dict[float, float] = {}
    results: list[tuple[FrameResult, float]] = []

    def receive(message: Any) -> None:
        latency_s = time.perf_counter() - sent_s[stamp_of(message)]
        results.append((read_result(message), latency_s))

    node = harness.node
    charted = []
    node.create_subscription(message_type("vision_chart_assoc/msg/BuoyDetectionArray"), "buoys/detections", receive, 50)
    node.create_subscription(
        message_type("vision_chart_assoc/msg/BuoyArray"), "chart/buoys", lambda _: charted.append(True), LATCHED
    )
    if show:
        node.create_subscription(
            message_type("sensor_msgs/msg/Image"), "buoys/overlay", lambda image: show(decode_image(image)), 10
        )
    player = Player(node, bag, config_for(bag, None, charts=[str(chart)]))
    for _ in player.wait_for_nodes(_START_UP_S, overlay=bool(show)):
        harness.check()
    for role, topic, data in player.play(1.0):
        if lockstep:
            harness.wait_until(lambda: len(results) == len(sent_s), 10)
        if role is Role.IMAGE:
            if lockstep:
                harness.wait_until(lambda: charted, 10)
                time.sleep(0.03 if sent_s else 0.5)
            frame = typestore().deserialize_cdr(data, player.bag.topics[topic].type)
            sent_s[stamp_of(frame)] = time.perf_counter()
    harness.wait_until(lambda: len(results) == len(sent_s), 2)
    time.sleep(0.3)
    for name in list(harness.processes):
        harness.stop(name)
    return results


def score_live(bag: Path, chart: Path, out: Path, rate_hz: float) -> VoyageLog:
    """A simulated voyage in real time. A frame that the node skipped is neither right nor wrong."""
    with (
        results_folder(out, (VIDEO, _LOG), recognise=_earlier_results) as scratch,
        writing_video(scratch / VIDEO, rate_hz) as show,
        (scratch / _LOG).open("w") as output,
        NodeHarness(output) as harness,
    ):
        try:
            results = play_live(harness, bag, chart, show)
        except InputError as error:
            last_lines = (scratch / _LOG).read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
            raise InputError("\n".join([f"{error} The nodes' log ends:", *last_lines])) from error
    truth = recorded_truth(bag)
    log = VoyageLog()
    for result, latency_s in results:
        log.add(result, latency_s)
        log.scorer.add(result, truth[result.stamp_s])
    return log


def _earlier_results(folder: Path) -> tuple[str, ...]:
    """The nodes' log vouches for the video beside it."""
    log = folder / _LOG
    is_ours = log.is_file() and b"[associator_node]" in log.read_bytes()
    return tuple(name for name in (VIDEO, _LOG) if is_ours and (folder / name).is_file())
