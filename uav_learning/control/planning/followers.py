"""Each follows one command, by replanning from the reference in force."""

import functools
import math
from collections import deque

import numpy as np

from uav_learning.control.commands import Velocity
from uav_learning.control.network import Array
from uav_learning.control.planning.curves import Curve
from uav_learning.control.planning.motion import Motion, nearest, steady
from uav_learning.control.planning.paths import Path
from uav_learning.control.planning.planner import Planner
from uav_learning.maths import Quaternion, Vec3

VELOCITY_TIMEOUT_S = 0.5
EASING_S = 1.5  # a velocity is cut so as not to reach the fence sooner
ANSWERING_S = 0.45  # about how far the reference's velocity lags a steady stream of commands

POSE_GAP_S = 0.55  # poses that come more often than this are of a moving target
POSE_SPACING_S = 0.07  # poses that are closer in time give too noisy a velocity
STILL_MPS = 0.15  # a slower target, or reference, counts as at rest

JOINING_S = 2.6  # a curve that cannot be joined on time within this is flown late
RETRYING_S = 0.5  # a moving reference keeps trying to join for this long, before it goes round
ON_CURVE_M, ON_PATH_M = 1.0, 0.5  # from this near, each is joined where the reference is
CORRIDOR_M = 0.3  # how far from the line the joining may stray
SLOW_PACES = (1.0, 0.6, 0.45, 0.3)  # at which a curve's clock may run, while it is joined from rest
GENTLE_MPS2 = 2.0  # for joining a path, if there is room
STALE_PATH_S = 1.5  # a planner's path starts where the vehicle was up to this long ago


class Follower:
    """This one only stops."""

    def __init__(self) -> None:
        self.is_settled = False  # whether the plan in force takes it to its command's end
        self.notice = ""

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        """A new plan, or None to keep the one in force. It is asked until it `is_settled`."""
        motion = planner.stop(now_s, start)
        self.is_settled = motion is not None
        return motion

    def heading(self, now_s: float) -> tuple[float | None, float]:
        """The heading to turn to, if there is one, and the rate at which that turns."""
        return None, 0.0


class VelocityFollower(Follower):
    def __init__(self, command: Velocity, time_s: float, heading_rad: float) -> None:
        super().__init__()
        self._command, self._time_s, self._heading_rad = command, time_s, heading_rad

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        command, bounds = self._command, planner.bounds
        if now_s > self._time_s + VELOCITY_TIMEOUT_S:
            return super().plan(planner, now_s, start)
        velocity_mps = command.velocity_mps.shortened(bounds.speed_mps)
        if command.follows_heading:
            rate_radps = np.clip(command.yaw_rate_radps, *np.array([-1, 1]) * bounds.yaw_rate_radps)
            heading_rad = self._heading_rad + rate_radps * (now_s - self._time_s + ANSWERING_S)
            velocity_mps = Quaternion.from_euler(0.0, 0.0, heading_rad).to_world(velocity_mps)
        soon_m = Vec3(*(start[0] + start[1] * ANSWERING_S))
        ahead_m = bounds.limits.nearest_goal(soon_m + velocity_mps * EASING_S)
        return planner.cruise(now_s, start, np.array(ahead_m - soon_m) / EASING_S)

    def heading(self, now_s: float) -> tuple[float | None, float]:
        is_fresh = now_s <= self._time_s + VELOCITY_TIMEOUT_S
        return None, self._command.yaw_rate_radps if is_fresh else 0.0


class PoseFollower(Follower):
    """Goes to the last pose. While poses stream in and keep moving, it flies alongside them."""

    def __init__(self) -> None:
        super().__init__()
        self._past: deque[tuple[float, Array]] = deque(maxlen=5)
        self._heard_s = -math.inf

    def add(self, point_m: Vec3, heading_rad: float | None, time_s: float, stamp_s: float) -> None:
        self._point_m, self._heading_rad, self._stamp_s = np.array(point_m), heading_rad, stamp_s
        if time_s - self._heard_s > POSE_GAP_S or stamp_s < self._past[-1][0]:
            self._past.clear()
        if not self._past or stamp_s - self._past[-1][0] >= POSE_SPACING_S:
            self._past.append((stamp_s, self._point_m))
        self._due_s = time_s + min(1.5 * (time_s - self._heard_s) + 0.1, POSE_GAP_S)
        self._heard_s, self.is_settled = time_s, False

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        target = self._target(now_s) if now_s < self._due_s else None
        if target is not None and (motion := planner.chase(now_s, start, target)):
            return motion
        motion = planner.go_to(now_s, start, self._point_m)
        self.is_settled = motion is not None
        return motion

    def heading(self, now_s: float) -> tuple[float | None, float]:
        return self._heading_rad, 0.0

    def _target(self, now_s: float) -> Array | None:
        """Where the poses have got to by now, unless they are still, or have only jumped."""
        if len(self._past) < 4:
            return None
        times_s, points_m = map(np.array, zip(*self._past, strict=True))
        speeds_mps = np.linalg.norm(np.diff(points_m, axis=0), axis=1) / np.diff(times_s)
        if speeds_mps.min() < max(STILL_MPS, speeds_mps.max() / 3):
            return None
        powers = np.vander(times_s - self._stamp_s, 3, True)
        _, velocity_mps, bend_mps2 = np.linalg.solve(powers.T @ powers, powers.T @ points_m)
        age_s = min(now_s - self._stamp_s, POSE_GAP_S)
        target = steady(self._point_m + velocity_mps * age_s, velocity_mps)
        target[2] = bend_mps2  # half its acceleration, as that estimate is noisy
        return target


