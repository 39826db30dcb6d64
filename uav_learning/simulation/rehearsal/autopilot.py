"""A stand-in for the modes and failsafes of PX4 and ArduCopter, flying the simulator's vehicle."""

import math

from uav_learning.autopilots.checks import suggested_parameters
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.law import Goal
from uav_learning.flight.bridge.mavros import (
    AttitudeSetpoint,
    Heartbeat,
    PositionSetpoint,
    Setpoint,
)
from uav_learning.maths import UP, ZERO, Quaternion, Vec3
from uav_learning.simulation.simulator import Simulator
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

LANDING_MPS = 0.7
DISARM_S = 2.0
ATTITUDE_GAIN_PER_S = 5.0
LOITER_RADIUS_S = 8.0  # of flight at cruise speed
IDLE = RateSetpoint(ZERO, 0.0)


class StandInAutopilot:
    """It starts armed and in the air, in the pilot's position mode, with the sticks centred.

    Like the real ones it holds the last setpoint until its timeout, and refuses in silence.
    """

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.airframe = frame = simulator.task.airframe
        self.dialect = frame.firmware
        self.parameters = suggested_parameters(frame)
        self.is_px4 = frame.autopilot == "px4"
        self.pilot_mode = "POSCTL" if self.is_px4 else "LOITER"
        self.mode = self._selected = self.pilot_mode
        self.is_armed, self.is_landed = True, False
        self.refused_modes: set[str] = set()
        self.stick_velocity_mps = ZERO
        self.estimate_offset_m, self.estimate_turn = ZERO, Quaternion()
        self.touchdown_mps: float | None = None
        self.target = IDLE  # its own controller's last command
        self._setpoint: Setpoint | None = None
        self._setpoint_s = self._touchdown_s = -math.inf
        self._anchor()

    @property
    def heartbeat(self) -> Heartbeat:
        return Heartbeat(self.mode, self.is_armed, self.mode != self._selected)

    @property
    def estimate(self) -> State:
        state = self.simulator.measured
        return state._replace(
            position_m=state.position_m + self.estimate_offset_m,
            attitude=self.estimate_turn @ state.attitude,
        )

    def select(self, mode: str) -> None:
        """From the transmitter, or over MAVLink."""
        lacks_setpoints = self.is_px4 and mode == self.dialect.offboard_mode and self._has_lapsed
        if mode not in self.refused_modes and not lacks_setpoints:
            self._selected = mode
            self._enter(mode)

    def receive(self, setpoint: Setpoint) -> None:
        self._setpoint_s = self.simulator.time_s
        if self.mode == self.dialect.offboard_mode:
            self._setpoint = setpoint

    def step(self) -> None:
        simulator, dialect = self.simulator, self.dialect
        if self.is_px4 and self._selected == dialect.offboard_mode:
            # It remembers the selection, and so returns to OFFBOARD when setpoints do.
            can_hold = dialect.hold_mode not in self.refused_modes
            failsafe = dialect.hold_mode if can_hold else dialect.fallback_mode
            self._enter(failsafe if self._has_lapsed else self._selected)
        speed_mps = simulator.truth.velocity_mps.norm()
        simulator.engaged = True  # in the simulator's terms, we are what flies it
        simulator.follow(self._command())
        simulator.step()
        if simulator.is_on_ground and not self.is_landed:
            self.is_landed, self._touchdown_s, self.touchdown_mps = (
                True,
                simulator.time_s,
                speed_mps,
            )
        if self.is_landed and simulator.time_s - self._touchdown_s > DISARM_S:
            self.is_armed = False

    @property
    def _has_lapsed(self) -> bool:
        timeout_s = self.parameters.get("COM_OF_LOSS_T" if self.is_px4 else "GUID_TIMEOUT", 1.0)
        return self.simulator.time_s - self._setpoint_s > timeout_s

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

    def _command(self) -> RateSetpoint:
        setpoint, state = self._setpoint, self.simulator.measured
        if self.is_landed:
            self.target = IDLE
            return IDLE
        if setpoint and self._has_lapsed:  # ArduCopter keeps its height, but drifts
            here_m = state.position_m._replace(z=self._goal.position_m.z)
            return self._fly_to(
                Goal(here_m, self._goal.heading_rad, state.velocity_mps.horizontal())
            )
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
            return self._fly_to(
                Goal(point_m, setpoint.heading_rad - self.estimate_turn.heading_rad())
            )
        velocity_mps = self.stick_velocity_mps if self.mode == self.pilot_mode else ZERO
        if self.mode == self.dialect.fallback_mode:
            velocity_mps = UP * -LANDING_MPS
        point_m = self._goal.position_m + velocity_mps * self.simulator.period_s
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
