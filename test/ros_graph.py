"""Real nodes in this process, in a namespace of their own, with a probe to talk to them."""

import contextlib
import dataclasses
import time
import uuid
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data

from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.vehicles.envelope import Range

PATIENT_LIMITS = str(Path(__file__).with_name("patient_limits.yaml"))


def patient_policy(task, folder, airframe=None):
    """A shipped policy that claims to bear a slow link, as a busy machine's is one."""
    policy = load_policy(shipped_policy(task))
    frame = airframe or policy.airframe
    slow = {"delay_s": Range(0.01, 0.5), "position_rate_hz": Range(2.0, 100.0)}
    frame = dataclasses.replace(frame, envelope=dataclasses.replace(frame.envelope, **slow))
    path = Path(folder, f"{task}.yaml")
    dataclasses.replace(policy, airframe=frame).with_verdict(policy.verdict).save(path)
    return str(path)


class Graph:
    def __init__(self):
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.executor = SingleThreadedExecutor()
        self.probe = Node("probe", namespace=self.namespace)
        self.executor.add_node(self.probe)

    def start(self, kind, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = kind(namespace=self.namespace, parameter_overrides=overrides)
        self.executor.add_node(node)
        return node

    def listen(self, kind, topic, qos=qos_profile_sensor_data):
        """A list that fills with the topic's messages."""
        heard = []
        self.probe.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, qos=10):
        """A publisher that somebody already listens to."""
        publisher = self.probe.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, kind, service, **request):
        client = self.probe.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done)
        return answer.result()

    def until(self, condition, timeout_s=120.0):
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            assert time.monotonic() < deadline_s, "timed out"
            self.executor.spin_once(timeout_sec=0.01)

    def spin(self, seconds):
        end_s = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end_s)


@contextlib.contextmanager
def running_graph():
    rclpy.init(args=[])
    graph = Graph()
    try:
        yield graph
    finally:
        nodes = graph.executor.get_nodes()
        graph.executor.shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()
