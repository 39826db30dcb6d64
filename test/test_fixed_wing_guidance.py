"""The policy node's controller, flying a fixed wing through wind and noise."""

import dataclasses
import functools
import math
from pathlib import Path

import numpy as np
import pytest

from uav_learning import InputError, load_airframe, load_policy
from uav_learning.control.commands import Course, Land, Route
from uav_learning.control.fixed_wing import course_rad
from uav_learning.control.fixed_wing_path import Ramp, Segment, rounded_leg
from uav_learning.control.limits import load_limits
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import Policy, shipped_policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.learning.space import SearchSpace
from uav_learning.maths import UP, ZERO, Draws, Vec3
from uav_learning.settings import Settings
from uav_learning.simulation.route_check import route_check
from uav_learning.simulation.simulator import Simulator
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.fw_cruise import untried_commands

HERE = Path(__file__).parent
CRUISE = load_policy(shipped_policy("fw-cruise"))
CAN = CRUISE.constants.performance


@functools.cache
def policy_for(airframe):
    """The shipped one, or the gains that a search for this airframe starts from."""
    if airframe == "aerosonde":
        return CRUISE
    source = find_task("fw-cruise")
    task = source.make(airframe if airframe == "x8" else HERE / "data" / airframe, "flight")
    space = SearchSpace(task, Settings())
    return Policy.of(source, task, space.shape.unpack(space.weights(0.4 * space.signs)))


class Flight:
    """Any breach of the limits, and any stall, fails the test."""

    def __init__(self, policy, seed=0, **limits):
        self.wing = policy.airframe
        self.limits = dataclasses.replace(load_limits(self.wing), **limits)
        self.simulator = Simulator(policy.make_task(), seed, period_s=0.02)
        self.simulator.place(policy.law.equilibrium()[0])
        self.simulator.abandon_mission()
        self.controller = Controller(policy, limits=self.limits)
        self.supervisor = Supervisor(self.wing, self.limits)
        self.states = []

    def fly(self, seconds, command=None):
        simulator, first = self.simulator, len(self.states)
        if command:
            self.controller.command(command)
        for _ in range(round(seconds / 0.02)):
            self.supervisor.observe(simulator.time_s, simulator.measured)
            assert not self.supervisor.state_fault(simulator.time_s)
            assert simulator.truth.airspeed_mps > 1.1 * self.wing.stall_speed_mps
            simulator.command(self.controller.update(simulator.time_s, simulator.measured))
            simulator.step()
            self.states.append(simulator.truth)
        return np.array([state.position_m for state in self.states[first:]])


def any_command(rng, flight):
    """Often at the very edge of what is accepted."""
    fence, wing = flight.controller.guidance.fence, flight.wing

    def between(low, high):
        return float(
            np.clip(rng.uniform(1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low), low, high)
        )

    def point():
        out_m, angle = between(0.0, 0.999 * fence.points_within_m), rng.uniform(0, math.tau)
        height_m = between(flight.limits.floor_m + 5.0, flight.limits.ceiling_m - 5.0)
        return Vec3(out_m * math.cos(angle), out_m * math.sin(angle), height_m)

    speed_mps = wing.cruise_airspeed_mps * between(*flight.controller.law.constants.airspeed_shares)
    if rng.random() < 0.4:
        return Course(rng.uniform(-4.0, 4.0), speed_mps, point().z if rng.random() < 0.8 else None)
    count = rng.integers(1, 5)
    return Route(tuple(point() for _ in range(count)), speeds_mps=(speed_mps,) * count)


def fly_any_commands(policy, seed, seconds):
    """In a fence so small that every course soon meets it."""
    radius_m = 4.0 * policy.constants.performance.turn_radius_m
    flight = Flight(policy, seed, fence_radius_m=radius_m, floor_m=95.0, ceiling_m=170.0)
    rng = np.random.default_rng(seed)
    while flight.simulator.time_s < seconds:
        flight.fly(rng.choice([0.3, 3.0, 12.0, 30.0]), any_command(rng, flight))
    return flight


