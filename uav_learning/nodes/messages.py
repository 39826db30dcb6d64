"""ROS messages to the package's own tuples, and back."""

import json
from collections.abc import Callable
from typing import Any, TypeVar, cast

from builtin_interfaces.msg import Duration, Time
from geometry_msgs import msg as geometry
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Header, String
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from uav_learning.control.commands import Command, Course, Land, Route, Velocity
from uav_learning.control.geography import Home
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError
from uav_learning.files.schema import convert, to_document
from uav_learning.maths import UP, Quaternion, Vec3
from uav_learning.nodes import command_reading as reading
from uav_learning.nodes.common import WORLD_FRAME
from uav_learning.nodes.graph import BODY_FRAME
from uav_learning.vehicles.rigid_body import State, Wrench

T = TypeVar("T")


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def to_stamp(time_s: float, kind: Any = Time) -> Any:
    whole, nanoseconds = divmod(round(time_s * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def vector(message: Any) -> Vec3:
    return Vec3(message.x, message.y, message.z)


def to_vector(value: Vec3, kind: Any = geometry.Vector3) -> Any:
    return kind(x=float(value.x), y=float(value.y), z=float(value.z))


def quaternion(message: Any) -> Quaternion:
    return Quaternion(message.w, message.x, message.y, message.z)


def to_quaternion(value: Quaternion) -> Any:
    return geometry.Quaternion(w=value.w, x=value.x, y=value.y, z=value.z)


def to_pose(position_m: Vec3, attitude: Quaternion) -> Any:
    position = to_vector(position_m, geometry.Point)
    return geometry.Pose(position=position, orientation=to_quaternion(attitude))


def state(odometry: Odometry, airspeed_mps: float = 0.0) -> State:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    attitude = quaternion(pose.orientation)
    velocity_mps = attitude.to_world(vector(twist.linear))
    return State(vector(pose.position), velocity_mps, attitude, vector(twist.angular), airspeed_mps)


def to_odometry(value: State, stamp: Time) -> Odometry:
    odometry = Odometry(header=Header(stamp=stamp, frame_id=WORLD_FRAME), child_frame_id=BODY_FRAME)
    odometry.pose.pose = to_pose(value.position_m, value.attitude)
    odometry.twist.twist.linear = to_vector(value.attitude.to_body(value.velocity_mps))
    odometry.twist.twist.angular = to_vector(value.rates_radps)
    return odometry


def to_airspeed(airspeed_mps: float, stamp: Time) -> Any:
    header = Header(stamp=stamp, frame_id=BODY_FRAME)
    return geometry.Vector3Stamped(header=header, vector=geometry.Vector3(x=airspeed_mps))


def to_json(value: Limits | Home) -> String:
    return String(data=json.dumps(to_document(value)))


def from_json(kind: type[T], message: String) -> T:
    try:
        return cast(T, convert(kind, json.loads(message.data)))
    except json.JSONDecodeError:
        raise InputError("it is not JSON") from None


def thrust_axis(vehicle: str) -> Vec3:
    return UP if vehicle == "multirotor" else Vec3(1.0, 0.0, 0.0)


def wrench(message: Any, vehicle: str) -> Wrench:
    return Wrench(
        vector(message.wrench.force).dot(thrust_axis(vehicle)), vector(message.wrench.torque)
    )


def to_wrench(value: Wrench, vehicle: str, stamp: Time) -> Any:
    force, torque = to_vector(thrust_axis(vehicle) * value.thrust_n), to_vector(value.torque_nm)
    header = Header(stamp=stamp, frame_id=BODY_FRAME)
    return geometry.WrenchStamped(header=header, wrench=geometry.Wrench(force=force, torque=torque))


# Each command topic's type, and how its serialised message becomes a command.
COMMAND_TOPICS: dict[str, tuple[Any, Callable[[bytes], reading.Received]]] = {
    "command_pose": (geometry.PoseStamped, reading.pose),
    "command_path": (Path, reading.path),
    "command_trajectory": (MultiDOFJointTrajectory, reading.trajectory),
    "command_velocity": (geometry.TwistStamped, reading.velocity),
}


def to_command_messages(command: Command, stamp: Time) -> dict[str, Any]:
    """The messages that give a command, by topic."""
    header = Header(stamp=stamp, frame_id=WORLD_FRAME)

    def facing(heading_rad: float | None) -> Quaternion:
        if heading_rad is None:
            return Quaternion(0.0)
        return Quaternion.from_euler(0.0, 0.0, float(heading_rad))

    def posed(point_m: Vec3, heading_rad: float | None) -> Any:
        return geometry.PoseStamped(header=header, pose=to_pose(point_m, facing(heading_rad)))

    if isinstance(command, Land):
        raise InputError("a landing is asked for by the land service")
    if isinstance(command, Velocity):
        header.frame_id = BODY_FRAME if command.follows_heading else WORLD_FRAME
        turn = to_vector(UP * command.yaw_rate_radps)
        twist = geometry.Twist(linear=to_vector(command.velocity_mps), angular=turn)
        return {"command_velocity": geometry.TwistStamped(header=header, twist=twist)}
    if isinstance(command, Course):
        velocity_mps = facing(command.course_rad).to_world(Vec3(command.airspeed_mps, 0.0, 0.0))
        twist = geometry.Twist(linear=to_vector(velocity_mps))
        course = {"command_velocity": geometry.TwistStamped(header=header, twist=twist)}
        if command.height_m is None:
            return course
        return course | {"command_pose": posed(UP * command.height_m, None)}
    points_m = command.points_m if isinstance(command, Route) else command.positions_m
    headings: Any = [None] * len(points_m) if command.headings_rad is None else command.headings_rad
    poses = [
        posed(Vec3(*point), heading) for point, heading in zip(points_m, headings, strict=True)
    ]
    if isinstance(command, Route):
        if len(poses) == 1:
            return {"command_pose": poses[0]}
        return {"command_path": Path(header=header, poses=poses)}
    points = [
        MultiDOFJointTrajectoryPoint(
            transforms=[
                geometry.Transform(
                    translation=to_vector(vector(each.pose.position)),
                    rotation=each.pose.orientation,
                )
            ],
            time_from_start=to_stamp(time_s, Duration),
        )
        for each, time_s in zip(poses, command.times_s.tolist(), strict=True)
    ]
    trajectory = MultiDOFJointTrajectory(header=header, joint_names=[BODY_FRAME], points=points)
    return {"command_trajectory": trajectory}
