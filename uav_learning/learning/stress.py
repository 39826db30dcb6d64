"""How much worse than its envelope a flight can get before the policy stops flying."""

import bisect
import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uav_learning.analysis.evaluation import is_near_success
from uav_learning.analysis.linearisation import Loop, corners
from uav_learning.analysis.margins import Stability, doubling_time_s, find_stability, linearised
from uav_learning.engine.blocks import Blocks
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import Seed, checked
from uav_learning.flight.policy import Policy
from uav_learning.maths import Draws, Vec3
from uav_learning.tasks.task import is_crash
from uav_learning.vehicles.envelope import Conditions, Envelope, Range

EPISODES = 64  # at each level
FLYING_SUCCESS_RATE = 0.9
COARSE_LEVELS, FINE_LEVELS = 11, 4
LONGEST_DELAY_S = 0.5
SHAKE_DOUBLING_S = 5.0  # what grows more slowly is a drift, and the margins report it
THRUST_SCALES = Range(0.2, 5.0)


class Push(NamedTuple):
    """One field of `Conditions`, moved one way from an easy value."""

    condition: str
    first: float
    last: float
    can_shake: bool = False  # too fast to move the vehicle off its goal, so no episode fails

    def levels(self, start: float, end: float, count: int) -> list[float]:
        spaced = np.geomspace if self.first else np.linspace
        return [float(f"{level:.3g}") for level in spaced(start, end, count)]


PUSHES = {
    "delay": Push("delay_s", 0.0, LONGEST_DELAY_S),
    "thrust_low": Push("thrust_scale", 1.0, THRUST_SCALES.low),
    "thrust_high": Push("thrust_scale", 1.0, THRUST_SCALES.high),
    "wind": Push("wind_mps", 0.0, 40.0),
    "motor_lag": Push("motor_lag_scale", 1.0, 50.0),
    "rate_gain_low": Push("rate_gain_scale", 1.0, 0.05),
    "rate_gain_high": Push("rate_gain_scale", 1.0, 20.0, can_shake=True),
}


@dataclasses.dataclass(frozen=True)
class LevelResult:
    level: float
    success_rate: float
    crash_rate: float
    shakes: bool = False  # the loop is unstable, and only the motors' limits hold it

    @property
    def flies(self) -> bool:
        is_safe = self.crash_rate == 0.0 and not self.shakes
        return is_safe and self.success_rate >= FLYING_SUCCESS_RATE


@dataclasses.dataclass(frozen=True)
class Limit:
    condition: str
    envelope: float  # the furthest that the airframe's envelope goes this way
    flies_to: float | None  # None if it fails at the easiest level
    stops_at: LevelResult | None  # None if it flies at every level
    trials: tuple[LevelResult, ...]  # easiest first


@dataclasses.dataclass(frozen=True)
class Stress:
    """An `ideal` policy has no limits here: its plant has none of the conditions to push."""

    limits: dict[str, Limit]
    stability: dict[str, Stability]


def stress(policy: Policy, seed: int = 1) -> Stress:
    """Fly each condition past the envelope, and find the margins of the linearised loop."""
    task = policy.make_task()
    return Stress(find_limits(policy, seed), find_stability(task, linearised(task, policy.layers)))


def find_limits(policy: Policy, seed: int = 1) -> dict[str, Limit]:
    """Climb each push in coarse steps, then in fine ones just below the first failure."""
    seed = checked("seed", Seed, seed)
    if policy.profile == "ideal":
        return {}
    rig, limits = _Rig(policy, seed), {}
    for name, push in PUSHES.items():
        trials = rig.fly(push, push.levels(push.first, push.last, COARSE_LEVELS))
        failed = _first_failure(trials)
        if 0 < failed < len(trials):
            fine = push.levels(trials[failed - 1].level, trials[failed].level, FINE_LEVELS + 2)
            trials[failed:failed] = rig.fly(push, fine[1:-1])
            failed = _first_failure(trials)
        span = envelope_span(policy.envelope, push.condition)
        limits[name] = Limit(
            push.condition,
            span.high if push.last > push.first else span.low,
            trials[failed - 1].level if failed else None,
            trials[failed] if failed < len(trials) else None,
            tuple(trials),
        )
    return limits


