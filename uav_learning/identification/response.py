"""Fits each of the vehicle's equations in turn, with what the others have found."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from uav_learning.errors import InputError
from uav_learning.identification import hover
from uav_learning.identification.fitting.criteria import InBand, Innovations
from uav_learning.identification.fitting.grid import Grid
from uav_learning.identification.fitting.solver import (
    NORMAL_QUANTILE,
    Check,
    Estimate,
    Prior,
    Solution,
    misfit,
    solve,
)
from uav_learning.identification.fitting.windows import FEWEST_WINDOWS, Windows
from uav_learning.identification.model.motors import LAG
from uav_learning.identification.model.priors import (
    DRAG,
    MOTOR_LAG_S,
    QUADRATIC,
    QUADRATIC_PER_M,
    THRUST,
    priors_for,
)
from uav_learning.identification.model.vehicle import Vehicle
from uav_learning.identification.record import AXES, Record, period_s

FIT_BAND_HZ = (0.3, 10.0)  # gusts rule below it, and vibration above
CHECK_BAND_HZ = (0.7, 4.0)  # where a pilot's flicks and the calibration flight have their power
LEAST_EXPLAINED = 0.6  # of the variance in that band, in flight that the fit was not given
# Smaller changes are mostly the autopilot's answer to noise and gusts, which misleads a fit.
LIVELY_SPEED_MPS = 0.4
LIVELY_RATE_RADPS = 0.1
LIVELY_THROTTLE_SHARE = 0.03


class Channel(NamedTuple):
    """The fit of thrust, or of one axis."""

    solution: Solution
    check: Check

    @property
    def misfit(self) -> str | None:
        return misfit(self.solution, self.check, LEAST_EXPLAINED)

    @property
    def passes(self) -> bool:
        return not self.misfit


class Response(NamedTuple):
    vehicle: Vehicle  # assuming the motion's values, those of channels that pass, and usual ones
    free_flight: Windows
    motion: Solution  # of the forces over it: hover throttle, drag and wind
    quadratic_motion: Solution  # the same, if some drag may grow as the square of the speed
    channels: dict[str, Channel]  # those that the flight exercised
    motor_lag_s: Estimate | None

    def passed(self, name: str) -> dict[str, Estimate]:
        """Nothing, for a channel that the model does not explain."""
        channel = self.channels.get(name)
        return channel.solution.estimates if channel and channel.passes else {}


def fit_response(record: Record, grid: Grid) -> Response:
    """Forces and channels are fitted in turn, twice, as each needs the others roughly right.

    Thrust, roll and pitch each tell the motors' lag. A last pass holds them, and yaw, to their
    consensus.
    """
    priors = priors_for(record, grid)
    usual = {name: prior.centre for each in priors.values() for name, prior in each.items()}
    vehicle = Vehicle(record, grid, usual | {LAG: MOTOR_LAG_S.centre})

    def fit_each(names: Iterable[str], lag: Prior) -> dict[str, Channel]:
        channels = {}
        for name in names:
            if channel := _fit(vehicle, name, {LAG: lag} | priors[name]):
                channels[name] = channel
                if channel.passes:
                    vehicle.assume(channel.solution.values)
        return channels

    axes = AXES if record.tuning.rate_gains else ()
    telling = (*axes[:2], THRUST)
    vehicle.assume(_fit_motion(vehicle, priors[DRAG], hover.calm_flight(vehicle)).values)
    fit_each(telling, MOTOR_LAG_S)
    free_flight = hover.free_flight(vehicle)
    motion = _fit_motion(vehicle, priors[DRAG], free_flight)
    vehicle.assume(motion.values)
    # The doubt that is left about drag is doubt about the motors' lag too.
    priors[THRUST]["vertical_drag_per_s"] = Prior.of(motion.estimates["vertical_drag_per_s"])
    apart = fit_each(telling, MOTOR_LAG_S)
    if THRUST in apart and apart[THRUST].check.explained < 0.0:
        raise InputError(hover.NOT_FREE)
    lags = {name: each.solution.estimates[LAG] for name, each in apart.items() if each.passes}
    lag = _consensus([*lags.values()]) if lags else MOTOR_LAG_S
    together = fit_each([*lags, *axes[2:]], lag)
    lag_s = Estimate(*(lag.at(side * NORMAL_QUANTILE) for side in (0, -1, 1))) if lags else None
    quadratic = _fit_motion(vehicle, priors[DRAG] | {QUADRATIC: QUADRATIC_PER_M}, free_flight)
    return Response(vehicle, free_flight, motion, quadratic, apart | together, lag_s)


def _fit_motion(vehicle: Vehicle, priors: dict[str, Prior], used: Windows) -> Solution:
    windows = Windows.over(vehicle.grid)
    lively = windows.where(windows.spreads(vehicle.grid.velocity_mps) > LIVELY_SPEED_MPS)
    criterion = Innovations(vehicle.grid, used, lively)
    return solve(lambda values: vehicle.drag(vehicle.assumed | values), priors, criterion)


def _fit(vehicle: Vehicle, name: str, priors: dict[str, Prior]) -> Channel | None:
    """None if the flight does not exercise this channel, or the log is too slow to show it."""
    if name == THRUST:
        equation, setpoint = vehicle.thrust, vehicle.motors.loop.throttle
        least, instrument = LIVELY_THROTTLE_SHARE * setpoint.mean(), None
    else:
        equation = functools.partial(vehicle.turn, name)
        setpoint = vehicle.grid.setpoint[:, [AXES.index(name)]]
        least, instrument = LIVELY_RATE_RADPS, setpoint
    windows = Windows.over(vehicle.grid)
    windows = windows.where(windows.spreads(setpoint) > least)
    if len(windows) < FEWEST_WINDOWS or is_too_slow(vehicle.record):
        return None
    highest_hz = _highest_hz(vehicle.record)
    criterion = InBand(windows, (FIT_BAND_HZ[0], highest_hz), instrument)
    # Seen only from setpoint to rates, slow motors in a weak loop look like quick ones in a
    # strong loop that hears its setpoint later.
    rival = None
    if name in AXES[:2] and vehicle.grid.torque is None:
        rival = {LAG: -2.5, f"{name}_authority_radps2": 0.7, f"{name}_delay_s": 0.5}
    solution = solve(lambda values: equation(vehicle.assumed | values), priors, criterion, rival)
    low_hz, high_hz = CHECK_BAND_HZ
    return Channel(solution, solution.check(InBand(windows, (low_hz, min(high_hz, highest_hz)))))


def logged_rate_hz(record: Record) -> float:
    return 1.0 / max(period_s(record.setpoint), period_s(record.rates_radps))


def is_too_slow(record: Record) -> bool:
    """Running the rate loop again needs about 20 Hz. A log that has its torque needs only 10."""
    return logged_rate_hz(record) < (9.0 if record.torque else 19.0)


def _consensus(estimates: list[Estimate]) -> Prior:
    """Their weighted mean, less certain if they disagree by more than their intervals allow."""
    values, lows, highs = np.transpose(estimates)
    # Not of their logarithms: of quick motors, a flight shows only that the lag is near zero.
    weights = (NORMAL_QUANTILE / (values * np.log(highs / lows) / 2)) ** 2
    mean = np.average(values, weights=weights)
    disagreement = weights @ (values - mean) ** 2 / max(len(values) - 1, 1)
    return Prior(mean, np.sqrt(max(disagreement, 1.0) / weights.sum()), least=MOTOR_LAG_S.least)


def _highest_hz(record: Record) -> float:
    """Steps in a signal that was only sampled are aliased well below half its rate."""
    highest_hz = logged_rate_hz(record) / (5.0 if record.origin == "sent" else 8.0)
    return float(np.clip(highest_hz, 2.5, FIT_BAND_HZ[1]))  # a narrower band shows no lag
