import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from uav_learning import load_airframe
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.laws import usual_law
from uav_learning.maths import UP, ZERO, Draws, Quaternion, Vec3
from uav_learning.simulation.plants import FlightPlant, IdealPlant
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Envelope
from uav_learning.vehicles.rigid_body import State, Wrench
from uav_learning.vehicles.rotors import Rotor, ThrustCurve

QUAD = load_airframe("quad250")
START = State(UP * 100.0)
QUIET = dataclasses.replace(
    Envelope().with_noise(0.0), gust_mps=0.0, lost_messages=0.0, delay_jitter_s=0.0
)


@given(st.floats(0.0, 1.0), st.floats(0.0, 0.4), st.floats(0.0, 1.0), st.floats(0.1, 0.9))
def test_a_thrust_curve_is_found_again_from_its_thrust_and_its_exponent(curvature, idle, expo, at):
    curve = ThrustCurve(curvature, idle, expo)
    assert curve.throttle(curve.thrust(at)) == pytest.approx(at, abs=1e-3)
    found = ThrustCurve(0.5, idle, expo).with_exponent(curve.exponent(at), at)
    assert found.curvature == pytest.approx(curvature, abs=1e-4)


def step(plant, state, wrench, rng):
    law = usual_law(plant.airframe, "flight" if isinstance(plant, FlightPlant) else "ideal")
    return plant.follow(state, law.setpoint(wrench, state.measured), rng)


def fly(frame, state, speeds, targets, seconds, dt_s=0.01):
    for _ in range(round(seconds / dt_s)):
        state, speeds = frame.advance(state, speeds, targets, NOMINAL, dt_s)
    return state, speeds


def test_free_fall_is_exact():
    vacuum = dataclasses.replace(QUAD, drag_per_s=0.0, vertical_drag_per_s=0.0)
    state, _ = fly(vacuum, START, (0.0,) * 4, (0.0,) * 4, 2.0)
    assert state.position_m.z == pytest.approx(100.0 - 9.81 * 2.0**2 / 2)


def test_drag_gives_the_terminal_velocity():
    state, _ = fly(QUAD, START, (0.0,) * 4, (0.0,) * 4, 200.0, dt_s=0.1)
    assert state.velocity_mps.z == pytest.approx(-1.5 * 9.81 / 0.1, rel=1e-4)


def test_rotors_hover_at_the_published_speed_and_lag():
    hover = QUAD.equilibrium_actuators()
    assert hover[0] * 1100 == pytest.approx(math.sqrt(1.5 * 9.81 / 4 / 8.55e-6))
    _, speeds = fly(QUAD, START, (0.0,) * 4, (1.0,) * 4, 0.02)
    assert speeds[0] == pytest.approx(1.0 - 1.0 / math.e)
    assert QUAD.actuator_targets(Wrench(1e3, ZERO)) == (1.0,) * 4


@given(st.floats(12.0, 25.0), *[st.floats(-0.05, 0.05)] * 3, st.sampled_from([4, 6, 8]))
def test_the_mixer_delivers_the_wrench(thrust_n, roll_nm, pitch_nm, yaw_nm, count):
    turns = [math.tau * (index + 0.5) / count for index in range(count)]
    rotors = tuple(
        Rotor(0.175 * math.cos(turn), 0.175 * math.sin(turn), ("cw", "ccw")[index % 2])
        for index, turn in enumerate(turns)
    )
    frame, torque_nm = dataclasses.replace(QUAD, rotors=rotors), Vec3(roll_nm, pitch_nm, yaw_nm)
    linear, angular = frame.acceleration(START, frame.actuator_targets(Wrench(thrust_n, torque_nm)))
    assert linear.z == pytest.approx(thrust_n / 1.5 - 9.81, abs=1e-6)
    assert angular.times(frame.inertia_kgm2) == pytest.approx(torque_nm, abs=1e-7)


def textbook(_, x, targets_radps):
    """quad250 from its published numbers, sharing no code with the package."""
    velocity, rotation, rates, omega = x[3:6], x[6:15].reshape(3, 3), x[15:18], x[18:]
    inertia, arm = np.array([0.0082, 0.0082, 0.0148]), 0.175 / math.sqrt(2)
    thrusts = 8.55e-6 * omega**2
    torque = np.array(
        [
            arm * thrusts @ [-1, 1, 1, -1],
            arm * thrusts @ [-1, 1, -1, 1],
            1.36e-7 * omega**2 @ [-1, -1, 1, 1],
        ]
    )
    return np.concatenate(
        [
            velocity,
            (rotation[:, 2] * thrusts.sum() - 0.1 * velocity) / 1.5 - [0, 0, 9.81],
            (rotation @ np.cross(np.eye(3), rates)).ravel(),
            (torque - np.cross(rates, inertia * rates)) / inertia,
            (targets_radps - omega) / 0.02,
        ]
    )


