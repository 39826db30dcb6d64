"""Which law flies which kind of vehicle."""

from uav_learning.control.fixed_wing import FixedWingLaw
from uav_learning.control.law import ControlLaw, Profile
from uav_learning.control.multirotor import MultirotorLaw
from uav_learning.vehicles.airframe import Airframe

LAWS: dict[str, type[ControlLaw]] = {"multirotor": MultirotorLaw, "fixed_wing": FixedWingLaw}


def usual_law(airframe: Airframe, profile: Profile = "flight") -> ControlLaw:
    return LAWS[airframe.kind].usual(airframe, profile)
