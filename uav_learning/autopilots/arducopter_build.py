"""The vehicle that ArduCopter's parameters describe."""

import math

from uav_learning.autopilots.build import Build, Place, Spin, other_way, ring
from uav_learning.autopilots.rules import Parameters
from uav_learning.errors import InputError

CLASSES = {
    0: "undefined",
    1: "quad",
    2: "hexa",
    3: "octa",
    4: "octa-quad",
    5: "Y6",
    6: "helicopter",
    7: "tricopter",
    8: "single copter",
    9: "coaxial copter",
    10: "bicopter",
    11: "dual helicopter",
    12: "dodeca-hexa",
    13: "quad helicopter",
    14: "deca",
    15: "scripted matrix",
    16: "scripted 6-DoF",
    17: "scripted dynamic matrix",
}
TYPES = {
    0: "plus",
    1: "X",
    2: "V",
    3: "H",
    4: "V-tail",
    5: "A-tail",
    6: "reversed plus",
    10: "Y6B",
    11: "Y6F",
    12: "Betaflight X",
    13: "DJI X",
    14: "clockwise X",
    15: "I",
    16: "plus with no yaw torque",
    17: "X with no yaw torque",
    18: "reversed Betaflight X",
    19: "Y4",
}
_PLUS_TYPES = (0, 6)
# By class: its arms, and for each type the spin of the first rotor clockwise from the nose.
# Types that differ only in how the motors are numbered are the same vehicle.
_RINGS: dict[int, tuple[int, dict[int, Spin]]] = {
    1: (4, {0: "cw", 1: "ccw", 3: "cw", 6: "ccw", 12: "ccw", 13: "ccw", 14: "ccw", 18: "cw"}),
    2: (6, {0: "cw", 1: "ccw", 13: "ccw", 14: "ccw"}),
    3: (8, {0: "cw", 1: "cw", 13: "ccw", 14: "ccw"}),
    4: (4, {0: "ccw", 1: "ccw", 3: "cw", 12: "ccw", 14: "ccw", 18: "cw"}),
    12: (6, {0: "ccw", 1: "ccw"}),
    14: (10, {0: "ccw", 1: "ccw", 14: "ccw"}),
}
_COAXIAL_CLASSES = (4, 5, 12)
_MODELLED = "these can: " + ", ".join(CLASSES[group] for group in (*_RINGS, 5))
POSITION_NAME = "EK3_SRC1_POSXY"
_Y6, _GPS, _EXTERNAL_NAVIGATION = 5, 3, 6


def build(values: Parameters, expo: float, yaw_cutoff_hz: float) -> Build:
    layout, rotors = _layout(values)
    idle = values.get("MOT_SPIN_MIN", 0.15) / max(values.get("MOT_SPIN_MAX", 0.95), 1e-3)
    # ArduCopter takes thrust to be linear in throttle, once the expo has bent it.
    keys = {
        "idle_speed": idle,
        "thrust_curvature": expo / max(1.0 - idle - expo * idle, expo, 1e-3),
    }
    assumed = ["MOT_THST_EXPO matches the rotors' real thrust curve"]
    if yaw_cutoff_hz:
        keys["yaw_lead_s"] = min(1.0 / (math.tau * yaw_cutoff_hz), 1.0)
        assumed.append("ATC_RAT_YAW_FLTE cancels the kick in yaw of rotors that change speed")
    if values["FRAME_CLASS"] in _COAXIAL_CLASSES:
        assumed.append("each lower rotor gives as much thrust as the one above it")
    if values.get("INS_HNTCH_ENABLE"):
        assumed.append("the harmonic notch delays the gyro by much less than the motors lag")
    if values.get(POSITION_NAME) not in (_GPS, _EXTERNAL_NAVIGATION):
        assumed.append("position wanders as with GPS: EK3_SRC1_POSXY is neither GPS nor external")
    return Build(layout, rotors, uses_gps(values), keys, assumed)


def uses_gps(values: Parameters) -> bool:
    return values.get(POSITION_NAME) != _EXTERNAL_NAVIGATION


def _layout(values: Parameters) -> tuple[str, list[Place]]:
    if "FRAME_CLASS" not in values:
        raise InputError("FRAME_CLASS: is missing; save all of an ArduCopter's parameters")
    group, shape = int(values["FRAME_CLASS"]), int(values.get("FRAME_TYPE", 1))
    name = CLASSES.get(group, "unknown")
    if group == _Y6:  # each arm's two rotors cancel, so only the arms' places matter
        arms = ring(6, is_plus=True, first="cw")[1::2]
    elif group not in _RINGS:
        advice = "choose the frame in the ground station" if group == 0 else _MODELLED
        raise InputError(f"FRAME_CLASS {group} ({name}) cannot be modelled; {advice}")
    else:
        count, spins = _RINGS[group]
        name = f"{name} {TYPES.get(shape, 'of unknown type')}"
        if shape not in spins:
            raise InputError(
                f"FRAME_TYPE {shape} ({name}) cannot be modelled from its parameters; if its "
                "rotors all push straight up, list them under 'rotors' in an airframe file"
            )
        arms = ring(count, shape in _PLUS_TYPES, spins[shape])
    lower = [(x, y, other_way(spin)) for x, y, spin in arms if group in _COAXIAL_CLASSES]
    return name, arms + lower
