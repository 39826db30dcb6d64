"""From a task's name to a tested policy."""

import dataclasses
import time
from collections.abc import Callable, Sequence

from uav_learning import __version__
from uav_learning.analysis.verdict import Examiner
from uav_learning.control.network import Layer
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import PathLike
from uav_learning.flight.policy import Policy
from uav_learning.flight.policy_file import Training
from uav_learning.flight.summary import Summary
from uav_learning.learning.search import Generation, Search
from uav_learning.learning.selection import best_that_passes
from uav_learning.settings import Settings, load_settings
from uav_learning.tasks.catalogue import TaskLike, find_task
from uav_learning.vehicles.airframe import Airframe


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
) -> TrainingResult:
    """Search for a policy, then test it on episodes that the search never saw.

    A `flight` policy also gets its verdict: see `policy.passed` and `policy.reasons`.
    `on_generation` is given each generation and their total. Ctrl-C ends the search early,
    and the best policy so far is tested and returned.
    """
    source, seed = find_task(task), checked("seed", Seed, seed)
    scored = source.make(airframe, profile)
    search = Search(
        source.make(scored.airframe, profile, practice=True), load_settings(settings), seed
    )

    shape, episodes = search.space.shape, search.budget.held_out_episodes
    examiner = Examiner(scored, shape, seed)

    def tested(layers: Sequence[Layer]) -> Policy:
        generations = search.history[-1].number
        training = Training(__version__, seed, search.settings, generations, search.env_steps)
        return examiner.certified(Policy.of(source, scored, tuple(layers), training), episodes)

    started_s, search_seconds, interrupted = time.perf_counter(), 0.0, False
    try:
        for _ in range(search.budget.generations):
            generation = search.step()
            search_seconds = time.perf_counter() - started_s
            if on_generation:
                on_generation(generation, search.budget.generations)
        finalists = [shape.unpack(weights) for weights in search.finalists]
        policy = tested(best_that_passes(finalists, examiner, episodes))
    except KeyboardInterrupt:
        policy, interrupted = tested(shape.unpack(search.finalists[0])), True
    assert policy.held_out
    history = tuple(search.history)
    return TrainingResult(
        policy, policy.held_out, history, search.env_steps, search_seconds, interrupted
    )
