"""A simulated flight's record on one sheet: where it went, and how far that was from its goal."""

import numpy as np
from matplotlib.figure import Figure

from uav_learning.control.network import Array
from uav_learning.report.plots import BLUE, GREEN, GREY, ORANGE, WIDTH_IN


def record_plot(record: dict[str, Array]) -> Figure:
    figure = Figure((WIDTH_IN, 8.0), layout="constrained")
    panels = figure.subplot_mosaic(
        [["map", "position"], ["map", "error"], ["speed", "angles"], ["thrust", "torque"]]
    )
    above = panels.pop("map")
    above.plot(record["goal_x_m"], record["goal_y_m"], "--", color=GREY, label="goal", lw=0.8)
    above.plot(record["x_m"], record["y_m"], color=BLUE, label="flown", lw=1.0)
    above.plot(record["x_m"][:1], record["y_m"][:1], "o", color=BLUE, label="start")
    above.set(title="From above", xlabel="east, m", ylabel="north, m")
    above.set_aspect("equal", "datalim")
    above.legend()

    axes = dict(zip(("east", "north", "up"), "xyz", strict=True))
    engaged = np.where(record["engaged"] > 0, 1.0, np.nan)
    turn_rad = np.angle(np.exp(1j * (record["goal_heading_rad"] - record["heading_rad"])))
    sheets = {
        "Position, m": {name: record[f"{x}_m"] for name, x in axes.items()},
        "Goal minus position, m": {
            name: engaged * (record[f"goal_{x}_m"] - record[f"{x}_m"]) for name, x in axes.items()
        },
        "Velocity, m/s": {name: record[f"v{x}_mps"] for name, x in axes.items()},
        "Angles, °": {
            "tilt": np.degrees(record["tilt_rad"]),
            "heading error": engaged * np.degrees(turn_rad),
        },
        "Thrust, N": {"thrust": engaged * record["thrust_n"]},
        "Torque, N m": {
            name: engaged * record[f"torque_{x}_nm"]
            for name, x in zip(("roll", "pitch", "yaw"), "xyz", strict=True)
        },
    }
    for panel, (title, lines) in zip(panels.values(), sheets.items(), strict=True):
        for (name, values), colour in zip(lines.items(), (BLUE, ORANGE, GREEN), strict=False):
            panel.plot(record["time_s"], values, color=colour, label=name, lw=0.8)
        panel.set(title=title, xlabel="seconds")
        panel.legend(loc="lower right", bbox_to_anchor=(1.0, 0.95), ncols=3, columnspacing=0.8)
    return figure
