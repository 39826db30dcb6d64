"""A few whole flights of a policy, for drawing."""

from typing import NamedTuple

import numpy as np

from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.network import Array
from uav_learning.flight.policy import Policy
from uav_learning.tasks.task import CONTROL_PERIOD_S, Ending

RANKED_EPISODES = 256
OTHERS = 6
MAX_POINTS = 1000


class Flight(NamedTuple):
    time_s: Array
    position_m: Array  # a row each for east, north and up
    goal_m: Array
    ending: Ending


class Flights(NamedTuple):
    median: Flight
    worst: Flight | None
    others: list[Flight]
    is_fixed_wing: bool


def sample_flights(policy: Policy) -> Flights:
    """The median and the worst by return of the first held-out episodes, and some others."""
    seed = policy.training.seed if policy.training else 0
    keys = episode_keys(seed, np.arange(RANKED_EPISODES), Stream.HELD_OUT)
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    results = rollouts.run(policy.weights, keys)
    worst_first = np.lexsort((results.total_reward[0], results.succeeded[0]))
    chosen = [worst_first[RANKED_EPISODES // 2], worst_first[0], *range(OTHERS)]
    film = rollouts.record(policy.weights, keys[chosen])
    positions_m, goals_m = np.array(film.state.position_m), np.array(film.goal.position_m)

    def flight(column: int, episode: int) -> Flight:
        last = film.is_live[:, column].sum() - 1
        steps = np.unique(np.linspace(0, last, MAX_POINTS, dtype=int))
        ending = Ending(int(results.ending[0, episode]))
        paths_m = positions_m[:, steps, column], goals_m[:, steps, column]
        return Flight(steps * CONTROL_PERIOD_S, *paths_m, ending)

    median, worst, *rest = (flight(*pair) for pair in enumerate(chosen))
    return Flights(median, worst, rest, policy.airframe.kind == "fixed_wing")
