"""Takes commands off their topics without delaying a wrench."""

import concurrent.futures
import functools
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from uav_learning.control.commands import Command
from uav_learning.errors import InputError, concerning
from uav_learning.flight.controller import Controller, Prepared
from uav_learning.nodes import messages
from uav_learning.nodes.command_reading import Received
from uav_learning.nodes.common import COMMANDS

SLACK_S = 0.012  # after an answer, the next state is not due for this long
IDLE_S = 0.1  # with no answer for this long, states have stopped coming
PATIENCE_S, IDLE_PATIENCE_S = 0.005, 0.05
MOST_WAITING = 3  # of each topic, so that a busy one cannot push out another's command


class Inbox:
    """Commands are read and checked in a thread, just after an answer, and followed in order.

    Most are done within `PATIENCE_S`. A long one is left to finish while the answers go on.
    """

    def __init__(
        self,
        node: Node,
        controller: Controller,
        meant: Callable[[Received], Command],
        refuse: Callable[[str], None],
    ) -> None:
        self._controller, self._meant, self._refuse = controller, meant, refuse
        self._worker = concurrent.futures.ThreadPoolExecutor(1)
        self._waiting: deque[tuple[str, bytes]] = deque()
        self._reading: tuple[str, Any] | None = None
        self._answered_s = 0.0
        for topic, (kind, _) in messages.COMMAND_TOPICS.items():
            receive = functools.partial(self._receive, topic)
            node.create_subscription(kind, topic, receive, COMMANDS, raw=True)

    def before_answer(self) -> None:
        """The first state after a pause is answered with the commands that came before it."""
        if (self._reading or self._waiting) and time.monotonic() - self._answered_s >= IDLE_S:
            self._work(IDLE_PATIENCE_S)

    def after_answer(self) -> None:
        self._answered_s = time.monotonic()
        self._work()

    def clear(self) -> None:
        """Forget what came before a landing, or a change of who is in control."""
        self._waiting.clear()
        self._reading = None

    def _receive(self, topic: str, message: bytes) -> None:
        alike = [each for each in self._waiting if each[0] == topic]
        if len(alike) >= MOST_WAITING:
            self._waiting.remove(alike[0])
        self._waiting.append((topic, message))
        if not SLACK_S < time.monotonic() - self._answered_s < IDLE_S:
            self._work()

    def _work(self, patience_s: float = PATIENCE_S) -> None:
        deadline_s = time.monotonic() + patience_s
        while self._reading or self._waiting:
            if is_new := not self._reading:
                topic, message = self._waiting.popleft()
                self._reading = topic, self._worker.submit(self._read, topic, message)
            assert self._reading
            topic, future = self._reading
            left_s = max(deadline_s - time.monotonic(), 0.0) if is_new else 0.0
            if concurrent.futures.wait([future], left_s).not_done:
                break
            self._reading = None
            try:
                with concerning(topic):
                    self._controller.command(*future.result())
            except InputError as error:
                self._refuse(str(error))
        self._controller.guidance.plan()

    def _read(self, topic: str, message: bytes) -> tuple[Prepared, float | None]:
        received = messages.COMMAND_TOPICS[topic][1](message)
        return self._controller.prepare(self._meant(received)), received.stamp_s
