"""Take up a commanded height, course and airspeed, and then another."""

import math
from functools import cached_property
from typing import NamedTuple

from uav_learning.control.fixed_wing import errors
from uav_learning.control.fixed_wing_path import Ramp
from uav_learning.control.fixed_wing_performance import Performance, performance
from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.maths import UP, ZERO, Draws, Vec3, clip, where
from uav_learning.tasks.fixed_wing import FixedWingTask, is_settled
from uav_learning.tasks.task import Moment, Task
from uav_learning.vehicles.rigid_body import State

JUDGED_S, SETTLING_S = 5.0, 9.0


class Command(NamedTuple):
    altitude_m: float
    course_rad: float
    airspeed_mps: float

    def goal(self) -> Goal:
        return Goal(UP * self.altitude_m, self.course_rad, airspeed_mps=self.airspeed_mps)


class Commands(NamedTuple):
    first: Command
    second: Command
    change_s: float
    ramp: Ramp
    final_errors: Vec3 = ZERO  # the means over the last seconds, as far as they have been flown

    def at(self, time_s: float) -> Command:
        return where(time_s < self.change_s, self.first, self.second)


class FixedWingCruise(FixedWingTask):
    @cached_property
    def duration_s(self) -> float:  # type: ignore[override]
        return 44.0 if self.practice and self.performance else 80.0

    def start(self, rng: Draws) -> tuple[State, Commands]:
        heading_rad = rng.angle()
        state = self.upset(rng, heading_rad)
        if self.performance:
            state = self.anywhere(state, rng)
            return state, self._largest_commands(rng, state, self.performance)

        def command() -> Command:
            return Command(
                state.position_m.z + rng.within(30.0),
                heading_rad + rng.within(math.pi / 2),
                self.any_airspeed_mps(rng),
            )

        return state, Commands(command(), command(), rng.uniform(32.0, 40.0), Ramp(0.0, 0.0))

    def _largest_commands(self, rng: Draws, state: State, can: Performance) -> Commands:
        """Any course, and climbs at the full rate, to the edges of the fence.

        The first command is often still being flown when the second comes, which ends in time.
        """
        change_s = rng.uniform(12.0, 18.0) if self.practice else rng.uniform(32.0, 40.0)
        start_m, left_s = state.position_m.z, self.duration_s - JUDGED_S - SETTLING_S - change_s

        def climb_m(seconds: float) -> float:
            return seconds * where(seconds > 0.0, can.climb_mps, can.sink_mps)

        first_m = self.allowed_m(start_m + climb_m(rng.within(1.5) * change_s))
        reached_m = clip(first_m, start_m + climb_m(-change_s), start_m + climb_m(change_s))
        second_m = self.allowed_m(reached_m + climb_m(rng.within(1.0) * left_s))
        first, second = (
            Command(height_m, rng.angle(), self.any_airspeed_mps(rng))
            for height_m in (first_m, second_m)
        )
        return Commands(first, second, change_s, Ramp(start_m, self.airframe.cruise_airspeed_mps))

    def goal(self, plan: Commands, state: State, time_s: float) -> Goal:
        command = plan.at(time_s)
        return plan.ramp.goal(ZERO, command.course_rad) if self.performance else command.goal()

    def progress(self, moment: Moment) -> Commands:
        plan: Commands = moment.plan
        command = plan.at(moment.time_s)
        if can := self.performance:
            ramp = plan.ramp.after(CONTROL_PERIOD_S, command.altitude_m, command.airspeed_mps, can)
            plan = plan._replace(ramp=ramp)
        is_judged = moment.time_s > self.duration_s - JUDGED_S + CONTROL_PERIOD_S / 2
        share = where(is_judged, CONTROL_PERIOD_S / JUDGED_S, 0.0)
        sizes = Vec3(*map(abs, errors(moment.state, command.goal())))
        return plan._replace(final_errors=plan.final_errors + sizes * share)

    def succeeded(self, moment: Moment) -> bool:
        return is_settled(moment.plan.final_errors)


class _Guided(FixedWingCruise):
    """The ramps that the policy node gives a law which has no `performance`."""

    @cached_property
    def performance(self) -> Performance:
        return performance(self.airframe, self.limits)


def untried_commands(task: Task) -> Task | None:
    """The node's largest commands, for a policy of format 1, whose task has only smaller ones."""
    is_usual = type(task).observe is Task.observe and not task.has_physics
    if not (isinstance(task, FixedWingTask) and is_usual) or task.performance:
        return None
    guided = _Guided(task.airframe, task.profile)
    guided.law, guided.demands, guided.limits = task.law, task.demands, task.limits
    return guided
