"""The route that fixed wings are judged on, and the errors on its legs."""

import itertools
from collections.abc import Sequence

import numpy as np

from uav_learning.control.network import Array
from uav_learning.maths import Vec3

CLIMB_M = 50.0
LONG_S, SHORT_S, LEAD_IN_S = 55.0, 25.0, 20.0  # of flight at cruise speed
CORNER_S = 7.0  # either side of a corner is a turn, which each controller makes in its own way


def four_legs(start_m: Vec3, speed_mps: float) -> tuple[Vec3, ...]:
    """A point to the north, then a rectangle from there: climb, level, descend, level.

    A wind from the west is across the sloping legs, and behind and ahead of the level ones.
    """
    first_m = start_m + Vec3(0.0, LEAD_IN_S * speed_mps, 0.0)
    north_m, east_m = LONG_S * speed_mps, SHORT_S * speed_mps
    corners = (
        (0, 0, 0),
        (0, north_m, CLIMB_M),
        (east_m, north_m, CLIMB_M),
        (east_m, 0, 0),
        (0, 0, 0),
    )
    return tuple(first_m + Vec3(*corner) for corner in corners)


def leg_errors(flown_m: Array, points_m: Sequence[Vec3], speed_mps: float) -> dict[str, float]:
    """From the straight lines between the points: the RMS over all four legs, and the worst."""
    heights_m, acrosses_m, corner_m = [], [], CORNER_S * speed_mps
    for start_m, end_m in itertools.pairwise(map(np.array, points_m)):
        length_m = np.linalg.norm((end_m - start_m)[:2])
        east, north, slope = (end_m - start_m) / length_m
        offsets_m = flown_m - start_m
        along_m, across_m = offsets_m[:, :2] @ [east, north], offsets_m[:, :2] @ [-north, east]
        is_on_leg = (along_m > corner_m) & (along_m < length_m - corner_m)
        is_on_leg &= (abs(across_m) < corner_m) & (np.gradient(along_m) >= 0.0)
        if not is_on_leg.any() or np.ptp(along_m[is_on_leg]) < 0.9 * (length_m - 2 * corner_m):
            raise SystemExit(f"it did not fly the leg to {end_m.round()}")
        heights_m.append((offsets_m[:, 2] - slope * along_m)[is_on_leg])
        acrosses_m.append(across_m[is_on_leg])
    found = {}
    for name, errors_m in (("height", np.hstack(heights_m)), ("across", np.hstack(acrosses_m))):
        found[f"{name}_m"] = round(float(np.sqrt(np.mean(errors_m**2))), 2)
        found[f"worst_{name}_m"] = round(float(abs(errors_m).max()), 2)
    return found