class CurveFollower(Follower):
    """Joins a curve on its clock. If it cannot, it goes to the start and flies all of it late."""

    def __init__(self, curve: Curve, time_s: float, stamp_s: float | None) -> None:
        super().__init__()
        self._curve, self._is_stamped = curve, stamp_s is not None
        self._zero_s = time_s if stamp_s is None else stamp_s
        self._retry_until_s = time_s + RETRYING_S
        self._is_late = False
        self._at_start_s: float | None = None

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        motion, clock_s = self._curve.motion, now_s - self._zero_s
        first_s, first_m = motion.times_s[0], motion.knots[0, 0]
        if not self._is_late:
            due = motion.at(np.array([clock_s]))[0]
            is_near = math.dist(start[0], due[0]) < ON_CURVE_M
            may_join = is_near or self._is_stamped or clock_s < first_s
            if may_join and (joined := self._join_in_time(planner, now_s, start, due)):
                return joined
            if is_near and np.linalg.norm(start[1]) > STILL_MPS and now_s < self._retry_until_s:
                return None
            self._is_late = clock_s >= first_s
        is_there = math.dist(start[0], first_m) + np.linalg.norm(start[1]) < CORRIDOR_M
        if self._is_late and is_there:
            return self._join_late(planner, now_s, start)
        if self._at_start_s is None and (approach := planner.go_to(now_s, start, first_m)):
            self._at_start_s = approach.end_s
            return approach
        return None

    def heading(self, now_s: float) -> tuple[float | None, float]:
        _, times_s, headings_rad = self._curve
        if headings_rad is None:
            return None, 0.0
        clock_s = now_s - self._zero_s if self.is_settled else -math.inf
        here_rad, next_rad = np.interp([clock_s, clock_s + 0.2], times_s, headings_rad).tolist()
        return here_rad, (next_rad - here_rad) / 0.2

    def _join_in_time(
        self, planner: Planner, now_s: float, start: Array, due: Array
    ) -> Motion | None:
        clock_s, durations_s = now_s - self._zero_s, planner.durations_s
        durations_s = durations_s[durations_s <= max(JOINING_S, planner.full_speed_s)]
        if 0.2 < (left_s := self._curve.times_s[-1] - clock_s) < durations_s[0]:
            durations_s = np.append(durations_s, left_s)  # a planner's horizon may be short
        # It may stray by as much as it is off the curve, or its momentum will take it off.
        slip_mps = min(math.hypot(*start[1]), math.dist(start[1], due[1]))
        corridor_m = CORRIDOR_M + math.dist(start[0], due[0]) + 0.5 * slip_mps
        join = functools.partial(
            planner.join, now_s, start, self._curve.motion, clock_s, durations_s
        )
        found = join((1.0,), corridor_m)
        if not found and self._is_stamped and clock_s > self._curve.times_s[0] - RETRYING_S:
            found = join((1.0,), corridor_m + ON_CURVE_M - CORRIDOR_M)  # its time counts for more
        self.is_settled = found is not None
        return found[0] if found else None

    def _join_late(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        motion = self._curve.motion
        for corridor_m in (CORRIDOR_M / 3, CORRIDOR_M, ON_CURVE_M):
            if found := planner.join(
                now_s, start, motion, motion.times_s[0], planner.durations_s, SLOW_PACES, corridor_m
            ):
                if self._is_stamped and (late_s := found[1] - self._zero_s) > 0.05:
                    self.notice = (
                        f"a trajectory's clock: it is out of reach, so flown {late_s:.1f} s late"
                    )
                self.is_settled, self._zero_s = True, found[1]
                return found[0]
        if self._at_start_s is None or now_s > self._at_start_s:
            self.is_settled, self._curve = True, self._curve._replace(headings_rad=None)
            self.notice = "a trajectory: it cannot be joined within the limits; start it slower"
        return None


class PathFollower(Follower):
    """Joins a path where the vehicle already is on it, or else at its start."""

    def __init__(self, path: Path, time_s: float, before: Follower) -> None:
        super().__init__()
        self._path, self._retry_until_s = path, time_s + RETRYING_S
        self._zero_s: float | None = None
        self._entry_s: float | None = None  # where it has set off for, by the path's clock
        self._resumed: int | None = None  # the next point, if this path carries on the one before
        if isinstance(before, PathFollower) and before._zero_s is not None:
            index = before._next_point(time_s)
            is_alike = np.array_equal(
                before._path.points_m[: index + 1], path.points_m[: index + 1]
            )
            if is_alike and path.route != before._path.route:  # the very same is another lap
                self._resumed = index

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        motion, speed_mps = self._path.motion, math.hypot(*start[1])
        if self._entry_s is not None:
            entry_m = motion.at(np.array([self._entry_s]))[0, 0]
            is_there = math.dist(start[0], entry_m) + speed_mps < CORRIDOR_M
            return self._join(planner, now_s, start, self._entry_s) if is_there else None
        if (clock_s := self._place_s(start)) is not None:
            if joined := self._join(planner, now_s, start, clock_s):
                return joined
            if speed_mps > STILL_MPS and now_s < self._retry_until_s:
                return None
        entry_m = motion.at(np.array([clock_s or 0.0]))[0, 0]
        first_mps = (self._path.route.speeds_mps or [None])[0] or math.inf
        if approach := planner.go_to(now_s, start, entry_m, first_mps):
            self._entry_s = clock_s or 0.0
        return approach

    def heading(self, now_s: float) -> tuple[float | None, float]:
        headings_rad = self._path.route.headings_rad
        return headings_rad[self._next_point(now_s)] if headings_rad else None, 0.0

    def _next_point(self, now_s: float) -> int:
        if self._zero_s is None:
            return self._resumed or 0
        return int(np.searchsorted(self._path.leaves_s[:-1], now_s - self._zero_s))

    def _place_s(self, start: Array) -> float | None:
        """Where the reference is on the path, if it has only just begun it or is resuming it."""
        (times_s, knots), leaves_s = self._path.motion, self._path.leaves_s
        if self._resumed is None:
            first, gone_m = 0, np.linalg.norm(np.diff(knots[:100, 0], axis=0), axis=1).cumsum()
            last = np.searchsorted(gone_m, 2.0 * ON_PATH_M + STALE_PATH_S * math.hypot(*start[1]))
        else:
            leg_s = leaves_s[max(self._resumed - 1, 0)] - 1.0, leaves_s[self._resumed] + 1.0
            first, last = np.searchsorted(times_s[:-2], leg_s)
        (misses_m,), (shares,) = nearest(start[:1], knots[first : last + 2, 0])
        best = int(np.argmax(misses_m <= misses_m.min() + 0.01))
        place_s = np.interp(best + shares[best], (best, best + 1), times_s[first + best :][:2])
        return float(place_s) if misses_m[best] < ON_PATH_M else None

    def _join(self, planner: Planner, now_s: float, start: Array, clock_s: float) -> Motion | None:
        motion = self._path.motion
        due_m, due_mps = motion.at(np.array([clock_s]))[0, :2]
        share = (start[1] @ due_mps + 0.01) / (due_mps @ due_mps + 0.01)
        pace = (1.0 + min(max(share, 0.0), 2.0)) / 2  # that of a steady change of speed
        corridor_m = CORRIDOR_M / 2 + math.dist(start[0], due_m) + 0.1 * math.hypot(*start[1])
        paces = pace, 0.7 * pace, 0.3 * pace
        durations_s = planner.durations_s
        gentle_s = np.maximum(durations_s, math.dist(start[1], due_mps) / GENTLE_MPS2)
        for choice_s in (gentle_s, durations_s):
            if found := planner.join(now_s, start, motion, clock_s, choice_s, paces, corridor_m):
                self.is_settled, self._zero_s = True, found[1]
                return found[0]
        return None


class LandingFollower(Follower):
    """Goes to each of a few points in turn, and stops at each."""

    def __init__(self, points_m: list[Vec3]) -> None:
        super().__init__()
        self._points_m, self._due_s = points_m, -math.inf

    def plan(self, planner: Planner, now_s: float, start: Array) -> Motion | None:
        if now_s < self._due_s:
            return None
        if motion := planner.go_to(now_s, start, np.array(self._points_m[0])):
            self._points_m, self._due_s = self._points_m[1:], motion.end_s - 0.2
            self.is_settled = not self._points_m
        return motion
