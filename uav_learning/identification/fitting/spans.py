"""Picks the spans of a record that can be fitted."""

import itertools

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import Series
from uav_learning.identification.record import MAX_RATE_RADPS, Record, liveliness, period_s, within
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

SHORTEST_FLIGHT_S = 10.0  # which holds the fewest windows that give an interval
SHORTEST_STRETCH_S = 3.5  # which holds one window
LONGEST_USED_S = 180.0  # bounds the time of a fit; of a longer flight, the liveliest parts are used
LONGEST_PERIOD_S = 0.25  # between the rows of anything that is needed
MARGIN_S = 1.5  # around the ground and upsets: land detectors are late, and the ground cushions
IDLE_THROTTLE = 0.01
# Past any of these, the vehicle has tumbled or struck something, or the log is damaged.
MAX_TILT_RAD, MAX_FORCE_MPS2, MAX_SPEED_MPS = np.radians(70.0), 8 * GRAVITY_MPS2, 60.0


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
        "on the ground": _while(record.flying, record.flying.values[:, 0] == 0, MARGIN_S),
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
    """Where three rows in a row are missing, and for too long to bridge."""
    times_s = np.concatenate([[-np.inf], series.times_s, [np.inf]])
    is_gap = np.diff(times_s) > max(3.5 * period_s(series), 0.12)
    return np.column_stack([times_s[:-1], times_s[1:]])[is_gap]


def _upsets(record: Record) -> Array:
    def over(series: Series, limit: float) -> Array:
        return _while(series, np.linalg.norm(series.values, axis=1) > limit, MARGIN_S)

    attitude = record.attitude.values
    is_tumbled = np.linalg.norm(attitude[:, 1:3], axis=1) > np.sin(MAX_TILT_RAD / 2)
    is_tumbled |= np.abs(np.linalg.norm(attitude, axis=1) - 1.0) > 0.05
    spans_s = [
        _while(record.attitude, is_tumbled, MARGIN_S),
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
        cuts_s = np.linspace(start_s, end_s, int((end_s - start_s) / (LONGEST_USED_S / 3)) + 2)
        pieces_s += itertools.pairwise(cuts_s)
    pieces_s.sort(key=lambda span_s: liveliness(within(record.setpoint, *span_s)), reverse=True)
    totals_s = np.cumsum([end_s - start_s for start_s, end_s in pieces_s])
    return sorted(pieces_s[: np.searchsorted(totals_s, LONGEST_USED_S, "right")])
