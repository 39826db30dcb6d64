"""A few whole flights of a policy, for drawing."""

from typing import NamedTuple

import numpy as np

from uav_learning.control.law import CONTROL_PERIOD_S, ControlLaw, Goal
from uav_learning.control.network import Array
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import Policy
from uav_learning.maths import ZERO
from uav_learning.tasks.task import Ending
from uav_learning.tracing.trees import leaves, map_leaves
from uav_learning.vehicles.rigid_body import State

RANKED_EPISODES = 256
OTHERS = 6
MAX_POINTS = 250


class Flight(NamedTuple):
    time_s: Array
    position_m: Array  # a row each for east, north and up
    goal_m: Array
    heading_error_deg: Array
    tilt_deg: Array
    ending: Ending


class Flights(NamedTuple):
    median: Flight
    worst: Flight | None
    others: list[Flight]
    is_fixed_wing: bool
    reward_terms: dict[str, float]  # the means over the steps of the others


def sample_flights(policy: Policy) -> Flights:
    """The median and the worst by return of the first held-out episodes, and some others."""
    seed = policy.training.seed if policy.training else 0
    keys = episode_keys(seed, np.arange(RANKED_EPISODES), Stream.HELD_OUT)
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    law = rollouts.task.law
    results = rollouts.run(policy.weights, keys)
    worst_first = np.lexsort((results.total_reward[0], results.succeeded[0], -results.breach[0]))
    chosen = [worst_first[RANKED_EPISODES // 2], worst_first[0], *range(OTHERS)]
    film = rollouts.record(policy.weights, keys[chosen])
    positions_m, goals_m = np.array(film.state.position_m), np.array(film.goal.position_m)
    numbers = np.array(leaves((film.state._replace(extra=()), film.goal)))

    def flight(column: int, episode: int) -> Flight:
        last = film.is_live[:, column].sum() - 1
        steps = np.unique(np.linspace(0, last, MAX_POINTS, dtype=int))
        ending = Ending(int(results.ending[0, episode]))
        paths_m = positions_m[:, steps, column], goals_m[:, steps, column]
        moments = numbers[:, steps, column].T.tolist()
        angles_deg = np.degrees([_angles_rad(law, each) for each in moments]).T
        return Flight(steps * CONTROL_PERIOD_S, *paths_m, angles_deg[0], angles_deg[1], ending)

    median, worst, *rest = (flight(*pair) for pair in enumerate(chosen))
    is_usual = film.is_live & (np.arange(len(chosen)) >= 2)
    terms = {name: float(term[is_usual].mean()) for name, term in film.reward_terms.items()}
    return Flights(median, worst, rest, policy.airframe.kind == "fixed_wing", terms)


def _angles_rad(law: ControlLaw, numbers: list[float]) -> tuple[float, float]:
    """The heading's error and the tilt, from the numbers of a state and a goal."""
    remaining = iter(numbers)
    state, goal = map_leaves(lambda _: next(remaining), (State(ZERO), Goal(ZERO)))
    return law.errors(state, goal).z, state.attitude.tilt_rad()
