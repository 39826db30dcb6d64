"""Gain, phase and delay margins of the linearised loop."""

import dataclasses
import math

import numpy as np
import scipy.linalg

from uav_learning.flight.network import Array
from uav_learning.learning.linearisation import COMMANDS, Linear
from uav_learning.tasks.task import CONTROL_PERIOD_S

FREQUENCIES_RADPS = np.geomspace(1e-3, math.pi / CONTROL_PERIOD_S, 1200)
WIDEST_GAIN_DB = 40.0
# A mode that nothing acts on, such as a heading that is not held, is neither growing nor decaying.
NEUTRAL_GROWTH_PER_S = 0.002


@dataclasses.dataclass(frozen=True)
class Margins:
    """What one command tolerates while the other three stay as they are. None is no limit."""

    gain_down_db: float | None
    gain_up_db: float | None
    phase_deg: float | None
    delay_s: float | None
    crossover_hz: float | None  # where the phase margin is


def doubling_time_s(closed: Array) -> float | None:
    """How soon the fastest-growing disturbance doubles; None if the loop is stable."""
    growth_per_s = math.log(np.abs(np.linalg.eigvals(closed)).max()) / CONTROL_PERIOD_S
    return math.log(2.0) / growth_per_s if growth_per_s > NEUTRAL_GROWTH_PER_S else None


def loop_margins(linear: Linear) -> dict[str, Margins]:
    """The margins of each command of a stable loop."""
    returned = _returned(linear)
    return dict(zip(COMMANDS, map(margins_of, -returned / (1.0 + returned)), strict=True))


def margins_of(loop_gain: Array) -> Margins:
    """From the gain around a negative feedback loop, at each of `FREQUENCIES_RADPS`."""
    # The loop is on the edge of stability when a change carries this curve through -1.
    ends = loop_gain[[0, -1]]
    on_axis = np.append(
        _at_zeros(loop_gain.imag, loop_gain), ends[abs(ends.imag) < 0.01 * abs(ends.real)]
    ).real
    gains_db = -20.0 * np.log10(-on_axis[on_axis < 0.0])
    gains_db = gains_db[abs(gains_db) < WIDEST_GAIN_DB]
    down_db = max(gains_db[gains_db < 0.0].tolist(), default=None)
    up_db = min(gains_db[gains_db >= 0.0].tolist(), default=None)

    crossovers_radps = _at_zeros(abs(loop_gain) - 1.0, FREQUENCIES_RADPS)
    if not crossovers_radps.size:
        return Margins(down_db, up_db, None, None, None)
    phases_rad = np.angle(-_at_zeros(abs(loop_gain) - 1.0, loop_gain))
    least = np.argmin(abs(phases_rad))
    return Margins(
        down_db,
        up_db,
        math.degrees(abs(phases_rad[least])),
        float((phases_rad % math.tau / crossovers_radps).min()),
        float(crossovers_radps[least] / math.tau),
    )


def _returned(linear: Linear) -> Array:
    """For each command and frequency, how the closed loop answers a sine added to that command."""
    # In a triangular basis, every frequency is solved at once by back substitution.
    triangle, basis = scipy.linalg.schur(linear.closed, output="complex")
    pushes, shifts = basis.conj().T @ linear.actuation, FREQUENCIES_RADPS * CONTROL_PERIOD_S
    poles_to_z = np.exp(1j * shifts) - np.diag(triangle)[:, None]
    states = np.zeros((*pushes.shape, len(shifts)), complex)
    for row in reversed(range(len(triangle))):
        coupled = np.einsum("s,scf->cf", triangle[row, row + 1 :], states[row + 1 :])
        states[row] = (pushes[row, :, None] + coupled) / poles_to_z[row]
    return np.einsum("cs,scf->cf", linear.control @ basis, states)


def _at_zeros(signal: Array, values: Array) -> Array:
    """`values`, interpolated to where `signal` changes sign."""
    before = np.flatnonzero(signal[:-1] * signal[1:] < 0.0)
    share = signal[before] / (signal[before] - signal[before + 1])
    return values[before] + share * (values[before + 1] - values[before])
