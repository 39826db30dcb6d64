"""The stand-in's parameters: a real firmware's, changed as docs/first-flight.md tells an owner."""

import functools
from pathlib import Path
from typing import Any

import yaml

from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.multirotor import Multirotor

SET_UP: dict[str, dict[str, float]] = {
    "px4": {"COM_OF_LOSS_T": 0.2, "COM_OBL_RC_ACT": 5, "COM_RC_OVERRIDE": 3},
    "ardupilot": {
        "GUID_OPTIONS": 8,
        "GUID_TIMEOUT": 0.2,
        "MAV_GCS_SYSID": 1,
        "FS_GCS_ENABLE": 7,
        "FS_GCS_TIMEOUT": 0.5,
        "PSC_JERK_XY": 20,
        "PSC_JERK_Z": 20,
    },
}
MOTION_CAPTURE: dict[str, dict[str, float]] = {
    "px4": {"EKF2_EV_CTRL": 15, "EKF2_GPS_CTRL": 0, "EKF2_HGT_REF": 3},
    "ardupilot": {"EK3_SRC1_POSXY": 6},
}


def stock_parameters(autopilot: str) -> dict[str, float]:
    return {name: float(value) for name, value in _stock()[autopilot].items()}


def owners_parameters(frame: Airframe) -> dict[str, float]:
    values = stock_parameters(frame.autopilot) | SET_UP[frame.autopilot]
    if frame.firmware is ARDUPLANE:
        values = {}
    if not isinstance(frame, Multirotor):  # no real fixed wing's have been recorded
        return values | {rule.name: rule.suggested for rule in frame.parameter_rules(values)}
    tuning = {rule.name: rule.suggested for rule in frame.tuning_rules(values)}
    # A name that the firmware lacks cannot be set.
    values |= {name: value for name, value in tuning.items() if name in values}
    return values if frame.gps else values | MOTION_CAPTURE[frame.autopilot]


@functools.cache
def _stock() -> Any:
    return yaml.safe_load(Path(__file__).with_name("stock_parameters.yaml").read_text())
