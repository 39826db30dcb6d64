"""MAVROS's own parameters. Its defaults do not fly, and some releases drop its config files."""

import math
from collections.abc import Iterator

from uav_learning.autopilots.firmware import Firmware
from uav_learning.autopilots.rules import Parameters

# The MAVROS plugin that has each. The empty name is MAVROS's own node.
OWNERS = {
    "thrust_scaling": "setpoint_raw",
    "timesync_rate": "time",
    "heartbeat_rate": "sys",
    "command_ack_timeout": "cmd",
    "system_id": "",
    "target_system_id": "",
}
TIMESYNC_HZ = 10.0
COMPANION_HEARTBEAT_HZ = 10.0
ACK_TIMEOUT_S = 0.5


def setting_changes(firmware: Firmware, settings: Parameters) -> Iterator[tuple[str, float]]:
    # Any number is somebody's choice, and another program's thrust may depend on it.
    if math.isnan(settings.get("thrust_scaling", 1.0)):
        yield "thrust_scaling", 1.0
    if settings.get("timesync_rate", math.inf) < TIMESYNC_HZ:
        yield "timesync_rate", TIMESYNC_HZ
    is_rare = settings.get("heartbeat_rate", math.inf) < COMPANION_HEARTBEAT_HZ
    if firmware.watches_companion and is_rare:
        yield "heartbeat_rate", COMPANION_HEARTBEAT_HZ
    # One lost acknowledgement stops the polling of heartbeats for this long, 5 s by default.
    is_patient = settings.get("command_ack_timeout", 0.0) > ACK_TIMEOUT_S
    if not firmware.streams_heartbeat and is_patient:
        yield "command_ack_timeout", ACK_TIMEOUT_S


def setting_problems(firmware: Firmware, settings: Parameters) -> Iterator[str]:
    if (scaling := settings.get("thrust_scaling")) != 1.0:
        yield (
            f"MAVROS's thrust_scaling is {'unread' if scaling is None else scaling}, so it would "
            "drop or change every command: set it to 1.0 on MAVROS's setpoint_raw node"
        )
    own_id, vehicle_id = settings.get("system_id"), settings.get("target_system_id")
    if firmware.watches_companion and own_id != vehicle_id:
        yield (
            "MAVROS's system_id is not the vehicle's, so the autopilot would not notice this "
            "computer failing: leave system_id at its default"
        )
