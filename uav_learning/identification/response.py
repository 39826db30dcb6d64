"""Fits the motors' model to thrust and to each axis in turn."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from uav_learning.identification.drag import USUAL_DRAG_PER_S, Airflow
from uav_learning.identification.grid import Grid
from uav_learning.identification.motors import LAG, THRUST, Motors
from uav_learning.identification.record import AXES, Record, period_s
from uav_learning.identification.solver import (
    FEWEST_WINDOWS,
    NORMAL_QUANTILE,
    Estimate,
    Prior,
    Solution,
    Windows,
    solve,
)

WINDOW_STEPS = 256
LOW_HZ, HIGH_HZ = 0.3, 10.0
CHECK_BAND_HZ = (0.7, 4.0)
LEAST_EXPLAINED = 0.6
SLOWEST_RATE_HZ = 19.0
# Smaller setpoints are mostly the autopilot's answer to noise and gusts, which misleads a fit.
LIVELY_RATE_RADPS = 0.2
LIVELY_THROTTLE_SHARE = 0.04
# The dead time between a recorded setpoint and the measured answer, before any flight is seen.
DELAYS_S = {
    "onboard": Prior(0.005, 0.008),
    "sent": Prior(0.03, 0.04),
    "reported": Prior(0.0, 0.03),
}
LAG_PRIOR = Prior(0.04, 0.8, is_ratio=True)
USUAL_GAINS_PER_S = (25.0, 25.0, 5.0)


class Response(NamedTuple):
    motors: Motors  # assuming the values that passed, and the usual ones for the rest
    solutions: dict[str, Solution]  # for thrust and each axis, if the flight exercised it
    motor_lag_s: Estimate | None = None

    def passed(self, channel: str) -> dict[str, Estimate]:
        """Nothing, for a channel that the model does not explain."""
        solution = self.solutions.get(channel)
        return solution.estimates if solution and solution.passes(LEAST_EXPLAINED) else {}


def fit_response(record: Record, grid: Grid, airflow: Airflow) -> Response:
    """Thrust, roll and pitch each tell the motors' lag. The rest is fitted with their consensus."""
    priors = _priors(record, airflow)
    usual = {name: prior.centre for each in priors.values() for name, prior in each.items()}
    motors = Motors(record, grid, airflow, usual | {LAG: LAG_PRIOR.centre})
    if logged_rate_hz(record) < SLOWEST_RATE_HZ:
        return Response(motors, {})

    def fit_each(channels: Iterable[str], lag: Prior) -> Response:
        response = Response(motors, {})
        for channel in channels:
            if solution := _fit(motors, channel, {LAG: lag} | priors[channel]):
                response.solutions[channel] = solution
                if response.passed(channel):
                    motors.assume(solution.values)
        return response

    axes = AXES if record.tuning.rate_gains else ()
    telling = (*axes[:2], THRUST)
    fit_each(telling, LAG_PRIOR)  # each needs the others' values roughly right
    apart = fit_each(telling, LAG_PRIOR)
    passed = [channel for channel in telling if apart.passed(channel)]
    lag = _consensus([apart.passed(channel)[LAG] for channel in passed]) if passed else LAG_PRIOR
    together = fit_each([*passed, *axes[2:]], lag)
    lag_s = Estimate(*(lag.at(side * NORMAL_QUANTILE) for side in (0, -1, 1))) if passed else None
    return Response(motors, apart.solutions | together.solutions, lag_s)


def _fit(motors: Motors, channel: str, priors: dict[str, Prior]) -> Solution | None:
    """None if the flight does not exercise this channel."""
    if channel == THRUST:
        setpoint = motors.loop.throttle
        least = LIVELY_THROTTLE_SHARE * setpoint.mean()
    else:
        setpoint, least = motors.grid.setpoint[:, [AXES.index(channel)]], LIVELY_RATE_RADPS
    windows = Windows.over(motors.grid, WINDOW_STEPS, LOW_HZ, _highest_hz(motors.record))
    windows = windows.where(setpoint[windows.rows].std(axis=(1, 2)) > least)
    if len(windows.rows) < FEWEST_WINDOWS:
        return None
    return solve(
        lambda values: motors.signals(channel, motors.assumed | values),
        priors,
        windows,
        CHECK_BAND_HZ,
        instrument=None if channel == THRUST else setpoint,
    )


def logged_rate_hz(record: Record) -> float:
    return 1.0 / max(period_s(record.setpoint), period_s(record.rates_radps))


def _consensus(estimates: list[Estimate]) -> Prior:
    """Their weighted mean, less certain if they disagree by more than their intervals allow."""
    values, _, highs = np.log(estimates).T
    weights = (NORMAL_QUANTILE / (highs - values)) ** 2
    mean = np.average(values, weights=weights)
    disagreement = weights @ (values - mean) ** 2 / max(len(values) - 1, 1)
    return Prior(np.exp(mean), np.sqrt(max(disagreement, 1.0) / weights.sum()), is_ratio=True)


def _highest_hz(record: Record) -> float:
    """Steps in a signal that was only sampled are aliased well below half its rate."""
    return min(HIGH_HZ, logged_rate_hz(record) / (5.0 if record.origin == "sent" else 8.0))


def _priors(record: Record, airflow: Airflow) -> dict[str, dict[str, Prior]]:
    drag_per_s = airflow.drag_per_s.value if airflow.drag_per_s else USUAL_DRAG_PER_S
    delay = DELAYS_S[record.origin]
    priors = {
        THRUST: {
            "thrust_slope": Prior(1.4, 0.3, is_ratio=True),
            "idle_thrust": Prior(0.1, 0.15),
            "vertical_drag_per_s": Prior(drag_per_s, 0.5),
            # Without an accelerometer, thrust is seen through a velocity of unknown age.
            "thrust_delay_s": delay if record.specific_force_mps2 else Prior(delay.centre, 0.05),
        }
    }
    p_gains = record.tuning.rate_gains.p if record.tuning.rate_gains else (0.15, 0.15, 0.2)
    for axis, p_gain, gain_per_s in zip(AXES, p_gains, USUAL_GAINS_PER_S, strict=True):
        priors[axis] = {
            f"{axis}_authority_radps2": Prior(gain_per_s / p_gain, 1.0, is_ratio=True),
            f"{axis}_delay_s": delay,
            f"{axis}_damping_per_s": Prior(0.0, 1.5),
        }
    # Air that crosses the rotors tips them back, in rad/s² for each m/s.
    priors["roll"]["roll_flapping"] = priors["pitch"]["pitch_flapping"] = Prior(0.0, 3.0)
    # Rotors that speed up kick the body round before their drag does.
    priors["yaw"]["yaw_lead_s"] = Prior(0.05, 0.12)
    return priors
