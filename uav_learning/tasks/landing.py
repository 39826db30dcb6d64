"""Touch down softly on a pad."""

from uav_learning.maths import ZERO, Draws, Vec3
from uav_learning.tasks.multirotor import MultirotorTask
from uav_learning.tasks.task import Ending, Goal, Moment
from uav_learning.vehicles.rigid_body import State

PAD_RADIUS_M = 0.6
SOFT_MPS = 1.0
SOFTNESS_REWARD = 100.0


class Landing(MultirotorTask):
    reach_m = 6.5

    def start(self, rng: Draws) -> tuple[State, Goal]:
        position_m = Vec3(rng.within(2.0), rng.within(2.0), rng.uniform(3.0, 6.0))
        state, heading_rad = self.upset(rng, position_m)
        return state, Goal(ZERO, heading_rad)

    def ending(self, moment: Moment) -> Ending:
        ending = super().ending(moment)
        off_centre_m = (moment.state.position_m - moment.goal.position_m).horizontal().norm()
        if ending == Ending.GROUND_CONTACT and (off_centre_m < PAD_RADIUS_M) & (
            moment.speed_mps < SOFT_MPS
        ):
            return Ending.LANDED
        return ending

    def finishing_reward(self, moment: Moment) -> float:
        softness = 1.0 - moment.speed_mps / SOFT_MPS
        return super().finishing_reward(moment) + SOFTNESS_REWARD * softness

    def succeeded(self, moment: Moment) -> bool:
        return False
