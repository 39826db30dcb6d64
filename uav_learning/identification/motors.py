"""The model that is fitted: from motor commands to lift, and to the turn about each axis."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from uav_learning.flight.network import Array
from uav_learning.identification.drag import Airflow
from uav_learning.identification.grid import Grid, derivative, filtered
from uav_learning.identification.rate_loop import RateLoop
from uav_learning.identification.record import AXES, Record
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2
from uav_learning.vehicles.rotors import bend, unbend

THRUST, LAG = "thrust", "motor_lag_s"
SAG_STEPS = 1500
Values = dict[str, float]


class Curve(NamedTuple):
    """A rotor's thrust, as a parabola in its speed. Both are 1 at the flight's mean throttle."""

    slope: float
    idle_thrust: float
    mean_speed: float
    expo: float  # the autopilot's, between its throttle and the speed that it asks for

    @property
    def _curvature(self) -> float:
        return self.slope - 1.0 + self.idle_thrust

    def thrust(self, speeds: Array) -> Array:
        change = speeds / self.mean_speed - 1.0
        return 1.0 + change * (self.slope + self._curvature * change)

    def throttle(self, thrust: float) -> float:
        root = max(self.slope**2 + 4 * self._curvature * (thrust - 1.0), 0.0) ** 0.5
        return bend(self.mean_speed * (1.0 + 2 * (thrust - 1.0) / (self.slope + root)), self.expo)

    def per_throttle(self, thrust: float) -> float:
        return 2e-4 / (self.throttle(thrust + 1e-4) - self.throttle(thrust - 1e-4))


class Motors:
    def __init__(self, record: Record, grid: Grid, airflow: Airflow, assumed: Values) -> None:
        self.record, self.grid, self.airflow = record, grid, airflow
        self.loop = RateLoop(record, grid)
        self._accelerations_radps2 = derivative(grid.rates_radps)
        self.assumed: Values = {}
        self.assume(assumed)

    def assume(self, values: Values) -> None:
        """Values for what a fit leaves out. Saturation and sag follow these alone."""
        self.assumed |= values
        self.saturation = self.loop.saturation(_delays_s(self.assumed))
        # A battery sags, and each axis is exercised at its own time. All are fitted to the mean.
        both = [self.lift_mps2(self.assumed), self.thrusts(self.assumed).mean(axis=1)]
        lift_mps2, thrust = np.maximum(uniform_filter1d(both, SAG_STEPS), 0.1)
        self._strength = (lift_mps2 / thrust / np.mean(lift_mps2 / thrust))[:, None]

    def curve(self, values: Values) -> Curve:
        expo = self.record.tuning.thrust_expo
        mean_speed = unbend(float(self.loop.throttle.mean()), expo)
        return Curve(values["thrust_slope"], values["idle_thrust"], mean_speed, expo)

    def thrusts(self, values: Values) -> Array:
        """Each rotor's, in the unit of the curve."""
        curve, speeds = self.curve(values), np.linspace(0.0, 1.0, 101)
        commands = self.loop.commands(_delays_s(values)) + self.saturation
        targets = np.interp(commands, bend(speeds, curve.expo), speeds)  # type: ignore[arg-type]
        return curve.thrust(filtered(targets, lambda s: 1.0 / (1.0 + s * values[LAG])))

    def lift_mps2(self, values: Values) -> Array:
        """What the rotors must have given, for the vehicle to move as it did."""
        drag_mps2 = values["vertical_drag_per_s"] * self.airflow.air_mps[:, 2]
        return self.airflow.specific_force_mps2[:, 2] + drag_mps2

    def clipped_share(self, axis: str) -> float:
        """How much of the torque that was asked for the motors could not give."""
        mix = self.loop.mix[:, AXES.index(axis)]
        asked = self.loop.commands(_delays_s(self.assumed)) @ mix
        return float(np.std(self.saturation @ mix) / np.std(asked))

    def signals(self, channel: str, values: Values) -> tuple[Array, Array]:
        """The measured and the predicted acceleration, along the rotors or about an axis."""
        thrusts, lift_mps2 = self.thrusts(values) * self._strength, self.lift_mps2(values)
        at_hover = thrusts.mean() * GRAVITY_MPS2 / max(lift_mps2.mean(), 1.0)
        if channel == THRUST:
            measured = self.airflow.specific_force_mps2[:, 2]
            push, resistance = thrusts.mean(axis=1) * GRAVITY_MPS2 / at_hover, lift_mps2 - measured
        else:
            axis = AXES.index(channel)
            measured, mix = self._accelerations_radps2[:, axis], self.loop.mix[:, axis]
            torque = thrusts @ mix / (mix @ mix * self.curve(values).per_throttle(at_hover))
            push = torque * values[f"{channel}_authority_radps2"]
            resistance = self.grid.rates_radps[:, axis] * values[f"{channel}_damping_per_s"]
            if channel != "yaw":
                resistance += self.airflow.air_mps[:, 1 - axis] * values[f"{channel}_flapping"]
        delay_s, lead_s = values[f"{channel}_delay_s"], values.get(f"{channel}_lead_s", 0.0)
        push = filtered(push[:, None], lambda s: np.exp(-s * delay_s) * (1.0 + s * lead_s))
        return measured[:, None], push - resistance[:, None]


def _delays_s(values: Values) -> Array:
    return np.array([values[f"{axis}_delay_s"] for axis in AXES])
