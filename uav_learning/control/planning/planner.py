"""Manoeuvres from any knot to rest. Each is the quickest of a fixed set that the bounds allow.

So the work is bounded; and when none is allowed, the plan in force is still safe to finish.
"""

import math

import numpy as np

from uav_learning.control.network import Array
from uav_learning.control.planning.bounds import Bounds
from uav_learning.control.planning.motion import (
    Motion,
    nearest,
    sample_pieces,
    steady,
    stopping_points_m,
)
from uav_learning.maths import clip

QUICKEST_S = 0.65  # a small correction takes this long, so that noisy commands are smoothed
CHASING_S = 0.9  # the least time in which to come level with a moving target
STRAIN_COST_S = 30.0  # the time that is worth spending to avoid a unit of strain
SLOWING_COST_S = 10.0  # and to avoid giving up the speed or the pace that was asked for
SLIGHT_STRAIN = 0.02  # which still counts as easy
SHORTEST_PIECE_S = 2e-3


class Planner:
    """Each manoeuvre starts at `now_s` from the knot `start`, and is None if none is allowed."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.full_speed_s = full_s = self._least_to_top_speed_s()  # from rest, or back to it
        quickest_s = clip(full_s / 2, QUICKEST_S, 1.2)
        self.durations_s = np.concatenate(
            [np.geomspace(quickest_s, full_s, 5), np.geomspace(full_s, max(3 * full_s, 4.5), 8)[1:]]
        )
        self._some_stops_s = self.durations_s[[4, 7, 11]]  # from `full_speed_s` to the longest

    def stop(self, now_s: float, start: Array, drift: float = 1.0) -> Motion | None:
        """`drift` is the share of its acceleration and jerk that may move the stopping point."""
        durations_s = self.durations_s
        ends = steady(stopping_points_m(start * [[1.0], [1.0], [drift], [drift]], durations_s))
        strains = self.bounds.strains(sample_pieces(start, ends, durations_s))
        best = _cheapest(durations_s + STRAIN_COST_S * strains)
        if best is None:
            return None
        return Motion(now_s + np.array([0.0, durations_s[best]]), np.array([start, ends[best]]))

    def go_to(
        self, now_s: float, start: Array, point_m: Array, speed_mps: float = math.inf
    ) -> Motion | None:
        """Turn onto a line to the point, cruise and stop."""
        turns_s, stops_s = _combinations(self.durations_s, self.durations_s)
        bases_m = stopping_points_m(start, turns_s)
        lengths_m = np.maximum(np.linalg.norm(point_m - bases_m, axis=1), 1e-9)
        directions = (point_m - bases_m) / lengths_m[:, None]
        ramps_s = (turns_s + stops_s) / 2
        top_mps = np.minimum(self.bounds.top_speeds_mps(directions), speed_mps)
        speeds_mps = np.minimum(top_mps, lengths_m / ramps_s)
        velocities_mps = directions * speeds_mps[:, None]
        cruises = steady(bases_m + velocities_mps * turns_s[:, None] / 2, velocities_mps)
        cruises_s = lengths_m / speeds_mps - ramps_s
        spans_s = np.array([turns_s, cruises_s, stops_s])
        return self._best(now_s, start, cruises, spans_s, spans_s.sum(axis=0))

    def cruise(self, now_s: float, start: Array, velocity_mps: Array) -> Motion | None:
        """Reach as much of a velocity as is allowed, and then stop."""
        speed_mps = max(float(np.linalg.norm(velocity_mps)), 1e-9)
        most = min(float(self.bounds.top_speeds_mps(velocity_mps / speed_mps)) / speed_mps, 1.0)
        turns_s, stops_s, shares = _combinations(
            self.durations_s, self._some_stops_s, (1.0, 0.6, 0.0)
        )
        velocities_mps = np.outer(most * shares, velocity_mps)
        positions_m = stopping_points_m(start, turns_s) + velocities_mps * turns_s[:, None] / 2
        spans_s = np.array([turns_s, 0.0 * turns_s, stops_s])
        costs_s = turns_s + 0.01 * stops_s + SLOWING_COST_S * (1.0 - shares)
        return self._best(now_s, start, steady(positions_m, velocities_mps), spans_s, costs_s)

    def chase(self, now_s: float, start: Array, target: Array) -> Motion | None:
        """Come level with a knot that moves on, and then stop."""
        turns_s, stops_s = _combinations(
            np.maximum(self.durations_s, CHASING_S), self._some_stops_s
        )
        position_m, velocity_mps, acceleration_mps2, _ = target
        gained_mps = np.outer(np.minimum(turns_s, CHASING_S) / 2, acceleration_mps2)
        positions_m = position_m + (velocity_mps + gained_mps) * turns_s[:, None]
        meetings = steady(positions_m, velocity_mps + 2.0 * gained_mps)
        spans_s = np.array([turns_s, 0.0 * turns_s, stops_s])
        return self._best(now_s, start, meetings, spans_s, turns_s + 0.01 * stops_s, SLIGHT_STRAIN)

    def join(
        self,
        now_s: float,
        start: Array,
        curve: Motion,
        clock_s: float,
        durations_s: Array,
        paces: tuple[float, ...],
        corridor_m: float,
    ) -> tuple[Motion, float] | None:
        """Get onto a curve, whose own clock reads `clock_s`, and meanwhile runs at a pace.

        The first of `paces` is the most wanted. It gives the plan, and the time at which
        that clock will then have read zero.
        """
        durations_s, ranks = _combinations(durations_s, np.arange(len(paces)))
        arrivals_s = clock_s + np.array(paces)[ranks] * durations_s
        ends = curve.at(arrivals_s)
        samples = sample_pieces(start, ends, durations_s)
        line_m = np.vstack([start[0], curve.at(np.linspace(clock_s, arrivals_s.max(), 20))[:, 0]])
        tracks_m = samples[0, :, 2:-1:2].T
        strays_m = nearest(tracks_m.reshape(-1, 3), line_m)[0].min(axis=1)
        is_near = strays_m.reshape(len(ends), -1).max(axis=1) <= corridor_m
        costs_s = durations_s + SLOWING_COST_S * ranks
        costs_s += STRAIN_COST_S * self.bounds.strains(samples)
        best = _cheapest(np.where(is_near & (arrivals_s >= curve.times_s[0]), costs_s, np.inf))
        if best is None:
            return None
        arrival_s, joined_s = arrivals_s[best], now_s + durations_s[best]
        rest = np.searchsorted(curve.times_s, arrival_s + SHORTEST_PIECE_S)
        zero_s = float(joined_s - arrival_s)
        times_s = np.concatenate([[now_s, joined_s], zero_s + curve.times_s[rest:]])
        return Motion(times_s, np.concatenate([[start, ends[best]], curve.knots[rest:]])), zero_s

    def _best(
        self,
        now_s: float,
        start: Array,
        cruises: Array,
        spans_s: Array,
        costs_s: Array,
        most_strain: float = math.inf,
    ) -> Motion | None:
        """Of plans that turn onto one of `cruises`, hold its velocity, and stop."""
        turns_s, cruises_s, stops_s = spans_s
        velocities_mps = cruises[:, 1]
        brakes = steady(cruises[:, 0] + velocities_mps * cruises_s[:, None], velocities_mps)
        ends = steady(brakes[:, 0] + velocities_mps * stops_s[:, None] / 2)
        # The bounds are convex, so a cruise between two allowed knots needs no samples.
        pieces = sample_pieces(start, cruises, turns_s), sample_pieces(brakes, ends, stops_s)
        strains = self.bounds.strains(np.concatenate(pieces, axis=2))
        strains[strains > most_strain] = np.inf
        best = _cheapest(costs_s + STRAIN_COST_S * strains)
        if best is None:
            return None
        kept = [True, True, cruises_s[best] > SHORTEST_PIECE_S, True]
        times_s = now_s + np.cumsum([0.0, *spans_s[:, best]])
        knots = np.array([start, cruises[best], brakes[best], ends[best]])
        return Motion(times_s[kept], knots[kept])

    def _least_to_top_speed_s(self) -> float:
        bounds, durations_s = self.bounds, np.geomspace(0.8, 12.0, 200)
        velocity_mps = np.array([bounds.speed_mps, 0.0, 0.0])
        ends = steady(np.outer(durations_s / 2, velocity_mps), velocity_mps)
        rest = steady(np.zeros(3))
        pieces = sample_pieces(rest, ends, durations_s)
        stops = sample_pieces(steady(np.zeros(3), velocity_mps), steady(ends[:, 0]), durations_s)
        needs = bounds.needs(np.concatenate([pieces, stops], axis=2)).max(axis=1)
        is_easy = (needs <= np.array(bounds.easy)[:, None])[1:7].all(axis=0)  # whatever the fence
        return float(durations_s[is_easy.argmax() if is_easy.any() else -1])


def _combinations(*choices: Array | tuple[float, ...]) -> list[Array]:
    return [grid.ravel() for grid in np.meshgrid(*choices)]


def _cheapest(costs: Array) -> int | None:
    best = int(costs.argmin())
    return best if math.isfinite(costs[best]) else None
