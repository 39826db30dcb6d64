"""A search for a policy, one generation at a time."""

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np

from uav_learning.analysis.evaluation import is_near_success
from uav_learning.analysis.linearisation import Opened
from uav_learning.analysis.verdict import HEADING_DEG
from uav_learning.control.network import Array
from uav_learning.engine.keys import Keys, Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Results, Rollouts
from uav_learning.flight.summary import PASS_EPISODES
from uav_learning.learning.cloning import clone_expert
from uav_learning.learning.optimizers import OPTIMIZERS, Optimizer
from uav_learning.learning.robustness import Robustness, opened_loops
from uav_learning.learning.space import SearchSpace
from uav_learning.settings import Settings
from uav_learning.tasks.task import Task, is_crash

FAILURE_PENALTY = 0.7  # of a crash's
HARD_FAULT_PENALTY = 0.04  # for a finalist that is unsafe in every hard episode
MARGIN_PENALTY = 0.3  # for each unit of stability margin that is lacking
CLONED_EPISODES = 64
ROUGH_SHARE = 0.25
AVERAGING = 0.25
HARD_RETURN_SHARE = 0.25
SCOUTED = {"ideal": 1, "flight": 3}  # times the validation episodes
# In `flight`, a third of the episodes decides which third of the candidates fly the rest.
HEATS = 3
EPISODES_PER_ATTEMPT = 2**30
STAGES, FINALISTS = 10, 8
NEURAL_WIDTHS, NEURAL_ROUNDS = (32,), 24


class Budget(NamedTuple):
    """The settings whose defaults depend on the vehicle and the profile."""

    start: str
    generations: int
    rounds: int
    spread: float
    fixed_episodes: int
    rotating_episodes: int
    hard_episodes: int
    validation_episodes: int
    held_out_episodes: int


BUDGETS = {
    ("multirotor", "ideal"): Budget("zero", 50, 0, 0.5, 16, 24, 24, 1024, 1000),
    ("multirotor", "flight"): Budget("signs", 36, 10, 0.5, 32, 40, 24, 256, PASS_EPISODES),
    ("fixed_wing", "ideal"): Budget("zero", 50, 0, 0.5, 8, 16, 8, 128, 1000),
    ("fixed_wing", "flight"): Budget("signs", 24, 0, 0.4, 16, 24, 8, 128, PASS_EPISODES),
}


