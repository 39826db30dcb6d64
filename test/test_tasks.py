import dataclasses
import math

import numpy as np
import pytest

from uav_learning import load_airframe
from uav_learning.control.law import NO_ACTION
from uav_learning.control.observation import flattened
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import crashing_pilot, expert_pilot, lingering_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.maths import UP, ZERO, Draws, Quaternion, Vec3
from uav_learning.simulation.episode import Episode, Outcome
from uav_learning.tasks import Ending, Goal, Moment, State
from uav_learning.tasks.catalogue import TASKS, find_task
from uav_learning.tasks.task import is_crash, is_finish
from uav_learning.vehicles.aerodynamics import Stall

KEYS = episode_keys(0, np.arange(1000))
HOVER = find_task("hover").make()
# The real Aerosonde's elevator cannot hold it past the stall.
EARLY_STALL = dataclasses.replace(load_airframe("aerosonde"), stall=Stall(0.13))


def flown(task, pilot, weights=NO_WEIGHTS):
    return Rollouts(find_task(task).make(), pilot).run(weights, KEYS)


@pytest.mark.parametrize("task", TASKS)
def test_the_expert_succeeds(task):
    results = flown(task, expert_pilot)
    assert results.succeeded.mean() >= 0.99
    assert task != "hover" or results.total_reward.mean() >= 638


@pytest.mark.parametrize(
    ("task", "aim_above_m"), [("waypoint", 0.3), ("landing", 0.3), ("fw-waypoint", 20.0)]
)
def test_finishing_pays_more_than_lingering_or_crashing(task, aim_above_m):
    expert, crasher = flown(task, expert_pilot), flown(task, crashing_pilot)
    lingerer = flown(task, lingering_pilot, [aim_above_m])
    assert is_finish(expert.ending).mean() > 0.99
    assert (lingerer.ending == Ending.TIME_LIMIT).mean() > 0.8
    assert is_crash(crasher.ending).all()
    assert crasher.total_reward.mean() < lingerer.total_reward.mean() < expert.total_reward.mean()


@pytest.mark.parametrize("task", TASKS)
def test_no_step_pays_less_than_zero_or_more_than_the_best(task):
    made = find_task(task).make()
    for pilot in (expert_pilot, crashing_pilot):
        film = Rollouts(made, pilot).record(NO_WEIGHTS, KEYS[:32])
        rewards = film.reward[:-1][film.is_live[1:]]
        assert 0.0 <= rewards.min() <= rewards.max() <= made.best_step_reward


def test_the_reference_reward():
    state = State(Vec3(0.1, 0, 3.1), Vec3(0.3, 0, 0.4), Quaternion.from_euler(0.2, 0, 1), UP * 2)
    moment = Moment(state, Goal(UP * 3), None, (0.5, 0, 0, 0.5), (0.5, 0.3, 0, 0.5), 1.0)
    penalties = 0.05 * 0.5 + 0.05 * 0.2 + 0.02 * 2 + 0.005 * 0.5 + 0.01 * 0.09
    assert HOVER.reward(moment) == pytest.approx(math.exp(-0.02 / 2.5**2) + 0.5 - penalties)


def test_the_reference_observation_and_action():
    facing_north = Quaternion.from_euler(0.0, 0.0, math.pi / 2)
    state = State(Vec3(1, 0, 2), Vec3(0, 2, 0), facing_north, Vec3(0.1, 0.2, 0.3))
    assert [*flattened(HOVER.observe(state, Goal(UP * 3))).values()] == pytest.approx(
        [0, 1, 1, 2, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1, 0.1, 0.2, 0.3]
    )
    thrust_n, torque_nm = HOVER.law.wrench((1.0, 1.0, -1.0, 0.5))
    assert (thrust_n, *torque_nm) == pytest.approx(
        (1.6 * 1.5 * 9.81, 12 * 0.0082, -12 * 0.0082, 6 * 0.0148)
    )


def starts(task, profile):
    rollouts = Rollouts(find_task(task).make(None, profile), expert_pilot)
    return rollouts.start(episode_keys(0, np.arange(20_000))).read(rollouts.layout.snapshot.plant)


