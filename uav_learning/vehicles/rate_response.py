"""How a multirotor in hover answers its autopilot's rate loop, frequency by frequency."""

import math

import numpy as np

from uav_learning.autopilots.filters import low_pass_response
from uav_learning.autopilots.rate_loop import RATE_LOOP_PERIOD_S, Spectrum
from uav_learning.maths import UP, Vec3
from uav_learning.vehicles.envelope import NOMINAL, Conditions
from uav_learning.vehicles.multirotor import Multirotor


def gain_with_thrust(frame: Multirotor, thrust_scale: float) -> float:
    """What stronger rotors do to the loop's gain: more torque, from lower on their curve."""

    def slope(thrust_n: float) -> float:
        return frame.thrust_curve.slope(frame.throttle(thrust_n))

    return thrust_scale * slope(frame.weight_n / thrust_scale) / slope(frame.weight_n)


def open_loop(frame: Multirotor, s: Spectrum, conditions: Conditions = NOMINAL) -> Spectrum:
    """The gain once round the loop, at a column of `s`."""
    paths = frame.rate_loop.paths(s, 1.0 / s)
    inertia_kgm2 = np.array(frame.inertia_kgm2) * conditions.inertia_scale
    lag_s = frame.motor_lag_s * conditions.motor_lag_scale
    motors = low_pass_response(1.0 - math.exp(-RATE_LOOP_PERIOD_S / lag_s), s)
    gain_scale = conditions.rate_gain_scale * gain_with_thrust(frame, conditions.thrust_scale)
    torque_nm = np.array(frame.authority_nm * gain_scale) * motors
    # A command is held for a period, and so is half of one late.
    held = np.exp(-s * RATE_LOOP_PERIOD_S / 2)
    kick = np.array(UP) * frame.yaw_lead_s * s * held
    body = torque_nm * held * (1.0 + kick) / (inertia_kgm2 * s + frame.spin_drag_nms)
    return (paths.rates + paths.acceleration * s) * body


def phase_margins_deg(frame: Multirotor, conditions: Conditions = NOMINAL) -> Vec3:
    """Of the autopilot's own loop on each axis, with no policy. Negative means unstable."""
    s = 1j * np.geomspace(0.02, 0.9 * math.pi / RATE_LOOP_PERIOD_S, 500)[:, None]
    gain = open_loop(frame, s, conditions)
    # Up to three integrators start the phase between 0 and -270°.
    phase_rad = np.unwrap((np.angle(gain) - 0.5) % -math.tau + 0.5, axis=0)
    last_over_one = np.where(np.abs(gain) >= 1.0, np.arange(len(s))[:, None], 0).max(axis=0)
    return Vec3(*np.degrees(math.pi + phase_rad[last_over_one, range(3)]).tolist())
