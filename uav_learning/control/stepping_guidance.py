"""Goals for a multirotor policy that does not see their motion, such as `hover`."""

import math
from typing import Any, NamedTuple

from uav_learning.control.commands import Command, Land, Route
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.limits import GOAL_MARGIN_M, REFERENCE_SHARE, Limits
from uav_learning.control.multirotor_guidance import MultirotorGuidance, is_at_gate
from uav_learning.control.planning.bounds import FLOOR_MPS, FLOOR_PER_S
from uav_learning.errors import InputError
from uav_learning.maths import UP, clip
from uav_learning.vehicles.rigid_body import State

STEP_DOWN_M = 1.5  # from any higher, the goal is lowered at the descent rate
LOWERING_PER_S = 0.8 * FLOOR_PER_S  # the vehicle lags its goal, so that must slow down sooner


class _Steps(NamedTuple):
    route: Route


class SteppingGuidance(MultirotorGuidance):
    """Such a policy is trained on steps, so the points of a route are its goals, one by one.

    Other commands get the smooth reference, slowly, as the policy lags behind it.
    """

    def __init__(self, law: ControlLaw, limits: Limits) -> None:
        super().__init__(law, limits)
        self._is_stepping = True
        self._route: Route | Land | None = None
        self._goal: Goal | None = None
        self._index, self._time_s, self._lowest_m = 0, 0.0, math.nan

    @property
    def is_finished(self) -> bool:
        if not self._is_stepping:
            return super().is_finished
        route, goal = self._route, self._goal
        if not (isinstance(route, Route) and goal):
            return False
        return self._index == len(route.points_m) - 1 and goal.position_m == route.points_m[-1]

    def prepare(self, command: Command) -> Any:
        gate_m = self.law.landing_gate_m
        if gate_m and isinstance(command, Land) and command.pad_m:
            command = Route((command.pad_m,))
        if not (isinstance(command, Route) and (command.is_plain or gate_m)):
            return super().prepare(command)
        if command.speeds_mps or command.holds_s:
            raise InputError(
                "a landing policy cannot wait or keep a speed; fly a trajectory policy"
            )
        *before_m, last_m = command.points_m
        for point_m in (*before_m, last_m + UP * gate_m):  # the autopilot flies under the gate
            self.limits.check_goal(point_m)
        return _Steps(command)

    def follow(self, prepared: Any, time_s: float, stamp_s: float | None) -> None:
        lands_itself = isinstance(prepared, Land) and self.law.landing_gate_m > 0.0
        self._is_stepping = isinstance(prepared, _Steps) or lands_itself
        if self._is_stepping:
            self._route = prepared if lands_itself else prepared.route
            self._state, self._index, self._is_at_gate = None, 0, False
        else:
            self._lowest_m = math.nan
            super().follow(prepared, time_s, stamp_s)

    def goal(self, state: State, time_s: float) -> Goal:
        if self._is_stepping:
            self._goal = self._step(state, time_s - self._time_s)
        else:
            self._goal = super().goal(state, time_s)
        self._time_s = time_s
        return self._goal

    def _step(self, state: State, dt_s: float) -> Goal:
        before = self._goal or self.law.holding(state)
        if isinstance(self._route, Land):
            ground_m = self.limits.floor_m - GOAL_MARGIN_M
            self._route = Route((state.position_m._replace(z=ground_m),))
        if (route := self._route) is None:
            return before
        last = len(route.points_m) - 1
        is_passed = (route.points_m[self._index] - state.position_m).norm() < self.law.passed_m
        self._index = index = min(self._index + is_passed, last)
        point_m = route.points_m[index]
        heading_rad = route.headings_rad[index] if route.headings_rad else None
        heading_rad = before.heading_rad if heading_rad is None else heading_rad
        if self.law.landing_gate_m and index == last:
            gate_m = point_m + UP * self.law.landing_gate_m
            self._is_at_gate |= is_at_gate(gate_m, state)
            if self._is_at_gate:
                return Goal(point_m, heading_rad)
            point_m = gate_m
        return Goal(point_m._replace(z=self._lowered_m(point_m.z, state, dt_s)), heading_rad)

    def _lowered_m(self, height_m: float, state: State, dt_s: float) -> float:
        if math.isnan(self._lowest_m):
            if height_m >= state.position_m.z - STEP_DOWN_M:
                return height_m
            self._lowest_m = state.position_m.z
        easy_mps = FLOOR_MPS + LOWERING_PER_S * (self._lowest_m - self.limits.floor_m)
        self._lowest_m -= dt_s * clip(
            easy_mps, FLOOR_MPS, REFERENCE_SHARE * self.limits.max_descent_mps
        )
        if self._lowest_m > height_m:
            return self._lowest_m
        self._lowest_m = math.nan if state.position_m.z < height_m + STEP_DOWN_M else height_m
        return height_m
