"""The vehicle that PX4's parameters describe."""

import math

from uav_learning.autopilots.build import Build, Place, ring
from uav_learning.autopilots.rules import Parameters
from uav_learning.errors import InputError

ROTOR_COUNTS = {2: 4, 13: 6, 14: 8, 35: 10, 29: 12}  # by MAV_TYPE
OTHER_AIRFRAMES = {
    1: "fixed wing",
    2: "standard VTOL",
    3: "tiltrotor VTOL",
    4: "tailsitter VTOL",
    5: "rover",
    6: "rover",
    7: "6-DoF motors",
    8: "multirotor with tilt servos",
    9: "custom",
    10: "helicopter",
    11: "helicopter",
    12: "coaxial helicopter",
}
MAX_ROTOR_TILT_DEG = 6.0
POSITION_NAMES = ("EKF2_EV_CTRL", "EKF2_AID_MASK", "EKF2_GPS_CTRL", "EKF2_HGT_REF", "SYS_HAS_GPS")
_VISION_HEIGHT = 3


def build(values: Parameters) -> Build:
    if kind := int(values.get("CA_AIRFRAME", 0)):
        name = OTHER_AIRFRAMES.get(kind, "not a multirotor")
        raise InputError(f"CA_AIRFRAME {kind} ({name}) cannot be modelled; only a multirotor can")
    count = int(values.get("CA_ROTOR_COUNT", 0))
    if count and not 4 <= count <= max(ROTOR_COUNTS.values()):
        name = {2: " (bicopter)", 3: " (tricopter)"}.get(count, "")
        raise InputError(f"CA_ROTOR_COUNT {count}{name} cannot be modelled; 4 to 12 rotors can")
    if count:
        rotors = [_rotor(values, f"CA_ROTOR{index}") for index in range(count)]
        assumed = ["the CA_ROTOR positions have the frame's true shape"]
    else:
        rotors = ring(ROTOR_COUNTS.get(int(values.get("MAV_TYPE", 0)), 4), False, "ccw")
        assumed = ["the frame is a regular X, as there is no CA_ROTOR geometry"]
    return Build(f"{len(rotors)} rotors", rotors, not uses_motion_capture(values), {}, assumed)


def _rotor(values: Parameters, prefix: str) -> Place:
    def value(suffix: str, default: float = 0.0) -> float:
        return values.get(f"{prefix}_{suffix}", default)

    tilt_deg = math.degrees(math.atan2(math.hypot(value("AX"), value("AY")), -value("AZ", -1.0)))
    if tilt_deg > MAX_ROTOR_TILT_DEG:
        raise InputError(
            f"{prefix} is tilted by {tilt_deg:.0f}°, and a frame with tilted rotors cannot be "
            "modelled"
        )
    if not (moment := value("KM", 0.05)):
        raise InputError(f"{prefix}_KM is 0, and a rotor with no yaw torque cannot be modelled")
    return value("PX"), -value("PY"), "ccw" if moment > 0.0 else "cw"


def uses_motion_capture(values: Parameters) -> bool:
    """Some releases fuse vision by default, so it counts only if GPS is off or comes second."""
    if "EKF2_EV_CTRL" not in values:  # before 1.14, one mask had GPS in bit 0 and vision in bit 3
        return int(values.get("EKF2_AID_MASK", 1)) & 0b1001 == 0b1000
    uses_gps = int(values.get("EKF2_GPS_CTRL", 7)) & 1 and values.get("SYS_HAS_GPS", 1)
    prefers_vision = not uses_gps or values.get("EKF2_HGT_REF") == _VISION_HEIGHT
    return bool(int(values["EKF2_EV_CTRL"]) & 1) and prefers_vision
