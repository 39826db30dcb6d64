"""Fly a route of four waypoints."""

import math
from functools import cached_property
from typing import NamedTuple

from uav_learning.control.fixed_wing_path import ENDLESS_M, Piece, Ramp, Segment, rounded_leg
from uav_learning.control.fixed_wing_performance import Performance
from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.maths import Draws, Vec3, clip, cos, maximum, minimum, sin, where
from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.task import Ending, Moment
from uav_learning.vehicles.rigid_body import State

WAYPOINTS, PRACTICE_WAYPOINTS = 4, 2
LEG_S, TURNING_BACK_S, SPARE_S = (12.0, 18.0), 14.0, 28.0


class Legs(NamedTuple):
    """A route that is flown from point to point."""

    ahead_m: tuple[Vec3, ...]  # the next waypoint first
    passed: float = 0.0


class Track(NamedTuple):
    """A route that is flown along its lines, and the arcs that join them."""

    points_m: tuple[Vec3, ...]
    airspeed_mps: float
    ahead: tuple[Segment, ...]  # the present one first
    ramp: Ramp
    passed: float = 0.0  # segments, each of which ended near the aircraft


class FixedWingWaypoint(FixedWingTask):
    @cached_property
    def duration_s(self) -> float:  # type: ignore[override]
        if not self.performance:
            return 100.0
        return self._waypoints * LEG_S[1] + TURNING_BACK_S + SPARE_S + 2 * self._waypoints

    @property
    def _waypoints(self) -> int:
        return PRACTICE_WAYPOINTS if self.practice and self.performance else WAYPOINTS

    def start(self, rng: Draws) -> tuple[State, Legs | Track]:
        course_rad = rng.angle()
        state = self.upset(rng, course_rad)
        if self.performance:
            state = self.anywhere(state, rng)
            return state, self._steepest_track(rng, state, course_rad, self.performance)
        points_m = [state.position_m]
        for _ in range(WAYPOINTS):
            course_rad += rng.within(math.radians(60.0))
            leg_m = self.airframe.cruise_airspeed_mps * rng.uniform(*LEG_S)
            step_m = Vec3(leg_m * cos(course_rad), leg_m * sin(course_rad), rng.within(15.0))
            points_m.append(points_m[-1] + step_m)
        return state, Legs(tuple(points_m[1:]))

    def _steepest_track(
        self, rng: Draws, state: State, course_rad: float, can: Performance
    ) -> Track:
        """The first leg may lie behind. Slopes take the full rate of climb, in a tailwind."""
        cruise_mps, airspeed_mps = self.airframe.cruise_airspeed_mps, self.any_airspeed_mps(rng)
        downwind_mps = airspeed_mps + self.envelope.wind_mps
        # The sharpest corner whose arc fits between two of the shortest legs.
        corner_rad = min(
            math.pi / 2, 2 * math.atan(0.49 * cruise_mps * LEG_S[0] / can.turn_radius_m)
        )
        points_m = [state.position_m]
        for leg in range(self._waypoints):
            turn = rng.within(1.0)
            course_rad += turn * (corner_rad if leg else math.pi)
            extra_s = 0.0 if leg else TURNING_BACK_S * abs(turn)
            leg_m = cruise_mps * (rng.uniform(*LEG_S) + extra_s)
            share = clip(rng.within(1.3), -1.0, 1.0)
            climb_mps = maximum(share, 0.0) * can.climb_mps + minimum(share, 0.0) * can.sink_mps
            east_m, north_m, up_m = points_m[-1]
            height_m = self.allowed_m(up_m + climb_mps * leg_m / downwind_mps)
            points_m.append(
                Vec3(east_m + leg_m * cos(course_rad), north_m + leg_m * sin(course_rad), height_m)
            )
        corners = zip(points_m, points_m[1:], points_m[2:], strict=False)
        ahead = [part for each in corners for part in rounded_leg(*each, can.turn_radius_m)]
        last = Segment.between(*points_m[-2:])
        ahead += [last, Segment(points_m[-1], last.course_rad, ENDLESS_M)]
        ramp = Ramp(state.position_m.z, cruise_mps)
        return Track(tuple(points_m[1:]), airspeed_mps, tuple(ahead), ramp)

    def goal(self, plan: Legs | Track, state: State, time_s: float) -> Goal:
        if isinstance(plan, Legs):
            return self.law.towards(plan.ahead_m[0], 0.0, state)
        assert self.performance
        return Piece(*plan.ahead[:2]).goal(state, plan.ramp, self.performance)

    def progress(self, moment: Moment) -> Legs | Track:
        plan, state = moment.plan, moment.state
        is_near = moment.distance_m < self.law.passed_m
        if isinstance(plan, Legs):
            onward = Legs((*plan.ahead_m[1:], plan.ahead_m[-1]), plan.passed + 1.0)
            return where(is_near, onward, plan)
        assert self.performance
        piece = Piece(*plan.ahead[:2])
        height_m = piece.wanted_height_m(state)
        ramp = plan.ramp.after(CONTROL_PERIOD_S, height_m, plan.airspeed_mps, self.performance)
        is_over = piece.now.abeam(state.position_m).along_m >= piece.now.length_m
        return Track(
            plan.points_m,
            plan.airspeed_mps,
            where(is_over, (*plan.ahead[1:], plan.ahead[-1]), plan.ahead),
            ramp,
            plan.passed + where(is_over & is_near, 1.0, 0.0),
        )

    def ending(self, moment: Moment) -> Ending:
        needed = 2 * self._waypoints - 1 if self.performance else WAYPOINTS
        if moment.plan.passed >= needed:
            return Ending.GOAL_REACHED
        return super().ending(moment)

    def succeeded(self, moment: Moment) -> bool:
        return False
