"""How far the estimate's position runs ahead of the truth, as when a sensor's delay is misjudged.

The estimate's velocity and attitude bend to agree with its position, so only the IMU can tell.
"""

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.allowances import POSITION_LEAD
from uav_learning.identification.fitting.criteria import InBand
from uav_learning.identification.fitting.grid import STEP_S, Grid, derivative, filtered
from uav_learning.identification.fitting.solver import Estimate, Prior, Values, solve
from uav_learning.identification.record import Record

PRIORS = {"lead_s": Prior(0.0, 0.1), "scale": Prior(1.0, 0.05), "heading_rad": Prior(0.0, 0.05)}
GYRO_MEMORY_S = 20.0  # over longer times, the estimate's attitude is the better


def fit_position_lead(record: Record, grid: Grid, band: InBand) -> Estimate | None:
    """A position that leads by a time accelerates as the vehicle does, plus that time's jerk."""
    if not record.position_m or grid.specific_force_mps2 is None:
        return None
    times_s, positions_m = record.position_m
    level_m = np.column_stack([np.interp(grid.times_s, times_s, x) for x in positions_m.T[:2]])
    shown_mps2 = derivative(derivative(level_m))
    force_mps2 = grid.attitude.apply(grid.specific_force_mps2)
    felt_mps2 = (force_mps2 + np.cross(_attitude_error_rad(grid), force_mps2))[:, :2]
    jerk_mps3, sideways_mps2 = derivative(felt_mps2), felt_mps2[:, ::-1] * (-1.0, 1.0)

    def model(values: Values) -> tuple[Array, Array]:
        turned_mps2 = felt_mps2 * values["scale"] + sideways_mps2 * values["heading_rad"]
        return shown_mps2, turned_mps2 + jerk_mps3 * values["lead_s"]

    solution = solve(model, PRIORS, band)
    return None if solution.implausible else POSITION_LEAD.reported(solution.estimates["lead_s"])


def _attitude_error_rad(grid: Grid) -> Array:
    """The turn that the gyro felt and the estimate did not make, in the world's frame."""
    missed_radps = np.zeros_like(grid.rates_radps)
    for stretch in grid.stretches:
        attitude, rates_radps = grid.attitude[stretch], grid.rates_radps[stretch]
        made_rad = (attitude[2:] * attitude[:-2].inv()).as_rotvec()
        felt_radps = attitude.apply(rates_radps)[1:-1]
        missed_radps[stretch][1:-1] = felt_radps - made_rad / (2.0 * STEP_S)
    # An integral that forgets both ways in time, and so keeps the phase.
    return filtered(
        missed_radps - missed_radps.mean(axis=0), lambda s: s / (s**2 - GYRO_MEMORY_S**-2)
    )
