"""Six degrees of freedom."""

from typing import Any, NamedTuple

from uav_learning.errors import InputError
from uav_learning.maths import UP, ZERO, Quaternion, Vec3, is_finite

GRAVITY_MPS2 = 9.81
LEVEL = Quaternion()


class State(NamedTuple):
    """Position and velocity are in the world frame; rates are about the body's axes."""

    position_m: Vec3
    velocity_mps: Vec3 = ZERO
    attitude: Quaternion = LEVEL
    rates_radps: Vec3 = ZERO
    airspeed_mps: float = 0.0  # fixed wings only
    extra: Any = ()  # a task's own states, if it has `physics`; no real vehicle measures them

    def is_finite(self) -> bool:
        parts = (*self.position_m, *self.velocity_mps, *self.attitude, *self.rates_radps)
        return is_finite(sum(parts) + self.airspeed_mps)


class Wrench(NamedTuple):
    """Thrust along the rotors' or the propeller's axis, and torque in the body frame."""

    thrust_n: float
    torque_nm: Vec3


class Inertia(NamedTuple):
    """The inertia, in kg·m², of a body that is the same on its left and right."""

    diagonal: Vec3
    xz: float = 0.0  # the matrix entry, in forward-left-up axes

    def momentum(self, rates_radps: Vec3) -> Vec3:
        return self.diagonal.times(rates_radps) + Vec3(rates_radps.z, 0.0, rates_radps.x) * self.xz

    def acceleration(self, torque_nm: Vec3) -> Vec3:
        xx, yy, zz = self.diagonal
        determinant = xx * zz - self.xz**2
        return Vec3(
            zz / determinant * torque_nm.x - self.xz / determinant * torque_nm.z,
            torque_nm.y / yy,
            xx / determinant * torque_nm.z - self.xz / determinant * torque_nm.x,
        )

    def check(self) -> None:
        xx, yy, zz = self.diagonal
        spread = ((xx - zz) ** 2 / 4 + self.xz**2) ** 0.5
        least, middle, most = sorted(((xx + zz) / 2 - spread, yy, (xx + zz) / 2 + spread))
        # A flat body sits exactly on the limit, and published figures are rounded.
        if least <= 0.0 or most > 1.02 * (least + middle):
            raise InputError(
                f"inertia_kgm2: no rigid body has principal moments {least:.4g}, {middle:.4g} and "
                f"{most:.4g}: each must be positive and no more than the sum of the other two"
            )


class Acceleration(NamedTuple):
    linear_world_mps2: Vec3
    angular_body_radps2: Vec3


def newton_euler(
    state: State, specific_force_world_mps2: Vec3, torque_nm: Vec3, inertia: Inertia
) -> Acceleration:
    gyroscopic_nm = state.rates_radps.cross(inertia.momentum(state.rates_radps))
    return Acceleration(
        specific_force_world_mps2 - UP * GRAVITY_MPS2,
        inertia.acceleration(torque_nm - gyroscopic_nm),
    )


def integrate(state: State, acceleration: Acceleration, dt_s: float) -> State:
    """Semi-implicit Euler, with position moved at the mean velocity: exact in free fall."""
    velocity_mps = state.velocity_mps + acceleration.linear_world_mps2 * dt_s
    rates_radps = state.rates_radps + acceleration.angular_body_radps2 * dt_s
    return State(
        state.position_m + (state.velocity_mps + velocity_mps) * (dt_s / 2),
        velocity_mps,
        state.attitude.turned(rates_radps * dt_s),
        rates_radps,
    )
