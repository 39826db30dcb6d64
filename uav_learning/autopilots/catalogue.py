"""The firmwares that can be flown, and telling which one a vehicle runs."""

from uav_learning.autopilots.arducopter import ARDUCOPTER
from uav_learning.autopilots.firmware import Autopilot, MultirotorFirmware
from uav_learning.autopilots.px4 import PX4_FIXED_WING, PX4_MULTICOPTER, Px4FixedWing
from uav_learning.autopilots.rules import Parameters

MULTIROTOR_FIRMWARES: dict[Autopilot, MultirotorFirmware] = {
    firmware.autopilot: firmware for firmware in (PX4_MULTICOPTER, ARDUCOPTER)
}
FIXED_WING_FIRMWARES: dict[Autopilot, Px4FixedWing] = {"px4": PX4_FIXED_WING}
ARDUPLANE = "ArduPlane"
ARDUPLANE_REFUSAL = (
    "ArduPlane is not supported: it ignores body rates, and would answer them with full rudder"
)
# A parameter that only this firmware has. PX4 tells its vehicles apart by MAV_TYPE.
MARKS = {"RLL2SRV_TCONST": ARDUPLANE, "ATC_RAT_RLL_P": ARDUCOPTER.name}


def firmware_name(values: Parameters) -> str | None:
    for mark, name in MARKS.items():
        if mark in values:
            return name
    if (kind := values.get("MAV_TYPE")) is None:
        return None
    known = (each.name for each in (PX4_MULTICOPTER, PX4_FIXED_WING) if kind in each.mav_types)
    return next(known, f"a PX4 of MAV_TYPE {kind:g}")
