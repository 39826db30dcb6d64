"""A multirotor: its airframe file, and its dynamics."""

import dataclasses
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal

from uav_learning.autopilots.catalogue import MULTIROTOR_FIRMWARES
from uav_learning.autopilots.firmware import Autopilot, MultirotorFirmware
from uav_learning.autopilots.rate_loop import LoopState, RateGains, RateLoop, RateSetpoint
from uav_learning.autopilots.rules import Parameters, Rule, near
from uav_learning.files.schema import Between, Fraction
from uav_learning.maths import UP, ZERO, Vec3, clip, exp
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Envelope
from uav_learning.vehicles.rigid_body import (
    GRAVITY_MPS2,
    Acceleration,
    Inertia,
    State,
    Wrench,
    integrate,
    newton_euler,
)
from uav_learning.vehicles.rotors import Rotor, ThrustCurve, allocation, bend, unbend

Speeds = tuple[float, ...]  # each rotor's speed, as a share of its top speed
ArmLength = Annotated[float, Between(0.01, 3.0, "give metres, centre to motor")]
Drag = Annotated[float, Between(0.0, 5.0, "give drag force per speed, over mass")]

# Marks what a file left out. `estimates.complete` fills in every one.
UNKNOWN = math.nan
UNKNOWN3 = Vec3(UNKNOWN, UNKNOWN, UNKNOWN)
UNKNOWN_GAINS = RateGains(UNKNOWN3)


