"""Measured against predicted, for each thing that was fitted."""

import numpy as np
from matplotlib.figure import Figure

from uav_learning.identification.fit import Identification
from uav_learning.report.plots import BLUE, ORANGE, WIDTH_IN

TITLES = {
    "drag": "Drag, m/s²",
    "thrust": "Thrust, m/s²",
    "roll": "Roll, rad/s²",
    "pitch": "Pitch, rad/s²",
    "yaw": "Yaw, rad/s²",
}
SHOWN_STEPS = 1200


def check_plot(found: Identification) -> Figure:
    """A row for each: its liveliest seconds, then every point. It draws no position."""
    names = [name for name in TITLES if name in found.checks]
    figure = Figure((WIDTH_IN, 0.6 + 1.9 * len(names)), layout="constrained")
    figure.suptitle(
        "Each part of the flight, predicted by a fit that left it out", x=0.01, ha="left"
    )
    rows = figure.subplots(len(names), 2, squeeze=False, width_ratios=(4.2, 1.0))
    for name, (traces, cloud) in zip(names, rows, strict=True):
        check = found.checks[name]
        column = np.nanvar(check.measured, axis=0).argmax()
        measured, predicted = check.measured[:, column], check.predicted[:, column]
        start = np.convolve(np.nan_to_num(measured) ** 2, np.ones(SHOWN_STEPS), "valid").argmax()
        shown = slice(start, start + SHOWN_STEPS)
        times_s = found.times_s[shown] - found.record.setpoint.times_s[0]
        traces.plot(times_s, measured[shown], color=BLUE, lw=1.4, label="measured")
        traces.plot(times_s, predicted[shown], color=ORANGE, lw=1.0, label="predicted")
        verdict = "" if found.known(name) else ", and not used"
        traces.set_title(f"{TITLES[name]}: {max(check.explained, 0.0):.0%} explained{verdict}")
        cloud.plot(predicted[::3], measured[::3], ".", color=BLUE, ms=1.5, alpha=0.4)
        cloud.axline((0.0, 0.0), slope=1.0, color=ORANGE, lw=1.0)
        cloud.set_ylabel("measured")
    traces.set_xlabel("Seconds into the log")
    cloud.set_xlabel("predicted")
    figure.legend(*traces.get_legend_handles_labels(), loc="upper right", ncols=2)
    return figure
