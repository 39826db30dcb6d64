"""What a vehicle can be told to do, and the goals that follow from it."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from uav_learning.control.law import ControlLaw, Goal
from uav_learning.control.limits import Limits
from uav_learning.control.network import Array
from uav_learning.control.references import Curve, Reference
from uav_learning.errors import InputError
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.vehicles.rigid_body import State

MAX_POINTS = 20_000
MAX_COORDINATE = 1e6
MAX_TRAJECTORY_S = 3600.0
GATE_RADIUS_M = 0.3
GATE_SPEED_MPS = 0.6

# The goal, for the present state and the time since the command took effect.
Guidance = Callable[[State, float], Goal]


@dataclasses.dataclass(frozen=True)
class Route:
    """Points to pass in turn. A multirotor stays at the last one; a fixed wing keeps passing it.

    A single point is a goal pose, and for a `landing` policy the last point is the pad.
    """

    points_m: tuple[Vec3, ...]
    headings_rad: tuple[float, ...] | None = None  # by default, the heading at the start

    def __post_init__(self) -> None:
        _check_numbers("route", self.points_m, self.headings_rad)

    def corners_m(self, law: ControlLaw) -> list[Any]:
        """The ends of the straight lines that it should keep near."""
        *before_m, last_m = self.points_m
        return [*before_m, last_m + UP * law.landing_gate_m, last_m]

    def guidance(self, law: ControlLaw, start: State) -> Guidance:
        headings_rad = self.headings_rad or (start.attitude.heading_rad(),) * len(self.points_m)
        index, last, is_centred = 0, len(self.points_m) - 1, False

        def goal(state: State, time_s: float) -> Goal:
            nonlocal index, is_centred
            if index < last and (self.points_m[index] - state.position_m).norm() < law.passed_m:
                index += 1
            point_m = self.points_m[index]
            if law.landing_gate_m and index == last:
                gate_m = point_m + UP * law.landing_gate_m
                is_centred |= _is_at(gate_m, state)
                point_m = point_m if is_centred else gate_m
            return law.towards(point_m, headings_rad[index], state)

        return goal


@dataclasses.dataclass(frozen=True, eq=False)
class Trajectory:
    """Where a multirotor should be at each time. The arrays have a row for each time."""

    times_s: Array
    positions_m: Array
    velocities_mps: Array | None = None
    accelerations_mps2: Array | None = None
    headings_rad: Array | None = None

    def __post_init__(self) -> None:
        _check_numbers("trajectory", *vars(self).values())
        if len(self.times_s) < 2:
            raise InputError("a trajectory needs two points or more")
        if len(late := np.flatnonzero(np.diff(self.times_s) < 1e-3)):
            raise InputError(f"point {late[0] + 2} is not later than the one before it")
        if self.times_s[0] < 0.0 or self.times_s[-1] > MAX_TRAJECTORY_S:
            raise InputError(f"a trajectory's times must be between 0 and {MAX_TRAJECTORY_S:g} s")

    def corners_m(self, law: ControlLaw) -> list[Any]:
        """Its points, and then where it stops if it is still moving at the last."""
        reference = self.reference(State(Vec3(*self.positions_m[0].tolist())))
        return [self.positions_m, reference.goal(reference.duration_s, 0.0).position_m]

    def reference(self, start: State) -> Reference:
        parts: list[Any] = [self.times_s, self.positions_m]
        parts += [self.velocities_mps, self.accelerations_mps2]
        if self.times_s[0] > 0.1:  # the time before the first point is for getting there
            firsts: list[Any] = [0.0, start.position_m, start.velocity_mps, ZERO]
            parts = [
                None if part is None else np.insert(part, 0, first, axis=0)
                for part, first in zip(parts, firsts, strict=True)
            ]
        return Reference(Curve(parts[0] - parts[0][0], *parts[1:]), start)

    def guidance(self, law: ControlLaw, start: State) -> Guidance:
        reference = self.reference(start)
        held_rad = np.full(len(self.times_s), start.attitude.heading_rad())
        headings_rad = held_rad if self.headings_rad is None else np.unwrap(self.headings_rad)
        return lambda _, time_s: reference.goal(
            time_s, float(np.interp(time_s, self.times_s, headings_rad))
        )


@dataclasses.dataclass(frozen=True)
class Course:
    """A fixed wing's course over the ground and its airspeed."""

    course_rad: float
    airspeed_mps: float
    height_m: float | None = None  # by default, the height of the goal before

    def __post_init__(self) -> None:
        _check_numbers("course", [self.course_rad, self.airspeed_mps, self.height_m or 0.0])

    def guidance(self, law: ControlLaw, start: State) -> Guidance:
        height_m = start.position_m.z if self.height_m is None else self.height_m
        return lambda state, _: Goal(
            state.position_m._replace(z=height_m), self.course_rad, airspeed_mps=self.airspeed_mps
        )


Command = Route | Trajectory | Course


def hold(law: ControlLaw, state: State) -> Guidance:
    goal = law.holding(state)
    return lambda *_: goal


def check_suits(command: Command, law: ControlLaw) -> None:
    """Refuse a command that this kind of vehicle cannot follow."""
    if law.airframe.kind != "fixed_wing":
        if isinstance(command, Course):
            raise InputError("a course is for a fixed wing; send a pose, a path or a trajectory")
    elif isinstance(command, Trajectory):
        raise InputError("a fixed wing cannot keep to a timed trajectory; send a path")
    elif isinstance(command, Course):
        low_mps, high_mps = (
            share * law.airframe.cruise_airspeed_mps for share in law.constants.airspeed_shares
        )
        if not low_mps - 1e-3 <= command.airspeed_mps <= high_mps + 1e-3:
            raise InputError(
                f"{command.airspeed_mps:.1f} m/s is outside the task's airspeeds, "
                f"{low_mps:.1f} to {high_mps:.1f} m/s"
            )


def check_within(command: Command, law: ControlLaw, limits: Limits, start: State | None) -> None:
    """Refuse a command that would break a limit. With no `start`, it is flown from rest."""
    if isinstance(command, Route):
        points_m = list(command.points_m)
        points_m[-1] += UP * law.landing_gate_m  # the autopilot flies the part under the gate
        for point_m in points_m:
            limits.check_goal(point_m)
    elif isinstance(command, Course):
        if command.height_m is not None:
            limits.check_goal(UP * command.height_m)
    else:
        start = start or State(Vec3(*command.positions_m[0].tolist()))
        limits.check_reference(law.airframe, command.reference(start))


def _is_at(gate_m: Vec3, state: State) -> bool:
    offset_m = state.position_m - gate_m
    return (
        offset_m.horizontal().norm() < GATE_RADIUS_M
        and offset_m.z < GATE_RADIUS_M
        and state.velocity_mps.horizontal().norm() < GATE_SPEED_MPS
    )


def _check_numbers(name: str, first: Any, *others: Any) -> None:
    if not 0 < len(first) <= MAX_POINTS:
        raise InputError(f"a {name} needs 1 to {MAX_POINTS:,} points, not {len(first):,}")
    for values in (first, *others):
        largest = 0.0 if values is None else float(np.abs(values).max())
        if not (math.isfinite(largest) and largest <= MAX_COORDINATE):
            raise InputError(f"the {name} holds {largest}; its numbers must be finite, under 1e6")
