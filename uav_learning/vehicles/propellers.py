"""A fixed wing's propeller, in three levels of detail. Each gives thrust in N and torque in N·m."""

import dataclasses
import math
from typing import Annotated, Literal

from uav_learning.files.schema import Between
from uav_learning.maths import exp, maximum, sqrt
from uav_learning.maths.scalars import log_of_positive
from uav_learning.vehicles.aerodynamics import Coefficient

Positive = Annotated[float, Between(1e-6, 1e5)]
StaticThrust = Annotated[float, Between(0.05, 5000.0, "give newtons; 1 kg on a scale is 9.81 N")]
PitchSpeed = Annotated[float, Between(3.0, 10_000.0, "give metres a second")]
ThrottleSets = Literal["speed", "thrust", "power"]


@dataclasses.dataclass(frozen=True)
class Propeller:
    """Thrust falls with the square of airspeed, to nothing at the pitch speed. It never brakes."""

    static_thrust_n: StaticThrust
    pitch_speed_mps: PitchSpeed
    throttle_sets: ThrottleSets = "speed"

    def thrust_and_torque(
        self, throttle: float, airspeed_mps: float, density_kgpm3: float
    ) -> tuple[float, float]:
        share = throttle  # of the static thrust, which goes with the square of the shaft's speed
        if self.throttle_sets == "speed":
            share = throttle * throttle
        elif self.throttle_sets == "power":
            share = exp(log_of_positive(maximum(throttle, 1e-6)) * (2 / 3))
        lost = (airspeed_mps / self.pitch_speed_mps) ** 2
        return self.static_thrust_n * maximum(share - lost, 0.0), 0.0


@dataclasses.dataclass(frozen=True)
class MotorPropeller:
    """A DC motor and a propeller whose coefficients are quadratic in the advance ratio."""

    diameter_m: Positive
    kv_rpm_per_v: Positive
    resistance_ohm: Positive
    no_load_current_a: Annotated[float, Between(0.0, 100.0)]
    max_voltage_v: Positive
    thrust_coefficients: tuple[Positive, Coefficient, Coefficient]
    torque_coefficients: tuple[Positive, Coefficient, Coefficient]

    def thrust_and_torque(
        self, throttle: float, airspeed_mps: float, density_kgpm3: float
    ) -> tuple[float, float]:
        diameter = self.diameter_m
        nm_per_a = 60.0 / (math.tau * self.kv_rpm_per_v)
        q0, q1, q2 = (density_kgpm3 * diameter**3 * c for c in self.torque_coefficients)
        t0, t1, t2 = (density_kgpm3 * diameter**2 * c for c in self.thrust_coefficients)
        # The motor's torque equals the propeller's: a quadratic in revolutions times diameter.
        stall_current_a = throttle * (self.max_voltage_v / self.resistance_ohm)
        b = q1 * airspeed_mps + math.tau * nm_per_a**2 / (self.resistance_ohm * diameter)
        c = q2 * airspeed_mps**2 - nm_per_a * (stall_current_a - self.no_load_current_a)
        nd_mps = -2.0 * c / (b + sqrt(maximum(b * b - 4.0 * q0 * c, 0.0)))
        return (
            (t0 * nd_mps + t1 * airspeed_mps) * nd_mps + t2 * airspeed_mps**2,
            (q0 * nd_mps + q1 * airspeed_mps) * nd_mps + q2 * airspeed_mps**2,
        )


@dataclasses.dataclass(frozen=True)
class DiscPropeller:
    """A disc that speeds the air up, to `exit_speed_mps` at full throttle. It has no torque."""

    area_m2: Positive
    exit_speed_mps: Positive

    def thrust_and_torque(
        self, throttle: float, airspeed_mps: float, density_kgpm3: float
    ) -> tuple[float, float]:
        gain_mps = throttle * (self.exit_speed_mps - airspeed_mps)
        return 0.5 * density_kgpm3 * self.area_m2 * (airspeed_mps + gain_mps) * gain_mps, 0.0
