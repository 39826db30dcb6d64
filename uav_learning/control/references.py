"""Timed references: smooth curves through a user's points, joined from where the vehicle is."""

import math

import numpy as np

from uav_learning.control.law import Goal
from uav_learning.control.network import Array
from uav_learning.maths import Vec3
from uav_learning.vehicles.rigid_body import State

BRAKING_MPS2 = 4.0
RAMP_S = 4.0
JOINING_MPS = 1.0
SPARSE_S = 1.0
ON_CURVE_M = 0.5
_STEP_S = 0.1  # differences this wide pass over the rounding in users' points

# The quintic that has a given value, slope and curvature at each end of the unit interval.
_HERMITE = np.linalg.inv(
    [
        [math.perm(power, order) * end ** max(power - order, 0) for power in range(6)]
        for end in (0, 1)
        for order in range(3)
    ]
)


class Curve:
    """Passes each point at its time, and brakes to a stop if it is still moving at the last.

    Velocities and accelerations that are not given are those of a cubic spline. Between sparse
    points a spline swings wide, so there each axis keeps between its points.
    """

    def __init__(
        self,
        times_s: Array,
        positions_m: Array,
        velocities_mps: Array | None = None,
        accelerations_mps2: Array | None = None,
    ) -> None:
        spans_s, is_corner = np.diff(times_s), np.zeros(len(times_s), bool)
        if velocities_mps is None:
            velocities_mps = _spline_velocities(times_s, positions_m)
            is_corner[1:-1] = np.maximum(spans_s[:-1], spans_s[1:]) >= SPARSE_S
            velocities_mps[is_corner] = _monotone(times_s, positions_m, velocities_mps)[is_corner]
        if accelerations_mps2 is None:
            accelerations_mps2 = _spline_accelerations(times_s, positions_m, velocities_mps)
            accelerations_mps2[is_corner] = 0.0
        knots = np.array([positions_m, velocities_mps, accelerations_mps2])
        # Differencing looks back past the start, so the first motion is carried a second back.
        run_up = np.array([[1.0, -1.0, 0.5], [0.0, 1.0, -1.0], [0.0, 0.0, 1.0]]) @ knots[:, 0]
        braking_s = max(1.0, 1.5 * float(np.linalg.norm(velocities_mps[-1])) / BRAKING_MPS2)
        stop = np.array([[1.0, braking_s / 2, 0.0], [0.0] * 3, [0.0] * 3]) @ knots[:, -1]
        knots = np.concatenate([run_up[:, None], knots, stop[:, None]], axis=1)

        self._times_s = np.concatenate([[times_s[0] - 1.0], times_s, [times_s[-1] + braking_s]])
        self._spans_s = np.diff(self._times_s)
        scales = (self._spans_s ** np.arange(3)[:, None])[:, :, None]
        ends = np.concatenate([knots[:, :-1] * scales, knots[:, 1:] * scales])
        self._coefficients = np.einsum("pk,ksa->spa", _HERMITE, ends)

    @property
    def duration_s(self) -> float:
        return float(self._times_s[-1])

    def at(self, times_s: Array) -> Array:
        span = np.clip(np.searchsorted(self._times_s, times_s) - 1, 0, len(self._spans_s) - 1)
        shares = np.clip((times_s - self._times_s[span]) / self._spans_s[span], 0.0, 1.0)
        powers = shares[:, None] ** np.arange(6)
        return np.einsum("tp,tpa->ta", powers, self._coefficients[span])


def _spline_velocities(times_s: Array, positions_m: Array) -> Array:
    """The velocities that make acceleration continuous. Sparse points start and end at rest."""
    spans_s = np.diff(times_s)[:, None]
    slopes_mps = np.diff(positions_m, axis=0) / spans_s
    velocities_mps = np.gradient(
        positions_m, times_s, axis=0, edge_order=2 if len(spans_s) > 1 else 1
    )
    velocities_mps[[0, -1]] *= spans_s[[0, -1]] < SPARSE_S
    before = spans_s[1:] / (spans_s[:-1] + spans_s[1:])
    for _ in range(24):  # each pass at least halves the error of this tridiagonal system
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


def _spline_accelerations(times_s: Array, positions_m: Array, velocities_mps: Array) -> Array:
    """At each point, the mean over the cubics on its two sides."""
    spans_s = np.diff(times_s)[:, None]
    slopes_mps = np.diff(positions_m, axis=0) / spans_s
    first, last = velocities_mps[:-1], velocities_mps[1:]
    leaving = (6.0 * slopes_mps - 4.0 * first - 2.0 * last) / spans_s
    arriving = (2.0 * first + 4.0 * last - 6.0 * slopes_mps) / spans_s
    return np.concatenate([leaving[:1], (arriving[:-1] + leaving[1:]) / 2, arriving[-1:]])


class Reference:
    """A curve, faded in from the vehicle's own position and speed. Time starts at zero."""

    def __init__(self, curve: Curve, start: State) -> None:
        self._curve = curve
        before_m, self._first_m, next_m = curve.at(np.array([-_STEP_S, 0.0, _STEP_S]))
        velocity_mps = (next_m - before_m) / (2 * _STEP_S)
        # The share of the curve's motion that the vehicle already has needs no fading in.
        along = np.dot(velocity_mps, start.velocity_mps) / max(velocity_mps @ velocity_mps, 0.1)
        self._share = float(np.clip(along, 0.0, 1.0))
        distance_m = math.dist(start.position_m, self._first_m)
        is_following = distance_m < ON_CURVE_M and self._share > 0.5
        self._start_m = self._first_m if is_following else np.array(start.position_m)
        self._ramp_s = max(RAMP_S, distance_m / JOINING_MPS)

    @property
    def duration_s(self) -> float:
        return max(self._curve.duration_s, self._ramp_s)

    def motion(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        """Position, velocity, acceleration and jerk at each time, by central differences."""
        stencil_s = times_s + _STEP_S * np.arange(-2, 3)[:, None]
        a, b, c, d, e = self._positions_m(stencil_s.ravel()).reshape(5, -1, 3)
        return (
            c,
            (d - b) / (2 * _STEP_S),
            (d - 2 * c + b) / _STEP_S**2,
            (e - 2 * d + 2 * b - a) / (2 * _STEP_S**3),
        )

    def goal(self, time_s: float, heading_rad: float) -> Goal:
        position_m, *rates = (Vec3(*rows[0].tolist()) for rows in self.motion(np.array([time_s])))
        return Goal(position_m, heading_rad, rates[0], rates[1], rates[2])

    def _positions_m(self, times_s: Array) -> Array:
        on_curve_m = self._curve.at(times_s)
        own_m = self._start_m + self._share * (on_curve_m - self._first_m)
        x = np.clip(times_s / self._ramp_s, 0.0, 1.0)[:, None]
        return own_m + x**3 * (10.0 - 15.0 * x + 6.0 * x * x) * (on_curve_m - own_m)
