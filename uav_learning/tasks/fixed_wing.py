"""What the fixed-wing tasks share."""

import math
from functools import cached_property

from uav_learning.control.experts import fixed_wing_expert
from uav_learning.control.fixed_wing import START_HEIGHT_M, FixedWingLaw, errors, roll_rad
from uav_learning.control.fixed_wing_path import HEIGHT_MARGIN_M
from uav_learning.control.fixed_wing_performance import AIRSPEED_SHARES, Performance, wind_share
from uav_learning.control.law import Action, Percept
from uav_learning.control.limits import load_limits
from uav_learning.maths import UP, Draws, Quaternion, Vec3, clip, cos, gaussian, maximum
from uav_learning.tasks.task import Demands, Ending, Moment, Task
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

CEILING_M = 400.0
MAX_ROLL_RAD = math.radians(120.0)
MAX_STALL_S = 2.0
STRAYED_M = 0.45  # up to this, it may give height to hold its airspeed
START_CLEARANCE_M = 20.0  # from the floor and the ceiling, for an upset start


class FixedWingTask(Task):
    """Give it a `start`, and it holds the height, course and airspeed that you drew."""

    vehicle = "fixed_wing"
    default_airframe = "aerosonde"
    airframe: FixedWing
    duration_s = 60.0
    # Of cruise speed: what a course may ask for. The usual range narrows to what is safe.
    airspeed_shares: tuple[float, float] = AIRSPEED_SHARES

    def upset(self, rng: Draws, heading_rad: float) -> State:
        """Trimmed flight through the air, knocked in roll, pitch, airspeed and sideslip."""
        trimmed = self.airframe.level_flight(self.airframe.trim)
        knock = Quaternion.from_euler(
            rng.normal(math.radians(8.0)), rng.normal(math.radians(4.0)), heading_rad
        )
        slip = Quaternion.from_euler(0.0, 0.0, rng.normal(math.radians(2.0)))
        speed_scale = 1.0 + rng.normal(0.06)
        return State(
            UP * (START_HEIGHT_M + rng.normal(5.0)),
            (knock @ slip).to_world(trimmed.velocity_mps * speed_scale),
            knock @ trimmed.attitude,
            airspeed_mps=trimmed.airspeed_mps * speed_scale,
        )

    def anywhere(self, state: State, rng: Draws) -> State:
        """A start moved to any height inside the default fence."""
        fence = load_limits(self.airframe)
        height_m = rng.uniform(
            fence.floor_m + START_CLEARANCE_M, fence.ceiling_m - START_CLEARANCE_M
        )
        return state._replace(position_m=UP * height_m)

    def allowed_m(self, height_m: float) -> float:
        """The nearest height that the policy node would accept in the default fence."""
        fence = load_limits(self.airframe)
        return clip(height_m, fence.floor_m + HEIGHT_MARGIN_M, fence.ceiling_m - HEIGHT_MARGIN_M)

    def any_airspeed_mps(self, rng: Draws) -> float:
        """One that a command may ask for. With guidance, a third are at an end of the range."""
        low, high = self.law.constants.airspeed_shares
        beyond = (high - low) / 4 if self.performance else 0.0
        share = clip(rng.uniform(low - beyond, high + beyond), low, high)
        return self.airframe.cruise_airspeed_mps * share

    @property
    def performance(self) -> Performance | None:
        """What guidance plans with. An `ideal` law and one of format 1 are given steps instead."""
        return self.law.constants.performance

    def reward_terms(self, moment: Moment) -> dict[str, float]:
        altitude_m, airspeed_mps, course_rad = errors(moment.state, moment.goal)
        if can := self.performance:
            overbank = maximum(cos(can.bank_rad) - moment.state.attitude.to_body(UP).z, 0.0)
            return {
                "altitude": 0.1 * (gaussian(altitude_m, 4.0) + gaussian(altitude_m, 0.5)),
                "airspeed": 0.1 * gaussian(airspeed_mps, 3.0) + 0.4 * gaussian(airspeed_mps, 1.2),
                "course": 0.1 * gaussian(course_rad, 0.3) + 0.2 * gaussian(course_rad, 0.02),
                "straying": -2.0 * clip(abs(altitude_m) - STRAYED_M, 0.0, 0.15),
                "rates": -0.35 * moment.state.rates_radps.norm(),
                "tilt": -3.0 * overbank,
                "chatter": -moment.chatter,
            }
        return {
            "altitude": 0.2 * (gaussian(altitude_m, 30.0) + gaussian(altitude_m, 2.0)),
            "airspeed": 0.1 * (gaussian(airspeed_mps, 5.0) + gaussian(airspeed_mps, 0.7)),
            "course": 0.2 * (gaussian(course_rad, 1.5) + gaussian(course_rad, 0.08)),
            "rates": -0.1 * moment.state.rates_radps.norm(),
            "tilt": -0.3 * (1.0 - moment.state.attitude.to_body(UP).z),
            "chatter": -moment.chatter,
        }

    def ending(self, moment: Moment) -> Ending:
        height_m = moment.state.position_m.z
        if height_m <= 0.0:
            return Ending.GROUND_CONTACT
        if height_m > CEILING_M:
            return Ending.OUT_OF_BOUNDS
        if abs(roll_rad(moment.state)) > MAX_ROLL_RAD:
            return Ending.TUMBLED
        if moment.stalled_s > MAX_STALL_S:
            return Ending.STALLED
        return Ending.FLYING

    def succeeded(self, moment: Moment) -> bool:
        return is_settled(Vec3(*map(abs, errors(moment.state, moment.goal))))

    def expert(self, percept: Percept) -> Action:
        return fixed_wing_expert(self.law, percept)

    @cached_property
    def demands(self) -> Demands:
        return Demands(wind_share(self.airframe)) if self.profile == "flight" else Demands()

    @cached_property
    def law(self) -> FixedWingLaw:
        law = FixedWingLaw.usual(self.airframe, self.profile).fitted(self.limits)
        if self.airspeed_shares == AIRSPEED_SHARES:
            return self.adapted(law)
        return self.adapted(law, airspeed_shares=Range(*self.airspeed_shares))


def is_settled(sizes: Vec3) -> bool:
    """Whether errors of these sizes count as flying the command."""
    return (sizes.x < 3.0) & (sizes.y < 1.0) & (sizes.z < math.radians(5.0))
