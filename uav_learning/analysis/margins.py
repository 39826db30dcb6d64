"""Gain, phase and delay margins of the linearised loop."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
import scipy.linalg

from uav_learning.analysis.linearisation import COMMANDS, Linear, Loop, corners
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import Array, Layer
from uav_learning.tasks.task import Task

FREQUENCIES_RADPS = np.geomspace(1e-3, math.pi / CONTROL_PERIOD_S, 1200)
WIDEST_GAIN_DB = 40.0
# A mode that nothing acts on, such as a heading that is not held, is neither growing nor decaying.
NEUTRAL_GROWTH_PER_S = 0.002


@dataclasses.dataclass(frozen=True)
class Margins:
    """What one command tolerates while the other three stay as they are. None is no limit."""

    stability: float  # how near the loop's gain comes to -1, at any frequency
    gain_down_db: float | None
    gain_up_db: float | None
    phase_deg: float | None
    delay_s: float | None
    crossover_hz: float | None  # where the phase margin is


@dataclasses.dataclass(frozen=True)
class Stability:
    """The linearised loop at one delay and motor lag. Only a stable one has margins."""

    delay_s: float
    motor_lag_scale: float
    has_steady_state: bool
    doubling_time_s: float | None
    margins: dict[str, Margins]


def linearised(task: Task, layers: Sequence[Layer]) -> dict[str, Linear | None]:
    return {name: Loop(task, layers, at).linearise() for name, at in corners(task).items()}


def find_stability(task: Task, loops: dict[str, Linear | None]) -> dict[str, Stability]:
    found = {}
    for name, at in corners(task).items():
        linear = loops[name]
        doubling_s = doubling_time_s(linear.closed) if linear else None
        margins = loop_margins(linear) if linear and doubling_s is None else {}
        found[name] = Stability(at.delay_s, at.motor_lag_scale, bool(linear), doubling_s, margins)
    return found


def doubling_time_s(closed: Array) -> float | None:
    """How soon the fastest-growing disturbance doubles; None if the loop is stable."""
    growth_per_s = math.log(np.abs(np.linalg.eigvals(closed)).max()) / CONTROL_PERIOD_S
    return math.log(2.0) / growth_per_s if growth_per_s > NEUTRAL_GROWTH_PER_S else None


def unstable_command(linear: Linear) -> str:
    """The command that swings most in the fastest-growing disturbance."""
    poles, shapes = np.linalg.eig(linear.closed)
    return COMMANDS[np.argmax(abs(linear.control @ shapes[:, np.argmax(abs(poles))]))]


def loop_margins(linear: Linear) -> dict[str, Margins]:
    """The margins of each command of a stable loop."""
    # How the closed loop answers a sine that is added to each command.
    states = frequency_response(linear.closed, linear.actuation, FREQUENCIES_RADPS)
    returned = np.einsum("cs,fsc->cf", linear.control, states)
    return dict(zip(COMMANDS, map(margins_of, -returned / (1.0 + returned)), strict=True))


def margins_of(loop_gain: Array) -> Margins:
    """From the gain around a negative feedback loop, at each of `FREQUENCIES_RADPS`."""
    # The loop is on the edge of stability when a change carries this curve through -1.
    stability, ends = float(abs(1.0 + loop_gain).min()), loop_gain[[0, -1]]
    on_axis = np.append(
        _at_zeros(loop_gain.imag, loop_gain), ends[abs(ends.imag) < 0.01 * abs(ends.real)]
    ).real
    gains_db = -20.0 * np.log10(-on_axis[on_axis < 0.0])
    gains_db = gains_db[abs(gains_db) < WIDEST_GAIN_DB]
    down_db = max(gains_db[gains_db < 0.0].tolist(), default=None)
    up_db = min(gains_db[gains_db >= 0.0].tolist(), default=None)

    crossovers_radps = _at_zeros(abs(loop_gain) - 1.0, FREQUENCIES_RADPS)
    if not crossovers_radps.size:
        return Margins(stability, down_db, up_db, None, None, None)
    phases_rad = np.angle(-_at_zeros(abs(loop_gain) - 1.0, loop_gain))
    least = np.argmin(abs(phases_rad))
    return Margins(
        stability,
        down_db,
        up_db,
        math.degrees(abs(phases_rad[least])),
        float((phases_rad % math.tau / crossovers_radps).min()),
        float(crossovers_radps[least] / math.tau),
    )


def frequency_response(dynamics: Array, actuation: Array, frequencies_radps: Array) -> Array:
    """The states' answer to a sine in each command, by frequency, state and command."""
    # In a triangular basis, every frequency is solved at once by back substitution.
    triangle, basis = scipy.linalg.schur(dynamics, output="complex")
    pushes, shifts = basis.conj().T @ actuation, frequencies_radps * CONTROL_PERIOD_S
    poles_to_z = np.exp(1j * shifts) - np.diag(triangle)[:, None]
    states = np.zeros((*pushes.shape, len(shifts)), complex)
    for row in reversed(range(len(triangle))):
        coupled = np.tensordot(triangle[row, row + 1 :], states[row + 1 :], 1)
        states[row] = (pushes[row, :, None] + coupled) / poles_to_z[row]
    return np.tensordot(basis, states, 1).transpose(2, 0, 1)


def _at_zeros(signal: Array, values: Array) -> Array:
    """`values`, interpolated to where `signal` changes sign."""
    before = np.flatnonzero(signal[:-1] * signal[1:] < 0.0)
    share = signal[before] / (signal[before] - signal[before + 1])
    return values[before] + share * (values[before + 1] - values[before])
