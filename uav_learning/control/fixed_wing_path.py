"""The lines and arcs that a fixed wing follows, and the ramps to a height and an airspeed.

These are pure functions, so episodes compile the guidance that the policy node runs.
"""

import math
from typing import NamedTuple

from uav_learning.control.fixed_wing_performance import VERTICAL_MPS2, Performance
from uav_learning.control.law import Goal
from uav_learning.maths import UP, Vec3, atan2, clip, cos, maximum, minimum, sin, sqrt, where
from uav_learning.maths.scalars import wrap_angle
from uav_learning.vehicles.rigid_body import State

HEIGHT_MARGIN_M = 5.0  # between a goal and the fence's floor or ceiling
EASING_S = 1.4  # with which a ramp closes on its height
AIRSPEED_MPS2 = 0.5
SHARPEST_ARC_RAD = math.radians(120.0)  # an arc would miss a sharper corner by over its radius
TRACKING_SHARE = 0.45  # of the course's bandwidth, with which it closes on a path
ENDLESS_M = 1e9


class Ramp(NamedTuple):
    """The height and the airspeed to fly now, on the way to those that are wanted."""

    height_m: float
    airspeed_mps: float
    climb_mps: float = 0.0
    climb_mps2: float = 0.0

    def after(self, dt_s: float, height_m: float, airspeed_mps: float, can: Performance) -> "Ramp":
        wanted_mps = clip((height_m - self.height_m) / EASING_S, -can.sink_mps, can.climb_mps)
        # It levels off as firmly as it must, to stop in time from its steepest.
        is_levelling = (wanted_mps - self.climb_mps) * self.climb_mps < 0.0
        firm_mps2 = max(VERTICAL_MPS2, 0.6 * max(can.climb_mps, can.sink_mps) / EASING_S)
        most_mps2 = where(is_levelling, firm_mps2, VERTICAL_MPS2)
        climb_mps2 = clip((wanted_mps - self.climb_mps) * (4 / EASING_S), -most_mps2, most_mps2)
        climb_mps = self.climb_mps + climb_mps2 * dt_s
        most_mps = AIRSPEED_MPS2 * dt_s
        return Ramp(
            self.height_m + climb_mps * dt_s,
            self.airspeed_mps + clip(airspeed_mps - self.airspeed_mps, -most_mps, most_mps),
            climb_mps,
            climb_mps2,
        )

    def goal(self, point_m: Vec3, course_rad: float, turn_radps: float = 0.0) -> Goal:
        return Goal(
            point_m._replace(z=self.height_m),
            course_rad,
            UP * self.climb_mps,
            UP * self.climb_mps2,
            airspeed_mps=self.airspeed_mps,
            yaw_rate_radps=turn_radps,
        )


class Abeam(NamedTuple):
    """Where an aircraft is, seen from the nearest point of a segment."""

    along_m: float
    left_m: float
    course_rad: float  # of the segment there


class Segment(NamedTuple):
    """A line or an arc over the ground, which climbs evenly. Left turns curve positively."""

    start_m: Vec3
    course_rad: float
    length_m: float
    curvature_per_m: float = 0.0
    slope: float = 0.0

    @staticmethod
    def between(start_m: Vec3, end_m: Vec3) -> "Segment":
        step_m = end_m - start_m
        length_m = step_m.horizontal().norm()
        slope = step_m.z / maximum(length_m, 1e-3)
        return Segment(start_m, atan2(step_m.y, step_m.x), length_m, 0.0, slope)

    @staticmethod
    def circle(centre_m: Vec3, radius_m: float, side: float) -> "Segment":
        """Anticlockwise if `side` is 1, and clockwise if it is -1."""
        return Segment(centre_m - Vec3(0.0, side * radius_m, 0.0), 0.0, ENDLESS_M, side / radius_m)

    def abeam(self, position_m: Vec3) -> Abeam:
        east_m, north_m, _ = position_m - self.start_m
        east, north, curvature = cos(self.course_rad), sin(self.course_rad), self.curvature_per_m
        x, y = east_m * east + north_m * north, north_m * east - east_m * north
        # Seen from an arc's centre, in radii. Both formulas still hold as the arc straightens.
        onward, inward = curvature * x, 1.0 - curvature * y
        turned_rad = atan2(onward, inward)
        radii = sqrt(onward * onward + inward * inward)
        is_line = curvature == 0.0
        return Abeam(
            where(is_line, x, turned_rad / where(is_line, 1.0, curvature)),
            (2.0 * y - curvature * (x * x + y * y)) / (1.0 + radii),
            self.course_rad + turned_rad,
        )

    def height_m(self, along_m: float) -> float:
        return self.start_m.z + self.slope * clip(along_m, 0.0, self.length_m)

    def on_line_m(self, along_m: float) -> Vec3:
        return self.start_m + Vec3(cos(self.course_rad), sin(self.course_rad), self.slope) * along_m


