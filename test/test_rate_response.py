"""The modelled loops, against the real firmwares' recorded flights and against themselves."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rate_traces import AXES, FOLDER, TRACES, airframe, errors

from uav_learning import load_airframe
from uav_learning.autopilots.checks import parameter_names, parameter_problems
from uav_learning.autopilots.dump import read_dump
from uav_learning.autopilots.rate_loop import RATE_LOOP_PERIOD_S, RateSetpoint
from uav_learning.control.capability import agility
from uav_learning.maths import ZERO, Vec3
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.envelope import NOMINAL, Conditions
from uav_learning.vehicles.plausible import worst_margin_deg
from uav_learning.vehicles.rate_response import open_loop
from uav_learning.vehicles.rigid_body import State


def with_parameters(name, **changes):
    frame = load_airframe(name)
    return dataclasses.replace(frame, parameters=frame.parameters | changes)


@pytest.mark.parametrize("trace", TRACES)
def test_the_model_answers_as_the_firmware_did(trace):
    found = errors(trace)
    for axis in AXES:
        assert max(found.bands[axis]) < 0.1, axis
        assert found.steps[axis] < 0.1, axis


@pytest.mark.parametrize("trace", TRACES)
def test_the_rules_name_parameters_that_the_firmware_has(trace):
    frame, values = airframe(trace, "roll"), read_dump(FOLDER / f"{trace}.param")
    rules = list(frame.parameter_rules(values))
    assert {rule.name for rule in rules} <= set(values)
    asked = parameter_names(frame, values)
    values |= {rule.name: rule.suggested for rule in frame.firmware.safety_rules(values)}
    assert parameter_problems(frame, {name: values[name] for name in asked if name in values}) == []


@pytest.mark.parametrize("trace", ["arducopter_stock", "px4_stock"])
def test_the_defaults_are_the_firmwares(trace):
    frame = airframe(trace, "roll")
    assert frame.parameters == pytest.approx(frame.firmware.completed({}))


@pytest.mark.parametrize("trace", ["arducopter_tuned", "px4_tuned"])
@pytest.mark.parametrize("frequency_hz", [1.0, 5.0])
def test_the_frequency_response_is_that_of_the_step(trace, frequency_hz):
    frame = dataclasses.replace(airframe(trace, "roll"), motor_lag_s=0.01, yaw_lead_s=0.03)
    state, speeds = State(ZERO), frame.equilibrium_actuators()
    loop, s = frame.start_loop(state), np.array([[1j * math.tau * frequency_hz]])
    waves, aimed, seen = np.exp(s[0] * np.arange(1500) * RATE_LOOP_PERIOD_S), [ZERO], []
    for wave in waves:
        setpoint = RateSetpoint(Vec3(1.0, 1.0, 1.0) * (1e-4 * wave.imag), frame.hover_throttle)
        aimed.append(frame.rate_loop.ramped(aimed[-1], setpoint.rates_radps, RATE_LOOP_PERIOD_S))
        seen.append(state.rates_radps)
        loop, targets = frame.autopilot_step(loop, setpoint, state, 1.0, RATE_LOOP_PERIOD_S)
        state, speeds = frame.advance(state, speeds, targets, NOMINAL, RATE_LOOP_PERIOD_S)
    settled = waves[-500:].conj()
    flown = (settled @ np.array(seen[-500:])) / (settled @ np.array(aimed[-500:]))
    paths, gain = frame.rate_loop.paths(s, 1.0 / s), open_loop(frame, s)
    closed = paths.setpoint / (paths.rates + paths.acceleration * s) * gain / (1.0 + gain)
    assert flown == pytest.approx(closed[0], rel=0.02)


@pytest.mark.parametrize(("mass_kg", "arm_length_m"), [(0.9, 0.16), (10.0, 0.55), (40.0, 0.9)])
def test_estimated_arducopter_gains_are_stable_throughout_the_envelope(mass_kg, arm_length_m):
    size = {"mass_kg": mass_kg, "arm_length_m": arm_length_m, "hover_throttle": 0.45}
    assert worst_margin_deg(airframe_from({"autopilot": "ardupilot"} | size)) > 4.0


@pytest.mark.parametrize("name", ["quad250", "x500", "x500_ardupilot", "x500_gz", "px4_sih"])
def test_shipped_gains_are_stable_throughout_the_envelope(name):
    assert worst_margin_deg(load_airframe(name)) > 0.0


@pytest.mark.parametrize(("expo", "power"), [(0.0, 0.5), (1.0, 1.0)])
def test_stronger_rotors_raise_the_loops_gain(expo, power):
    """Thrust that goes as the throttle's square gains by the root; a straight line, in full."""
    frame = dataclasses.replace(load_airframe("x500"), thrust_expo=expo)
    s = np.array([[10j]])
    stronger = open_loop(frame, s, Conditions(thrust_scale=1.2))
    assert stronger == pytest.approx(open_loop(frame, s) * 1.2**power, rel=1e-3)


