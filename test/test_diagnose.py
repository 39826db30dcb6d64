import dataclasses
import json

import pytest

from uav_learning import Settings
from uav_learning.learning.diagnosis import diagnose
from uav_learning.maths import Vec3, gaussian
from uav_learning.tasks import Goal
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.waypoint import Waypoint


class ThrustFromZero(Hover):
    def adapted(self, law, **constants):
        scaling = dataclasses.replace(law.scaling, equilibrium_thrust_n=20.0, thrust_range=1.0)
        return super().adapted(dataclasses.replace(law, scaling=scaling), **constants)


class NeedleInAHaystack(Hover):
    def reward(self, moment):
        return gaussian(moment.distance_m, 0.05)


class GoalBehindTheWall(Hover):
    def start(self, rng):
        return super().start(rng)[0], Goal(Vec3(6.5, 0.0, 3.0))

    reward_scale_m = 8.0


class PainfulToLive(Hover):
    def reward(self, moment):
        return -1.0 - moment.distance_m


class UnpaidFinish(Waypoint):
    def finishing_reward(self, moment):
        return 0.0


class Blind(Hover):
    def observe(self, state, goal):
        return {"constant": 1.0}


class NoVelocity(Hover):
    def observe(self, state, goal):
        observation = super().observe(state, goal)
        del observation["velocity_mps"]
        return observation


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (ThrustFromZero, "equilibrium"),
        (NeedleInAHaystack, "slope"),
        (GoalBehindTheWall, "expert"),
        (PainfulToLive, "crashing"),
        (UnpaidFinish, "lingering"),
        (Blind, "variety"),
        (NoVelocity, "clone"),
    ],
)
def test_each_broken_task_gets_its_own_cause(task, cause):
    assert diagnose(task, settings=Settings(generations=15)).cause.name == cause


def test_a_starved_search_is_blamed():
    assert diagnose("hover", settings=Settings(generations=1, spread=0.01)).cause.name == "search"


def test_hover_is_healthy_and_its_clone_is_close(cli):
    status, output, _ = cli("diagnose", "hover", "--json")
    found = json.loads(output)
    assert (status, found["cause"]) == (0, None)
    assert found["expert"]["mean_return"] >= 638
    assert found["clone"]["mean_return"] >= 0.97 * found["expert"]["mean_return"]
