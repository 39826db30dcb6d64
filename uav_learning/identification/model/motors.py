"""From the autopilot's commands to each rotor's thrust."""

import functools
from typing import NamedTuple

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import Grid, filtered
from uav_learning.identification.fitting.solver import Values
from uav_learning.identification.model.rate_loop import RateLoop
from uav_learning.identification.record import AXES, Record
from uav_learning.vehicles.rotors import bend, unbend

LAG = "motor_lag_s"
Delays = tuple[float, ...]  # of roll, pitch and yaw


class Curve(NamedTuple):
    """A rotor's thrust, as a parabola in its speed. Both are 1 at the flight's mean throttle.

    An airframe's curve is such a parabola too. But its curvature and idle speed are bounded, and
    a flight shows only one mixture of the two: the slope. So that is what is fitted.
    """

    slope: float
    idle_thrust: float
    mean_speed: float
    expo: float  # the autopilot's, between its throttle and the speed that it asks for

    def thrust(self, speeds: Array) -> Array:
        change = speeds / self.mean_speed - 1.0
        return 1.0 + change * (self.slope + (self.slope - 1.0 + self.idle_thrust) * change)

    def at(self, throttle: float) -> float:
        return float(self.thrust(np.array(unbend(throttle, self.expo))))

    def gain_at(self, throttle: float) -> float:
        """The share that a unit of throttle adds to the thrust there."""
        return (self.at(throttle + 1e-4) - self.at(throttle - 1e-4)) / 2e-4 / self.at(throttle)


class Motors:
    def __init__(self, record: Record, grid: Grid) -> None:
        self.loop = RateLoop(record, grid)
        self._expo = record.tuning.thrust_expo
        self._mean_speed = unbend(float(self.loop.throttle.mean()), self._expo)
        self._age = (grid.times_s - grid.times_s.mean())[:, None] / grid.times_s.std()
        self.saturation = np.zeros((len(grid.times_s), len(self.loop.mix)))
        # Most of a fit's trials change neither the delays nor the lag.
        self._speeds = functools.lru_cache(2)(self._speeds_after)

    def saturate(self, values: Values) -> None:
        """Settles what the mixer cut off. It is slow to work out, and hardly changes in a fit."""
        self.saturation = self.loop.saturation(np.array(_delays_s(values)))
        self._speeds.cache_clear()

    def curve(self, values: Values) -> Curve:
        return Curve(values["thrust_slope"], values["idle_thrust"], self._mean_speed, self._expo)

    def thrusts(self, values: Values) -> Array:
        """Each rotor's, over what it gives in hover. They sag with the battery."""
        curve = self.curve(values)
        sag = values["sag"] * self._age + values["sag_bend"] * (self._age**2 - 1.0)
        thrusts = curve.thrust(self._speeds(_delays_s(values), values[LAG]))
        return thrusts * ((1.0 - sag) / curve.at(values["hover_throttle"]))

    def clipped_share(self, axis: str, values: Values) -> float:
        """How much of the torque that was asked for the motors could not give."""
        mix = self.loop.mix[:, AXES.index(axis)]
        asked = self.loop.commands(np.array(_delays_s(values))) @ mix
        return float(np.std(self.saturation @ mix) / np.std(asked))

    def _speeds_after(self, delays_s: Delays, lag_s: float) -> Array:
        commands = self.loop.commands(np.array(delays_s)) + self.saturation
        speeds = np.linspace(0.0, 1.0, 101)
        targets = np.interp(commands, bend(speeds, self._expo), speeds)  # type: ignore[arg-type]
        return filtered(targets, lambda s: 1.0 / (1.0 + s * lag_s))


def _delays_s(values: Values) -> Delays:
    return tuple(values[f"{axis}_delay_s"] for axis in AXES)
