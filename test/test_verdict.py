"""What passes, what does not, and what voids a verdict."""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from uav_learning import Policy, Settings, certify, load_airframe, load_policy, train
from uav_learning.analysis.reasons import for_imported, loses_heading, too_short
from uav_learning.analysis.verdict import Examiner
from uav_learning.control.network import Layer
from uav_learning.engine.keys import Stream
from uav_learning.flight.policy import shipped_policy
from uav_learning.learning.space import SearchSpace
from uav_learning.maths import UP, Vec3, sin
from uav_learning.report import runs, verdict_text
from uav_learning.simulation.episode import Episode
from uav_learning.simulation.rehearsal.rig import Rig
from uav_learning.tasks import Ending, Goal, MultirotorTask, State
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.task import Demands

HOVER = load_policy(shipped_policy("hover"))
RELEASED = Path(__file__).parent / "format_1"


def with_gains(policy, action, entry, factor):
    """The policy with one action's gains on the matching entries scaled."""
    gains = policy.gains.copy()
    columns = [index for index, name in enumerate(policy.observation) if name.startswith(entry)]
    gains[policy.actions.index(action), columns] *= factor
    return dataclasses.replace(policy, layers=(Layer(gains, policy.layers[0].offsets),))


def hover_gains_on(kind):
    source = find_task(kind)
    return Policy.of(source, source.make(None, "flight"), HOVER.layers)


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (("gains", "velocity_mps_x", 2), 0.49),
        (("offsets", 1), 0.001),
        (("airframe", "envelope", "wind_mps"), 9.0),
        (("airframe", "motor_lag_s"), 0.021),
        (("airframe", "inertia_kgm2", 0), 0.009),
        (("airframe", "gps"), True),
        (("law", "tilt_limit_rad"), 1.2),
        (("law", "velocity_trim_time_s"), 0.5),
        (("action_scaling", "thrust_range"), 1.0),
        (("demands", "wind_share"), 0.5),
        (("held_out", "error_m", "p95"), 0.001),
        (("verdict", "stability_margins", "nominal"), 0.9),
        (("task",), "waypoint"),
        (("passed",), False),
    ],
    ids=lambda part: ".".join(map(str, part)) if isinstance(part, tuple) else "",
)
def test_any_edit_voids_the_verdict_and_the_bridge_refuses(keys, value, tmp_path):
    part = document = yaml.safe_load(shipped_policy("hover").read_text())
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    (path := tmp_path / "edited.yaml").write_text(yaml.safe_dump(document))
    edited = load_policy(path)
    assert not edited.passed
    Rig(edited).expect_refusal("void", "uav-learning certify")
    edited.save(path, overwrite=True)
    assert not load_policy(path).passed


def test_saving_a_file_another_way_is_no_edit(tmp_path):
    text = yaml.safe_dump(yaml.safe_load(shipped_policy("hover").read_text()), sort_keys=True)
    text = text.replace("wind_mps: 5.0", "wind_mps: 5  # a comment").replace("\n", "\r\n")
    (path := tmp_path / "same.yaml").write_bytes(text.encode("utf-8-sig"))
    assert load_policy(path).passed


def test_a_failure_cannot_be_edited_into_a_pass(tmp_path):
    failed = HOVER.with_verdict(dataclasses.replace(HOVER.verdict, reasons=("it crashed",)))
    failed.save(path := tmp_path / "failed.yaml")
    document = yaml.safe_load(path.read_text()) | {"passed": True}
    document["verdict"]["reasons"] = []
    path.write_text(yaml.safe_dump(document))
    assert not load_policy(path).passed


def test_certify_upgrades_a_released_file(cli, tmp_path):
    shutil.copy(RELEASED / "hover.flight.yaml", "old.yaml")
    before = load_policy("old.yaml")
    assert "uav-learning certify" in before.reasons[0]
    status, output, _ = cli("certify", "old.yaml", "--json")
    after = load_policy("old.yaml")
    assert (status, json.loads(output)["passed"], json.loads(output)["reasons"]) == (0, True, [])
    assert after.passed
    assert (after.digest, after.training) == (before.digest, before.training)
    Rig(after).engage()

    (tmp_path / "taken.yaml").write_text("precious")
    assert cli("certify", "old.yaml", "--out", "taken.yaml")[0] == 2
    assert (tmp_path / "taken.yaml").read_text() == "precious"


