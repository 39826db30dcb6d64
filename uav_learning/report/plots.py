"""The figures of a training report."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from uav_learning.analysis.linearisation import Linear
from uav_learning.control.law import CONTROL_PERIOD_S, ControlLaw
from uav_learning.flight.policy import Policy
from uav_learning.learning.search import Generation
from uav_learning.learning.stress import Limit, envelope_span
from uav_learning.report.flights import Flight, Flights
from uav_learning.report.stress_tables import scales
from uav_learning.tasks.task import is_crash

BLUE, ORANGE, RED, GREEN = "#2166ac", "#e08214", "#c0392b", "#1e8449"
INK, GREY, FAINT = "#1f2933", "#66727f", "#c5ced8"
WIDTH_IN = 10.0
STEP_DURATION_S = {"multirotor": 6.0, "fixed_wing": 20.0}
STYLE: Any = {
    "text.parse_math": False,  # a `$` in a user's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "uav_learning",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelcolor": GREY,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#edf0f4",
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
    "legend.frameon": False,
}


def render(file_format: str, draw: Callable[..., Figure], *arguments: Any) -> bytes:
    """The figure that `draw` makes of the arguments, in the project's style, as `svg` or `png`."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        draw(*arguments).savefig(buffer, format=file_format, dpi=160, metadata={"Date": None})
    return buffer.getvalue()


def panels(count: int, height_in: float, **grid: Any) -> tuple[Figure, Any]:
    """A row of axes under a strip for the legend. Fixed margins save a whole layout pass."""
    figure = Figure((WIDTH_IN, height_in))
    margins = {"left": 0.06, "right": 0.985, "bottom": 0.5 / height_in, "top": 1 - 0.6 / height_in}
    grid = margins | {"wspace": 0.22} | grid
    return figure, figure.subplots(1, count, squeeze=False, gridspec_kw=grid)[0]


def add_legend(figure: Figure, axes: Any) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=6, borderaxespad=0.1)


def learning_curve(history: Sequence[Generation]) -> Figure:
    figure, (returns, shares) = panels(2, 2.9, wspace=0.14)
    numbers, _, mean_return, success_rate, crash_rate = np.array(history).T
    returns.plot(numbers, mean_return, ".-", color=BLUE, markersize=3)
    returns.set(title="Mean return", xlabel="generation")
    shares.plot(numbers, 100 * success_rate, ".-", color=GREEN, markersize=3, label="succeed")
    shares.plot(numbers, 100 * crash_rate, ".-", color=RED, markersize=3, label="crash")
    shares.set(title="Episodes, %", xlabel="generation", ylim=(-4, 104))
    for axes in (returns, shares):
        axes.locator_params(axis="x", integer=True)
    add_legend(figure, shares)
    return figure


def flight_paths(flights: Flights) -> Figure:
    """The median flight with its goal, over the worst and the others."""
    figure, (above, height, error) = panels(3, 3.9, width_ratios=(1.15, 1, 1), left=0.075)

    for flight, line in _lines(flights):
        miss_m = flight.goal_m - flight.position_m
        error_m = abs(miss_m[2]) if flights.is_fixed_wing else np.linalg.norm(miss_m, axis=0)
        above.plot(*flight.position_m[:2], marker="o", markevery=[0], markersize=4, **line)
        height.plot(flight.time_s, flight.position_m[2], **line)
        error.plot(flight.time_s, error_m, **line)
        if is_crash(flight.ending):
            above.plot(*flight.position_m[:2, -1], "x", color=RED)
            height.plot(flight.time_s[-1], flight.position_m[2, -1], "x", color=RED)
    _draw_goal(above, height, flights.median, flights.is_fixed_wing)

    above.set(title="From above, m", xlabel="east", ylabel="north")
    above.set_aspect("equal", adjustable="datalim")
    height.set(title="Height, m", xlabel="time, s")
    measure = "Height error" if flights.is_fixed_wing else "Distance from the goal"
    error.set(title=f"{measure}, m", xlabel="time, s", ylim=(0, None))
    add_legend(figure, height)
    return figure


