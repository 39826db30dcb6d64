"""Scoring a policy on episodes that it was not trained on."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from scipy.special import betaincinv

from uav_learning.control.law import ControlLaw
from uav_learning.control.limits import Breach
from uav_learning.engine.blocks import Floats
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Results, Rollouts
from uav_learning.files.schema import Between, Seed, checked
from uav_learning.flight.policy import Policy, require_policy
from uav_learning.flight.summary import Spread, Summary, Tails
from uav_learning.settings import MAX_EPISODES
from uav_learning.tasks.task import Ending, is_crash, is_finish

BATCH_EPISODES = 32_768


def evaluate(
    policy: Policy,
    episodes: int = 1000,
    seed: int = 1,
    on_progress: Callable[[int], object] | None = None,
) -> Summary:
    """Score a policy on the task, the airframe and the profile that it is for.

    Args:
        policy: From `train`, `load_policy` or `import_policy`.
        episodes: How many to fly, up to ten million.
        seed: The episodes are the first ones of a Gymnasium environment reset with this.
        on_progress: Is told how many more episodes are done.

    Returns:
        The return, the success rate, the error and the endings, over all episodes.
    """
    require_policy(policy, "evaluate")
    episodes = checked("episodes", Annotated[int, Between(1, MAX_EPISODES)], episodes)
    seed = checked("seed", Seed, seed)
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    return score(rollouts, policy.weights, episodes, seed, Stream.PUBLIC, on_progress)


def score(
    rollouts: Rollouts,
    weights: Floats,
    episodes: int,
    seed: int,
    stream: Stream,
    on_progress: Callable[[int], object] | None = None,
) -> Summary:
    batches = []
    for first in range(0, episodes, BATCH_EPISODES):
        numbers = np.arange(first, min(first + BATCH_EPISODES, episodes))
        batches.append(rollouts.run(weights, episode_keys(seed, numbers, stream)))
        if on_progress:
            on_progress(len(numbers))
    return summarise(Results(*map(np.hstack, zip(*batches, strict=True))))


def summarise(results: Results) -> Summary:
    """The results of one candidate."""
    episodes, crashes = results.ending.size, int(is_crash(results.ending).sum())
    counts = np.bincount(results.ending.ravel().astype(np.int8))
    median_m, p95_m = np.percentile(np.nan_to_num(results.error_m), [50, 95]).tolist()
    breaches = results.breach[~is_crash(results.ending)].astype(np.int8)
    headings_deg = np.degrees(results.heading_swing_rad)
    return Summary(
        episodes=episodes,
        mean_return=float(np.nan_to_num(results.total_reward).mean(dtype=float)),
        mean_length=float(results.length.mean(dtype=float)),
        success_rate=float(results.succeeded.mean(dtype=float)),
        terminations={
            Ending(code).reason: 100.0 * count / episodes
            for code, count in enumerate(counts.tolist())
            if count
        },
        error_m=Spread(median_m, p95_m),
        crashes=crashes,
        crash_rate_bound=rate_bound(crashes, episodes),
        hand_backs={
            Breach(code).name.lower(): count
            for code, count in enumerate(np.bincount(breaches).tolist())
            if code and count
        },
        p99=Tails(*map(_p99, (results.final_error_m, peak_errors_m(results), headings_deg))),
    )


def is_near_success(results: Results, law: ControlLaw) -> Any:
    """A success by the task's rule that also ended near the goal."""
    return (results.succeeded > 0) & (results.final_error_m <= law.near_m)


def peak_errors_m(results: Results) -> Floats:
    """A flight that finishes is still on its way until then, so only its end counts."""
    peaks_m = np.maximum(results.peak_error_m, results.final_error_m)
    return np.where(is_finish(results.ending), results.final_error_m, peaks_m)


def rate_bound(count: int, episodes: int) -> float:
    """The highest rate that could give this count, by Clopper and Pearson's 95% bound."""
    return 1.0 if count == episodes else float(betaincinv(count + 1, episodes - count, 0.95))


def _p99(values: Floats) -> float:
    return float(np.percentile(np.nan_to_num(values, nan=1e9, posinf=1e9), 99, method="higher"))
