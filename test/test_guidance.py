"""Whatever a multirotor is told, and whenever, its reference is smooth and within its limits."""

import contextlib
import math

import numpy as np
import pytest
from guided_flights import TRAJECTORY, Flight, circle, timed
from hypothesis import given, settings
from hypothesis import strategies as st

from uav_learning import InputError
from uav_learning.control.commands import Land, Route, Trajectory, Velocity
from uav_learning.control.law import PREVIEW_S
from uav_learning.control.laws import new_guidance
from uav_learning.control.limits import Limits
from uav_learning.control.planning.motion import nearest
from uav_learning.maths import UP, Vec3
from uav_learning.tasks.catalogue import find_task
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

STEP_S = 0.02
ROOM = Limits(fence_radius_m=6.0, ceiling_m=7.0, max_tilt_deg=35.0, max_speed_mps=3.0)


def random_command(rng, limits, here_m):
    """Some are beyond the limits, and must be refused."""

    def point_m():
        across_m = rng.uniform(-0.75, 0.75, 2) * limits.fence_radius_m
        anywhere_m = Vec3(*across_m.tolist(), rng.uniform(limits.floor_m, limits.ceiling_m))
        return anywhere_m if rng.random() < 0.6 else here_m + Vec3(*rng.normal(0, 1, 3).tolist())

    kind, count = rng.integers(7), rng.integers(2, 7)
    headings_rad = rng.uniform(-3.0, 3.0, count)
    if kind == 0:
        return Route((point_m(),), (float(headings_rad[0]),))
    if kind == 1:
        return Route(tuple(point_m() for _ in range(count)), tuple(headings_rad.tolist()))
    if kind == 2:
        times_s = np.cumsum(rng.uniform(1.0, 8.0, count)) - 1.0
        points_m = np.array([point_m() for _ in range(count)])
        return Trajectory(times_s, points_m, headings_rad=headings_rad)
    if kind == 3:
        radius_m, radps = rng.uniform(0.3, 4.0), rng.uniform(-2.2, 2.2)
        centre_m = np.array(point_m()) - (radius_m, 0.0, 0.0)
        return timed(lambda t: circle(t, radius_m, radps, centre_m), 0.0, rng.uniform(0.3, 9.0))
    if kind == 4:
        return Land(point_m()._replace(z=0.0) if rng.random() < 0.5 else None)
    velocity_mps = Vec3(*rng.normal(0.0, 5.0, 3).tolist())
    if kind == 5:
        return Velocity(velocity_mps, rng.normal(0.0, 1.5), bool(rng.random() < 0.5))
    return lambda time_s: Route((here_m + velocity_mps * (0.3 * time_s),))  # a moving target


def harass(flight, rng, seconds):
    """Random commands at random moments. Most velocities, and some others, keep coming."""
    taken = set()
    while flight.simulator.time_s < seconds:
        command = random_command(rng, flight.controller.limits, flight.goals[-1].position_m)
        is_stream = callable(command) or rng.random() < 0.4 + 0.5 * isinstance(command, Velocity)
        lasts_s, began_s = rng.exponential(2.0) + STEP_S, flight.now_s
        while flight.now_s < began_s + lasts_s:
            now = command(flight.now_s - began_s) if callable(command) else command
            with contextlib.suppress(InputError):
                stamp_s = flight.now_s + rng.normal(0.0, 0.3) if isinstance(now, Trajectory) else 0
                flight.controller.command(now, stamp_s if stamp_s and rng.random() < 0.5 else None)
                taken.add(type(now))
            flight.fly(0.1 if is_stream else lasts_s)
    return taken


