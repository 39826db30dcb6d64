"""Reads our own flight log: the policy's commands, or in a shadow flight the autopilot's."""

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import FlightLog, Series
from uav_learning.identification.record import (
    Origin,
    Record,
    check_multirotor,
    held_at,
    numbers_among,
    tidy,
    tuning,
)

# ArduCopter reports its throttle before the filter that its height controller puts after it.
REPORTED_THROTTLE_CUTOFF_HZ = {"ardupilot": 2.0}


def from_flight_log(log: FlightLog) -> Record:
    parameters = numbers_among(log.parameters.items())
    check_multirotor(parameters)
    tidied = {name: tidy(*series) for name, series in log.channels.items()}
    channels = {name: series for name, series in tidied.items() if len(series.times_s)}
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
    names: dict[Origin, str] = {"sent": "command", "reported": "autopilot_target"}
    setpoints = {origin: channels[name] for origin, name in names.items() if name in channels}
    origin = max(setpoints, key=liveliness, default=None)
    if origin is None or (channels["airborne"].values.any() and not liveliness(origin)):
        raise InputError("has no autopilot_target in flight, and no command while engaged")
    times_s = channels["rates_radps"].times_s
    notes = [f"Damaged lines were left out: {log.damaged_lines:,}."] if log.damaged_lines else []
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
