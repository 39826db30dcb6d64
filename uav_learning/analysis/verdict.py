"""The tests that a policy must pass before the bridge will fly it."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from uav_learning.analysis import reasons
from uav_learning.analysis.evaluation import rate_bound, score
from uav_learning.analysis.linearisation import Linear
from uav_learning.analysis.margins import find_stability, linearised, unstable_command
from uav_learning.analysis.reasons import Reason
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.limits import Limits
from uav_learning.control.network import Layer, Shape, pack
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.text import PathLike
from uav_learning.flight.policy import Policy, require_policy
from uav_learning.flight.summary import PASS_EPISODES, Summary, Verdict
from uav_learning.maths import ZERO
from uav_learning.tasks.fingerprint import observes_extra
from uav_learning.tasks.fw_cruise import untried_commands
from uav_learning.tasks.task import Task

SUCCESS_RATE = 0.99
STAY_WITHIN_M = 1.0
HEADING_DEG = 30.0
STABILITY_MARGINS = {"nominal": 0.2, "slowest": 0.1}
SETTLING_S, SETTLED_SHARE = 60.0, 0.25  # a small step in the goal must be followed this closely
CALM_EPISODES = 2000
SHORTEST_S = 2.0  # on average; a flight that is over sooner has tested nothing


class Examiner:
    """Gives verdicts on policies of one shape for one task, compiling each pilot once."""

    def __init__(self, task: Task, shape: Shape, seed: int) -> None:
        self.task, self._seed = task, seed
        self._rollouts = Rollouts(task, network_pilot(shape))
        self._expert_rates: dict[tuple[int, Stream], float] = {}

    def certified(self, policy: Policy, episodes: int = PASS_EPISODES) -> Policy:
        """The policy with its held-out results and its sealed verdict."""
        held_out = self.fly(policy.layers, episodes, Stream.HELD_OUT)
        policy = dataclasses.replace(policy, held_out=held_out, verdict=None)
        if policy.profile != "flight":
            return policy
        margins, unstable = self.judge_loop(policy.layers)
        expert_rate, unfit = self.judge_flights(policy.layers, held_out, Stream.HELD_OUT)
        too_few = [reasons.too_few(episodes, PASS_EPISODES)] if episodes < PASS_EPISODES else []
        unmeasured = [reasons.UNMEASURED] if observes_extra(self.task) else []
        faults = [*unstable, *unfit, *self._untried_shortfalls(policy, episodes)]
        if policy.training is None:
            faults = [reasons.for_imported(each, bool(policy.controller)) for each in faults]
        found = (*unmeasured, *too_few, *map(str, faults))
        return policy.with_verdict(Verdict(found, margins, expert_rate))

    def fly(self, layers: Sequence[Layer], episodes: int, stream: Stream) -> Summary:
        return score(self._rollouts, pack(layers), episodes, self._seed, stream)

    def judge_loop(self, layers: Sequence[Layer]) -> tuple[dict[str, float], list[Reason]]:
        """The least stability margin at each stable corner, and the reasons against the loop."""
        loops, least, found = linearised(self.task, layers), {}, []
        for corner, stability in find_stability(self.task, loops).items():
            linear, margins = loops[corner], stability.margins
            if linear is None:
                found.append(reasons.unsteady(corner))
            elif stability.doubling_time_s:
                command = unstable_command(linear)
                found.append(reasons.unstable(corner, command, stability.doubling_time_s))
            else:
                command = min(margins, key=lambda name: margins[name].stability)
                least[corner], needed = margins[command].stability, STABILITY_MARGINS[corner]
                if least[corner] < needed:
                    found.append(reasons.thin_margin(corner, command, least[corner], needed))
                if corner == "nominal":
                    found += map(reasons.unheld, self._unheld(linear))
        return least, found

    def judge_flights(
        self, layers: Sequence[Layer], flown: Summary, stream: Stream
    ) -> tuple[float | None, list[Reason]]:
        """The expert's success rate if that became the bar, and the reasons against the flights."""
        found = list(safety_shortfalls(flown, self.task, flown.episodes // PASS_EPISODES))
        mean_s = flown.mean_length * CONTROL_PERIOD_S
        if mean_s < SHORTEST_S and not found:
            found.append(reasons.too_short(mean_s, SHORTEST_S))
        if flown.success_rate >= SUCCESS_RATE:
            return None, found
        assert flown.p99
        if flown.p99.peak_m > STAY_WITHIN_M:
            return None, [*found, reasons.strays(flown, SUCCESS_RATE, STAY_WITHIN_M)]
        if (calm_rate := self._calm_success_rate(layers, stream)) < SUCCESS_RATE:
            return None, [*found, reasons.fails_in_calm(flown, SUCCESS_RATE, calm_rate)]
        expert_rate = self._expert_success_rate(flown.episodes, stream)
        if flown.success_rate < expert_rate:
            found.append(reasons.behind_expert(flown, SUCCESS_RATE, expert_rate))
        return expert_rate, found

    def _untried_shortfalls(self, policy: Policy, episodes: int) -> Iterator[Reason]:
        if task := untried_commands(self.task):
            examiner = Examiner(task, policy.shape, self._seed)
            flown = examiner.fly(policy.layers, episodes, Stream.HELD_OUT)
            found = safety_shortfalls(flown, task, episodes // PASS_EPISODES)
            yield from map(reasons.untried, found)

    def _unheld(self, linear: Linear) -> Iterator[str]:
        """What nothing pulls on is not unstable, but it drifts."""
        ends = linear.step_response(SETTLING_S)[-1]
        for name, end in zip(self.task.law.followed_names, ends, strict=True):
            if abs(end - 1.0) > SETTLED_SHARE:
                yield name

    def _calm_success_rate(self, layers: Sequence[Layer], stream: Stream) -> float:
        """With no wind, and with the gusts and the estimate's wander dying away."""
        starts = self._rollouts.start(episode_keys(self._seed, np.arange(CALM_EPISODES), stream))
        self._rollouts.with_conditions(starts, {"wind_mps": ZERO, "wander_scale": 0.0})
        return float(self._rollouts.run(pack(layers), starts).succeeded.mean(dtype=float))

    def _expert_success_rate(self, episodes: int, stream: Stream) -> float:
        if (episodes, stream) not in self._expert_rates:
            flown = score(self._expert, NO_WEIGHTS, episodes, self._seed, stream)
            self._expert_rates[episodes, stream] = flown.success_rate
        return self._expert_rates[episodes, stream]

    @functools.cached_property
    def _expert(self) -> Rollouts:
        """The package's own, so that a task cannot lower its bar with a poor one."""
        stock = next(k for k in type(self.task).__mro__ if k.__module__.startswith("uav_learning."))
        expert = getattr(stock, "expert")  # noqa: B009
        return Rollouts(self.task, lambda _, __, percept: expert(self.task, percept))


def certify(policy: Policy, limits: Limits | PathLike | None = None) -> Policy:
    """Test any policy afresh, for whether it may fly a real vehicle.

    The flights are those of its training seed, so certifying again gives the same verdict.
    What is asked of the vehicle follows from the airframe, whatever the policy's file said.

    Args:
        policy: From `train`, `load_policy` or `import_policy`.
        limits: A limits file to test under; by default, the policy's own.

    Returns:
        The policy with new `held_out` results, and for `flight` a verdict: see `passed`.
    """
    require_policy(policy, "certify")
    source = policy.named_source
    policy = policy.under(policy.flight_limits(limits))
    demands = source.make(policy.airframe, policy.profile, limits=policy.limits).demands
    task = dataclasses.replace(policy, demands=demands).make_task()
    policy = Policy.of(source, task, policy.layers, policy.training)
    seed = policy.training.seed if policy.training else 0
    return Examiner(task, policy.shape, seed).certified(policy)


def safety_shortfalls(flown: Summary, task: Task, allowed_unsafe: int) -> Iterator[Reason]:
    assert flown.p99
    if flown.unsafe > allowed_unsafe:
        yield reasons.unsafe(flown, allowed_unsafe)
    if flown.p99.final_m > task.law.near_m:
        yield reasons.ends_far(flown.p99.final_m, task.law.near_m)
    if flown.p99.heading_deg > HEADING_DEG:
        yield reasons.loses_heading(task.law.followed_names[-1], flown.p99.heading_deg, HEADING_DEG)


def evaluation_shortfalls(policy: Policy, flown: Summary) -> list[str]:
    """What any number of flights shows to be short of a pass, beyond what chance explains."""
    allowed_unsafe = -(-flown.episodes // PASS_EPISODES)
    found = list(map(str, safety_shortfalls(flown, policy.make_task(), allowed_unsafe)))
    expert_rate = policy.verdict.expert_success_rate if policy.verdict and policy.passed else None
    bar = SUCCESS_RATE if expert_rate is None else expert_rate
    if rate_bound(round(flown.success_rate * flown.episodes), flown.episodes) < bar:
        found.append(reasons.seldom_succeeds(flown, bar))
    return found
