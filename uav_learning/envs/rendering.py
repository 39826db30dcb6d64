"""Pictures of an episode, for `render_mode="rgb_array"`."""

import functools
from typing import Any

import numpy as np

from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.maths import Vec3
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Task

# Each vehicle as one stroke through points of its body frame.
_OUTLINES: dict[str, list[tuple[float, float, float]]] = {
    "multirotor": [
        (1, 1, 0),
        (-1, -1, 0),
        (0, 0, 0),
        (1, -1, 0),
        (-1, 1, 0),
        (0, 0, 0),
        (0.8, 0, 0),
    ],
    "fixed_wing": [
        (1.2, 0, 0),
        (-1, 0, 0),
        (-1, 0, 0.5),
        (-0.7, 0, 0),
        (0, 0, 0),
        (-0.2, 1.4, 0),
        (0.4, 0, 0),
        (-0.2, -1.4, 0),
        (0, 0, 0),
    ],
}
_VIEWS = {"from above": (0, 1), "from the south": (0, 2)}
_AXIS_LABELS = ("east (m)", "north (m)", "up (m)")


class Camera:
    """Draws the vehicle, larger than life, with its goal and the path rendered so far."""

    def __init__(self, task: Task) -> None:
        self._episode, self._vehicle = Episode(task), task.vehicle
        self._trail_m: list[Vec3] = []
        self._steps = 0.0

    def picture(self, now: Snapshot) -> Any:
        state, goal_m = now.plant.body, self._episode.view(now)[1].position_m
        if now.steps < self._steps:
            self._trail_m.clear()
        self._steps = now.steps
        self._trail_m.append(state.position_m)

        if self._vehicle == "multirotor":
            centre_m, radius_m = Vec3(0.0, 0.0, 6.0), 6.0
        else:
            centre_m, radius_m = Vec3(*np.nan_to_num(state.position_m)), 150.0
        outline_m = [
            state.position_m + state.attitude.to_world(Vec3(*point)) * (radius_m / 14)
            for point in _OUTLINES[self._vehicle]
        ]
        strokes_m: list[list[Vec3]] = [self._trail_m, [goal_m], outline_m]
        canvas, panels = self._figure
        for (axes, lines), (across, up) in zip(panels, _VIEWS.values(), strict=True):
            for line, points_m in zip(lines, strokes_m, strict=True):
                line.set_data(np.array(points_m)[:, [across, up]].T)
            axes.set_xlim(centre_m[across] - radius_m, centre_m[across] + radius_m)
            axes.set_ylim(centre_m[up] - radius_m, centre_m[up] + radius_m)
        canvas.figure.suptitle(f"{now.steps * CONTROL_PERIOD_S:.2f} s")
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[:, :, :3].copy()

    @functools.cached_property
    def _figure(self) -> tuple[Any, list[Any]]:
        # Imported here, as most environments never render and Matplotlib is slow to load.
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        figure, panels = Figure(figsize=(8, 4), dpi=80), []
        figure.subplots_adjust(left=0.1, right=0.97, bottom=0.14, top=0.86, wspace=0.3)
        for axes, (title, (across, up)) in zip(figure.subplots(1, 2), _VIEWS.items(), strict=True):
            axes.set(title=title, xlabel=_AXIS_LABELS[across], ylabel=_AXIS_LABELS[up], aspect=1)
            panels.append((axes, [axes.plot([], [], style)[0] for style in ("C0", "C1*", "k")]))
        return FigureCanvasAgg(figure), panels