def with_defaults(settings: Settings, task: Task) -> Settings:
    defaults: dict[str, Any] = BUDGETS[task.vehicle, task.profile]._asdict()
    if settings.is_neural:
        defaults["rounds"] = NEURAL_ROUNDS
        settings = dataclasses.replace(
            settings, hidden_layers=settings.hidden_layers or NEURAL_WIDTHS
        )
    elif (settings.generations or math.inf) < defaults["generations"]:  # a quick, rough look
        defaults["rounds"] = 0
    defaults["policy"] = "neural" if settings.is_neural else "linear"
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

    def __init__(self, task: Task, settings: Settings, seed: int, attempt: int = 0) -> None:
        """Each `attempt` of a seed draws other candidates, and other episodes."""
        self.settings = with_defaults(settings, task)
        self.budget = Budget(*(getattr(self.settings, name) for name in Budget._fields))
        self.env_steps = 0
        self.history: list[Generation] = []
        self.task, self._seed, self._episodes_drawn = task, seed, attempt * EPISODES_PER_ATTEMPT

        self.rng = np.random.default_rng([seed, attempt] if attempt else seed)
        self.space = SearchSpace(task, settings)
        self.envelope = task.envelope.widened(settings.envelope_margin)
        self.rollouts = Rollouts(task, network_pilot(self.space.shape), self.envelope)
        self._robustness = None
        if task.profile == "flight":
            self._robustness = Robustness(self.loops, self.space.shape, task.vehicle)
        self._fixed = self.new_episodes(self.budget.fixed_episodes)
        self.hard_episodes = self.new_episodes(self.budget.hard_episodes)
        self._was_unsafe = np.zeros(len(self.hard_episodes), bool)
        numbers = np.arange(self.budget.validation_episodes)
        self._validation = self.rollouts.start(episode_keys(seed, numbers, Stream.VALIDATION))

        spread = self.budget.spread
        start = self.space.signs * (spread if self.budget.start == "signs" else 0.0)
        if settings.start == "clone":
            start = clone_expert(task, self.space, self.new_episodes(CLONED_EPISODES))
            spread /= 3
        self.optimizer: Optimizer = OPTIMIZERS[settings.optimizer](
            start, spread, settings.population, self.rng
        )
        self._point = start
        self._best_of_stage: dict[int, tuple[float, Array]] = {}
        self._consider(self.space.weights(start))

    @functools.cached_property
    def loops(self) -> dict[str, Opened]:
        return opened_loops(self.task, self.space.shape)

    @property
    def finalists(self) -> list[Array]:
        """The best policies, from different stages: later ones tend to be slower, and safer."""
        values, weights = map(np.array, zip(*self._best_of_stage.values(), strict=True))
        if self._robustness and self._was_unsafe.any():
            # Validation is too small to show the rare faults that the search has met since.
            faults = is_unsafe(self.rollouts.run(weights, self.hard_episodes)).mean(axis=1)
            values = values - HARD_FAULT_PENALTY * faults
        return list(weights[np.argsort(-values, kind="stable")[:FINALISTS]])

    def step(self) -> Generation:
        self.optimizer.tell(self.score(self.space.weights(self.optimizer.ask())))
        # Until a policy flies at all, its worst episodes teach nothing. After that the mean
        # wanders with each generation's luck, and its recent average is the better policy.
        is_refining = len(self.history) > ROUGH_SHARE * self.budget.generations
        self._point += (self.optimizer.mean - self._point) * (AVERAGING if is_refining else 1.0)
        if is_refining and self.budget.hard_episodes:
            self._replace_hard_episodes(self.space.weights(self.optimizer.mean))
        return self._consider(self.space.weights(self._point))

    def score(self, candidates: Array) -> Array:
        rotating = self.new_episodes(self.budget.rotating_episodes)
        keys = np.concatenate([self._fixed, rotating, self.hard_episodes])
        # Hard episodes are rare in flight, so their crashes count in full but their returns less.
        shares = np.where(
            np.arange(len(keys)) < len(keys) - len(self.hard_episodes), 1.0, HARD_RETURN_SHARE
        )

        def total(chosen: Any, episodes: Any) -> Array:
            results = self.fly(self.rollouts, candidates[chosen], keys[episodes])
            return self.fitness(results, shares[episodes]).sum(axis=1)

        if self._robustness is None:
            return total(slice(None), slice(None)) / len(keys)
        fragility = self._fragility(candidates)
        is_first = np.arange(len(keys)) % HEATS == 0
        totals = total(slice(None), is_first)
        scores = totals / is_first.sum() - fragility
        if not is_first.all():
            best = np.argsort(-scores, kind="stable")[: -(-len(scores) // HEATS)]
            final = (totals[best] + total(best, ~is_first)) / len(keys) - fragility[best]
            scores += final.min() - scores[best].min()  # the others keep their order, below these
            scores[best] = final
        return scores

    def fitness(self, results: Results, return_shares: Array | float = 1.0) -> Array:
        """Each episode's return, over the most that it could be, less penalties."""
        most = self.task.steps * self.task.best_step_reward
        earned = np.nan_to_num(results.total_reward.astype(float) / most, nan=-1e6)
        is_sound = is_near_success(results, self.task.law)
        is_sound &= results.heading_swing_rad <= math.radians(HEADING_DEG)
        penalty = is_unsafe(results) + FAILURE_PENALTY * ~is_sound
        return earned * return_shares - self.settings.crash_penalty * penalty

    def new_episodes(self, count: int) -> Keys:
        numbers = self._episodes_drawn + np.arange(count)
        self._episodes_drawn += count
        return episode_keys(self._seed, numbers, Stream.SEARCH)

    def validate(self, rollouts: Rollouts, weights: Array) -> tuple[Generation, Results]:
        """Fly the validation episodes, and add a generation to the history."""
        results = self.fly(rollouts, weights, self._validation)
        means = (results.total_reward, results.succeeded, is_crash(results.ending))
        self.history.append(
            Generation(len(self.history), self.env_steps, *(float(m.mean()) for m in means))
        )
        return self.history[-1], results

    def fly(self, rollouts: Rollouts, weights: Array, starts: Any) -> Results:
        """Flights whose steps are counted."""
        results = rollouts.run(weights, starts)
        self.env_steps += int(results.length.sum(dtype=float))
        return results

    def _fragility(self, candidates: Array) -> Array:
        if self._robustness is None:
            return np.zeros(len(candidates))
        return MARGIN_PENALTY * self._robustness.shortfalls(candidates)

    def _replace_hard_episodes(self, weights: Array) -> None:
        """One that was ever unsafe stays, or the search would drift back to the fault."""
        scouted = self.new_episodes(SCOUTED[self.task.profile] * self.budget.validation_episodes)
        keys = np.concatenate([self.hard_episodes, scouted])
        results = self.fly(self.rollouts, weights, keys)
        was_unsafe = is_unsafe(results)[0]
        was_unsafe[: len(self.hard_episodes)] |= self._was_unsafe
        worst = np.lexsort((self.fitness(results)[0], ~was_unsafe))[: len(self.hard_episodes)]
        self.hard_episodes, self._was_unsafe = keys[worst], was_unsafe[worst]

    def _consider(self, weights: Array) -> Generation:
        """Validate a policy, and keep it if it is the best of its stage."""
        stage = STAGES * len(self.history) // (self.budget.generations + 1)
        generation, results = self.validate(self.rollouts, weights)
        fitness = self.fitness(results)[0]
        tail = np.sort(fitness)[: max(1, len(fitness) // 100)]
        value = fitness.mean() + 0.1 * tail.mean() - self._fragility(weights[None])[0]
        if stage not in self._best_of_stage or value > self._best_of_stage[stage][0]:
            self._best_of_stage[stage] = value, weights
        return generation


def is_unsafe(results: Results) -> Array:
    return is_crash(results.ending) | (results.breach > 0)
