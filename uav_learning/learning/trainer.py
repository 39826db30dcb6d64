"""The stages of training: search, refine and try, and all of it again if the trial finds faults."""

import functools
import time
from collections.abc import Callable, Sequence

from uav_learning.analysis.verdict import Examiner
from uav_learning.control.network import Layer, Shape
from uav_learning.learning.refinement import TIGHTER_ROUNDS, Refinement
from uav_learning.learning.search import Generation, Search
from uav_learning.learning.selection import Trial, best_trial
from uav_learning.settings import Settings
from uav_learning.tasks.task import Task

ATTEMPTS, TIGHTENINGS = 3, 2
OnGeneration = Callable[[Generation, int], object]


class Trainer:
    """`best` is a policy at every moment, so `run` may be interrupted."""

    def __init__(self, practice: Task, scored: Task, settings: Settings, seed: int) -> None:
        self._new_search = functools.partial(Search, practice, settings, seed)
        self.examiner = functools.cache(lambda shape: Examiner(scored, shape, seed))
        self.searches = [self._new_search()]
        self.seconds = 0.0  # of generations and rounds
        self._is_examined = scored.profile == "flight"
        self._attempts = ATTEMPTS if self._is_examined and settings.generations is None else 1
        self._trials: list[Trial] = []
        self._untried: Refinement | None = None

    @property
    def best(self) -> Sequence[Layer]:
        """Of those that are as likely to pass, a network is what was asked for."""
        if self._trials:
            return min(
                self._trials,
                key=lambda t: (t.faults[0] > 0, not t.is_clean, -len(t.layers), t.faults),
            ).layers
        if self._untried and self._untried.is_better():
            return self._untried.layers
        return self._finalists()[0]

    def run(self, on_generation: OnGeneration) -> None:
        for attempt in range(self._attempts):
            if attempt:
                self.searches.append(self._new_search(attempt))
            search = self.searches[-1]
            self._repeat(search.step, search.budget.generations, on_generation)
            if search.budget.rounds and self._refine(search, on_generation):
                return
            if self._try(self._finalists()) and not search.settings.is_neural:
                return

    def _refine(self, search: Search, on_generation: OnGeneration) -> bool:
        """Whether gradients gave a better policy, with a clean trial."""
        self._untried = refinement = Refinement(search, search.finalists[0])
        for tightenings in range(TIGHTENINGS + 1):
            if tightenings:
                refinement.tighten()
            rounds = TIGHTER_ROUNDS if tightenings else search.budget.rounds
            self._repeat(refinement.step, rounds, on_generation)
            if not refinement.is_better():
                return False
            if self._try([refinement.layers]):
                return True
        return False

    def _repeat(self, step: Callable[[], Generation], count: int, report: OnGeneration) -> None:
        budget = self.searches[-1].budget
        for _ in range(count):
            started_s = time.perf_counter()
            generation = step()
            self.seconds += time.perf_counter() - started_s
            report(generation, max(budget.generations + budget.rounds, generation.number))

    def _try(self, finalists: Sequence[Sequence[Layer]]) -> bool:
        """Whether one of them has a clean trial. In `ideal`, the first is taken as it is."""
        trial = Trial((0, 0), finalists[0])
        if self._is_examined:
            episodes = self.searches[-1].budget.held_out_episodes
            trial = best_trial(finalists, self.examiner(Shape.of(finalists[0])), episodes)
        self._trials.append(trial)
        return trial.is_clean

    def _finalists(self) -> list[Sequence[Layer]]:
        search = self.searches[-1]
        return [search.space.shape.unpack(weights) for weights in search.finalists]
