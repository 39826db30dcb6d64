"""A fixed wing's goals: a course, or points to pass in turn."""

import dataclasses

from uav_learning.control.commands import Command, Course, Route
from uav_learning.control.guidance import Guidance
from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError
from uav_learning.maths import UP
from uav_learning.vehicles.rigid_body import State


class FixedWingGuidance(Guidance):
    def __init__(self, law: ControlLaw, limits: Limits) -> None:
        super().__init__(law, limits)
        self._command: Route | Course | None = None
        self._index = 0
        self._goal: Goal | None = None

    def prepare(self, command: Command) -> Route | Course:
        if isinstance(command, Route):
            if not command.is_plain:
                raise InputError("a fixed wing cannot land, wait or change speed on a route")
            for point_m in command.points_m:
                self.limits.check_goal(point_m)
            return command
        if not isinstance(command, Course):
            raise InputError("a fixed wing cannot keep to a timed trajectory or land; send a path")
        cruise_mps = self.law.equilibrium()[1].airspeed_mps
        low_mps, high_mps = (share * cruise_mps for share in self.law.constants.airspeed_shares)
        if not low_mps - 1e-3 <= command.airspeed_mps <= high_mps + 1e-3:
            raise InputError(
                f"{command.airspeed_mps:.1f} m/s is outside the task's airspeeds, "
                f"{low_mps:.1f} to {high_mps:.1f} m/s"
            )
        if command.height_m is not None:
            self.limits.check_goal(UP * command.height_m)
        return command

    def follow(self, prepared: Route | Course, time_s: float, stamp_s: float | None) -> None:
        self._command, self._index = self._merged(prepared), 0

    def goal(self, state: State, time_s: float) -> Goal:
        command, goal = self._command, self._goal or self.law.holding(state)
        if isinstance(command, Course):
            height_m = goal.position_m.z if command.height_m is None else command.height_m
            position_m = state.position_m._replace(z=height_m)
            goal = Goal(position_m, command.course_rad, airspeed_mps=command.airspeed_mps)
        elif command:
            is_passed = (
                command.points_m[self._index] - state.position_m
            ).norm() < self.law.passed_m
            self._index = min(self._index + is_passed, len(command.points_m) - 1)
            goal = self.law.towards(command.points_m[self._index], 0.0, state)
        self._goal = goal
        return goal

    def _merged(self, new: Route | Course) -> Route | Course:
        """On a course it takes its height from the last pose, whichever came first."""
        old = self._command
        if isinstance(old, Course) and isinstance(new, Route) and len(new.points_m) == 1:
            return dataclasses.replace(old, height_m=new.points_m[0].z)
        if isinstance(new, Route) or new.height_m is not None:
            return new
        if isinstance(old, Route) and len(old.points_m) == 1:
            return dataclasses.replace(new, height_m=old.points_m[0].z)
        return dataclasses.replace(new, height_m=old.height_m) if isinstance(old, Course) else new
