"""Why a task does not train: the cheap checks first, then the expert, its clone and the search."""

import dataclasses
from collections.abc import Callable

import numpy as np

from uav_learning.analysis.evaluation import summarise
from uav_learning.control.network import Array, Shape
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import expert_pilot, network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import PathLike
from uav_learning.flight.summary import Summary
from uav_learning.learning import lints
from uav_learning.learning.cloning import clone_expert
from uav_learning.learning.lints import Check
from uav_learning.learning.search import CLONED_EPISODES, Generation, Search
from uav_learning.learning.stress import FLYING_SUCCESS_RATE
from uav_learning.learning.training import train
from uav_learning.settings import Settings, load_settings
from uav_learning.tasks.catalogue import TaskLike, find_task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.vehicles.airframe import Airframe

EPISODES = 1000
ADVICE = {
    "expert": "The expert fails, which points at the task. Check that every episode can be won: "
    "the goal within the walls, time enough to reach it, and a success rule that can be met.",
    "clone": "The expert flies but its least-squares clone does not, which points at the "
    "observation. Add what the expert uses, such as velocity or rates, in the body frame.",
    "search": "The expert and its clone both fly, so the search is to blame. "
    "Give it more generations, or train with --start clone.",
}


@dataclasses.dataclass(frozen=True)
class Diagnosis:
    checks: tuple[Check, ...]
    pilots: dict[str, Summary]  # expert, clone and search, on the same episodes

    @property
    def cause(self) -> Check | None:
        """The first check that failed. A search that flies excuses the expert and the clone."""
        search_flies = self.checks[-1].passed
        failed = (check for check in self.checks if not check.passed)
        return next((c for c in failed if not (search_flies and c.name in self.pilots)), None)


def diagnose(
    task: TaskLike,
    airframe: Airframe | PathLike | None = None,
    profile: str = "ideal",
    seed: int = 0,
    settings: Settings | PathLike | None = None,
    on_generation: Callable[[Generation, int], object] | None = None,
) -> Diagnosis:
    source, seed = find_task(task), checked("seed", Seed, seed)
    scored = source.make(airframe, profile)
    search = Search(scored, dataclasses.replace(load_settings(settings), start="zero"), seed)
    keys = episode_keys(seed, np.arange(EPISODES), Stream.HELD_OUT)
    expert = Rollouts(scored, expert_pilot).run(NO_WEIGHTS, keys)
    clone = clone_expert(scored, search.space, search.new_episodes(CLONED_EPISODES))
    trained = train(source, scored.airframe, profile, seed, settings, on_generation)
    if trained.interrupted:
        raise KeyboardInterrupt

    def fly(shape: Shape, weights: Array) -> Summary:
        return summarise(Rollouts(scored, network_pilot(shape)).run(weights, keys))

    pilots = {
        "expert": summarise(expert),
        "clone": fly(search.space.shape, search.space.weights(clone)),
        "search": fly(trained.policy.shape, trained.policy.weights),
    }
    flies = {name: _flies(name, summary) for name, summary in pilots.items()}
    with blaming_user_code(source.kind):
        checks = [lints.equilibrium(scored), lints.slope(scored), flies["expert"]]
    if flies["expert"].passed:  # otherwise there is nothing to compare with
        checks += [lints.crashing(scored, keys, expert), lints.lingering(scored, keys, expert)]
    return Diagnosis((*checks, lints.variety(search), flies["clone"], flies["search"]), pilots)


def _flies(name: str, summary: Summary) -> Check:
    commonest = max(summary.terminations, key=summary.terminations.__getitem__)
    finding = (
        f"return {summary.mean_return:.1f}, success {summary.success_rate:.1%}, mostly {commonest}"
    )
    return Check(name, summary.success_rate >= FLYING_SUCCESS_RATE, finding, ADVICE[name])
