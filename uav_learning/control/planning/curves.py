"""A user's trajectory, as a smooth motion that is within the bounds and ends at rest."""

import math
from typing import NamedTuple

import numpy as np

from uav_learning.control.commands import Trajectory
from uav_learning.control.network import Array
from uav_learning.control.planning.motion import Motion, hermite
from uav_learning.control.planning.planner import Planner
from uav_learning.errors import InputError

SPARSE_S = 1.0  # points this far apart are corners of a route, and not samples of a curve
SWING_M = 0.2  # how far the velocity at a sparse point may take the curve off a straight line
# Knots this far apart pass over the rounding in users' points; wider ones, over kinks too.
KNOT_STEPS_S = (0.1, 0.2, 0.3, 0.4)
SMOOTHED_M = 0.15  # the most that wider knots may move the curve
TURNING_S = 2.5  # a heading may jump, but not outrun the yaw rate for this long
COUNTS_ON_RAD = 7.0  # headings beyond this do not wrap round

_QUINTIC = hermite(3)
# A quintic B-spline's knot, from seven samples round it. The last factor undoes its blur.
_SPLINE = np.array(
    [
        np.convolve(weights, (-0.25, 1.5, -0.25))
        for weights in (
            np.array([1, 26, 66, 26, 1]) / 120,
            np.array([-1, -10, 0, 10, 1]) / 24,
            np.array([1, 2, -6, 2, 1]) / 6,
            np.array([-1, 2, 0, -2, 1]) / 2,
        )
    ]
)
SPLINE_REACH = 3
_ONWARD = np.array([[1, -3, 3], [3, -8, 6], [6, -15, 10]])  # a parabola's next three samples


class Curve(NamedTuple):
    """All on the trajectory's own clock."""

    motion: Motion
    times_s: Array  # of the user's points
    headings_rad: Array | None


def make_curve(trajectory: Trajectory, planner: Planner) -> Curve:
    """It passes each point at its time, and then brakes if it is still moving."""
    between, bounds = Interpolation(trajectory), planner.bounds
    motion = between.smoothed(KNOT_STEPS_S[0])
    if refusal := bounds.refusal(motion):
        smoother = map(between.smoothed, KNOT_STEPS_S[1:])
        allowed = (each for each in smoother if between.fits(each) and not bounds.refusal(each))
        if (found := next(allowed, None)) is None:
            raise refusal
        motion = found
    last = motion.knots[-1]
    stop = planner.stop(motion.end_s, last, drift=min(float(np.linalg.norm(last[1])), 1.0))
    if stop is None:
        raise InputError("it could not stop within the limits after its last point; end it slower")
    motion = Motion(
        np.append(motion.times_s, stop.end_s), np.vstack([motion.knots, stop.knots[1:]])
    )
    headings_rad = _headings_rad(trajectory, bounds.yaw_rate_radps)
    return Curve(motion, trajectory.times_s, headings_rad)


def spline(times_s: Array, samples_m: Array) -> Motion:
    """Through evenly timed samples, which run on for `SPLINE_REACH` more at each end."""
    windows_m = np.lib.stride_tricks.sliding_window_view(samples_m, 2 * SPLINE_REACH + 1, axis=0)
    weights = _SPLINE / ((times_s[1] - times_s[0]) ** np.arange(4))[:, None]
    return Motion(times_s, weights @ windows_m.transpose(0, 2, 1))


def _headings_rad(trajectory: Trajectory, most_radps: float) -> Array | None:
    times_s, headings_rad = trajectory.times_s, trajectory.headings_rad
    if headings_rad is None:
        return None
    if np.abs(headings_rad).max() <= COUNTS_ON_RAD:
        headings_rad = np.unwrap(headings_rad)
    later_rad = np.interp(times_s + TURNING_S, times_s, headings_rad)
    rates_radps = np.abs(later_rad - headings_rad) / TURNING_S
    if rates_radps.max() > most_radps + 1e-3:
        raise InputError(
            f"at {times_s[rates_radps.argmax()]:.1f} s its heading turns at "
            f"{math.degrees(rates_radps.max()):.0f}°/s (see max_yaw_rate_degps), and this vehicle "
            f"may use {math.degrees(most_radps):.0f}; slow it down"
        )
    return headings_rad


