"""Drag, from the force in the rotors' plane: thrust has no part in it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from uav_learning.flight.network import Array
from uav_learning.identification.grid import Grid, derivative, filtered
from uav_learning.identification.solver import (
    FEWEST_WINDOWS,
    Check,
    Estimate,
    Prior,
    Windows,
    solve,
)
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

WINDOW_STEPS = 512
BAND_HZ = (0.1, 2.0)
CHECK_BAND_HZ = (0.1, 0.7)
GUST_STEPS = 150
USUAL_DRAG_PER_S = 0.2
LEAST_DRAG_PER_S = 0.05  # any less shows nothing of the wind
# Slower than this, the vehicle moves because gusts push it, and drag would come out backwards.
LEAST_SPEED_CHANGE_MPS = 0.5
LEAST_EXPLAINED = 0.3
MODEL_ERROR = 0.04
VELOCITY_ERROR_MPS = 0.3  # a wandering estimate, or gusts, make drag look smaller than it is
PRIORS = {
    "drag_per_s": Prior(USUAL_DRAG_PER_S, 1.0),
    "velocity_delay_s": Prior(0.0, 0.05),
    "tilt_bias_x": Prior(0.0, 0.05),
    "tilt_bias_y": Prior(0.0, 0.05),
}
UP = np.array([0.0, 0.0, 1.0])


class Airflow(NamedTuple):
    """What the fit of thrust needs too. The arrays are in the body frame."""

    drag_per_s: Estimate | None
    check: Check | None
    specific_force_mps2: Array
    air_mps: Array


def fit_drag(grid: Grid) -> Airflow:
    to_body = grid.attitude.inv()
    axis = grid.attitude.apply(UP)
    felt_mps2 = derivative(grid.velocity_mps) + UP * GRAVITY_MPS2
    accelerometer_mps2 = _without_bias(grid, felt_mps2)

    def motion(delay_s: float) -> tuple[Array, Array]:
        """Force and velocity. A late velocity looks like drag, unless it is moved back."""
        if accelerometer_mps2 is not None:
            return accelerometer_mps2, to_body.apply(grid.velocity_mps)
        force, velocity = np.hsplit(
            filtered(np.hstack([felt_mps2, grid.velocity_mps]), lambda s: np.exp(s * delay_s)), 2
        )
        return to_body.apply(force), to_body.apply(velocity)

    def across(body: Array) -> Array:
        """The part in the rotors' plane, as east and north, where a steady wind is steady."""
        return grid.attitude.apply(body * (1.0 - UP))[:, :2]

    def wind_mps(drag_per_s: float, force_mps2: Array, velocity_mps: Array) -> Array:
        """The level wind that would explain the force, at each step."""
        seen_mps = across(velocity_mps + force_mps2 / max(drag_per_s, LEAST_DRAG_PER_S))
        hidden_mps = axis[:, :2] * np.sum(axis[:, :2] * seen_mps, axis=1, keepdims=True)
        return np.pad(seen_mps + hidden_mps / axis[:, 2:] ** 2, [(0, 0), (0, 1)])

    def model(values: dict[str, float]) -> tuple[Array, Array]:
        force_mps2, velocity_mps = motion(values["velocity_delay_s"])
        leak_mps2 = force_mps2[:, 2:] * [values["tilt_bias_x"], values["tilt_bias_y"], 0.0]
        force_mps2 = force_mps2 - leak_mps2
        steady_mps = wind_mps(values["drag_per_s"], force_mps2, velocity_mps).mean(axis=0)
        air_mps = velocity_mps - to_body.apply(steady_mps)
        return across(force_mps2), across(air_mps) * -values["drag_per_s"]

    windows = Windows.over(grid, WINDOW_STEPS, *BAND_HZ)
    changes_mps = np.linalg.norm(grid.velocity_mps[windows.rows, :2].std(axis=1), axis=1)
    is_telling = grid.navigating[windows.rows].all(axis=1) & (changes_mps > LEAST_SPEED_CHANGE_MPS)
    windows = windows.where(is_telling)
    drag, check, delay_s = None, None, 0.0
    if len(windows.rows) >= FEWEST_WINDOWS:
        solution = solve(model, PRIORS, windows, CHECK_BAND_HZ)
        check = solution.check
        drag, delay_s = solution.estimates["drag_per_s"], solution.values["velocity_delay_s"]
        drag = drag.widened(
            MODEL_ERROR + VELOCITY_ERROR_MPS**2 / np.mean(changes_mps[is_telling] ** 2)
        )
        if not (solution.passes(LEAST_EXPLAINED) and drag.is_within(0.5)):
            drag = None
    force_mps2, velocity_mps = motion(delay_s)
    gusts_mps = wind_mps(drag.value if drag else USUAL_DRAG_PER_S, force_mps2, velocity_mps)
    air_mps = velocity_mps - to_body.apply(uniform_filter1d(gusts_mps, GUST_STEPS, axis=0))
    return Airflow(drag, check, force_mps2, air_mps)


def _without_bias(grid: Grid, felt_mps2: Array) -> Array | None:
    """The accelerometer, made to agree on average with the climb: its bias would shift hover."""
    if grid.specific_force_mps2 is None:
        return None
    inside = Windows.over(grid, 100, 0.0, 0.0).rows
    excess_mps2 = (grid.attitude.apply(grid.specific_force_mps2) - felt_mps2)[inside, 2]
    return grid.specific_force_mps2 - UP * excess_mps2.mean()
