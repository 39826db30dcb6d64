"""Reads our own flight log: the policy's commands, or in a shadow flight the autopilot's."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from uav_learning.autopilots.rules import Parameters
from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import Series, read_parts
from uav_learning.identification.logs.tables import BLOCK_BYTES, Tables, excerpt
from uav_learning.identification.record import (
    Origin,
    Record,
    check_multirotor,
    held_at,
    numbers_among,
    tidy,
    tuning,
)

SETPOINTS: dict[Origin, str] = {"sent": "command", "reported": "autopilot_target"}
# ArduCopter reports its throttle before the filter that its height controller puts after it.
REPORTED_THROTTLE_CUTOFF_HZ = {"ardupilot": 2.0}


def read_flight_log(file: BinaryIO) -> Record:
    stored: dict[str, float] = {}
    damaged_lines = 0

    def blocks() -> Iterator[Tables]:
        nonlocal damaged_lines
        for part in read_parts(file, BLOCK_BYTES):
            stored.update(part.parameters)
            damaged_lines += part.damaged_lines
            yield {name: series._asdict() for name, series in part.channels.items()}

    def flown(block: Tables) -> Series | None:
        is_engaged = "engaged" in block and block["engaged"]["values"].any()
        return _channels(block).get(SETPOINTS["sent" if is_engaged else "reported"])

    channels = _channels(excerpt(blocks(), ["airborne"], flown))
    return _record(channels, numbers_among(stored.items()), damaged_lines)


def _channels(tables: Tables) -> dict[str, Series]:
    tidied = {name: tidy(*table.values()) for name, table in tables.items()}
    return {name: series for name, series in tidied.items() if len(series.times_s)}


def _record(channels: dict[str, Series], parameters: Parameters, damaged_lines: int) -> Record:
    check_multirotor(parameters)
    if "airspeed_mps" in channels and channels["airspeed_mps"].values.any():
        raise InputError("is the log of a fixed wing; only multirotors are fitted")
    for name in ("airborne", "rates_radps", "attitude", "velocity_mps"):
        if name not in channels:
            raise InputError(f"holds no flight: it has no {name}, as if the vehicle never armed")

    def is_set(flag: str, times_s: Array) -> Array:
        if flag not in channels:
            return np.zeros(len(times_s), bool)
        return held_at(channels[flag], times_s)[:, 0] > 0

    def is_flown(origin: Origin, times_s: Array) -> Array:
        return is_set("airborne", times_s) & (is_set("engaged", times_s) == (origin == "sent"))

    def liveliness(origin: Origin) -> float:
        times_s, values = setpoints[origin]
        return float(np.square(values[is_flown(origin, times_s)]).sum())

    # The two reach the log with different delays, so one fit takes only one of them.
    setpoints = {origin: channels[name] for origin, name in SETPOINTS.items() if name in channels}
    origin = max(setpoints, key=liveliness, default=None)
    if origin is None or (channels["airborne"].values.any() and not liveliness(origin)):
        raise InputError("has no autopilot_target in flight, and no command while engaged")
    times_s = channels["rates_radps"].times_s
    notes = [f"Damaged lines were left out: {damaged_lines:,}."] if damaged_lines else []
    tuned = tuning(parameters)
    cutoff_hz = tuned.parameters.get("PILOT_THR_FILT", 0.0)
    if origin == "reported":
        cutoff_hz = REPORTED_THROTTLE_CUTOFF_HZ.get(tuned.autopilot, 0.0)
    return Record(
        setpoint=setpoints[origin],
        rates_radps=channels["rates_radps"],
        attitude=channels["attitude"],
        velocity_mps=channels["velocity_mps"],
        flying=Series(times_s, is_flown(origin, times_s)[:, None]),
        origin=origin,
        tuning=tuned,
        throttle_cutoff_hz=cutoff_hz,
        position_m=channels.get("position_m"),
        notes=tuple(notes),
    )