def test_the_reference_start():
    body = starts("hover", "ideal").body
    x_m, _, z_m = body.position_m
    assert (x_m.std(), body.velocity_mps.z.std()) == pytest.approx((1.2, 0.5), rel=0.02)
    assert np.abs(x_m).max() > 3.5
    assert (z_m.min(), np.median(z_m)) == pytest.approx((0.5, 3.0), abs=0.03)


@pytest.mark.parametrize("task", ["hover", "waypoint", "landing", "trajectory"])
def test_other_starts_are_clear_of_walls_and_ground(task):
    x_m, y_m, z_m = starts(task, "flight").body.position_m
    assert np.abs([x_m, y_m]).max() <= 4.5
    assert 1.5 <= z_m.min() < z_m.max() <= 10.5


def test_flight_episodes_span_the_envelope():
    drawn = starts("hover", "flight").conditions
    spans = {
        "thrust": (drawn.thrust_scale, 0.8, 1.2),
        "delay": (drawn.delay_s, 0.01, 0.06),
        "position rate": (1 / drawn.position_period_s, 30, 100),
        "rate gain": (drawn.rate_gain_scale, 0.6, 1.6),
        "lag": (0.02 * drawn.motor_lag_scale, 0.014, 0.08),
        "drag": (drawn.drag_scale, 0.5, 2),
        "yaw torque": (drawn.torque_bias.z, -0.02, 0.02),
        "wind": (np.hypot(*drawn.wind_mps[:2]), 0, 5),
        "tilt bias": (np.degrees(np.hypot(*drawn.tilt_bias_rad[:2])), 0, 2),
    }
    for name, (values, low, high) in spans.items():
        assert (values.min(), values.max()) == pytest.approx((low, high), abs=high / 500), name


@pytest.mark.parametrize(
    ("task", "airframe", "body", "action", "reason"),
    [
        ("hover", None, State(UP * 3), (-1, 0, 0, 0), "ground_contact"),
        ("hover", None, State(UP * 3), (0, 1, 0, 0), "tumbled"),
        ("hover", None, State(UP * 3), (1, 0, 0, 0), "out_of_bounds"),
        ("hover", None, State(UP * 3, Vec3(0, -3, 0)), NO_ACTION, "out_of_bounds"),
        ("hover", None, State(UP * 3), (math.nan, 0, 0, 0), "diverged"),
        ("hover", None, State(UP * 3), NO_ACTION, "time_limit"),
        ("landing", None, State(UP, -UP * 0.5), NO_ACTION, "landed"),
        ("landing", None, State(UP, -UP * 1.5), NO_ACTION, "ground_contact"),
        ("landing", None, State(Vec3(0.7, 0, 1), -UP * 0.5), NO_ACTION, "ground_contact"),
        ("waypoint", None, "on goal", NO_ACTION, "goal_reached"),
        ("fw-cruise", None, None, (0, 1, 0, 0), "tumbled"),
        ("fw-cruise", None, State(UP * 5, Vec3(25, 0, -5)), (0.5, 0, 0, 0), "ground_contact"),
        ("fw-cruise", None, State(UP * 399, Vec3(25, 0, 0)), (-0.3, 0, 0, 1), "out_of_bounds"),
        ("fw-cruise", EARLY_STALL, None, (-1, 0, 0, -1), "stalled"),
    ],
)
def test_every_ending_is_reached(task, airframe, body, action, reason):
    episode, rng = Episode(find_task(task).make(airframe)), Draws.seeded(0)
    now = episode.start(rng)
    if body == "on goal":
        body = State(now.plan.position_m, ZERO)
    if body:
        now = now._replace(plant=episode.plant.start(body, rng))
    outcome = Outcome()
    while outcome.ending == Ending.FLYING:
        now, moment = episode.step(now, lambda _: action, rng)
        outcome = episode.judge(now, moment)
    assert outcome.ending.reason == reason
    assert outcome.succeeded == (reason in ("time_limit", "landed", "goal_reached"))
