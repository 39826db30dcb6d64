"""Where and how hard a policy may fly, for training, guidance, the law and the supervisor alike."""

import dataclasses
import enum
import math
from typing import Annotated

from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import (
    Between,
    Fraction,
    checked,
    convert,
    read_document,
    to_document,
)
from uav_learning.files.text import PathLike
from uav_learning.maths import UP, Vec3, clip, where
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

LOOK_AHEAD_S = 0.5  # about how long a hand-back takes to bite
GOAL_MARGIN_M = 0.5
REFERENCE_SHARE = 0.9  # of each limit; the rest is for wind and for correcting errors
STALL_SHARE = 0.7  # of cruise speed
ENGAGE_AIRSPEED_SHARES = (0.8, 1.3)


class Breach(enum.IntEnum):
    """Something that the vehicle does, for which the supervisor hands back."""

    NONE = 0
    FLOOR = 1
    CEILING = 2
    WALL = 3
    TILT = 4
    LOW_AIRSPEED = 5
    SPEED = 6
    ROLL_OSCILLATION = 7
    PITCH_OSCILLATION = 8

    @staticmethod
    def first(*breaches: "Breach") -> "Breach":
        found = breaches[-1]
        for breach in reversed(breaches[:-1]):
            found = where(breach != Breach.NONE, breach, found)
        return found


@dataclasses.dataclass(frozen=True)
class Limits:
    """The keys of a limits file, with a multirotor's defaults.

    The fence is an upright cylinder about the origin of the odometry's frame.
    """

    fence_radius_m: Annotated[float, Between(1.0, 100_000.0)] = 30.0
    floor_m: Annotated[float, Between(-1000.0, 10_000.0)] = 0.5
    ceiling_m: Annotated[float, Between(-1000.0, 10_000.0)] = 20.0
    max_tilt_deg: Annotated[float, Between(10.0, 85.0, "give degrees")] = 65.0
    max_speed_mps: Annotated[float, Between(0.5, 200.0)] = 8.0  # a fixed wing's is its airspeed
    # The supervisor does not enforce these two. They bound the goals of a multirotor.
    max_descent_mps: Annotated[float, Between(0.3, 20.0)] = 2.0
    max_yaw_rate_degps: Annotated[float, Between(10.0, 360.0, "give degrees a second")] = 90.0
    min_battery: Fraction = 0.2
    timeout_s: Annotated[float, Between(0.05, 5.0, "give seconds")] = 0.12

    def __post_init__(self) -> None:
        if self.ceiling_m - self.floor_m <= 2 * GOAL_MARGIN_M:
            raise InputError(f"ceiling_m: must be over {2 * GOAL_MARGIN_M:g} m above floor_m")

    def looser_than(self, tested: "Limits") -> list[str]:
        """The keys that allow harder flying than `tested` does."""
        keys = ("max_tilt_deg", "max_speed_mps")
        return [key for key in keys if getattr(self, key) > getattr(tested, key)]

    def outside(self, position_m: Vec3, margin_m: float = 0.0) -> str | None:
        """Which side of the fence a point is beyond, or within `margin_m` of."""
        return self._sides().get(self._side(position_m, margin_m, Breach.NONE))

    def breach(self, airframe: Airframe, state: State) -> Breach:
        """The limit that the vehicle has broken, or is about to. Episodes compile this."""
        speed_mps, least_mps = speeds_mps(airframe, state)
        breach = where(speed_mps > self.max_speed_mps, Breach.SPEED, Breach.NONE)
        if least_mps:
            breach = where(speed_mps < least_mps, Breach.LOW_AIRSPEED, breach)
        is_steep = state.attitude.to_body(UP).z < math.cos(math.radians(self.max_tilt_deg))
        breach = where(is_steep, Breach.TILT, breach)
        breach = self._side(state.position_m + state.velocity_mps * LOOK_AHEAD_S, 0.0, breach)
        return self._side(state.position_m, 0.0, breach)

    def describe(self, breach: Breach, airframe: Airframe, state: State) -> str:
        if side := self._sides().get(breach):
            return f"the vehicle is crossing {side}"
        tilt_deg, speed_mps = (
            math.degrees(state.attitude.tilt_rad()),
            speeds_mps(airframe, state)[0],
        )
        return {
            Breach.TILT: f"the tilt is {tilt_deg:.0f}° (max_tilt_deg is {self.max_tilt_deg:g})",
            Breach.LOW_AIRSPEED: (
                f"the airspeed is {speed_mps:.1f} m/s, under {STALL_SHARE:.0%} of cruise"
            ),
            Breach.SPEED: (
                f"the speed is {speed_mps:.1f} m/s (max_speed_mps is {self.max_speed_mps:g})"
            ),
            Breach.ROLL_OSCILLATION: "the vehicle is oscillating in roll",
            Breach.PITCH_OSCILLATION: "the vehicle is oscillating in pitch",
        }[breach]

    def _side(self, position_m: Vec3, margin_m: float, otherwise: Breach) -> Breach:
        east_m, north_m, up_m = position_m
        is_far = east_m * east_m + north_m * north_m > (self.fence_radius_m - margin_m) ** 2
        side = where(is_far, Breach.WALL, otherwise)
        side = where(up_m > self.ceiling_m - margin_m, Breach.CEILING, side)
        return where(up_m < self.floor_m + margin_m, Breach.FLOOR, side)

    def _sides(self) -> dict[Breach, str]:
        return {
            Breach.FLOOR: f"the fence's floor (floor_m is {self.floor_m:g})",
            Breach.CEILING: f"the fence's ceiling (ceiling_m is {self.ceiling_m:g})",
            Breach.WALL: f"the fence's wall (fence_radius_m is {self.fence_radius_m:g})",
        }

    def check_goal(self, point_m: Vec3) -> None:
        if side := self.outside(point_m, GOAL_MARGIN_M):
            shown = ", ".join(f"{value:.4g}" for value in point_m)
            raise InputError(f"({shown}) is not {GOAL_MARGIN_M:g} m inside {side}")

    def nearest_goal(self, point_m: Vec3) -> Vec3:
        """The point itself, if `check_goal` takes it."""
        level_m = point_m.horizontal().shortened(self.fence_radius_m - GOAL_MARGIN_M)
        up_m = clip(point_m.z, self.floor_m + GOAL_MARGIN_M, self.ceiling_m - GOAL_MARGIN_M)
        return level_m._replace(z=up_m)


def speeds_mps(airframe: Airframe, state: State) -> tuple[float, float]:
    """The speed that the limits apply to, and the least that it may be."""
    if isinstance(airframe, FixedWing):
        return state.airspeed_mps, STALL_SHARE * airframe.cruise_airspeed_mps
    return state.velocity_mps.norm(), 0.0


def load_limits(
    airframe: Airframe, given: Limits | PathLike | None = None, defaults: Limits | None = None
) -> Limits:
    """`defaults`, or else those for this kind of vehicle, with whatever a limits file changes."""
    if isinstance(given, Limits):
        return checked("limits", Limits, given)
    if defaults is None and isinstance(airframe, FixedWing):
        speed_mps = airframe.cruise_airspeed_mps
        defaults = Limits(120.0 * speed_mps, 20.0, 200.0, 70.0, 1.5 * speed_mps)
    defaults = defaults or Limits()
    if not given:
        return defaults
    with concerning(given):
        return convert(Limits, to_document(defaults) | read_document(given))
