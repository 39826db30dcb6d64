"""A flight log on one sheet: error, commands and latency, with its events marked."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from uav_learning.control.network import Array
from uav_learning.flight.log import FlightLog, Series
from uav_learning.report.plots import BLUE, FAINT, GREEN, GREY, ORANGE, WIDTH_IN

MAX_EVENTS = 30
GAP_S = 0.5  # a line is not drawn across a longer silence
COLOURS = (BLUE, ORANGE, GREEN)
PLOTTED = ("position_m", "goal_m", "command", "autopilot_target", "latency_s", "engaged")
MAX_BINS = 10_000  # far more than a sheet has pixels across


def start_s(log: FlightLog) -> float:
    """The first sample's time, which is when the vehicle was armed."""
    return min(float(series.times_s[0]) for series in log.channels.values())


def goal_errors_m(log: FlightLog) -> Series | None:
    """Goal minus position, whenever the policy was in control."""
    goal, position = log.channels.get("goal_m"), log.channels.get("position_m")
    if not (goal and position):
        return None
    there_m = [np.interp(goal.times_s, position.times_s, axis) for axis in position.values.T]
    return Series(goal.times_s, goal.values - np.column_stack(there_m))


def flight_plot(log: FlightLog) -> Figure:
    zero_s, channels = start_s(log), log.channels
    events = [event for event in log.events if event[0] >= zero_s][-MAX_EVENTS:]
    figure = Figure((WIDTH_IN, 9.0 + 0.17 * len(events)), layout="constrained")
    *plots, key = figure.subplots(6, 1, height_ratios=[1] * 5 + [0.1 * len(events) + 0.01])
    position, error, rates, throttle, latency = plots

    def draw(axes: Any, series: Series | None, first: int, *names: str, **style: Any) -> None:
        if series:
            gaps = np.flatnonzero(np.diff(series.times_s) > GAP_S) + 1
            times_s, values = _thinned(series, gaps)
            for column, (name, colour) in enumerate(zip(names, COLOURS, strict=False), first):
                line = {"label": name, "color": colour, "linewidth": 0.8} | style
                axes.plot(times_s - zero_s, values[:, column], **line)
            axes.legend(loc="lower right", bbox_to_anchor=(1.0, 0.95), ncols=3)

    draw(position, channels.get("position_m"), 0, "east", "north", "up")
    draw(error, goal_errors_m(log), 0, "east", "north", "up")
    draw(rates, channels.get("command"), 0, "roll", "pitch", "yaw")
    draw(throttle, channels.get("autopilot_target"), 3, "the autopilot's", color=GREY)
    draw(throttle, channels.get("command"), 3, "the policy's")
    if delays := channels.get("latency_s"):
        draw(latency, delays._replace(values=1e3 * delays.values), 0, "odometry to setpoint")
    titles = "Position, m", "Goal minus position, m", "Commanded rates, rad/s", "Throttle"
    for axes, title in zip(plots, (*titles, "Latency, ms"), strict=True):
        axes.set_title(title)
        if axes is not position:
            axes.sharex(position)
        for began_s, ended_s in _engaged_spans_s(log):
            axes.axvspan(began_s - zero_s, ended_s - zero_s, color=GREEN, alpha=0.08, linewidth=0)
        for time_s, _ in events:
            axes.axvline(time_s - zero_s, color=FAINT, linewidth=0.6, zorder=0)
    latency.set_xlabel("seconds since arming; shaded while the policy was in control")
    lines = (f"{time_s - zero_s:7.2f} s  {textwrap.shorten(text, 120)}" for time_s, text in events)
    key.text(0.0, 1.0, "\n".join(lines), va="top", family="monospace", size=8, in_layout=False)
    key.set_axis_off()
    return figure


def _thinned(series: Series, gaps: Array) -> Series:
    """Each bin's least and greatest, so that no spike is lost; and a break at each gap."""
    times_s, values = series
    if len(times_s) > 2 * MAX_BINS:
        starts = np.union1d(np.arange(0, len(times_s), len(times_s) // MAX_BINS), gaps)
        ends = np.append(starts[1:], len(times_s)) - 1
        extremes = [extreme.reduceat(values, starts) for extreme in (np.minimum, np.maximum)]
        values = np.stack(extremes, axis=1).reshape(-1, values.shape[1])
        times_s = np.column_stack([times_s[starts], times_s[ends]]).ravel()
        gaps = 2 * np.searchsorted(starts, gaps)
    return Series(*(np.insert(part, gaps, np.nan, axis=0) for part in (times_s, values)))


def _engaged_spans_s(log: FlightLog) -> Array:
    times_s, engaged = log.channels.get("engaged") or (np.empty(0), np.empty((0, 1)))
    edges = np.flatnonzero(np.diff(engaged[:, 0] > 0, prepend=False, append=False)).reshape(-1, 2)
    return np.column_stack([times_s[edges[:, 0]], times_s[edges[:, 1] - 1]])