def is_unknown(value: object) -> bool:
    return any(value is mark for mark in (UNKNOWN, UNKNOWN3, UNKNOWN_GAINS))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Multirotor:
    """The fields are the keys of the airframe file; docs/airframes.md explains them."""

    kind: Literal["multirotor"] = "multirotor"
    name: str = "unnamed"
    source: str = ""
    autopilot: Autopilot
    gps: bool = False
    position_lead_s: Annotated[float, Between(-0.5, 0.5, "give seconds")] = 0.0
    mass_kg: Annotated[float, Between(0.005, 200.0, "give kilograms, not grams")]
    arm_length_m: ArmLength = UNKNOWN
    rotors: tuple[Rotor, ...] = ()
    hover_throttle: Fraction = UNKNOWN
    rotor_max_thrust_n: Annotated[float, Between(0.005, 5000.0)] = UNKNOWN
    thrust_curvature: Fraction = UNKNOWN
    idle_speed: Annotated[float, Between(0.0, 0.4)] = UNKNOWN
    thrust_expo: Fraction = UNKNOWN
    torque_per_thrust_m: Annotated[float, Between(1e-4, 0.5)] = UNKNOWN
    motor_lag_s: Annotated[float, Between(0.002, 0.5, "give seconds")] = UNKNOWN
    yaw_lead_s: Annotated[float, Between(0.0, 1.0, "give seconds")] = 0.0
    inertia_kgm2: Annotated[Vec3, Between(1e-8, 1000.0)] = UNKNOWN3
    drag_per_s: Drag = UNKNOWN
    vertical_drag_per_s: Drag = UNKNOWN
    quadratic_drag_per_m: Annotated[float, Between(0.0, 1.0)] = 0.0
    spin_drag_nms: Annotated[float, Between(0.0, 10.0)] = 0.0
    rate_gains: RateGains = UNKNOWN_GAINS
    parameters: dict[str, float] = dataclasses.field(default_factory=dict, hash=False)
    envelope: Envelope = dataclasses.field(default_factory=Envelope)
    estimated: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return not any(map(is_unknown, vars(self).values())) and bool(self.rotors)

    @property
    def firmware(self) -> MultirotorFirmware:
        return MULTIROTOR_FIRMWARES[self.autopilot]

    def parameter_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from self.firmware.safety_rules(values)
        yield from self.tuning_rules(values)

    def tuning_rules(self, values: Parameters) -> Iterator[Rule]:
        """Those that tie the autopilot to this airframe."""
        yield from self.firmware.gain_rules(self.rate_gains, values)
        yield from self.firmware.setting_rules(self.parameters, values)
        yield near(self.firmware.expo_name, self.thrust_expo, "thrust_expo", abs_tol=0.1)

    @property
    def weight_n(self) -> float:
        return self.mass_kg * GRAVITY_MPS2

    @property
    def trim_thrust_n(self) -> float:
        return self.weight_n

    @property
    def max_thrust_n(self) -> float:
        return self.rotor_max_thrust_n * len(self.rotors)

    @property
    def thrust_to_weight(self) -> float:
        return self.max_thrust_n / self.weight_n

    @property
    def inertia(self) -> Inertia:
        return Inertia(self.inertia_kgm2)

    @cached_property
    def levers_m(self) -> list[Vec3]:
        return [rotor.torque_per_newton_m(self.torque_per_thrust_m) for rotor in self.rotors]

    @cached_property
    def allocation(self) -> list[tuple[float, Vec3]]:
        return allocation(self.levers_m)

    @cached_property
    def mix(self) -> list[Vec3]:
        return self.firmware.mix(self.allocation)

    @cached_property
    def rate_loop(self) -> RateLoop:
        return self.firmware.loop(self.rate_gains, self.parameters)

    @cached_property
    def authority_nm(self) -> Vec3:
        """The torque that a unit of the autopilot's normalised torque gives in hover."""
        slope_n = self.thrust_curve.slope(self.hover_throttle, self.rotor_max_thrust_n)
        pairs = zip(self.levers_m, self.mix, strict=True)
        return sum((lever.times(share) for lever, share in pairs), ZERO) * slope_n

    @property
    def rate_bandwidth_per_s(self) -> Vec3:
        """The angular acceleration that the autopilot answers a unit of rate error with."""
        return self.rate_gains.p.times(self.authority_nm).over(self.inertia_kgm2)

    @property
    def thrust_curve(self) -> ThrustCurve:
        return ThrustCurve(self.thrust_curvature, self.idle_speed, self.thrust_expo)

    def thrust_share(self, throttle: float) -> float:
        return self.thrust_curve.thrust(throttle)

    def throttle(self, thrust_n: float) -> float:
        """The command at which the rotors together give this thrust, or the nearest."""
        return self.thrust_curve.throttle(clip(thrust_n / self.max_thrust_n, 0.0, 1.0))

    def equilibrium_actuators(self, conditions: Conditions = NOMINAL) -> Speeds:
        return self.actuator_targets(Wrench(self.weight_n / conditions.thrust_scale, ZERO))

    def actuator_targets(self, wrench: Wrench) -> Speeds:
        """The mixer of the `ideal` profile: the wrench goes straight to the rotors."""
        full_n, idle = self.rotor_max_thrust_n, bend(self.idle_speed, self.thrust_curvature)
        shares = (
            wrench.thrust_n * (lift / full_n) + wrench.torque_nm.dot(turn / full_n)
            for lift, turn in self.allocation
        )
        return tuple(unbend(clip(share, idle, 1.0), self.thrust_curvature) for share in shares)

    def start_loop(self, state: State) -> LoopState:
        """The autopilot's loop, as if it had been holding this state's rates."""
        return self.rate_loop.start(RateSetpoint(state.rates_radps, self.hover_throttle))

    def autopilot_step(
        self, loop: LoopState, setpoint: RateSetpoint, state: State, gain_scale: float, dt_s: float
    ) -> tuple[LoopState, Speeds]:
        boosted = setpoint._replace(throttle=setpoint.throttle * self.angle_boost(state))
        loop, torque, throttle = self.rate_loop.step(loop, boosted, state.rates_radps, dt_s)
        commands = self.firmware.motor_commands(
            throttle, torque * gain_scale, self.mix, self.hover_throttle, self.parameters
        )
        return loop, tuple(map(self.thrust_curve.speed, commands))

    def angle_boost(self, state: State) -> float:
        return self.firmware.angle_boost(state.attitude)

    def drag_mps2(self, air_mps: Vec3, axis: Vec3) -> Vec3:
        """For this velocity through the air, with the rotors' axis given in the same frame."""
        along_mps2 = axis.dot(air_mps) * (self.vertical_drag_per_s - self.drag_per_s)
        per_s = self.drag_per_s + self.quadratic_drag_per_m * air_mps.norm()
        return air_mps * per_s + axis * along_mps2

    def acceleration(
        self, state: State, speeds: Speeds, conditions: Conditions = NOMINAL
    ) -> Acceleration:
        shares = [bend(speed, self.thrust_curvature) for speed in speeds]
        full_n = self.rotor_max_thrust_n * conditions.thrust_scale
        pairs = zip(self.levers_m, shares, strict=True)
        torque_nm = (
            sum((lever * share for lever, share in pairs), ZERO) * full_n
            + self.authority_nm.times(conditions.torque_bias)
            - state.rates_radps * self.spin_drag_nms
        )
        axis = state.attitude.to_world(UP)
        drag_mps2 = self.drag_mps2(state.velocity_mps - conditions.wind_mps, axis)
        thrust_mps2 = axis * (sum(shares) * (full_n / self.mass_kg))
        return newton_euler(
            state,
            thrust_mps2 - drag_mps2 * conditions.drag_scale,
            torque_nm / conditions.inertia_scale,
            self.inertia,
        )

    def advance(
        self, state: State, speeds: Speeds, targets: Speeds, conditions: Conditions, dt_s: float
    ) -> tuple[State, Speeds]:
        share = 1.0 - exp(-dt_s / (self.motor_lag_s * conditions.motor_lag_scale))
        after = tuple(s + (target - s) * share for s, target in zip(speeds, targets, strict=True))
        if self.yaw_lead_s:
            state = state._replace(
                rates_radps=state.rates_radps + self._kick_radps(speeds, after, conditions)
            )
        return integrate(state, self.acceleration(state, after, conditions), dt_s), after

    def _kick_radps(self, before: Speeds, after: Speeds, conditions: Conditions) -> Vec3:
        """A rotor that speeds up turns the body the other way at once, before its drag does."""
        change_m = sum(
            lever.z * (bend(new, self.thrust_curvature) - bend(old, self.thrust_curvature))
            for lever, old, new in zip(self.levers_m, before, after, strict=True)
        )
        radps_per_m = self.yaw_lead_s * self.rotor_max_thrust_n / self.inertia_kgm2.z
        return UP * (change_m * (radps_per_m / conditions.inertia_scale))

    def is_stalled(self, state: State, conditions: Conditions) -> bool:
        return False
