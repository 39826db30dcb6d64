"""Flies the model through what the real firmwares flew. Run this file to print the errors.

benchmarks/fly_rate_response.py recorded the traces. Each vehicle's values come from its simulator's
source, and its loop from the parameters that the firmware reported. Only the link's delay is
fitted, once a trace.
"""

import csv
import dataclasses
import functools
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uav_learning import load_airframe
from uav_learning.autopilots.catalogue import multirotor_firmware
from uav_learning.autopilots.dump import read_dump
from uav_learning.autopilots.rate_loop import RATE_LOOP_PERIOD_S, RateSetpoint
from uav_learning.files.schema import to_document
from uav_learning.maths import ZERO, Vec3
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.envelope import NOMINAL
from uav_learning.vehicles.rigid_body import State

FOLDER = Path(__file__).parent / "data" / "rate_responses"
TRACES = sorted(path.stem for path in FOLDER.glob("*.csv"))
AXES = ("roll", "pitch", "yaw")
BANDS_HZ = ((0.5, 1.0), (1.0, 2.0), (2.0, 3.0), (3.0, 4.0), (4.0, 5.0))
DELAYS_S = np.arange(0.0, 0.0301, 0.0005)
# ArduCopter's simulated quadrotor. Its motors do not lag.
SITL = {
    "mass_kg": 3.0,
    "arm_length_m": 0.35,
    "inertia_kgm2": [0.02297, 0.02297, 0.04594],
    "thrust_curvature": 0.65,
    "idle_speed": 0.0,
    "torque_per_thrust_m": 0.016,
}
NO_LAG_S = 1e-5  # less than a file may give
# Each of its rotors drags by 0.18 N for each m/s, at its distance from the axis.
SITL_SPIN_DRAG_NMS = {"roll": 0.044, "pitch": 0.044, "yaw": 0.088}


class Errors(NamedTuple):
    """Relative to the firmware's answer. A band's error counts both gain and phase."""

    delay_s: float
    steps: dict[str, float]  # RMS, by axis
    bands: dict[str, list[float]]


def airframe(trace, axis):
    values = read_dump(FOLDER / f"{trace}.param")
    tuning = to_document(multirotor_firmware(values).tuning(values)._asdict())
    if tuning["autopilot"] == "px4":
        return airframe_from(to_document(load_airframe("px4_sih")) | tuning)
    hover_throttle = float((FOLDER / f"{trace}.csv").read_text().split()[2])
    own = {"hover_throttle": hover_throttle, "spin_drag_nms": SITL_SPIN_DRAG_NMS[axis]}
    return dataclasses.replace(airframe_from(SITL | tuning | own), motor_lag_s=NO_LAG_S)


def moves(trace):
    """By axis and move: the times, the rates sent, and the true rates."""
    rows = csv.reader((FOLDER / f"{trace}.csv").read_text().splitlines()[2:])
    groups = itertools.groupby(rows, key=lambda row: tuple(row[:2]))
    return {key: np.array([row[2:] for row in group], float).T for key, group in groups}


def modelled(frame, axis, times_s, sent_radps):
    """Times and rates, with each setpoint arriving as it is sent."""
    state, speeds = State(ZERO), frame.equilibrium_actuators()
    loop, rates_radps, dt_s = frame.start_loop(state), [0.0], RATE_LOOP_PERIOD_S
    starts_s = np.arange(0.0, times_s[-1], dt_s)
    # A setpoint that arrives within a period counts for its share of it.
    turned_rad = np.r_[0.0, np.cumsum(sent_radps[:-1] * np.diff(times_s))]
    ends_s = np.r_[starts_s, starts_s[-1] + dt_s]
    for rate in (np.diff(np.interp(ends_s, times_s, turned_rad)) / dt_s).tolist():
        rates = Vec3(*(rate if each == axis else 0.0 for each in AXES))
        setpoint = RateSetpoint(rates, frame.hover_throttle)
        loop, targets = frame.autopilot_step(loop, setpoint, state, 1.0, dt_s)
        state, speeds = frame.advance(state, speeds, targets, NOMINAL, dt_s)
        rates_radps.append(state.rates_radps[AXES.index(axis)])
    return ends_s, np.array(rates_radps)


def band_gains(times_s, sent, answer):
    """The complex gain in each band. Correlating with what was sent averages noise away."""
    gains = []
    for band_hz in BANDS_HZ:
        waves = np.exp(-2j * np.pi * np.outer(np.linspace(*band_hz, 12), times_s))
        gains.append(np.vdot(waves @ sent, waves @ answer) / np.linalg.norm(waves @ sent) ** 2)
    return np.array(gains)


@functools.cache
def errors(trace):
    real = moves(trace)
    model = {
        key: modelled(airframe(trace, key[0]), key[0], *move[:2]) for key, move in real.items()
    }

    def late(key, delay_s):
        return np.interp(real[key][0] - delay_s, *model[key])

    def rms_error(key, delay_s):
        return np.linalg.norm(late(key, delay_s) - real[key][2]) / np.linalg.norm(real[key][2])

    delay_s = min(DELAYS_S, key=lambda each: sum(rms_error(key, each) ** 2 for key in real))

    def band_errors(key):
        times_s, sent, true = real[key]
        ratio = band_gains(times_s, sent, late(key, delay_s)) / band_gains(times_s, sent, true)
        return np.abs(ratio - 1.0).tolist()

    return Errors(
        delay_s,
        {axis: rms_error((axis, "steps"), delay_s) for axis in AXES},
        {axis: band_errors((axis, "chirp")) for axis in AXES},
    )


if __name__ == "__main__":
    for name in TRACES:
        found = errors(name)
        print(f"{name}, with a delay of {found.delay_s * 1e3:.1f} ms")
        for axis in AXES:
            bands = " ".join(f"{error:6.1%}" for error in found.bands[axis])
            print(f"  {axis:5}  steps {found.steps[axis]:6.1%}   bands to 5 Hz {bands}")
