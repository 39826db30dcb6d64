"""The parts of a flight that can tell the hover throttle, and how it changes over them."""

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.identification.fitting.windows import FEWEST_WINDOWS, Windows
from uav_learning.identification.model.vehicle import Vehicle
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

WINDOW_STEPS = 200  # shorter than usual, so that a brief or broken flight still has enough
# Faster air changes what the rotors give, and stronger manoeuvres lean on the thrust curve.
CALM_SPEED_MPS = 7.0
CALM_LIFT_MPS2 = Range(0.6 * GRAVITY_MPS2, 2.0 * GRAVITY_MPS2)
CALM_THRUST_SPREAD = 0.3  # between the rotors
CALM_SATURATION = 0.01  # of full throttle, that the mixer cut off
STRAY_SHARE = 0.3  # a window whose hover throttle is this far from the median is not free flight
MOST_STRAYS = 0.3  # with a greater share of those, nor is the rest to be trusted
NOT_FREE = (
    "cannot tell the hover throttle: the vehicle's lift does not follow its throttle. "
    "Was it held, tethered, on the ground or damaged, or only hovering in strong gusts?"
)


def calm_flight(vehicle: Vehicle) -> Windows:
    grid, motors = vehicle.grid, vehicle.motors
    windows, thrusts = Windows.over(grid, WINDOW_STEPS), motors.thrusts(vehicle.assumed)
    speed_mps, force_mps2, thrust, spread, clipped = map(
        windows.means,
        (
            np.linalg.norm(grid.velocity_mps, axis=1),
            vehicle.thrust(vehicle.assumed)[0][:, 0],
            thrusts.mean(axis=1),
            thrusts.std(axis=1),
            np.abs(motors.saturation).mean(axis=1),
        ),
    )
    windows = windows.where(
        (np.clip(force_mps2, *CALM_LIFT_MPS2) == force_mps2)
        & (speed_mps < CALM_SPEED_MPS)
        & (spread < CALM_THRUST_SPREAD * thrust)
        & (clipped < CALM_SATURATION)
    )
    if len(windows) < FEWEST_WINDOWS:
        raise InputError(
            "cannot tell the hover throttle: too little of the flight is calm, under "
            f"{CALM_SPEED_MPS:g} m/s with the rotors sharing the weight evenly. Hover for 10 s"
        )
    return windows


def free_flight(vehicle: Vehicle) -> Windows:
    """Calm, and with about the lift that the assumed values lead one to expect."""
    windows = calm_flight(vehicle)
    throttles = _throttles(vehicle, windows)
    is_stray = np.abs(throttles / np.median(throttles) - 1.0) > STRAY_SHARE
    if is_stray.mean() > MOST_STRAYS:
        raise InputError(NOT_FREE)
    return windows.where(~is_stray)


def hover_span(vehicle: Vehicle, windows: Windows) -> Range:
    """The lowest and the highest hover throttle, as the battery sags."""
    means = np.bincount(windows.blocks, _throttles(vehicle, windows)) / np.bincount(windows.blocks)
    return Range(float(means.min()), float(means.max()))


def _throttles(vehicle: Vehicle, windows: Windows) -> Array:
    """The hover throttle, as each window alone has it."""
    values = vehicle.assumed | {"sag": 0.0, "sag_bend": 0.0}
    missed_mps2, lift_mps2 = np.subtract(*vehicle.thrust(values)), vehicle.lift_mps2(values)
    strength = 1.0 + windows.means(missed_mps2[:, 0]) / windows.means(lift_mps2[:, 0])
    hover = values["hover_throttle"]
    exponent = vehicle.motors.curve(values).exponent(hover)
    return hover * np.maximum(strength, 0.1) ** (-1.0 / exponent)
