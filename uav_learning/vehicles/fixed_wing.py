"""A fixed wing: its airframe file, and its dynamics."""

import dataclasses
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from uav_learning.autopilots.catalogue import FIXED_WING_FIRMWARES
from uav_learning.autopilots.firmware import Autopilot
from uav_learning.autopilots.fixed_wing import FixedWingFirmware, Sensed, Stabiliser
from uav_learning.autopilots.px4_plane import PX4_FIXED_WING
from uav_learning.autopilots.rate_loop import LoopState, RateGains
from uav_learning.autopilots.rules import Parameters, Rule
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, Fraction
from uav_learning.maths import UP, ZERO, Quaternion, Vec3, clip, cos, exp, sin
from uav_learning.vehicles.aerodynamics import (
    AirData,
    Drag,
    Lateral,
    Longitudinal,
    Stall,
)
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Envelope, Range
from uav_learning.vehicles.propellers import DiscPropeller, MotorPropeller, Propeller
from uav_learning.vehicles.rigid_body import (
    GRAVITY_MPS2,
    Acceleration,
    Inertia,
    State,
    Wrench,
    integrate,
    newton_euler,
)

Length = Annotated[float, Between(0.01, 30.0, "give metres")]
Mass = Annotated[float, Between(0.02, 200.0, "give kilograms, not grams")]
Airspeed = Annotated[float, Between(3.0, 100.0, "give metres a second")]
Density = Annotated[float, Between(0.3, 1.6)]
Throw = Annotated[float, Between(0.05, 1.0, "angles are in radians")]
Lag = Annotated[float, Between(0.002, 2.0, "give seconds")]

SEA_LEVEL_KGPM3 = 1.225
LEAST_GYRATION_SPANS = 0.025
PROPELLER_KEYS = ("propeller", "motor_propeller", "disc_propeller")


class Controls(NamedTuple):
    surfaces_rad: Vec3  # aileron, elevator, rudder
    throttle: float


@dataclasses.dataclass(frozen=True)
class Trim:
    """Straight and level flight at cruise speed."""

    alpha_rad: float = 0.0
    beta_rad: float = 0.0
    roll_rad: float = 0.0
    surfaces_rad: Vec3 = ZERO
    throttle: Fraction = 0.0


