"""Keeping a fixed wing, which cannot stop, inside the fence."""

import math
from typing import NamedTuple

from uav_learning.control.fixed_wing_path import HEIGHT_MARGIN_M, Segment
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError
from uav_learning.maths import UP, ZERO, Vec3, clip
from uav_learning.vehicles.rigid_body import State

REVERSING_S = 2.0  # to roll from one bank into the other
CLEARANCE_S = 1.0  # of flight, between the wall and the widest turn


class Fence(NamedTuple):
    """The rule is that a whole circle, to one side or the other, must always fit inside."""

    limits: Limits
    radius_m: float  # of a turn
    ground_speed_mps: float  # at most

    @property
    def centres_within_m(self) -> float:
        return self.limits.fence_radius_m - CLEARANCE_S * self.ground_speed_mps - self.radius_m

    @property
    def points_within_m(self) -> float:
        """A point this near the origin can be passed in any direction. Negative if none can."""
        ahead_m = math.sqrt(max(max(self.centres_within_m, 0.0) ** 2 - self.radius_m**2, 0.0))
        return ahead_m - REVERSING_S * self.ground_speed_mps

    def check_room(self) -> None:
        if self.points_within_m < 0.0:
            least_m = self.limits.fence_radius_m - self.centres_within_m
            least_m += math.hypot(self.radius_m, REVERSING_S * self.ground_speed_mps)
            raise InputError(
                f"the fence is too small to turn in: fence_radius_m must be over {least_m:.0f}"
            )

    def check_height(self, height_m: float) -> None:
        if side := self.limits.outside(UP * height_m, HEIGHT_MARGIN_M):
            raise InputError(
                f"a height of {height_m:.4g} m is not {HEIGHT_MARGIN_M:g} m inside {side}"
            )

    def check_point(self, point_m: Vec3) -> None:
        self.check_height(point_m.z)
        if math.hypot(point_m.x, point_m.y) > self.points_within_m:
            raise InputError(
                f"({point_m.x:.4g}, {point_m.y:.4g}) leaves no room to turn inside the fence's "
                f"wall (fence_radius_m is {self.limits.fence_radius_m:g}): keep within "
                f"{self.points_within_m:.0f} m of the origin"
            )

    def allowed_m(self, height_m: float) -> float:
        margin_m = min(HEIGHT_MARGIN_M, (self.limits.ceiling_m - self.limits.floor_m) / 2)
        return clip(height_m, self.limits.floor_m + margin_m, self.limits.ceiling_m - margin_m)

    def circle_about(self, centre_m: Vec3, state: State) -> Segment:
        """Moved in until it fits, and flown the way that the aircraft is already going round."""
        centre_m = (
            centre_m.horizontal().shortened(max(self.points_within_m, 1e-3)) + UP * centre_m.z
        )
        return Segment.circle(centre_m, self.radius_m, _side_of(centre_m, state))

    def circle_from(self, state: State, height_m: float) -> Segment:
        """One that begins here, and turns towards the origin."""
        inward_m = _left(state) * (_side_of(ZERO, state) * self.radius_m)
        return self.circle_about((state.position_m + inward_m)._replace(z=height_m), state)

    def forced_turn(self, state: State) -> float:
        """1 if it must turn left now, -1 if right, and otherwise 0."""
        if self.points_within_m < 0.0:  # it can do no better than circle the origin
            return 0.0
        side = _side_of(ZERO, state)
        ahead_m = state.position_m + state.velocity_mps * REVERSING_S
        centre_m = ahead_m + _left(state) * (side * self.radius_m)
        return side if centre_m.horizontal().norm() > self.centres_within_m else 0.0


def _left(state: State) -> Vec3:
    left = UP.cross(state.velocity_mps)
    return left / max(left.norm(), 1e-6)


def _side_of(point_m: Vec3, state: State) -> float:
    return math.copysign(1.0, _left(state).dot(point_m - state.position_m))
