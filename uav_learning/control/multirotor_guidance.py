"""A multirotor's goals: one smooth reference, whatever it is told and whenever."""

import dataclasses
import itertools
import math
from typing import Any

import numpy as np

from uav_learning.control.commands import Command, Course, Land, Route, Trajectory, Velocity
from uav_learning.control.guidance import Guidance
from uav_learning.control.law import PREVIEW_S, ControlLaw, Goal
from uav_learning.control.limits import Limits
from uav_learning.control.multirotor import MultirotorLaw
from uav_learning.control.network import Array
from uav_learning.control.planning.bounds import Bounds
from uav_learning.control.planning.curves import Curve, make_curve
from uav_learning.control.planning.followers import (
    CurveFollower,
    Follower,
    LandingFollower,
    PathFollower,
    PoseFollower,
    VelocityFollower,
)
from uav_learning.control.planning.motion import Motion, steady, stopping_points_m
from uav_learning.control.planning.paths import Path, make_path
from uav_learning.control.planning.planner import Planner
from uav_learning.errors import InputError
from uav_learning.maths import UP, Vec3, clip, wrap_angle
from uav_learning.vehicles.rigid_body import State

REPLAN_S = 0.099  # every fifth answer, whatever the rounding
GATE_M = 1.0  # over the pad or the floor, whichever is higher
GATE_RADIUS_M, GATE_SPEED_MPS = 0.3, 0.6  # within these, it is at the gate
GATE_PATIENCE_S = 5.0  # in gusts it may never be centred, and a battery does not wait
TURNING_PER_S = 3.0  # the yaw rate for each radian of heading still to turn


