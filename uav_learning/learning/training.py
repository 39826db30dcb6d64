"""From a task's name to a tested policy."""

import dataclasses
import time
from collections.abc import Callable

from uav_learning import __version__
from uav_learning.engine.keys import Stream
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import PathLike
from uav_learning.flight.network import Array
from uav_learning.flight.policy import Policy, Training
from uav_learning.flight.summary import PASS_EPISODES, Summary
from uav_learning.learning.evaluation import score
from uav_learning.learning.search import Generation, Search
from uav_learning.learning.selection import best_that_passes
from uav_learning.settings import Settings, load_settings
from uav_learning.tasks.catalogue import TaskLike, find_task
from uav_learning.vehicles.airframe import Airframe

TRIAL_SCALE = 2  # a finalist flies this many times the episodes that a pass takes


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

    `on_generation` is given each generation and their total. Ctrl-C ends the search early,
    and the best policy so far is tested and returned.
    """
    source, seed = find_task(task), checked("seed", Seed, seed)
    scored = source.make(airframe, profile)
    search = Search(
        source.make(scored.airframe, profile, practice=True), load_settings(settings), seed
    )

    shape = search.space.shape
    rollouts = Rollouts(scored, network_pilot(shape))
    held_out_episodes = search.budget.held_out_episodes

    def trial(weights: Array) -> Summary:
        episodes = TRIAL_SCALE * min(held_out_episodes, PASS_EPISODES)
        return score(rollouts, weights, episodes, seed, Stream.VALIDATION)

    def test(weights: Array) -> Summary:
        return score(rollouts, weights, held_out_episodes, seed, Stream.HELD_OUT)

    started_s, search_seconds, interrupted = time.perf_counter(), 0.0, False
    try:
        for _ in range(search.budget.generations):
            generation = search.step()
            search_seconds = time.perf_counter() - started_s
            if on_generation:
                on_generation(generation, search.budget.generations)
        weights = search.finalists[0]
        if profile == "flight":
            weights = best_that_passes(search.finalists, trial)
        held_out = test(weights)
    except KeyboardInterrupt:
        weights, interrupted = search.finalists[0], True
        held_out = test(weights)

    generations = search.history[-1].number
    training = Training(__version__, seed, search.settings, generations, search.env_steps)
    policy = Policy.of(source, scored, shape.unpack(weights))
    policy = dataclasses.replace(policy, training=training, held_out=held_out)
    return TrainingResult(
        policy, held_out, tuple(search.history), search.env_steps, search_seconds, interrupted
    )
