"""The real nodes as separate processes on loopback, with a node of our own to feed and watch them."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from vision_chart_assoc.ros.launching import NodePlan, loopback_environment, process_environment
from vision_chart_assoc.util.errors import InputError


class MemoryMb(NamedTuple):
    resident: float
    peak: float


class NodeHarness:
    def __init__(self, log: IO[str] | None = None) -> None:
        """The nodes' output goes to `log`, or else to this process's own."""
        self._log = log
        # A domain of its own keeps two runs apart. These numbers' ports are clear of Linux's ephemeral range.
        os.environ.update(loopback_environment(60 + os.getpid() % 40))
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "NodeHarness":
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("node_harness", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = threading.Event()
        self._spinner = threading.Thread(target=self._spin)
        self._spinner.start()
        return self

    def __exit__(self, *_: Any) -> None:
        for name in list(self.processes):
            self.stop(name)
        self._closing.set()
        self._spinner.join()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def start(self, plan: NodePlan) -> None:
        command = [
            sys.executable,
            "-m",
            f"vision_chart_assoc.ros.{plan.executable}",
            "--ros-args",
            "-r",
            f"__node:={plan.name}",
        ]
        for name, value in plan.parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        environment = {**os.environ, **process_environment()}
        self.processes[plan.name] = subprocess.Popen(command, env=environment, stdout=self._log, stderr=self._log)

    def stop(self, name: str) -> int:
        """As Ctrl-C would. Returns the exit code."""
        process = self.processes.pop(name)
        process.send_signal(signal.SIGINT)
        try:
            return process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()

    def check(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise InputError(f"{name} stopped with exit code {process.returncode}.")

    def wait_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            self.check()
            if time.monotonic() > deadline_s:
                return False
            time.sleep(0.005)
        return True

    def memory_mb(self, name: str) -> MemoryMb:
        lines = Path(f"/proc/{self.processes[name].pid}/status").read_text().splitlines()
        fields = {line.split(":")[0]: line.split()[1:] for line in lines}
        return MemoryMb(resident=int(fields["VmRSS"][0]) / 1024, peak=int(fields["VmHWM"][0]) / 1024)

    def _spin(self) -> None:
        while not self._closing.is_set():
            self._executor.spin_once(0.1)
