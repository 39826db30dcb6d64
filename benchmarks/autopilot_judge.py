"""Our policies against an autopilot's own position controller, on its simulator, through MAVROS."""

import argparse
import math
import statistics
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rclpy
from flying import launching, require_isolation, running
from mavros_msgs.msg import PositionTarget, TimesyncStatus
from mavros_msgs.srv import SetMode
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from real_flights import HEIGHT_M, MEASURED_S, SETTLE_S, Flight, report, set_up, started
from std_srvs.srv import SetBool
from tables import markdown

from uav_learning.control.commands import Trajectory
from uav_learning.flight.bridge.mavros import PositionSetpoint
from uav_learning.maths import Vec3
from uav_learning.nodes import mavros_messages as mavros
from uav_learning.nodes import messages
from uav_learning.tasks.trajectory import AMPLITUDES_M, FREQUENCIES_HZ

Array = NDArray[np.float64]

OWN = "autopilot"
FADE_S, NOTICE_S = 4.0, 1.0
DURATION_S = SETTLE_S + MEASURED_S + FADE_S
SETPOINT_PERIOD_S = 0.02
MAX_TRIES = 3
LEAST_PACE = 0.985  # of real time


class Autopilot(NamedTuple):
    mavros_launch: str
    mode: str  # in which it follows setpoints
    parameters: dict[str, float]  # what its controller needs for the curve


AUTOPILOTS = {
    "px4": Autopilot("px4.launch", "OFFBOARD", {}),
    "ardupilot": Autopilot(
        "apm.launch",
        "GUIDED",
        {
            "WPNAV_ACCEL": 900,
            "WPNAV_ACCEL_Z": 500,
            "PSC_JERK_XY": 20,
            "PSC_JERK_Z": 30,
            "ANGLE_MAX": 4500,
        },
    ),
}


class Curve(NamedTuple):
    """The `trajectory` task's Lissajous at half its amplitude, faded in and out."""

    start_m: Vec3
    began_s: float  # time of day, as are the methods' times

    def positions_m(self, times_s: Array) -> Array:
        elapsed_s = times_s[:, None] - self.began_s
        x = np.clip(np.minimum(elapsed_s, DURATION_S - elapsed_s) / FADE_S, 0.0, 1.0)
        swings = np.sin(math.tau * np.array(FREQUENCIES_HZ) * elapsed_s)
        fade = x**3 * (10.0 - 15.0 * x + 6.0 * x**2)
        return np.array(self.start_m) + fade * swings * np.array(AMPLITUDES_M * 0.5)

    def motion(self, times_s: Array) -> tuple[Array, Array, Array]:
        step_s = 1 / 64  # a time of day can hold this exactly
        before, now, after = (self.positions_m(times_s + k * step_s) for k in (-1, 0, 1))
        return now, (after - before) / (2 * step_s), (after - 2 * now + before) / step_s**2

    def error_m(self, track: list[tuple[float, ...]]) -> float:
        """RMS, about its mean: the estimate's origin is not the truth's."""
        rows = np.array(track)
        rows = rows[abs(rows[:, 0] - self.began_s - SETTLE_S - MEASURED_S / 2) < MEASURED_S / 2]
        return math.sqrt(np.var(rows[:, 1:] - self.positions_m(rows[:, 0]), axis=0).sum())


