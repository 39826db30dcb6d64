"""A task of your own: circle a mast with the nose towards it, and never come near it.

uav-learning diagnose examples/orbit.py:Orbit
uav-learning train examples/orbit.py:Orbit --out orbit.yaml
uav-learning fly orbit.yaml --task examples/orbit.py:Orbit
"""

import math
from typing import NamedTuple

from uav_learning.maths import Draws, Vec3, cos, gaussian, maximum, sin
from uav_learning.tasks import Ending, Goal, Moment, MultirotorTask, Observation, State

MAST_RADIUS_M = 0.5
TURN_RADPS = 0.4


class Circle(NamedTuple):
    """The plan: what was drawn for one episode."""

    radius_m: float
    phase_rad: float

    def at(self, time_s: float) -> Goal:
        angle_rad = self.phase_rad + TURN_RADPS * time_s
        out_m = Vec3(cos(angle_rad), sin(angle_rad), 0.0) * self.radius_m
        velocity_mps = Vec3(-out_m.y, out_m.x, 0.0) * TURN_RADPS
        return Goal(out_m + Vec3(0.0, 0.0, 3.0), angle_rad + math.pi, velocity_mps)


class Orbit(MultirotorTask):
    best_step_reward = 1.0

    def start(self, rng: Draws) -> tuple[State, Circle]:
        circle = Circle(rng.uniform(2.5, 3.5), rng.angle())
        state, _ = self.upset(rng, circle.at(0.0).position_m + rng.normal3(0.3))
        return state, circle

    def goal(self, plan: Circle, state: State, time_s: float) -> Goal:
        return plan.at(time_s)

    def observe(self, state: State, goal: Goal) -> Observation:
        goal_velocity_mps = state.attitude.to_body(goal.velocity_mps)
        return super().observe(state, goal) | {"goal_velocity_mps": goal_velocity_mps}

    def reward(self, moment: Moment) -> float:
        facing = cos(moment.goal.heading_rad - moment.state.attitude.heading_rad())
        nearness = 0.5 * gaussian(moment.distance_m, 2.0) + 0.3 * gaussian(moment.distance_m, 0.2)
        calm = 0.02 * moment.state.rates_radps.norm() + moment.chatter
        return maximum(nearness + 0.1 * (1.0 + facing) - calm, 0.0)

    def ending(self, moment: Moment) -> Ending:
        if moment.state.position_m.horizontal().norm() < MAST_RADIUS_M:
            return Ending.OUT_OF_BOUNDS
        return super().ending(moment)
