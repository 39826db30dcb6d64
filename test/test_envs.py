import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import uav_learning.envs
from uav_learning import InputError, evaluate, load_policy
from uav_learning.flight.policy import shipped_policy

IDS = {
    "hover": "uav_learning/Hover-v0",
    "waypoint": "uav_learning/Waypoint-v0",
    "landing": "uav_learning/Landing-v0",
    "trajectory": "uav_learning/Trajectory-v0",
    "fw-cruise": "uav_learning/FixedWingCruise-v0",
    "fw-waypoint": "uav_learning/FixedWingWaypoint-v0",
}
HOVER = IDS["hover"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("profile", ["ideal", "flight"])
@pytest.mark.parametrize("task", IDS)
def test_gymnasium_accepts_it(task, profile):
    check_env(gymnasium.make(IDS[task], profile=profile).unwrapped)


@pytest.mark.parametrize("profile", ["ideal", "flight"])
@pytest.mark.parametrize("task", IDS)
def test_single_vector_and_rollout_agree(task, profile):
    policy = load_policy(shipped_policy(task, profile))
    env = gymnasium.make(IDS[task], profile=profile)
    envs = gymnasium.make_vec(IDS[task], 3, profile=profile)
    observation, observations = env.reset(seed=6)[0], envs.reset(seed=4)[0]
    single = batched = 0.0
    info = {}
    while not info:
        observation, reward, _, _, info = env.step(policy(observation))
        observations, rewards, _, _, infos = envs.step(policy(observations))
        single, batched = single + reward, batched + float(rewards[2])
    summary = evaluate(policy, episodes=1, seed=6)
    assert [batched, summary.mean_return] == pytest.approx([single, single], rel=1e-3)
    assert (
        [infos["termination_reason"][2]] == [info["termination_reason"]] == [*summary.terminations]
    )
    assert info["is_success"]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_autoreset_matches_gymnasiums_own(mode):
    ours = gymnasium.make_vec(HOVER, 35, autoreset_mode=mode)
    theirs = gymnasium.make_vec(HOVER, 35, "sync", {"autoreset_mode": mode})
    np.testing.assert_allclose(ours.reset(seed=3)[0], theirs.reset(seed=3)[0], atol=1e-5)
    endings = 0
    for actions in np.random.default_rng(0).uniform(-1, 1, (200, 35, 4)):
        (*mine, my_infos), (*expected, infos) = ours.step(actions), theirs.step(actions)
        for part, reference in zip(mine, expected, strict=True):
            np.testing.assert_allclose(part, reference, atol=2e-3)
        assert my_infos.keys() == infos.keys()
        ended = mine[2] | mine[3]
        if not ended.any():
            continue
        endings += ended.sum()
        if mode is AutoresetMode.SAME_STEP:
            finals = (np.stack(each["final_obs"][ended]) for each in (my_infos, infos))
            np.testing.assert_allclose(*finals, atol=2e-3)
            my_infos, infos = my_infos["final_info"], infos["final_info"]
        assert [*my_infos["termination_reason"]] == [*infos["termination_reason"]]
        if mode is AutoresetMode.DISABLED:
            fresh = (each.reset(options={"reset_mask": ended})[0] for each in (ours, theirs))
            np.testing.assert_allclose(*fresh, atol=2e-3)
    assert endings > 35


def test_only_the_time_limit_truncates():
    env = gymnasium.make(HOVER)
    env.reset(seed=0)
    flags = [env.step(env.unwrapped.expert_action())[2:4] for _ in range(500)]
    assert flags == [(False, False)] * 499 + [(False, True)]


@pytest.mark.parametrize("profile", ["ideal", "flight"])
def test_a_nan_action_ends_only_its_own_episode(profile):
    clean, dirty = (gymnasium.make_vec(HOVER, 4, profile=profile) for _ in range(2))
    clean.reset(seed=0), dirty.reset(seed=0)
    actions = np.zeros((4, 4))
    expected = clean.step(actions)[0]
    actions[1, 2] = np.nan
    observations, rewards, terminated, _, infos = dirty.step(actions)
    assert [*infos["termination_reason"]] == [None, "diverged", None, None]
    assert terminated.tolist() == [False, True, False, False]
    assert np.isfinite(observations).all()
    assert rewards[1] == 0.0
    np.testing.assert_array_equal(observations[[0, 2, 3]], expected[[0, 2, 3]])
    assert not dirty.step(np.zeros((4, 4)))[2].any()


def test_misuse_is_named():
    env, envs = gymnasium.make(HOVER), gymnasium.make_vec(HOVER, 2)
    for each, shape in ((env, (4,)), (envs, (2, 4))):
        with pytest.raises(ResetNeeded):
            each.step(np.zeros(shape))
        each.reset()
        for wrong in (0.0, np.zeros(3), np.zeros((1, 4))):
            with pytest.raises(InputError, match="shape"):
                each.step(wrong)
    with pytest.raises(InputError, match="num_envs"):
        gymnasium.make_vec(HOVER, 10**9)
    with pytest.raises(InputError, match="is for a multirotor"):
        gymnasium.make(HOVER, airframe="x8")


def test_observations_are_not_overwritten_by_later_steps():
    for env in (gymnasium.make(HOVER), gymnasium.make_vec(HOVER, 2)):
        first = env.reset(seed=0)[0]
        kept = first.copy()
        env.step(env.action_space.sample())
        np.testing.assert_array_equal(first, kept)


def test_a_copy_carries_on_by_itself():
    for env in (gymnasium.make(HOVER), gymnasium.make_vec(HOVER, 2)):
        env.reset(seed=0)
        twin, action = copy.deepcopy(env), env.action_space.sample()
        np.testing.assert_array_equal(twin.step(action)[0], env.step(action)[0])


@pytest.mark.parametrize("task", ["hover", "fw-waypoint"])
def test_rendering_shows_the_flight(task):
    envs = gymnasium.make_vec(IDS[task], 2, render_mode="rgb_array")
    envs.reset(seed=0)
    first, second = envs.render()
    assert (first.shape, first.dtype) == ((320, 640, 3), np.uint8)
    assert (first != second).any()


def test_a_users_task_becomes_an_environment(pytestconfig):
    uav_learning.envs.register_task("Orbit-v0", f"{pytestconfig.rootpath}/examples/orbit.py:Orbit")
    check_env(gymnasium.make("Orbit-v0").unwrapped, skip_render_check=True)
    assert gymnasium.make_vec("Orbit-v0", 3).reset(seed=0)[0].shape == (3, 21)


@pytest.mark.parametrize("steps", [40, 700])
def test_max_episode_steps_shortens_and_lengthens(steps):
    policy = load_policy(shipped_policy("hover", "ideal"))
    single = gymnasium.make(HOVER, max_episode_steps=steps)
    for env in (
        single,
        gymnasium.make(single.spec),
        gymnasium.make_vec(HOVER, 2, max_episode_steps=steps),
        gymnasium.make_vec(HOVER, 2, "sync", max_episode_steps=steps),
    ):
        observation, ends = env.reset(seed=0)[0], []
        for _ in range(steps):
            observation, _, terminated, truncated, info = env.step(policy(observation))
            ends.append((np.any(terminated), np.all(truncated)))
        assert ends == [(False, False)] * (steps - 1) + [(False, True)]
        assert np.all(info["termination_reason"] == "time_limit")
    with pytest.raises(InputError, match="max_episode_steps"):
        gymnasium.make_vec(HOVER, 2, max_episode_steps=0)


def test_the_true_state_is_the_recorded_one():
    policy = load_policy(shipped_policy("hover", "flight"))
    flights = uav_learning.record(policy, episodes=1, seed=6)
    env = gymnasium.make(HOVER, profile="flight")
    envs = gymnasium.make_vec(HOVER, 3, profile="flight")
    observation, observations = env.reset(seed=6)[0], envs.reset(seed=4)[0]
    for _ in range(30):
        observation = env.step(policy(observation))[0]
        observations = envs.step(policy(observations))[0]
    truth = env.unwrapped.true_state()
    assert {"position_m", "velocity_mps", "attitude", "rates_radps"} < truth.keys()
    for name, values in truth.items():
        np.testing.assert_allclose(values, flights[name][0, 30], atol=1e-3)
        np.testing.assert_allclose(values, envs.true_state()[name][2], atol=1e-3)
    np.testing.assert_allclose(observation, flights["observation"][0, 30], atol=1e-3)


def test_a_users_environment_carries_on_in_another_process(pytestconfig, tmp_path):
    file = tmp_path / "orbit.py"
    file.write_text((pytestconfig.rootpath / "examples/orbit.py").read_text())
    uav_learning.envs.register_task("Pickled-v0", f"{file}:Orbit")
    envs = gymnasium.make("Pickled-v0"), gymnasium.make_vec("Pickled-v0", 2)
    for env in envs:
        env.reset(seed=0)
    pickled = pickle.dumps(envs)
    script = (
        "import pickle, sys\n"
        "envs = pickle.load(sys.stdin.buffer)\n"
        "pickle.dump([e.step(e.action_space.low * 0)[0] for e in envs], sys.stdout.buffer)"
    )

    def elsewhere():
        return subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True)

    for env, theirs in zip(envs, pickle.loads(elsewhere().stdout), strict=True):
        np.testing.assert_array_equal(env.step(env.action_space.low * 0)[0], theirs)
    file.write_text(file.read_text().replace("0.4", "0.5"))
    assert b"has changed since its task was pickled" in elsewhere().stderr
