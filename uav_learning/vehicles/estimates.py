"""Fills in what a multirotor's file leaves out, and refuses what cannot fly."""

import dataclasses
import math
from collections.abc import Collection
from typing import Any

from uav_learning.errors import InputError, concerning
from uav_learning.maths import Vec3
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.multirotor import Multirotor, is_unknown
from uav_learning.vehicles.rigid_body import Inertia
from uav_learning.vehicles.rotors import x_frame

MAX_ROTORS = 12
THRUST_TO_WEIGHT = Range(1.3, 20.0)
# Mass over the square of the arm: 17 for a Crazyflie, 49 for quad250, 100 for a heavy racer.
MAX_LOADING_KG_PER_M2 = 600.0
# The radius of gyration in roll over the arm: 0.42 for quad250 and the X500, 0.57 for a Crazyflie.
GYRATION_PER_ARM = 0.45
# Rate gain times authority over inertia, in roll and pitch: 10 to 60, and 200 for a racer.
BANDWIDTH_PER_S = Range(1.0, 1000.0)
# Attitude gains start near 3. A rate gain that high suits only a very sluggish frame.
ATTITUDE_LIKE_GAIN, ATTITUDE_LIKE_BANDWIDTH_PER_S = 2.5, 60.0

# A value that was estimated is drawn from a wider range than one that was given.
WIDER_RANGES = {
    "motor_lag_s": ("motor_lag_scale", Range(0.4, 2.2)),
    "drag_per_s": ("drag_scale", Range(0.25, 2.5)),
    "inertia_kgm2": ("inertia_scale", Range(0.8, 1.3)),
}


def complete(given: Multirotor, envelope_keys: Collection[str] = ()) -> Multirotor:
    """The airframe with every value set. Ranges named in `envelope_keys` are kept as given."""
    frame = _with_geometry(given)
    arm_m = frame.arm_length_m
    roll_inertia = frame.mass_kg * (GYRATION_PER_ARM * arm_m) ** 2
    frame = _estimate(
        frame,
        inertia_kgm2=Vec3(roll_inertia, roll_inertia, 1.8 * roll_inertia),
        thrust_curvature=0.8,
        idle_speed=0.1,
        thrust_expo=frame.firmware.default_expo,
        torque_per_thrust_m=0.08 * arm_m,
        motor_lag_s=0.04,
        drag_per_s=0.2,
    )
    if math.isnan(frame.vertical_drag_per_s):
        frame = dataclasses.replace(frame, vertical_drag_per_s=frame.drag_per_s)
    _check_inertia(frame)
    frame = _with_thrust(frame)
    # A firmware's default gains suit only mid-sized frames.
    tuned_gains = frame.firmware.tuned_gains(frame.authority_nm.over(frame.inertia_kgm2))
    frame = _estimate(frame, rate_gains=tuned_gains)
    _check_gains(frame)
    with concerning("parameters"):
        frame = dataclasses.replace(frame, parameters=frame.firmware.completed(frame.parameters))
    wider = {
        key: span
        for name, (key, span) in WIDER_RANGES.items()
        if name in frame.estimated and key not in envelope_keys
    }
    return dataclasses.replace(frame, envelope=dataclasses.replace(frame.envelope, **wider))  # type: ignore[arg-type]


def _estimate(frame: Multirotor, **estimates: Any) -> Multirotor:
    needed = {key: value for key, value in estimates.items() if is_unknown(getattr(frame, key))}
    return dataclasses.replace(frame, **needed, estimated=(*frame.estimated, *needed))


def _with_geometry(frame: Multirotor) -> Multirotor:
    if not frame.rotors:
        if math.isnan(frame.arm_length_m):
            raise InputError("arm_length_m: is missing; give it, or a list of rotors")
        frame = dataclasses.replace(frame, rotors=x_frame(frame.arm_length_m))
    if not 4 <= len(frame.rotors) <= MAX_ROTORS:
        raise InputError(f"rotors: give 4 to {MAX_ROTORS}, not {len(frame.rotors)}")
    arm_m = sum(math.hypot(rotor.x_m, rotor.y_m) for rotor in frame.rotors) / len(frame.rotors)
    if math.isnan(frame.arm_length_m):
        frame = dataclasses.replace(frame, arm_length_m=arm_m)
    if not math.isclose(arm_m, frame.arm_length_m, rel_tol=0.02):
        raise InputError(f"arm_length_m: the rotors are {arm_m:.3g} m out; give one or the other")
    if frame.mass_kg > MAX_LOADING_KG_PER_M2 * arm_m**2:
        raise InputError(
            f"mass_kg: {frame.mass_kg:g} kg cannot fly on {arm_m:.3g} m arms; "
            "give kilograms, not grams"
        )
    return frame