def envelope_span(envelope: Envelope, condition: str) -> Range:
    span = getattr(envelope, condition)
    return span if isinstance(span, Range) else Range(0.0, span)


def _first_failure(trials: Sequence[LevelResult]) -> int:
    return next((index for index, trial in enumerate(trials) if not trial.flies), len(trials))


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Roomy(Envelope):
    """Draws as `usual` does, but gives the plant room for any delay and thrust pushed on it."""

    usual: Envelope

    @staticmethod
    def around(usual: Envelope) -> "_Roomy":
        same = _Roomy(**vars(usual), usual=usual)
        delay_s = Range(0.0, LONGEST_DELAY_S)
        return dataclasses.replace(same, delay_s=delay_s, thrust_scale=THRUST_SCALES)

    def draw(self, rng: Draws, fixed_wing: bool) -> Conditions:
        # These would carry thrust away from its level, and past the usual range.
        return self.usual.draw(rng, fixed_wing)._replace(thrust_drift_per_s=0.0, payload_scale=1.0)


class _Rig:
    """Flies the same episodes at each level of one condition, with the others drawn as usual."""

    def __init__(self, policy: Policy, seed: int) -> None:
        self._policy, self._keys = policy, episode_keys(seed, np.arange(EPISODES))
        self._is_fixed_wing = policy.airframe.kind == "fixed_wing"
        envelope = _Roomy.around(policy.envelope)
        self._rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape), envelope)

    def fly(self, push: Push, levels: Sequence[float]) -> list[LevelResult]:
        blocks = self._rollouts.start(np.tile(self._keys, (len(levels), 1)))
        values: Any = np.repeat(levels, EPISODES)
        if push.condition == "wind_mps":
            values = self._wind(blocks, values)
        results = self._rollouts.run(
            self._policy.weights, self._rollouts.with_conditions(blocks, {push.condition: values})
        )
        succeeded = is_near_success(results, self._rollouts.task.law)
        rates = (
            part.reshape(-1, EPISODES).mean(axis=1).tolist()
            for part in (succeeded, is_crash(results.ending))
        )
        trials = list(map(LevelResult, levels, *rates))
        return self._with_shaking(push.condition, trials) if push.can_shake else trials

    def _with_shaking(self, condition: str, trials: list[LevelResult]) -> list[LevelResult]:
        task, layers = self._rollouts.task, self._policy.layers

        def shakes_at(delay_s: float, level: float) -> bool:
            pushed: dict[str, Any] = {condition: level, "delay_s": delay_s}
            loop = Loop(task, layers, corners(task)["slowest"]._replace(**pushed))
            closed = loop.opened(loop.start).under(layers).closed
            return (doubling_time_s(closed) or math.inf) < SHAKE_DOUBLING_S

        def shakes(trial: LevelResult) -> bool:
            # A policy can happen to damp the autopilot's shaking at one delay, and not at another.
            return any(shakes_at(delay_s, trial.level) for delay_s in task.envelope.delay_s)

        first = bisect.bisect(trials, False, key=shakes)
        return [*trials[:first], *(dataclasses.replace(t, shakes=True) for t in trials[first:])]

    def _wind(self, blocks: Blocks, speeds_mps: Any) -> Vec3:
        directions_rad = np.arange(blocks.count) * (math.tau / EPISODES)
        wind_mps = Vec3(np.cos(directions_rad), np.sin(directions_rad), 0.0) * speeds_mps
        if self._is_fixed_wing:  # it starts trimmed to the air, so it must drift with the new wind
            plant = self._rollouts.layout.snapshot.plant
            change_mps = wind_mps - blocks.read(plant.conditions.wind_mps)
            for row, change in zip(plant.body.velocity_mps, change_mps, strict=True):
                blocks.write(row, blocks.read(row) + change)
        return wind_mps
