"""What the nodes have in common: parameters, diagnostics, and a main loop that stops cleanly."""

import difflib
import importlib
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.diagnostics.findings import Fault, Finding, Level
from vision_chart_assoc.ros.parameters import BAD_INPUT_EXIT, BY_EXECUTABLE, PARAMETERS
from vision_chart_assoc.sensors.health import SILENCE_S
from vision_chart_assoc.util.errors import InputError, explain

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_TICK_S = 0.2
_REPORT_S = 1.0
"""Diagnostics that have not changed are published again at this period."""
_REMIND_S = 30.0
"""A finding that persists is logged again at this period."""
_DRAIN_S = 0.5
"""The longest that a stream of callbacks may hold up `work`."""
_BUILT_IN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


@cache
def message_type(name: str) -> Any:
    """None if its package is not installed."""
    package, _, type_ = name.rpartition("/")
    try:
        return getattr(importlib.import_module(package.replace("/", ".")), type_)
    except (ImportError, AttributeError):
        return None


def make(type_name: str, **fields: Any) -> Any:
    return message_type(type_name)(**fields)


class BaseNode(Node):
    """Callbacks only store what arrives. `work` is called when none is waiting, so it sees the newest of everything."""

    def __init__(self, executable: str) -> None:
        super().__init__(executable, automatically_declare_parameters_from_overrides=True)
        self.given = self._read_parameters(BY_EXECUTABLE[executable])
        charts = [part.strip() for part in self.given.get("chart", "").split(",") if part.strip()]
        self.config = load_config(self.given["config"], self.given.get("model", ""), charts)
        self.idle_s = 0.1
        self.stopping = False
        self.ticks: list[Callable[[], None]] = []
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._started_wall_s = time.monotonic()
        self._started_s = 0.0
        """On the ROS clock, which reads zero until a simulated clock is first published."""
        self._reported_wall_s = 0.0
        self._reported_state: object = None
        self._logged_wall_s: dict[str, float] = {}
        # On the steady clock, so that diagnostics go on while a bag is paused.
        self.create_timer(_TICK_S, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def now_s(self) -> float:
        return self.get_clock().now().nanoseconds * 1e-9

    @property
    def has_discovered(self) -> bool:
        """Whether there has been time to find the publishers that were there at the start."""
        return time.monotonic() - self._started_wall_s > SILENCE_S

    def work(self) -> None:
        """Overridden to do the slow work that callbacks must not do."""

    def condition(self) -> tuple[Sequence[Finding], Mapping[str, object]]:
        """What is wrong, worst first, and facts for /diagnostics."""
        return [], {}

    def _read_parameters(self, names: Sequence[str]) -> dict[str, str]:
        given = {name: parameter.value for name, parameter in self.get_parameters_by_prefix("").items()}
        for name in given:
            if name not in PARAMETERS and not name.startswith(_BUILT_IN_PARAMETERS):
                close = difflib.get_close_matches(name, names, 1)
                hint = (
                    f"Did you mean {close[0]}?" if close else f"It takes {', '.join(names)}; the rest is in the config."
                )
                raise InputError(f"{self.get_name()} has no parameter {name}. {hint}")
        for name in names:
            if name in given:
                self.undeclare_parameter(name)
            self.declare_parameter(
                name, "", ParameterDescriptor(description=PARAMETERS[name], read_only=True, dynamic_typing=True)
            )
        values = {name: given.get(name, "") for name in names}
        return {
            name: ",".join(map(str, value)) if isinstance(value, list) else str(value) for name, value in values.items()
        }

    def _tick(self) -> None:
        for tick in self.ticks:
            tick()
        findings, facts = self.condition()
        now_s = self.now_s()
        wall_s = time.monotonic()
        self._started_s = self._started_s or now_s
        if not now_s and self.has_discovered:
            findings = [Finding(Fault.NO_CLOCK, None, "the time is still zero"), *findings]
        elif abs(now_s - self._started_s) < SILENCE_S * 0.75:  # Drivers and discovery take a moment to start.
            waiting = [each.role.value for each in findings if each.fault is Fault.MISSING and each.role]
            if waiting:
                self._report(Level.WARN, f"Waiting for {', '.join(waiting)}", facts, tuple(waiting))
                return
        self._log(findings, wall_s)
        level = max((each.fault.level for each in findings), default=Level.OK)
        facts = {**facts, **{each.key: f"{each.detail}. {each.cure}" for each in findings}}
        self._report(level, " | ".join(map(str, findings)) or "OK", facts, tuple(each.key for each in findings))

    def _log(self, findings: Sequence[Finding], wall_s: float) -> None:
        for key in self._logged_wall_s.keys() - {each.key for each in findings}:
            del self._logged_wall_s[key]
            self.get_logger().info(f"Cleared: {key}")
        for finding in findings:
            if wall_s - self._logged_wall_s.get(finding.key, -_REMIND_S - 1) > _REMIND_S:
                self._logged_wall_s[finding.key] = wall_s
                # rclpy ties a severity to each line that logs.
                if finding.fault.level is Level.ERROR:
                    self.get_logger().error(str(finding))
                else:
                    self.get_logger().warning(str(finding))

    def _report(self, level: Level, message: str, facts: Mapping[str, object], state: object) -> None:
        wall_s = time.monotonic()
        unchanged = (level, state) == self._reported_state
        if unchanged and wall_s - self._reported_wall_s < _REPORT_S - _TICK_S / 2:
            return
        self._reported_wall_s = wall_s
        self._reported_state = (level, state)
        values = [KeyValue(key=key, value=str(value)) for key, value in facts.items()]
        name = self.get_fully_qualified_name().lstrip("/")
        status = DiagnosticStatus(
            level=bytes([level]), name=name, message=message, hardware_id="vision_chart_assoc", values=values
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def run(node_type: Callable[[], BaseNode]) -> None:
    stopping = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.append(True))
    # rclpy's own handler would shut the context down in the middle of a callback.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = node_type()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not (stopping or node.stopping):
            drain(executor, node.idle_s)
            node.work()
        node.destroy_node()
    except (InputError, OSError) as error:
        print(explain(error), file=sys.stderr)
        sys.exit(BAD_INPUT_EXIT)
    finally:
        rclpy.shutdown()


def drain(executor: SingleThreadedExecutor, timeout_s: float) -> None:
    """Waits for a callback, then runs them until none is ready. `spin_once` does not say whether it ran one."""
    deadline_s = time.monotonic() + timeout_s + _DRAIN_S
    busy = False
    while time.monotonic() < deadline_s:
        try:
            handler, _, _ = executor.wait_for_ready_callbacks(timeout_sec=timeout_s)
        except TimeoutException:
            # rclpy times out after each round, in which every subscription gave one message, though more may wait.
            if not busy:
                return
            busy = False
        else:
            handler()
            handler.result()  # Raises what the callback raised.
            timeout_s = 0.0
            busy = True