@dataclasses.dataclass(frozen=True, kw_only=True)
class FixedWing:
    """The fields are the keys of the airframe file; docs/fixed-wings.md explains them."""

    kind: Literal["fixed_wing"] = "fixed_wing"
    name: str = "unnamed"
    source: str = ""
    autopilot: Autopilot = "px4"
    gps: bool = False
    mass_kg: Mass
    inertia_kgm2: Annotated[Vec3, Between(1e-6, 5000.0)]
    inertia_xz_kgm2: float = 0.0
    wing_area_m2: Annotated[float, Between(0.005, 50.0)]
    span_m: Length
    chord_m: Length
    air_density_kgpm3: Density = SEA_LEVEL_KGPM3
    cruise_airspeed_mps: Airspeed
    airspeed_range_mps: Annotated[Range, Between(1.0, 200.0)] | None = None
    lift: Longitudinal
    drag: Drag
    pitch: Longitudinal
    side: Lateral
    roll: Lateral
    yaw: Lateral
    stall: Stall
    propeller: Propeller | None = None
    motor_propeller: MotorPropeller | None = None
    disc_propeller: DiscPropeller | None = None
    thrust_offset_m: Annotated[float, Between(-2.0, 2.0, "give metres")] = 0.0
    elevons: bool = False
    surface_limit_rad: Throw = 0.5236
    surface_lag_s: Lag = 0.04
    motor_lag_s: Lag = 0.2
    # Not compared: a policy of format 1 has zero here, and still belongs to its airframe file.
    airspeed_period_s: Annotated[float, Between(0.0, 0.4, "give seconds")] = dataclasses.field(
        default=0.1, compare=False
    )
    rate_gains: RateGains = PX4_FIXED_WING.default_gains
    parameters: dict[str, float] = dataclasses.field(default_factory=dict, hash=False)
    envelope: Envelope = dataclasses.field(default_factory=Envelope)
    estimated: tuple[str, ...] = ()
    trim: Trim = dataclasses.field(default_factory=Trim)

    def __post_init__(self) -> None:
        if sum(getattr(self, key) is not None for key in PROPELLER_KEYS) != 1:
            raise InputError("propeller: give one of this, motor_propeller and disc_propeller")
        if not (self.roll.aileron and self.pitch.elevator):
            raise InputError("roll.aileron and pitch.elevator: neither can be zero")
        low_mps, high_mps = self.airspeed_range_mps or (0.0, math.inf)
        if not low_mps <= self.cruise_airspeed_mps <= high_mps:
            raise InputError(
                f"cruise_airspeed_mps: {self.cruise_airspeed_mps:g} is outside "
                f"airspeed_range_mps, {low_mps:g} to {high_mps:g}"
            )
        self.inertia.check()

    def check_inertia_fits(self) -> None:
        """No mass lies beyond the wing tips, and the wing and tail keep some off the centre."""
        for axis, moment in zip(("roll", "pitch", "yaw"), self.inertia_kgm2, strict=True):
            gyration_m = math.sqrt(moment / self.mass_kg)
            reach_m = self.span_m / 2 if axis == "roll" else max(self.span_m, 6 * self.chord_m)
            if not LEAST_GYRATION_SPANS * self.span_m <= gyration_m <= reach_m:
                raise InputError(
                    f"inertia_kgm2: {moment:g} in {axis} puts the mass {gyration_m:.3g} m from the "
                    f"centre of an aircraft with a span of {self.span_m:.3g} m; check the units"
                )

    @property
    def is_complete(self) -> bool:
        return self.trim != Trim()

    @property
    def firmware(self) -> FixedWingFirmware:
        return FIXED_WING_FIRMWARES[self.autopilot]

    def parameter_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from self.firmware.safety_rules(values)
        yield from self.firmware.gain_rules(self.rate_gains, values)
        yield from self.firmware.setting_rules(self.parameters, values)
        yield from self.firmware.airspeed_rules(self.cruise_airspeed_mps / self.true_per_calibrated)

    @property
    def true_per_calibrated(self) -> float:
        """Autopilots report calibrated airspeed. Times this, it gives the model's forces."""
        return math.sqrt(SEA_LEVEL_KGPM3 / self.air_density_kgpm3)

    @property
    def aspect_ratio(self) -> float:
        return self.span_m**2 / self.wing_area_m2

    @property
    def weight_n(self) -> float:
        return self.mass_kg * GRAVITY_MPS2

    def force_scale_n(self, airspeed_mps: float) -> float:
        """Dynamic pressure times the wing's area."""
        return (0.5 * self.air_density_kgpm3 * self.wing_area_m2) * airspeed_mps**2

    @property
    def stall_speed_mps(self) -> float:
        most_lift = max(self.lift.zero + self.lift.alpha * self.stall.angle_rad, 1e-6)
        return math.sqrt(self.weight_n / (self.force_scale_n(1.0) * most_lift))

    @property
    def inertia(self) -> Inertia:
        # Forward-right-down axes have -Jxz in the matrix; flipping z flips that sign.
        return Inertia(self.inertia_kgm2, self.inertia_xz_kgm2)

    def thrust_and_torque(self, throttle: float, airspeed_mps: float) -> tuple[float, float]:
        """Thrust in N, and the torque on the shaft in N·m."""
        model = self.propeller or self.motor_propeller or self.disc_propeller
        assert model is not None
        return model.thrust_and_torque(throttle, airspeed_mps, self.air_density_kgpm3)

    @cached_property
    def max_thrust_n(self) -> float:
        """Full thrust at cruise speed. A wrench's thrust is throttle times this."""
        return self.thrust_and_torque(1.0, self.cruise_airspeed_mps)[0]

    @property
    def trim_thrust_n(self) -> float:
        return self.trim.throttle * self.max_thrust_n

    @cached_property
    def moments_nm_per_rad(self) -> Vec3:
        """What aileron, elevator and rudder each do about their own axis, at cruise speed."""
        force_n = self.force_scale_n(self.cruise_airspeed_mps)
        coefficients = Vec3(self.roll.aileron, self.pitch.elevator, self.yaw.rudder)
        return coefficients.times(self._arms_m).flipped() * force_n

    @cached_property
    def authority_nm(self) -> Vec3:
        """The moments of full deflections at cruise speed. Yaw is zero without a rudder."""
        return Vec3(*(abs(moment) * self.surface_limit_rad for moment in self.moments_nm_per_rad))

    @property
    def _arms_m(self) -> Vec3:
        return Vec3(self.span_m, self.chord_m, self.span_m)

    def level_flight(self, trim: Trim) -> State:
        """The state of a trim, at the origin with the nose to the east."""
        air_frd = Vec3(
            cos(trim.alpha_rad) * cos(trim.beta_rad),
            sin(trim.beta_rad),
            sin(trim.alpha_rad) * cos(trim.beta_rad),
        )
        air_mps = air_frd.flipped() * self.cruise_airspeed_mps
        rolled_mps = Quaternion.from_euler(trim.roll_rad, 0.0, 0.0).to_world(air_mps)
        attitude = Quaternion.from_euler(trim.roll_rad, math.atan2(rolled_mps.z, rolled_mps.x), 0.0)
        return State(ZERO, attitude.to_world(air_mps), attitude, ZERO, self.cruise_airspeed_mps)

    def equilibrium_actuators(self, conditions: Conditions = NOMINAL) -> Controls:
        return Controls(self.trim.surfaces_rad, self.trim.throttle)

    def actuator_targets(self, wrench: Wrench) -> Controls:
        """Surfaces move from trim by what gives the wrench's moments at cruise speed."""
        rad_per_nm = Vec3(*(1.0 / moment if moment else 0.0 for moment in self.moments_nm_per_rad))
        aileron, elevator, rudder = self.trim.surfaces_rad + wrench.torque_nm.times(rad_per_nm)
        limit = self.surface_limit_rad
        if self.elevons:
            left, right = (clip(elevator + side * aileron, -limit, limit) for side in (1.0, -1.0))
            aileron, elevator = (left - right) / 2, (left + right) / 2
        return Controls(
            Vec3(aileron, elevator, rudder).clipped(Vec3(limit, limit, limit)),
            clip(wrench.thrust_n / self.max_thrust_n, 0.0, 1.0),
        )

    @cached_property
    def stabiliser(self) -> Stabiliser:
        return self.firmware.stabiliser(
            self.rate_gains, self.parameters, self.cruise_airspeed_mps, self.true_per_calibrated
        )

    def start_loop(self, state: State) -> LoopState:
        return self.stabiliser.start(state.rates_radps, self.trim.throttle)

    def autopilot_step(
        self, loop: LoopState, setpoint: Any, state: State, gain_scale: float, dt_s: float
    ) -> tuple[LoopState, Controls]:
        loop, effort, throttle = self.stabiliser.step(loop, setpoint, sensed(state), dt_s)
        torque_nm = effort.times(self.authority_nm) * gain_scale
        return loop, self.actuator_targets(Wrench(throttle * self.max_thrust_n, torque_nm))

    def air_data(self, state: State, conditions: Conditions = NOMINAL) -> AirData:
        air_mps = state.attitude.to_body(state.velocity_mps - conditions.wind_mps)
        return AirData.of(air_mps.flipped())

    def wind_mps(self, measured: State) -> Vec3:
        """What an airspeed and a ground velocity show, if the air meets it as it does at trim."""
        path = Vec3(cos(self.trim.alpha_rad), 0.0, -sin(self.trim.alpha_rad))
        return measured.velocity_mps - measured.attitude.to_world(path) * measured.airspeed_mps

    def loads(
        self, state: State, controls: Controls, conditions: Conditions = NOMINAL
    ) -> tuple[Vec3, Vec3]:
        """Force in N and moment in N·m from the air and the propeller, in the body frame."""
        air = self.air_data(state, conditions)
        surfaces, elevator = controls.surfaces_rad, controls.surfaces_rad.y
        rates = state.rates_radps.flipped().times(self._arms_m) * (0.5 / air.airspeed_mps)

        linear_lift = self.lift.zero + self.lift.alpha * air.alpha_rad
        lift = conditions.lift_scale * (
            self.stall.lift(air, linear_lift)
            + self.lift.q * rates.y
            + self.lift.elevator * elevator
        )
        drag = conditions.drag_scale * self.drag.of(air, elevator, linear_lift, self.aspect_ratio)
        force = Vec3(
            lift * air.sin_alpha - drag * air.cos_alpha,
            self.side.of_motion(air.beta_rad, rates) + self.side.of_surfaces(surfaces),
            -lift * air.cos_alpha - drag * air.sin_alpha,
        )
        of_motion = Vec3(
            self.roll.of_motion(air.beta_rad, rates),
            self.pitch.zero + self.pitch.alpha * air.alpha_rad + self.pitch.q * rates.y,
            self.yaw.of_motion(air.beta_rad, rates),
        )
        of_surfaces = Vec3(
            self.roll.of_surfaces(surfaces),
            self.pitch.elevator * elevator,
            self.yaw.of_surfaces(surfaces),
        )
        moment = of_motion.times(conditions.moment_scale) + of_surfaces.times(
            conditions.control_scale
        )

        scale_n = self.force_scale_n(air.airspeed_mps)
        thrust_n, shaft_nm = self.thrust_and_torque(controls.throttle, air.airspeed_mps)
        thrust_n *= conditions.thrust_scale
        force_n = force * scale_n + Vec3(thrust_n, 0.0, 0.0)
        moment_nm = moment.times(self._arms_m) * scale_n
        moment_nm -= Vec3(shaft_nm, thrust_n * self.thrust_offset_m, 0.0)
        bias_nm = self.authority_nm.times(conditions.torque_bias)
        return force_n.flipped(), moment_nm.flipped() + bias_nm

    def acceleration(
        self, state: State, controls: Controls, conditions: Conditions = NOMINAL
    ) -> Acceleration:
        force_n, moment_nm = self.loads(state, controls, conditions)
        specific_force_mps2 = state.attitude.to_world(force_n / self.mass_kg)
        torque_nm = moment_nm / conditions.inertia_scale
        return newton_euler(state, specific_force_mps2, torque_nm, self.inertia)

    def advance(
        self, state: State, now: Controls, targets: Controls, conditions: Conditions, dt_s: float
    ) -> tuple[State, Controls]:
        def share(lag_s: float) -> float:
            return 1.0 - exp(-dt_s / (lag_s * conditions.motor_lag_scale))

        controls = Controls(
            now.surfaces_rad
            + (targets.surfaces_rad - now.surfaces_rad) * share(self.surface_lag_s),
            now.throttle + (targets.throttle - now.throttle) * share(self.motor_lag_s),
        )
        state = integrate(state, self.acceleration(state, controls, conditions), dt_s)
        return state._replace(airspeed_mps=self.air_data(state, conditions).airspeed_mps), controls

    def is_stalled(self, state: State, conditions: Conditions) -> bool:
        return abs(self.air_data(state, conditions).alpha_rad) > self.stall.angle_rad


def sensed(state: State) -> Sensed:
    return Sensed(state.attitude.to_body(UP), state.rates_radps, state.airspeed_mps)
