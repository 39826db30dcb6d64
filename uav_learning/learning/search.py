"""A search for a policy, one generation at a time."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from uav_learning.engine.keys import Keys, Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Results, Rollouts
from uav_learning.flight.network import Array
from uav_learning.flight.summary import PASS_EPISODES
from uav_learning.learning.cloning import clone_expert
from uav_learning.learning.optimizers import OPTIMIZERS, Optimizer
from uav_learning.learning.space import SearchSpace
from uav_learning.settings import Settings
from uav_learning.tasks.task import Task, is_crash

FAILURE_PENALTY = 0.7  # of a crash's
CLONED_EPISODES = 64
ROUGH_SHARE = 0.25
AVERAGING = 0.25
HARD_RETURN_SHARE = 0.25
STAGES, FINALISTS = 10, 8


class Budget(NamedTuple):
    """The settings whose defaults depend on the vehicle and the profile."""

    generations: int
    spread: float
    fixed_episodes: int
    rotating_episodes: int
    hard_episodes: int
    validation_episodes: int
    held_out_episodes: int


BUDGETS = {
    ("multirotor", "ideal"): Budget(50, 0.5, 16, 24, 24, 1024, 1000),
    ("multirotor", "flight"): Budget(60, 0.5, 32, 40, 24, 1024, PASS_EPISODES),
    ("fixed_wing", "ideal"): Budget(50, 0.5, 8, 16, 8, 128, 1000),
    ("fixed_wing", "flight"): Budget(50, 0.4, 16, 32, 16, 256, PASS_EPISODES),
}


def with_defaults(settings: Settings, task: Task) -> Settings:
    defaults: dict[str, Any] = BUDGETS[task.vehicle, task.profile]._asdict()
    unset = {name: value for name, value in defaults.items() if getattr(settings, name) is None}
    return dataclasses.replace(settings, **unset)


class Generation(NamedTuple):
    """How the search's mean policy did on the validation episodes."""

    number: int
    env_steps: int
    mean_return: float
    success_rate: float
    crash_rate: float


class Search:
    """Every candidate of a generation flies the same episodes.

    Some are fixed for the whole search, some are new each generation so that nothing is
    memorised, and some are the worst that the mean policy has met, so that rare crashes count.
    """

    def __init__(self, task: Task, settings: Settings, seed: int) -> None:
        self.settings = with_defaults(settings, task)
        self.budget = Budget(*(getattr(self.settings, name) for name in Budget._fields))
        self.env_steps = 0
        self.history: list[Generation] = []
        self._task, self._seed, self._episodes_drawn = task, seed, 0

        rng = np.random.default_rng(seed)
        self.space = SearchSpace(task, settings, rng)
        envelope = task.airframe.envelope.widened(settings.envelope_margin)
        self.rollouts = Rollouts(task, network_pilot(self.space.shape), envelope)
        self._fixed = self.new_episodes(self.budget.fixed_episodes)
        self._hard = self.new_episodes(self.budget.hard_episodes)
        numbers = np.arange(self.budget.validation_episodes)
        self._validation = self.rollouts.start(episode_keys(seed, numbers, Stream.VALIDATION))

        start, spread = np.zeros(self.space.size), self.budget.spread
        if settings.start == "clone":
            start = clone_expert(task, self.space, self.new_episodes(CLONED_EPISODES))
            spread /= 3
        self.optimizer: Optimizer = OPTIMIZERS[settings.optimizer](
            start, spread, settings.population, rng
        )
        self._point = start
        self._best_of_stage: dict[int, tuple[float, Array]] = {}
        self._validate(self.space.weights(start))

    @property
    def finalists(self) -> list[Array]:
        """The best policies, from different stages: later ones tend to be slower, and safer."""
        best_first = sorted(self._best_of_stage.values(), key=lambda pair: -pair[0])
        return [weights for _, weights in best_first[:FINALISTS]]

    def step(self) -> Generation:
        self.optimizer.tell(self.score(self.space.weights(self.optimizer.ask())))
        # Until a policy flies at all, its worst episodes teach nothing. After that the mean
        # wanders with each generation's luck, and its recent average is the better policy.
        is_refining = len(self.history) > ROUGH_SHARE * self.budget.generations
        self._point += (self.optimizer.mean - self._point) * (AVERAGING if is_refining else 1.0)
        if is_refining and self.budget.hard_episodes:
            self._replace_hard_episodes(self.space.weights(self.optimizer.mean))
        return self._validate(self.space.weights(self._point))

    def score(self, candidates: Array) -> Array:
        rotating = self.new_episodes(self.budget.rotating_episodes)
        results = self._fly(candidates, np.concatenate([self._fixed, rotating, self._hard]))
        # Hard episodes are rare in flight, so their crashes count in full but their returns less.
        usual = np.ones(len(self._fixed) + len(rotating))
        shares = np.concatenate([usual, np.full(len(self._hard), HARD_RETURN_SHARE)])
        return self.fitness(results, shares).mean(axis=1)

    def fitness(self, results: Results, return_shares: Array | float = 1.0) -> Array:
        """Each episode's return, over the most that it could be, less penalties."""
        most = self._task.steps * self._task.best_step_reward
        earned = np.nan_to_num(results.total_reward.astype(float) / most, nan=-1e6)
        penalty = is_crash(results.ending) + FAILURE_PENALTY * (1.0 - results.succeeded)
        return earned * return_shares - self.settings.crash_penalty * penalty

    def new_episodes(self, count: int) -> Keys:
        numbers = self._episodes_drawn + np.arange(count)
        self._episodes_drawn += count
        return episode_keys(self._seed, numbers, Stream.SEARCH)

    def _replace_hard_episodes(self, weights: Array) -> None:
        keys = np.concatenate([self._hard, self.new_episodes(self.budget.validation_episodes)])
        worst_first = np.argsort(self.fitness(self._fly(weights, keys))[0], kind="stable")
        self._hard = keys[worst_first[: len(self._hard)]]

    def _validate(self, weights: Array) -> Generation:
        results = self._fly(weights, self._validation)
        fitness = self.fitness(results)[0]
        tail = np.sort(fitness)[: max(1, len(fitness) // 100)]
        value = fitness.mean() + 0.1 * tail.mean()
        stage = STAGES * len(self.history) // (self.budget.generations + 1)
        if stage not in self._best_of_stage or value > self._best_of_stage[stage][0]:
            self._best_of_stage[stage] = value, weights
        means = (results.total_reward, results.succeeded, is_crash(results.ending))
        generation = Generation(
            len(self.history), self.env_steps, *(float(m.mean()) for m in means)
        )
        self.history.append(generation)
        return generation

    def _fly(self, weights: Array, starts: Any) -> Results:
        results = self.rollouts.run(weights, starts)
        self.env_steps += int(results.length.sum(dtype=float))
        return results
