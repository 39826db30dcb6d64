"""Fly a route of four waypoints."""

import math
from typing import NamedTuple

from uav_learning.control.law import Goal
from uav_learning.maths import Draws, Vec3, cos, sin, where
from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.task import Ending, Moment
from uav_learning.vehicles.rigid_body import State

WAYPOINTS = 4


class Legs(NamedTuple):
    ahead_m: tuple[Vec3, ...]  # the next waypoint first
    passed: float = 0.0


class FixedWingWaypoint(FixedWingTask):
    duration_s = 100.0

    def start(self, rng: Draws) -> tuple[State, Legs]:
        course_rad = rng.angle()
        state = self.upset(rng, course_rad)
        points_m = [state.position_m]
        for _ in range(WAYPOINTS):
            course_rad += rng.within(math.radians(60.0))
            leg_m = self.airframe.cruise_airspeed_mps * rng.uniform(12.0, 18.0)
            step_m = Vec3(leg_m * cos(course_rad), leg_m * sin(course_rad), rng.within(15.0))
            points_m.append(points_m[-1] + step_m)
        return state, Legs(tuple(points_m[1:]))

    def goal(self, plan: Legs, state: State, time_s: float) -> Goal:
        return self.law.towards(plan.ahead_m[0], 0.0, state)

    def progress(self, moment: Moment) -> Legs:
        legs: Legs = moment.plan
        onward = Legs((*legs.ahead_m[1:], legs.ahead_m[-1]), legs.passed + 1.0)
        return where(moment.distance_m < self.law.passed_m, onward, legs)

    def ending(self, moment: Moment) -> Ending:
        if moment.plan.passed >= WAYPOINTS:
            return Ending.GOAL_REACHED
        return super().ending(moment)

    def succeeded(self, moment: Moment) -> bool:
        return False
