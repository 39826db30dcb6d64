"""Picks the usable stretches of a record, and puts them end to end on one even grid."""

import dataclasses
import functools
import itertools
from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline
from scipy.spatial.transform import Rotation

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import Series
from uav_learning.identification.record import MAX_RATE_RADPS, Record, held_at, liveliness, period_s
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

STEP_S = 0.01
SHORTEST_FLIGHT_S = 10.0
SHORTEST_STRETCH_S = 3.5
LONGEST_STRETCH_S = 60.0
LONGEST_USED_S = 180.0  # of a longer flight, the liveliest stretches
LONGEST_PERIOD_S = 0.25
MOST_FLIGHTS = 4
GROUND_MARGIN_S = 1.5  # land detectors are late, and the ground cushions
UPSET_MARGIN_S = 1.0
IDLE_THROTTLE = 0.01
MAX_TILT_RAD = np.radians(70.0)
MAX_FORCE_MPS2 = 8 * GRAVITY_MPS2
MAX_SPEED_MPS = 60.0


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


def usable_spans_s(record: Record) -> list[tuple[float, float]]:
    """In flight, under control, and with nothing missing; in order of time."""
    if not record.flying.values.any():
        raise InputError("holds no flight: the vehicle never left the ground")
    needed = {
        "setpoints": record.setpoint,
        "body rates": record.rates_radps,
        "attitude": record.attitude,
        "velocity": record.velocity_mps,
    }
    for name, series in needed.items():
        if period_s(series) > LONGEST_PERIOD_S:
            raise InputError(f"records {name} at under {1 / LONGEST_PERIOD_S:g} Hz; log faster")
    every = [*needed.values(), *filter(None, [record.torque, record.specific_force_mps2])]
    causes = {
        "on the ground": _while(record.flying, record.flying.values[:, 0] == 0, GROUND_MARGIN_S),
        "at idle": _while(record.setpoint, record.setpoint.values[:, 3] < IDLE_THROTTLE, 0.2),
        "in dropouts": np.concatenate([_gaps(series) for series in every]),
        "tumbling or striking something": _upsets(record),
    }
    first_s, last_s = record.setpoint.times_s[[0, -1]]
    bad_s = np.array([[-np.inf, first_s], [last_s, np.inf]])
    for cause, more_s in causes.items():
        bad_s = np.concatenate([bad_s, more_s])
        spans_s = _between(bad_s)
        if (left_s := _total_s(spans_s)) < SHORTEST_FLIGHT_S:
            raise InputError(
                f"holds too little flight: {SHORTEST_FLIGHT_S:g} s are needed, in unbroken pieces "
                f"of over {SHORTEST_STRETCH_S:g} s, and {int(left_s)} s are left without the time "
                f"{cause}"
            )
    return _liveliest(spans_s, record)


def _while(series: Series, is_bad: Array, margin_s: float) -> Array:
    """The spans from each bad row to the row after it."""
    times_s = series.times_s
    starts_s, ends_s = np.append(-np.inf, times_s[1:]), np.append(times_s[1:], np.inf)
    return np.column_stack([starts_s - margin_s, ends_s + margin_s])[is_bad]


def _gaps(series: Series) -> Array:
    times_s = np.concatenate([[-np.inf], series.times_s, [np.inf]])
    is_gap = np.diff(times_s) > max(3.5 * period_s(series), 0.12)
    return np.column_stack([times_s[:-1], times_s[1:]])[is_gap]


def _upsets(record: Record) -> Array:
    def over(series: Series, limit: float) -> Array:
        return _while(series, np.linalg.norm(series.values, axis=1) > limit, UPSET_MARGIN_S)

    attitude = record.attitude.values
    is_tumbled = np.linalg.norm(attitude[:, 1:3], axis=1) > np.sin(MAX_TILT_RAD / 2)
    is_tumbled |= np.abs(np.linalg.norm(attitude, axis=1) - 1.0) > 0.05
    spans_s = [
        _while(record.attitude, is_tumbled, UPSET_MARGIN_S),
        over(record.rates_radps, MAX_RATE_RADPS),
        over(record.setpoint, 2 * MAX_RATE_RADPS),
        over(record.velocity_mps, MAX_SPEED_MPS),
    ]
    if record.specific_force_mps2:
        spans_s.append(over(record.specific_force_mps2, MAX_FORCE_MPS2))
    if record.torque:
        spans_s.append(over(record.torque, 10.0))
    return np.concatenate(spans_s)


def _between(bad_s: Array) -> list[tuple[float, float]]:
    """The stretches that no bad span touches."""
    starts_s, ends_s = bad_s[np.argsort(bad_s[:, 0])].T
    free_s = np.column_stack([np.maximum.accumulate(ends_s)[:-1], starts_s[1:]])
    return [(start, end) for start, end in free_s[free_s[:, 1] > free_s[:, 0] + SHORTEST_STRETCH_S]]


def _total_s(spans_s: list[tuple[float, float]]) -> float:
    return sum(end_s - start_s for start_s, end_s in spans_s)


def _liveliest(spans_s: list[tuple[float, float]], record: Record) -> list[tuple[float, float]]:
    if _total_s(spans_s) <= LONGEST_USED_S:
        return spans_s
    pieces_s: list[tuple[float, float]] = []
    for start_s, end_s in spans_s:
        cuts_s = np.linspace(start_s, end_s, int((end_s - start_s) / LONGEST_STRETCH_S) + 2)
        pieces_s += itertools.pairwise(cuts_s)
    pieces_s.sort(key=lambda span_s: liveliness(within(record.setpoint, *span_s)), reverse=True)
    totals_s = np.cumsum([end_s - start_s for start_s, end_s in pieces_s])
    return sorted(pieces_s[: np.searchsorted(totals_s, LONGEST_USED_S, "right")])


def within(series: Series, start_s: float, end_s: float) -> Series:
    """The rows in a span, and the one on either side of it."""
    first, last = np.searchsorted(series.times_s, [start_s + 1e-9, end_s])
    rows = slice(max(first - 1, 0), last + 1)
    return Series(series.times_s[rows], series.values[rows])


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
