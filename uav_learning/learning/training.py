"""From a task's name to a tested policy."""

import dataclasses
from collections.abc import Callable
from typing import Literal

from uav_learning import __version__
from uav_learning.control.limits import Limits
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import PathLike
from uav_learning.flight.policy import Policy
from uav_learning.flight.policy_file import Training
from uav_learning.flight.summary import Summary
from uav_learning.learning.search import Generation
from uav_learning.learning.trainer import Trainer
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
    limits: Limits | PathLike | None = None,
    policy: Literal["linear", "neural"] | None = None,
) -> TrainingResult:
    """Search for a policy, then test it on episodes that the search never saw.

    If none of a search's best policies is likely to pass, it searches again, up to three times.
    Ctrl-C ends the search early, and the best policy so far is tested and returned.

    Args:
        task: A built-in task's name, `FILE.py:CLASS`, or a class.
        airframe: A shipped airframe's name, a file or an airframe; by default, the task's.
        profile: `flight`; or `ideal`, which has no delay, wind or noise, and is for simulation.
        seed: The same seed gives the same policy, on the same kind of processor.
        settings: `Settings`, or a file of them.
        on_generation: Is given each generation, and their total.
        limits: A file that bounds its episodes' tilt and speed, and gives its defaults in flight.
        policy: `linear`, the default; or `neural`, which adds a small network to the gains.

    Returns:
        The `policy`, its `held_out` results and the search's `history`. A `flight` policy has its
        verdict: see `policy.passed` and `policy.reasons`.
    """
    source, seed = find_task(task), checked("seed", Seed, seed)
    scored = source.make(airframe, profile, limits=limits)
    practice = source.make(scored.airframe, profile, practice=True, limits=scored.limits)
    settings = load_settings(settings)
    if policy is not None:
        settings = load_settings(dataclasses.replace(settings, policy=policy))
    trainer = Trainer(practice, scored, settings, seed)

    def result(interrupted: bool) -> TrainingResult:
        searches, last = trainer.searches, trainer.searches[-1]
        generations = sum(each.history[-1].number for each in searches)
        steps = sum(each.env_steps for each in searches)
        training = Training(__version__, seed, last.settings, generations, steps)
        best = Policy.of(source, scored, tuple(trainer.best), training)
        best = trainer.examiner(best.shape).certified(best, last.budget.held_out_episodes)
        assert best.held_out
        history = tuple(last.history)
        return TrainingResult(best, best.held_out, history, steps, trainer.seconds, interrupted)

    try:
        trainer.run(on_generation or (lambda *_: None))
        return result(interrupted=False)
    except KeyboardInterrupt:
        return result(interrupted=True)
