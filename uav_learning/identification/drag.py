"""Whether a flight tells the drag, and how well."""

import numpy as np

from uav_learning.identification.fitting.criteria import InBand
from uav_learning.identification.fitting.grid import Grid
from uav_learning.identification.fitting.solver import Check, Estimate, misfit
from uav_learning.identification.fitting.windows import FEWEST_WINDOWS, Windows
from uav_learning.identification.response import Response

WINDOW_STEPS = 512
CHECK_BAND_HZ = (0.1, 0.7)
LEAST_SPEED_CHANGE_MPS = 0.5  # any slower, and it is gusts that move the vehicle
LEAST_DRAG_EXPLAINED = 0.3
VELOCITY_ERROR_MPS = 0.3  # a wandering estimate makes drag look smaller than it is


def travelling(grid: Grid) -> InBand | None:
    """The band and the windows in which the vehicle flies to and fro, if there are enough."""
    windows = Windows.over(grid, WINDOW_STEPS)
    changes_mps = windows.spreads(grid.velocity_mps[:, :2])
    is_telling = windows.hold(grid.navigating) & (changes_mps > LEAST_SPEED_CHANGE_MPS)
    if is_telling.sum() < FEWEST_WINDOWS:
        return None
    return InBand(windows.where(is_telling), CHECK_BAND_HZ)


def checked_drag(response: Response, band: InBand | None) -> tuple[Estimate | None, Check | None]:
    """As if all of it grew in step with the speed."""
    if not band:
        return None, None
    motion = response.motion
    check = motion.check(band, columns=2)
    if misfit(motion, check, LEAST_DRAG_EXPLAINED):
        return None, check
    changes_mps = band.windows.spreads(response.vehicle.grid.velocity_mps[:, :2])
    shrinkage = VELOCITY_ERROR_MPS**2 / np.mean(changes_mps**2)
    return motion.estimates["drag_per_s"].widened(shrinkage), check
