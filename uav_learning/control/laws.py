"""Which law and which guidance fly which kind of vehicle."""

from uav_learning.control.fixed_wing import FixedWingLaw
from uav_learning.control.fixed_wing_guidance import FixedWingGuidance
from uav_learning.control.guidance import Guidance
from uav_learning.control.law import ControlLaw, Profile
from uav_learning.control.limits import Limits
from uav_learning.control.multirotor import MultirotorLaw
from uav_learning.control.multirotor_guidance import MultirotorGuidance
from uav_learning.control.stepping_guidance import SteppingGuidance
from uav_learning.vehicles.airframe import Airframe

LAWS: dict[str, type[ControlLaw]] = {"multirotor": MultirotorLaw, "fixed_wing": FixedWingLaw}


def usual_law(airframe: Airframe, profile: Profile = "flight") -> ControlLaw:
    return LAWS[airframe.kind].usual(airframe, profile)


def new_guidance(law: ControlLaw, limits: Limits) -> Guidance:
    if isinstance(law, FixedWingLaw):
        return FixedWingGuidance(law, limits)
    return (MultirotorGuidance if law.constants.shows_goal_motion else SteppingGuidance)(
        law, limits
    )
