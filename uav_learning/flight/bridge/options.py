"""What the operator tells the bridge."""

import dataclasses

from uav_learning.control.limits import Limits
from uav_learning.vehicles.airframe import Airframe


@dataclasses.dataclass(frozen=True)
class Options:
    vehicle: Airframe  # what the operator says is flying, which a policy must be for
    limits: Limits
    shadow: bool = False
    allow_unmeasured: bool = False
