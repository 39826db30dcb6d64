"""Fits a model to signals, and says how well that holds.

Intervals and the check both come from leaving out each tenth of the flight in turn.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtr, stdtrit

from uav_learning.control.network import Array
from uav_learning.identification.fitting.criteria import Criterion, InBand

NORMAL_QUANTILE = 1.96  # intervals are of 95%
SURPRISE = 4.0  # a value this many deviations from its prior means that the model is wrong
REWEIGHINGS = 3  # the weights depend on the errors, and so on the fit
RIVAL_COST = 2.0  # a second fit that is not this many times worse cannot be ruled out

Values = dict[str, float]
Model = Callable[[Values], tuple[Array, Array]]  # to the measured and predicted signals, as columns


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(*(factor * number for number in self))

    def widened(self, share: float = 0.0, amount: float = 0.0) -> "Estimate":
        """With an independent error added: what the model leaves out, which no scatter shows."""
        extra = np.hypot(share * self.value, amount)
        below, above = np.hypot([self.value - self.low, self.high - self.value], extra).tolist()
        return Estimate(self.value, self.value - below, self.value + above)

    def at_least(self, least: float) -> "Estimate":
        """A fit stops a hair short of its bound, which is rounded away too."""
        return Estimate(*(max(round(number, 6), least) for number in self))

    def is_within(self, share: float, amount: float = 0.0) -> bool:
        return self.high - self.low <= 2 * max(share * self.value, amount)


class Prior(NamedTuple):
    """What is believed before the flight: a standard deviation, of the logarithm if `is_ratio`."""

    centre: float
    spread: float
    is_ratio: bool = False
    least: float = -np.inf

    @staticmethod
    def of(estimate: Estimate) -> "Prior":
        return Prior(estimate.value, (estimate.high - estimate.low) / 2 / NORMAL_QUANTILE)

    @property
    def least_deviations(self) -> float:
        if self.is_ratio and self.least > 0.0:
            return float(np.log(self.least / self.centre) / self.spread)
        return -np.inf if self.is_ratio else (self.least - self.centre) / self.spread

    def at(self, deviations: float) -> float:
        step = self.spread * deviations
        return float(self.centre * np.exp(step) if self.is_ratio else self.centre + step)


class Check(NamedTuple):
    """The signals within a band. NaN marks unused time."""

    measured: Array
    predicted: Array
    explained: float  # the share of the measured variance


class Solution(NamedTuple):
    estimates: dict[str, Estimate]
    implausible: list[str]  # the values that came out far from their priors
    measured: Array
    predicted: Array  # each part by a fit that left it out

    @property
    def values(self) -> Values:
        return {name: estimate.value for name, estimate in self.estimates.items()}

    def check(self, band: InBand, columns: int = 1) -> Check:
        measured, predicted = (band.pieces(x[:, :columns]) for x in (self.measured, self.predicted))
        trust, _ = band.weights(measured - predicted)
        missed, whole = (np.sum(np.abs(x * trust) ** 2) for x in (measured - predicted, measured))
        explained = float(1.0 - missed / whole) if whole > 0.0 else 0.0
        measured, predicted = (band.windows.signals(x, band.band_hz) for x in (measured, predicted))
        return Check(measured, predicted, explained)


def misfit(solution: Solution, check: Check, least_explained: float) -> str | None:
    """Why a fit cannot be believed, if it cannot."""
    if check.explained < least_explained:
        share = int(100 * max(check.explained, 0.0))
        return f"the fit explains {share}% of it, and {least_explained:.0%} is needed"
    if solution.implausible:
        return f"it fits only with an unlikely {' and '.join(solution.implausible)}"
    return None


def interval_of_mean(samples: Array) -> Estimate:
    mean, count = float(samples.mean()), len(samples)
    reach = _quantile(count) * float(samples.std(ddof=1)) / count**0.5
    return Estimate(mean, mean - reach, mean + reach)


def solve(
    model: Model, priors: Mapping[str, Prior], criterion: Criterion, rival: Values | None = None
) -> Solution:
    """`rival` is a second place to start from, in deviations, for a model with two good fits."""

    def values(point: Array) -> Values:
        return {name: prior.at(x) for (name, prior), x in zip(priors.items(), point, strict=True)}

    def errors(point: Array) -> Array:
        return np.subtract(*model(values(point)))

    def cost(point: Array, trust: Array, weights: Array) -> Array:
        return np.append(criterion.terms(criterion.pieces(errors(point)), trust, weights), point)

    # A point holds each value's distance from its prior's centre, in standard deviations.
    point, unit = np.zeros(len(priors)), np.eye(len(priors))
    lowest = [max(prior.least_deviations, -2 * SURPRISE) for prior in priors.values()]
    bounds = lowest, 2 * SURPRISE

    def descend(start: Array) -> Any:
        return least_squares(
            cost, start, bounds=bounds, args=(trust, weights), ftol=1e-3, max_nfev=12
        )

    for _ in range(REWEIGHINGS):
        trust, weights = criterion.weights(criterion.pieces(errors(point)))
        best = descend(point)
        point = other = best.x
    if rival:
        start = np.maximum([rival.get(name, 0.0) for name in priors], lowest)
        best, second = sorted([best, descend(start)], key=lambda each: each.cost)
        point, other = best.x, (second if second.cost < RIVAL_COST * best.cost else best).x

    # Near the solution the model is as good as linear, which makes each refit one step.
    left = errors(point)
    slopes = np.array([(errors(point + 1e-4 * axis) - left) / 1e-4 for axis in unit])
    pieces = [criterion.pieces(signal) for signal in (left, *slopes)]

    def refit(kept: Array) -> tuple[Array, Array]:
        missed, *columns = (criterion.terms(each, kept, weights) for each in pieces)
        inverse = np.linalg.pinv(np.vstack([np.column_stack(columns), unit]))
        return -inverse @ np.append(missed, point), inverse

    # A jackknife over the blocks, plus whatever doubt only the priors have settled.
    windows = criterion.windows
    blocks, count = windows.blocks, windows.blocks[-1] + 1
    steps = np.array([refit(trust * (blocks != b)[:, None, None])[0] for b in range(count)])
    from_priors = (refit(trust)[1][:, -len(priors) :] ** 2).sum(axis=1)
    scatter = (count - 1) * steps.var(axis=0)
    reach = np.sqrt(_quantile(count) ** 2 * scatter + NORMAL_QUANTILE**2 * from_priors)
    ends = np.minimum(point, other) - reach, np.maximum(point, other) + reach
    value, low, high = (values(np.clip(each, -50, 50)) for each in (point, *ends))

    block_of_row = np.interp(np.arange(len(left)), windows.rows.mean(axis=1), blocks).round()
    held_out = left + np.einsum("rp,prc->rc", steps[block_of_row.astype(int)], slopes)
    measured = model(value)[0]
    return Solution(
        {name: Estimate(value[name], low[name], high[name]) for name in priors},
        [name for name, x in zip(priors, point, strict=True) if abs(x) >= SURPRISE],
        measured,
        measured - held_out,
    )


def _quantile(count: int) -> float:
    """Student's t, for a spread that was itself measured from so few samples."""
    return float(stdtrit(count - 1, ndtr(NORMAL_QUANTILE)))
