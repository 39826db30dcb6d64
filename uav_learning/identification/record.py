"""A flight as plain arrays: what the readers make, and the fitting takes."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from uav_learning.autopilots.arducopter import ARDUCOPTER
from uav_learning.autopilots.build import Build, ring
from uav_learning.autopilots.catalogue import MULTIROTOR_FIRMWARES, OTHER_TYPES, firmware_name
from uav_learning.autopilots.firmware import MultirotorFirmware, Tuning
from uav_learning.autopilots.px4 import PX4_MULTICOPTER
from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.flight.log import Series

# Where the setpoints were recorded: on the autopilot, as sent to it, or as reported by it.
Origin = Literal["onboard", "sent", "reported"]
AXES = ("roll", "pitch", "yaw")
# From north-east-down and forward-right-down. Which way the world's x points does not matter.
FLIP = np.array([1.0, -1.0, -1.0])
MAX_MAGNITUDE, MAX_TIME_S = 1e7, 1e10  # any more is damage; some clocks count from 1970
MAX_RATE_RADPS = 8.0  # any faster is a flip or a crash
MULTIROTOR_TYPES = (0, 2, 13, 14, 15, 29, 35)  # MAV_TYPE: generic, then 4, 6, 8, 3, 12, 10 rotors
UNKNOWN_BUILD = Build("quad X", ring(4, is_plus=False, first="ccw"), True, {}, [])


@dataclasses.dataclass(frozen=True, kw_only=True)
class Record:
    """Each series has its own times, on one clock. Axes are east-north-up and forward-left-up."""

    setpoint: Series  # three body rates, then the throttle
    rates_radps: Series
    attitude: Series  # w, x, y, z
    velocity_mps: Series
    flying: Series  # 1 while off the ground; each value holds until the next
    origin: Origin = "onboard"
    tuning: Tuning = dataclasses.field(default_factory=Tuning)
    throttle_cutoff_hz: float = 0.0  # of any filter between this throttle and the mixer
    build: Build = UNKNOWN_BUILD
    gps: bool = True
    navigating: Series | None = None  # 1 while horizontal velocity is valid; by default, always
    torque: Series | None = None  # the rate loop's output; worked out from the gains if absent
    specific_force_mps2: Series | None = None  # the accelerometer
    position_m: Series | None = None
    filtered_rates_radps: Series | None = None  # what a policy sees, if `rates_radps` is raw
    notes: tuple[str, ...] = ()

    @property
    def firmware(self) -> MultirotorFirmware:
        return MULTIROTOR_FIRMWARES[self.tuning.autopilot]


def tidy(times_s: Array, *values: Array) -> Series:
    """Without the rows that a damaged log holds: not finite, absurd, or out of order."""
    with np.errstate(invalid="ignore"):  # damaged bytes can be signalling NaNs
        table = np.column_stack([times_s, *values]).astype(float)
    is_sane = (np.abs(table[:, 1:]) < MAX_MAGNITUDE).all(axis=1)
    table = table[is_sane & (np.abs(table[:, 0]) < MAX_TIME_S)]
    # Sorting would move a row whose stamp is wrong into another part of the flight.
    before, times_s, after = table[:-2, 0], table[1:-1, 0], table[2:, 0]
    is_stray = (before <= after) & ((times_s < before) | (times_s > after))
    table = np.delete(table, np.flatnonzero(is_stray) + 1, axis=0)
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    return Series(table[:, 0], table[:, 1:])


def liveliness(setpoint: Series) -> float:
    """How much a stretch of flight is likely to tell."""
    spreads = np.clip(setpoint.values, -MAX_RATE_RADPS, MAX_RATE_RADPS).std(axis=0)
    return float(spreads @ (1.0, 1.0, 0.3, 5.0))  # throttle varies little, and yaw tells little


def within(series: Series, start_s: float, end_s: float) -> Series:
    """The rows in a span, and the one on either side of it."""
    first, last = np.searchsorted(series.times_s, [start_s + 1e-9, end_s])
    rows = slice(max(first - 1, 0), last + 1)
    return Series(series.times_s[rows], series.values[rows])


def period_s(series: Series) -> float:
    return float(np.median(np.diff(series.times_s))) if len(series.times_s) > 1 else np.inf


def held_at(series: Series, times_s: Array) -> Array:
    """The last row at or before each time; the first row, for times before it."""
    return series.values[np.maximum(np.searchsorted(series.times_s, times_s, "right") - 1, 0)]


def numbers_among(parameters: Iterable[tuple[str, Any]]) -> dict[str, float]:
    return {
        name: float(value)
        for name, value in parameters
        if isinstance(value, int | float) and abs(value) < MAX_MAGNITUDE
    }


def check_multirotor(parameters: Mapping[str, float]) -> None:
    kind = int(parameters.get("MAV_TYPE", 0))
    if kind not in MULTIROTOR_TYPES:
        vehicle = OTHER_TYPES.get(kind, "another kind of vehicle")
        raise InputError(f"is the log of {vehicle} (MAV_TYPE {kind}); only multirotors are fitted")


def tuning(parameters: Mapping[str, float]) -> Tuning:
    """From either autopilot's parameters. A log that names neither is taken for PX4's."""
    is_arducopter = firmware_name(parameters) == ARDUCOPTER.name
    return (ARDUCOPTER if is_arducopter else PX4_MULTICOPTER).tuning(parameters)
