"""Hover and its search, each with one design choice reversed."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import Goal
from uav_learning.control.network import Array
from uav_learning.control.observation import OFFSET, Observation, Tie
from uav_learning.learning.search import BUDGETS, Search
from uav_learning.maths import Vec3, atan2
from uav_learning.settings import Settings
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.task import Law, Moment, Task
from uav_learning.vehicles.rigid_body import State


class UncentredThrust(Hover):
    """The action spans no thrust to full thrust, so zero climbs."""

    def adapted(self, law: Law, **constants: Any) -> Law:
        half_n = self.airframe.max_thrust_n / 2
        scaling = dataclasses.replace(law.scaling, equilibrium_thrust_n=half_n, thrust_range=1.0)
        return super().adapted(dataclasses.replace(law, scaling=scaling), **constants)

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        # The offset must now find hover, so it is searched as widely as the gains on thrust.
        return [{("thrust", OFFSET): 1.0}] if entry == OFFSET else super().ties(entry, is_vector)


class WorldFrameErrors(Hover):
    def observe(self, state: State, goal: Goal) -> Observation:
        return super().observe(state, goal) | {
            "position_error_m": goal.position_m - state.position_m,
            "velocity_mps": state.velocity_mps,
        }


class EulerAngles(Hover):
    def observe(self, state: State, goal: Goal) -> Observation:
        observation = super().observe(state, goal)
        del observation["east"], observation["north"], observation["up"]
        up = state.attitude.rows()[2]
        roll_rad, pitch_rad = atan2(up.y, up.z), atan2(-up.x, up._replace(x=0.0).norm())
        return observation | {"euler_rad": Vec3(roll_rad, pitch_rad, state.attitude.heading_rad())}

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        if entry != "euler_rad":
            return super().ties(entry, is_vector)
        size = super().ties("up", is_vector)[0]["pitch", "up_x"]  # as for the matrix's tilt
        return [{("roll", "euler_rad_x"): size, ("pitch", "euler_rad_y"): size}]


class NegativeDistance(Hover):
    """Only the search sees this reward, so that held-out returns stay comparable."""

    def reward(self, moment: Moment) -> float:
        return -moment.distance_m if self.practice else super().reward(moment)


class RandomStart(Search):
    def __init__(self, task: Task, settings: Settings, seed: int) -> None:
        super().__init__(task, settings, seed)
        self.optimizer.mean = np.random.default_rng([seed, 1]).standard_normal(self.space.size)


class UnsharedEpisodes(Search):
    """Scoring candidates one at a time draws new rotating episodes for each."""

    def score(self, candidates: Array) -> Array:
        score_together = super().score
        return np.concatenate([score_together(candidate[None]) for candidate in candidates])


class Choice(NamedTuple):
    name: str
    task: type[Hover] = Hover
    search: type[Search] = Search
    settings: Settings = Settings()
    can_be_tied: bool = True  # tied gains need a linear policy and body-frame entries


def _episodes(fixed: int = 0, rotating: int = 0) -> Settings:
    return Settings(fixed_episodes=fixed, rotating_episodes=rotating, hard_episodes=0)


_BUDGET = BUDGETS["multirotor", "ideal"]
EPISODES = _BUDGET.fixed_episodes + _BUDGET.rotating_episodes + _BUDGET.hard_episodes
FEW = 8  # as in the published runs
UNPENALISED = Settings(crash_penalty=0.0)

CHOICES = [
    Choice("As shipped"),
    Choice("Random output layer", search=RandomStart),
    Choice("Thrust not centred on hover", UncentredThrust),
    Choice("World-frame errors", WorldFrameErrors, can_be_tied=False),
    Choice("Euler angles", EulerAngles),
    Choice("Negative-distance reward", NegativeDistance),
    Choice("Negative distance, no crash penalty", NegativeDistance, settings=UNPENALISED),
    Choice("No crash penalty", settings=UNPENALISED),
]
for count in (EPISODES, FEW):
    fresh = _episodes(rotating=count)
    CHOICES += [
        Choice(f"{count} episodes, all fixed", settings=_episodes(fixed=count)),
        Choice(f"{count} episodes, fresh for each generation", settings=fresh),
        Choice(f"{count} episodes, fresh for each candidate", Hover, UnsharedEpisodes, fresh),
    ]