def check_reference(goals, law, limits):
    p, v, a, j = (
        np.array([getattr(goal, name) for goal in goals])
        for name in ("position_m", "velocity_mps", "acceleration_mps2", "jerk_mps3")
    )
    # Each is the integral of the next, so none of them can jump.
    for value, rate, tolerance in ((p, v, 1e-4), (v, a, 1e-3), (a, j, 0.06)):
        assert (
            np.abs(np.diff(value, axis=0) - (rate[1:] + rate[:-1]) * STEP_S / 2).max() < tolerance
        )
    assert np.abs(np.diff(j, axis=0)).max() < 16.0

    for ahead_m in (p, p + 0.5 * v):
        assert np.hypot(ahead_m[:, 0], ahead_m[:, 1]).max() < limits.fence_radius_m
        assert limits.floor_m < ahead_m[:, 2].min() <= ahead_m[:, 2].max() < limits.ceiling_m
    thrusts_mps2 = a + np.array(UP * GRAVITY_MPS2)
    sizes_mps2 = np.linalg.norm(thrusts_mps2, axis=1)
    assert np.linalg.norm(v, axis=1).max() < limits.max_speed_mps
    assert -v[:, 2].min() < 1.01 * limits.max_descent_mps
    assert np.degrees(np.arccos(thrusts_mps2[:, 2] / sizes_mps2)).max() < limits.max_tilt_deg
    assert sizes_mps2.max() * law.airframe.mass_kg < law.airframe.max_thrust_n

    rates_radps = np.array([goal.yaw_rate_radps for goal in goals])
    turns_rad = np.diff(np.unwrap([goal.heading_rad for goal in goals]))
    assert turns_rad == pytest.approx(rates_radps[1:] * STEP_S, abs=1e-6)
    assert np.abs(rates_radps).max() <= math.radians(limits.max_yaw_rate_degps) + 1e-9
    assert np.abs(np.diff(rates_radps)).max() < 0.05


@pytest.mark.parametrize("seed", range(8))
def test_random_commands_give_a_reference_within_limits_and_no_hand_back(seed):
    limits = ROOM if seed % 2 else Limits()
    flight = Flight(policy=TRAJECTORY.under(limits), wind_mps=0.0 if seed % 2 else 3.0, seed=seed)
    assert len(harass(flight, np.random.default_rng(seed), 50.0)) >= 3
    check_reference(flight.goals, flight.controller.law, limits)


def reference(airframe, start_m, command, limits=None):
    """The goals, to the command's end."""
    law = find_task("trajectory").make(airframe, "flight").law
    guidance, state = new_guidance(law, limits or Limits()), State(Vec3(*start_m))
    goals = [guidance.goal(state, 0.0)]
    guidance.follow(guidance.prepare(command), 0.0, None)
    while not guidance.is_finished:
        assert len(goals) < 10_000
        goals.append(guidance.goal(state, STEP_S * len(goals)))
    check_reference(goals, law, guidance.limits)
    return goals


POINTS = st.builds(Vec3, st.floats(-3.8, 3.8), st.floats(-3.8, 3.8), st.floats(1.0, 6.5))


@settings(max_examples=25, deadline=None)
@given(
    st.sampled_from(["crazyflie", "px4_sih", "x500", "x500_ardupilot", "x500_gz"]),
    st.lists(POINTS, min_size=2, max_size=5),
    st.sampled_from([ROOM, Limits()]),
)
def test_any_vehicles_reference_passes_each_point_and_keeps_to_the_lines(name, points_m, limits):
    goals = reference(name, points_m[0], Route(tuple(points_m[1:])), limits)
    track_m, line_m = np.array([goal.position_m for goal in goals]), np.array(points_m)
    assert nearest(track_m, line_m)[0].min(axis=1).max() < 0.3
    assert nearest(line_m[2:-1], track_m)[0].min(axis=1).max(initial=0.0) < 0.3
    assert track_m[-1] == pytest.approx(line_m[-1], abs=1e-6)


def test_a_long_move_is_nearly_as_quick_as_the_limits_allow_and_does_not_overshoot():
    limits, goals = Limits(), reference("x500", (-10, 0, 5), Route((Vec3(10.0, 0.0, 5.0),)))
    most_mps2 = GRAVITY_MPS2 * math.tan(math.radians(limits.max_tilt_deg))
    least_s = 20.0 / limits.max_speed_mps + limits.max_speed_mps / most_mps2
    east_m = np.array([goal.position_m.x for goal in goals])
    assert np.argmax(east_m > 9.9) * STEP_S < 1.3 * least_s
    assert east_m.max() == pytest.approx(10.0, abs=1e-9)


def test_the_preview_is_what_the_acceleration_goes_on_to_do():
    curve = timed(lambda t: circle(t, 1.0, 2.0, (-1, 0, 5)), 0.0, 5.0)
    goals, ahead = reference("x500", (0, 0, 5), curve), round(PREVIEW_S / STEP_S)
    for now, later in zip(goals[1:], goals[1 + ahead :], strict=False):
        foreseen_mps2 = now.acceleration_mps2 + now.jerk_mps3 * PREVIEW_S + now.preview_mps2
        assert foreseen_mps2 == pytest.approx(later.acceleration_mps2, abs=1e-6)
