"""Gives a route its times, whether it is a few waypoints or a planner's thousands of points.

A point runs along the route's straight lines, slowing for what lies ahead, and its motion is
averaged over about a second. An average cannot leave the fence, or be faster than what it averages.
"""

import math
from typing import NamedTuple

import numpy as np

from uav_learning.control.commands import Route
from uav_learning.control.network import Array
from uav_learning.control.planning.bounds import Bounds
from uav_learning.control.planning.curves import SPLINE_REACH, spline
from uav_learning.control.planning.motion import Motion
from uav_learning.errors import InputError
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

CUT_M = 0.17  # how far inside a corner it may pass
MOST_MPS2 = 3.0  # along the route
CRAWL_MPS = 0.15  # the least speed, so that every step takes a finite time
STEP_M, MOST_STEPS, STEP_S = 0.1, 50_000, 0.1  # the grids on which speeds and knots are found
LONGEST_S = 7200.0
EFFORTS = (1.0, 0.6, 0.3)  # tried in turn, as turning and braking together may be too much
# Averaging a step of 1 m/s over 1 s cuts the corner by this much, with this much jerk.
_CUT_M, _JERK_MPS3 = 5 / 64, 5.77


class Path(NamedTuple):
    route: Route
    points_m: Array
    motion: Motion  # it starts at speed, so that a vehicle which is under way need not slow
    leaves_s: Array  # when it leaves each point


def make_path(route: Route, bounds: Bounds) -> Path:
    for effort in EFFORTS:
        path = _Timing(route, bounds, effort).path()
        if not (refusal := bounds.refusal(path.motion)):
            return path
    raise InputError(f"even at a gentle pace, {refusal}")


class _Timing:
    def __init__(self, route: Route, bounds: Bounds, effort: float) -> None:
        self._route, self._bounds, easy = route, bounds, bounds.easy
        self._points_m = np.array(route.points_m, float)
        lengths_m = np.linalg.norm(np.diff(self._points_m, axis=0), axis=1)
        self._corners_m = np.append(0.0, np.cumsum(lengths_m))  # how far along each point is

        jerk_mps3 = effort * 0.6 * easy.tilt_rate_radps * GRAVITY_MPS2
        spare_mps2 = min(
            GRAVITY_MPS2 * math.tan(easy.tilt_rad), 2 * (easy.thrust_mps2 - GRAVITY_MPS2)
        )
        self._mps2 = effort * min(MOST_MPS2, 0.35 * spare_mps2)
        self._window_s = min(max(3.0 * self._mps2 / jerk_mps3, 1.0), 2.5)
        self._swerve_mps = min(
            CUT_M / (_CUT_M * self._window_s),
            jerk_mps3 * self._window_s**2 / _JERK_MPS3,
            0.7 * self._mps2 * self._window_s,
        )

    def path(self) -> Path:
        route, length_m = self._route, self._corners_m[-1]
        grid_m = np.arange(0.0, length_m, max(STEP_M, length_m / MOST_STEPS))
        along_m = np.union1d(grid_m, self._corners_m)
        corners = np.searchsorted(along_m, self._corners_m)
        speeds_mps, holds_s = (
            np.array(column or [None] * len(corners), float)
            for column in (route.speeds_mps, route.holds_s)
        )
        caps_mps = np.fmin(
            self._caps_mps(along_m), speeds_mps[np.searchsorted(self._corners_m, along_m)]
        )
        caps_mps[corners[~np.isnan(holds_s)]] = caps_mps[-1] = CRAWL_MPS
        speeds_mps = self._reachable_mps(along_m, caps_mps)

        waits_s = np.zeros(len(along_m))
        np.add.at(waits_s, corners, np.nan_to_num(holds_s + self._window_s))
        steps_s = 2.0 * np.diff(along_m) / (speeds_mps[:-1] + speeds_mps[1:])
        leaves_s = np.cumsum(np.append(0.0, steps_s) + waits_s)
        if leaves_s[-1] > LONGEST_S:
            raise InputError(f"it would take over the limit of {LONGEST_S / 3600:g} hours")
        passings_s = np.column_stack([leaves_s - waits_s, leaves_s]).ravel()
        first_mps = 0.0 if waits_s[0] or not length_m else speeds_mps[0]
        motion = self._averaged(passings_s, np.repeat(along_m, 2), first_mps)
        return Path(route, self._points_m, motion, leaves_s[corners])

    def _at(self, along_m: Array) -> Array:
        """The first axis is direction. Before its start, the route is mirrored through it."""
        at_m = np.array([np.interp(np.abs(along_m), self._corners_m, x) for x in self._points_m.T])
        return np.where(along_m < 0.0, 2.0 * self._points_m[0][:, None] - at_m, at_m)

    def _caps_mps(self, along_m: Array) -> Array:
        """At each place, the speed that its bends, its slope and the fence allow."""
        bounds, here_m = self._bounds, self._at(along_m)
        levels_mps = np.geomspace(CRAWL_MPS, bounds.speed_mps, 12)
        caps_mps = np.full(len(along_m), bounds.speed_mps)
        for speed_mps in levels_mps[:0:-1]:
            reach_m = speed_mps * self._window_s / 2
            ahead_m = self._at(np.minimum(along_m + reach_m, self._corners_m[-1])) - here_m
            behind_m = here_m - self._at(along_m - reach_m)
            # How much the velocity would change in one window. The end is no bend.
            ahead_m *= reach_m / np.clip(self._corners_m[-1] - along_m, 1e-9, reach_m)
            swerves_mps = np.linalg.norm(ahead_m - behind_m, axis=0) * speed_mps / reach_m
            share = np.sqrt(self._swerve_mps / np.maximum(swerves_mps, 1e-9))
            slowed_mps = np.maximum(speed_mps * share, speed_mps * levels_mps[0] / levels_mps[1])
            caps_mps = np.where(share < 1.0, np.minimum(caps_mps, slowed_mps), caps_mps)
        steps_m = self._at(along_m + STEP_M) - here_m
        directions = steps_m / np.maximum(np.linalg.norm(steps_m, axis=0), 1e-9)
        return np.maximum(np.minimum(caps_mps, bounds.speeds_at_mps(here_m, directions)), CRAWL_MPS)

    def _reachable_mps(self, along_m: Array, caps_mps: Array) -> Array:
        """Under the caps, and changing by no more than the acceleration allows."""
        work = 2.0 * self._mps2 * along_m
        speeding = np.minimum.accumulate(caps_mps**2 - work) + work
        braking = np.minimum.accumulate((caps_mps**2 + work)[::-1])[::-1] - work
        return np.sqrt(np.minimum(speeding, braking))

    def _averaged(self, passings_s: Array, along_m: Array, first_mps: float) -> Motion:
        half = round(self._window_s / STEP_S / 2)
        weights = (1.0 - np.linspace(-1.0, 1.0, 2 * half + 1) ** 2) ** 2
        margin = half + SPLINE_REACH
        times_s = STEP_S * np.arange(-margin, math.ceil(passings_s[-1] / STEP_S) + 2 * margin + 1)
        runner_m = np.interp(times_s, passings_s, along_m) + np.minimum(times_s, 0.0) * first_mps
        axes_m = [np.convolve(x, weights / weights.sum(), "valid") for x in self._at(runner_m)]
        return spline(times_s[margin:-margin], np.transpose(axes_m))