def _check_inertia(frame: Multirotor) -> None:
    Inertia(frame.inertia_kgm2).check()
    for moment in frame.inertia_kgm2:
        gyration_m = math.sqrt(moment / frame.mass_kg)
        if not 0.08 <= gyration_m / frame.arm_length_m <= 2.0:
            raise InputError(
                f"inertia_kgm2: {moment:g} puts the mass {gyration_m:.3g} m from the centre of a "
                f"vehicle with {frame.arm_length_m:.3g} m arms; check the units"
            )


def _check_gains(frame: Multirotor) -> None:
    gains, names = frame.rate_gains, frame.firmware.gain_names
    for axis, bandwidth_per_s in enumerate(frame.rate_bandwidth_per_s[:2]):
        p, d, name = gains.p[axis], gains.d[axis], names["p"][axis]
        if p > ATTITUDE_LIKE_GAIN and bandwidth_per_s > ATTITUDE_LIKE_BANDWIDTH_PER_S:
            raise InputError(
                f"rate_gains: a p of {p:g} looks like an attitude gain, and would shake this "
                f"vehicle out of control; give {name}, which is about 0.15"
            )
        if not BANDWIDTH_PER_S.low <= bandwidth_per_s <= BANDWIDTH_PER_S.high:
            raise InputError(
                f"rate_gains: a p of {p:g} gives this vehicle a bandwidth of {bandwidth_per_s:.3g} "
                f"/s, where 10 to 100 is usual; check it against {name}, and check the size"
            )
        if d >= p:
            raise InputError(
                f"rate_gains: a d of {d:g} is no smaller than p, which no vehicle could fly; "
                f"give {names['d'][axis]}, which is about 0.003"
            )


def _with_thrust(frame: Multirotor) -> Multirotor:
    """Hover throttle and full thrust each follow from the other, through the thrust curve."""
    key = "rotor_max_thrust_n"
    if math.isnan(frame.rotor_max_thrust_n):
        key = "hover_throttle"
        if math.isnan(frame.hover_throttle):
            raise InputError("hover_throttle: is missing; give it, or rotor_max_thrust_n")
        hover_share = max(frame.thrust_share(frame.hover_throttle), 1e-6)
        full_n = frame.weight_n / len(frame.rotors) / hover_share
        frame = dataclasses.replace(frame, rotor_max_thrust_n=full_n)
    hover_throttle = frame.throttle(frame.weight_n)
    too_strong = frame.thrust_to_weight > THRUST_TO_WEIGHT.high or hover_throttle < 0.03
    if too_strong or frame.thrust_to_weight < THRUST_TO_WEIGHT.low:
        verdict = "more than any multirotor has" if too_strong else "too little to hover and steer"
        raise InputError(
            f"{key}: full thrust would be {frame.thrust_to_weight:.3g} times the weight, "
            f"which is {verdict}"
        )
    if math.isnan(frame.hover_throttle):
        frame = dataclasses.replace(frame, hover_throttle=hover_throttle)
    if abs(frame.hover_throttle - hover_throttle) > 0.005:
        raise InputError(
            f"hover_throttle: mass_kg and rotor_max_thrust_n put it at {hover_throttle:.3f}; "
            "give hover_throttle or rotor_max_thrust_n, not both"
        )
    if max(lift for lift, _ in frame.allocation) * frame.weight_n > frame.rotor_max_thrust_n or (
        min(lift for lift, _ in frame.allocation) <= 0.0
    ):
        raise InputError("rotors: these cannot hover level; measure them from the centre of mass")
    return frame
