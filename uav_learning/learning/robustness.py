"""The verdict's stability margins, quickly enough for every step of training."""

import math
from collections.abc import Mapping

import numpy as np

from uav_learning.analysis.linearisation import COMMANDS, Loop, Opened, corners
from uav_learning.analysis.margins import NEUTRAL_GROWTH_PER_S, frequency_response
from uav_learning.analysis.verdict import STABILITY_MARGINS
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import ACTIONS, Array, Layer, Shape, gains_at, pack
from uav_learning.tasks.task import Task

# Sines that grow a little, which keeps them clear of the loop's integrators.
# Anything that grows more slowly goes unseen, and a fixed wing's integrals can take a minute.
GROWTHS_PER_S = {"multirotor": 0.04, "fixed_wing": NEUTRAL_GROWTH_PER_S}
FREQUENCIES_RADPS = {
    "multirotor": np.append(0.0, np.geomspace(0.005, 60.0, 60)),
    "fixed_wing": np.append(0.0, np.geomspace(0.0003, 60.0, 78)),
}
AROUND_RESONANCE = np.linspace(0.86, 1.14, 15)
RESONANT_DAMPING = 0.2
SPARE_MARGIN = 0.1  # the search aims this far past the verdict
# Descent finds every narrow peak that a coarse grid misses, and spends all the margin that it may.
SMOOTH_FREQUENCIES_RADPS = np.geomspace(0.5, math.pi / CONTROL_PERIOD_S, 100)
SMOOTH_SPARE_MARGIN = 0.2
KEPT_SHARE = 0.5  # of each far-reaching gain that the search found


def opened_loops(task: Task, shape: Shape) -> dict[str, Opened]:
    """The loop without its policy, at each corner. A policy then costs a few products."""
    idle = shape.unpack(np.zeros(shape.size))
    loops = {name: Loop(task, idle, conditions) for name, conditions in corners(task).items()}
    return {name: loop.opened(loop.start) for name, loop in loops.items()}


class Robustness:
    """For a search's candidates, which never read their own actions."""

    def __init__(self, loops: Mapping[str, Opened], shape: Shape, vehicle: str) -> None:
        self._shape, self._resting = shape, loops["nominal"].resting
        self._corners = [
            _Corner(opened, STABILITY_MARGINS[name] + SPARE_MARGIN, vehicle)
            for name, opened in loops.items()
        ]

    def shortfalls(self, candidates: Array) -> Array:
        """For each candidate, the margin that it lacks, summed over commands and corners."""
        gains = np.array([gains_at(self._shape.unpack(each), self._resting) for each in candidates])
        return np.sum([corner.shortfalls(gains) for corner in self._corners], axis=0)


class SmoothMargins:
    """A cost of thin margins that has a slope. It keeps a stable loop so, and cannot make one.

    It sums, over corners, commands and frequencies, the square of the margin's shortfall as a
    logarithm. The loop is cut at the commands and at the remembered actions, in that order.
    """

    def __init__(self, loops: Mapping[str, Opened]) -> None:
        self._corners = []
        for name, opened in loops.items():
            pushes = np.hstack([opened.actuation, opened.recall])
            states = frequency_response(opened.dynamics, pushes, SMOOTH_FREQUENCIES_RADPS)
            bypass = np.vstack([opened.bypass, np.zeros_like(opened.bypass)])
            without_policy = np.eye(len(bypass)) - bypass @ states
            gearing = np.vstack([opened.gearing, np.eye(ACTIONS)])
            wanted = STABILITY_MARGINS[name] + SMOOTH_SPARE_MARGIN
            self._corners.append((opened.sensing @ states, without_policy, gearing, wanted))

    def cost(self, linear: Layer) -> tuple[float, Array]:
        """The cost, and its slopes by the policy's weights."""
        total, by_gains = 0.0, np.zeros(linear.gains.shape)
        for observed, without_policy, gearing, wanted in self._corners:
            sensitivities = np.linalg.inv(without_policy - gearing @ (linear.gains @ observed))
            own = sensitivities.diagonal(axis1=1, axis2=2)[:, : len(COMMANDS)]  # 1 / the margin
            sines, commands = np.nonzero(abs(own) * wanted > 1.0)
            own = own[sines, commands]
            lacking = np.log(abs(own) * wanted)
            total += float(np.sum(lacking**2))
            # The inverse S of a matrix that falls by M rises by S M S.
            left = sensitivities[sines, commands] @ gearing * (2.0 * lacking / own)[:, None]
            right = np.einsum("fnc,fc->fn", observed[sines], sensitivities[sines, :, commands])
            by_gains += (left.T @ right).real
        return total, pack([Layer(by_gains, np.zeros(ACTIONS))])


class FarGains:
    """A cost of giving up more than half of the gains that act far from the goal.

    Near the goal others can stand in for them, so descent would otherwise leave a large upset
    with no damping at all.
    """

    def __init__(self, start: Layer, is_far_reaching: Array) -> None:
        is_kept = is_far_reaching & (start.gains != 0.0)
        self._per_gain = np.divide(1.0, start.gains, out=np.zeros(is_kept.shape), where=is_kept)

    def slopes(self, linear: Layer) -> Array:
        """By the policy's weights, of the summed squares of the shares that are lacking."""
        lacking = np.maximum(KEPT_SHARE - linear.gains * self._per_gain, 0.0)
        return pack([Layer(-2.0 * lacking * self._per_gain, np.zeros(ACTIONS))])


class _Corner:
    def __init__(self, opened: Opened, wanted_margin: float, vehicle: str) -> None:
        self._wanted_margin, growth_per_s = wanted_margin, GROWTHS_PER_S[vehicle]
        poles = np.linalg.eigvals(opened.dynamics)
        poles_per_s = np.log(poles[abs(poles) > 0.5] + 0j) / CONTROL_PERIOD_S
        self._growing_poles = np.sum(poles_per_s.real > growth_per_s)
        # The autopilot's own loop may ring, in a band that is narrower than the usual steps.
        rings = poles_per_s.imag > np.maximum(abs(poles_per_s.real) / RESONANT_DAMPING, 0.1)
        near_radps = np.outer(np.unique(poles_per_s[rings].imag.round(1)), AROUND_RESONANCE)
        sines_radps = np.union1d(FREQUENCIES_RADPS[vehicle], near_radps) - 1j * growth_per_s
        states = frequency_response(opened.dynamics, opened.actuation, sines_radps)
        self._observed, self._gearing = opened.sensing @ states, opened.gearing
        self._without_policy = np.eye(len(COMMANDS)) - opened.bypass @ states

    def shortfalls(self, gains: Array) -> Array:
        differences = self._without_policy - (self._gearing @ gains)[:, None] @ self._observed
        margins = 1.0 / abs(np.linalg.inv(differences).diagonal(axis1=2, axis2=3)).max(axis=1)
        # Nyquist's criterion: this must turn half a circle for each pole that grows by itself.
        phases_rad = np.unwrap(np.angle(np.linalg.det(differences)))
        half_turns = np.round((phases_rad[:, -1] - phases_rad[:, 0]) / math.pi)
        is_unstable = half_turns != self._growing_poles
        # Past the edge of stability, the distance from that edge counts against the loop.
        beyond = is_unstable * (self._wanted_margin + 2.0 * margins.min(axis=1))
        return np.maximum(self._wanted_margin - margins, 0.0).sum(axis=1) + beyond
