"""Reads ArduCopter's DataFlash log, which by default has the IMU at 25 Hz and the rest at 10 Hz."""

import math
import mmap
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from uav_learning.autopilots.arducopter import ARDUCOPTER
from uav_learning.errors import InputError
from uav_learning.flight.log import Series
from uav_learning.identification.logs import tables
from uav_learning.identification.logs.dataflash_tables import read_blocks
from uav_learning.identification.logs.tables import ParameterHistory, Table, Tables, has_numbers
from uav_learning.identification.record import FLIP, Record

OTHER_FIRMWARES = (b"ArduPlane", b"ArduRover", b"ArduSub", b"AntennaTracker", b"Blimp")
IS_FLYING_AFTER = {11: False, 18: False, 28: True}  # events: disarmed, landed, no longer landed
HAS_LEVEL_VELOCITY = 0b10  # in the estimator's status
USUAL_FILTER_HZ = 20.0  # the default of both the gyro's and the accelerometer's
ESTIMATORS = ("XKF", "NKF")  # the prefixes of EKF3's and EKF2's messages
RARE = ("PARM", "MSG", "EV")  # kept from the whole log, however large
MESSAGES = (*RARE, "RATE", "IMU", "ATT", *(f"{each}{n}" for each in ESTIMATORS for n in (1, 4)))


def read_dataflash(data: mmap.mmap) -> Record:
    log = tables.excerpt(read_blocks(data, MESSAGES), RARE, _setpoint)
    _check_copter(log)
    history = ParameterHistory(log.get("PARM", {}))
    parameters = history.last
    if not parameters:
        raise InputError("is a DataFlash log too damaged to read: it has no parameters")
    tuned = ARDUCOPTER.tuning(parameters)
    build = ARDUCOPTER.build(parameters, tuned)
    # The throttle meant something else before the thrust curve last changed.
    flying = _flying(log, history.unchanged_since_s(ARDUCOPTER.expo_name))

    rate, imu = log.get("RATE", {}), _instance(log.get("IMU", {}), "I", 0)
    estimate, navigating = _estimator(log)
    setpoint = _needed("RATE", _setpoint(log))
    gyro = _needed("IMU", _series(imu, "GyrX", "GyrY", "GyrZ"))
    force = _needed("IMU", _series(imu, "AccX", "AccY", "AccZ"))
    position_m = _series(estimate, "PN", "PE", "PD")
    return Record(
        setpoint=setpoint,
        torque=_scaled(_needed("RATE", _series(rate, "ROut", "POut", "YOut")), FLIP),
        rates_radps=_unfiltered(_scaled(gyro, FLIP), parameters, "INS_GYRO_FILTER"),
        specific_force_mps2=_unfiltered(_scaled(force, FLIP), parameters, "INS_ACCEL_FILTER"),
        attitude=_quaternions(_needed("ATT", _series(log.get("ATT", {}), "Yaw", "Pitch", "Roll"))),
        velocity_mps=_scaled(_needed("XKF1", _series(estimate, "VN", "VE", "VD")), FLIP),
        position_m=position_m and _scaled(position_m, FLIP),
        navigating=navigating,
        flying=flying,
        tuning=tuned,
        build=build,
        gps=build.gps,
    )


def _check_copter(log: Tables) -> None:
    for text in log.get("MSG", {}).get("Message", np.array([]))[:100].tolist():
        if isinstance(text, bytes) and text.startswith(OTHER_FIRMWARES):
            name = next(name for name in OTHER_FIRMWARES if text.startswith(name))
            raise InputError(f"is a log of {name.decode()}; only multirotors are fitted")


def _flying(log: Tables, since_s: float) -> Series:
    times_s, events = _series(log.get("EV", {}), "Id") or (np.empty(0), np.empty((0, 1)))
    is_telling = np.isin(events[:, 0], list(IS_FLYING_AFTER))
    flying = np.array([False, *(IS_FLYING_AFTER[int(each)] for each in events[is_telling, 0])])
    times_s = np.append(0.0, times_s[is_telling])
    flying &= times_s >= since_s
    if not flying.any():
        raise InputError("holds no flight: no take-off is among its events")
    return Series(times_s, flying[:, None])


def _estimator(log: Tables) -> tuple[Table, Series | None]:
    """The states of the core that flew the most, and when it knew the level velocity."""
    for prefix in ESTIMATORS:
        if states := log.get(f"{prefix}1", {}):
            status = log.get(f"{prefix}4", {})
            core = np.median(status["PI"]).round() if has_numbers(status, "PI") else 0
            flags = _series(_instance(status, "C", core), "SS")
            valid = flags and flags._replace(values=flags.values.astype(int) & HAS_LEVEL_VELOCITY)
            return _instance(states, "C", core), valid
    return {}, None


def _instance(table: Table, column: str, number: float) -> Table:
    """Before release 4.1, each instance had a message name of its own."""
    if not has_numbers(table, column):
        return table
    is_kept = table[column] == number
    return {name: values[is_kept] for name, values in table.items()}


def _series(table: Table, *columns: str) -> Series | None:
    return tables.series(table, "TimeUS", *columns)


def _setpoint(log: Tables) -> Series | None:
    found = _series(log.get("RATE", {}), "RDes", "PDes", "YDes", "AOut")
    return found and _scaled(found, [*np.radians(FLIP), 1.0])


def _needed(message: str, series: Series | None) -> Series:
    if series:
        return series
    raise InputError(f"has no valid {message} messages; set LOG_BITMASK to its default")


def _scaled(series: Series, factors: Any) -> Series:
    return Series(series.times_s, series.values * factors)


def _unfiltered(series: Series, parameters: Mapping[str, float], cutoff_name: str) -> Series:
    """The IMU is logged after a two-pole Butterworth filter, whose delay would pass for lag."""
    cutoff_hz = parameters.get(cutoff_name, USUAL_FILTER_HZ)
    delay_s = math.sqrt(2.0) / (math.tau * cutoff_hz) if cutoff_hz >= 1.0 else 0.0
    return Series(series.times_s - delay_s, series.values)


def _quaternions(angles_deg: Series) -> Series:
    turns = Rotation.from_euler("ZYX", angles_deg.values, degrees=True)
    return Series(angles_deg.times_s, np.roll(turns.as_quat(), 1, axis=1) * (1.0, *FLIP))
