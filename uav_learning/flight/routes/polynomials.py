"""Crazyswarm's trajectories: a row a piece, with its duration and each axis's coefficients."""

import numpy as np
from numpy.polynomial import polynomial

from uav_learning.control.commands import MAX_POINTS, MAX_TRAJECTORY_S, Trajectory
from uav_learning.errors import InputError
from uav_learning.flight.routes.table import Table

AXES = ("x", "y", "z", "yaw")
SAMPLE_S = 0.05
GAP_M = 0.05  # for coefficients that were rounded


def is_header(words: list[str]) -> bool:
    return "x^0" in words


def from_table(table: Table) -> Trajectory:
    powers = range(sum(name.startswith("x^") for name in table.names))
    axes = AXES if "yaw^0" in table.names else AXES[:3]
    names = ["duration", *(f"{axis}^{power}" for power in powers for axis in axes)]
    if missing := [name for name in names if name not in table.names]:
        raise InputError(f"{missing[0]}: the column is missing")
    durations_s, *columns = table.read(names).values()
    if durations_s.min() <= 0.0 or durations_s.sum() > MAX_TRAJECTORY_S:
        raise InputError(f"duration: each must be over 0, and in all under {MAX_TRAJECTORY_S:g} s")
    coefficients = np.reshape(columns, (len(powers), len(axes), -1))
    ends_m = polynomial.polyval(durations_s, coefficients, tensor=False)[:3, :-1]
    gaps_m = np.linalg.norm(ends_m - coefficients[0, :3, 1:], axis=0)
    if len(apart := np.flatnonzero(gaps_m > GAP_M)):
        raise InputError(
            f"piece {apart[0] + 2} starts {gaps_m[apart[0]]:.2f} m from the end of the one before"
        )

    ends_s = np.cumsum(durations_s)
    times_s = np.linspace(0.0, ends_s[-1], min(round(ends_s[-1] / SAMPLE_S) + 2, MAX_POINTS))
    pieces = np.searchsorted(ends_s[:-1], times_s)
    own_s = times_s - (ends_s - durations_s)[pieces]
    values, slopes, bends = (
        polynomial.polyval(own_s, polynomial.polyder(coefficients, order)[..., pieces], False).T
        for order in range(3)
    )
    headings_rad = values[:, 3] if "yaw" in axes else None
    return Trajectory(times_s, values[:, :3], slopes[:, :3], bends[:, :3], headings_rad)
