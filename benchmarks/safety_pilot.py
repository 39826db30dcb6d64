"""A simulated autopilot's pilot: a transmitter, a ground station, and the simulator's truth.

It has MAVLink links of its own, so it goes on when MAVROS or our nodes are killed.
"""

import math
import os
import socket
import struct
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

os.environ["MAVLINK20"] = "1"  # ArduCopter's truth has its precise position in extension fields

from pymavlink import mavutil

from uav_learning.maths import ZERO, Quaternion, Vec3

mavlink = mavutil.mavlink
METRES_PER_UNIT = 6_371_000.0 * math.radians(1e-7)
STICKS_PERIOD_S = 0.05


class Truth(NamedTuple):
    time_s: float  # of day
    position_m: Vec3  # east, north and up from the start
    speed_mps: float
    tilt_deg: float


def wait_for(what: str, condition: Callable[[], object], seconds: float = 90.0) -> None:
    end_s = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end_s:
            raise TimeoutError(f"no {what} after {seconds:g} s")
        time.sleep(0.02)


class SafetyPilot:
    position_mode: str
    fcu_url: str

    def __init__(self, *urls: str) -> None:
        self.truth: list[Truth] = []
        self.parameters: dict[str, tuple[float, int]] = {}
        self.mode, self.is_armed = "", False
        self.throttle = 0.0
        self.origin: tuple[int, int, float] | None = None
        self._count = math.inf
        self._closing, self._sending = threading.Event(), threading.Lock()
        self._links = [mavutil.mavlink_connection(url, retries=30) for url in urls]
        self._link = self._links[0]
        self._threads = [threading.Thread(target=self._listen, args=(k,)) for k in self._links]
        self._threads.append(threading.Thread(target=self._transmit))
        for thread in self._threads:
            thread.daemon = True
            thread.start()
        wait_for("heartbeat", lambda: self.mode)

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()
        for link in self._links:
            link.close()

    def since(self, began_s: float) -> list[Truth]:
        return [each for each in self.truth[-5000:] if each.time_s >= began_s]

    def dump(self) -> str:
        """Every parameter, as Mission Planner saves them."""
        for _ in range(3):
            if len(self.parameters) < self._count:
                self._send("param_request_list", self._link.target_system, 1)
                time.sleep(6.0)
        values = sorted(self.parameters.items())
        return "".join(f"{name},{value:.8g}\n" for name, (value, _) in values)

    def set_parameters(self, values: dict[str, float]) -> None:
        target = self._link.target_system, 1
        for name, value in values.items():

            def is_set(name: str = name, value: float = value) -> bool:
                if name not in self.parameters:
                    self._send("param_request_read", *target, name.encode(), -1)
                else:
                    kind = self.parameters[name][1]
                    self._send(
                        "param_set", *target, name.encode(), self._encoded(value, kind), kind
                    )
                time.sleep(0.2)
                return math.isclose(self.parameters.get(name, (math.nan,))[0], value, abs_tol=1e-6)

            wait_for(name, is_set, 20.0)

    def take_off(self, height_m: float) -> None:
        def has_armed() -> bool:
            self.take_over()
            self._command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
            time.sleep(1.0)
            return self.is_armed and self.mode == self.position_mode

        wait_for("arming", has_armed)
        time.sleep(1.0)
        self.throttle = 0.85
        wait_for("take-off", lambda: self.truth[-1].position_m.z > height_m, 40.0)
        self.throttle = 0.5

    def land(self) -> None:
        self.take_over()
        self.throttle = 0.0
        wait_for("disarming", lambda: not self.is_armed)

    def take_over(self) -> None:
        raise NotImplementedError

    def _move_sticks(self) -> None:
        raise NotImplementedError

    def _encoded(self, value: float, kind: int) -> float:
        return value

    def _decoded(self, value: float, kind: int) -> float:
        return value

    def _send(self, name: str, *fields: Any) -> None:
        with self._sending:
            getattr(self._link.mav, f"{name}_send")(*fields)

    def _command(self, number: int, *values: float) -> None:
        unused = [0.0] * (7 - len(values))
        self._send("command_long", self._link.target_system, 1, number, 0, *values, *unused)

    def _transmit(self) -> None:
        while not self._closing.wait(STICKS_PERIOD_S):
            self._move_sticks()

    def _listen(self, link: Any) -> None:
        while not self._closing.is_set():
            if message := link.recv_match(blocking=True, timeout=0.2):
                self._hear(message.get_type(), message)

    def _hear(self, kind: str, message: Any) -> None:
        if kind == "HEARTBEAT" and message.get_srcComponent() == 1:
            self.is_armed = bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
            self.mode = self._mode_name(message)
        elif kind == "PARAM_VALUE" and not message.param_id.startswith("_"):
            value = self._decoded(message.param_value, message.param_type)
            self.parameters[message.param_id] = value, message.param_type
            self._count = message.param_count

    def _mode_name(self, heartbeat: Any) -> str:
        return str(mavutil.mode_string_v10(heartbeat))

    def _record(self, place: tuple[int, int, float], speed_mps: float, turn: Quaternion) -> None:
        self.origin = origin = self.origin or place
        north, east, up_m = (now - first for now, first in zip(place, origin, strict=True))
        east *= math.cos(math.radians(origin[0] * 1e-7))
        position_m = Vec3(east * METRES_PER_UNIT, north * METRES_PER_UNIT, up_m)
        self.truth.append(Truth(time.time(), position_m, speed_mps, math.degrees(turn.tilt_rad())))


