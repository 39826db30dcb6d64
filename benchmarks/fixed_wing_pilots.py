"""A fixed wing's safety pilot: it takes off, and has the autopilot fly a mission of its own."""

import math
import struct
import time
from collections.abc import Sequence
from typing import Any, ClassVar

from safety_pilot import METRES_PER_UNIT, ArduCopterPilot, Px4Pilot, SafetyPilot, mavlink, wait_for

from uav_learning.maths import ZERO, Vec3


class PlanePilot(SafetyPilot):
    set_up: ClassVar[dict[str, float]]  # what docs/fixed-wings.md tells an owner to change
    modes: ClassVar[dict[str, tuple[int, ...]]]
    has_home_item: bool
    airborne_m: float  # nearly as high as its take-off goes

    def select(self, mode: str) -> None:
        def has_changed() -> bool:
            self._command(mavlink.MAV_CMD_DO_SET_MODE, 1, *self.modes[mode])
            time.sleep(0.5)
            return self._custom_mode == self.modes[mode]

        wait_for(mode, has_changed)

    def take_off(self, height_m: float) -> None:
        def has_armed() -> bool:
            self._command(mavlink.MAV_CMD_DO_SET_MODE, 1, *self.modes["take-off"])
            self._command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
            time.sleep(1.0)
            return self.is_armed

        wait_for("arming", has_armed)
        wait_for("take-off", lambda: self.truth[-1].position_m.z > height_m)

    def place(self, point_m: Vec3) -> tuple[int, int, float]:
        """Latitude, longitude and height, for a point east, north and up from where it started."""
        assert self.origin
        latitude, longitude, _ = self.origin
        shrink = math.cos(math.radians(latitude * 1e-7))
        north, east = point_m.y / METRES_PER_UNIT, point_m.x / METRES_PER_UNIT / shrink
        return round(latitude + north), round(longitude + east), point_m.z

    def plan(self, points_m: Sequence[Vec3]) -> dict[str, Any]:
        """As QGroundControl saves a mission."""
        home, *places = (
            [n * 1e-7, e * 1e-7, up] for n, e, up in map(self.place, [ZERO, *points_m])
        )
        item = {"type": "SimpleItem", "command": 16, "frame": 3}
        items = [item | {"params": [0, 0, 0, None, *place]} for place in places]
        return {"mission": {"vehicleType": 1, "plannedHomePosition": home, "items": items}}

    def upload(self, points_m: Sequence[Vec3]) -> None:
        self._mission = [*map(self.place, [ZERO] * self.has_home_item), *map(self.place, points_m)]
        self._answer = None
        self._send("mission_count", self._link.target_system, 1, len(self._mission))
        wait_for("the mission's acknowledgement", lambda: self._answer is not None, 15.0)
        if self._answer != mavlink.MAV_MISSION_ACCEPTED:
            raise RuntimeError(f"the mission was refused, with result {self._answer}")

    def _hear(self, kind: str, message: Any) -> None:
        super()._hear(kind, message)
        if kind == "HEARTBEAT" and message.get_srcComponent() == 1:
            mode = message.custom_mode
            self._custom_mode = (mode >> 16 & 0xFF, mode >> 24) if mode >> 16 else (mode,)
        elif kind == "MISSION_ACK" and message.target_system == self._link.source_system:
            self._answer = message.type
        elif kind in ("MISSION_REQUEST", "MISSION_REQUEST_INT"):
            frame, command = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, mavlink.MAV_CMD_NAV_WAYPOINT
            heading = (self._link.target_system, 1, message.seq, frame, command, 0, 1, 0, 0, 0)
            yaw = 0.0 if self.has_home_item else math.nan
            self._send("mission_item_int", *heading, yaw, *self._mission[message.seq])


class ArduPlanePilot(PlanePilot, ArduCopterPilot):
    """SCHED_LOOP_RATE takes a reboot, so the command that starts SITL must set it."""

    set_up: ClassVar = {"TKOFF_ALT": 60}
    modes: ClassVar = {"take-off": (13,), "hold": (12,), "mission": (10,)}
    has_home_item, airborne_m = True, 55.0

    def _move_sticks(self) -> None:
        pulses_us = 1500, 1500, 1000, 1500, 1000, 1000, 1000, 1000
        self._radio.sendto(struct.pack("<8H", *pulses_us), self._receiver)


class Px4PlanePilot(PlanePilot, Px4Pilot):
    set_up: ClassVar = {
        "COM_OF_LOSS_T": 0.2,
        "COM_OBL_RC_ACT": 5,
        "FW_ACRO_YAW_EN": 1,
        "MIS_TKO_LAND_REQ": 0,  # so that a mission need not land
    }
    modes: ClassVar = {"take-off": (4, 2), "hold": (4, 3), "mission": (4, 4)}
    has_home_item, airborne_m = False, 29.0