def test_a_flipped_gain_fails_both_certify_and_evaluate(cli):
    with_gains(HOVER, "pitch", "velocity_mps", -1.0).save("flipped.yaml")
    status, output, _ = cli("certify", "flipped.yaml", "--out", "tested.yaml")
    assert status == 1
    assert "unstable in pitch" in output
    assert "would be handed back" in output
    assert not load_policy("tested.yaml").passed
    assert cli("evaluate", "flipped.yaml", "--episodes", 64)[0] == 1
    assert cli("evaluate", shipped_policy("hover"), "--episodes", 64)[0] == 0


@pytest.mark.parametrize(
    ("action", "entry", "factor", "words"),
    [
        ("yaw", "heading_error_rad", 0.0, "heading is not held"),
        ("yaw", "heading_error_rad", 30.0, "unstable in yaw"),
        ("roll", "error_integral_ms", -1.0, "unstable in roll"),
        ("thrust", "velocity_mps", 0.2, "in thrust"),
    ],
)
def test_the_loop_is_judged_axis_by_axis(action, entry, factor, words):
    examiner = Examiner(HOVER.make_task(), HOVER.shape, seed=0)
    assert examiner.judge_loop(HOVER.layers)[1] == []
    _, reasons = examiner.judge_loop(with_gains(HOVER, action, entry, factor).layers)
    assert words in " ".join(map(str, reasons))


class NeverEnds(Hover):
    def ending(self, moment):
        return Ending.FLYING

    def succeeded(self, moment):
        return True


class SkimsTheGround(NeverEnds):
    def start(self, rng):
        return super().start(rng)[0], Goal(UP * 0.2)


class Burrows(NeverEnds):
    landing_gate_m = 2.5

    def start(self, rng):
        return super().start(rng)[0], Goal(UP * -0.3)


class OverAtOnce(Hover):
    def start(self, rng):
        return State(UP * 3.1), Goal(UP * 3.0)

    def ending(self, moment):
        return Ending.GOAL_REACHED


class Unwinnable(Hover):
    def succeeded(self, moment):
        return False


def test_a_task_cannot_call_a_lost_vehicle_a_success():
    policy = hover_gains_on(NeverEnds)
    idle = Layer(np.zeros_like(policy.gains), np.zeros(4, np.float32))
    tested = certify(dataclasses.replace(policy, layers=(idle,)))
    assert (tested.held_out.success_rate, tested.held_out.crashes) == (1.0, 0)
    assert tested.held_out.unsafe > 9000
    assert any("from the goal" in reason for reason in tested.reasons)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (SkimsTheGround, "cause is floor"),
        (Burrows, "cause is floor"),
        (OverAtOnce, "tests too little"),
        (Unwinnable, "no wind or wander"),
    ],
)
def test_good_gains_do_not_pass_a_bad_task(kind, words):
    (reason,) = certify(hover_gains_on(kind)).reasons
    assert words in reason


def test_a_tasks_arithmetic_voids_its_policies_and_its_comments_do_not(tmp_path):
    (helper := tmp_path / "sizes.py").write_text("NEAR_M = 0.25\n")
    (task := tmp_path / "task.py").write_text(
        "import sizes\nfrom uav_learning.tasks.hover import Hover\nclass Mine(Hover):\n"
        "    def succeeded(self, moment): return moment.distance_m < sizes.NEAR_M\n"
    )
    name, path = f"{task}:Mine", tmp_path / "policy.yaml"
    hover_gains_on(name).with_verdict(HOVER.verdict).save(path)
    task.write_text(f"# Stay near.\n{task.read_text()}")
    assert load_policy(path, name).passed
    helper.write_text("NEAR_M = 0.5\n")
    assert "uav-learning certify" in load_policy(path, name).reasons[0]


@pytest.fixture(scope="module")
def draggy():
    return train("hover", "px4_sih", settings=Settings(rounds=0)).policy  # its bar is the expert


def test_a_draggy_vehicle_passes_for_the_wind_that_it_can_take(draggy):
    assert draggy.passed
    assert draggy.airframe == load_airframe("px4_sih")
    assert draggy.verdict.expert_success_rate <= draggy.held_out.success_rate
    assert draggy.held_out.p99.peak_m < 1.0
    assert f"wind of up to {draggy.envelope.wind_mps:g} m/s" in " ".join(verdict_text.lines(draggy))


