"""Tells a command that is only being sent again from one that is meant afresh."""

import dataclasses
import math

from uav_learning.control.commands import Command, Land, Velocity

RESENDING_S = 6.0  # the longest gap in a stream of copies
HICCUP_S = 0.5  # a copy may be this much later than usual, and still be of its stream


@dataclasses.dataclass
class _Stream:
    command: Command
    time_s: float
    stamp_s: float | None
    gap_s: float = math.inf  # between its last two copies


class Repeats:
    """A stream of copies neither restarts its command, nor displaces one that came after it.

    So an idle joystick, or `ros2 topic pub`, does not cancel a landing.
    """

    def __init__(self) -> None:
        self._streams: dict[tuple[type, bool], _Stream] = {}
        self._in_force: _Stream | None = None

    def is_repeat(
        self, command: Command, time_s: float, stamp_s: float | None, is_under_way: bool
    ) -> bool:
        """`is_under_way` says that the command in force has some way still to go."""
        stream = self._streams.get(_topic(command))
        if stream is None or stream.command != command:
            return False
        gap_s, usual_s = time_s - stream.time_s, stream.gap_s
        stream.time_s, stream.gap_s = time_s, gap_s
        if stream is not self._in_force:
            is_steady = usual_s < RESENDING_S and gap_s < 1.5 * usual_s + HICCUP_S
            return is_steady and not isinstance(command, Land)
        if isinstance(command, Velocity):
            return False  # each copy keeps it alive
        is_same_message = stamp_s is not None and stamp_s == stream.stamp_s
        return is_under_way or is_same_message or gap_s < RESENDING_S

    def note(self, command: Command, time_s: float, stamp_s: float | None, is_taken: bool) -> None:
        before = self._streams.get(_topic(command))
        gap_s = before.gap_s if before and before.command == command else math.inf
        self._streams[_topic(command)] = stream = _Stream(command, time_s, stamp_s, gap_s)
        if is_taken:
            self._in_force = stream


def _topic(command: Command) -> tuple[type, bool]:
    """Poses and paths are both routes, but come from different senders."""
    return type(command), len(getattr(command, "points_m", ())) == 1