def rounded_leg(start_m: Vec3, corner_m: Vec3, onward_m: Vec3, radius_m: float) -> "Piece":
    """The line to a corner, and the arc that joins it to the next.

    An arc that does not fit has no length. A hairpin's corner is flown over, and then turned.
    """
    line, onward = Segment.between(start_m, corner_m), Segment.between(corner_m, onward_m)
    turn_rad = wrap_angle(onward.course_rad - line.course_rad)
    half_rad = minimum(abs(turn_rad), SHARPEST_ARC_RAD) / 2
    needed_m = radius_m * sin(half_rad) / cos(half_rad)
    room_m = minimum(line.length_m, onward.length_m) / 2
    room_m = where(abs(turn_rad) > SHARPEST_ARC_RAD, 0.0, room_m)
    lead_m, fits = minimum(needed_m, room_m), needed_m < room_m
    arc_m = where(fits, 2 * half_rad * radius_m, 0.0)
    line = line._replace(length_m=line.length_m - lead_m)
    arc = Segment(
        line.on_line_m(line.length_m),
        line.course_rad,
        arc_m,
        where(fits, where(turn_rad < 0.0, -1.0, 1.0) / radius_m, 0.0),
        lead_m * (line.slope + onward.slope) / maximum(arc_m, 1e-3),
    )
    return Piece(line, arc)


class Piece(NamedTuple):
    """The segment that is being flown, and the next, which is turned into ahead of time."""

    now: Segment
    then: Segment

    def wanted_height_m(self, state: State) -> float:
        """The height as far ahead as a ramp lags, so that the ramp lies on the path."""
        along_m = self.now.abeam(state.position_m).along_m
        ahead_m = along_m + state.velocity_mps.horizontal().norm() * EASING_S
        beyond_m = ahead_m - self.now.length_m
        onward_m = self.then.height_m(beyond_m) - self.then.start_m.z
        return self.now.height_m(ahead_m) + onward_m

    def goal(self, state: State, ramp: Ramp, can: Performance) -> Goal:
        """A course that closes on the path, and the rate at which that course turns."""
        along_m, left_m, course_rad = self.now.abeam(state.position_m)
        forward = Vec3(cos(course_rad), sin(course_rad), 0.0)
        left, velocity_mps = UP.cross(forward), state.velocity_mps
        speed_mps = velocity_mps.horizontal().norm()
        ahead_m = maximum(speed_mps, 5.0) / (TRACKING_SHARE * can.course_per_s)
        is_rolling = along_m + speed_mps * can.rolling_s > self.now.length_m
        curvature = where(is_rolling, self.then.curvature_per_m, self.now.curvature_per_m)
        closing_radps = velocity_mps.dot(left) * ahead_m / (ahead_m * ahead_m + left_m * left_m)
        return ramp.goal(
            state.position_m - left * left_m,
            course_rad - atan2(left_m, ahead_m),
            curvature * velocity_mps.dot(forward) - closing_radps,
        )
