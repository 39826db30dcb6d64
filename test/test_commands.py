"""What users tell a multirotor, and what it then does, by the simulator's truth."""

import contextlib
import dataclasses
import math

import numpy as np
import pytest
from guided_flights import TRAJECTORY, Flight, circle, timed

from uav_learning import InputError, load_policy
from uav_learning.control.commands import Land, Route, Trajectory, Velocity
from uav_learning.control.limits import Limits
from uav_learning.control.planning.motion import nearest
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import UP, ZERO, Vec3, wrap_angle
from uav_learning.vehicles.rigid_body import State

HOVER = load_policy(shipped_policy("hover"))
SQUARE = Route(tuple(Vec3(*p, 5.0) for p in ((6.0, 0.0), (6.0, 6.0), (0.0, 6.0), (0.0, 0.0))))


def pose(*point_m):
    return Route((Vec3(*map(float, point_m)),))


def off_line_m(points_m, line_m):
    return nearest(np.array(points_m), np.array(line_m, float))[0].min(axis=1).max()


def rms_m(errors_m):
    return math.sqrt((errors_m**2).sum(axis=1).mean())


def test_wait_move_wait_stays_between_its_points():
    points_m = np.array([[0, 0, 5], [0, 0, 5], [4, 0, 5], [4, 0, 5]], float)
    flight = Flight().fly(30.0, Trajectory(np.array([0.0, 20.0, 23.0, 60.0]), points_m))
    assert off_line_m(flight.asked(), points_m) < 0.03
    assert off_line_m(flight.flown(), points_m) < 0.1
    assert flight.flown()[[1000, 1170], 0] == pytest.approx([0.0, 4.0], abs=0.1)


def resent_error_m(period_s, make):
    flight = Flight()
    began_s = flight.now_s
    for _ in range(round(10.0 / period_s)):
        flight.fly(period_s, *make(flight.now_s - began_s, began_s))
    return rms_m((flight.flown() - circle(np.array(flight.times_s) - began_s))[150:])


@pytest.mark.parametrize("period_s", [1.0, 0.2])
@pytest.mark.parametrize(
    "make",
    [
        lambda _, __: (timed(circle, 0.0, 12.0), None),
        lambda _, began_s: (timed(circle, 0.0, 12.0), began_s),
        lambda now_s, began_s: (timed(circle, 0.0, 12.0), began_s + now_s),
        lambda now_s, began_s: (timed(circle, now_s, now_s + 3.0), began_s + now_s),
        lambda now_s, _: (timed(circle, now_s, 12.0), None),
    ],
    ids=["unstamped", "stamped", "stamped anew", "a moving horizon", "the rest of it"],
)
def test_a_trajectory_that_is_sent_again_is_flown_as_if_sent_once(period_s, make):
    once_m = resent_error_m(10.0, lambda *_: (timed(circle, 0.0, 12.0), None))
    assert resent_error_m(period_s, make) < once_m + 0.005 < 0.08


def test_a_stamped_trajectory_is_flown_on_its_own_clock():
    for age_s in (0.8, -3.0):
        flight = Flight()
        zero_s = flight.now_s - age_s
        flight.fly(9.0, timed(circle, 0.0, 12.0), zero_s)
        assert math.dist(flight.flown()[-1], circle(flight.now_s - zero_s)) < 0.1


@pytest.mark.parametrize("policy", [TRAJECTORY, HOVER], ids=["trajectory", "hover"])
def test_a_path_that_is_sent_again_carries_on(policy):
    flight = Flight(policy=policy)
    for _ in range(22):
        flight.fly(1.0, dataclasses.replace(SQUARE))
    assert off_line_m(SQUARE.points_m, flight.flown()) < 0.35
    assert off_line_m(flight.flown(), [(0, 0, 5), *SQUARE.points_m]) < 0.5
    assert np.abs(flight.flown()[-100:] - (0, 0, 5)).max() < 0.1


def test_a_dense_path_that_is_replanned_from_behind_the_vehicle_is_flown_without_stopping():
    angles_rad = np.arange(0.0, 5.0, 0.01)
    path_m = (circle(angles_rad, 5.0, 1.0, (-5, 0, 5)) / 0.05).round() * 0.05  # on a grid
    flight = Flight()
    for _ in range(15):
        first = np.linalg.norm(path_m - flight.flown()[-5], axis=1).argmin()
        flight.fly(1.0, Route(tuple(map(Vec3._make, path_m[first:].tolist()))))
    assert off_line_m(flight.asked(), path_m) < 0.35
    assert math.dist(flight.flown()[-1], path_m[-1]) < 0.1
    assert np.linalg.norm(flight.asked("velocity_mps"), axis=1)[75:250].min() > 1.0


