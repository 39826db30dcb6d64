"""The firmwares that can be flown, and telling which one a vehicle runs."""

from uav_learning.autopilots.arducopter import ARDUCOPTER
from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.autopilots.firmware import Autopilot, MultirotorFirmware
from uav_learning.autopilots.fixed_wing import FixedWingFirmware
from uav_learning.autopilots.px4 import PX4_MULTICOPTER
from uav_learning.autopilots.px4_plane import PX4_FIXED_WING
from uav_learning.autopilots.rules import Parameters
from uav_learning.errors import InputError

MULTIROTOR_FIRMWARES: dict[Autopilot, MultirotorFirmware] = {
    firmware.autopilot: firmware for firmware in (PX4_MULTICOPTER, ARDUCOPTER)
}
FIXED_WING_FIRMWARES: dict[Autopilot, FixedWingFirmware] = {
    firmware.autopilot: firmware for firmware in (PX4_FIXED_WING, ARDUPLANE)
}
# A parameter that only this firmware has. PX4 tells its vehicles apart by MAV_TYPE.
MARKS = {"RLL2SRV_TCONST": ARDUPLANE.name, "ATC_RAT_RLL_P": ARDUCOPTER.name}
OTHER_TYPES: dict[float, str] = {
    1: "a fixed wing",
    3: "a helicopter",
    4: "a helicopter",
    10: "a rover",
}
OTHER_TYPES |= dict.fromkeys(range(19, 26), "a VTOL")  # by MAV_TYPE


def firmware_name(values: Parameters) -> str | None:
    for mark, name in MARKS.items():
        if mark in values:
            return name
    if (kind := values.get("MAV_TYPE")) is None:
        return None
    known = (each.name for each in (PX4_MULTICOPTER, PX4_FIXED_WING) if kind in each.mav_types)
    return next(known, f"{OTHER_TYPES.get(kind, 'a vehicle')} of MAV_TYPE {kind:g}")


def multirotor_firmware(values: Parameters) -> MultirotorFirmware:
    """The one whose parameters these are. Any other vehicle is refused by name."""
    found = firmware_name(values)
    if found == ARDUCOPTER.name:
        return ARDUCOPTER
    is_generic = not values.get("MAV_TYPE") and "MC_ROLLRATE_P" in values
    if found == PX4_MULTICOPTER.name or is_generic:
        return PX4_MULTICOPTER
    if found is None:
        raise InputError(
            "has neither ArduCopter's ATC_RAT_RLL_P nor PX4's MAV_TYPE; "
            "save all of a multirotor's parameters"
        )
    if found in (ARDUPLANE.name, PX4_FIXED_WING.name):
        raise InputError(
            f"holds the parameters of {found}; give those as --parameters, with a fixed wing's file"
        )
    raise InputError(f"holds the parameters of {found}, which cannot be flown")


def fixed_wing_firmware(values: Parameters) -> FixedWingFirmware:
    """The one whose parameters these are. Any other vehicle is refused by name."""
    found = firmware_name(values)
    for firmware in FIXED_WING_FIRMWARES.values():
        if found == firmware.name:
            return firmware
    if found is None:
        raise InputError(
            "has neither ArduPlane's RLL2SRV_TCONST nor PX4's MAV_TYPE; "
            "save all of a fixed wing's parameters"
        )
    raise InputError(f"holds the parameters of {found}, not of a fixed wing")
