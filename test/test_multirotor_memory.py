"""What the law learns in flight, against vehicles and estimates whose errors are known."""

import dataclasses
import math

import pytest
from guided_flights import TRAJECTORY
from hypothesis import given
from hypothesis import strategies as st

from uav_learning.control.law import CONTROL_PERIOD_S, NO_ACTION, Goal
from uav_learning.maths import ZERO, Draws, Vec3
from uav_learning.simulation.episode import Episode
from uav_learning.tasks.trajectory import AMPLITUDES_M, FREQUENCIES_HZ, Lissajous, Trajectory
from uav_learning.vehicles.envelope import Conditions
from uav_learning.vehicles.rigid_body import State

CURVE = Lissajous(AMPLITUDES_M * 0.5, FREQUENCIES_HZ, ZERO)
GPS_LAW = Trajectory(dataclasses.replace(TRAJECTORY.airframe, gps=True), "flight").law


def memory_after(seconds, curve, **conditions):
    """The shipped policy's, with no noise and no gusts."""
    task = TRAJECTORY.make_task()
    episode = Episode(task, dataclasses.replace(task.envelope.with_noise(0.0), gust_mps=0.0))
    rng, goal = Draws.seeded(0), curve.at(0.0)
    body = State(goal.position_m, goal.velocity_mps)
    plant = episode.plant.start(body, rng, Conditions(delay_s=0.035, **conditions))
    memory = episode.law.first_memory(plant.measured)
    now = episode.start(rng)._replace(plant=plant, plan=curve, memory=memory)
    for _ in range(round(seconds / CONTROL_PERIOD_S)):
        now, _ = episode.step(now, TRAJECTORY.decide, rng)
    return now.memory


@pytest.mark.parametrize("drag_scale", [0.5, 1.0, 2.0])
def test_the_drag_that_the_file_lacks_is_found_even_in_wind(drag_scale):
    memory = memory_after(12.0, CURVE, drag_scale=drag_scale, wind_mps=Vec3(3.0, 2.0, 0.0))
    lacking_per_s = (drag_scale - 1.0) * TRAJECTORY.airframe.drag_per_s
    assert memory.drag_fit.per_s.value(1.0, 1.0) == pytest.approx(lacking_per_s, abs=0.05)


def test_an_unbalanced_frame_strays_until_the_autopilots_integral_has_caught_up():
    still, bias = CURVE._replace(amplitudes_m=ZERO), Vec3(0.02, -0.02, 0.0)
    early, late = (memory_after(s, still, torque_bias=bias).stray_radps for s in (0.4, 8.0))
    held_radps = bias.over(TRAJECTORY.airframe.rate_gains.p)  # were there no integral
    assert 0.4 < early.x / held_radps.x < 1.2
    assert 0.4 < early.y / held_radps.y < 1.2
    assert late.norm() < 0.1 * held_radps.norm()


@pytest.mark.parametrize(("lead_s", "swing_s2"), [(0.09, -0.015), (-0.02, 0.01), (0.0, 0.0)])
def test_a_position_that_sways_is_not_taken_for_an_error(lead_s, swing_s2):
    """The vehicle is on its curve. The sways are about those of PX4's and ArduPilot's estimates."""
    memory, sways_m, seen_m = None, [], []
    for step in range(1000):
        goal = CURVE.at(step * CONTROL_PERIOD_S)
        sway_m = goal.velocity_mps * lead_s + goal.acceleration_mps2 * swing_s2
        measured = State(goal.position_m + sway_m, goal.velocity_mps)
        memory = memory or GPS_LAW.first_memory(measured)
        dt_s = CONTROL_PERIOD_S if step else 0.0
        memory, observation, *_ = GPS_LAW.step(memory, measured, goal, dt_s, lambda _: NO_ACTION)
        sways_m.append(sway_m.norm())
        seen_m.append(math.hypot(*observation[:3]))
    assert max(seen_m[500:]) < 0.15 * max(sways_m) + 1e-3


@pytest.mark.parametrize(("bias_mps", "reset_m"), [(0.6, 0.0), (0.0, 0.5)])
def test_a_biased_velocity_or_a_reset_is_not_taken_for_a_sway(bias_mps, reset_m):
    """It hovers for 8 s, and then speeds up to 5 m/s in 2 s."""
    east, memory = Vec3(1.0, 0.0, 0.0), GPS_LAW.first_memory(State(ZERO))
    for step in range(500):
        moved_s = max(step * CONTROL_PERIOD_S - 8.0, 0.0)
        acceleration_mps2 = east * (2.5 if moved_s else 0.0)
        goal = Goal(
            acceleration_mps2 * (moved_s**2 / 2),
            0.0,
            acceleration_mps2 * moved_s,
            acceleration_mps2,
        )
        position_m = goal.position_m + east * (reset_m if moved_s > 1.0 else 0.0)
        measured = State(position_m, goal.velocity_mps + east * bias_mps)
        memory = GPS_LAW.remember(memory, measured, goal, CONTROL_PERIOD_S)
    assert memory.sway_fit.error_m.norm() < 0.02


vectors = st.builds(Vec3, *[st.floats(-1e4, 1e4)] * 3)


@given(st.lists(st.tuples(vectors, vectors, vectors, st.floats(0.0, 0.25)), min_size=1, max_size=8))
def test_no_measurement_makes_what_is_learned_large(measurements):
    goal = Goal(ZERO, 0.0, Vec3(2.0, 0.0, 0.0), Vec3(0.0, 3.0, 0.0), Vec3(-4.0, 0.0, 0.0))
    memory = GPS_LAW.first_memory(State(ZERO))
    for position_m, velocity_mps, rates_radps, dt_s in measurements:
        measured = State(position_m, velocity_mps, rates_radps=rates_radps)
        memory = GPS_LAW.remember(memory, measured, goal, dt_s)
        recalled = GPS_LAW.recalled(memory, measured, goal)
        assert memory.sway_fit.error_m.norm() < 0.31
        assert recalled["extra_drag_mps2"].norm() < 2.01
        assert recalled["stray_radps"].norm() < 3.81
        assert recalled["near_error_m"].norm() < 0.151
