"""How far the estimate's position runs ahead of its own velocity, as when a delay is misjudged."""

import numpy as np

from uav_learning.identification.fitting.criteria import InBand
from uav_learning.identification.fitting.grid import Grid, derivative
from uav_learning.identification.fitting.solver import Estimate, Prior, solve
from uav_learning.identification.record import Record

PRIOR_S = Prior(0.0, 0.1)
MODEL_ERROR = 0.1  # an estimator's lead changes with the frequency


def fit_position_lead(record: Record, grid: Grid, band: InBand | None) -> Estimate | None:
    """A position that leads by a time changes by the velocity plus that time's acceleration."""
    if not (band and record.position_m):
        return None
    times_s, positions_m = record.position_m
    level_m = np.column_stack([np.interp(grid.times_s, times_s, x) for x in positions_m.T[:2]])
    velocity_mps = grid.velocity_mps[:, :2]
    excess_mps, acceleration_mps2 = derivative(level_m) - velocity_mps, derivative(velocity_mps)
    solution = solve(
        lambda values: (excess_mps, acceleration_mps2 * values["lead_s"]), {"lead_s": PRIOR_S}, band
    )
    return None if solution.implausible else solution.estimates["lead_s"].widened(MODEL_ERROR)
