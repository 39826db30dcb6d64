"""The hand-back for straying must never take a policy's control inside its tested envelope."""

import math

import numpy as np
import pytest

from uav_learning import load_policy
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.bridge.tracking import Tracking
from uav_learning.flight.policy import shipped_policy
from uav_learning.flight.summary import Tails
from uav_learning.maths import ZERO, Quaternion, Vec3
from uav_learning.vehicles.rigid_body import State

TESTED = Tails(final_m=0.04, peak_m=0.05, heading_deg=1.0)


def used_shares(policy, episodes):
    """For each recorded episode, the most that it used of what is allowed."""
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    film = rollouts.record(policy.weights, episode_keys(5, np.arange(episodes)))
    parts = [*film.state[:4], film.goal.position_m, [film.goal.heading_rad]]
    parts = [np.stack(np.broadcast_arrays(film.is_live, *part)[1:], -1)[::5] for part in parts]
    for episode in range(episodes):
        tracking, is_live = Tracking(policy.held_out.p99), film.is_live[::5, episode]
        rows = zip(*(part[is_live, episode].tolist() for part in parts), strict=True)
        for step, (position, velocity, attitude, rates, goal, (heading,)) in enumerate(rows):
            state = State(Vec3(*position), Vec3(*velocity), Quaternion(*attitude), Vec3(*rates))
            tracking.add(0.1 * step, state, Vec3(*goal), heading)
        yield tracking.used_share


@pytest.mark.parametrize("task", ["hover", "waypoint", "trajectory", "landing"])
def test_recorded_episodes_leave_room(task):
    assert 0.0 < max(used_shares(load_policy(shipped_policy(task)), 256)) < 0.8


def fault_after(seconds, state_at, goal_at=lambda _: ZERO):
    tracking = Tracking(TESTED)
    for time_s in np.arange(0.0, seconds, 0.1).tolist():
        tracking.add(time_s, state_at(time_s), goal_at(time_s), 0.0)
    return tracking.fault


def test_circling_that_never_dies_away_is_a_fault():
    def circling(time_s):
        around = Vec3(math.cos(2.0 * time_s), math.sin(2.0 * time_s), 0.0)
        return State(around * 0.6, Vec3(-around.y, around.x, 0.0) * 1.2)

    assert fault_after(3.0, circling) is None
    assert "not closing" in fault_after(15.0, circling)


def test_lagging_a_moving_goal_and_crossing_to_a_far_one_are_not():
    def moving(time_s):
        return State(Vec3(2.0 * time_s - 3.0, 0.0, 0.0), Vec3(2.0, 0.0, 0.0))

    assert fault_after(10.0, moving, lambda time_s: Vec3(2.0 * time_s, 0.0, 0.0)) is None
    assert fault_after(10.0, moving, lambda _: Vec3(25.0, 0.0, 0.0)) is None
