"""Flying the calibration flight, through the autopilot's own position controller."""

import math
from collections.abc import Iterator

from uav_learning.autopilots.checks import parameter_problems
from uav_learning.autopilots.rules import Parameters, Rule
from uav_learning.control.limits import GOAL_MARGIN_M, LOOK_AHEAD_S, REFERENCE_SHARE
from uav_learning.flight import calibration
from uav_learning.flight.bridge.mavros import PositionSetpoint
from uav_learning.flight.bridge.program import Program
from uav_learning.flight.bridge.telemetry import Telemetry
from uav_learning.maths import ZERO, Quaternion
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.rigid_body import State

SWING_RADPS = 3.0  # the moves rock the vehicle at up to half of this, on purpose
SPEED_PER_REACH = 1.1  # m/s for each metre, of the widest move, with some to spare
LEAST_REACH_M = 0.5
HEADROOM_M = 1.2  # above and below, for bobbing
MAX_ERROR_M = 2.0


class _Untuned:
    """Holds the autopilot to its safety rules only, as the airframe file is still a guess."""

    def __init__(self, airframe: Airframe) -> None:
        self.firmware = airframe.firmware

    def parameter_rules(self, values: Parameters) -> Iterator[Rule]:
        return self.firmware.safety_rules(values)


class CalibrationProgram(Program):
    sends_rates = engages_by_switch = False

    def __init__(self, heard: Telemetry) -> None:
        super().__init__(heard)
        self._began_s, self._reach_m = math.inf, calibration.USUAL_REACH_M
        self._start = self._wanted = PositionSetpoint(ZERO, 0.0)
        self._stop: PositionSetpoint | None = None

    def parameter_problems(self, values: Parameters) -> list[str]:
        return parameter_problems(_Untuned(self.heard.airframe), values)

    def fixed_problems(self) -> Iterator[str]:
        yield from ()

    def problems(self, now_s: float) -> Iterator[str]:
        if not self.heard.supervisor.state:
            return
        here_m, limits = self._state.position_m, self.heard.supervisor.limits
        if not limits.floor_m + HEADROOM_M <= here_m.z <= limits.ceiling_m - HEADROOM_M:
            yield f"the moves need {HEADROOM_M:g} m above and below: move off the floor and ceiling"
        if self._room_m() < LEAST_REACH_M:
            yield "the limits leave the moves too little room: move off the wall, or widen them"

    def begin(self, now_s: float) -> str:
        self._start = self._wanted = self._here()
        self._began_s, self._reach_m = now_s, min(self._room_m(), calibration.USUAL_REACH_M)
        self._stop, self.is_finished = None, False
        return (
            f"engaged, calibrating for {calibration.DURATION_S:g} s "
            f"within {self._reach_m:.1f} m of here"
        )

    def fault(self, now_s: float) -> str | None:
        error_m = (self._wanted.position_m - self._state.position_m).norm()
        if error_m > MAX_ERROR_M:
            return f"the autopilot is {error_m:.1f} m off the moves: tune its position controller"
        return None

    def setpoint(self, now_s: float) -> PositionSetpoint:
        time_s, (start_m, heading_rad, _) = now_s - self._began_s, self._start
        offset = calibration.offset_at(time_s, self._reach_m)
        to_world = Quaternion.from_euler(0.0, 0.0, heading_rad).to_world
        self.is_finished = time_s >= calibration.DURATION_S
        self._wanted = PositionSetpoint(
            start_m + to_world(offset.position_m),
            heading_rad + offset.heading_rad,
            (to_world(offset.velocity_mps), to_world(offset.acceleration_mps2)),
        )
        self.heard.sample(now_s, goal_m=self._wanted.position_m)
        return self._wanted

    def parting_setpoint(self, now_s: float) -> PositionSetpoint:
        self._stop = self._stop or self._here()
        return self._stop

    @property
    def _state(self) -> State:
        assert self.heard.supervisor.state is not None
        return self.heard.supervisor.state

    def _here(self) -> PositionSetpoint:
        state = self._state
        return PositionSetpoint(state.position_m, state.attitude.heading_rad(), (ZERO, ZERO))

    def _room_m(self) -> float:
        """The widest reach that keeps inside the wall and the speed limit."""
        limits = self.heard.supervisor.limits
        wall_m = limits.fence_radius_m - self._state.position_m.horizontal().norm() - GOAL_MARGIN_M
        return min(
            wall_m / math.hypot(1.0, SPEED_PER_REACH * LOOK_AHEAD_S),
            REFERENCE_SHARE * limits.max_speed_mps / SPEED_PER_REACH,
        )
