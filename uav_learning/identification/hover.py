"""The throttle that holds the vehicle up."""

from typing import NamedTuple

import numpy as np

from uav_learning.errors import InputError
from uav_learning.flight.network import Array
from uav_learning.identification.motors import THRUST, Motors, Values
from uav_learning.identification.response import Response
from uav_learning.identification.solver import FEWEST_WINDOWS, Estimate, Windows, interval_of_mean
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

WINDOW_STEPS = 200
# Faster air changes what the rotors give, and stronger manoeuvres lean on the thrust curve.
CALM_SPEED_MPS = 7.0
CALM_LIFT_MPS2 = Range(0.6 * GRAVITY_MPS2, 1.5 * GRAVITY_MPS2)
CALM_THRUST_SPREAD = 0.3  # between the rotors
CALM_SATURATION = 0.01
STRAY_SHARE = 0.3  # a window this far from the median is not free flight
MOST_STRAYS = 0.3
MODEL_ERROR = 0.005
# The ranges of what the hover throttle depends on, where the flight does not tell them.
UNTOLD = {"thrust_slope": (0.8, 2.0), "idle_thrust": (0.0, 0.3), "vertical_drag_per_s": (0.0, 1.0)}


class Hover(NamedTuple):
    throttle: Estimate  # the mean over the flight
    span: Range  # the lowest and highest during it, as a battery sags
    slope_mps2: Estimate | None  # the acceleration for each unit of throttle


def fit_hover(response: Response) -> Hover:
    motors, told = response.motors, response.passed(THRUST)
    every = Windows.over(motors.grid, WINDOW_STEPS, 0.0, 0.0)
    windows = _in_free_flight(response, every.where(_is_calm(motors, every)))

    def over_flight(by_window: Array) -> float:
        return float(np.interp(every.rows[:, 0], windows.rows[:, 0], by_window).mean())

    throttles = _throttles(motors, motors.assumed, windows)
    mean = over_flight(throttles)
    means = np.bincount(windows.blocks, throttles) / np.bincount(windows.blocks)
    # A steady drift is a change in the hover throttle, and no doubt about its mean.
    order = np.arange(len(means)) - (len(means) - 1) / 2
    drift = order * (order @ means) / (order @ order)
    throttle = interval_of_mean(means - drift - means.mean() + mean).widened(MODEL_ERROR)
    for name, ends in UNTOLD.items():
        others = [motors.assumed | {name: end} for end in (told[name][1:] if told else ends)]
        shifts = [over_flight(_throttles(motors, other, windows)) - mean for other in others]
        throttle = throttle.widened(amount=float(np.abs(shifts).max()))

    at_hover = over_flight(_at_hover(motors, motors.assumed, windows))
    curve = motors.curve(motors.assumed)
    per_slope_mps2 = GRAVITY_MPS2 * curve.per_throttle(at_hover) / at_hover / curve.slope
    slope_mps2 = told["thrust_slope"].scaled(per_slope_mps2) if told else None
    return Hover(throttle, Range(float(means.min()), float(means.max())), slope_mps2)


def _is_calm(motors: Motors, windows: Windows) -> Array:
    speed_mps, lift_mps2, spread, clipped = (
        windows.means(signal)
        for signal in (
            np.linalg.norm(motors.grid.velocity_mps, axis=1),
            motors.lift_mps2(motors.assumed),
            motors.thrusts(motors.assumed).std(axis=1),
            np.abs(motors.saturation).mean(axis=1),
        )
    )
    is_level = np.clip(lift_mps2, *CALM_LIFT_MPS2) == lift_mps2
    return (
        is_level
        & (speed_mps < CALM_SPEED_MPS)
        & (spread < CALM_THRUST_SPREAD)
        & (clipped < CALM_SATURATION)
    )


def _in_free_flight(response: Response, windows: Windows) -> Windows:
    if len(windows.rows) < FEWEST_WINDOWS:
        raise InputError(
            "cannot tell the hover throttle: too little of the flight is calm, under "
            f"{CALM_SPEED_MPS:g} m/s with the rotors sharing the weight evenly. Hover for 10 s"
        )
    throttles = _throttles(response.motors, response.motors.assumed, windows)
    is_stray = np.abs(throttles / np.median(throttles) - 1.0) > STRAY_SHARE
    thrust = response.solutions.get(THRUST)
    if is_stray.mean() > MOST_STRAYS or (thrust and thrust.check.explained < 0.0):
        raise InputError(
            "cannot tell the hover throttle: the vehicle's lift does not follow its throttle. "
            "Was it held, tethered, on the ground or damaged?"
        )
    return windows.where(~is_stray)


def _at_hover(motors: Motors, values: Values, windows: Windows) -> Array:
    """The thrust that would just carry the weight, as each window has it."""
    signals = motors.thrusts(values).mean(axis=1), motors.lift_mps2(values)
    thrust, lift = (windows.means(signal) for signal in signals)
    return thrust * GRAVITY_MPS2 / np.maximum(lift, 1.0)


def _throttles(motors: Motors, values: Values, windows: Windows) -> Array:
    return np.array([*map(motors.curve(values).throttle, _at_hover(motors, values, windows))])
