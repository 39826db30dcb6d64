"""What the autopilot asked of its motors, worked out where the log does not say."""

from collections.abc import Callable

import numpy as np

from uav_learning.autopilots.catalogue import MULTIROTOR_FIRMWARES
from uav_learning.autopilots.mixer import autopilot_mix, desaturate
from uav_learning.autopilots.rate_loop import RateGains
from uav_learning.flight.network import Array
from uav_learning.identification.grid import STEP_S, Grid, derivative, filtered
from uav_learning.identification.record import Record
from uav_learning.maths import Vec3
from uav_learning.simulation.plants import RATE_LOOP_PERIOD_S
from uav_learning.vehicles.rotors import allocation, x_frame

# The real integrator is not seen, so the one here forgets, and small errors do not pile up.
LEAK_PER_S = 0.15


class RateLoop:
    """The simulator's rate loop and mixer, on whole signals. Any frame is taken for a quad X."""

    def __init__(self, record: Record, grid: Grid) -> None:
        levers_m = [rotor.torque_per_newton_m(0.1) for rotor in x_frame(1.0)]
        self._shares = autopilot_mix(
            allocation(levers_m), MULTIROTOR_FIRMWARES[record.tuning.autopilot]
        )
        self.mix = np.array(self._shares)
        self.throttle = np.clip(grid.setpoint[:, 3:], 0.0, 1.0)
        self._boost = None
        if (
            record.tuning.autopilot == "ardupilot" and record.origin != "onboard"
        ):  # it raises the throttle when tilted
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
        for row in np.flatnonzero(((commands < 0.0) | (commands > 1.0)).any(axis=1)):
            limited = desaturate(throttle[row, 0], Vec3(*torque[row].tolist()), self._shares)
            changes[row] = limited - commands[row]
        return changes

    def _collective(self, delays_s: Array) -> Array:
        if self._boost is None:
            return self.throttle
        return self.throttle * filtered(self._boost, lambda s: np.exp(s * delays_s[:2].mean()))

    def _torque(self, delays_s: Array) -> Array:
        if self._feedback is None:
            return self._fixed
        torque = self._fixed - filtered(self._feedback, lambda s: np.exp(s * delays_s))
        return torque - torque.mean(axis=0)


def _both_paths(record: Record, gains: RateGains, grid: Grid) -> tuple[Array, Array]:
    """The torque that follows from the setpoint, and what the measured rates take from it."""
    firmware = MULTIROTOR_FIRMWARES[record.tuning.autopilot].loop
    p, i, d, feed_forward = map(np.array, (gains.p, gains.i, gains.d, gains.feed_forward))
    gyro = _low_pass(firmware.gyro_cutoff_hz)
    output = _low_pass(np.array([np.inf, np.inf, firmware.yaw_torque_cutoff_hz]))

    def on_error(s: Array) -> Array:
        integral = s / (s + LEAK_PER_S) ** 2
        return (p + i * integral) * (1.0 + firmware.attitude_gain_per_s * integral)

    def on_change(s: Array) -> Array:  # a difference is half a step older than a derivative
        return d * _low_pass(firmware.derivative_cutoff_hz)(s) * np.exp(-s * RATE_LOOP_PERIOD_S / 2)

    target_radps = grid.setpoint[:, :3]
    if firmware.acceleration_limit_radps2 is not None:
        target_radps = _ramped(target_radps, np.array(firmware.acceleration_limit_radps2) * STEP_S)
    return (
        filtered(target_radps, lambda s: (on_error(s) + feed_forward) * output(s)),
        filtered(grid.rates_radps, lambda s: on_error(s) * gyro(s) * output(s))
        + filtered(derivative(grid.rates_radps), lambda s: on_change(s) * gyro(s) * output(s)),
    )


def _low_pass(cutoff_hz: float | Array) -> Callable[[Array], Array]:
    kept = np.exp(-2 * np.pi * cutoff_hz * RATE_LOOP_PERIOD_S)
    return lambda s: (1.0 - kept) / (1.0 - kept * np.exp(-s * RATE_LOOP_PERIOD_S))


def _ramped(setpoints: Array, largest_step: Array) -> Array:
    targets = setpoints.copy()
    for row in range(1, len(targets)):
        before = targets[row - 1]
        targets[row] = np.clip(targets[row], before - largest_step, before + largest_step)
    return targets