def test_the_bridge_refuses_more_wind_than_a_policy_passed_for(draggy):
    rig = Rig(draggy)
    rig.simulator.alter(wind_mps=Vec3(0.0, 1.5 * draggy.envelope.wind_mps, 0.0))
    rig.fly(8.0)
    rig.expect_refusal("m/s of wind", "calmer")
    rig.simulator.alter(wind_mps=Vec3(0.0, 0.5 * draggy.envelope.wind_mps, 0.0))
    rig.engage()


def test_a_policy_that_is_behind_the_expert_does_not_pass(draggy):
    examiner = Examiner(draggy.make_task(), draggy.shape, seed=0)
    behind = dataclasses.replace(draggy.held_out, success_rate=0.5)
    reason = examiner.judge_flights(draggy.layers, behind, Stream.HELD_OUT)[1][0]
    assert "expert" in reason.finding


def test_advice_about_training_is_replaced_for_a_controller_and_the_finding_kept():
    turning = for_imported(loses_heading("heading", 45.0, 30.0), is_controller=True)
    assert str(turning).endswith("swing 45° or more in yaw, over 30°: retune the controller")
    assert for_imported(too_short(1.0, 2.0), is_controller=True) == too_short(1.0, 2.0)


@pytest.mark.parametrize("name", ["quad250", "x500", "x500_gz", "x500_ardupilot", "crazyflie"])
def test_only_a_draggy_vehicle_is_spared_wind_and_no_ideal_curve_is_slowed(name):
    flight, ideal = (find_task("trajectory").make(name, p).demands for p in ("flight", "ideal"))
    assert (flight.wind_share, ideal) == (1.0, Demands())
    assert (flight.pace == 1.0) == (name in ("quad250", "x500"))


def test_certify_asks_what_the_vehicle_can_do_whatever_the_file_says():
    assert certify(dataclasses.replace(HOVER, demands=Demands(0.1))).demands == Demands()


def test_an_interrupted_search_replaces_no_policy(tmp_path):
    def interrupt(generation, total):
        raise KeyboardInterrupt

    shutil.copy(shipped_policy("hover"), out := tmp_path / "hover.yaml")
    (job,) = runs.plan_jobs("hover", None, "ideal", 0, None, str(out), overwrite=True)
    run = job.run(interrupt)
    assert out.read_text() == shipped_policy("hover").read_text()
    assert load_policy(run.job.out).training.generations_run == 1
    assert run.job.report.exists()


class FigureEight(MultirotorTask):
    """It reaches 5.7 m/s, and gives no derivatives."""

    def start(self, rng):
        phase_rad = rng.angle()
        state, _ = self.upset(rng, self.goal((phase_rad,), None, 0.0).position_m)
        return state, (phase_rad,)

    def goal(self, plan, state, time_s):
        angle_rad = plan[0] + time_s
        return Goal(Vec3(4.0 * sin(angle_rad), 2.0 * sin(2.0 * angle_rad), 3.0))


def test_a_task_with_only_a_start_and_a_moving_goal_tracks():
    held_out = train(FigureEight, settings=Settings(held_out_episodes=1000)).held_out
    assert held_out.success_rate >= 0.99
    assert held_out.error_m.median < 0.12


class SeesItsSpeed(FigureEight):
    def observe(self, state, goal):
        return super().observe(state, goal) | {"speed_mps": goal.velocity_mps.norm()}


def test_a_derivative_that_a_task_observes_is_filled_in():
    episode = Episode(find_task(SeesItsSpeed).make())
    goal = episode.goal((0.0,), State(UP), 0.0)
    assert goal.velocity_mps == pytest.approx((4.0, 4.0, 0.0), abs=0.01)
    assert len(episode.task.observation_names) == 19


class Renamed(Hover):
    def observe(self, state, goal):
        usual = super().observe(state, goal)
        return {"offset": usual.pop("position_error_m"), **usual}


class Rescaled(Hover):
    def observe(self, state, goal):
        usual = super().observe(state, goal)
        return {"offset_m": usual.pop("position_error_m") * 2.0, **usual}


def test_renaming_the_position_error_keeps_the_integral():
    usual, renamed, rescaled = (
        SearchSpace(find_task(kind).make(None, "flight"), Settings())
        for kind in (Hover, Renamed, Rescaled)
    )
    assert (renamed.weights(np.eye(usual.size)) == usual.weights(np.eye(usual.size))).all()
    (layer,) = rescaled.shape.unpack(rescaled.weights(np.ones(rescaled.size)))
    assert layer.gains[2, HOVER.observation.index("error_integral_ms_x")] != 0.0
