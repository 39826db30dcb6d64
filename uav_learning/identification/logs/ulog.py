"""Reads a PX4 ULog, of any release."""

import mmap
from collections.abc import Sequence
from typing import Any

import numpy as np

from uav_learning.autopilots.px4 import PX4_MULTICOPTER
from uav_learning.errors import InputError
from uav_learning.flight.log import Series
from uav_learning.identification.logs.tables import (
    ParameterHistory,
    Tables,
    excerpt,
    series,
)
from uav_learning.identification.logs.ulog_tables import PARAMETERS, ULog
from uav_learning.identification.record import (
    AXES,
    FLIP,
    UNKNOWN_BUILD,
    Record,
    check_multirotor,
    held_at,
    period_s,
    tuning,
)

ARMED = 2  # of `arming_state`
SLOWEST_PERIOD_S = 0.03  # a torque or an accelerometer that is logged more slowly is not used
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
RARE = (PARAMETERS, "vehicle_status", "vehicle_land_detected")  # kept from the whole log
STAMP, GYRO_SPAN = "timestamp", "gyro_integral_dt"


def read_ulog(data: mmap.mmap) -> Record:
    log = ULog(data, _wanted_columns())
    tables = excerpt(log.read_blocks(), RARE, lambda block: _find(block, "setpoint"))
    if tables.keys() <= {PARAMETERS} and (log.is_damaged or not tables):
        raise InputError("is a ULog too damaged to read: none of its flight data is whole")
    history = ParameterHistory(tables.get(PARAMETERS, {}))
    check_multirotor(parameters := history.last)
    found = {name: each for name in SOURCES if (each := _find(tables, name))}
    # The throttle meant something else before the thrust curve last changed.
    flying = _flying(found, history.unchanged_since_s(PX4_MULTICOPTER.expo_name))
    for name in ("setpoint", "attitude", "velocity"):
        if name not in found:
            raise InputError(f"has no valid {SOURCES[name][0][0]}; set SDLOG_PROFILE to include 1")
    # The raw gyro has no filter's delay in it, so it is used unless it is logged under 80 Hz.
    rates = [found[name] for name in ("gyro", "filtered rates") if name in found]
    if not rates:
        raise InputError("has no sensor_combined; set SDLOG_PROFILE to include 1")

    def flipped(series: Series | None) -> Any:
        return series and Series(series.times_s, series.values * FLIP)

    tuned = tuning(parameters)
    notes = ["Parts of the log are damaged, and were left out."] if log.is_damaged else []
    try:
        build = PX4_MULTICOPTER.build(parameters, tuned)
    except InputError as error:
        build = UNKNOWN_BUILD
        notes.append(f"The frame is taken for the quadrotor that flies like it: {error}.")
    times_s, setpoint = found["setpoint"]
    torque, force = found.get("torque"), found.get("accelerometer")
    # Battery scaling acts after the setpoint, so the logged torque is not what a policy would get.
    if parameters.get("MC_BAT_SCALE_EN") or (torque and period_s(torque) > SLOWEST_PERIOD_S):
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
        specific_force_mps2=flipped(
            force if force and period_s(force) < SLOWEST_PERIOD_S else None
        ),
        position_m=flipped(found.get("position")),
        filtered_rates_radps=found.get("filtered rates"),
        notes=tuple(notes),
    )


def _wanted_columns() -> dict[str, set[str]]:
    wanted: dict[str, set[str]] = {}
    for sources in SOURCES.values():
        for topic, fields in sources:
            wanted.setdefault(topic, {STAMP, GYRO_SPAN}).update(fields)
    return wanted


def _find(tables: Tables, quantity: str) -> Series | None:
    for topic, fields in SOURCES[quantity]:
        table = tables.get(topic, {})
        if {STAMP, GYRO_SPAN} <= table.keys():  # a mean over the time before its stamp
            table = table | {STAMP: table[STAMP] - np.median(table[GYRO_SPAN]) / 2}
        if found := series(table, STAMP, *fields):
            return found
    return None


def _flying(found: dict[str, Series], since_s: float) -> Series:
    if "arming" in found and not (found["arming"].values == ARMED).any():
        raise InputError("holds no flight: the vehicle was never armed")
    if "on ground" not in found:
        raise InputError("has no vehicle_land_detected, so its flights cannot be told from rest")
    times_s, on_ground = found["on ground"]
    flying = ~on_ground.any(axis=1)
    if "arming" in found:
        flying &= held_at(found["arming"], times_s)[:, 0] == ARMED
    return Series(times_s, (flying & (times_s >= since_s))[:, None])
