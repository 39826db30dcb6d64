"""Two ways to weigh a model's errors, each by how large and how lasting the errors prove to be."""

from typing import Protocol

import numpy as np
from scipy.ndimage import uniform_filter1d

from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import Grid
from uav_learning.identification.fitting.windows import Windows

OUTLIER = 3.0  # a window whose error is this many times the usual counts for less
LEAST_NOISE_MPS2 = 0.05  # smaller errors are the model's own and the velocity's, not the wind's


class Criterion(Protocol):
    windows: Windows

    def pieces(self, errors: Array) -> Array:
        """What is judged of the errors: by window, then by frequency or age, then by column."""

    def weights(self, pieces: Array) -> tuple[Array, Array]:
        """How far to trust each window, and the weights of its pieces."""

    def terms(self, pieces: Array, trust: Array, weights: Array) -> Array:
        """The real numbers whose squares the fit sums."""


class InBand:
    """Judges a band of frequencies. Wind counts against the slow, and sensor noise the fast.

    An `instrument` is a signal that drives the response and is free of its noise. Only the errors
    that follow it then count. Without one, a feedback loop that passes sensor noise on to the
    motors would be mistaken for the vehicle's response.
    """

    def __init__(
        self, windows: Windows, band_hz: tuple[float, float], instrument: Array | None = None
    ) -> None:
        self.windows, self.band_hz = windows, band_hz
        self._guide = None if instrument is None else self.pieces(instrument)

    def pieces(self, errors: Array) -> Array:
        return self.windows.spectra(errors, self.band_hz)

    def weights(self, pieces: Array) -> tuple[Array, Array]:
        power = np.abs(pieces) ** 2 + 1e-12
        by_window = (power / np.median(power, axis=0)).mean(axis=(1, 2), keepdims=True)
        trust = np.minimum(OUTLIER * np.median(by_window) / by_window, 1.0)
        noise = uniform_filter1d(np.log((power * trust).mean(axis=(0, 2))), 3)
        return np.sqrt(trust), np.exp(-noise / 2)[:, None]

    def terms(self, pieces: Array, trust: Array, weights: Array) -> Array:
        errors = pieces * trust * weights
        if self._guide is not None:
            along = self._guide * trust
            errors = (along.conj() * errors).sum(axis=0) / (np.linalg.norm(along, axis=0) + 1e-12)
        return np.append(errors.real, errors.imag)


class Innovations:
    """Judges the part of each east, north and up error that the errors before it do not foretell.

    A gust moves the vehicle and the autopilot answers, so both follow the errors of the past,
    and would be mistaken for drag and thrust. Neither can follow what is new in an error.
    Where the flight is not `lively`, they follow little else, and only the mean error counts.
    """

    SAMPLE_STEPS = 10  # errors are judged once in this many steps of the grid
    LAGS = 6  # each is predicted from this many samples before it

    def __init__(self, grid: Grid, used: Windows, lively: Windows) -> None:
        every = Windows.over(grid, (self.LAGS + 2) * self.SAMPLE_STEPS, self.SAMPLE_STEPS)
        self.windows = every.where(every.are_within(used))
        self._is_lively = self.windows.are_within(lively)[:, None]
        navigating = self.windows.hold(grid.navigating)
        self._is_seen = np.column_stack([navigating, navigating, np.ones(len(navigating))])[:, None]

    def pieces(self, errors: Array) -> Array:
        """Each is averaged twice, so it is the change in the mean velocity between samples."""
        for _ in range(2):
            errors = uniform_filter1d(errors, self.SAMPLE_STEPS, axis=0)
        return errors[self.windows.rows[:, self.SAMPLE_STEPS :: self.SAMPLE_STEPS]]

    def weights(self, pieces: Array) -> tuple[Array, Array]:
        trust = self._is_seen
        for _ in range(2):
            varying = pieces - _mean(pieces, trust)
            level, up = (_whitening(varying[..., axes], trust[..., axes]) for axes in ([0, 1], [2]))
            weights = np.column_stack([level, level, up])
            deviations = np.abs(np.sum(varying * weights, axis=1, keepdims=True))
            trust = self._is_seen * OUTLIER / np.maximum(deviations, OUTLIER)
        return trust, weights

    def terms(self, pieces: Array, trust: Array, weights: Array) -> Array:
        mean = _mean(pieces, trust)
        new = np.einsum("wac,ac->wc", pieces - mean, weights) * self._is_lively * trust[:, 0]
        # Only an updraught excuses a lasting error in lift, and level gusts show how likely one is.
        level_weight = weights[:, 0].sum()
        return np.append(new, mean * level_weight * np.linalg.norm(trust[:, 0], axis=0))


def _mean(pieces: Array, trust: Array) -> Array:
    return np.average(pieces[:, -1], axis=0, weights=trust[:, 0] + 1e-12)


def _whitening(pieces: Array, trust: Array) -> Array:
    """Takes from the newest piece what the older ones foretell, and scales the rest to 1."""
    rows = np.moveaxis(pieces * trust, 1, 2).reshape(-1, pieces.shape[1])
    covariance = rows.T @ rows / max(float(np.sum(trust**2)), 1.0)
    precision = np.linalg.inv(covariance + LEAST_NOISE_MPS2**2 * np.eye(len(covariance)))
    return precision[-1] / precision[-1, -1] ** 0.5