class Interpolation:
    """Where a trajectory is between its points.

    Velocities and accelerations that are not given are those of a cubic spline. Between sparse
    points a spline swings wide, so there it is kept near the straight lines.
    """

    def __init__(self, trajectory: Trajectory) -> None:
        self._times_s = times_s = np.asarray(trajectory.times_s, float)
        positions_m = np.asarray(trajectory.positions_m, float)
        velocities_mps, accelerations_mps2 = (
            trajectory.velocities_mps,
            trajectory.accelerations_mps2,
        )
        self._spans_s, is_corner = np.diff(times_s), np.zeros(len(times_s), bool)
        if velocities_mps is None:
            velocities_mps = _spline_velocities(times_s, positions_m)
            is_corner[1:-1] = np.maximum(self._spans_s[:-1], self._spans_s[1:]) >= SPARSE_S
            if is_corner.any():
                slowed_mps = _monotone(times_s, positions_m, velocities_mps)
                velocities_mps[is_corner] = _straight(times_s, positions_m, slowed_mps)[is_corner]
        if accelerations_mps2 is None:
            accelerations_mps2 = _spline_accelerations(times_s, positions_m, velocities_mps)
            accelerations_mps2[is_corner] = 0.0
        self._points = np.stack([positions_m, velocities_mps, accelerations_mps2], axis=1)

    def at(self, times_s: Array) -> Array:
        index = np.searchsorted(self._times_s[1:-1], times_s)
        spans_s = self._spans_s[index]
        weights = np.vander((times_s - self._times_s[index]) / spans_s, 6, True) @ _QUINTIC
        weights *= np.tile(np.vander(spans_s, 3, True), 2)
        ends = np.concatenate([self._points[index], self._points[index + 1]], axis=1)
        return (weights[:, None] @ ends)[:, 0]

    def smoothed(self, step_s: float) -> Motion:
        first_s, last_s = self._times_s[[0, -1]]
        times_s = np.linspace(first_s, last_s, max(round((last_s - first_s) / step_s), 2) + 1)
        samples_m = self.at(times_s)
        before_m, after_m = _ONWARD[::-1] @ samples_m[2::-1], _ONWARD @ samples_m[-3:]
        return spline(times_s, np.vstack([before_m, samples_m, after_m]))

    def fits(self, motion: Motion) -> bool:
        misses_m = motion.at(self._times_s)[:, 0] - self._points[:, 0]
        return bool(np.linalg.norm(misses_m, axis=1).max() <= SMOOTHED_M)


def _spline_velocities(times_s: Array, positions_m: Array) -> Array:
    """The velocities that make acceleration continuous. Sparse points start and end at rest."""
    spans_s = np.diff(times_s)[:, None]
    slopes_mps = np.diff(positions_m, axis=0) / spans_s
    velocities_mps = np.gradient(
        positions_m, times_s, axis=0, edge_order=2 if len(spans_s) > 1 else 1
    )
    velocities_mps[[0, -1]] *= spans_s[[0, -1]] < SPARSE_S
    before = spans_s[1:] / (spans_s[:-1] + spans_s[1:])
    for _ in range(16):  # each pass at least halves the error of this tridiagonal system
        velocities_mps[1:-1] = 0.5 * (
            before * (3.0 * slopes_mps[:-1] - velocities_mps[:-2])
            + (1.0 - before) * (3.0 * slopes_mps[1:] - velocities_mps[2:])
        )
    return velocities_mps


def _monotone(times_s: Array, positions_m: Array, velocities_mps: Array) -> Array:
    """The velocities, slowed until no axis overshoots a point. An axis that turns back stops."""
    slopes_mps = np.diff(positions_m, axis=0) / np.diff(times_s)[:, None]
    sides_mps = np.pad(slopes_mps, ((1, 1), (0, 0)))
    before_mps, after_mps = 2.0 * sides_mps[:-1], 2.0 * sides_mps[1:]
    low_mps = np.minimum(np.maximum(before_mps, after_mps), 0.0)
    return np.clip(velocities_mps, low_mps, np.maximum(np.minimum(before_mps, after_mps), 0.0))


def _straight(times_s: Array, positions_m: Array, velocities_mps: Array) -> Array:
    """The velocities, slowed until neither leg at a point bulges by more than `SWING_M`."""
    legs_m = np.diff(positions_m, axis=0)
    directions = legs_m / np.maximum(np.linalg.norm(legs_m, axis=1), 1e-9)[:, None]
    # A quintic strays by a fifth of its duration, at the sideways speed that it has at one end.
    leaving_m, arriving_m = (
        0.2 * np.diff(times_s) * np.linalg.norm(np.cross(ends_mps, directions), axis=1)
        for ends_mps in (velocities_mps[:-1], velocities_mps[1:])
    )
    swings_m = np.maximum(np.append(leaving_m, 0.0), np.insert(arriving_m, 0, 0.0))
    return velocities_mps * (SWING_M / np.maximum(swings_m, SWING_M))[:, None]


def _spline_accelerations(times_s: Array, positions_m: Array, velocities_mps: Array) -> Array:
    """At each point, the mean over the cubics on its two sides."""
    spans_s = np.diff(times_s)[:, None]
    slopes_mps = np.diff(positions_m, axis=0) / spans_s
    first, last = velocities_mps[:-1], velocities_mps[1:]
    leaving = (6.0 * slopes_mps - 4.0 * first - 2.0 * last) / spans_s
    arriving = (2.0 * first + 4.0 * last - 6.0 * slopes_mps) / spans_s
    return np.concatenate([leaving[:1], (arriving[:-1] + leaving[1:]) / 2, arriving[-1:]])
