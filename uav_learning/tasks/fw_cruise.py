"""Take up a commanded height, course and airspeed, and then another."""

import math
from typing import NamedTuple

from uav_learning.control.fixed_wing import errors
from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.maths import UP, ZERO, Draws, Vec3, where
from uav_learning.tasks.fixed_wing import FixedWingTask, is_settled
from uav_learning.tasks.task import Moment
from uav_learning.vehicles.rigid_body import State

JUDGED_S = 5.0


class Command(NamedTuple):
    altitude_m: float
    course_rad: float
    airspeed_mps: float


class Commands(NamedTuple):
    first: Command
    second: Command
    change_s: float
    final_errors: Vec3 = ZERO  # the means over the last seconds, as far as they have been flown


class FixedWingCruise(FixedWingTask):
    duration_s = 80.0

    def start(self, rng: Draws) -> tuple[State, Commands]:
        heading_rad = rng.angle()
        state = self.upset(rng, heading_rad)

        def command() -> Command:
            return Command(
                state.position_m.z + rng.within(30.0),
                heading_rad + rng.within(math.pi / 2),
                self.airframe.cruise_airspeed_mps * rng.uniform(*self.airspeed_shares),
            )

        return state, Commands(command(), command(), rng.uniform(32.0, 40.0))

    def goal(self, plan: Commands, state: State, time_s: float) -> Goal:
        command = where(time_s < plan.change_s, plan.first, plan.second)
        return Goal(UP * command.altitude_m, command.course_rad, airspeed_mps=command.airspeed_mps)

    def progress(self, moment: Moment) -> Commands:
        plan: Commands = moment.plan
        is_judged = moment.time_s > self.duration_s - JUDGED_S + CONTROL_PERIOD_S / 2
        share = where(is_judged, CONTROL_PERIOD_S / JUDGED_S, 0.0)
        sizes = Vec3(*map(abs, errors(moment.state, moment.goal)))
        return plan._replace(final_errors=plan.final_errors + sizes * share)

    def succeeded(self, moment: Moment) -> bool:
        return is_settled(moment.plan.final_errors)