def attitudes(flights: Flights) -> Figure:
    figure, (heading, tilt) = panels(2, 2.9, wspace=0.14)
    for flight, line in _lines(flights):
        heading.plot(flight.time_s, flight.heading_error_deg, **line)
        tilt.plot(flight.time_s, flight.tilt_deg, **line)
    followed = "Course" if flights.is_fixed_wing else "Heading"
    heading.set(title=f"{followed} error, degrees", xlabel="time, s")
    tilt.set(title="Tilt, degrees", xlabel="time, s", ylim=(0, None))
    add_legend(figure, tilt)
    return figure


def _lines(flights: Flights) -> Iterator[tuple[Flight, dict[str, Any]]]:
    """Each flight with its style, the most important last."""
    for flight in flights.others:
        yield flight, {"color": FAINT, "linewidth": 0.9}
    if worst := flights.worst:
        label = f"worst flight ({worst.ending.reason})"
        yield worst, {"color": ORANGE, "linewidth": 1.2, "label": label}
    yield flights.median, {"color": BLUE, "linewidth": 2.0, "label": "median flight"}


def _draw_goal(above: Any, height: Any, flight: Flight, is_fixed_wing: bool) -> None:
    dashes = {"color": INK, "linewidth": 0.9, "linestyle": (0, (4, 3))}
    height.plot(flight.time_s, flight.goal_m[2], label="its goal", **dashes)
    places_m = np.unique(flight.goal_m[:2], axis=1)
    if places_m.shape[1] > len(flight.time_s) / 10:  # a curve, and not a few points
        above.plot(*flight.goal_m[:2], **dashes)
    elif places_m.any() or not is_fixed_wing:  # a wing that holds a course has no place to be
        above.plot(*places_m, "+", color=INK, markersize=10)


def step_responses(loops: Mapping[str, Linear], law: ControlLaw) -> Figure:
    (figure, row), vehicle = panels(3, 2.8, wspace=0.18), law.airframe.kind
    for (name, linear), color in zip(loops.items(), (BLUE, ORANGE), strict=False):
        responses = linear.step_response(STEP_DURATION_S[vehicle])
        time_s = np.arange(len(responses)) * CONTROL_PERIOD_S
        for axes, response in zip(row, responses.T, strict=True):
            axes.plot(time_s, response, color=color, label=name)
    for axes, followed in zip(row, law.followed_names, strict=True):
        axes.axhline(1.0, color=INK, linewidth=0.9, linestyle=(0, (4, 3)))
        axes.set(title=followed.capitalize(), xlabel="time, s")
        axes.set(xlim=(0, STEP_DURATION_S[vehicle]), ylim=(-0.2, 2.0), yticks=(0, 0.5, 1, 1.5, 2))
    add_legend(figure, row[0])
    return figure


def stress_envelope(limits: Mapping[str, Limit], policy: Policy) -> Figure:
    shown = scales(policy.airframe)
    figure, row = panels(len(shown), 2.7, wspace=0.1)
    for axes, (condition, scale) in zip(row, shown.items(), strict=True):
        trials = [
            t for limit in limits.values() if limit.condition == condition for t in limit.trials
        ]
        levels, succeed, crash = np.array(
            sorted((t.level * scale.factor, t.success_rate, t.crash_rate) for t in trials)
        ).T
        span = np.array(envelope_span(policy.envelope, condition)) * scale.factor
        axes.axvspan(*span, color=BLUE, alpha=0.12, linewidth=0, label="envelope")
        axes.plot(levels, 100 * succeed, ".-", color=GREEN, markersize=4, label="succeed, %")
        axes.plot(levels, 100 * crash, ".-", color=RED, markersize=4, label="crash, %")
        axes.set(title=f"{scale.label.capitalize()}, {scale.unit}", ylim=(-4, 104))
        axes.set_yticks((0, 50, 100), ("0", "50", "100") if axes is row[0] else ("",) * 3)
        if levels[0] > 0.0:
            axes.set_xscale("log")
            is_wide = levels[-1] / levels[0] > 100 or levels[-1] > 1000
            axes.xaxis.set_major_locator(LogLocator(subs=(1,) if is_wide else (1, 3)))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.xaxis.set_major_formatter(FuncFormatter(lambda level, _: f"{level:g}"))
    add_legend(figure, row[0])
    return figure