@pytest.mark.parametrize(("seed", "airframe"), enumerate(["aerosonde", "x8", "rascal.yaml"]))
def test_accepted_commands_never_stall_overspeed_or_break_the_fence(seed, airframe):
    flight = fly_any_commands(policy_for(airframe), seed, 100.0)
    furthest_m = max(state.position_m.horizontal().norm() for state in flight.states)
    assert furthest_m > 0.5 * flight.limits.fence_radius_m


@pytest.mark.parametrize("name", ["shipped", "released"])
def test_a_long_climb_and_descent_are_gentle(name):
    released = HERE / "format_1" / "fw-cruise.flight.yaml"
    flight = Flight(CRUISE if name == "shipped" else load_policy(released))
    assert flight.fly(28.0, Course(0.0, 25.0, 170.0))[-1, 2] == pytest.approx(170.0, abs=3.0)
    assert flight.fly(20.0, Course(0.0, 25.0, 120.0))[-1, 2] == pytest.approx(120.0, abs=3.0)
    assert max(state.attitude.tilt_rad() for state in flight.states) < math.radians(25.0)


def test_legs_are_flown_as_lines_and_the_route_ends_in_a_circle():
    flight, corner_m, end_m = Flight(CRUISE), Vec3(600.0, 0.0, 140.0), Vec3(600.0, 600.0, 140.0)
    flight.simulator.alter(wind_mps=Vec3(4.0, -3.0, 0.0))
    east_m, north_m, up_m = flight.fly(48.0, Route((corner_m, end_m))).T
    on_first, on_second = (east_m > 200.0) & (east_m < 400.0), abs(north_m - 420.0) < 120.0
    assert abs(north_m[on_first]).max() < 2.0
    assert abs(east_m[on_second] - 600.0).max() < 2.0
    assert abs(up_m - 120.0 - east_m / 30.0)[on_first].max() < 1.0
    flight.fly(25.0)
    radii_m = np.linalg.norm(flight.fly(5.0) - np.array(end_m), axis=1)
    assert flight.controller.guidance.is_finished
    assert radii_m == pytest.approx(CAN.turn_radius_m, abs=5.0)


def test_with_no_command_it_circles_at_its_height():
    flown_m = Flight(CRUISE, fence_radius_m=600.0).fly(45.0)
    assert np.ptp(flown_m[:, 1]) == pytest.approx(2 * CAN.turn_radius_m, abs=10.0)
    assert flown_m[:, 2] == pytest.approx(120.0, abs=1.5)


def test_a_course_that_meets_the_fence_ends_in_a_circle_and_says_so():
    flight = Flight(CRUISE, fence_radius_m=600.0)
    flight.fly(23.0, Course(0.0, 28.0))
    assert "fence" in flight.controller.guidance.notice
    assert abs(course_rad(flight.states[-1])) > 1.0


def test_it_circles_at_a_point_until_it_has_reached_that_height():
    flight = Flight(CRUISE)
    flown_m = flight.fly(20.0, Route((Vec3(100.0, 0.0, 190.0), Vec3(2000.0, 0.0, 190.0))))
    assert flown_m[:, 0].max() < 120.0 + CAN.turn_radius_m
    assert flown_m[-1, 2] > 150.0


@pytest.mark.parametrize(
    ("command", "limits", "reason"),
    [
        (Course(0.0, 35.0), {}, "outside the task's airspeeds"),
        (Course(0.0, 28.0), {"max_speed_mps": 33.0}, "outside the task's airspeeds"),
        (Course(0.0, 25.0, 22.0), {}, "not 5 m inside the fence's floor"),
        (Route((UP * 100.0, Vec3(2900.0, 0.0, 100.0))), {}, "point 2: .* no room to turn"),
        (Route((UP * 100.0,), speeds_mps=(12.0,)), {}, "point 1: 12.0 m/s"),
        (Route((UP * 100.0,)), {"fence_radius_m": 200.0}, "too small to turn in"),
        (Route((UP * 100.0,), lands=True), {}, "cannot .* land"),
        (Land(), {}, "cannot .* land"),
    ],
)
def test_what_it_cannot_fly_safely_is_refused(command, limits, reason):
    with pytest.raises(InputError, match=reason):
        Flight(CRUISE, **limits).controller.command(command)


