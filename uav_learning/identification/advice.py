"""Why a value is unknown, and how to fly to learn it."""

from collections.abc import Iterator, Mapping

import numpy as np

from uav_learning.control.network import Array
from uav_learning.identification.fitting.grid import STEP_S
from uav_learning.identification.model.priors import DRAG, THRUST
from uav_learning.identification.record import AXES, Record
from uav_learning.identification.response import is_too_slow, logged_rate_hz

SHORT_PIECE_S = 8.0  # which holds only one or two of the windows that drag is judged in
NOT_FLOWN = "too little of it in this flight"
MANOEUVRES = {
    DRAG: ("Drag", "With a position fix, fly to and fro at 4 m/s, reversing every 2 s"),
    THRUST: ("The thrust slope", "Climb and descend sharply for 10 s"),
    "roll": ("The roll response", "In calm air, flick the stick left and right for 15 s"),
    "pitch": ("The pitch response", "In calm air, flick the stick forward and back for 15 s"),
    "yaw": ("The yaw response", "Turn to and fro for 10 s, with a quarter of the stick"),
}


def advice(
    record: Record, used_times_s: Array, knows_lag: bool, unknown: Mapping[str, str]
) -> Iterator[str]:
    """`unknown` has the cause for each of the `MANOEUVRES` that gave no value."""
    yield from record.notes
    hopeless: tuple[str, ...] = ()  # no flying would help, with a log like this one
    if is_too_slow(record):
        hopeless = (THRUST, *AXES)
        yield (
            f"Setpoints or rates are logged at {logged_rate_hz(record):.0f} Hz, too slowly to show "
            "the motors. Use the autopilot's own log, with its default logging or faster."
        )
    elif not record.tuning.rate_gains:
        hopeless = AXES
        yield "The log's parameters hold no rate gains, so the rate loop is unknown."
    elif not knows_lag:
        yield "Motor lag is unknown: sharp flicks in roll and pitch show it best."
    pieces = 1 + np.count_nonzero(np.diff(used_times_s) > 2 * STEP_S)
    if (piece_s := len(used_times_s) * STEP_S / pieces) < SHORT_PIECE_S:
        yield (
            f"Dropouts or landings cut the flight into pieces of about {piece_s:.0f} s, too short "
            "to show much. Against dropouts, use a faster SD card or link."
        )
    for name, cause in unknown.items():
        if name not in hopeless:
            quantity, manoeuvre = MANOEUVRES[name]
            yield f"{quantity} is unknown ({cause}). {manoeuvre}."
