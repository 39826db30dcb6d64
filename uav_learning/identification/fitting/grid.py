"""Puts the usable spans of a record end to end on one even grid, and filters signals on it."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline
from scipy.spatial.transform import Rotation

from uav_learning.control.network import Array
from uav_learning.flight.log import Series
from uav_learning.identification.fitting.spans import usable_spans_s
from uav_learning.identification.record import Record, held_at, period_s, within

STEP_S = 0.01  # ten steps to a period of the fastest response that is fitted
MOST_FLIGHTS = 4  # each has a wind of its own to fit


@dataclasses.dataclass(frozen=True)
class Grid:
    """A row for each step. Each row is the mean over its step, so vibration is not aliased."""

    times_s: Array
    stretches: list[slice]
    setpoint: Array
    rates_radps: Array
    attitude: Rotation
    velocity_mps: Array
    navigating: Array
    torque: Array | None
    specific_force_mps2: Array | None

    @functools.cached_property
    def flights(self) -> Array:
        """Each row's flight, from 0. The longest breaks part them: the wind may have changed."""
        breaks_s = np.diff(self.times_s, prepend=self.times_s[0])
        return np.cumsum(breaks_s > max(2 * STEP_S, np.sort(breaks_s)[-MOST_FLIGHTS]))


def on_grid(record: Record) -> Grid:
    spans_s = usable_spans_s(record)
    edges_s = [np.arange(start_s, end_s, STEP_S) for start_s, end_s in spans_s]
    ends = np.cumsum([0, *(len(edges) - 1 for edges in edges_s)])
    times_s = np.concatenate([edges[1:] - STEP_S / 2 for edges in edges_s])

    def resampled(series: Series, is_held: bool = False) -> Array:
        return np.concatenate([_means(series, edges, is_held) for edges in edges_s])

    navigating = np.ones(len(times_s), bool)
    if record.navigating:
        navigating = held_at(record.navigating, times_s)[:, 0] > 0
    velocity_mps = resampled(record.velocity_mps)
    velocity_mps[~navigating, :2] = 0.0
    return Grid(
        times_s,
        list(map(slice, ends[:-1], ends[1:])),
        resampled(record.setpoint, is_held=record.origin == "sent"),
        resampled(record.rates_radps),
        rotations(resampled(_without_sign_flips(record.attitude))),
        velocity_mps,
        navigating,
        resampled(record.torque) if record.torque else None,
        resampled(record.specific_force_mps2) if record.specific_force_mps2 else None,
    )


def rotations(attitudes: Array) -> Rotation:
    return Rotation.from_quat(np.roll(attitudes, -1, axis=1))


def derivative(values: Array) -> Array:
    steps = np.arange(len(values))
    return CubicSpline(steps, values)(steps, 1) / STEP_S


def filtered(values: Array, response: Callable[[Array], Array]) -> Array:
    """The columns, passed through a transfer function of the Laplace variable."""
    size = 256 * (len(values) // 256 + 2)  # quick to transform
    s = 2j * np.pi * np.fft.rfftfreq(size, STEP_S)[:, None]
    mean = values.mean(axis=0)
    spectrum = np.fft.rfft(values - mean, size, axis=0)
    spectrum[0] += mean * size
    return np.fft.irfft(spectrum * response(s), size, axis=0)[: len(values)]


def _means(series: Series, edges_s: Array, is_held: bool) -> Array:
    times_s, values = series = within(series, edges_s[0], edges_s[-1])
    if is_held:
        areas = np.cumsum(values[:-1] * np.diff(times_s)[:, None], axis=0)
        integral = make_interp_spline(times_s, np.pad(areas, [(1, 0), (0, 0)]), k=1)
    else:  # of rows that came in a burst, only the last is on time
        is_spaced = np.diff(times_s, append=np.inf) > 0.4 * period_s(series)
        integral = CubicSpline(times_s[is_spaced], values[is_spaced]).antiderivative()
    return np.diff(integral(edges_s), axis=0) / STEP_S


def _without_sign_flips(attitude: Series) -> Series:
    """A quaternion and its negative are the same attitude, but their mean is not."""
    times_s, values = attitude
    flips = np.cumsum(np.sum(values[1:] * values[:-1], axis=1) < 0.0)
    return Series(times_s, values * np.append(1.0, (-1.0) ** flips)[:, None])
