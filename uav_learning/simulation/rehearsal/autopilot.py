"""A stand-in for the modes and failsafes of PX4 and ArduPilot, flying the simulator's vehicle."""

import math
from typing import Any

from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.autopilots.arduplane_loop import BankSetpoint
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.law import Goal
from uav_learning.flight.bridge.mavros import (
    AttitudeSetpoint,
    Heartbeat,
    PositionSetpoint,
    Setpoint,
)
from uav_learning.maths import UP, ZERO, Quaternion, Vec3
from uav_learning.simulation.rehearsal.parameters import owners_parameters
from uav_learning.simulation.simulator import Simulator
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

LANDING_MPS = 0.7
DISARM_S = 2.0
ATTITUDE_GAIN_PER_S = 5.0
LOITER_RADIUS_S = 8.0  # of flight at cruise speed
# PX4's commander looks for lost setpoints at 10 Hz, and for a new kind of setpoint at 2 Hz.
LOSS_CHECK_S, KIND_CHECK_S = 0.1, 0.5
ARDUPLANE_TIMEOUT_S = 3.0
IDLE = RateSetpoint(ZERO, 0.0)


class StandInAutopilot:
    """It starts armed and in the air, in the pilot's position mode, with the sticks centred.

    Like the real ones it holds the last setpoint until its timeout, and refuses in silence.
    """

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.airframe = frame = simulator.task.airframe
        self.firmware = frame.firmware
        self.parameters = owners_parameters(frame)
        self.is_px4 = frame.autopilot == "px4"
        self.is_arduplane = self.firmware is ARDUPLANE
        self.pilot_mode = "POSCTL" if self.is_px4 else "CRUISE" if self.is_arduplane else "LOITER"
        self.mode = self._selected = self.pilot_mode
        self.is_armed, self.is_landed = True, False
        self.refused_modes: set[str] = set()
        self.has_global_position = self.has_transmitter = True
        self.has_estimator_failsafe = False  # one that leaves the mode as it is
        self.companion_s = math.inf  # when MAVROS's last heartbeat came
        self.stick_velocity_mps = ZERO
        self.estimate_offset_m, self.estimate_turn = ZERO, Quaternion()
        self.touchdown_mps: float | None = None
        self.target = IDLE  # its own controller's last command
        self._setpoint: Setpoint | None = None
        self._setpoint_s = self._touchdown_s = -math.inf
        self._kind_due_s = math.inf
        self._has_lost_companion = False
        self._anchor()

    @property
    def heartbeat(self) -> Heartbeat:
        is_in_failsafe = self.has_estimator_failsafe or self._has_lost_companion
        return Heartbeat(self.mode, self.is_armed, is_in_failsafe or self.mode != self._selected)

    @property
    def estimate(self) -> State:
        state = self.simulator.measured
        return state._replace(
            position_m=state.position_m + self.estimate_offset_m,
            attitude=self.estimate_turn @ state.attitude,
        )

    def select(self, mode: str) -> None:
        """From the transmitter, or over MAVLink."""
        lacks_setpoints = self.is_px4 and mode == self.firmware.offboard_mode and self._has_lapsed
        self._kind_due_s = min(self._kind_due_s, self.simulator.time_s)  # any command wakes it
        if self._can_fly(mode) and not lacks_setpoints:
            self._selected = mode
            self._enter(mode)

    def receive(self, setpoint: Setpoint) -> None:
        self._setpoint_s = now_s = self.simulator.time_s
        if self.mode != self.firmware.offboard_mode:
            return
        if self.is_px4 and isinstance(self._setpoint, RateSetpoint):
            if isinstance(setpoint, RateSetpoint):
                self._kind_due_s = math.inf
            elif now_s < self._kind_due_s:
                self._kind_due_s = min(self._kind_due_s, now_s + KIND_CHECK_S)
                return
        self._setpoint = setpoint

    def step(self) -> None:
        simulator, firmware = self.simulator, self.firmware
        if self.is_px4 and self._selected == firmware.offboard_mode:
            # It remembers the selection, and so returns to OFFBOARD when setpoints do.
            can_hold = self._can_fly(firmware.hold_mode)
            failsafe = firmware.hold_mode if can_hold else firmware.fallback_mode
            self._enter(failsafe if self._has_lapsed else self._selected)
        if not self.is_px4:
            self._watch_companion()
        speed_mps = simulator.truth.velocity_mps.norm()
        simulator.engaged = True  # in the simulator's terms, we are what flies it
        simulator.follow(self._command())
        simulator.step()
        if simulator.is_on_ground and not self.is_landed:
            self.is_landed = True
            self._touchdown_s, self.touchdown_mps = simulator.time_s, speed_mps
        if self.is_landed and simulator.time_s - self._touchdown_s > DISARM_S:
            self.is_armed = False

    @property
    def _has_lapsed(self) -> bool:
        if self.is_arduplane:
            return self.simulator.time_s - self._setpoint_s > ARDUPLANE_TIMEOUT_S
        timeout_s = self.parameters.get("COM_OF_LOSS_T" if self.is_px4 else "GUID_TIMEOUT", 1.0)
        late_s = LOSS_CHECK_S if self.is_px4 else 0.0
        return self.simulator.time_s - self._setpoint_s > timeout_s + late_s

    def _can_fly(self, mode: str) -> bool:
        lacking = {"AUTO.LOITER": not self.has_global_position, "POSCTL": not self.has_transmitter}
        return mode not in self.refused_modes and not lacking.get(mode)

    def _watch_companion(self) -> None:
        """ArduCopter's ground station failsafe. It leaves a pilot's mode alone."""
        value = self.parameters.get
        is_watching = value("FS_GCS_ENABLE") and value("MAV_GCS_SYSID") == value("MAV_SYSID")
        is_silent = self.simulator.time_s - self.companion_s > value("FS_GCS_TIMEOUT", math.inf)
        is_lost = bool(is_watching and is_silent)
        if is_lost and not self._has_lost_companion and self.mode != self.pilot_mode:
            self.select("BRAKE" if value("FS_GCS_ENABLE") == 7 else "LAND")
        self._has_lost_companion = is_lost

    def _enter(self, mode: str) -> None:
        if mode != self.mode:
            self.mode, self._setpoint = mode, None
            self._anchor()

    def _anchor(self) -> None:
        """A multirotor holds where it can stop; a fixed wing circles a point to its left."""
        state = self.simulator.measured
        offset_m = state.velocity_mps * 0.3
        if isinstance(self.airframe, FixedWing):
            offset_m = UP.cross(state.velocity_mps) * LOITER_RADIUS_S
        self._goal = Goal(state.position_m + offset_m, state.attitude.heading_rad())

    def _command(self) -> Any:
        setpoint, state = self._setpoint, self.simulator.measured
        if self.is_arduplane and isinstance(self.airframe, FixedWing):
            if isinstance(setpoint, BankSetpoint) and not self._has_lapsed:
                return setpoint
            return self.simulator.expert_setpoint(self._circling(self.airframe, state))
        if self.is_landed:
            self.target = IDLE
            return IDLE
        if setpoint and self._has_lapsed and not isinstance(setpoint, PositionSetpoint):
            # ArduCopter levels and keeps its height, and so drifts with the wind.
            here_m = state.position_m._replace(z=self._goal.position_m.z)
            level = Quaternion.from_euler(0.0, 0.0, self.estimate.attitude.heading_rad())
            held = self._fly_to(Goal(here_m, 0.0, state.velocity_mps.horizontal()))
            setpoint = AttitudeSetpoint(level, held.throttle)
        if isinstance(setpoint, RateSetpoint):
            self._anchor()
            return setpoint
        if isinstance(setpoint, AttitudeSetpoint):
            error = self.estimate.attitude.inverse() @ setpoint.attitude
            rates_radps = Vec3(*error[1:]) * math.copysign(2.0 * ATTITUDE_GAIN_PER_S, error.w)
            limits_radps = self.simulator.law.constants.max_rates_radps
            self.target = RateSetpoint(rates_radps.clipped(limits_radps), setpoint.throttle)
            return self.target
        if isinstance(self.airframe, FixedWing):
            return self._fly_to(self._circling(self.airframe, state))
        if isinstance(setpoint, PositionSetpoint):
            point_m = setpoint.position_m - self.estimate_offset_m
            heading_rad = setpoint.heading_rad - self.estimate_turn.heading_rad()
            velocity_mps, acceleration_mps2 = setpoint.motion or (ZERO, ZERO)
            return self._fly_to(Goal(point_m, heading_rad, velocity_mps, acceleration_mps2))
        velocity_mps = self.stick_velocity_mps if self.mode == self.pilot_mode else ZERO
        point_m = self._goal.position_m + velocity_mps * self.simulator.period_s
        if self.mode == self.firmware.fallback_mode:  # a landing holds a speed, and not a height
            point_m, velocity_mps = point_m._replace(z=state.position_m.z), UP * -LANDING_MPS
        self._goal = Goal(point_m, self._goal.heading_rad, velocity_mps)
        return self._fly_to(self._goal)

    def _circling(self, wing: FixedWing, state: State) -> Goal:
        centre_m, speed_mps = self._goal.position_m, wing.cruise_airspeed_mps
        east_m, north_m, _ = centre_m - state.position_m
        aside_rad = 2.0 * math.atan2(speed_mps * LOITER_RADIUS_S, math.hypot(east_m, north_m))
        return Goal(centre_m, math.atan2(north_m, east_m) - aside_rad, airspeed_mps=speed_mps)

    def _fly_to(self, goal: Goal) -> RateSetpoint:
        self.target = self.simulator.expert_setpoint(goal)
        return self.target
