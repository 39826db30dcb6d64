"""The airframe that flies as the log did, and the ranges to train it over.

A log shows accelerations, never masses. So whatever the mass and the arm, the thrust and the
inertia are chosen to give the accelerations that were measured.
"""

import math
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from uav_learning.control.network import Array
from uav_learning.files.schema import FORMAT_VERSION, checked, rounded, to_document
from uav_learning.files.yaml_text import format_yaml
from uav_learning.identification.fit import Identification
from uav_learning.identification.fitting.solver import Estimate
from uav_learning.identification.model.priors import QUADRATIC, USUAL_GAINS_PER_S
from uav_learning.identification.record import AXES
from uav_learning.maths import clip
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.envelope import Envelope, Range
from uav_learning.vehicles.estimates import GYRATION_PER_ARM
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.plausible import tuning_warnings
from uav_learning.vehicles.rate_response import gain_with_thrust
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2
from uav_learning.vehicles.rotors import ThrustCurve

USUAL_LOADING_KG_PER_M2 = 30.0  # mass over the square of the arm
USUAL_ARM_M = Range(0.04, 0.5)  # an assumed arm is kept within these
YAW_INERTIA_SHARE = 0.9  # of roll's and pitch's together: a nearly flat body
# Another day brings another battery, payload and air. Each interval is stretched by these.
OTHER_DAYS = {
    "motor_lag_scale": Range(0.8, 1.3),
    "drag_scale": Range(0.85, 1.2),
    "rate_gain_scale": Range(0.75, 1.3),
    "thrust_scale": Range(0.9, 1.1),
}
UNKNOWN_GAIN_SCALE = Range(0.5, 2.0)  # for a rate loop that the flight did not show
DELAY_MARGIN = 1.5  # over a measured delay, for a busier link or computer


class Size(NamedTuple):
    """What the user knows. None is for what is to be assumed."""

    mass_kg: float | None = None
    arm_length_m: float | None = None

    def check(self) -> None:
        kinds = get_type_hints(Multirotor, include_extras=True)
        checked("--mass", kinds["mass_kg"] | None, self.mass_kg)
        checked("--arm-length", kinds["arm_length_m"] | None, self.arm_length_m)


UNKNOWN_SIZE = Size()


class Draft(NamedTuple):
    document: dict[str, Any]
    assumptions: list[str]

    @property
    def text(self) -> str:
        return format_yaml({"format_version": FORMAT_VERSION} | self.document)


def draft_airframe(found: Identification, size: Size = UNKNOWN_SIZE) -> Draft:
    """Unknown values are left out, so that loading the file estimates them and widens their range.

    Raises `InputError` if no policy could fly such a vehicle.
    """
    tuning, build = found.record.tuning, found.record.build
    document: dict[str, Any] = {
        "source": f"Fitted to {found.used_s:.0f} s of flight by uav-learning identify.",
        "autopilot": tuning.autopilot,
        "gps": found.record.gps,
        "hover_throttle": found.hover_throttle.value,
        "thrust_expo": tuning.thrust_expo,
        **build.keys,  # guesses, which what was fitted replaces
        "parameters": dict(tuning.parameters),
    }
    if exponent := _thrust_exponent(found):
        document |= _thrust_curve(found, exponent)
    for name in ("motor_lag_s", "drag_per_s", "vertical_drag_per_s", QUADRATIC, "yaw_lead_s"):
        if estimate := getattr(found, name):
            document[name] = max(estimate.value, 0.0)
    if found.position_lead_s:
        document["position_lead_s"] = found.position_lead_s.value
    if tuning.rate_gains:
        document["rate_gains"] = to_document(tuning.rate_gains)

    # Torque goes as mass times arm, so a frame with arms of 1 m gives the inertia for any size.
    model = _loaded(document | build.sized(USUAL_LOADING_KG_PER_M2, 1.0))
    known = [found.turns[axis].gain_per_s.value if axis in found.turns else None for axis in AXES]
    gains_per_s = [gain or usual for gain, usual in zip(known, USUAL_GAINS_PER_S, strict=True)]
    inertia_m = np.array(model.rate_gains.p.times(model.authority_nm)) / gains_per_s / model.mass_kg
    mass_kg, arm_m = _completed(size, float(inertia_m[:2].mean()) / GYRATION_PER_ARM**2)
    document |= build.sized(mass_kg, arm_m)
    if tuning.rate_gains:
        document |= _turning(found, model, inertia_m * mass_kg * arm_m, arm_m)
    document = rounded(document | {"envelope": _envelope(found, model)}, 4)
    notes = _assumptions(found, size, Size(mass_kg, arm_m))
    return Draft(document, [*notes, *tuning_warnings(_loaded(document))])


def _unknown_axes(found: Identification) -> list[str]:
    return [axis for axis in AXES if not found.known(axis)]


def _loaded(document: dict[str, Any]) -> Any:
    return airframe_from({"name": "identified"} | document)


def _thrust_curve(found: Identification, exponent: float) -> dict[str, float]:
    """The straightest curve with the fitted slope in hover, as a flight hardly shows the bend.

    A bend would change the rate loop's gain with the throttle, and so its stability.
    """
    hover, expo = found.hover_throttle.value, found.record.tuning.thrust_expo

    def nearest(idle_speed: float) -> ThrustCurve:
        curve = ThrustCurve(0.0, idle_speed, expo).with_exponent(exponent, hover)
        return curve._replace(curvature=clip(curve.curvature, 0.0, 1.0))

    def miss_then_bend(curve: ThrustCurve) -> tuple[float, float]:
        miss = round(abs(curve.exponent(hover) / exponent - 1.0), 3)
        return miss, abs(curve.slope(hover + 0.01) / curve.slope(hover - 0.01) - 1.0)

    best = min(map(nearest, np.linspace(0.0, 0.4, 41).tolist()), key=miss_then_bend)
    return {"thrust_curvature": best.curvature, "idle_speed": best.idle_speed}