def test_a_tilt_limit_lowers_the_bank_and_never_raises_it():
    limits = load_limits(CRUISE.airframe)
    gentle = CRUISE.under(dataclasses.replace(limits, max_tilt_deg=45.0))
    assert gentle.constants.performance.bank_rad == pytest.approx(math.radians(25.0), abs=1e-3)
    assert gentle.under(limits).constants == gentle.constants


def test_a_released_policy_is_tried_on_the_commands_that_its_task_leaves_out():
    released = load_policy(HERE / "format_1" / "fw-cruise.flight.yaml").make_task()
    guided = untried_commands(released)
    starts = [guided.start(Draws.seeded(seed)) for seed in range(100)]
    assert guided.law == released.law
    assert max(plan.second.altitude_m - state.position_m.z for state, plan in starts) > 80.0
    assert untried_commands(CRUISE.make_task()) is None


def test_a_route_is_judged_closely_on_its_legs_and_loosely_at_its_corners():
    law, (start, goal) = CRUISE.law, CRUISE.law.equilibrium()
    for position_m, reason in [
        (Vec3(1500.0, 3.0, 120.0), None),
        (Vec3(2900.0, 100.0, 120.0), None),
        (Vec3(1500.0, 8.0, 120.0), "it flew 8.0 m off its route, over 5 m"),
        (Vec3(1500.0, 0.0, 100.0), "it strayed 20.0 m in height, over 15 m"),
    ]:
        check = route_check(law, start, Route((Vec3(3000.0, 0.0, 120.0),)))
        check.add(1.0, state := start._replace(position_m=position_m), goal)
        assert check.problem(state, goal) == reason


def test_performance_agrees_with_the_glide_and_the_turn():
    wing = load_airframe("x8")
    can = find_task("fw-cruise").make(wing, "flight").law.constants.performance
    # Gryte's published trim at 18 m/s takes 3.46 N of thrust, so it glides at 1.89 m/s.
    assert 0.6 * 1.89 < can.sink_mps < 0.8 * 1.89
    assert can.turn_radius_m > (18.0 + 5.0) ** 2 / (9.81 * math.tan(can.bank_rad))


def test_a_ramp_keeps_to_its_rates_and_never_overshoots():
    ramps = [Ramp(100.0, 25.0)]
    for height_m in [150.0] * 1500 + [20.0] * 2500:
        ramps.append(ramps[-1].after(0.02, height_m, 25.0, CAN))
    heights_m, _, climbs_mps, _ = np.array(ramps).T
    assert (heights_m.max(), heights_m.min()) == pytest.approx((150.0, 20.0), abs=0.1)
    assert (climbs_mps.max(), -climbs_mps.min()) == pytest.approx((CAN.climb_mps, CAN.sink_mps))


@pytest.mark.parametrize("side", [1.0, -1.0])
def test_an_arc_joins_its_two_lines(side):
    corner_m, onward_m = Vec3(500.0, 0.0, 50.0), Vec3(500.0, side * 500.0, 50.0)
    line, arc = rounded_leg(ZERO, corner_m, onward_m, 100.0)
    assert (line.length_m, arc.length_m) == pytest.approx((400.0, 50.0 * math.pi))
    joined_m = Segment.between(corner_m, onward_m).on_line_m(100.0)
    assert arc.abeam(joined_m) == pytest.approx((arc.length_m, 0.0, side * math.pi / 2), abs=1e-6)
    assert arc.height_m(arc.length_m) == pytest.approx(50.0)