def integrator_errors(dt_s):
    """Position and attitude, after an open-loop second that rolls and yaws about 40 degrees."""
    start = State(ZERO, Vec3(1.0, 0.5, 0.0), rates_radps=Vec3(0.3, -0.4, 0.5))
    hover = QUAD.equilibrium_actuators()
    targets = QUAD.actuator_targets(Wrench(17.0, Vec3(0.006, 0.003, 0.005)))
    ours, _ = fly(QUAD, start, hover, targets, 1.0, dt_s)
    x = np.r_[
        ZERO, start.velocity_mps, np.eye(3).ravel(), start.rates_radps, 1100 * np.array(hover)
    ]
    exact = solve_ivp(textbook, (0, 1), x, args=(1100 * np.array(targets),), rtol=1e-10, atol=1e-10)
    end = exact.y[:, -1]
    turn = Rotation.from_matrix(end[6:15].reshape(3, 3).T @ np.array(ours.attitude.rows()))
    return np.array([math.dist(ours.position_m, end[:3]), turn.magnitude()])


def test_the_integrator_converges_on_solve_ivp():
    coarse, fine = integrator_errors(0.01), integrator_errors(0.001)
    assert (coarse < [0.02, 0.01]).all()
    assert coarse / fine == pytest.approx([10.0, 10.0], rel=0.1)


@pytest.mark.parametrize(
    ("name", "hover_throttle", "thrust_to_weight"),
    [
        ("x500_gz", 0.729, 1.69),
        ("x500", 0.555, 3.25),
        ("px4_sih", 0.49, 2.04),
        ("crazyflie", 0.667, 2.25),
    ],
)
def test_shipped_airframes_match_their_sources(name, hover_throttle, thrust_to_weight):
    frame = load_airframe(name)
    assert frame.hover_throttle == pytest.approx(hover_throttle, abs=0.001)
    assert frame.thrust_to_weight == pytest.approx(thrust_to_weight, abs=0.005)


def test_the_rate_loop_has_the_bandwidth_measured_on_px4():
    assert load_airframe("px4_sih").rate_bandwidth_per_s == pytest.approx((19, 19, 2.7), rel=0.12)


@pytest.mark.parametrize("name", ["quad250", "x500_gz", "x500_ardupilot"])
def test_the_autopilot_follows_rates_after_the_delay(name):
    frame, rng = load_airframe(name), Draws.seeded(0)
    plant = FlightPlant(frame, envelope=QUIET)
    state, seen = plant.start(START, rng, Conditions(delay_s=0.04)), []
    for _ in range(150):  # in yaw, ArduCopter takes over a second to make up the turn it missed
        state = plant.follow(state, RateSetpoint(Vec3(0.3, -0.2, 0.2), frame.hover_throttle), rng)
        seen.append(state.body.rates_radps)
    assert seen[1].norm() < 1e-9 < seen[2].norm()
    assert np.mean(seen[25:], axis=0) == pytest.approx((0.3, -0.2, 0.2), abs=0.05)


@pytest.mark.parametrize("name", ["quad250", "x500_ardupilot"])
@pytest.mark.parametrize("kind", [IdealPlant, FlightPlant])
def test_a_wrench_gives_its_thrust_when_tilted(name, kind):
    frame, rng = load_airframe(name), Draws.seeded(0)
    tilted = START._replace(attitude=Quaternion.from_euler(0.6, 0.0, 0.0))
    plant = FlightPlant(frame, envelope=QUIET) if kind is FlightPlant else IdealPlant(frame)
    state = plant.start(tilted, rng, *([NOMINAL] if kind is FlightPlant else []))
    for _ in range(25):
        state = step(plant, state, Wrench(frame.weight_n / math.cos(0.6), ZERO), rng)
    assert frame.acceleration(tilted, state.actuators).linear_world_mps2.z == pytest.approx(
        0, abs=0.01
    )


@given(st.floats(-1e3, 1e3), st.floats(-50, 50), st.floats(-3, 3), st.floats(-20, 20))
def test_converted_setpoints_are_always_within_limits(thrust_n, torque_nm, roll_rad, rate_radps):
    state = State(ZERO, ZERO, Quaternion.from_euler(roll_rad, 0.2, 0.0), Vec3(*[rate_radps] * 3))
    rates, throttle = usual_law(QUAD).setpoint(Wrench(thrust_n, Vec3(*[torque_nm] * 3)), state)
    assert 0.0 < throttle <= 1.0
    assert rates == rates.clipped(usual_law(QUAD).constants.max_rates_radps)


def test_full_roll_stops_near_the_tilt_limit():
    plant, rng = FlightPlant(QUAD, envelope=QUIET), Draws.seeded(0)
    state, tilts_deg = plant.start(START, rng, Conditions(delay_s=0.04)), []
    for _ in range(100):
        state = step(plant, state, Wrench(QUAD.weight_n, Vec3(0.7, 0.0, 0.0)), rng)
        tilts_deg.append(math.degrees(state.body.attitude.tilt_rad()))
    assert 55.0 < max(tilts_deg) < 65.0
