"""What a vehicle can be told to do. Its `Guidance` turns these into goals."""

import dataclasses
import math
from typing import Any

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.maths import Vec3

MAX_POINTS = 20_000
MAX_COORDINATE = 1e6
MAX_TRAJECTORY_S = 3600.0


@dataclasses.dataclass(frozen=True)
class Route:
    """Points to pass in turn. A multirotor stays at the last one; a fixed wing keeps passing it.

    A single point is a goal pose, and for a `landing` policy the last point is the pad.
    The other tuples have an entry for each point, where None leaves the choice to guidance.
    """

    points_m: tuple[Vec3, ...]
    headings_rad: tuple[float | None, ...] | None = None
    speeds_mps: tuple[float | None, ...] | None = None  # on the way to each point
    holds_s: tuple[float | None, ...] | None = None  # how long to wait there
    lands: bool = False  # whether the last point is a pad

    def __post_init__(self) -> None:
        columns = filter(None, (self.headings_rad, self.speeds_mps, self.holds_s))
        _check_numbers("route", self.points_m, *([x or 0.0 for x in each] for each in columns))

    @property
    def is_plain(self) -> bool:
        return not (self.speeds_mps or self.holds_s or self.lands)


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
        if len(late := np.flatnonzero(np.diff(self.times_s) < 0.999e-3)):
            raise InputError(f"point {late[0] + 2} is not later than the one before it, by 1 ms")
        if self.times_s[0] < 0.0 or self.times_s[-1] > MAX_TRAJECTORY_S:
            raise InputError(f"a trajectory's times must be between 0 and {MAX_TRAJECTORY_S:g} s")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trajectory) and all(
            map(np.array_equal, vars(self).values(), vars(other).values())
        )


@dataclasses.dataclass(frozen=True)
class Velocity:
    """A multirotor's velocity and yaw rate. It lapses unless it is sent again."""

    velocity_mps: Vec3
    yaw_rate_radps: float = 0.0
    follows_heading: bool = False  # forward, left and up, in place of east, north and up

    def __post_init__(self) -> None:
        _check_numbers("velocity", [*self.velocity_mps, self.yaw_rate_radps])


@dataclasses.dataclass(frozen=True)
class Land:
    """Descend over a pad, or where the vehicle can stop. The autopilot then touches down."""

    pad_m: Vec3 | None = None

    def __post_init__(self) -> None:
        _check_numbers("pad", [*(self.pad_m or [0.0])])


@dataclasses.dataclass(frozen=True)
class Course:
    """A fixed wing's course over the ground and its airspeed."""

    course_rad: float
    airspeed_mps: float
    height_m: float | None = None  # by default, the height of the goal before

    def __post_init__(self) -> None:
        _check_numbers("course", [self.course_rad, self.airspeed_mps, self.height_m or 0.0])


Command = Route | Trajectory | Velocity | Land | Course


def headings_of(w: Array, x: Array, y: Array, z: Array) -> Array:
    """Where the nose points, for the parts of many quaternions."""
    return np.arctan2(2.0 * (w * z + x * y), w * w + x * x - y * y - z * z)


def check_count(name: str, points: int) -> None:
    if not 0 < points <= MAX_POINTS:
        raise InputError(f"a {name} needs 1 to {MAX_POINTS:,} points, not {points:,}")


def _check_numbers(name: str, first: Any, *others: Any) -> None:
    check_count(name, len(first))
    for values in (first, *others):
        largest = 0.0 if values is None else float(np.abs(values).max())
        if not (math.isfinite(largest) and largest <= MAX_COORDINATE):
            raise InputError(f"the {name} holds {largest}; its numbers must be finite, under 1e6")
