"""What the policy node shares with whichever node is its vehicle."""

import dataclasses

from geometry_msgs.msg import Vector3Stamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from uav_learning.errors import InputError
from uav_learning.flight.policy import Policy, load_policy
from uav_learning.nodes import messages
from uav_learning.nodes.common import LATCHED
from uav_learning.nodes.graph import body_frame
from uav_learning.nodes.parameters import parameter


@dataclasses.dataclass(frozen=True)
class FlightParameters:
    policy: str = parameter("", "The path of the policy file. Required.")
    task: str = parameter("", "FILE.py:CLASS, if the policy is for your own task.")
    limits: str = parameter("", "A file that changes the fence and the other limits.")

    def load_policy(self, controller: str = "") -> Policy:
        if not self.policy:
            raise InputError("parameter: policy: give the path of a policy file")
        return load_policy(self.policy, self.task or None, controller or None)


class PolicyLink:
    """The topics that the simulator and the bridge both publish."""

    def __init__(self, node: Node, vehicle: str, engaged: bool) -> None:
        self._odometry = node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        self._body_frame = body_frame(node.get_namespace())
        self._airspeed = None
        if vehicle == "fixed_wing":
            self._airspeed = node.create_publisher(
                Vector3Stamped, "airspeed", qos_profile_sensor_data
            )
        self._engaged = node.create_publisher(Bool, "engaged", LATCHED)
        self._was_engaged: bool | None = None
        self.set_engaged(engaged)

    def set_engaged(self, engaged: bool) -> None:
        if engaged != self._was_engaged:
            self._was_engaged = engaged
            self._engaged.publish(Bool(data=engaged))

    def publish(self, odometry: Odometry, airspeed_mps: float) -> None:
        if self._airspeed:
            self._airspeed.publish(messages.to_airspeed(airspeed_mps, odometry.header.stamp))
        odometry.child_frame_id = self._body_frame
        self._odometry.publish(odometry)
