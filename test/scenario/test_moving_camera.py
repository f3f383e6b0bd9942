"""A camera on a pan-tilt head, whose angles arrive on /tf, through the tracker."""

import math
from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.recordings import types
from vision_chart_assoc.results import Agreement
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import START

from support.exact_detector import Sailing

JOINT_HZ = 20


def sweeping(time_s):
    """Pan and tilt. It pans 35 degrees to each side, at up to 18 degrees a second."""
    return math.radians(35) * math.sin(time_s / 2), math.radians(4) * math.sin(time_s / 3)


def sail(monkeypatch, *faults, is_published=True, **options):
    sailing = Sailing(*faults, **options)
    config = sailing.pipeline._config
    pipeline, true_mount = sailing.pipeline, vessel.TRUE_MOUNT
    pipeline.inputs = Inputs(replace(config, cameras={"front": CameraConfig()}))
    pipeline._query_mlp = None
    start_s = START.timestamp()
    static = {"base_link": {"head": Mount(3.5, forward_m=2)}, "tilted": {"camera": Mount(0)}}
    for parent, children in static.items():
        pipeline.receive(Role.TRANSFORMS, types.transforms_message(start_s, parent, children), start_s)
    ticks = iter(np.arange(0.013, 1000, 1 / JOINT_HZ))
    due_s = next(ticks)

    def turn(time_s):
        nonlocal due_s
        while due_s <= time_s:
            pan_rad, tilt_rad = sweeping(due_s) if is_published else (0, 0)
            joint = Mount(0, pitch_rad=vessel.STATED_MOUNT.pitch_rad + tilt_rad, yaw_rad=pan_rad)
            stamp_s = start_s + due_s
            pipeline.receive(Role.JOINTS, types.transforms_message(stamp_s, "head", {"tilted": joint}), stamp_s)
            due_s = next(ticks)
        pan_rad, tilt_rad = sweeping(time_s)
        turned = replace(true_mount, pitch_rad=true_mount.pitch_rad + tilt_rad, yaw_rad=true_mount.yaw_rad + pan_rad)
        monkeypatch.setattr(vessel, "TRUE_MOUNT", turned)

    sailing.before_frame = turn
    return sailing.sail()


@pytest.mark.parametrize("faults", [(), ("clock-offset=0.08",)], ids=["on time", "late stamps"])
def test_names_stay_right_while_the_camera_sweeps(monkeypatch, faults):
    fixed = Sailing(*faults, seconds=30, rate_hz=4).sail()
    sailing = sail(monkeypatch, *faults, seconds=30, rate_hz=4)
    assert all(result.valid for result in sailing.between(1))
    assert sailing.wrong_names == []
    assert sailing.recall(2) > 0.9 * fixed.recall(2)
    assert sailing.verdicts() <= {Agreement.UNCHECKED, Agreement.AGREES}
    assert sailing.ever_found(1) == set()


def test_the_same_sweep_is_a_fault_if_the_joint_says_that_it_is_still(monkeypatch):
    sailing = sail(monkeypatch, is_published=False, seconds=12, rate_hz=4)
    assert sailing.recall(2) < 0.6
    assert sailing.ever_found(1) - {Fault.MOUNT}
