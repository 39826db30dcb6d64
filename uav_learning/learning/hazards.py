"""The unsafe flights that refinement has found, and how much it pays to avoid each kind."""

import math
from collections.abc import Callable

import numpy as np

from uav_learning.analysis.verdict import HEADING_DEG
from uav_learning.control.limits import Breach
from uav_learning.control.network import Array
from uav_learning.engine.keys import Keys
from uav_learning.engine.rollouts import Results
from uav_learning.learning.search import is_unsafe
from uav_learning.tasks.task import is_crash

KEPT = 64  # episodes of each kind
LEAST_CAUTION, MOST_CAUTION, TIGHTENING = 1.0, 30.0, 3.0
RISE, FALL = 2.0, 0.85
HARMLESS_TURNED_SHARE = 0.005  # of flights; the verdict lets 1% lose their heading


class Hazards:
    """Each is named for the cost that should prevent it, and has a factor on that cost's price.

    The factors rise and fall until four rounds' scouting in five finds no flight of that kind.
    """

    def __init__(self, hardest: Keys, rng: np.random.Generator) -> None:
        self.cautions = dict.fromkeys(("crash", "strain", "swinging", "heading"), 1.0)
        self._least = dict.fromkeys(self.cautions, LEAST_CAUTION)
        self._hardest, self._rng = hardest, rng  # the search's
        self._found = dict.fromkeys(self.cautions, hardest[:0])

    def learn(self, keys: Keys, results: Results, fly_start: Callable[[Keys], Results]) -> None:
        for name, is_found in _kinds(results).items():
            found = keys[is_found]
            if name == "swinging" and len(found):
                # If the start swung too, it is the autopilot's loop that rings, beyond any policy.
                found = found[~_kinds(fly_start(found))[name]]
            self._found[name] = np.concatenate([self._found[name], found])[-KEPT:]
            caution = self.cautions[name] * (RISE if len(found) else FALL)
            self.cautions[name] = max(min(caution, MOST_CAUTION), self._least[name])

    def tighten(self) -> None:
        self.cautions = {name: each * TIGHTENING for name, each in self.cautions.items()}
        self._least = dict(self.cautions)

    def recalled(self, otherwise: Keys) -> Keys:
        """As many hard episodes, if there are any. A common kind does not crowd out a rare one."""
        pools = [each for each in (self._hardest, *self._found.values()) if len(each)]
        if not pools:
            return otherwise
        odds = np.concatenate([np.full(len(each), len(each) ** -0.5) for each in pools])
        return self._rng.choice(np.concatenate(pools), len(otherwise), p=odds / odds.sum())


def _kinds(results: Results) -> dict[str, Array]:
    """Of one policy's flights."""
    swung = np.isin(results.breach[0], (Breach.ROLL_OSCILLATION, Breach.PITCH_OSCILLATION))
    strained = is_unsafe(results)[0] & ~swung
    turned = results.heading_swing_rad[0] > math.radians(HEADING_DEG)
    return {
        "crash": is_crash(results.ending[0]),
        "strain": strained,
        "swinging": swung,
        "heading": turned & (turned.mean() > HARMLESS_TURNED_SHARE),
    }
