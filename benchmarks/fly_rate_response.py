"""Flies steps and chirps of body rate on a simulated PX4 or ArduCopter, and records the answer.

    python benchmarks/fly_rate_response.py ADDRESS OUT [--parameters FILE] [--amplitude RADPS]

ADDRESS is as pymavlink takes it, such as tcp:127.0.0.1:5760 or udpin:127.0.0.1:14540. The
simulator must be disarmed on the ground. Run both in a network namespace with only loopback.
This writes OUT.csv, with the simulator's true rates, and OUT.param, with every parameter that the
autopilot reported. test/test_rate_response.py holds the model to those in test/data/rate_responses.
"""

import argparse
import math
import statistics
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from flying import require_isolation
from pymavlink import mavutil

from uav_learning.autopilots.dump import read_dump

MAVLINK = mavutil.mavlink
PERIOD_S = 0.02
HEIGHT_M = 25.0
LEAD_IN_S = 1.0  # PX4 notices a new kind of setpoint only twice a second
CHIRP_S, CHIRP_HZ = 8.0, (0.4, 6.5)
STEPS = ((0.2, 0.0), (0.4, 1.0), (0.8, -1.0), (0.4, 1.0), (0.6, 0.0))  # seconds, and level
PATIENCE_S = 120.0
RATES_ONLY, POSITION_ONLY = 128, 0b1101_1111_1000


def steps() -> list[float]:
    return [level for seconds, level in STEPS for _ in range(round(seconds / PERIOD_S))]


def chirp() -> list[float]:
    """A cosine, so that the attitude swings about level; then silence, for the answer to end."""
    low_hz, high_hz = CHIRP_HZ
    times_s = [index * PERIOD_S for index in range(round(CHIRP_S / PERIOD_S))]
    turns = [time_s * (low_hz + (high_hz - low_hz) * time_s / CHIRP_S / 2) for time_s in times_s]
    return [math.cos(math.tau * turn) for turn in turns] + [0.0] * round(0.6 / PERIOD_S)


