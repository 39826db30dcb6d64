"""Fly to a far point and stop there."""

import math
from typing import NamedTuple

from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.maths import Draws, Vec3, where
from uav_learning.tasks.multirotor import ON_GOAL_M, MultirotorTask
from uav_learning.tasks.task import Ending, Moment
from uav_learning.vehicles.rigid_body import State

STOPPED_MPS = 0.3
DWELL_STEPS = round(1.0 / CONTROL_PERIOD_S)


class Visit(NamedTuple):
    position_m: Vec3
    heading_rad: float
    dwell_steps: float
    steps_on_goal: float = 0.0


class Waypoint(MultirotorTask):
    reward_scale_m = 5.0
    leash_m = 2.0
    reach_m = 7.0

    def start(self, rng: Draws) -> tuple[State, Visit]:
        goal_m = Vec3(rng.within(3.6), rng.within(3.6), rng.uniform(1.5, 7.2))
        state, heading_rad = self.upset(rng, self.scatter(rng, goal_m, 2.5))
        return state, Visit(goal_m, heading_rad, where(self.must_stay(rng), math.inf, DWELL_STEPS))

    def goal(self, plan: Visit, state: State, time_s: float) -> Goal:
        return Goal(plan.position_m, plan.heading_rad)

    def progress(self, moment: Moment) -> Visit:
        plan: Visit = moment.plan
        on_goal = (moment.distance_m < ON_GOAL_M) & (moment.speed_mps < STOPPED_MPS)
        return plan._replace(steps_on_goal=where(on_goal, plan.steps_on_goal + 1.0, 0.0))

    def ending(self, moment: Moment) -> Ending:
        if moment.plan.steps_on_goal >= moment.plan.dwell_steps:
            return Ending.GOAL_REACHED
        return super().ending(moment)

    def succeeded(self, moment: Moment) -> bool:
        return (moment.plan.dwell_steps > DWELL_STEPS) & super().succeeded(moment)
