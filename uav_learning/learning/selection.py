"""The choice among a search's finalists. Its own validation is too small to see a rare crash."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from uav_learning.analysis.verdict import Examiner
from uav_learning.control.network import Layer
from uav_learning.engine.keys import Stream
from uav_learning.flight.summary import PASS_EPISODES

# A trial is this many times the verdict's flights. A network's is longer, as descent spends all the
# safety that it is not made to keep.
TRIAL_SCALE, NETWORK_TRIAL_SCALE = 2, 5
EPISODES_PER_UNSAFE = 5 * PASS_EPISODES  # only so many excuse one unsafe flight
FIRST_LOOK = 8  # most poor finalists show it in one part in this many


class Trial(NamedTuple):
    faults: tuple[float, float]  # the reasons against it, and its share of unsafe flights
    layers: Sequence[Layer]

    @property
    def is_clean(self) -> bool:
        return not any(self.faults)


def best_trial(finalists: Sequence[Sequence[Layer]], examiner: Examiner, episodes: int) -> Trial:
    """Of the first finalist whose trial is clean, or else of the one that comes nearest."""
    best = Trial((math.inf, math.inf), finalists[0])
    for layers in finalists:
        if examiner.judge_loop(layers)[1]:
            continue
        scale = NETWORK_TRIAL_SCALE if len(layers) > 1 else TRIAL_SCALE
        count = scale * min(episodes, PASS_EPISODES)
        flown = examiner.fly(layers, -(-count // FIRST_LOOK), Stream.VALIDATION)
        if not flown.unsafe:
            flown = examiner.fly(layers, count, Stream.VALIDATION)
        reasons = examiner.judge_flights(layers, flown, Stream.VALIDATION)[1]
        # Among those that would fail anyway, what the verdict would excuse decides nothing.
        excused = flown.episodes // (PASS_EPISODES if reasons else EPISODES_PER_UNSAFE)
        unsafe = max(flown.unsafe - excused, 0)
        trial = Trial((len(reasons), unsafe / flown.episodes), layers)
        best = min(best, trial, key=lambda each: each.faults)
        if best.is_clean:
            break
    return best
