"""A vehicle to fly without hardware: an episode of a task, with a ground, that never ends."""

import dataclasses
import math
from typing import Any

import numpy as np

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.commands import Command, Course, Route, Trajectory
from uav_learning.control.law import CONTROL_PERIOD_S, NO_ACTION, Goal
from uav_learning.control.limits import Limits
from uav_learning.maths import UP, ZERO, Draws, Quaternion, Vec3
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.simulation.plants import plant_for
from uav_learning.tasks import fw_cruise, fw_waypoint
from uav_learning.tasks.task import Ending, Task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.vehicles.envelope import Conditions, Envelope, Range
from uav_learning.vehicles.rigid_body import State, Wrench

MISSION_SAMPLE_S = 0.1
TOUCH_DOWN_MPS = 0.5
START_CLEARANCE_M = 1.0  # from the fence; the bridge engages no nearer to the floor


@dataclasses.dataclass(frozen=True)
class MissionResult:
    """How the task's own mission went, by the rules that training uses."""

    termination_reason: str  # an ending, or `handed_back`
    succeeded: bool
    seconds: float
    error_m: float  # RMS over the second half

    def __str__(self) -> str:
        return (
            f"{'succeeded' if self.succeeded else 'FAILED'}: {self.termination_reason} at "
            f"{self.seconds:.1f} s, {self.error_m:.3f} m RMS error in the second half"
        )


def steady_conditions(
    envelope: Envelope, wind_mps: float, gust_mps: float, delay_s: float
) -> tuple[Envelope, Conditions]:
    """For a `Simulator`: the nominal vehicle, with a fixed delay, in a wind from the west."""
    return (
        dataclasses.replace(envelope, delay_s=Range(delay_s, delay_s), gust_mps=gust_mps),
        Conditions(wind_mps=Vec3(wind_mps, 0.0, 0.0), delay_s=delay_s),
    )


