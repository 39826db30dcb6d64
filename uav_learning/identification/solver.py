"""Fits a model to signals in a band of frequencies, and says how well that holds.

The flight is cut into short windows. Each frequency is weighted by how large the errors are
there, so wind counts against the slow ones and sensor noise against the fast. Intervals and the
check both come from leaving out each tenth of the flight in turn.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import least_squares
from scipy.special import stdtrit

from uav_learning.flight.network import Array
from uav_learning.identification.grid import STEP_S, Grid

CONFIDENCE = 0.95
NORMAL_QUANTILE = 1.96
BLOCKS = 10
FEWEST_WINDOWS = 6
EDGE_STEPS = 20  # filters carry a little of one stretch into the next
OUTLIER_POWER = 3.0  # a window with errors this far over the usual counts for less
SURPRISE = 4.0  # a value this many deviations from its prior means that the model is wrong

# From values by name to the measured and the predicted signals, as columns.
Model = Callable[[dict[str, float]], tuple[Array, Array]]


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

    def is_within(self, share: float, amount: float = 0.0) -> bool:
        return self.high - self.low <= 2 * max(share * self.value, amount)


class Prior(NamedTuple):
    """What is believed before the flight: a standard deviation, of the logarithm if `is_ratio`."""

    centre: float
    spread: float
    is_ratio: bool = False

    def at(self, deviations: float) -> float:
        step = self.spread * deviations
        return float(self.centre * np.exp(step) if self.is_ratio else self.centre + step)


class Check(NamedTuple):
    """The signals, each part predicted by a fit that left it out. NaN marks unused time."""

    times_s: Array
    measured: Array
    predicted: Array
    explained: float  # the share of the measured variance


class Solution(NamedTuple):
    estimates: dict[str, Estimate]
    check: Check
    is_plausible: bool

    @property
    def values(self) -> dict[str, float]:
        return {name: estimate.value for name, estimate in self.estimates.items()}

    def passes(self, least_explained: float) -> bool:
        return self.is_plausible and self.check.explained >= least_explained


@dataclasses.dataclass(frozen=True)
class Windows:
    """Tapered windows that overlap by half, and the frequencies kept from each."""

    times_s: Array
    rows: Array  # of the grid, for each window
    low_hz: float
    high_hz: float

    @staticmethod
    def over(grid: Grid, steps: int, low_hz: float, high_hz: float) -> "Windows":
        starts = [
            start
            for stretch in grid.stretches
            for start in range(
                stretch.start + EDGE_STEPS, stretch.stop - EDGE_STEPS - steps + 1, steps // 2
            )
        ]
        rows = np.array(starts, int)[:, None] + np.arange(steps)
        return Windows(grid.times_s, rows, low_hz, high_hz)

    def where(self, is_kept: Array) -> "Windows":
        return dataclasses.replace(self, rows=self.rows[is_kept])

    @property
    def blocks(self) -> Array:
        """The block of each window. Neighbours share their errors, so blocks are runs of them."""
        count = len(self.rows)
        return np.arange(count) * min(BLOCKS, count) // count

    @property
    def frequencies_hz(self) -> Array:
        return self._bins / (self.rows.shape[1] * STEP_S)

    @property
    def _bins(self) -> Array:
        length_s = self.rows.shape[1] * STEP_S
        return np.arange(int(self.low_hz * length_s) + 1, int(self.high_hz * length_s) + 1)

    @property
    def taper(self) -> Array:
        return np.hanning(self.rows.shape[1] + 1)[:-1]

    def means(self, signals: Array) -> Array:
        return np.average(signals[self.rows], axis=1, weights=self.taper)

    def spectra(self, signals: Array) -> Array:
        """By window, frequency and column."""
        pieces = (signals[self.rows] - self.means(signals)[:, None]) * self.taper[:, None]
        return np.fft.rfft(pieces, axis=1)[:, self._bins]

    def signals(self, spectra: Array) -> Array:
        """The inverse of `spectra`, within the band. It is NaN where no window reaches."""
        count, _, columns = spectra.shape
        whole = np.zeros((count, self.rows.shape[1] // 2 + 1, columns), complex)
        whole[:, self._bins] = spectra
        sums, weights = np.zeros((2, len(self.times_s), columns))
        np.add.at(sums, self.rows, np.fft.irfft(whole, axis=1) * self.taper[:, None])
        np.add.at(weights, self.rows, self.taper[:, None] ** 2)
        return sums / np.where(weights > 0.25, weights, np.nan)


def interval_of_mean(samples: Array) -> Estimate:
    mean, count = float(samples.mean()), len(samples)
    reach = _quantile(count) * float(samples.std(ddof=1)) / count**0.5
    return Estimate(mean, mean - reach, mean + reach)


def solve(
    model: Model,
    priors: Mapping[str, Prior],
    windows: Windows,
    check_band_hz: tuple[float, float],
    instrument: Array | None = None,
) -> Solution:
    """An `instrument` is a signal that drives the response and is free of its noise.

    Only the errors that follow it then count. Without one, a feedback loop that passes sensor
    noise on to the motors would be mistaken for the vehicle's response.
    """
    guide = None if instrument is None else windows.spectra(instrument)

    def values(point: Array) -> dict[str, float]:
        return {name: prior.at(x) for (name, prior), x in zip(priors.items(), point, strict=True)}

    def errors(point: Array) -> Array:
        return windows.spectra(np.subtract(*model(values(point))))

    def terms(errors: Array, trust: Array, noise: Array) -> Array:
        """The real numbers whose squares the fit sums."""
        errors = errors * trust / noise
        if guide is not None:
            along = guide * trust
            errors = (along.conj() * errors).sum(axis=0) / (np.linalg.norm(along, axis=0) + 1e-12)
        return np.append(errors.real, errors.imag)

    def cost(point: Array, trust: Array, noise: Array) -> Array:
        return np.append(terms(errors(point), trust, noise), point)

    # A point holds each value's distance from its prior's centre, in standard deviations.
    point, unit = np.zeros(len(priors)), np.eye(len(priors))
    for _ in range(3):
        trust, noise = _weights(errors(point))
        bounds = (-2 * SURPRISE, 2 * SURPRISE)
        point = least_squares(
            cost, point, bounds=bounds, args=(trust, noise), ftol=1e-3, max_nfev=12
        ).x

    # Near the solution the model is as good as linear, which makes each refit one step.
    left = errors(point)
    slopes = np.array([(errors(point + 1e-4 * axis) - left) / 1e-4 for axis in unit])

    def refit(kept: Array) -> tuple[Array, Array]:
        jacobian = np.vstack([np.column_stack([terms(s, kept, noise) for s in slopes]), unit])
        inverse = np.linalg.pinv(jacobian)
        return -inverse @ np.append(terms(left, kept, noise), point), inverse

    blocks = windows.blocks
    count = blocks[-1] + 1
    steps = np.array([refit(trust * (blocks != b)[:, None, None])[0] for b in range(count)])
    from_priors = (refit(trust)[1][:, -len(priors) :] ** 2).sum(axis=1)
    scatter = (count - 1) * steps.var(axis=0)
    reach = np.sqrt(_quantile(count) ** 2 * scatter + NORMAL_QUANTILE**2 * from_priors)
    value, low, high = (values(np.clip(point + side * reach, -50, 50)) for side in (0, -1, 1))

    measured = windows.spectra(model(value)[0])
    predicted = measured - left - np.einsum("wp,pwfc->wfc", steps[blocks], slopes)
    return Solution(
        {name: Estimate(value[name], low[name], high[name]) for name in priors},
        _check(windows, check_band_hz, measured, predicted, trust),
        is_plausible=bool(np.abs(point).max() < SURPRISE),
    )


def _quantile(count: int) -> float:
    return float(stdtrit(count - 1, (1 + CONFIDENCE) / 2))


def _weights(errors: Array) -> tuple[Array, Array]:
    """How far to trust each window, and the size of the errors at each frequency."""
    power = np.abs(errors) ** 2 + 1e-12
    by_window = (power / np.median(power, axis=0)).mean(axis=(1, 2), keepdims=True)
    trust = np.minimum(OUTLIER_POWER * np.median(by_window) / by_window, 1.0)
    noise = uniform_filter1d(np.log((power * trust).mean(axis=(0, 2))), 3)
    return np.sqrt(trust), np.exp(noise / 2)[:, None]


def _check(
    windows: Windows, band_hz: tuple[float, float], measured: Array, predicted: Array, trust: Array
) -> Check:
    is_checked = np.clip(windows.frequencies_hz, *band_hz) == windows.frequencies_hz
    measured, predicted = measured * is_checked[:, None], predicted * is_checked[:, None]
    missed, whole = (np.sum(np.abs(x * trust) ** 2) for x in (measured - predicted, measured))
    explained = float(1.0 - missed / whole) if whole > 0.0 else 0.0
    return Check(windows.times_s, windows.signals(measured), windows.signals(predicted), explained)