class Vehicle:
    def __init__(self, address: str) -> None:
        self.link = mavutil.mavlink_connection(address, retries=20)
        self.is_px4 = self.receive("HEARTBEAT").autopilot == MAVLINK.MAV_AUTOPILOT_PX4
        self.target = (self.link.target_system, 1)

    def receive(self, kind: str) -> Any:
        if message := self.link.recv_match(type=kind, blocking=True, timeout=20.0):
            return message
        raise SystemExit(f"no {kind} came")

    def command(self, number: int, *values: float) -> None:
        self.link.mav.command_long_send(*self.target, number, 0, *values, *[0] * (7 - len(values)))

    def parameters(self) -> dict[str, Any]:
        """Each one's PARAM_VALUE."""
        self.link.mav.param_request_list_send(*self.target)
        found: dict[str, Any] = {}
        while True:
            message = self.receive("PARAM_VALUE")
            if not message.param_id.startswith("_"):
                found[message.param_id] = message
            if message.param_index == message.param_count - 1:
                return found

    def set_parameter(self, known: Any, value: float) -> None:
        if self._is_bytewise(known):
            value = struct.unpack("<f", struct.pack("<i", int(value)))[0]
        self.link.mav.param_set_send(*self.target, known.param_id.encode(), value, known.param_type)
        while self.receive("PARAM_VALUE").param_id != known.param_id:
            pass

    def value(self, known: Any) -> float:
        if self._is_bytewise(known):  # the payload starts with it, and a float would lose -1
            header = 10 if known.get_msgbuf()[0] == MAVLINK.PROTOCOL_MARKER_V2 else 6
            return struct.unpack_from("<i", known.get_msgbuf(), header)[0]
        return known.param_value

    def _is_bytewise(self, known: Any) -> bool:
        return self.is_px4 and known.param_type == MAVLINK.MAV_PARAM_TYPE_INT32

    def start_streams(self) -> None:
        truth = ["ATTITUDE", "HIL_STATE_QUATERNION" if self.is_px4 else "SIM_STATE"]
        for name in (*truth, "ATTITUDE_TARGET", "LOCAL_POSITION_NED"):
            number = getattr(MAVLINK, f"MAVLINK_MSG_ID_{name}")
            period_s = PERIOD_S if name in truth else 0.1
            self.command(MAVLINK.MAV_CMD_SET_MESSAGE_INTERVAL, number, period_s * 1e6)
            self.receive("COMMAND_ACK")

    def truth(self) -> tuple[float, tuple[float, float, float]]:
        """The next sample of simulated time and true rates. It paces everything that is sent."""
        if self.is_px4:
            state = self.receive("HIL_STATE_QUATERNION")
            rates_radps = state.rollspeed, state.pitchspeed, state.yawspeed
        else:
            state = self.receive("SIM_STATE")
            rates_radps = state.xgyro, state.ygyro, state.zgyro
        # Neither message is stamped, so the time is that of ATTITUDE, which comes as often.
        return self.latest("ATTITUDE", "time_boot_ms") / 1e3, rates_radps

    def latest(self, kind: str, field: str) -> float:
        return getattr(self.link.messages.get(kind), field, 0.0)

    def hold(self, seconds: float) -> Iterator[None]:
        """The autopilot's own controller stops the vehicle, and brings it to height."""
        point_m = [self.latest("LOCAL_POSITION_NED", axis) for axis in "xy"] + [-HEIGHT_M]
        for _ in range(round(seconds / PERIOD_S)):
            self.truth()
            self.link.mav.set_position_target_local_ned_send(
                0, *self.target, MAVLINK.MAV_FRAME_LOCAL_NED, POSITION_ONLY, *point_m, *[0] * 8
            )
            yield

    def insist(self, what: str, ask: Callable[[], None], is_done: Callable[[], bool]) -> None:
        for _ in range(round(PATIENCE_S)):
            if is_done():
                return
            self.link.mav.heartbeat_send(
                MAVLINK.MAV_TYPE_GCS, MAVLINK.MAV_AUTOPILOT_INVALID, 0, 0, 0
            )
            ask()
            if self.is_px4:
                list(self.hold(1.0))
            else:  # a position would cancel the take-off
                for _ in range(round(1.0 / PERIOD_S)):
                    self.truth()
        raise SystemExit(f"it did not {what}: {self.link.messages.get('STATUSTEXT')}")

    def take_off(self) -> None:
        mode = (6, 0) if self.is_px4 else (4,)  # OFFBOARD or GUIDED

        def arm() -> None:
            self.command(MAVLINK.MAV_CMD_DO_SET_MODE, 1, *mode)
            self.command(MAVLINK.MAV_CMD_COMPONENT_ARM_DISARM, 1)

        def climb() -> None:
            arm()
            if not self.is_px4:
                self.command(MAVLINK.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, HEIGHT_M)

        self.insist("climb", climb, lambda: -self.latest("LOCAL_POSITION_NED", "z") > HEIGHT_M - 1)

    def hover_throttle(self) -> float:
        list(self.hold(4.0))
        return statistics.mean(self.latest("ATTITUDE_TARGET", "thrust") for _ in self.hold(4.0))

    def fly(self, axis: int, rates_radps: list[float], throttle: float) -> list[tuple[float, ...]]:
        """Rows of time, the rate sent then, and the true rate then, in forward-right-down axes."""
        list(self.hold(4.0))
        lead_in, rows = round(LEAD_IN_S / PERIOD_S), []
        for rate_radps in [0.0] * lead_in + rates_radps:
            time_s, true_radps = self.truth()
            sent = [rate_radps if each == axis else 0.0 for each in range(3)]
            self.link.mav.set_attitude_target_send(
                0, *self.target, RATES_ONLY, [1, 0, 0, 0], *sent, throttle
            )
            rows.append((time_s, rate_radps, true_radps[axis]))
        return [(time_s - rows[lead_in][0], *rest) for time_s, *rest in rows[lead_in:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("out")
    parser.add_argument("--parameters", help="a parameter file to set first")
    parser.add_argument("--amplitude", type=float, default=0.5, help="rad/s; default: %(default)s")
    arguments = parser.parse_args()

    require_isolation()
    vehicle = Vehicle(arguments.address)
    vehicle.start_streams()
    known = vehicle.parameters()
    for name, value in (read_dump(arguments.parameters) if arguments.parameters else {}).items():
        vehicle.set_parameter(known[name], value)
    dump = [f"{name},{vehicle.value(each):.7g}" for name, each in vehicle.parameters().items()]
    if not vehicle.is_px4:
        vehicle.set_parameter(known["GUID_OPTIONS"], 8)
    vehicle.take_off()
    throttle = vehicle.hover_throttle()

    lines = [f"# hover_throttle {throttle:.4f}", "axis,move,time_s,sent_radps,true_radps"]
    for axis, name in enumerate(("roll", "pitch", "yaw")):
        for move in (steps, chirp):
            rows = vehicle.fly(axis, [arguments.amplitude * level for level in move()], throttle)
            lines += [f"{name},{move.__name__},{t:.3f},{u:.3f},{y:.4f}" for t, u, y in rows]
    Path(f"{arguments.out}.csv").write_text("\n".join([*lines, ""]))
    Path(f"{arguments.out}.param").write_text("\n".join([*sorted(dump), ""]))


if __name__ == "__main__":
    main()
