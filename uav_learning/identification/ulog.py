"""Reads a PX4 ULog, of any release."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pyulog import ULog

from uav_learning.autopilots.px4 import PX4_MULTICOPTER
from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import Series
from uav_learning.identification.record import (
    AXES,
    FLIP,
    UNKNOWN_BUILD,
    Record,
    check_multirotor,
    held_at,
    numbers_among,
    period_s,
    tidy,
    tuning,
)
from uav_learning.identification.ulog_sieve import sieve

MAGIC = ULog.HEADER_BYTES
ARMED = 2
ON_GROUND = ("landed", "maybe_landed", "ground_contact")


def _indexed(name: str, count: int = 3) -> tuple[str, ...]:
    return tuple(f"{name}[{index}]" for index in range(count))


# Each quantity's topic and fields, best first: releases have renamed and moved them.
SOURCES: dict[str, Sequence[tuple[str, tuple[str, ...]]]] = {
    "setpoint": [
        ("vehicle_rates_setpoint", (*AXES, "thrust_body[2]")),
        ("vehicle_rates_setpoint", (*AXES, "thrust")),
    ],
    "torque": [
        ("vehicle_torque_setpoint", _indexed("xyz")),
        ("actuator_controls_0", _indexed("control")),
    ],
    "gyro": [("sensor_combined", _indexed("gyro_rad"))],
    "filtered rates": [
        ("vehicle_angular_velocity", _indexed("xyz")),
        ("vehicle_attitude", ("rollspeed", "pitchspeed", "yawspeed")),
    ],
    "accelerometer": [("sensor_combined", _indexed("accelerometer_m_s2"))],
    "attitude": [("vehicle_attitude", _indexed("q", 4))],
    "velocity": [("vehicle_local_position", ("vx", "vy", "vz"))],
    "position": [("vehicle_local_position", ("x", "y", "z"))],
    "navigating": [("vehicle_local_position", ("v_xy_valid",))],
    "global": [("vehicle_local_position", ("xy_global",))],
    "arming": [("vehicle_status", ("arming_state",))],
    "on ground": [("vehicle_land_detected", ON_GROUND), ("vehicle_land_detected", ("landed",))],
}


def read_ulog(data: bytes) -> Record:
    log, is_damaged = _parse(data)
    changes = [(name, value) for _, name, value in log.changed_parameters]
    parameters = numbers_among([*log.initial_parameters.items(), *changes])
    check_multirotor(parameters)
    found = {name: series for name in SOURCES if (series := _find(log, name))}
    flying = _flying(log, found)
    for name in ("setpoint", "attitude", "velocity"):
        if name not in found:
            raise InputError(f"has no valid {SOURCES[name][0][0]}; set SDLOG_PROFILE to include 1")
    # The raw gyro has no filter's delay in it, so it is used unless it is logged too slowly.
    rates = [found[name] for name in ("gyro", "filtered rates") if name in found]
    if not rates:
        raise InputError("has no sensor_combined; set SDLOG_PROFILE to include 1")

    def flipped(series: Series | None) -> Any:
        return series and Series(series.times_s, series.values * FLIP)

    tuned = tuning(parameters)
    notes = ["Parts of the log are damaged, and were left out."] if is_damaged else []
    try:
        build = PX4_MULTICOPTER.build(parameters, tuned)
    except InputError as error:
        build = UNKNOWN_BUILD
        notes.append(f"The frame is taken for the quadrotor that flies like it: {error}.")
    times_s, setpoint = found["setpoint"]
    torque, force = found.get("torque"), found.get("accelerometer")
    # Battery scaling acts after the setpoint, so the logged torque is not what a policy would get.
    if parameters.get("MC_BAT_SCALE_EN") or (torque and period_s(torque) > 0.03):
        torque = None
    return Record(
        setpoint=Series(times_s, np.column_stack([setpoint[:, :3] * FLIP, np.abs(setpoint[:, 3])])),
        rates_radps=flipped(min(rates, key=lambda series: max(period_s(series), 0.0125))),
        attitude=Series(found["attitude"].times_s, found["attitude"].values * (1.0, *FLIP)),
        velocity_mps=flipped(found["velocity"]),
        flying=flying,
        tuning=tuned,
        build=build,
        gps="global" not in found or bool(found["global"].values.any()),
        navigating=found.get("navigating"),
        torque=flipped(torque),
        specific_force_mps2=flipped(force if force and period_s(force) < 0.03 else None),
        position_m=found.get("position"),
        filtered_rates_radps=found.get("filtered rates"),
        notes=tuple(notes),
    )


def _parse(data: bytes) -> tuple[ULog, bool]:
    topics = {topic for sources in SOURCES.values() for topic, _ in sources}
    sound, is_damaged = sieve(data, topics)
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints what it skips
            log = ULog(io.BytesIO(sound))
    except Exception as error:  # on damaged definitions, pyulog raises whatever it runs into
        raise InputError(f"is a ULog too damaged to read: {error}") from None
    is_damaged |= log.file_corruption
    if is_damaged and not log.data_list:
        raise InputError("is a ULog too damaged to read: none of its flight data is whole")
    return log, is_damaged


def _find(log: ULog, quantity: str) -> Series | None:
    topics = {data.name: data.data for data in log.data_list}
    for topic, fields in SOURCES[quantity]:
        data = topics.get(topic, {})
        if {"timestamp", *fields} <= data.keys():
            series = tidy(_times_s(data), *(data[field] for field in fields))
            if len(series.times_s):
                return series
    return None


def _times_s(data: dict[str, Array]) -> Array:
    times_us = data["timestamp"].astype(float)
    if "gyro_integral_dt" in data:  # a mean over the time before its stamp
        times_us -= np.median(data["gyro_integral_dt"]) / 2
    return times_us / 1e6


def _flying(log: ULog, found: dict[str, Series]) -> Series:
    if "arming" in found and not (found["arming"].values == ARMED).any():
        raise InputError("holds no flight: the vehicle was never armed")
    if "on ground" not in found:
        raise InputError("has no vehicle_land_detected, so its flights cannot be told from rest")
    times_s, on_ground = found["on ground"]
    flying = ~on_ground.any(axis=1)
    if "arming" in found:
        flying &= held_at(found["arming"], times_s)[:, 0] == ARMED
    # The throttle meant something else before the thrust curve last changed.
    changed_us = [time for time, name, _ in log.changed_parameters if name == "THR_MDL_FAC"]
    flying &= times_s >= max(changed_us, default=-np.inf) / 1e6
    return Series(times_s, flying[:, None])
