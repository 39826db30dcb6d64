"""Whether a simulated vehicle keeps to the route that it was given, judged by the truth."""

import math

import numpy as np

from uav_learning.control.commands import Command, Route, Trajectory
from uav_learning.control.fixed_wing import FixedWingLaw
from uav_learning.control.fixed_wing_guidance import FixedWingGuidance
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.limits import load_limits
from uav_learning.control.network import Array
from uav_learning.control.planning.curves import Interpolation
from uav_learning.control.planning.motion import nearest
from uav_learning.maths import UP
from uav_learning.vehicles.rigid_body import State

ALLOWED_M = 1.0
ON_LEG_M, TURN_RADII = 5.0, 5.0  # for a fixed wing; even a hairpin is over within those
CLOSING_MPS = 0.2
TURNING_S = 1.5  # to set off for a new goal
BRAKING_S = 1.5  # at its last speed, a trajectory goes no further than this past its end


class RouteCheck:
    """The route is the straight lines from the start through the user's points.

    The reference that is drawn through them is not taken on trust.
    """

    allowed_m = ALLOWED_M  # of its law's `error_m`, for a route to be over

    def __init__(self, law: ControlLaw, start: State, route: Command | None) -> None:
        self._is_timed = law.constants.shows_goal_motion and route is not None
        self._line_m = np.vstack([np.array(start.position_m), _corners_m(route, law)])
        self._time_s = self._jumped_s = self._off_route_m = self._behind_m = 0.0
        self._goal_m = start.position_m

    def add(self, time_s: float, state: State, goal: Goal) -> None:
        if (goal.position_m - self._goal_m).norm() > ALLOWED_M:
            self._jumped_s = time_s
        self._time_s, self._goal_m = time_s, goal.position_m
        if self._is_timed:
            self._behind_m = max(self._behind_m, math.dist(goal.position_m, state.position_m))
        if len(self._line_m) > 1:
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
        is_far = has_had_time and error_m.norm() > ALLOWED_M
        if is_far and error_m.dot(slip_mps) < CLOSING_MPS * error_m.norm():
            return f"it ended {error_m.norm():.1f} m from its goal, and was not closing on it"
        return None


class FixedWingRouteCheck:
    """Its turns are wide, so it is held closely to the lines only far from every corner."""

    def __init__(self, law: FixedWingLaw, start: State, route: Command | None) -> None:
        self._line_m = np.vstack([np.array(start.position_m), _corners_m(route, law)]) * (1, 1, 0)
        self._radius_m = FixedWingGuidance(law, load_limits(law.airframe)).fence.radius_m
        self.allowed_m = ON_LEG_M if law.constants.performance else law.near_m
        self._is_on_lines = bool(law.constants.performance)  # other laws fly straight at each point
        self._problem: str | None = None

    def add(self, time_s: float, state: State, goal: Goal) -> None:
        if len(self._line_m) < 2 or self._problem:
            return
        here_m = np.array([state.position_m.horizontal()])
        miss_m = float(nearest(here_m, self._line_m)[0].min())
        corner_m = np.linalg.norm(self._line_m - here_m, axis=1).min()
        is_on_leg = self._is_on_lines and corner_m > TURN_RADII * self._radius_m
        if miss_m > (most_m := ON_LEG_M if is_on_leg else TURN_RADII * self._radius_m):
            self._problem = f"it flew {miss_m:.1f} m off its route, over {most_m:.3g} m"
        elif (off_m := abs(goal.position_m.z - state.position_m.z)) > 3 * self.allowed_m:
            self._problem = f"it strayed {off_m:.1f} m in height, over {3 * self.allowed_m:g} m"

    def problem(self, state: State, goal: Goal) -> str | None:
        return self._problem


def route_check(
    law: ControlLaw, start: State, route: Command | None
) -> RouteCheck | FixedWingRouteCheck:
    if isinstance(law, FixedWingLaw):
        return FixedWingRouteCheck(law, start, route)
    return RouteCheck(law, start, route)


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
