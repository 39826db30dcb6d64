"""The verdict's stability margins, quickly enough for every candidate of a search."""

import math

import numpy as np

from uav_learning.analysis.linearisation import COMMANDS, Loop, Opened, corners
from uav_learning.analysis.margins import frequency_response
from uav_learning.analysis.verdict import STABILITY_MARGINS
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import Array, Shape
from uav_learning.tasks.task import Task

# Sines that grow a little, which keeps them clear of the loop's integrators.
GROWTH_PER_S = 0.04
FREQUENCIES_RADPS = np.append(0.0, np.geomspace(0.005, 60.0, 60))
AROUND_RESONANCE = np.linspace(0.86, 1.14, 15)
RESONANT_DAMPING = 0.2
SPARE_MARGIN = 0.1  # the search aims this far past the verdict


class Robustness:
    """The loop without its policy is linearised once. A candidate then costs a few products."""

    def __init__(self, task: Task, shape: Shape) -> None:
        self._shape, self._corners = shape, []
        for name, conditions in corners(task).items():
            loop = Loop(task, shape.unpack(np.zeros(shape.size)), conditions)
            self._opened = loop.opened(loop.start)
            self._corners.append(_Corner(self._opened, STABILITY_MARGINS[name] + SPARE_MARGIN))

    def shortfalls(self, candidates: Array) -> Array:
        """For each candidate, the margin that it lacks, summed over commands and corners."""
        gains = np.array([self._opened.gains(self._shape.unpack(each)) for each in candidates])
        return np.sum([corner.shortfalls(gains) for corner in self._corners], axis=0)


class _Corner:
    def __init__(self, opened: Opened, wanted_margin: float) -> None:
        self._wanted_margin = wanted_margin
        poles = np.linalg.eigvals(opened.dynamics)
        poles_per_s = np.log(poles[abs(poles) > 0.5] + 0j) / CONTROL_PERIOD_S
        self._growing_poles = np.sum(poles_per_s.real > GROWTH_PER_S)
        # The autopilot's own loop may ring, in a band that is narrower than the usual steps.
        rings = poles_per_s.imag > np.maximum(abs(poles_per_s.real) / RESONANT_DAMPING, 0.1)
        near_radps = np.outer(np.unique(poles_per_s[rings].imag.round(1)), AROUND_RESONANCE)
        sines_radps = np.union1d(FREQUENCIES_RADPS, near_radps) - 1j * GROWTH_PER_S
        pushes = np.hstack([opened.actuation, opened.recall])
        states = frequency_response(opened.dynamics, pushes, sines_radps)
        self._observed, self._gearing = opened.sensing @ states, opened.gearing
        self._without_policy = np.eye(len(COMMANDS)) - opened.bypass @ states[..., : len(COMMANDS)]

    def shortfalls(self, gains: Array) -> Array:
        actions, recalled = np.split(gains[:, None] @ self._observed, 2, axis=-1)
        inner_turn: Array | float = 1.0
        if abs(recalled).max() > 1e-9:  # a policy that reads its own actions closes a loop on them
            inner = np.eye(len(COMMANDS)) - recalled
            actions, inner_turn = np.linalg.solve(inner, actions), np.linalg.det(inner)
        differences = self._without_policy - self._gearing @ actions
        margins = 1.0 / abs(np.linalg.inv(differences).diagonal(axis1=2, axis2=3)).max(axis=1)
        # Nyquist's criterion: this must turn half a circle for each pole that grows by itself.
        phases_rad = np.unwrap(np.angle(np.linalg.det(differences) * inner_turn))
        half_turns = np.round((phases_rad[:, -1] - phases_rad[:, 0]) / math.pi)
        is_unstable = half_turns != self._growing_poles
        # Past the edge of stability, the distance from that edge counts against the loop.
        beyond = is_unstable * (self._wanted_margin + 2.0 * margins.min(axis=1))
        return np.maximum(self._wanted_margin - margins, 0.0).sum(axis=1) + beyond
