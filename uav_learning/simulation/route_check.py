"""Whether a simulated multirotor keeps to the route that it was given, judged by the truth."""

import math

import numpy as np

from uav_learning.control.commands import Command, Route, Trajectory
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.network import Array
from uav_learning.control.planning.curves import Interpolation
from uav_learning.control.planning.motion import nearest
from uav_learning.maths import UP
from uav_learning.vehicles.rigid_body import State

ALLOWED_M = 1.0
CLOSING_MPS = 0.2
TURNING_S = 1.5  # to set off for a new goal
BRAKING_S = 1.5  # at its last speed, a trajectory goes no further than this past its end


class RouteCheck:
    """The route is the straight lines from the start through the user's points.

    The reference that is drawn through them is not taken on trust.
    """

    def __init__(self, law: ControlLaw, start: State, route: Command | None) -> None:
        self.is_judged = law.airframe.kind == "multirotor"  # a fixed wing's turns are wide
        self._is_timed = self.is_judged and law.constants.shows_goal_motion and route is not None
        self._line_m = np.vstack([np.array(start.position_m), _corners_m(route, law)])
        self._time_s = self._jumped_s = self._off_route_m = self._behind_m = 0.0
        self._goal_m = start.position_m

    def add(self, time_s: float, state: State, goal: Goal) -> None:
        if (goal.position_m - self._goal_m).norm() > ALLOWED_M:
            self._jumped_s = time_s
        self._time_s, self._goal_m = time_s, goal.position_m
        if self._is_timed:
            self._behind_m = max(self._behind_m, math.dist(goal.position_m, state.position_m))
        if self.is_judged and len(self._line_m) > 1:
            misses_m, _ = nearest(np.array([state.position_m]), self._line_m)
            self._off_route_m = max(self._off_route_m, float(misses_m.min()))

    def problem(self, state: State, goal: Goal) -> str | None:
        """What is wrong with a flight that ends like this."""
        if self._off_route_m > ALLOWED_M:
            return f"it flew {self._off_route_m:.1f} m off its route, over {ALLOWED_M:g} m"
        if self._behind_m > ALLOWED_M:
            return f"it strayed {self._behind_m:.1f} m from its reference, over {ALLOWED_M:g} m"
        error_m = goal.position_m - state.position_m
        slip_mps = state.velocity_mps - goal.velocity_mps
        has_had_time = self._time_s > self._jumped_s + TURNING_S
        is_far = self.is_judged and has_had_time and error_m.norm() > ALLOWED_M
        if is_far and error_m.dot(slip_mps) < CLOSING_MPS * error_m.norm():
            return f"it ended {error_m.norm():.1f} m from its goal, and was not closing on it"
        return None


def _corners_m(route: Command | None, law: ControlLaw) -> Array:
    if isinstance(route, Route):
        *before_m, last_m = route.points_m
        return np.array([*before_m, last_m + UP * law.landing_gate_m, last_m])
    if not isinstance(route, Trajectory):
        return np.empty((0, 3))
    between, times_s = Interpolation(route), route.times_s
    if route.velocities_mps is not None and len(times_s) < 2000:  # then the user gave its bends
        times_s = np.linspace(times_s[:-1], times_s[1:], 9).T.ravel()
    before_m, last_m = between.at(times_s[-1] - np.array([1e-3, 0.0]))
    return np.vstack([between.at(times_s), last_m + (last_m - before_m) * (BRAKING_S / 1e-3)])
