"""Cuts a flight into short windows, and takes each to a band of frequencies and back."""

import dataclasses

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import STEP_S, Grid

WINDOW_STEPS = 256  # two or more of a pilot's flicks, and short enough to fit between dropouts
BLOCKS = 10  # each is left out in turn, for the intervals
FEWEST_WINDOWS = 6  # with fewer, their scatter gives no useful interval
EDGE_STEPS = 20  # filters carry a little of one stretch into the next


@dataclasses.dataclass(frozen=True)
class Windows:
    rows: Array  # of the grid, for each window
    grid_steps: int

    @staticmethod
    def over(grid: Grid, steps: int = WINDOW_STEPS, apart: int | None = None) -> "Windows":
        """They overlap by half, unless they start `apart` steps from each other."""
        starts = [
            start
            for stretch in grid.stretches
            for start in range(
                stretch.start + EDGE_STEPS,
                stretch.stop - EDGE_STEPS - steps + 1,
                apart or steps // 2,
            )
        ]
        return Windows(np.array(starts, int)[:, None] + np.arange(steps), len(grid.times_s))

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, is_kept: Array) -> "Windows":
        return Windows(self.rows[is_kept], self.grid_steps)

    def are_within(self, others: "Windows") -> Array:
        is_covered = np.zeros(self.grid_steps, bool)
        is_covered[others.rows] = True
        return self.hold(is_covered)

    @property
    def blocks(self) -> Array:
        """The block of each window. Neighbours share their errors, so blocks are runs of them."""
        return np.arange(len(self)) * min(BLOCKS, len(self)) // len(self)

    def hold(self, condition: Array) -> Array:
        """Whether it is true throughout each."""
        return np.asarray(condition[self.rows].all(axis=1))

    def means(self, signals: Array) -> Array:
        return np.average(signals[self.rows], axis=1, weights=self._taper)

    def spreads(self, signals: Array) -> Array:
        """How far the columns, as one vector, stray from their mean in each."""
        return np.linalg.norm(signals[self.rows].std(axis=1), axis=1)

    def spectra(self, signals: Array, band_hz: tuple[float, float]) -> Array:
        """By window, frequency and column."""
        pieces = (signals[self.rows] - self.means(signals)[:, None]) * self._taper[:, None]
        return np.fft.rfft(pieces, axis=1)[:, self._bins(band_hz)]

    def signals(self, spectra: Array, band_hz: tuple[float, float]) -> Array:
        """The inverse of `spectra`, within the band. It is NaN where no window reaches."""
        count, _, columns = spectra.shape
        whole = np.zeros((count, self.rows.shape[1] // 2 + 1, columns), complex)
        whole[:, self._bins(band_hz)] = spectra
        sums, weights = np.zeros((2, self.grid_steps, columns))
        np.add.at(sums, self.rows, np.fft.irfft(whole, axis=1) * self._taper[:, None])
        np.add.at(weights, self.rows, self._taper[:, None] ** 2)
        return sums / np.where(weights > 0.25, weights, np.nan)

    @property
    def _taper(self) -> Array:
        return np.hanning(self.rows.shape[1] + 1)[:-1]

    def _bins(self, band_hz: tuple[float, float]) -> slice:
        return slice(*(int(end_hz * self.rows.shape[1] * STEP_S) + 1 for end_hz in band_hz))
