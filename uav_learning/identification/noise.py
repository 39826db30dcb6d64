"""The noise in the autopilot's estimate: what changes too fast from row to row to be motion."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from uav_learning.control.network import Array
from uav_learning.flight.log import Series
from uav_learning.identification.allowances import NOISE
from uav_learning.identification.fitting.grid import Grid, rotations
from uav_learning.identification.fitting.solver import Estimate, interval_of_mean
from uav_learning.identification.fitting.windows import BLOCKS
from uav_learning.identification.record import Record, period_s, within

ROWS = 5  # a cubic through four of them predicts the fifth
MEDIAN_TO_SIGMA = 1.4826  # for the absolute value of a normal variable


def fit_noise(record: Record, grid: Grid) -> dict[str, Estimate | None]:
    """By the envelope's names. Each is a standard deviation, on the noisiest axis."""

    def pieces(series: Series | None, slowest_hz: float) -> list[Series]:
        if series is None or period_s(series) > 1.0 / slowest_hz:  # motion would pass for noise
            return []
        spans_s = (grid.times_s[stretch][[0, -1]] for stretch in grid.stretches)
        return [within(series, *span_s) for span_s in spans_s]

    return {
        "position_noise_m": _noise(pieces(record.position_m, 8.0)),
        "velocity_noise_mps": _noise(pieces(record.velocity_mps, 8.0)),
        "attitude_noise_rad": _noise([*map(_turned_rad, pieces(record.attitude, 15.0))]),
        "rate_noise_radps": _noise(pieces(record.filtered_rates_radps or record.rates_radps, 25.0)),
    }


def _turned_rad(attitude: Series) -> Series:
    """The angle turned so far about each of the body's axes."""
    turns = rotations(attitude.values)
    return Series(attitude.times_s[1:], (turns[:-1].inv() * turns[1:]).as_rotvec().cumsum(axis=0))


def _noise(pieces: list[Series]) -> Estimate | None:
    errors = np.concatenate([np.empty((0, 3)), *map(_roughness, pieces)])
    if len(errors) < 5 * BLOCKS:
        return None
    sigmas = np.array([np.median(np.abs(part), axis=0) for part in np.array_split(errors, BLOCKS)])
    noise = interval_of_mean(sigmas[:, sigmas.mean(axis=0).argmax()] * MEDIAN_TO_SIGMA)
    return NOISE.added(noise)


def _roughness(series: Series) -> Array:
    """Divided differences, scaled so that white noise keeps its size."""
    is_fresh = np.diff(series.values, axis=0, prepend=np.inf).any(axis=1)
    if is_fresh.sum() < ROWS:
        return np.empty((0, 3))
    times_s, values = (sliding_window_view(part[is_fresh], ROWS, axis=0) for part in series)
    weights = 1.0 / (times_s[:, :, None] - times_s[:, None, :] + np.eye(ROWS)).prod(axis=2)
    return np.einsum("nk,nck->nc", weights / np.linalg.norm(weights, axis=1)[:, None], values)
