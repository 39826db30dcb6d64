"""Touch down softly on a pad."""

from uav_learning.control.law import Action, Goal, Percept
from uav_learning.control.observation import OFFSET, Tie
from uav_learning.maths import UP, Draws, Vec3, minimum, where
from uav_learning.tasks.multirotor import MultirotorTask
from uav_learning.tasks.task import Ending, Moment
from uav_learning.vehicles.rigid_body import State

PAD_RADIUS_M = 0.6
GATE_HEIGHT_M = 2.5  # in flight, a landing waits this far over the pad until centred and slow
SOFT_MPS = 1.0
PRACTICE_SHARE = 0.75  # of those two limits, so that near misses count as crashes in training
SOFTNESS_REWARD = 100.0


class Landing(MultirotorTask):
    reward_scale_m = 5.0
    reach_m = 6.5
    landing_gate_m = GATE_HEIGHT_M

    def start(self, rng: Draws) -> tuple[State, Goal]:
        position_m = Vec3(rng.within(2.0), rng.within(2.0), rng.uniform(3.0, 6.0))
        state, heading_rad = self.upset(rng, position_m)
        return state, Goal(UP * where(self.must_stay(rng), GATE_HEIGHT_M, 0.0), heading_rad)

    def ending(self, moment: Moment) -> Ending:
        share = PRACTICE_SHARE if self.practice else 1.0
        is_good = (moment.distance_m < share * PAD_RADIUS_M) & (moment.speed_mps < share * SOFT_MPS)
        ending = super().ending(moment)
        return Ending.LANDED if ending == Ending.GROUND_CONTACT and is_good else ending

    def expert(self, percept: Percept) -> Action:
        """Aim only a little below the vehicle, and less as the ground nears."""
        state, goal = percept.measured, percept.goal
        height_m = state.position_m.z - goal.position_m.z
        aim_m = state.position_m.z - minimum(height_m, 0.1 + 0.3 * abs(height_m))
        lowered = goal._replace(position_m=goal.position_m._replace(z=aim_m))
        return super().expert(percept._replace(goal=lowered))

    def finishing_reward(self, moment: Moment) -> float:
        softness = 1.0 - moment.speed_mps / SOFT_MPS
        return super().finishing_reward(moment) + SOFTNESS_REWARD * softness

    def succeeded(self, moment: Moment) -> bool:
        return (moment.goal.position_m.z > 0.0) & super().succeeded(moment)

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        if entry == OFFSET and self.profile == "ideal":  # with no integral, it must aim low
            return [{("thrust", OFFSET): 0.05}]
        return super().ties(entry, is_vector)
