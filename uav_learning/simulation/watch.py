"""What the verdict needs to know of a flight. None of it goes through a task's own code."""

import dataclasses
import math
from typing import NamedTuple

from uav_learning.control.limits import LOOK_AHEAD_S, Breach, Limits, load_limits, speeds_mps
from uav_learning.flight.oscillation import SWING_RADPS, Oscillation
from uav_learning.maths import maximum, minimum, where
from uav_learning.tasks.task import Moment, Task
from uav_learning.vehicles.rigid_body import State

SETTLED_SHARE, TURNED_SHARE = 0.5, 0.8  # of the time limit
UNDERGROUND_M = -0.05
UNDER_THE_PAD_M = -1.0  # as the floor looks ahead, this catches a touchdown at over 2 m/s
# In training, so that the search learns from near misses.
PRACTICE_FLOOR_M, PRACTICE_SHARE, PRACTICE_OVERSHOOT_SHARE = 0.25, 0.9, 0.35
# How far inside each limit the strain begins.
STRAINED_TILT_DEG, STRAINED_SPEED_SHARE, STRAINED_HEIGHT_M = 6.0, 0.1, 0.5


class Notes(NamedTuple):
    breach: Breach = Breach.NONE  # the first for which the supervisor would hand back
    peak_error_m: float = 0.0  # once there has been time to settle
    # A heading that turns slowly to its goal is held. One that leaves it again is not.
    heading_swing_rad: float = 0.0
    least_heading_error_rad: float = math.pi


class Watch:
    """Applies the task's limits. It ends no episode, so returns do not change."""

    def __init__(self, task: Task) -> None:
        self._law, self._duration_s = task.law, task.duration_s
        self._limits, self._swing_radps = _limits(task), SWING_RADPS
        # The law slows tilting at a lower limit of its own, which a vehicle may overshoot.
        overshoot_deg = max(self._limits.max_tilt_deg - math.degrees(task.law.tilt_limit_rad), 0.0)
        self._strained_rad = math.radians(max(overshoot_deg, STRAINED_TILT_DEG))
        if task.practice:
            floor_m = self._limits.floor_m + PRACTICE_FLOOR_M
            self._limits = dataclasses.replace(
                self._limits,
                floor_m=floor_m,
                max_tilt_deg=self._limits.max_tilt_deg - PRACTICE_OVERSHOOT_SHARE * overshoot_deg,
            )
            self._swing_radps *= PRACTICE_SHARE

    def after(
        self, notes: Notes, oscillation: Oscillation, measured: State, moment: Moment
    ) -> tuple[Notes, Oscillation]:
        law, truth, goal = self._law, moment.state, moment.goal
        oscillation, swinging = oscillation.after(
            moment.time_s, measured.rates_radps, self._swing_radps
        )
        heading_rad = abs(law.errors(truth, goal).z)
        least_rad = minimum(heading_rad, notes.least_heading_error_rad)
        breach = Breach.first(notes.breach, self._limits.breach(law.airframe, measured), swinging)
        if law.landing_gate_m:
            is_buried = truth.position_m.z < UNDERGROUND_M
            breach = Breach.first(breach, where(is_buried, Breach.FLOOR, Breach.NONE))
        share = moment.time_s / self._duration_s
        error_m = where(share > SETTLED_SHARE, law.error_m(truth, goal), 0.0)
        swing_rad = where(share > TURNED_SHARE, heading_rad - least_rad, 0.0)
        return Notes(
            breach,
            maximum(error_m, notes.peak_error_m),
            maximum(swing_rad, notes.heading_swing_rad),
            least_rad,
        ), oscillation

    def strain(self, state: State) -> float:
        """A cost that is zero well within the limits, and rises smoothly to one at any of them."""
        limits = self._limits
        speed_mps, least_mps = speeds_mps(self._law.airframe, state)
        ahead_m = state.position_m.z + state.velocity_mps.z * LOOK_AHEAD_S
        rooms = [
            (math.radians(limits.max_tilt_deg) - state.attitude.tilt_rad()) / self._strained_rad,
            (1.0 - speed_mps / limits.max_speed_mps) / STRAINED_SPEED_SHARE,
            (ahead_m - limits.floor_m) / STRAINED_HEIGHT_M,
            *([(speed_mps / least_mps - 1.0) / STRAINED_SPEED_SHARE] if least_mps else []),
        ]
        return sum(maximum(1.0 - room, 0.0) ** 2 for room in rooms)


def _limits(task: Task) -> Limits:
    """Episodes are flown in the task's own space, so the fence is the default one."""
    law, own = task.law, task.limits
    limits = dataclasses.replace(
        load_limits(law.airframe), max_tilt_deg=own.max_tilt_deg, max_speed_mps=own.max_speed_mps
    )
    if law.landing_gate_m:
        return dataclasses.replace(limits, floor_m=UNDER_THE_PAD_M)
    if law.airframe.kind == "fixed_wing":  # it holds a course, so its route decides where it goes
        return dataclasses.replace(limits, fence_radius_m=math.inf)
    return limits