def test_a_path_that_grows_carries_on_from_where_it_has_got_to():
    flight = Flight().fly(3.5, SQUARE)
    flight.fly(12.0, Route((*SQUARE.points_m, Vec3(-3.0, 0.0, 5.0))))
    assert np.linalg.norm(np.diff(flight.asked(), axis=0), axis=1).sum() == pytest.approx(27, abs=1)


def test_a_path_that_is_sent_again_after_its_end_is_another_lap():
    there_and_back = Route((Vec3(2.0, 0.0, 5.0), Vec3(0.0, 0.0, 5.0)))
    flight = Flight().fly(8.0, there_and_back).fly(3.0, there_and_back)
    assert flight.asked()[-150:, 0].max() > 1.7


def test_a_closed_route_is_not_finished_at_its_start():
    flight = Flight((3, 0, 5), HOVER).fly(0.1, Route((UP * 5.0, UP * 7.0, UP * 5.0)))
    assert not flight.controller.guidance.is_finished


def test_a_new_stamp_moves_the_start_of_a_trajectory_that_is_still_waiting():
    flight, curve = Flight(), timed(circle, 0.0, 12.0)
    flight.fly(0.5, curve, flight.now_s + 3.0).fly(4.0, curve, flight.now_s + 30.0)
    assert np.ptp(flight.asked(), axis=0).max() < 0.1


def test_a_route_keeps_its_speeds_and_holds():
    route = Route(SQUARE.points_m[:2], speeds_mps=(1.5, 3.0), holds_s=(2.0, None))
    flight = Flight().fly(11.0, route)
    assert flight.asked("velocity_mps").max(axis=0)[:2] == pytest.approx([1.5, 3.0], abs=0.02)
    waited_s = (np.linalg.norm(flight.asked() - (6, 0, 5), axis=1) < 1e-3).sum() / 50
    assert waited_s == pytest.approx(2.2, abs=0.25)


@pytest.mark.parametrize("is_stamped", [True, False])
@pytest.mark.parametrize("radius_m", [3.0, 1000.0])
def test_it_follows_the_poses_of_a_moving_target(radius_m, is_stamped):
    def target_m(time_s):
        return circle(time_s, radius_m, 2.0 / radius_m, (-radius_m, 0.0, 5.0))

    flight, rng = Flight(), np.random.default_rng(0)
    began_s = flight.now_s
    for _ in range(80):
        seen_m = target_m(flight.now_s - began_s) + rng.normal(0.0, 0.005, 3)
        flight.fly(0.1, pose(*seen_m), flight.now_s if is_stamped else None)
    errors_m = flight.flown() - target_m(np.array(flight.times_s) - began_s)
    assert np.linalg.norm(errors_m[150:], axis=1).max() < 0.5
    assert math.dist(flight.fly(4.0).flown()[-1], seen_m) < 0.1


def test_a_step_in_a_stream_of_poses_is_not_taken_for_motion():
    flight = Flight()
    for count in range(60):
        flight.fly(0.1, pose(5.0 * (count > 9) + 1e-4 * count, 0, 5))
    assert flight.asked()[:, 0].max() < 5.02


@pytest.mark.parametrize("is_stamped", [False, True])
def test_a_far_curve_is_flown_from_its_start(is_stamped):
    flight, curve = Flight((15, 0, 5)), timed(circle, 0.0, 10.0)
    flight.fly(17.0, curve, flight.now_s if is_stamped else None)
    angles_rad = np.unwrap(np.arctan2(flight.flown()[:, 1], flight.flown()[:, 0] + 2.0))
    assert angles_rad[-1] == pytest.approx(10.3, abs=0.3)
    assert off_line_m(flight.asked()[:-150], [(15, 0, 5), *curve.positions_m]) < 0.35
    assert ("late" in flight.controller.guidance.notice) == is_stamped


