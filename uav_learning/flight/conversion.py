"""From the policy's wrench to the body rates and throttle that an autopilot accepts.

Neither PX4 nor ArduPilot takes torque through MAVROS. Training and the bridge both call this,
with the airframe's nominal values, so the policy learns whatever the conversion gets wrong.
"""

import math

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.maths import UP, Vec3, clip, maximum
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import State, Wrench

MAX_RATES_RADPS = {"multirotor": Vec3(3.8, 3.8, 2.0), "fixed_wing": Vec3(2.0, 1.5, 1.0)}
# Rotors that have stopped cannot steer, so thrust never falls below this share of the weight.
MIN_THRUST_SHARE = 0.4
TILT_LIMIT_RAD = math.radians(60.0)
TILT_APPROACH_PER_S = 6.0
TILT_DAMPING = 1.0


def to_rate_setpoint(airframe: Airframe, wrench: Wrench, state: State) -> RateSetpoint:
    """Ask for the rates at which the autopilot's rate loop would answer with this wrench."""
    if isinstance(airframe, Multirotor):
        rates_radps, throttle = _for_multirotor(airframe, wrench, state)
    else:
        rates_radps, throttle = _for_fixed_wing(airframe, wrench, state)
    return RateSetpoint(
        rates_radps.clipped(MAX_RATES_RADPS[airframe.kind]), clip(throttle, 0.0, 1.0)
    )


def _for_multirotor(frame: Multirotor, wrench: Wrench, state: State) -> RateSetpoint:
    acceleration_radps2 = wrench.torque_nm.over(frame.inertia_kgm2)
    rates_radps = state.rates_radps + acceleration_radps2.over(frame.rate_bandwidth_per_s)
    rates_radps = rates_radps.clipped(MAX_RATES_RADPS[frame.kind])
    throttle = frame.throttle(maximum(wrench.thrust_n, MIN_THRUST_SHARE * frame.weight_n))
    return RateSetpoint(_within_tilt(rates_radps, state), throttle / frame.angle_boost(state))


def _within_tilt(rates_radps: Vec3, state: State) -> Vec3:
    """Slow any tilting as `TILT_LIMIT_RAD` nears. A linear policy knows no such limit."""
    up = state.attitude.to_body(UP)
    tilting = up.cross(UP) / maximum(up.horizontal().norm(), 0.1)
    allowed_radps = TILT_APPROACH_PER_S * (TILT_LIMIT_RAD - state.attitude.tilt_rad())
    allowed_radps -= TILT_DAMPING * maximum(state.rates_radps.dot(tilting), 0.0)
    return rates_radps - tilting * maximum(rates_radps.dot(tilting) - allowed_radps, 0.0)


def _for_fixed_wing(wing: FixedWing, wrench: Wrench, state: State) -> RateSetpoint:
    # PX4 moves a surface by scaling² · (P · (setpoint - rate) + FF · setpoint / scaling).
    scaling, gains = wing.airspeed_scaling(state.airspeed_mps), wing.rate_gains
    effort = wrench.torque_nm.times(Vec3(*(1.0 / nm if nm else 0.0 for nm in wing.authority_nm)))
    pushed = effort / (scaling * scaling) + gains.p.times(state.rates_radps)
    rates_radps = pushed.over(gains.p + gains.feed_forward / scaling)
    return RateSetpoint(rates_radps, wrench.thrust_n / wing.max_thrust_n)
