"""Commands as ROS messages, and the policy node's side of them."""

import math
import threading

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist, Vector3, WrenchStamped
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from ros_graph import running_graph
from std_srvs.srv import Trigger

from uav_learning import InputError
from uav_learning.control.commands import Route, Trajectory, Velocity
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import UP, Vec3
from uav_learning.nodes import messages
from uav_learning.nodes.policy import PolicyNode
from uav_learning.nodes.simulator import SimulatorNode
from uav_learning.vehicles.rigid_body import State

POLICY = str(shipped_policy("trajectory"))
NAMES = st.text("abc/é", max_size=9)


@pytest.fixture
def graph():
    with running_graph() as graph:
        yield graph


def message_of(command, stamp_s=0.0):
    ((topic, message),) = messages.to_command_messages(command, messages.to_stamp(stamp_s)).items()
    return topic, message


def read(topic, message):
    return messages.COMMAND_TOPICS[topic][1](serialize_message(message))


@settings(max_examples=40, deadline=None)
@given(st.integers(2, 9), NAMES, st.lists(NAMES, max_size=2), st.booleans(), st.booleans())
def test_a_trajectory_is_read_as_ros_wrote_it(count, frame, joints, has_speeds, has_pushes):
    values = np.random.default_rng(count).uniform(-3.0, 3.0, (4, count, 3))
    sent = Trajectory(np.arange(count) * 1.25, values[0], headings_rad=values[3, :, 0])
    topic, message = message_of(sent, 12.5)
    message.header.frame_id, message.joint_names = frame, joints
    for point, speed, push in zip(message.points, values[1], values[2], strict=True):
        point.velocities = [Twist(linear=messages.to_vector(Vec3(*speed)))] * has_speeds
        point.accelerations = [Twist(linear=messages.to_vector(Vec3(*push)))] * has_pushes
    curve, stamp_s, frames = read(topic, message)
    assert (stamp_s, frames) == (12.5, {frame})
    assert (curve.times_s == sent.times_s).all()
    assert (curve.positions_m == values[0]).all()
    assert np.array_equal(curve.velocities_mps, values[1] if has_speeds else None)
    assert np.array_equal(curve.accelerations_mps2, values[2] if has_pushes else None)
    assert curve.headings_rad == pytest.approx(sent.headings_rad)


@settings(max_examples=60, deadline=None)
@given(st.lists(NAMES, min_size=2, max_size=8) | NAMES.map(lambda name: [name] * 7))
def test_a_path_is_read_whatever_frames_its_poses_name(frames):
    sent = Route(tuple(Vec3(n, -n, 0.5 * n) for n in range(len(frames))))
    topic, message = message_of(sent)
    for pose, frame in zip(message.poses, frames, strict=True):
        pose.header = type(pose.header)(frame_id=frame)
    assert read(topic, message) == (sent, None, {"map", *frames})


def test_a_trajectory_with_velocities_for_only_some_points_is_refused():
    topic, message = message_of(Trajectory(np.arange(6.0), np.ones((6, 3))))
    message.points[4].velocities = [Twist()]
    with pytest.raises(InputError, match="every point"):
        read(topic, message)


@pytest.mark.parametrize("w", [0.5, 2.0, math.nan])
def test_a_goals_quaternion_must_be_a_unit(w):
    pose = PoseStamped()
    pose.pose.orientation.w = w
    with pytest.raises(InputError, match="unit quaternion"):
        read("command_pose", pose)


def test_a_velocity_is_in_the_world_or_the_heading_frame():
    def meant(frame, angular=None):
        topic, message = message_of(Velocity(UP, 0.5))
        message.header.frame_id, message.twist.angular = frame, angular or message.twist.angular
        return read(topic, message).meant("multirotor", "map", {"base_link"})

    assert meant("map") == meant("") == Velocity(UP, 0.5)
    assert meant("base_link") == Velocity(UP, 0.5, follows_heading=True)
    with pytest.raises(InputError, match="'camera'"):
        meant("camera")
    with pytest.raises(InputError, match="roll or pitch"):
        meant("map", Vector3(x=1.0))


def test_odometry_in_another_body_frame_loses_only_that_message(graph):
    node = graph.start(PolicyNode, policy=POLICY)
    wrenches = graph.listen(WrenchStamped, "command_wrench", 10)
    odometry = graph.publisher(Odometry, "odom", qos_profile_sensor_data)
    graph.until(
        lambda: odometry.get_subscription_count() and node.count_subscribers("command_wrench")
    )
    graph.spin(0.3)
    for step, frame in enumerate(["base_link", "base_link_frd", "x500/base_link"]):
        message = messages.to_odometry(State(UP * 3.0), messages.to_stamp(1.0 + 0.02 * step))
        message.child_frame_id = frame
        odometry.publish(message)
    graph.until(lambda: len(wrenches) == 2)
    assert [messages.seconds(each.header.stamp) for each in wrenches] == pytest.approx([1.0, 1.04])
    assert "base_link_frd" in node.last_refusal


def test_a_stream_of_refusals_hides_no_other(graph, capfd):
    node = graph.start(PolicyNode, policy=POLICY)
    for command in (Velocity(UP), Velocity(UP), Route((UP,))):
        topic, message = message_of(command)
        message.header.frame_id, node.last_refusal = "camera", ""
        graph.publisher(type(message), topic).publish(message)
        graph.until(lambda: node._inbox.after_answer() or node.last_refusal)
    assert "refused command_pose" in capfd.readouterr().err


def test_a_busy_topic_does_not_push_out_anothers_command(graph):
    node, reading = graph.start(PolicyNode, policy=POLICY), threading.Event()
    node._inbox._worker.submit(reading.wait, 60.0)  # as a long path would keep it
    for command in (Velocity(UP), Route((UP * 99.0,)), *[Velocity(UP)] * 20):
        topic, message = message_of(command)
        node._inbox._receive(topic, serialize_message(message))
    reading.set()
    graph.until(lambda: node._inbox.after_answer() or node.last_refusal, timeout_s=30.0)
    assert "ceiling" in node.last_refusal


def test_one_engagement_flies_a_long_trajectory_a_velocity_and_a_landing(graph):
    policy = graph.start(PolicyNode, policy=POLICY)
    node = graph.start(SimulatorNode, policy=POLICY, lockstep=True, mission=False)
    simulator, controller = node.simulator, policy.controller
    graph.until(lambda: simulator.time_s > 1.0)

    def send(command):
        topic, message = message_of(command)
        graph.publisher(type(message), topic).publish(message)
        graph.until(lambda: isinstance(controller.in_force, type(command)))

    times_s = np.arange(3000) * 0.1
    send(Trajectory(times_s, np.column_stack([np.sin(times_s), 0 * times_s, 0 * times_s + 3.0])))
    send(Velocity(UP))
    pad = PoseStamped()
    pad.pose.position.x, pad.pose.position.y = 2.0, -1.0
    pads = graph.publisher(PoseStamped, "landing_pad")
    pads.publish(pad)
    graph.until(lambda: controller._pad)
    assert graph.call(Trigger, "land").message == "landing at (2, -1, 0)"
    graph.until(lambda: simulator.is_on_ground)
    assert math.dist(simulator.truth.position_m, (2.0, -1.0, 0.0)) < 0.2
    assert (node.last_fault, policy.last_refusal) == ("", "")
    assert not graph.call(Trigger, "land").success
