"""Whether a simulated multirotor keeps to the route that it was given, judged by the truth."""

import numpy as np

from uav_learning.control.commands import Route, Trajectory
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.references import RAMP_S
from uav_learning.vehicles.rigid_body import State

ALLOWED_M = 1.0
CLOSING_MPS = 0.2
TURNING_S = 1.5  # to set off for a new goal


class RouteCheck:
    """The route is the straight lines from the start through the user's points.

    The reference that is drawn through them is not taken on trust.
    """

    def __init__(self, law: ControlLaw, start: State, route: Route | Trajectory | None) -> None:
        self._is_judged = law.airframe.kind == "multirotor"  # a fixed wing's turns are wide
        corners_m = np.vstack([start.position_m, *(route.corners_m(law) if route else [])])
        self._starts_m, self._legs_m = corners_m[:-1], np.diff(corners_m, axis=0)
        self._time_s = self._jumped_s = self._worst_m = 0.0
        self._goal_m = start.position_m

    def add(self, time_s: float, state: State, goal: Goal) -> None:
        if (goal.position_m - self._goal_m).norm() > ALLOWED_M:
            self._jumped_s = time_s
        self._goal_m = goal.position_m
        is_new, self._time_s = time_s > self._time_s, time_s
        # It starts upset, and at first is still joining.
        if self._is_judged and len(self._legs_m) and is_new and time_s > RAMP_S:
            offsets_m, legs_m = np.array(state.position_m) - self._starts_m, self._legs_m
            shares = (offsets_m * legs_m).sum(axis=1) / np.maximum((legs_m**2).sum(axis=1), 1e-12)
            misses_m = offsets_m - legs_m * np.clip(shares, 0.0, 1.0)[:, None]
            self._worst_m = max(self._worst_m, np.linalg.norm(misses_m, axis=1).min())

    def problem(self, state: State, goal: Goal) -> str | None:
        """What is wrong with a flight that ends like this."""
        if self._worst_m > ALLOWED_M:
            return f"it flew {self._worst_m:.1f} m off its route, over {ALLOWED_M:g} m"
        error_m, slip_mps = (
            goal.position_m - state.position_m,
            state.velocity_mps - goal.velocity_mps,
        )
        has_had_time = self._time_s > max(RAMP_S, self._jumped_s + TURNING_S)
        is_far = self._is_judged and has_had_time and error_m.norm() > ALLOWED_M
        if is_far and error_m.dot(slip_mps) < CLOSING_MPS * error_m.norm():
            return f"it ended {error_m.norm():.1f} m from its goal, and was not closing on it"
        return None
