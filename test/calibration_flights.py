"""Calibration flights of known vehicles in our own simulator, for tests and benchmarks."""

import dataclasses
import math
import random
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from uav_learning.flight.conversion import to_rate_setpoint
from uav_learning.flight.log import LogWriter
from uav_learning.maths import ZERO, Draws, Vec3, clip
from uav_learning.simulation.plants import FlightPlant
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.task import CONTROL_PERIOD_S, Goal
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.rigid_body import State

# Seconds, then the sticks as a velocity and a rate of turn: the flight of docs/identify.md.
CALIBRATION = [
    (3.0, ZERO, 0.0),
    *[(2.0, Vec3(side * 4.0, 0.0, 0.0), 0.0) for side in (1, -1) * 5],
    *[(2.0, Vec3(0.0, side * 4.0, 0.0), 0.0) for side in (1, -1) * 4],
    *[(1.0, Vec3(0.0, 0.0, side * 1.5), 0.0) for side in (1, -1) * 5],
    *[(1.25, ZERO, side * 0.5) for side in (1, -1) * 4],
    (1.0, ZERO, 0.0),
]
HOVERING = [(40.0, ZERO, 0.0)]


class Row(NamedTuple):
    time_s: float
    flight: object  # the plant's state
    sent: object
    followed: object


def random_airframe(seed):
    """From a 100 g toy to a 10 kg lifter, tuned as differently as real ones are."""
    rng = random.Random(seed)

    def between(low, high):
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    arm_m, drag_per_s = between(0.06, 0.55), between(0.1, 1.0)
    frame = airframe_from(
        {
            "name": f"random{seed}",
            "autopilot": "ardupilot" if seed % 4 == 3 else "px4",
            "gps": rng.random() < 0.5,
            "mass_kg": between(20.0, 45.0) * arm_m**2,
            "arm_length_m": arm_m,
            "hover_throttle": rng.uniform(0.25, 0.55),
            "thrust_curvature": rng.uniform(0.0, 1.0),
            "idle_speed": rng.uniform(0.0, 0.15),
            "motor_lag_s": between(0.02, 0.05),
            "drag_per_s": drag_per_s,
            "vertical_drag_per_s": drag_per_s * between(0.5, 1.5),
        }
    )
    tune = Vec3(*(between(0.6, 1.1) for _ in range(3)))
    gains = {name: gain.times(tune) for name, gain in vars(frame.rate_gains).items()}
    return dataclasses.replace(frame, rate_gains=dataclasses.replace(frame.rate_gains, **gains))


def fly(frame, seed, sticks=CALIBRATION, conditions=None):
    """The expert follows the sticks, in conditions drawn from the whole envelope."""
    task, plant, rng = Hover(frame, "flight"), FlightPlant(frame), Draws.seeded(seed)
    flight = plant.start(State(Vec3(0.0, 0.0, 10.0)), rng, conditions)
    rows, integral, goal = [], ZERO, Goal(flight.measured.position_m)
    for duration_s, velocity_mps, turn_radps in sticks:
        for _ in range(round(duration_s / CONTROL_PERIOD_S)):
            state = flight.measured
            # As in a position mode: a moved stick asks for a velocity, and a centred one holds.
            axes = zip(velocity_mps, state.position_m, goal.position_m, strict=True)
            position_m = Vec3(*(now if speed else held for speed, now, held in axes))
            change_mps = (velocity_mps - state.velocity_mps).shortened(1.6)
            goal = Goal(position_m, velocity_mps=state.velocity_mps + change_mps)
            integral = task.integrate(integral, state, goal, CONTROL_PERIOD_S)
            action = tuple(clip(x, -1.0, 1.0) for x in task.expert(state, goal, integral))
            sent = to_rate_setpoint(frame, task.wrench(action), state)
            sent = sent._replace(rates_radps=sent.rates_radps._replace(z=turn_radps))
            rows.append(Row(len(rows) * CONTROL_PERIOD_S, flight, sent, flight.link.at(0.0)))
            flight = plant.follow(flight, sent, rng)
    return rows


def truth(frame, rows):
    """What `identify` should find: the airframe, as the flight's conditions changed it."""
    conditions = rows[0].flight.conditions

    def hover_and_slope(row):
        full = frame.thrust_to_weight * row.flight.conditions.thrust_scale
        hover = brentq(lambda throttle: frame.thrust_share(throttle) * full - 1.0, 0.0, 1.0)
        return hover, slope(hover) * row.flight.conditions.thrust_scale

    def slope(throttle):
        return (frame.thrust_share(throttle + 1e-4) - frame.thrust_share(throttle - 1e-4)) / 2e-4

    hover, mean_slope = np.mean([hover_and_slope(row) for row in rows[::25]], axis=0)
    gain = mean_slope / slope(frame.hover_throttle) * conditions.rate_gain_scale
    gains_per_s = frame.rate_bandwidth_per_s * (gain / conditions.inertia_scale)
    return {
        "hover_throttle": hover,
        "thrust_slope_mps2": mean_slope * frame.max_thrust_n / frame.mass_kg,
        "drag_per_s": frame.drag_per_s * conditions.drag_scale,
        "motor_lag_s": frame.motor_lag_s * conditions.motor_lag_scale,
        **{
            f"{a}_gain_per_s": k for a, k in zip(("roll", "pitch", "yaw"), gains_per_s, strict=True)
        },
    }


def parameters(frame):
    prefixes = ("MC_ROLLRATE", "MC_PITCHRATE", "MC_YAWRATE")
    if frame.autopilot == "ardupilot":
        prefixes = ("ATC_RAT_RLL", "ATC_RAT_PIT", "ATC_RAT_YAW")
    expo = "MOT_THST_EXPO" if frame.autopilot == "ardupilot" else "THR_MDL_FAC"
    return {expo: frame.thrust_expo} | {
        f"{prefix}_{term.upper()}": getattr(frame.rate_gains, term)[axis]
        for axis, prefix in enumerate(prefixes)
        for term in "pid"
    }


def write_log(path, frame, rows, shadow=False):
    """In a shadow flight the commands are not what flies, and only the autopilot's target is."""
    log = LogWriter(path)
    log.parameters(parameters(frame))
    for time_s, flight, sent, followed in rows:
        state = flight.measured
        log.sample(
            time_s,
            position_m=state.position_m,
            velocity_mps=state.velocity_mps,
            attitude=state.attitude,
            rates_radps=state.rates_radps,
            command=(0.0, 0.0, 0.0, 0.5) if shadow else (*sent.rates_radps, sent.throttle),
            autopilot_target=(*followed.rates_radps, followed.throttle),
            engaged=not shadow,
            airborne=True,
        )
    log.close()
    return path