class Contest:
    """Flies the same curve with each pilot, on one vehicle that stays in the air."""

    def __init__(self, flight: Flight, autopilot: Autopilot) -> None:
        self._flight, self._autopilot = flight, autopilot
        self._estimates: list[tuple[float, ...]] = []
        self._clocks_s: list[tuple[float, float]] = []  # ours, and the autopilot's
        self._heading_rad = 0.0
        self._setpoints = flight.create_publisher(
            PositionTarget, f"mavros/{mavros.POSITION_SETPOINT}", mavros.SENSOR
        )
        flight.create_subscription(
            Odometry, f"mavros/{mavros.ODOMETRY}", self._on_odometry, mavros.SENSOR
        )
        flight.create_subscription(
            TimesyncStatus, "mavros/timesync_status", self._on_timesync, mavros.SENSOR
        )

    def _on_timesync(self, message: TimesyncStatus) -> None:
        self._clocks_s.append(
            (messages.seconds(message.header.stamp), message.remote_timestamp_ns / 1e9)
        )

    def _pace(self, began_s: float) -> float:
        """The share of real time that the simulator has kept."""
        first, *_, last = (pair for pair in self._clocks_s if pair[0] > began_s)
        return (last[1] - first[1]) / (last[0] - first[0])

    def _on_odometry(self, message: Odometry) -> None:
        state = messages.state(message)
        self._estimates.append((messages.seconds(message.header.stamp), *state.position_m))
        self._heading_rad = state.attitude.heading_rad()

    def launching(self, policy: Path) -> Any:
        self._flight.status.clear()
        log = self._flight.folder / "launch.txt"
        return launching(log, "fly_mavros.launch.py", policy=policy, log_folder=log.parent)

    def fly(self, name: str, policy: Path | None) -> float:
        """The error against the truth, for a policy or else for the autopilot's controller.

        A flight in which the simulator fell behind is reported, and flown again.
        """
        for _ in range(MAX_TRIES):
            curve = self._fly_policy(policy) if policy else self._fly_autopilot()
            flown = self._flight.pilot.since(curve.began_s)
            truth = [(each.time_s, *each.position_m) for each in flown]
            error_m, estimated_m = curve.error_m(truth), curve.error_m(self._estimates)
            pace = self._pace(curve.began_s)
            report(name, error_m=error_m, against_estimate_m=estimated_m, pace=pace)
            where = self._flight.folder / f"{name}-{curve.began_s:.0f}.npz"
            np.savez(where, truth=truth, estimates=self._estimates, began_s=curve.began_s)
            self._estimates = self._estimates[-1:]
            if pace >= LEAST_PACE:
                return error_m
        raise SystemExit("the simulator does not keep real time; stop other programs")

    def _curve_from_here(self) -> Curve:
        self._flight.spin(0.3)
        return Curve(Vec3(*self._estimates[-1][1:]), float(math.ceil(time.time() + NOTICE_S)))

    def _fly_autopilot(self) -> Curve:
        flight, mode, curve = self._flight, self._autopilot.mode, self._curve_from_here()
        heading_rad = self._heading_rad

        def send() -> None:
            # A setpoint is held for a period, so it is the one for the middle of that.
            motion = curve.motion(np.array([time.time() + SETPOINT_PERIOD_S / 2]))
            position_m, velocity_mps, acceleration_mps2 = (Vec3(*rows[0]) for rows in motion)
            setpoint = PositionSetpoint(position_m, heading_rad, (velocity_mps, acceleration_mps2))
            self._setpoints.publish(mavros.to_message(setpoint, messages.to_stamp(time.time()))[1])

        timer = flight.create_timer(SETPOINT_PERIOD_S, send)
        flight.spin(0.3)
        flight.call(SetMode, "mavros/set_mode", custom_mode=mode)
        flight.need(mode, lambda: flight.pilot.mode == mode, 3.0)
        if flight.spin(curve.began_s + DURATION_S - time.time(), lambda: flight.pilot.mode != mode):
            raise RuntimeError(f"the autopilot left {mode} for {flight.pilot.mode}")
        flight.pilot.take_over()
        flight.need("a hold", lambda: flight.pilot.mode != mode, 3.0)
        flight.destroy_timer(timer)
        return curve

    def _fly_policy(self, policy: Path) -> Curve:
        """A stall on a busy machine ends in a hand-back. That is reported, and flown again."""
        flight = self._flight
        with self.launching(policy):
            for _ in range(MAX_TRIES):
                flight.engage()
                curve, times_s = self._curve_from_here(), np.arange(0.0, DURATION_S + 0.1, 0.125)
                trajectory = Trajectory(times_s, *curve.motion(curve.began_s + times_s))
                flight.send(trajectory, curve.began_s)
                try:
                    flight.stay_engaged(curve.began_s + DURATION_S - time.time())
                except RuntimeError:
                    report(policy.stem, handed_back=flight.bridge["last_fault"])
                    flight.pilot.take_over()  # which ends any failsafe
                    continue
                flight.call(SetBool, "engage", data=False)
                return curve
        raise SystemExit(f"{policy} was handed back {MAX_TRIES} times")


def table(given: argparse.Namespace) -> str:
    require_isolation()
    rclpy.init(args=[])
    autopilot = AUTOPILOTS[given.autopilot]
    pilots: dict[str, Path | None] = {OWN: None, **{path.stem: path for path in given.policies}}
    errors_m: dict[str, list[float]] = {name: [] for name in pilots}
    with started(given, "") as flight:
        set_up(given, flight.pilot, **autopilot.parameters)
        contest, link = Contest(flight, autopilot), f"fcu_url:={flight.pilot.fcu_url}"
        command = "ros2", "launch", "mavros", autopilot.mavros_launch, link
        with running(flight.folder / "mavros.txt", *command):
            with contest.launching(given.policies[0]):  # the bridge sets up MAVROS and its streams
                flight.pilot.take_off(HEIGHT_M)
                flight.need("readiness", lambda: flight.bridge["message"] == "ready to engage")
            names = list(pilots)
            for _ in range(given.flights):
                for name in names:
                    errors_m[name].append(contest.fly(name, pilots[name]))
                names.append(names.pop(0))  # so that none always flies first
    means_m = {name: statistics.mean(each) for name, each in errors_m.items()}
    rows = (
        (
            name,
            f"{100 * means_m[name]:.1f}",
            ", ".join(f"{100 * error_m:.1f}" for error_m in errors_m[name]),
            f"{means_m[name] / means_m[OWN]:.2f}",
        )
        for name in pilots
    )
    return markdown(("Pilot", "Mean error, cm", "Each flight", "Over the autopilot's"), rows)
