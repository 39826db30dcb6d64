"""How a real flight may differ from the airframe file, and one draw of those differences."""

import dataclasses
import math
from typing import Annotated, Any, NamedTuple

from uav_learning.errors import InputError
from uav_learning.files.schema import Between, Fraction
from uav_learning.maths import ZERO, Draws, Vec3, cos, exp, sin, sqrt, where

PAYLOAD_CHANCE, PAYLOAD_TIME_S = 0.25, (1.0, 4.0)
SLOWEST_SHARE = 0.1
SHAKY_SHARE = 0.05  # with the strongest rate loop and the slowest motors, at any delay
SLUGGISH_SHARE = 0.02  # of all draws: those of the slowest that also answer most weakly


class Range(NamedTuple):
    low: float
    high: float

    def widened(self, share: float) -> "Range":
        """Stretched at each end by a share of its width, measured in ratios."""
        ratio = math.pow(self.high / self.low, share)
        return Range(self.low / ratio, self.high * ratio)


Scale = Annotated[Range, Between(0.05, 20.0, "give factors such as [0.8, 1.2]")]
Small = Annotated[float, Between(0.0, 5.0)]
Angle = Annotated[float, Between(0.0, 0.3, "angles are in radians")]


class Conditions(NamedTuple):
    """What one flight is really like. The defaults are the airframe file, in still air."""

    thrust_scale: float = 1.0
    thrust_drift_per_s: float = 0.0
    motor_lag_scale: float = 1.0
    drag_scale: float = 1.0
    inertia_scale: float = 1.0
    rate_gain_scale: float = 1.0
    lift_scale: float = 1.0
    moment_scale: Vec3 = Vec3(1.0, 1.0, 1.0)
    control_scale: Vec3 = Vec3(1.0, 1.0, 1.0)
    torque_bias: Vec3 = ZERO  # as a share of each axis's authority
    wind_mps: Vec3 = ZERO
    wander_scale: float = 1.0  # of the gusts, and of a satellite estimate's drift
    delay_s: float = 0.0
    position_period_s: float = 0.0
    tilt_bias_rad: Vec3 = ZERO
    heading_bias_rad: float = 0.0
    gps_lead_s: float = 0.0  # of the position over the velocity, beyond what the airframe says
    payload_scale: float = 1.0  # of the mass, when a payload is taken on or dropped
    payload_due_s: float = 0.0  # the time until then


NOMINAL = Conditions()