class Simulator:
    """It starts as a Gymnasium environment reset with `seed` does.

    While disengaged, the task's expert holds the vehicle, as an autopilot would.
    """

    def __init__(
        self,
        task: Task,
        seed: int = 0,
        period_s: float = CONTROL_PERIOD_S,
        envelope: Envelope | None = None,
        conditions: Conditions | None = None,
        is_calm: bool = False,
    ) -> None:
        """`envelope` and `conditions` are for the `flight` profile, which otherwise draws them.

        If `is_calm`, a multirotor starts level and at rest, and not upset as its task has it;
        in the middle of the fence, if its task's start is not well inside that.
        """
        self.task, self.period_s = task, period_s
        self.time_s = 0.0
        self.engaged, self.is_touching_down = True, False
        self._rng = Draws.seeded(seed)
        body, self._plan = task.start(self._rng)
        if is_calm and task.vehicle == "multirotor":
            body = _at_rest(body, task.limits)
        self._plant = plant_for(task, envelope, period_s)
        self._state = self._plant.start(body, self._rng, conditions)
        # The expert reads no observation, so it cannot be upset by a task's own.
        self.law = dataclasses.replace(task.law, observe=None)
        self._referee = Episode(task)
        self.begin_mission()
        self._hold_here()
        self.command(self.law.wrench(NO_ACTION))

    @property
    def measured(self) -> State:
        return self._state.measured

    @property
    def truth(self) -> State:
        return self._state.judged

    @property
    def is_on_ground(self) -> bool:
        return self._state.body.position_m.z <= 0.0

    @property
    def has_landed(self) -> bool:
        """By its task's rules."""
        return bool(self.result and self.result.termination_reason in ("landed", "ground_contact"))

    def touch_down(self) -> None:
        """Take control, and descend to the ground as an autopilot would."""
        self.set_engaged(False)
        self.is_touching_down = True

    def set_engaged(self, engaged: bool) -> None:
        if engaged != self.engaged:
            self.engaged, self.is_touching_down = engaged, False
            self._hold_here()
        if not engaged:
            self.abandon_mission()

    def command(self, wrench: Wrench) -> None:
        """The vehicle follows this until the next one, if engaged."""
        if self.engaged:
            self._setpoint = self.law.setpoint(wrench, self.measured)

    def follow(self, setpoint: RateSetpoint) -> None:
        """As `command`, for the `flight` profile's rate loop."""
        self._setpoint = setpoint

    def expert_setpoint(self, goal: Goal) -> Any:
        """Call it once a step, as it keeps an error integral."""
        step = self.law.step(self._memory, self.measured, goal, self.period_s, self.task.expert)
        self._memory: Any = step.memory
        return step.setpoint

    def place(self, body: State) -> None:
        """Start a `flight` profile's vehicle again from here."""
        self._state = self._plant.start(body, self._rng, self._state.conditions)

    def alter(self, **conditions: Any) -> None:
        """Change some of a `flight` profile's `Conditions` in mid-air."""
        self._state = self._state._replace(conditions=self._state.conditions._replace(**conditions))

    def begin_mission(self) -> None:
        """Start the mission's clock, and its judging, from now."""
        self._mission_began_s = self.time_s
        self.result: MissionResult | None = None
        self._errors_m: list[float] = []
        self._judged = Snapshot(self._state, self._plan, None)

    def abandon_mission(self) -> None:
        """Whatever the vehicle does from now on is not the policy's doing."""
        if not self.result:
            self._conclude("handed_back", succeeded=False)

    def step(self) -> None:
        if not self.engaged:
            self._setpoint = self._holding_setpoint()
        self._state = self._plant.follow(self._state, self._setpoint, self._rng)
        self.time_s += self.period_s
        while (
            not self.result and self._judged.steps + 1 <= self._mission_s / CONTROL_PERIOD_S + 1e-6
        ):
            self._judge()
        body = self._state.body
        if body.position_m.z < 0.0:
            level = Quaternion.from_euler(0.0, 0.0, body.attitude.heading_rad())
            self._state = self._state._replace(
                body=State(body.position_m.horizontal(), ZERO, level, extra=body.extra)
            )

    def mission(self) -> Command:
        """The episode's present goal as a command; for a moving goal, all the rest of its way."""
        task, plan, state = self.task, self._judged.plan, self.measured
        if isinstance(plan, fw_waypoint.Legs):
            return Route(plan.ahead_m)
        if isinstance(plan, fw_waypoint.Track):
            return Route(plan.points_m)
        if isinstance(plan, fw_cruise.Commands):
            height_m, course_rad, airspeed_mps = plan.at(self._mission_s)
            return Course(course_rad, airspeed_mps, height_m)
        now = self._referee.goal(plan, state, self._mission_s)
        if task.vehicle == "fixed_wing":
            return Course(now.heading_rad, now.airspeed_mps, now.position_m.z)
        if not any(now.velocity_mps):
            return Route((now.position_m,), (now.heading_rad,))
        times_s = np.arange(0.0, task.duration_s + MISSION_SAMPLE_S / 2, MISSION_SAMPLE_S)
        goals = [task.goal(plan, state, self._mission_s + time_s) for time_s in times_s.tolist()]
        positions_m = np.array([goal.position_m for goal in goals])
        headings_rad = np.array([goal.heading_rad for goal in goals])
        return Trajectory(times_s, positions_m, headings_rad=headings_rad)

    @property
    def _mission_s(self) -> float:
        return self.time_s - self._mission_began_s

    def _hold_here(self) -> None:
        self._held = self.law.holding(self.measured)
        self._memory = self.law.first_memory(self.measured)

    def _holding_setpoint(self) -> Any:
        if self.has_landed or (self.is_touching_down and self.is_on_ground):
            return self.law.setpoint(Wrench(0.0, ZERO), self.measured)
        if self.is_touching_down:
            lower_m = self._held.position_m - UP * (TOUCH_DOWN_MPS * self.period_s)
            self._held = self._held._replace(position_m=lower_m)
        return self.expert_setpoint(self._held)

    def _judge(self) -> None:
        with blaming_user_code(type(self.task)):
            self._judged, moment = self._referee.advanced(self._judged, self._state, NO_ACTION)
            outcome = self._referee.judge(self._judged, moment)
        self._errors_m.append(outcome.error_m)
        if outcome.ending != Ending.FLYING:
            is_near = outcome.error_m <= self.law.near_m
            self._conclude(outcome.ending.reason, bool(outcome.succeeded and is_near))
        if outcome.ending in (Ending.LANDED, Ending.GROUND_CONTACT):
            self.set_engaged(False)

    def _conclude(self, reason: str, succeeded: bool) -> None:
        late_m = self._errors_m[len(self._errors_m) // 2 :] or [0.0]
        rms_m = math.hypot(*late_m) / math.sqrt(len(late_m))
        self.result = MissionResult(reason, succeeded, self._mission_s, rms_m)


def _at_rest(body: State, limits: Limits) -> State:
    if limits.outside(body.position_m, START_CLEARANCE_M):
        body = body._replace(position_m=UP * (limits.floor_m + limits.ceiling_m) / 2)
    level = Quaternion.from_euler(0.0, 0.0, body.attitude.heading_rad())
    return body._replace(velocity_mps=ZERO, attitude=level, rates_radps=ZERO)