class ArduCopterPilot(SafetyPilot):
    """SITL's usual ports, which each further instance has ten higher."""

    position_mode = "LOITER"

    def __init__(self, instance: int = 0) -> None:
        self.fcu_url = f"udp://127.0.0.1:{14550 + 10 * instance}@"
        self._receiver = "127.0.0.1", 5501 + 10 * instance
        self._radio = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._switch_us = 1000
        super().__init__(f"tcp:127.0.0.1:{5762 + 10 * instance}")
        self.set_parameters({"FLTMODE1": 5, "FLTMODE6": 5})  # both ends of the switch are LOITER
        self._command(
            mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_SIM_STATE, 20_000
        )

    def take_over(self) -> None:
        self._switch_us = 3000 - self._switch_us

    def _move_sticks(self) -> None:
        pulses_us = 1500, 1500, round(1000 + 1000 * self.throttle), 1500, self._switch_us
        self._radio.sendto(struct.pack("<8H", *pulses_us, 1000, 1000, 1000), self._receiver)

    def _hear(self, kind: str, message: Any) -> None:
        super()._hear(kind, message)
        if kind == "SIM_STATE" and message.lat_int:
            turn = Quaternion(message.q1, message.q2, message.q3, message.q4)
            speed_mps = math.hypot(message.vn, message.ve)
            self._record((message.lat_int, message.lon_int, message.alt), speed_mps, turn)


class Px4Pilot(SafetyPilot):
    """PX4 must stream HIL_STATE_QUATERNION to port 19410."""

    position_mode = "POSCTL"
    fcu_url = "udp://127.0.0.1:14540@127.0.0.1:14580"

    def __init__(self, instance: int = 0) -> None:
        self.is_motion_capture = False
        super().__init__(*(f"udpin:127.0.0.1:{port + instance}" for port in (14550, 19410)))

    def take_over(self) -> None:
        self._command(mavlink.MAV_CMD_DO_SET_MODE, 1, 3)

    def _move_sticks(self) -> None:
        self._send("manual_control", 1, 0, 0, round(1000 * self.throttle), 0, 0)

    def _encoded(self, value: float, kind: int) -> float:
        """PX4 carries an integer's own bytes in the float."""
        is_real = kind == mavlink.MAV_PARAM_TYPE_REAL32
        return value if is_real else struct.unpack("<f", struct.pack("<i", round(value)))[0]

    def _decoded(self, value: float, kind: int) -> float:
        is_real = kind == mavlink.MAV_PARAM_TYPE_REAL32
        return value if is_real else struct.unpack("<i", struct.pack("<f", value))[0]

    def _mode_name(self, heartbeat: Any) -> str:
        main, sub = heartbeat.custom_mode >> 16 & 0xFF, heartbeat.custom_mode >> 24
        names = {(3, 0): "POSCTL", (4, 3): "AUTO.LOITER", (4, 6): "AUTO.LAND", (6, 0): "OFFBOARD"}
        return names.get((main, sub), f"mode {main}.{sub}")

    def _hear(self, kind: str, message: Any) -> None:
        super()._hear(kind, message)
        if kind != "HIL_STATE_QUATERNION" or not message.lat:
            return
        speed_mps = math.hypot(message.vx, message.vy) / 100.0
        turn = Quaternion(*message.attitude_quaternion)
        self._record((message.lat, message.lon, message.alt / 1e3), speed_mps, turn)
        if self.is_motion_capture:
            east_m, north_m, up_m = self.truth[-1].position_m
            self._send("vision_position_estimate", 0, north_m, east_m, -up_m, *ZERO)
