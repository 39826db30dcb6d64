"""What the fixed-wing tasks share."""

import math
from functools import cached_property

from uav_learning.control.experts import fixed_wing_expert
from uav_learning.control.fixed_wing import START_HEIGHT_M, FixedWingLaw, errors, roll_rad
from uav_learning.control.law import Action, Percept
from uav_learning.maths import UP, Draws, Quaternion, Vec3, gaussian
from uav_learning.tasks.task import Ending, Moment, Task
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

CEILING_M = 400.0
MAX_ROLL_RAD = math.radians(120.0)
MAX_STALL_S = 2.0


class FixedWingTask(Task):
    """Give it a `start`, and it holds the height, course and airspeed that you drew."""

    vehicle = "fixed_wing"
    default_airframe = "aerosonde"
    airframe: FixedWing
    duration_s = 60.0
    airspeed_shares = (0.9, 1.2)  # of cruise speed: what a course may ask for in flight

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

    def reward_terms(self, moment: Moment) -> dict[str, float]:
        altitude_m, airspeed_mps, course_rad = errors(moment.state, moment.goal)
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
    def law(self) -> FixedWingLaw:
        law = FixedWingLaw.usual(self.airframe, self.profile)
        return self.adapted(law, airspeed_shares=Range(*self.airspeed_shares))


def is_settled(sizes: Vec3) -> bool:
    """Whether errors of these sizes count as flying the command."""
    return (sizes.x < 3.0) & (sizes.y < 1.0) & (sizes.z < math.radians(5.0))
