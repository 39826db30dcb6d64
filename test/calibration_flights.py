"""Calibration flights of known vehicles in our own simulator, for tests and benchmarks."""

import contextlib
import dataclasses
import functools
import math
import random
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from uav_learning.autopilots.rate_loop import RateGains, RateSetpoint
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.flight.calibration import DURATION_S, offset_at
from uav_learning.flight.log import LogWriter
from uav_learning.maths import UP, ZERO, Draws, Vec3
from uav_learning.simulation.plants import RATE_LOOP_PERIOD_S, FlightPlant
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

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
VELOCITY_GAINS, TRIM_GAINS = Vec3(1.8, 1.8, 3.5), Vec3(0.4, 0.4, 2.0)


class Row(NamedTuple):
    time_s: float
    flight: object  # the plant's state
    sent: object
    followed: object  # as the autopilot reports it: ArduCopter's rates are those after its ramp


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
    bandwidth_per_s = Vec3(between(15.0, 28.0), between(15.0, 28.0), between(3.0, 6.0))
    p = bandwidth_per_s.times(frame.inertia_kgm2).over(frame.authority_nm)
    yaw_i = 0.1 if frame.autopilot == "ardupilot" else 0.5  # as in each one's defaults
    gains = RateGains(p, p.times(Vec3(1.3, 1.3, yaw_i)), p.horizontal() * 0.025)
    # This stands in for the filter that ArduCopter's own modes put after their throttle.
    filters = {"PILOT_THR_FILT": 2.0} if frame.autopilot == "ardupilot" else {}
    return dataclasses.replace(frame, rate_gains=gains, parameters=frame.parameters | filters)


def position_mode(frame, sticks):
    """An autopilot's cascade, which is sent each state. Sticks ask for a velocity and a turn."""
    state, trim_mps2 = (yield), UP * GRAVITY_MPS2
    for duration_s, velocity_mps, turn_radps in sticks:
        for _ in range(round(duration_s / CONTROL_PERIOD_S)):
            error_mps = (velocity_mps - state.velocity_mps).clipped(Vec3(3.0, 3.0, 1.2))
            trim_mps2 += error_mps.times(TRIM_GAINS) * CONTROL_PERIOD_S
            wanted_mps2 = trim_mps2 + error_mps.times(VELOCITY_GAINS)
            state = yield attitude_control(frame, state, wanted_mps2, turn_radps)


def calibrating(frame):
    """The same cascade under a position loop, flying the bridge's calibration flight."""
    state, trim_mps2 = (yield), UP * GRAVITY_MPS2
    start_m = state.position_m
    for time_s in np.arange(0.0, DURATION_S, CONTROL_PERIOD_S).tolist():
        goal = offset_at(time_s)
        error_mps = (
            goal.velocity_mps - state.velocity_mps + start_m + goal.position_m - state.position_m
        )
        trim_mps2 += error_mps.times(TRIM_GAINS) * CONTROL_PERIOD_S
        wanted_mps2 = trim_mps2 + goal.acceleration_mps2 + error_mps.times(VELOCITY_GAINS)
        nose = state.attitude.to_world(Vec3(1.0, 0.0, 0.0))
        turn_radps = 1.2 * (goal.heading_rad - math.atan2(nose.y, nose.x))
        state = yield attitude_control(frame, state, wanted_mps2, turn_radps)


def attitude_control(frame, state, wanted_mps2, turn_radps):
    wanted = state.attitude.to_body(wanted_mps2)
    rates_radps = UP.cross(wanted) * (4.0 / wanted.norm()) + UP * turn_radps
    throttle = frame.throttle(frame.mass_kg * max(wanted.z, 2.5))
    return RateSetpoint(rates_radps, throttle / frame.angle_boost(state))


def fly(frame, seed, pilot=None, conditions=None):
    """By default, the calibration flight in conditions drawn from the whole envelope."""
    plant, rng = FlightPlant(frame), Draws.seeded(seed)
    flight, rows = plant.start(State(Vec3(0.0, 0.0, 3.0)), rng, conditions), []
    pilot = pilot or position_mode(frame, CALIBRATION)
    next(pilot)
    with contextlib.suppress(StopIteration):
        while sent := pilot.send(flight.measured):
            held = flight.link.held
            followed = held._replace(rates_radps=getattr(flight.loop, "ramped_radps", held[0]))
            rows.append(Row(len(rows) * CONTROL_PERIOD_S, flight, sent, followed))
            flight = plant.follow(flight, sent, rng)
    return rows


def in_calm(frame):
    envelope = dataclasses.replace(frame.envelope, wind_mps=2.0, gust_mps=0.3)
    return dataclasses.replace(frame, envelope=envelope)


@functools.cache
def calm_flight(seed):
    frame = in_calm(random_airframe(seed))
    return frame, fly(frame, seed)


def specific_force_mps2(rows):
    felt = np.gradient([row.flight.body.velocity_mps for row in rows], CONTROL_PERIOD_S, axis=0)
    return np.array(
        [
            row.flight.body.attitude.to_body(UP * GRAVITY_MPS2 + Vec3(*each))
            for row, each in zip(rows, felt, strict=True)
        ]
    )


def mixer_inputs(frame, row):
    """The throttle and the torque of the autopilot's next step, worked back from its motors."""
    flight = row.flight
    _, speeds = frame.autopilot_step(
        flight.loop, flight.link.held, flight.body, 1.0, RATE_LOOP_PERIOD_S
    )
    commands = [frame.thrust_curve._replace(curvature=0.0).throttle(speed) for speed in speeds]
    return np.linalg.lstsq([(1.0, *share) for share in frame.mix], commands, rcond=None)[0]


def truth(frame, rows):
    """What `identify` should find: the airframe, as the flight's conditions changed it."""
    conditions, slope = rows[0].flight.conditions, frame.thrust_curve.slope

    def hover_and_slope(row):
        full = frame.thrust_to_weight * row.flight.conditions.thrust_scale
        hover = brentq(lambda throttle: frame.thrust_share(throttle) * full - 1.0, 0.0, 1.0)
        return hover, slope(hover) * row.flight.conditions.thrust_scale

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


def tolerance(name):
    return 0.02 if name == "hover_throttle" else 0.2


def assert_close(estimates, truth):
    for name, value in truth.items():
        estimate = estimates[name]
        assert estimate, f"{name} is unknown"
        assert abs(estimate.value / value - 1.0) <= tolerance(name), (name, estimate, value)


def parameters(frame):
    prefixes = ("MC_ROLLRATE", "MC_PITCHRATE", "MC_YAWRATE")
    if frame.autopilot == "ardupilot":
        prefixes = ("ATC_RAT_RLL", "ATC_RAT_PIT", "ATC_RAT_YAW")
    expo = "MOT_THST_EXPO" if frame.autopilot == "ardupilot" else "THR_MDL_FAC"
    return (
        frame.parameters
        | {expo: frame.thrust_expo}
        | {
            f"{prefix}_{term.upper()}": getattr(frame.rate_gains, term)[axis]
            for axis, prefix in enumerate(prefixes)
            for term in "pid"
        }
    )


def write_log(path, frame, rows, shadow=False):
    """In a shadow flight the commands are not what flies, and only the autopilot's target is."""
    log = LogWriter(path)
    log.parameters(parameters(frame) | ({"PILOT_THR_FILT": 0.0} if shadow else {}))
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
