"""A sweep at a glance: a line for each setup, and a dot for each of its seeds."""

import textwrap
from collections.abc import Sequence

from matplotlib.figure import Figure

from uav_learning.files.schema import to_document
from uav_learning.learning.sweep import Row
from uav_learning.report.plots import BLUE, GREEN, RED

MAX_LINES = 100
MEASURES = {
    "success_rate": ("Success, %", 100.0),
    "error_median_m": ("Median error, m", 1.0),
    "mean_return": ("Mean return", 1.0),
}
MARKS = {"passed": (GREEN, "o"), "did not pass": (RED, "x"), "ideal": (BLUE, "s")}


def setups(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows that differ only in their seed, under a name that says what sets them apart."""
    varied = {
        key for row in rows for key, value in row.place.items() if value != rows[0].place[key]
    }
    named: dict[str, list[Row]] = {}
    for row in rows:
        parts = (
            value if key in ("task", "airframe", "profile") else f"{key} {to_document(value)}"
            for key, value in row.place.items()
            if key == "task" or key in varied - {"seed"}
        )
        named.setdefault(", ".join(parts), []).append(row)
    return named


def sweep_plot(rows: Sequence[Row]) -> Figure:
    named = setups(rows)
    names = list(named)[:MAX_LINES]
    figure = Figure((11.0, 1.3 + 0.34 * len(names)), layout="constrained")
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for verdict, (color, marker) in MARKS.items():
        dots = [
            (line, row.score)
            for line, name in enumerate(names)
            for row in named[name]
            if _verdict(row) == verdict
        ]
        if not dots:
            continue
        lines, scores = zip(*dots, strict=True)
        for axes, (column, (_, factor)) in zip(panels, MEASURES.items(), strict=True):
            values = [getattr(score, column) * factor for score in scores]
            label = verdict if axes is panels[0] else None
            axes.plot(values, lines, marker, color=color, alpha=0.7, label=label, clip_on=False)
    for axes, (title, _) in zip(panels, MEASURES.values(), strict=True):
        low, high = axes.get_xlim()
        axes.set(title=title, xlim=(min(low, 0.0), 1.05 * max(high, 0.0)))
    labels = [textwrap.fill(name, 60, max_lines=2, placeholder="…") for name in names]
    panels[0].set_yticks(range(len(names)), labels)
    panels[0].set(xlim=(-5.0, 105.0), ylim=(len(names) - 0.5, -0.5))
    if panels[0].lines:
        figure.legend(loc="outside lower right", ncols=len(MARKS))
    if len(named) > MAX_LINES:
        figure.suptitle(f"The first {MAX_LINES} of {len(named):,} setups; the table has them all")
    return figure


def _verdict(row: Row) -> str | None:
    if row.score.problem:
        return None
    if row.place["profile"] == "ideal":
        return "ideal"
    return "passed" if row.score.passed else "did not pass"
