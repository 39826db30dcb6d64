"""Which states get an answer, by their stamps."""

import math

from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.errors import InputError

JITTER_S = CONTROL_PERIOD_S / 4  # a state that comes this early still gets its answer
CLOCK_RESET_S = 1.0  # a stamp further off than this is of a new clock, and not late or early
STEADY_STEPS = 3  # answers in a row, after which the stream counts as steady


class Schedule:
    """One answer a control period, however often the states come."""

    def __init__(self) -> None:
        self.last_s = self._due_s = -math.inf
        self._steady_steps = 0  # in a row, with no long gap

    def take(self, time_s: float, gap_s: float) -> float | None:
        """The time since the last answer, if one is due.

        In a steady stream, one stamp that leaps by over `gap_s` is refused; a second is believed.
        Answering a wrong one would make all that follow it look late.
        """
        dt_s = time_s - self.last_s
        if not -CLOCK_RESET_S <= dt_s <= gap_s:
            was_steady, self._steady_steps = self._steady_steps >= STEADY_STEPS, -1
            if was_steady:
                raise InputError(f"its stamp is {dt_s:+.2f} s from the one before")
        if abs(dt_s) > CLOCK_RESET_S:
            dt_s, self._due_s = 0.0, time_s - JITTER_S
        if time_s < self._due_s:
            return None
        # Keeping to a schedule averages one answer a period, whatever the input's rate.
        self._due_s = max(self._due_s + CONTROL_PERIOD_S, time_s + CONTROL_PERIOD_S / 2)
        self.last_s, self._steady_steps = time_s, self._steady_steps + 1
        return dt_s
