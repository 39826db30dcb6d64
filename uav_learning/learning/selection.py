"""The choice among a search's finalists. Its own validation is too small to see a rare crash."""

import math
from collections.abc import Sequence

from uav_learning.analysis.verdict import Examiner
from uav_learning.control.network import Layer
from uav_learning.engine.keys import Stream
from uav_learning.flight.summary import PASS_EPISODES

Layers = Sequence[Layer]


def best_that_passes(finalists: Sequence[Layers], examiner: Examiner, episodes: int) -> Layers:
    """The first to pass a trial of the verdict with no unsafe flight, or else the nearest."""
    chosen, fewest = finalists[0], (math.inf, math.inf)
    for layers in finalists if examiner.task.profile == "flight" else ():
        if examiner.judge_loop(layers)[1]:
            continue
        flown = examiner.fly(layers, min(episodes, PASS_EPISODES), Stream.VALIDATION)
        faults = len(examiner.judge_flights(layers, flown, Stream.VALIDATION)[1]), flown.unsafe
        if faults < fewest:
            chosen, fewest = layers, faults
        if not any(faults):
            break
    return chosen
