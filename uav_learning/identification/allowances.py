"""What is added to each fitted interval, and when an interval is too wide to report.

The solver's intervals show only the scatter within one flight. An error that is the same throughout
it, such as something that the model leaves out, must be allowed for here. The sizes are
judgements; benchmarks/identify.py counts how often the widened intervals hold the truth.
"""

import math
from typing import NamedTuple

from uav_learning.identification.fitting.solver import Estimate
from uav_learning.identification.model.priors import MOTOR_LAG_S

WIDEST_SHARE = 0.5  # a wider interval says no more than an airframe file's default range does
TOO_WIDE = f"its interval is wider than ±{WIDEST_SHARE:.0%}"


class Allowance(NamedTuple):
    share: float = 0.0  # of the value
    amount: float = 0.0  # in the value's unit, as are the next two
    narrow: float = 0.0  # an interval of ± this is worth reporting, however small the value
    least: float = -math.inf

    def added(self, estimate: Estimate) -> Estimate:
        return estimate.widened(self.share, self.amount).at_least(self.least)

    def reported(self, estimate: Estimate) -> Estimate | None:
        """The widened estimate, unless it is then too wide."""
        widened = self.added(estimate)
        return widened if widened.is_within(WIDEST_SHARE, self.narrow) else None


HOVER_THROTTLE = Allowance(0.008)
GAIN = Allowance(0.04)  # the thrust slope, and each axis's gain
DRAG = Allowance(0.04, least=0.0)
VERTICAL_DRAG = DRAG._replace(narrow=0.15)
MOTOR_LAG = Allowance(0.04, 0.002, narrow=0.012, least=MOTOR_LAG_S.least)
DELAY = Allowance(amount=0.002, least=0.0)
POSITION_LEAD = Allowance(0.1, 0.01, narrow=0.03)
NOISE = Allowance(0.15, least=0.0)  # it is measured as if it were white, and it is filtered
# More for lag and gains in a shadow log, which does not say just when each setpoint changed.
SHADOW_LOG = Allowance(0.07)
