"""The model that is fitted. Each of its equations gives a measured and a predicted acceleration."""

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.fitting.criteria import Innovations
from uav_learning.identification.fitting.grid import STEP_S, Grid, derivative, filtered
from uav_learning.identification.fitting.solver import Values
from uav_learning.identification.fitting.windows import Windows
from uav_learning.identification.model.motors import Motors
from uav_learning.identification.model.priors import QUADRATIC, wind_names
from uav_learning.identification.record import AXES, Record
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

UP = np.array([0.0, 0.0, 1.0])
BLEND_PER_S = 1.0  # velocity that changes faster than this is taken from the accelerometer


class Vehicle:
    """It keeps its vectors in the body frame."""

    def __init__(self, record: Record, grid: Grid, assumed: Values) -> None:
        self.record, self.grid, self.motors = record, grid, Motors(record, grid)
        self._to_world = grid.attitude.as_matrix()
        to_body = grid.attitude.inv().apply
        self._force_mps2, self._velocity_mps = map(to_body, _force_and_velocity(grid))
        self._accelerations_radps2 = derivative(grid.rates_radps)
        # How a unit of each fault in the measurement tips the force off the rotors' axis.
        self._tips = {
            "velocity_delay_s": np.cross(UP, grid.rates_radps),
            "sensor_height_m": np.cross(self._accelerations_radps2, UP) / GRAVITY_MPS2,
            "tilt_error": self._to_world[:, 2] * (1.0 - UP),
        }
        self.assumed: Values = {}
        self.assume(assumed)

    def assume(self, values: Values) -> None:
        """Values for what a fit leaves out."""
        self.assumed |= values
        self.motors.saturate(self.assumed)

    def drag(self, values: Values) -> tuple[Array, Array]:
        """East, north and up: the force that the rotors do not account for, and the air's."""
        axis = np.array([values["tilt_bias_x"], values["tilt_bias_y"], 1.0])
        axis = axis + sum(tip * values[name] for name, tip in self._tips.items())
        level_per_s, vertical_per_s = values["drag_per_s"], values["vertical_drag_per_s"]
        air_mps = self._air_mps(values)
        drags_per_s = np.array([level_per_s, level_per_s, vertical_per_s])
        if quadratic_per_m := values.get(QUADRATIC):
            drags_per_s = drags_per_s + quadratic_per_m * np.linalg.norm(air_mps, axis=1)[:, None]
        # A gust adds speed within the very sample that it is judged in, which would hide some drag.
        share = 1.0 / (1.0 + drags_per_s * Innovations.SAMPLE_STEPS * STEP_S / 2)
        rest_mps2 = (self._force_mps2 - axis * self.lift_mps2(values)) * share
        drag_mps2 = air_mps * (-drags_per_s * share)
        return _turned(self._to_world, rest_mps2), _turned(self._to_world, drag_mps2)

    def thrust(self, values: Values) -> tuple[Array, Array]:
        """Along the rotors' axis."""
        drag_mps2 = self._air_mps(values)[:, 2:] * values["vertical_drag_per_s"]
        return self._force_mps2[:, 2:], self.lift_mps2(values) - drag_mps2

    def turn(self, axis: str, values: Values) -> tuple[Array, Array]:
        """About one axis."""
        index, motors = AXES.index(axis), self.motors
        mix = motors.loop.mix[:, index]
        hover = values["hover_throttle"]
        gain = motors.curve(values).exponent(hover) / hover
        torque = motors.thrusts(values) @ mix[:, None] / (mix @ mix * gain)
        delay_s, lead_s = values[f"{axis}_delay_s"], values.get(f"{axis}_lead_s", 0.0)
        torque = filtered(torque, lambda s: np.exp(-s * delay_s) * (1.0 + s * lead_s))
        resistance = self.grid.rates_radps[:, [index]] * values[f"{axis}_damping_per_s"]
        if axis != "yaw":
            resistance += self._air_mps(values)[:, [1 - index]] * values[f"{axis}_flapping"]
        predicted = torque * values[f"{axis}_authority_radps2"] - resistance
        return self._accelerations_radps2[:, [index]], predicted

    def lift_mps2(self, values: Values) -> Array:
        """What the rotors give together."""
        lift_mps2 = self.motors.thrusts(values).mean(axis=1, keepdims=True) * GRAVITY_MPS2
        return filtered(lift_mps2, lambda s: np.exp(-s * values["thrust_delay_s"]))

    def _air_mps(self, values: Values) -> Array:
        """The velocity through a level wind that is steady for each flight."""
        winds_mps = np.array([[values[name] for name in pair] for pair in wind_names(self.grid)])
        wind_mps = np.einsum("ni,nij->nj", winds_mps[self.grid.flights], self._to_world[:, :2])
        return self._velocity_mps - wind_mps


def _force_and_velocity(grid: Grid) -> tuple[Array, Array]:
    """The specific force and the velocity, in the world's frame."""
    felt_mps2 = derivative(grid.velocity_mps) + UP * GRAVITY_MPS2
    if grid.specific_force_mps2 is None:
        return felt_mps2, grid.velocity_mps
    # An accelerometer is made to agree on average with the climb: its bias would shift hover.
    force_mps2 = grid.attitude.apply(grid.specific_force_mps2)
    bias_mps2 = (force_mps2 - felt_mps2)[Windows.over(grid, 100).rows, 2].mean()
    force_mps2 -= grid.attitude.apply(UP) * bias_mps2
    # Noise in the velocity's quick changes would hide some drag.
    quick_mps = filtered(force_mps2 - felt_mps2, lambda s: s / (s + BLEND_PER_S) ** 2)
    return force_mps2, grid.velocity_mps + quick_mps


def _turned(rotations: Array, vectors: Array) -> Array:
    return np.einsum("nij,nj->ni", rotations, vectors)
