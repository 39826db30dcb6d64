"""Starting a flight's programs, and watching them over ROS."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_srvs.srv import SetBool

from uav_learning.control.commands import Command, Trajectory
from uav_learning.maths import ZERO, Vec3
from uav_learning.nodes import messages
from uav_learning.tasks.trajectory import AMPLITUDES_M, FREQUENCIES_HZ, Lissajous


def require_isolation() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("this commands any vehicle in reach: run it in `unshare -n`, with only lo")


def _as_a_shell_would() -> None:
    os.setpgrp()
    signal.signal(signal.SIGINT, signal.default_int_handler)


@contextlib.contextmanager
def running(log: Path, *command: object) -> Iterator[subprocess.Popen]:
    """A program, which gets a terminal's Ctrl-C at the end."""
    with log.open("a") as file:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            preexec_fn=_as_a_shell_would,
        )
    try:
        yield process
    finally:
        interrupt(process)


def interrupt(process: subprocess.Popen) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGINT)
        process.wait(30.0)


def launching(log: Path, name: str, **arguments: object) -> Any:
    words = (f"{key}:={value}" for key, value in arguments.items())
    return running(log, "ros2", "launch", "uav_learning", name, *words)


def child(pid: int, executable: str) -> int:
    """The process id of one of a launch's own nodes. MAVROS is under a shell of its own."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for each in map(int, children.read_text().split()):
            with contextlib.suppress(LookupError):
                return child(each, executable)
    if f"/{executable}\0" in Path(f"/proc/{pid}/cmdline").read_text():
        return pid
    raise LookupError(executable)


def half_lissajous(start_m: Vec3, duration_s: float) -> Trajectory:
    """The `trajectory` task's curve at half its amplitude."""
    curve = Lissajous(AMPLITUDES_M * 0.5, FREQUENCIES_HZ, ZERO)
    times_s = np.arange(0.0, duration_s, 0.1)
    offsets_m = np.array([curve.at(time_s).position_m for time_s in times_s.tolist()])
    return Trajectory(times_s, offsets_m - offsets_m[0] + np.array(start_m))


class Observer(Node):
    def __init__(self, namespace: str = "") -> None:
        super().__init__("observer", namespace=namespace)
        self.status: dict[str, dict[str, str]] = {}
        self._callers: dict[str, Any] = {}
        self._commands = {
            topic: self.create_publisher(kind, topic, 10)
            for topic, (kind, _) in messages.COMMAND_TOPICS.items()
        }
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        for status in array.status:
            values = {each.key: each.value for each in status.values}
            namespace, _, name = status.name.rpartition("/")
            if namespace == self.get_namespace().rstrip("/"):
                self.status[name] = values | {"message": status.message}

    @property
    def bridge(self) -> dict[str, str]:
        return self.status.get("mavros_bridge", {"message": ""})

    def spin(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        end_s = time.monotonic() + seconds
        while not until() and time.monotonic() < end_s:
            rclpy.spin_once(self, timeout_sec=0.02)
        return bool(until())

    def need(self, what: str, condition: Callable[[], object], seconds: float = 60.0) -> None:
        if not self.spin(seconds, condition):
            raise TimeoutError(f"no {what} after {seconds:g} s; the bridge says {self.bridge}")

    def call(self, kind: Any, name: str, **fields: Any) -> Any:
        if name not in self._callers:
            self._callers[name] = self.create_client(kind, name)
        client = self._callers[name]
        self.need(name, client.service_is_ready)
        answer = client.call_async(kind.Request(**fields))
        self.need(f"answer from {name}", answer.done, 15.0)
        return answer.result()

    def engage(self) -> None:
        """Ask once the bridge is ready, and again if a gust or a drift has just spoilt that."""
        for _ in range(5):
            self.status.clear()
            self.need("readiness", lambda: self.bridge["message"] == "ready to engage")
            if (answer := self.call(SetBool, "engage", data=True)).success:
                return
        raise RuntimeError(answer.message)

    def send(self, command: Command, stamp_s: float = 0.0) -> None:
        stamp = messages.to_stamp(stamp_s)
        for topic, message in messages.to_command_messages(command, stamp).items():
            self._commands[topic].publish(message)