class MultirotorGuidance(Guidance):
    # These are set by the first state.
    _motion: Motion  # the plan in force
    _knot: Array  # the last goal
    _now_s: float
    _plan_due_s: float
    _heading_rad: float
    _yaw_rate_radps: float

    def __init__(self, law: ControlLaw, limits: Limits) -> None:
        super().__init__(law, limits)
        assert isinstance(law, MultirotorLaw)
        self._law, self._last_planner = law, Planner(Bounds(law, limits))
        self._follower, self._lands = Follower(), False
        self._waiting: tuple[Any, float, float | None] | None = None
        self._state: State | None = None
        self._is_at_gate = False

    @property
    def is_landing(self) -> bool:
        return self._is_at_gate

    @property
    def is_finished(self) -> bool:
        is_planned = bool(self._state and self._follower.is_settled and not self._waiting)
        return is_planned and self._now_s >= self._motion.end_s

    def prepare(self, command: Command) -> Any:
        if isinstance(command, Course):
            raise InputError("a course is for a fixed wing; send a pose, a path or a velocity")
        if isinstance(command, Trajectory):
            return make_curve(command, self._planner)
        if isinstance(command, Land) and command.pad_m:
            self.limits.check_goal(self._gate_m(command.pad_m))
        if not isinstance(command, Route):
            return command
        if command.lands:
            *before_m, pad_m = command.points_m
            command = dataclasses.replace(command, points_m=(*before_m, self._gate_m(pad_m)))
        for point_m in command.points_m:
            self.limits.check_goal(point_m)
        is_pose = command.is_plain and len(command.points_m) == 1
        return command if is_pose else make_path(command, self._planner.bounds)

    def follow(self, prepared: Any, time_s: float, stamp_s: float | None) -> None:
        self._waiting, self._is_at_gate = (prepared, time_s, stamp_s), False
        self._take_command()

    def plan(self) -> None:
        """New plans start from the last goal, so the next one follows on from it."""
        if self._state and not self._follower.is_settled and self._now_s >= self._plan_due_s:
            self._plan_due_s = self._now_s + REPLAN_S
            motion = self._follower.plan(self._planner, self._now_s, self._knot)
            self._motion = motion or self._motion
            self.notice, self._follower.notice = self._follower.notice or self.notice, ""

    def goal(self, state: State, time_s: float) -> Goal:
        if self._state is None:
            self._begin(state, time_s)
        self.plan()
        self._turn(time_s)
        self._state, self._now_s = state, time_s
        self._knot, later = self._motion.at(np.array([time_s, time_s + PREVIEW_S]))
        position_m, *rates = (Vec3(*row) for row in self._knot.tolist())
        if self._lands and self._follower.is_settled:
            gate_m, left_s = Vec3(*self._motion.knots[-1, 0].tolist()), self._motion.end_s - time_s
            # A route may pass its gate early. A pad that keeps moving keeps its end a little ahead.
            is_ending = (
                left_s < 2.0 * self._planner.durations_s[0] and rates[0].norm() < GATE_SPEED_MPS
            )
            # A policy that lags its goal is still sinking fast when the goal has all but stopped.
            is_there = is_at_gate(gate_m, state) and state.velocity_mps.z > -GATE_SPEED_MPS
            self._is_at_gate |= (is_ending and is_there) or left_s < -GATE_PATIENCE_S
        velocity_mps, acceleration_mps2, jerk_mps3 = rates
        return Goal(
            position_m,
            self._heading_rad,
            velocity_mps,
            acceleration_mps2,
            jerk_mps3,
            yaw_rate_radps=self._yaw_rate_radps,
            preview_mps2=Vec3(*later[2].tolist()) - acceleration_mps2 - jerk_mps3 * PREVIEW_S,
        )

    @property
    def _planner(self) -> Planner:
        if self._last_planner.bounds.limits is not self.limits:
            self._last_planner = Planner(Bounds(self._law, self.limits))
        return self._last_planner

    def _begin(self, state: State, time_s: float) -> None:
        """Start from the vehicle's own motion, with a stop even if none is allowed."""
        self._state, self._now_s, self._plan_due_s = state, time_s, time_s
        self._heading_rad, self._yaw_rate_radps = state.attitude.heading_rad(), 0.0
        self._knot, planner = steady(state.position_m, state.velocity_mps), self._planner
        stop_s = planner.full_speed_s
        end = steady(stopping_points_m(self._knot, np.array([stop_s]))[0])
        forced = Motion(time_s + np.array([0.0, stop_s]), np.array([self._knot, end]))
        self._motion = planner.stop(time_s, self._knot) or forced
        self._follower, self._lands = Follower(), False
        self._follower.is_settled = True
        self._take_command()

    def _take_command(self) -> None:
        if not (self._state and self._waiting):
            return
        (command, time_s, stamp_s), self._waiting = self._waiting, None
        before = self._follower
        if isinstance(command, Land):
            self._follower = LandingFollower(self._way_down(command.pad_m))
        elif isinstance(command, Curve):
            self._follower = CurveFollower(command, time_s, stamp_s)
        elif isinstance(command, Path):
            self._follower = PathFollower(command, time_s, before)
        elif isinstance(command, Velocity):
            self._follower = VelocityFollower(command, time_s, self._state.attitude.heading_rad())
        else:
            self._follower = poses = before if isinstance(before, PoseFollower) else PoseFollower()
            (heading_rad,) = command.headings_rad or (None,)
            poses.add(
                command.points_m[0], heading_rad, time_s, time_s if stamp_s is None else stamp_s
            )
        self._lands = isinstance(command, Land) or (
            isinstance(command, Path) and command.route.lands
        )
        self._plan_due_s = self._now_s

    def _gate_m(self, pad_m: Vec3) -> Vec3:
        lowest_m = self.limits.nearest_goal(UP * (self.limits.floor_m + GATE_M)).z
        return pad_m._replace(z=max(pad_m.z + GATE_M, lowest_m))

    def _way_down(self, pad_m: Vec3 | None) -> list[Vec3]:
        """Level flight to over the pad, and then straight down to its gate."""
        stop = self._planner.stop(self._now_s, self._knot)
        here_m = Vec3(*(stop.knots[-1, 0] if stop else self._knot[0]).tolist())
        here_m = self.limits.nearest_goal(here_m)
        gate_m = self._gate_m(pad_m or here_m._replace(z=-math.inf))
        if not pad_m:
            gate_m = gate_m._replace(z=min(gate_m.z, here_m.z))
        height_m = max(here_m.z, gate_m.z)
        corners_m = [each._replace(z=height_m) for each in (here_m, gate_m)]
        there_m = Vec3(*self._knot[0].tolist())
        needed = (height_m > here_m.z, (corners_m[1] - there_m).norm() > GATE_RADIUS_M)
        return [*itertools.compress(corners_m, needed), gate_m]

    def _turn(self, time_s: float) -> None:
        """Bring the heading towards the follower's, within the yaw rate and its own rate."""
        bounds, dt_s = self._planner.bounds, time_s - self._now_s
        heading_rad, rate_radps = self._follower.heading(self._now_s)
        if heading_rad is not None:
            error_rad = wrap_angle(heading_rad - self._heading_rad)
            stoppable_radps = math.sqrt(1.5 * bounds.yaw_radps2 * abs(error_rad))
            rate_radps += clip(TURNING_PER_S * error_rad, -stoppable_radps, stoppable_radps)
        rate_radps = clip(rate_radps, -bounds.yaw_rate_radps, bounds.yaw_rate_radps)
        most_radps = bounds.yaw_radps2 * dt_s
        self._yaw_rate_radps += clip(rate_radps - self._yaw_rate_radps, -most_radps, most_radps)
        self._heading_rad = wrap_angle(self._heading_rad + self._yaw_rate_radps * dt_s)


def is_at_gate(gate_m: Vec3, state: State) -> bool:
    offset_m = state.position_m - gate_m
    return (
        offset_m.horizontal().norm() < GATE_RADIUS_M
        and offset_m.z < GATE_RADIUS_M
        and state.velocity_mps.horizontal().norm() < GATE_SPEED_MPS
    )
