"""The loop that flies is the loop that was tested."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from ros_graph import running_graph

from uav_learning import load_policy
from uav_learning.control.commands import Route
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.laws import usual_law
from uav_learning.control.limits import Breach, load_limits
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.bridge.mavros import Heartbeat
from uav_learning.flight.policy import shipped_policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.maths import Draws, Vec3
from uav_learning.nodes import messages
from uav_learning.nodes.policy import PolicyNode
from uav_learning.simulation.episode import Episode
from uav_learning.simulation.rehearsal.rig import Rig

HOVER = load_policy(shipped_policy("hover"))
STEPS = 150


def flown(policy, seed, steps):
    """Each step of a training episode: the measured state, the goal, and what the law did."""
    episode = Episode(policy.make_task())
    now = episode.start(Draws(seed, 0, 0, 0))
    for step in range(steps):
        yield *episode.view(now), episode.control(now, policy.decide)
        now, _ = episode.step(now, policy.decide, Draws(seed, 0, 0, step + 1))


@pytest.mark.parametrize("gps", [False, True])
def test_the_policy_node_and_the_bridge_give_the_episodes_commands(gps, tmp_path):
    frame = dataclasses.replace(HOVER.airframe, gps=gps)
    constants = usual_law(frame).constants
    assert bool(constants.velocity_trim_time_s) == gps
    policy = dataclasses.replace(HOVER, airframe=frame, constants=constants)
    policy.save(path := tmp_path / "policy.yaml")
    states, goals, steps = zip(*flown(policy, 3, STEPS), strict=True)

    rig, commands = Rig(load_policy(path)), []
    rig.controllers.clear()  # the real node answers instead
    rig.notes.sample = lambda _, **channels: commands.extend(
        [channels["command"]] if "command" in channels else []
    )
    bridge = rig.bridge
    bridge.on_heartbeat(0.0, Heartbeat("POSCTL", is_armed=True))
    with running_graph() as graph:
        node = graph.start(PolicyNode, policy=str(path))
        node.controller.command(Route((goals[0].position_m,), (goals[0].heading_rad,)))
        wrenches = graph.listen(WrenchStamped, "command_wrench", 10)
        odometry = graph.publisher(Odometry, "odom", qos_profile_sensor_data)
        graph.until(lambda: node.count_subscribers("command_wrench"))
        graph.spin(0.5)
        for index, state in enumerate(states):
            now_s = 1.0 + index * CONTROL_PERIOD_S
            bridge.on_odometry(now_s, state, now_s, 0.0)
            odometry.publish(messages.to_odometry(state, messages.to_stamp(now_s)))
            graph.until(lambda index=index: len(wrenches) > index)
            # A newer state reaches the bridge before the answer does.
            bridge.on_odometry(
                now_s + 0.01, state._replace(rates_radps=Vec3(0.5, 0, 0)), now_s + 0.01, 0.0
            )
            bridge.on_wrench(now_s + 0.011, now_s, messages.wrench(wrenches[-1], frame.kind))

    expected = [(*step.setpoint.rates_radps, step.setpoint.throttle) for step in steps]
    np.testing.assert_allclose(commands, expected, atol=1e-5)
    film = Rollouts(policy.make_task(), network_pilot(policy.shape)).record(
        policy.weights, episode_keys(3, 0)
    )
    compiled = np.array(film.action)[:, :STEPS, 0].T
    np.testing.assert_allclose([step.action for step in steps], compiled, atol=2e-3)


def test_an_episode_notes_what_the_supervisor_would_hand_back_for():
    # Scaled up, a policy that reads its own actions is chaotic, and rounding decides its flight.
    plain = load_policy(Path(__file__).parent / "format_1" / "hover.flight.yaml")
    rollouts, seen = Rollouts(plain.make_task(), network_pilot(plain.shape)), set()
    for seed, scale in enumerate([1.0, 1.0, 5.0, 5.0, 9.0, 0.0, 0.0, -1.0]):
        (layer,) = plain.shape.unpack(plain.weights * np.float32(scale))
        policy = dataclasses.replace(plain, layers=(layer,))
        results = rollouts.run(policy.weights, episode_keys(seed, 0))
        supervisor, fault = Supervisor(policy.airframe, load_limits(policy.airframe)), None
        for index, (state, _, step) in enumerate(
            flown(policy, seed, int(results.length[0, 0]) + 1)
        ):
            now_s = index * CONTROL_PERIOD_S
            supervisor.observe(now_s, state)
            supervisor.vet(now_s, now_s, step.wrench)
            if fault := supervisor.fault(now_s):
                break
        seen.add(breach := Breach(int(results.breach[0, 0])))
        assert fault == (
            supervisor.limits.describe(breach, policy.airframe, state) if breach else None
        )
    assert len(seen) >= 3
    assert Breach.NONE in seen
