"""MAVROS's names, quality of service and setpoint messages."""

from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from mavros_msgs import msg, srv
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import BatteryState

from uav_learning.autopilots.arduplane_loop import BankSetpoint, angles_rad
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.geography import Home
from uav_learning.flight.bridge.mavros import AttitudeSetpoint, PositionSetpoint, Setpoint
from uav_learning.maths import UP, Quaternion
from uav_learning.nodes import messages

SENSOR = qos_profile_sensor_data
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)

ODOMETRY, TARGET = "local_position/odom", "setpoint_raw/target_attitude"
ATTITUDE_SETPOINT, POSITION_SETPOINT = "setpoint_raw/attitude", "setpoint_raw/local"

# Names are under one of these. The second is MAVROS 2.15's or later, started in the namespace
# that earlier releases needed.
ROOTS = ("mavros", "mavros/mavros")
PUBLISHED = {
    "state": (msg.State, LATCHED),
    "extended_state": (msg.ExtendedState, LATCHED),
    "estimator_status": (msg.EstimatorStatus, LATCHED),
    "battery": (BatteryState, SENSOR),
    "timesync_status": (msg.TimesyncStatus, SENSOR),
    "vfr_hud": (msg.VfrHud, QoSProfile(depth=10)),
    ODOMETRY: (Odometry, SENSOR),
    TARGET: (msg.AttitudeTarget, SENSOR),
}
HOME = "home_position/home"
# The tests' own build of mavros_msgs lacks this one, as it needs geographic_msgs.
HomePosition = getattr(msg, "HomePosition", None)
SUBSCRIBED = {ATTITUDE_SETPOINT: msg.AttitudeTarget, POSITION_SETPOINT: msg.PositionTarget}
SERVICES = {
    "set_mode": srv.SetMode,
    "set_message_interval": srv.MessageInterval,
    "cmd/command": srv.CommandLong,
}

# MAVLink's numbers.
IGNORE_RATES, IGNORE_ATTITUDE = 7, 128
ROLL_AND_PITCH = 132  # to ArduPlane. With any other mask it would take the yaw for the rudder
LOCAL_FRAME = 1
ONLY_POSITION_AND_YAW, WITH_MOTION = 0b1001_1111_1000, 0b1000_0000_0000
ON_GROUND, IN_AIR, LANDING = 1, 2, 4
STANDBY, ACTIVE, CRITICAL = 3, 4, 5  # MAV_STATE; everything past CRITICAL is worse
REQUEST_MESSAGE = 512


def to_message(setpoint: Setpoint, stamp: Time) -> tuple[str, Any]:
    """The topic and the message. MAVROS takes the ROS frames, and converts them itself."""
    if isinstance(setpoint, PositionSetpoint):
        message = msg.PositionTarget(coordinate_frame=LOCAL_FRAME, type_mask=ONLY_POSITION_AND_YAW)
        message.position = messages.to_vector(setpoint.position_m, Point)
        message.header.stamp, message.yaw = stamp, setpoint.heading_rad
        if setpoint.motion:
            message.type_mask = WITH_MOTION
            message.velocity, message.acceleration_or_force = map(
                messages.to_vector, setpoint.motion
            )
        return POSITION_SETPOINT, message
    message = msg.AttitudeTarget()
    message.header.stamp, message.thrust = stamp, float(setpoint.throttle)
    if isinstance(setpoint, AttitudeSetpoint):
        message.type_mask, attitude = IGNORE_RATES, setpoint.attitude
    elif isinstance(setpoint, BankSetpoint):
        message.type_mask, attitude = ROLL_AND_PITCH, Quaternion.from_euler(*setpoint.angles_rad)
    else:
        message.type_mask, attitude = IGNORE_ATTITUDE, Quaternion()
        message.body_rate = messages.to_vector(setpoint.rates_radps)
    message.orientation = messages.to_quaternion(attitude)
    return ATTITUDE_SETPOINT, message


def setpoint(message: Any) -> Setpoint:
    if isinstance(message, msg.PositionTarget):
        motion = messages.vector(message.velocity), messages.vector(message.acceleration_or_force)
        given = motion if message.type_mask == WITH_MOTION else None
        return PositionSetpoint(messages.vector(message.position), message.yaw, given)
    if message.type_mask == ROLL_AND_PITCH:
        up = messages.quaternion(message.orientation).to_body(UP)
        return BankSetpoint(angles_rad(up), message.thrust)
    if message.type_mask & IGNORE_ATTITUDE:
        return rate_setpoint(message)
    return AttitudeSetpoint(messages.quaternion(message.orientation), message.thrust)


def home(message: Any) -> Home:
    return Home(message.geo.latitude, message.geo.longitude, messages.vector(message.position))


def rate_setpoint(message: Any) -> RateSetpoint:
    return RateSetpoint(messages.vector(message.body_rate), message.thrust)