@pytest.mark.parametrize("wraps", [True, False])
def test_the_nose_follows_a_circle(wraps):
    curve = timed(circle, 0.0, 12.0, 0.2)
    headings_rad = curve.times_s + math.pi / 2
    given_rad = np.array([wrap_angle(each) for each in headings_rad]) if wraps else headings_rad
    flight = Flight().fly(12.0, dataclasses.replace(curve, headings_rad=given_rad))
    errors_rad = [
        wrap_angle(state.attitude.heading_rad() - math.pi / 2 - (time_s - flight.times_s[4]))
        for time_s, state in zip(flight.times_s, flight.states, strict=True)
    ]
    assert np.abs(errors_rad[300:-20]).max() < math.radians(15.0)
    with pytest.raises(InputError, match="max_yaw_rate_degps"):
        flight.controller.command(dataclasses.replace(curve, headings_rad=2.0 * headings_rad))


@pytest.mark.parametrize("policy", [TRAJECTORY, HOVER], ids=["trajectory", "hover"])
def test_a_descent_is_limited_and_slower_near_the_floor(policy):
    flight = Flight((0, 0, 18), policy).fly(15.0, pose(0, 0, 1))
    heights_m, descents_mps = flight.flown()[:, 2], -flight.flown("velocity_mps")[:, 2]
    assert 1.5 < descents_mps.max() < 2.15
    assert descents_mps[heights_m < 1.5].max() < 1.2
    assert heights_m.min() == pytest.approx(1.0, abs=0.15)


@pytest.mark.parametrize(
    "command", [pose(1, 0, 5), SQUARE, Velocity(UP), timed(circle, 0.0, 10.0)], ids=type
)
def test_a_stale_command_is_refused(command):
    flight = Flight()
    with pytest.raises(InputError, match=r"stamped 900\.0 s ago"):
        flight.controller.command(command, flight.now_s - 900.0)
    assert math.dist(flight.fly(1.0).flown()[-1], (0, 0, 5)) < 0.1


@pytest.mark.parametrize("ahead_s", [0.3, 0.9, 900.0, -900.0])
def test_one_wrong_odometry_stamp_loses_only_that_message(ahead_s):
    controller, state = Controller(TRAJECTORY), State(UP * 5.0)
    stamps_s = [1000.0 + 0.02 * step + ahead_s * (step == 20) for step in range(80)]
    answered = [controller.update(stamp_s, state) is not None for stamp_s in stamps_s]
    assert answered == [step != 20 for step in range(80)]
    assert "stamp" in controller.refusal


def stream(flight, seconds, command):
    for _ in range(round(seconds * 10)):
        flight.fly(0.1, command)
    return flight


def test_a_velocity_is_flown_until_it_stops_arriving():
    flight = stream(Flight(), 3.0, Velocity(Vec3(2.0, -1.0, 0.5), 0.5))
    assert flight.flown("velocity_mps")[-1] == pytest.approx([2.0, -1.0, 0.5], abs=0.15)
    assert flight.flown("rates_radps")[-20:, 2].mean() == pytest.approx(0.5, abs=0.1)
    last_m = flight.flown()[-1]
    flight.fly(4.0)
    assert math.dist(flight.flown()[-1], last_m) < 2.5
    assert np.ptp(flight.flown()[-100:], axis=0).max() < 0.1
    assert flight.goals[-1].yaw_rate_radps == 0.0


def test_a_velocity_in_the_heading_frame_flies_where_the_nose_points():
    flight = stream(Flight(), 8.0, Velocity(Vec3(2.0, 0.0, 0.0), 0.6, follows_heading=True))
    for state in flight.states[150::25]:
        course_rad = math.atan2(state.velocity_mps.y, state.velocity_mps.x)
        assert abs(wrap_angle(course_rad - state.attitude.heading_rad())) < 0.15
        assert state.velocity_mps.norm() == pytest.approx(2.0, abs=0.2)


@pytest.mark.parametrize(
    ("velocity_mps", "end_m"),
    [((50, 0, 0), (29.5, 0, 5)), ((0, 0, -9), (0, 0, 1)), ((0, 0, 9), (0, 0, 19.5))],
)
def test_a_velocity_slows_at_the_fence(velocity_mps, end_m):
    flight = stream(Flight(), 14.0, Velocity(Vec3(*velocity_mps)))
    assert math.dist(flight.flown()[-1], end_m) < 0.15


