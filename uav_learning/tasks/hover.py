"""Recover from an upset and hold a point."""

import math

from uav_learning.control.law import Goal
from uav_learning.control.multirotor import CENTRE_M
from uav_learning.maths import Draws, clip
from uav_learning.tasks.multirotor import MultirotorTask
from uav_learning.vehicles.rigid_body import State

SPREAD_M = 1.2


class Hover(MultirotorTask):
    def start(self, rng: Draws) -> tuple[State, Goal]:
        spread_m = SPREAD_M * (1.25 if self.practice else 1.0)  # a margin for the rare far start
        if self.profile == "ideal":
            # The reference task: uncut Gaussians, so that returns compare with published ones.
            position_m = CENTRE_M + rng.normal3(spread_m, cut=math.inf)
            position_m = position_m._replace(z=clip(position_m.z, 0.5, 11.0))
            state, heading_rad = self.upset(rng, position_m, cut=math.inf)
        else:
            state, heading_rad = self.upset(rng, self.scatter(rng, CENTRE_M, spread_m))
        return state, Goal(CENTRE_M, heading_rad)
