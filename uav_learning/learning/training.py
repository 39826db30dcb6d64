"""From a task's name to a tested policy."""

import dataclasses
import time
from collections.abc import Callable, Sequence

from uav_learning import __version__
from uav_learning.analysis.verdict import Examiner
from uav_learning.control.limits import Limits
from uav_learning.control.network import Layer
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import PathLike
from uav_learning.flight.policy import Policy
from uav_learning.flight.policy_file import Training
from uav_learning.flight.summary import Summary
from uav_learning.learning.search import Generation, Search
from uav_learning.learning.selection import Trial, best_trial
from uav_learning.settings import Settings, load_settings
from uav_learning.tasks.catalogue import TaskLike, find_task
from uav_learning.vehicles.airframe import Airframe

ATTEMPTS = 3


@dataclasses.dataclass(frozen=True)
class TrainingResult:
    policy: Policy
    held_out: Summary
    history: tuple[Generation, ...]
    env_steps: int  # of live episodes only
    search_seconds: float  # compilation left out
    interrupted: bool


def train(
    task: TaskLike,
    airframe: Airframe | PathLike | None = None,
    profile: str = "flight",
    seed: int = 0,
    settings: Settings | PathLike | None = None,
    on_generation: Callable[[Generation, int], object] | None = None,
    limits: Limits | PathLike | None = None,
) -> TrainingResult:
    """Search for a policy, then test it on episodes that the search never saw.

    A `flight` policy also gets its verdict: see `policy.passed` and `policy.reasons`.
    If none of a search's best policies is likely to pass, it searches again, up to three times.

    `on_generation` is given each generation and their total. Ctrl-C ends the search early,
    and the best policy so far is tested and returned.

    `limits` bound the tilt and speed of its episodes, and become its defaults in flight.
    """
    source, seed = find_task(task), checked("seed", Seed, seed)
    scored = source.make(airframe, profile, limits=limits)
    practice = source.make(scored.airframe, profile, practice=True, limits=scored.limits)
    settings = load_settings(settings)
    searches = [search := Search(practice, settings, seed)]
    shape, budget = search.space.shape, search.budget
    examiner = Examiner(scored, shape, seed)
    is_examined = scored.profile == "flight"
    attempts = ATTEMPTS if is_examined and settings.generations is None else 1
    trials: list[Trial] = []
    search_seconds = 0.0

    def result(interrupted: bool) -> TrainingResult:
        generations = sum(each.history[-1].number for each in searches)
        steps = sum(each.env_steps for each in searches)
        training = Training(__version__, seed, search.settings, generations, steps)
        layers: Sequence[Layer] = shape.unpack(search.finalists[0])
        if trials:
            layers = min(trials, key=lambda trial: trial.faults).layers
        policy = Policy.of(source, scored, tuple(layers), training)
        policy = examiner.certified(policy, budget.held_out_episodes)
        assert policy.held_out
        history = tuple(search.history)
        return TrainingResult(policy, policy.held_out, history, steps, search_seconds, interrupted)

    try:
        for attempt in range(attempts):
            if attempt:
                searches.append(search := Search(practice, settings, seed, attempt))
            for _ in range(budget.generations):
                started_s = time.perf_counter()
                generation = search.step()
                search_seconds += time.perf_counter() - started_s
                if on_generation:
                    on_generation(generation, budget.generations)
            if is_examined:
                finalists = [shape.unpack(weights) for weights in search.finalists]
                trials.append(best_trial(finalists, examiner, budget.held_out_episodes))
                if trials[-1].is_clean:
                    break
        return result(interrupted=False)
    except KeyboardInterrupt:
        return result(interrupted=True)
