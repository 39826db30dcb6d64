"""What RViz draws: the vehicle's frame, its goal, its route and where it has been."""

import importlib.util
from collections import deque
from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Point, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from uav_learning.maths import Vec3
from uav_learning.nodes import messages
from uav_learning.nodes.graph import body_frame

MAX_LINE_POINTS = 200  # building a longer message would delay the next wrench
GREEN, ORANGE, BLUE = (0.1, 0.7, 0.3), (0.9, 0.5, 0.1), (0.2, 0.5, 0.9)


class Display:
    def __init__(self, node: Node, vehicle: str) -> None:
        self._size_m = 0.2 if vehicle == "multirotor" else 5.0
        self._body_frame = body_frame(node.get_namespace())
        self._trail: deque[Point] = deque(maxlen=MAX_LINE_POINTS)
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._tf: Any = None
        if importlib.util.find_spec("tf2_msgs"):  # PyPI's ROS has none
            from tf2_msgs.msg import TFMessage

            self._tf = node.create_publisher(TFMessage, "tf", 10)

    def show(self, odometry: Odometry, goal_m: Vec3, route_m: Sequence[Any]) -> None:
        header, pose = odometry.header, odometry.pose.pose
        self._trail.append(pose.position)
        if self._tf:
            shift = messages.to_vector(messages.vector(pose.position))
            frame = TransformStamped(header=header, child_frame_id=self._body_frame)
            frame.transform = Transform(translation=shift, rotation=pose.orientation)
            self._tf.publish(self._tf.msg_type(transforms=[frame]))
        if not self._markers.get_subscription_count():
            return
        thinned_m = route_m[:: len(route_m) // MAX_LINE_POINTS + 1]
        route = [messages.to_vector(Vec3(*point), Point) for point in thinned_m]
        goal = [messages.to_vector(goal_m, Point)]
        markers = [
            self._marker("goal", Marker.SPHERE_LIST, GREEN, goal),
            self._marker("route", Marker.LINE_STRIP, ORANGE, route),
            self._marker("path", Marker.LINE_STRIP, BLUE, list(self._trail)),
        ]
        for marker in markers:
            marker.header = header
        self._markers.publish(MarkerArray(markers=markers))

    def _marker(
        self, name: str, shape: int, colour: tuple[float, float, float], points: list[Point]
    ) -> Marker:
        is_line = shape == Marker.LINE_STRIP
        size_m, (red, green, blue) = self._size_m / (8.0 if is_line else 1.0), colour
        return Marker(
            ns=name,
            type=shape,
            action=Marker.DELETE if is_line and len(points) < 2 else Marker.ADD,
            scale=Vector3(x=size_m, y=size_m, z=size_m),
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            points=points,
        )
