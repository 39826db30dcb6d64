"""Motion that is continuous up to its jerk.

A knot is a position, velocity, acceleration and jerk: an array whose last two axes are 4 by 3.
Between two knots runs the one polynomial, of degree 7, that meets both.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.network import Array

_ORDERS, _POWERS = np.arange(4), np.arange(8)


def _derivatives(share: float, orders: int = 4) -> Array:
    """Those of each power of the share of a piece that has passed, with a row for each order."""
    return np.array(
        [
            [
                math.perm(power, order) * share ** max(power - order, 0)
                for power in range(2 * orders)
            ]
            for order in range(orders)
        ]
    )


def hermite(orders: int) -> Array:
    """From so many derivatives at each end of the unit interval to a polynomial's coefficients."""
    return np.linalg.inv(np.vstack([_derivatives(0.0, orders), _derivatives(1.0, orders)]))


_HERMITE = hermite(4)
_FACTORS, _EXPONENTS = _derivatives(1.0), np.maximum(_POWERS - _ORDERS[:, None], 0)
_SAMPLING = np.stack([_derivatives(share) @ _HERMITE for share in np.linspace(0, 1, 15)], axis=1)


class Motion(NamedTuple):
    """It stays at its first knot before its times, and at its last knot after them."""

    times_s: Array
    knots: Array

    @property
    def end_s(self) -> float:
        return float(self.times_s[-1])

    def at(self, times_s: Array) -> Array:
        """A knot for each time."""
        index = np.searchsorted(self.times_s[1:-1], times_s)
        spans_s = self.times_s[index + 1] - self.times_s[index]
        shares = np.minimum(np.maximum((times_s - self.times_s[index]) / spans_s, 0.0), 1.0)
        scales = (spans_s[:, None] ** _ORDERS)[:, :, None]
        ends = np.concatenate([self.knots[index] * scales, self.knots[index + 1] * scales], axis=1)
        return (_FACTORS * shares[:, None, None] ** _EXPONENTS) @ _HERMITE @ ends / scales


def steady(position_m: Any, velocity_mps: Any = 0.0) -> Array:
    """Knots with no acceleration or jerk."""
    knots = np.zeros((*np.shape(position_m)[:-1], 4, 3))
    knots[..., 0, :], knots[..., 1, :] = position_m, velocity_mps
    return knots


def stopping_points_m(start: Array, durations_s: Array) -> Array:
    """Where the gentlest stop of each duration ends.

    A change to a steady velocity ends further on, by half the duration at that velocity.
    """
    return (durations_s[:, None] ** _ORDERS * (1.0, 1 / 2, 1 / 10, 1 / 120)) @ start


def sample_pieces(firsts: Array, lasts: Array, durations_s: Array) -> Array:
    """Many pieces, each from end to end. The axes are order, direction, sample and piece."""
    scales = (durations_s[:, None] ** _ORDERS)[:, :, None]
    ends = np.concatenate([firsts * scales, lasts * scales], axis=1).T.copy()
    return _SAMPLING[:, None] @ ends / scales.T[0, :, None, None]


def nearest(points_m: Array, line_m: Array) -> tuple[Array, Array]:
    """For each point and each leg of a polyline: the distance, and the share of the way along."""
    legs_m = np.diff(line_m, axis=0).T[:, None]
    offsets_m = points_m.T[:, :, None] - line_m[:-1].T[:, None]
    shares = (offsets_m * legs_m).sum(axis=0) / np.maximum((legs_m**2).sum(axis=0), 1e-12)
    shares = np.minimum(np.maximum(shares, 0.0), 1.0)
    return np.sqrt(((offsets_m - legs_m * shares) ** 2).sum(axis=0)), shares
