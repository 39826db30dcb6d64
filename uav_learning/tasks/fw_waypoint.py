"""Fly a route of four waypoints."""

import math
from typing import NamedTuple

from uav_learning.maths import Draws, Vec3, atan2, cos, sin, where
from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.task import Ending, Goal, Moment
from uav_learning.vehicles.rigid_body import State

WAYPOINTS = 4
PASSED_M = 15.0


class Route(NamedTuple):
    ahead_m: tuple[Vec3, ...]  # the next waypoint first
    passed: float = 0.0


class FixedWingWaypoint(FixedWingTask):
    duration_s = 100.0

    def start(self, rng: Draws) -> tuple[State, Route]:
        course_rad = rng.angle()
        state = self.upset(rng, course_rad)
        points_m = [state.position_m]
        for _ in range(WAYPOINTS):
            course_rad += rng.within(math.radians(60.0))
            leg_m = self.airframe.cruise_airspeed_mps * rng.uniform(12.0, 18.0)
            step_m = Vec3(leg_m * cos(course_rad), leg_m * sin(course_rad), rng.within(15.0))
            points_m.append(points_m[-1] + step_m)
        return state, Route(tuple(points_m[1:]))

    def goal(self, plan: Route, state: State, time_s: float) -> Goal:
        return towards(plan.ahead_m[0], state, self.airframe.cruise_airspeed_mps)

    def progress(self, moment: Moment) -> Route:
        route: Route = moment.plan
        onward = Route((*route.ahead_m[1:], route.ahead_m[-1]), route.passed + 1.0)
        return where(moment.distance_m < PASSED_M, onward, route)

    def ending(self, moment: Moment) -> Ending:
        if moment.plan.passed >= WAYPOINTS:
            return Ending.GOAL_REACHED
        return super().ending(moment)

    def succeeded(self, moment: Moment) -> bool:
        return False


def towards(waypoint_m: Vec3, state: State, airspeed_mps: float) -> Goal:
    """The goal that takes a fixed wing straight to a point."""
    east_m, north_m, _ = waypoint_m - state.position_m
    return Goal(waypoint_m, atan2(north_m, east_m), airspeed_mps=airspeed_mps)
