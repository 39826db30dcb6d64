"""From the autopilot's commands to each rotor's thrust."""

import functools
from typing import Any

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import Grid, filtered
from uav_learning.identification.fitting.solver import Values
from uav_learning.identification.model.rate_loop import LoggedLoop
from uav_learning.identification.record import AXES, Record
from uav_learning.vehicles.rotors import ThrustCurve, bend, unbend

LAG = "motor_lag_s"
Delays = tuple[float, ...]  # of roll, pitch and yaw


class Motors:
    def __init__(self, record: Record, grid: Grid) -> None:
        self.loop = LoggedLoop(record, grid)
        self._expo = record.tuning.thrust_expo
        self._mean_speed = unbend(float(self.loop.throttle.mean()), self._expo)
        # Time from the middle of the flight, in standard deviations.
        self._age = (grid.times_s - grid.times_s.mean())[:, None] / grid.times_s.std()
        self.saturation = np.zeros((len(grid.times_s), len(self.loop.mix)))
        # Most of a fit's trials change neither the delays nor the lag.
        self._speeds = functools.lru_cache(2)(self._speeds_after)

    def saturate(self, values: Values) -> None:
        """Settles what the mixer cut off. It is slow to work out, and hardly changes in a fit."""
        self.saturation = self.loop.saturation(np.array(_delays_s(values)))
        self._speeds.cache_clear()

    def curve(self, values: Values) -> ThrustCurve:
        """A flight shows its slope well, and hardly how that divides into curvature and idle.

        So the fit varies the slope, as an exponent of the speed asked for, and the idle speed.
        """
        curve = ThrustCurve(0.0, values["idle_speed"])
        curve = curve.with_exponent(values["thrust_exponent"], self._mean_speed)
        return curve._replace(expo=self._expo)

    def thrusts(self, values: Values) -> Array:
        """Each rotor's, over what it gives in hover. They sag with the battery."""
        curve = self.curve(values)
        sag = values["sag"] * self._age + values["sag_bend"] * (self._age**2 - 1.0)
        speeds: Any = self._speeds(_delays_s(values), values[LAG])
        thrusts = curve._replace(expo=0.0).thrust(speeds)
        return thrusts * ((1.0 - sag) / curve.thrust(values["hover_throttle"]))

    def clipped_share(self, axis: str, values: Values) -> float:
        """How much of the torque that was asked for the motors could not give."""
        mix = self.loop.mix[:, AXES.index(axis)]
        asked = self.loop.commands(np.array(_delays_s(values))) @ mix
        return float(np.std(self.saturation @ mix) / np.std(asked))

    def _speeds_after(self, delays_s: Delays, lag_s: float) -> Array:
        """From 0 at idle to 1: the commands with the autopilot's expo undone, and then lagged."""
        commands = self.loop.commands(np.array(delays_s)) + self.saturation
        speeds = np.linspace(0.0, 1.0, 101)
        targets = np.interp(commands, bend(speeds, self._expo), speeds)  # type: ignore[arg-type]
        return filtered(targets, lambda s: 1.0 / (1.0 + s * lag_s))


def _delays_s(values: Values) -> Delays:
    return tuple(values[f"{axis}_delay_s"] for axis in AXES)