def test_arducopter_declares_its_ramp_and_chases_without_one():
    ramped = with_parameters("x500_ardupilot", ATC_ACCEL_R_MAX=0.0, ATC_ACCEL_P_MAX=32_000.0)
    assert ramped.rate_loop.tilt_ramp_radps2 == pytest.approx(math.radians(320.0))
    unramped = with_parameters("x500_ardupilot", ATC_ACCEL_R_MAX=0.0, ATC_ACCEL_P_MAX=0.0)
    assert agility(unramped).tilt_damping == agility(ramped).tilt_damping


def test_arducopter_filters_the_throttle():
    loop = with_parameters("x500_ardupilot", PILOT_THR_FILT=2.0).rate_loop
    state = loop.start(RateSetpoint(ZERO, 0.0))
    for _ in range(20):  # one time constant
        state, _, throttle = loop.step(state, RateSetpoint(ZERO, 1.0), ZERO, RATE_LOOP_PERIOD_S)
    assert throttle == pytest.approx(1.0 - 1.0 / math.e, abs=0.01)


def commands(frame, throttle, torque):
    return frame.firmware.motor_commands(
        throttle, torque, frame.mix, frame.hover_throttle, frame.parameters
    )


@pytest.mark.parametrize(
    ("frame", "torque", "mean"),
    [
        (with_parameters("x500", MC_AIRMODE=0), Vec3(0.4, 0.0, 0.0), 0.05),
        (with_parameters("x500", MC_AIRMODE=1), Vec3(0.4, 0.0, 0.0), 0.4 / math.sqrt(2.0)),
        (with_parameters("x500", MC_AIRMODE=1), Vec3(0.0, 0.0, 0.4), 0.05),
        (with_parameters("x500", MC_AIRMODE=2), Vec3(0.0, 0.0, 0.4), 0.4),
        # ArduCopter goes half way to the hover throttle, 0.314.
        (load_airframe("x500_ardupilot"), Vec3(0.8, 0.0, 0.0), 0.182),
    ],
)
def test_a_low_throttle_rises_for_torque_as_the_firmware_allows(frame, torque, mean):
    assert np.mean(commands(frame, 0.05, torque)) == pytest.approx(mean, abs=1e-3)


@given(st.sampled_from(["x500", "x500_ardupilot"]), st.floats(-1, 2), *[st.floats(-3, 3)] * 3)
def test_motor_commands_stay_in_range_and_keep_the_direction_of_tilt(name, throttle, x, y, z):
    frame = load_airframe(name)
    asked = np.array(commands(frame, throttle, Vec3(x, y, z)))
    assert ((asked >= 0.0) & (asked <= 1.0)).all()
    assert (asked @ np.array(frame.mix))[:2] @ (x, y) >= -1e-9


@pytest.mark.parametrize(
    ("trace", "changes", "words"),
    [
        ("arducopter_stock", {"ATC_ACCEL_R_MAX": 32000}, "is 32000: set it to 110000"),
        ("arducopter_stock", {"ATC_ACC_R_MAX": 320}, "ATC_ACC_R_MAX is 320: set it to 1100"),
        ("arducopter_stock", {"ATC_ANG_YAW_P": 9}, "ATC_ANG_YAW_P is 9"),
        ("arducopter_stock", {"ATC_RAT_PIT_FF": 0.1}, "ATC_RAT_PIT_FF is 0.1"),
        ("arducopter_stock", {"ATC_RATE_FF_ENAB": 0}, "ATC_RATE_FF_ENAB is 0: set it to 1"),
        ("arducopter_stock", {"INS_GYRO_FILTER": 42}, "INS_GYRO_FILTER is 42"),
        ("arducopter_stock", {"ATC_RAT_RLL_FLTT": 8}, "ATC_RAT_RLL_FLTT is 8"),
        ("arducopter_stock", {"ACRO_RP_RATE_TC": 0.1}, "ACRO_RP_RATE_TC is 0.1"),
        ("arducopter_stock", {"PILOT_THR_FILT": 2}, "PILOT_THR_FILT is 2"),
        ("arducopter_stock", {"ATC_RAT_RLL_D_FF": None, "PILOT_Y_RATE_TC": None}, ""),
        ("px4_stock", {"MC_AIRMODE": 1}, "MC_AIRMODE is 1"),
        ("px4_stock", {"IMU_GYRO_CUTOFF": 80}, "IMU_GYRO_CUTOFF is 80"),
        ("px4_stock", {"IMU_DGYRO_CUTOFF": 15}, "IMU_DGYRO_CUTOFF is 15"),
        ("px4_stock", {"MC_PITCHRATE_FF": 0.1}, "MC_PITCHRATE_FF is 0.1"),
        ("px4_stock", {"MC_YAW_TQ_CUTOFF": None}, "not in this release of the firmware"),
        ("px4_tuned", {"MC_YAW_TQ_CUTOFF": None}, ""),
        ("px4_stock", {"MAV_TYPE": 29}, ""),
        ("px4_stock", {"MAV_TYPE": 35}, ""),
    ],
)
def test_the_bridge_checks_what_training_flew(trace, changes, words):
    frame, values = airframe(trace, "roll"), read_dump(FOLDER / f"{trace}.param")
    values |= {rule.name: rule.suggested for rule in frame.firmware.safety_rules(values)} | changes
    problems = parameter_problems(frame, {k: v for k, v in values.items() if v is not None})
    assert [words in problem for problem in problems] == [True] * bool(words)
