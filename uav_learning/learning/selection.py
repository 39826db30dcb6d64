"""The choice among a search's finalists. Its own validation is too small to see a rare crash."""

import math
from collections.abc import Callable, Sequence

from uav_learning.flight.network import Array
from uav_learning.flight.summary import PASS_EPISODES, PASS_SUCCESS_RATE, Summary

COMFORTABLE = 0.8  # of what a pass allows


def best_that_passes(finalists: Sequence[Array], trial: Callable[[Array], Summary]) -> Array:
    """The first that passes its trial in comfort, or else the one that comes nearest."""
    chosen, least = finalists[0], math.inf
    for weights in finalists:
        if (used := _allowance_used(trial(weights))) < least:
            chosen, least = weights, used
        if least <= COMFORTABLE:
            break
    return chosen


def _allowance_used(summary: Summary) -> float:
    """Failures or crashes, over what a pass allows. Crashes count twice, as luck hides a few."""
    failures = (1.0 - summary.success_rate) / (1.0 - PASS_SUCCESS_RATE)
    return max(failures, 2.0 * summary.crashes * PASS_EPISODES / summary.episodes)