def _thrust_exponent(found: Identification) -> float | None:
    slope_mps2 = found.thrust_slope_mps2
    return slope_mps2.value * found.hover_throttle.value / GRAVITY_MPS2 if slope_mps2 else None


def _completed(size: Size, likely_arm_m: float) -> tuple[float, float]:
    """A vehicle that turns quickly is a small one, and one of the usual build weighs this much."""
    arm_m = size.arm_length_m or float(np.clip(likely_arm_m, *USUAL_ARM_M))
    if size.mass_kg and not size.arm_length_m:
        arm_m = max(arm_m, 0.5 * math.sqrt(size.mass_kg / USUAL_LOADING_KG_PER_M2))
    return size.mass_kg or USUAL_LOADING_KG_PER_M2 * arm_m**2, arm_m


def _turning(
    found: Identification, model: Multirotor, inertia_kgm2: Array, arm_m: float
) -> dict[str, Any]:
    """Yaw's inertia must suit the other two, so the rotors' torque is what gives yaw its gain."""
    roll, pitch, yaw = inertia_kgm2.tolist()
    flat = YAW_INERTIA_SHARE * (roll + pitch)
    values: dict[str, Any] = {
        "inertia_kgm2": [roll, pitch, flat],
        "torque_per_thrust_m": model.torque_per_thrust_m * arm_m * flat / yaw,
    }
    turns = zip(map(found.turns.get, AXES), values["inertia_kgm2"], strict=True)
    clear = [t.damping_per_s.value * j for t, j in turns if t and t.damping_per_s.is_within(0.5)]
    if clear:  # the airframe has one figure for all axes
        values["spin_drag_nms"] = min(clear)
    if _unknown_axes(found):
        values["estimated"] = ["inertia_kgm2"]
    return values


def _envelope(found: Identification, model: Multirotor) -> dict[str, Any]:
    """Thrust, delay and noise are only ever widened: one flight does not show their worst."""
    usual, hover = Envelope(), found.hover_throttle
    tilts = [found.turns[axis] for axis in AXES[:2] if axis in found.turns]
    delays_s = [turn.delay_s for turn in tilts if turn.delay_s]
    dead_s = max((delay_s.high for delay_s in delays_s), default=0.0)
    ranges: dict[str, Any] = {"rate_gain_scale": UNKNOWN_GAIN_SCALE}
    if found.whole_drag_per_s:
        ranges["drag_scale"] = _scale(OTHER_DAYS["drag_scale"], found.whole_drag_per_s)
    if lag := found.motor_lag_s:
        # The simulator has no dead time inside the rate loop, so slower motors stand in for it.
        inside_s = [delay_s.value for delay_s in delays_s if found.record.origin == "onboard"]
        slowest = lag._replace(high=lag.high + max([0.0, *inside_s]))
        ranges["motor_lag_scale"] = _scale(OTHER_DAYS["motor_lag_scale"], slowest)
    if found.record.origin == "sent" and dead_s * DELAY_MARGIN > usual.delay_s.high:
        ranges["delay_s"] = usual.delay_s._replace(high=dead_s * DELAY_MARGIN)

    exponent = _thrust_exponent(found) or 2.0  # the steepest, and so the widest range
    throttles = max(hover.high, found.hover_span.high), min(hover.low, found.hover_span.low)
    seen = Estimate(1.0, *((hover.value / throttle) ** exponent for throttle in throttles))
    low, high = _scale(OTHER_DAYS["thrust_scale"], seen)
    thrust = Range(min(low, usual.thrust_scale.low), max(high, usual.thrust_scale.high))
    ranges["thrust_scale"] = thrust
    if len(tilts) == 2:
        ranges["rate_gain_scale"] = _gain_scale([turn.gain_per_s for turn in tilts], model, thrust)
    noise = {name: estimate.high for name, estimate in found.noise.items() if estimate}
    return to_document(ranges | {k: v for k, v in noise.items() if v > getattr(usual, k)})


def _gain_scale(gains_per_s: list[Estimate], model: Multirotor, thrust_scale: Range) -> Range:
    """The range of thrust scales the torque too, so only the rest of another day's is added."""
    days = OTHER_DAYS["rate_gain_scale"]
    weakest, strongest = (gain_with_thrust(model, scale) for scale in thrust_scale)
    rest = Range(min(days.low / weakest, 1.0), max(days.high / strongest, 1.0))
    return _scale(rest, *gains_per_s)


def _scale(stretch: Range, *estimates: Estimate) -> Range:
    return Range(
        min(each.low / each.value for each in estimates) * stretch.low,
        max(each.high / each.value for each in estimates) * stretch.high,
    )


def _assumptions(found: Identification, given: Size, used: Size) -> list[str]:
    parts = [f"a mass of {used.mass_kg:.2g} kg (--mass)"] if not given.mass_kg else []
    parts += [f"arms of {used.arm_length_m:.2g} m (--arm-length)"] if not given.arm_length_m else []
    notes = []
    if parts:
        notes.append(f"Assumed {' and '.join(parts)}. How it flies does not depend on that.")
    if axes := _unknown_axes(found):
        notes.append(
            f"Assumed an ordinary rate loop in {' and '.join(axes)}, and the real one may be "
            "several times quicker. The bridge refuses a policy for this file: fit the "
            "calibration flight of docs/identify.md."
        )
    if found.record.origin != "onboard":
        notes.append("Assumed satellite navigation. With motion capture, set gps to false.")
    return notes