@pytest.mark.parametrize("policy", [TRAJECTORY, HOVER], ids=["trajectory", "hover"])
@pytest.mark.parametrize("pad_m", [None, Vec3(-3.0, 2.0, 2.0)])
def test_it_lands_here_or_at_a_pad_whatever_an_idle_joystick_says(policy, pad_m):
    flight = stream(Flight(policy=policy), 1.0, Velocity(ZERO)).fly(0.0, Land(pad_m))
    while not flight.controller.is_landing:
        assert stream(flight, 0.1, Velocity(ZERO)).simulator.time_s < 12.0
    gate_m = pad_m + UP if pad_m else UP * 1.5
    assert math.dist(flight.flown()[-1], gate_m) < 0.5
    assert off_line_m(flight.asked(), [(0, 0, 5), gate_m._replace(z=5.0), gate_m]) < 0.3


@pytest.mark.parametrize("mission", [SQUARE, None])
def test_a_joystick_that_was_idle_before_the_engagement_does_not_cancel_the_mission(mission):
    controller, idle = Controller(TRAJECTORY, mission), Velocity(ZERO)
    for step in range(60):
        controller.set_engaged(step >= 10)
        if not 20 < step < 40:  # a hiccup
            with contextlib.suppress(InputError):
                controller.command(idle)
        controller.update(0.02 * step, State(UP * 5.0))
    assert controller.in_force == (mission or idle)
    controller.command(Velocity(UP))
    assert controller.in_force == Velocity(UP)


def test_it_lands_on_a_pad_that_a_camera_keeps_reporting():
    flight, rng = Flight(), np.random.default_rng(0)
    while not flight.controller.is_landing:
        pad_m = Vec3(2.0, 1.0, 0.0) + Vec3(*rng.normal(0.0, 0.03, 3).tolist())
        assert flight.fly(0.1, Land(pad_m)).simulator.time_s < 15.0
    assert math.dist(flight.flown()[-1], (2.0, 1.0, 1.5)) < 0.4


def test_an_old_pad_is_neither_flown_to_nor_silently_dropped():
    controller, pad_m = Controller(TRAJECTORY), Vec3(2.0, 1.0, 0.0)
    controller.update(1000.0, State(UP * 5.0))
    with pytest.raises(InputError, match=r"stamped 11\.0 s ago"):
        controller.set_pad(pad_m, 989.0)
    controller.set_pad(pad_m, 994.0)
    controller.update(1005.0, State(UP * 5.0))
    with pytest.raises(InputError, match="over 10 s old"):
        controller.land()
    assert controller.in_force is None
    assert controller.land() is None
    assert controller.in_force == Land()

    controller.set_pad(pad_m)
    controller.update(1020.0, State(UP * 5.0))
    assert controller.land() == pad_m  # a landing that has begun keeps its pad
    controller.set_engaged(False)
    controller.set_engaged(True)
    with pytest.raises(InputError, match="over 10 s old"):
        controller.land()


def test_a_pose_that_is_sent_again_after_another_command_is_flown_again():
    flight = stream(Flight().fly(2.0, pose(1, 0, 5)), 1.0, Velocity(UP))
    assert math.dist(flight.fly(3.0, pose(1, 0, 5)).flown()[-1], (1, 0, 5)) < 0.1


def test_a_trajectory_that_is_sent_again_at_its_end_is_another_lap():
    flight, lap = Flight(), timed(lambda times_s: circle(times_s, 2.0, math.tau / 8), 0.0, 8.0)
    flight.fly(8.0, lap).fly(4.0, lap)
    assert math.dist(flight.flown()[-1], (-4, 0, 5)) < 0.1


def test_a_rounded_or_kinked_trajectory_is_smoothed_and_flown():
    times_s = np.arange(0.0, 6.0, 0.02)
    corner_m = np.column_stack([np.minimum(times_s, 3.0), np.maximum(times_s - 3.0, 0.0)]) * 1.5
    points_m = np.column_stack([corner_m, np.full(300, 5.0)]).round(2)
    flight = Flight().fly(5.5, Trajectory(times_s, points_m))
    assert off_line_m(flight.flown(), points_m) < 0.2
    assert flight.flown()[-1, 1] > 3.5


def test_a_tight_speed_limit_is_kept():
    flight = Flight(limits=Limits(max_speed_mps=1.5, max_tilt_deg=20.0)).fly(9.0, pose(5, 0, 5))
    assert math.dist(flight.flown()[-1], (5, 0, 5)) < 0.1
