"""Whether a flight tells the drag, and how well."""

from typing import NamedTuple

import numpy as np

from uav_learning.identification import allowances
from uav_learning.identification.fitting.criteria import InBand
from uav_learning.identification.fitting.grid import Grid
from uav_learning.identification.fitting.solver import Check, Estimate, misfit
from uav_learning.identification.fitting.windows import FEWEST_WINDOWS, WINDOW_STEPS, Windows
from uav_learning.identification.model.priors import QUADRATIC, THRUST
from uav_learning.identification.response import Response

BAND_HZ = (0.1, 0.7)  # at which a pilot flies to and fro
LEAST_SPEED_CHANGE_MPS = 0.5  # any slower, and it is gusts that move the vehicle
LEAST_EXPLAINED = 0.3  # less than for the other fits, as gusts make much of the level force
VELOCITY_ERROR_MPS = 0.3  # a GPS estimate's wander, which makes drag look smaller than it is


class Drag(NamedTuple):
    """None stands for what the log cannot tell."""

    whole_per_s: Estimate | None  # at the speeds flown, with any quadratic part
    level_per_s: Estimate | None
    vertical_per_s: Estimate | None
    quadratic_per_m: Estimate | None = None
    check: Check | None = None
    misfit: str | None = None


def travelling(grid: Grid) -> InBand | None:
    """The band and the windows in which the vehicle flies to and fro, if there are enough."""
    windows = Windows.over(grid, 2 * WINDOW_STEPS)
    changes_mps = windows.spreads(grid.velocity_mps[:, :2])
    is_telling = windows.hold(grid.navigating) & (changes_mps > LEAST_SPEED_CHANGE_MPS)
    if is_telling.sum() < FEWEST_WINDOWS:
        return None
    return InBand(windows.where(is_telling), BAND_HZ)


def judge_drag(response: Response, band: InBand | None) -> Drag:
    vertical = _vertical_per_s(response)
    if not band:
        return Drag(None, None, vertical)
    motion = response.motion
    check = motion.check(band, columns=2)
    if cause := misfit(motion, check, LEAST_EXPLAINED):
        return Drag(None, None, vertical, check=check, misfit=cause)
    changes_mps = band.windows.spreads(response.vehicle.grid.velocity_mps[:, :2])
    shrinkage = VELOCITY_ERROR_MPS**2 / np.mean(changes_mps**2)
    whole = allowances.DRAG.reported(motion.estimates["drag_per_s"].widened(shrinkage))

    # Only a wide range of airspeeds sets a quadratic part apart.
    apart = response.quadratic_motion.estimates
    quadratic = allowances.DRAG.reported(apart[QUADRATIC])
    if not (whole and quadratic and quadratic.low) or response.quadratic_motion.implausible:
        return Drag(whole, whole, vertical, check=check)
    level, vertical = (
        allowances.DRAG.added(apart[name]) for name in ("drag_per_s", "vertical_drag_per_s")
    )
    return Drag(whole, level, vertical, quadratic, check)


def _vertical_per_s(response: Response) -> Estimate | None:
    """A tilted vehicle feels it in level flight too, so it needs a position fix."""
    motion, has_fix = response.motion, response.vehicle.grid.navigating.mean() > 0.9
    if motion.implausible or not (has_fix and response.passed(THRUST)):
        return None
    return allowances.VERTICAL_DRAG.reported(motion.estimates["vertical_drag_per_s"])
