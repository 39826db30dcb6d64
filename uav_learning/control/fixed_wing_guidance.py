"""A fixed wing's goals: a course, a route of lines and arcs, or a circle."""

import dataclasses
import math
from typing import NamedTuple

from uav_learning.control.commands import Command, Course, Route
from uav_learning.control.fixed_wing import FixedWingLaw, course_rad
from uav_learning.control.fixed_wing_fence import Fence
from uav_learning.control.fixed_wing_path import Piece, Ramp, Segment, rounded_leg
from uav_learning.control.fixed_wing_performance import GUST_SIGMAS, performance
from uav_learning.control.guidance import Guidance
from uav_learning.control.law import Goal
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError, concerning
from uav_learning.maths import Vec3, clip
from uav_learning.vehicles.rigid_body import State

PLAIN_RADII = 1.4  # a law with no `performance` is not told of turns, and flies them wide
SEGMENTS_A_STEP = 4


class Stop(NamedTuple):
    point_m: Vec3
    airspeed_mps: float  # on the way there
    hold_s: float


class FixedWingGuidance(Guidance):
    """It circles when it has nothing else to do, and at a point whose height it has not reached."""

    law: FixedWingLaw

    def __init__(self, law: FixedWingLaw, limits: Limits) -> None:
        super().__init__(law, limits)
        can = law.constants.performance or performance(law.airframe, limits)
        if not law.constants.performance:
            can = dataclasses.replace(can, turn_radius_m=PLAIN_RADII * can.turn_radius_m)
        self._can, self._cruise_mps = can, law.airframe.cruise_airspeed_mps
        self._course: Course | None = None
        self._stops: tuple[Stop, ...] = ()
        self._index = 0
        self._piece: Piece | None = None  # made from the first state after a command
        self._is_turning = False
        self._circling_until_s: float | None = None
        self._ramp: Ramp | None = None
        self._time_s = 0.0

    @property
    def is_finished(self) -> bool:
        return self._circling_until_s == math.inf

    @property
    def fence(self) -> Fence:
        ground_speed_mps = self._airspeeds_mps[1] + self.law.airframe.envelope.wind_mps
        return Fence(self.limits, self._can.turn_radius_m, ground_speed_mps)

    def prepare(self, command: Command) -> tuple[Stop, ...] | Course:
        fence = self.fence
        if isinstance(command, Course):
            self._check_airspeed(command.airspeed_mps)
            if command.height_m is not None:
                fence.check_height(command.height_m)
            fence.check_room()
            return command
        if not isinstance(command, Route) or command.lands:
            raise InputError(
                "a fixed wing cannot keep to a timed trajectory or land; send a path, and hand "
                "back for the autopilot's own landing"
            )
        fence.check_room()
        blank, stops = (None,) * len(command.points_m), list[Stop]()
        columns = command.points_m, command.speeds_mps or blank, command.holds_s or blank
        for number, (point_m, speed_mps, hold_s) in enumerate(zip(*columns, strict=True), start=1):
            with concerning(f"point {number}"):
                fence.check_point(point_m)
                self._check_airspeed(speed_mps or self._cruise_mps)
            stops.append(Stop(point_m, speed_mps or self._cruise_mps, hold_s or 0.0))
        return _thinned(stops, self.law.passed_m)

    def follow(
        self, prepared: tuple[Stop, ...] | Course, time_s: float, stamp_s: float | None
    ) -> None:
        """On a course it takes its height from the last pose, whichever came first."""
        if isinstance(prepared, Course):
            if prepared.height_m is None:
                prepared = dataclasses.replace(prepared, height_m=self._last_given_height_m)
            self._course, self._stops = prepared, ()
        elif self._course and len(prepared) == 1:
            self._course = dataclasses.replace(self._course, height_m=prepared[0].point_m.z)
        else:
            self._course, self._stops = None, prepared
        self._index, self._piece, self._circling_until_s = 0, None, None

    def goal(self, state: State, time_s: float) -> Goal:
        fence, dt_s, self._time_s = self.fence, time_s - self._time_s, time_s
        ramp = self._ramp or Ramp(
            state.position_m.z, clip(state.airspeed_mps, *self._airspeeds_mps)
        )
        side = fence.forced_turn(state)
        if self._course and self._course.height_m is None:
            self._course = dataclasses.replace(self._course, height_m=ramp.height_m)
        if self._course and side and self._is_leaving(self._course, state):
            height_m = self._course.height_m or ramp.height_m
            self.notice = "the course meets the fence, so it is circling until another command"
            self._course = None
            self._circle(fence.circle_from(state, height_m), math.inf)

        if course := self._course:
            height_m, airspeed_mps = course.height_m or 0.0, course.airspeed_mps
        else:
            piece = self._advanced(state, ramp)
            height_m, airspeed_mps = piece.wanted_height_m(state), self._cruise_mps
            if self._stops:
                airspeed_mps = self._stops[self._index].airspeed_mps
            if self._is_pursuing:
                height_m = self._stops[self._index].point_m.z
        self._ramp = ramp = ramp.after(dt_s, fence.allowed_m(height_m), airspeed_mps, self._can)

        if side:
            return ramp.goal(state.position_m, course_rad(state) + side * math.pi / 2)
        if course:
            return ramp.goal(state.position_m, course.course_rad)
        if self._is_pursuing:
            point_m = self._stops[self._index].point_m
            return ramp.goal(point_m, self.law.towards(point_m, 0.0, state).heading_rad)
        return piece.goal(state, ramp, self._can)

    @property
    def _is_pursuing(self) -> bool:
        """A law with no `performance` was trained to fly straight at each point."""
        return not self.law.constants.performance and self._circling_until_s is None

    @property
    def _airspeeds_mps(self) -> tuple[float, float]:
        low_mps, high_mps = (
            share * self._cruise_mps for share in self.law.constants.airspeed_shares
        )
        gusts_mps = GUST_SIGMAS * self.law.airframe.envelope.gust_mps
        allowed_mps = max(self.limits.max_speed_mps - gusts_mps, self._cruise_mps)
        return low_mps, min(high_mps, allowed_mps + 0.01)

    @property
    def _last_given_height_m(self) -> float | None:
        if self._course:
            return self._course.height_m
        return self._stops[0].point_m.z if len(self._stops) == 1 else None

    def _check_airspeed(self, airspeed_mps: float) -> None:
        low_mps, high_mps = self._airspeeds_mps
        if not low_mps - 0.05 <= airspeed_mps <= high_mps + 0.05:
            raise InputError(
                f"{airspeed_mps:.1f} m/s is outside the task's airspeeds, "
                f"{low_mps:.1f} to {high_mps:.1f} m/s"
            )

    @staticmethod
    def _is_leaving(course: Course, state: State) -> bool:
        east_m, north_m, _ = state.position_m
        return east_m * math.cos(course.course_rad) + north_m * math.sin(course.course_rad) > 0.0

    def _advanced(self, state: State, ramp: Ramp) -> Piece:
        """What to fly now, past whatever the aircraft has left behind."""
        if self._piece is None and self._stops:
            self._begin_leg(state.position_m._replace(z=ramp.height_m))
        elif self._piece is None:
            self._circle(self.fence.circle_from(state, ramp.height_m), math.inf)
        for _ in range(SEGMENTS_A_STEP):
            if not self._has_left_segment(state):
                break
            stop = self._stops[self._index]
            if self._is_turning or self._circling_until_s is not None:
                self._index += 1
                self._begin_leg(stop.point_m)
            else:
                self._end_line(state, stop)
        assert self._piece
        return self._piece

    def _has_left_segment(self, state: State) -> bool:
        assert self._piece
        now = self._piece.now
        if self._circling_until_s is not None:
            return self._time_s >= self._circling_until_s and self._is_level_with(now, state)
        if self._is_pursuing:
            offset_m = self._stops[self._index].point_m - state.position_m
            if self._is_turning or offset_m.norm() < self.law.passed_m:
                return True
        return now.abeam(state.position_m).along_m >= now.length_m

    def _is_level_with(self, segment: Segment, state: State) -> bool:
        height_m = self.fence.allowed_m(segment.height_m(segment.length_m))
        return abs(height_m - state.position_m.z) < self.law.passed_m

    def _begin_leg(self, start_m: Vec3) -> None:
        stop, *later = self._stops[self._index : self._index + 2]
        self._is_turning, self._circling_until_s = False, None
        is_rounded = later and not (stop.hold_s or self._is_pursuing)
        onward_m = later[0].point_m if is_rounded else stop.point_m
        self._piece = rounded_leg(start_m, stop.point_m, onward_m, self._can.turn_radius_m)

    def _end_line(self, state: State, stop: Stop) -> None:
        assert self._piece
        (line, arc), is_last = self._piece, self._index == len(self._stops) - 1
        if is_last or stop.hold_s or not self._is_level_with(line, state):
            until_s = math.inf if is_last else self._time_s + stop.hold_s
            self._circle(self.fence.circle_about(stop.point_m, state), until_s)
            return
        onward = Segment.between(stop.point_m, self._stops[self._index + 1].point_m)
        self._piece, self._is_turning = Piece(arc, onward), True

    def _circle(self, circle: Segment, until_s: float) -> None:
        self._piece, self._circling_until_s = Piece(circle, circle), until_s


def _thinned(stops: list[Stop], least_m: float) -> tuple[Stop, ...]:
    """Points that lie close together give no direction to fly in, so they count as one."""
    kept, anchor_m = [stops[0]], stops[0].point_m
    for stop in stops[1:]:
        if math.dist(stop.point_m[:2], anchor_m[:2]) < least_m:
            kept[-1] = stop._replace(hold_s=stop.hold_s + kept[-1].hold_s)
        else:
            kept.append(stop)
            anchor_m = stop.point_m
    return tuple(kept)
