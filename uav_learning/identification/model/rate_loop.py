"""What the autopilot asked of its motors, worked out where the log does not say."""

import itertools
import math

import numpy as np

from uav_learning.autopilots.rate_loop import Paths, RateGains
from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import STEP_S, Grid, derivative, filtered
from uav_learning.identification.record import Record
from uav_learning.maths import Vec3
from uav_learning.vehicles.rotors import Rotor, allocation

# The real integrator is not seen, so the one here ignores what is slower than this, and small
# errors do not pile up. It looks both ways in time, which leaves the phase as it is.
LEAK_PER_S = 0.15


class LoggedLoop:
    """The simulator's rate loop and mixer, on whole signals."""

    def __init__(self, record: Record, grid: Grid) -> None:
        levers_m = [Rotor(*place).torque_per_newton_m(0.1) for place in record.build.rotors]
        self._firmware = record.firmware
        self._parameters = record.tuning.parameters
        self._shares = self._firmware.mix(allocation(levers_m))
        self.mix = np.array(self._shares)
        self.throttle = np.clip(grid.setpoint[:, 3:], 0.0, 1.0)
        self._throttle_lag_s = record.throttle_cutoff_hz and 1.0 / (
            math.tau * record.throttle_cutoff_hz
        )
        self._boost = None  # its own log has the throttle that it has already raised for the tilt
        if record.tuning.autopilot == "ardupilot" and record.origin != "onboard":
            self._boost = 1.0 / grid.attitude.as_matrix()[:, 2, 2:]
        self._fixed = np.zeros_like(grid.rates_radps) if grid.torque is None else grid.torque
        self._feedback = None
        if grid.torque is None and record.tuning.rate_gains:
            self._fixed, self._feedback = _both_paths(record, record.tuning.rate_gains, grid)

    def commands(self, delays_s: Array) -> Array:
        """Each motor's, unlimited, at the time of the setpoint that took `delays_s` to arrive."""
        return self._collective(delays_s) + self._torque(delays_s) @ self.mix.T

    def saturation(self, delays_s: Array) -> Array:
        """What the mixer adds to `commands`, to keep them between 0 and 1."""
        torque, commands = self._torque(delays_s), self.commands(delays_s)
        throttle, changes = self._collective(delays_s), np.zeros_like(commands)
        hover = float(throttle.mean())
        for row in np.flatnonzero(((commands < 0.0) | (commands > 1.0)).any(axis=1)):
            limited = self._firmware.motor_commands(
                throttle[row, 0], Vec3(*torque[row].tolist()), self._shares, hover, self._parameters
            )
            changes[row] = limited - commands[row]
        return changes

    def _collective(self, delays_s: Array) -> Array:
        throttle = self.throttle
        if self._boost is not None:
            throttle = throttle * filtered(self._boost, lambda s: np.exp(s * delays_s[:2].mean()))
        if self._throttle_lag_s:
            throttle = filtered(throttle, lambda s: 1.0 / (1.0 + s * self._throttle_lag_s))
        return throttle

    def _torque(self, delays_s: Array) -> Array:
        if self._feedback is None:
            return self._fixed
        torque = self._fixed - filtered(self._feedback, lambda s: np.exp(s * delays_s))
        return torque - torque.mean(axis=0)


def _both_paths(record: Record, gains: RateGains, grid: Grid) -> tuple[Array, Array]:
    """The torque that follows from the setpoint, and what the measured rates take from it."""
    loop = record.firmware.loop(gains, record.tuning.parameters)

    def paths(s: Array) -> Paths:
        return loop.paths(s, integral=s / (s**2 - LEAK_PER_S**2))

    targets = [Vec3(*row) for row in grid.setpoint[:, :3].tolist()]
    if record.origin == "sent":  # the autopilot logs and reports them already ramped
        targets = [*itertools.accumulate(targets, lambda last, new: loop.ramped(last, new, STEP_S))]
    return (
        filtered(np.array(targets), lambda s: paths(s).setpoint),
        filtered(grid.rates_radps, lambda s: paths(s).rates)
        + filtered(derivative(grid.rates_radps), lambda s: paths(s).acceleration),
    )