@dataclasses.dataclass(frozen=True)
class Envelope:
    """The ranges that each `flight` episode draws from. Noise figures are standard deviations."""

    thrust_scale: Scale = Range(0.8, 1.2)
    thrust_drift_per_s: Annotated[float, Between(0.0, 0.1)] = 0.005
    delay_s: Annotated[Range, Between(0.001, 0.5, "give seconds")] = Range(0.01, 0.06)
    delay_jitter_s: Annotated[float, Between(0.0, 0.05, "give seconds")] = 0.004
    lost_messages: Fraction = 0.02
    position_rate_hz: Annotated[Range, Between(2.0, 1000.0)] = Range(30.0, 100.0)
    rate_gain_scale: Scale = Range(0.6, 1.6)
    motor_lag_scale: Scale = Range(0.7, 2.0)
    drag_scale: Scale = Range(0.5, 2.0)
    inertia_scale: Scale = Range(1.0, 1.0)
    aerodynamic_scale: Scale = Range(0.85, 1.15)
    torque_bias: Fraction = 0.02
    wind_mps: Annotated[float, Between(0.0, 40.0)] = 5.0
    gust_mps: Annotated[float, Between(0.0, 10.0)] = 1.0
    gust_time_s: Annotated[float, Between(0.1, 100.0)] = 2.0
    position_noise_m: Small = 0.01
    velocity_noise_mps: Small = 0.03
    attitude_noise_rad: Angle = math.radians(0.5)
    rate_noise_radps: Small = 0.02
    airspeed_noise_mps: Small = 0.3
    tilt_bias_rad: Angle = math.radians(2.0)
    gps_position_wander_m: Small = 0.15
    gps_velocity_wander_mps: Small = 0.06
    # These three are for multirotors alone.
    gps_lead_s: Annotated[float, Between(0.0, 0.5, "give seconds")] = 0.03
    heading_bias_rad: Angle = math.radians(3.0)
    payload_share: Fraction = 0.25

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, Range) and value.low > value.high:
                raise InputError(f"{name}: give the lower end first")

    def widened(self, share: float) -> "Envelope":
        """A harder envelope, for training with a margin."""
        wider: dict[str, Any] = {
            name: span.widened(share)
            for name, span in vars(self).items()
            if isinstance(span, Range)
        }
        wider |= {name: getattr(self, name) * (1.0 + share) for name in ("wind_mps", "torque_bias")}
        return _Practice(**vars(self) | wider)

    def with_noise(self, scale: float) -> "Envelope":
        """Every error of the estimate, scaled."""
        names = [name for name in vars(self) if "_noise_" in name or "_wander_" in name]
        return dataclasses.replace(self, **{name: getattr(self, name) * scale for name in names})

    def with_wind(self, share: float) -> "Envelope":
        """The wind and its gusts, scaled."""
        return dataclasses.replace(
            self, wind_mps=self.wind_mps * share, gust_mps=self.gust_mps * share
        )

    def draw(self, rng: Draws, fixed_wing: bool) -> Conditions:
        def horizontal(length: float) -> Vec3:
            direction_rad = rng.angle()
            return Vec3(cos(direction_rad), sin(direction_rad), 0.0) * length

        def aerodynamic() -> float:
            return rng.uniform(*self.aerodynamic_scale) if fixed_wing else 1.0

        drawn = Conditions(
            thrust_scale=rng.uniform(*self.thrust_scale),
            thrust_drift_per_s=rng.within(self.thrust_drift_per_s),
            motor_lag_scale=rng.uniform(*self.motor_lag_scale),
            drag_scale=aerodynamic() if fixed_wing else rng.uniform(*self.drag_scale),
            inertia_scale=rng.uniform(*self.inertia_scale),
            rate_gain_scale=rng.uniform(*self.rate_gain_scale),
            lift_scale=aerodynamic(),
            moment_scale=Vec3(aerodynamic(), aerodynamic(), aerodynamic()),
            control_scale=Vec3(aerodynamic(), aerodynamic(), aerodynamic()),
            torque_bias=Vec3(*(rng.within(self.torque_bias) for _ in range(3))),
            wind_mps=horizontal(rng.uniform(0.0, self.wind_mps)),
            delay_s=rng.uniform(*self.delay_s),
            position_period_s=1.0 / rng.uniform(*self.position_rate_hz),
            tilt_bias_rad=horizontal(rng.uniform(0.0, self.tilt_bias_rad)),
        )
        if fixed_wing:
            return drawn
        # A draw shifts all later ones, so a range of zero takes none.
        if self.gps_lead_s:
            drawn = drawn._replace(gps_lead_s=rng.within(self.gps_lead_s))
        if self.heading_bias_rad:
            drawn = drawn._replace(heading_bias_rad=rng.within(self.heading_bias_rad))
        if self.payload_share:
            scale = exp(rng.within(math.log(1.0 + self.payload_share)))
            drawn = drawn._replace(
                payload_scale=where(rng.chance(PAYLOAD_CHANCE), scale, 1.0),
                payload_due_s=rng.uniform(*PAYLOAD_TIME_S),
            )
        return drawn


class _Practice(Envelope):
    """Often draws the slowest corner, where stability is lost first and chance seldom goes."""

    def draw(self, rng: Draws, fixed_wing: bool) -> Conditions:
        drawn = super().draw(rng, fixed_wing)
        slowest = drawn._replace(
            motor_lag_scale=self.motor_lag_scale.high,
            delay_s=self.delay_s.high,
            position_period_s=1.0 / self.position_rate_hz.low,
        )
        sluggish = slowest._replace(
            rate_gain_scale=self.rate_gain_scale.low, inertia_scale=self.inertia_scale.high
        )
        shaky = drawn._replace(
            motor_lag_scale=self.motor_lag_scale.high, rate_gain_scale=self.rate_gain_scale.high
        )
        if fixed_wing:  # a light one with quick servos shakes first, and a heavy one overshoots
            is_light = drawn.motor_lag_scale < sum(self.motor_lag_scale) / 2
            shaky = drawn._replace(
                rate_gain_scale=self.rate_gain_scale.high,
                inertia_scale=where(is_light, *self.inertia_scale),
                delay_s=self.delay_s.high,
            )
        share = rng.uniform(0.0, 1.0)
        drawn = where(share > 1.0 - SHAKY_SHARE, shaky, drawn)
        return where(share < SLUGGISH_SHARE, sluggish, where(share < SLOWEST_SHARE, slowest, drawn))


def wander(value: Vec3, sigma: float, time_constant_s: float, dt_s: float, rng: Draws) -> Vec3:
    """One step of a Gauss-Markov process whose standard deviation is `sigma`."""
    kept = exp(-dt_s / time_constant_s)
    # Steps are left uncut: cutting them would shrink the process's spread.
    return value * kept + rng.normal3(sigma * sqrt(1.0 - kept * kept), cut=math.inf)
