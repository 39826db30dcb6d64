"""A vehicle to fly without hardware: an episode of a task, with a ground, that never ends."""

import dataclasses
import math
from typing import Any

import numpy as np

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.flight.commands import Command, Course, Route, Trajectory, hold
from uav_learning.maths import ZERO, Draws, Quaternion
from uav_learning.simulation.episode import NO_ACTION, Episode, Snapshot
from uav_learning.simulation.plants import FlightPlant, IdealPlant
from uav_learning.tasks import fw_waypoint
from uav_learning.tasks.catalogue import blaming_user_code
from uav_learning.tasks.fixed_wing import FixedWingTask
from uav_learning.tasks.task import CONTROL_PERIOD_S, Ending, Goal, Memory, Task
from uav_learning.vehicles.envelope import Conditions, Envelope
from uav_learning.vehicles.rigid_body import State, Wrench

MISSION_SAMPLE_S = 0.1


@dataclasses.dataclass(frozen=True)
class Verdict:
    """How the task's own mission went, by the rules that training uses."""

    termination_reason: str
    succeeded: bool
    seconds: float
    error_m: float  # RMS over the second half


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
    ) -> None:
        """`envelope` and `conditions` are for the `flight` profile, which otherwise draws them."""
        self.task, self.period_s = task, period_s
        self.time_s = 0.0
        self.engaged = True
        self._rng = Draws.seeded(seed)
        body, self._plan = task.start(self._rng)
        self._plant: Any
        if task.profile == "flight":
            self._plant = FlightPlant(task.airframe, period_s, envelope)
            self._state = self._plant.start(body, self._rng, conditions)
        else:
            self._plant = IdealPlant(task.airframe, period_s)
            self._state = self._plant.start(body, self._rng)
        self._referee = Episode(task)
        self.begin_mission()
        self._holding, self._memory = hold(task, self.measured), Memory(ZERO)
        self._demand = self._plant.translate(self._state, task.wrench(NO_ACTION))

    @property
    def measured(self) -> State:
        return self._state.measured

    @property
    def truth(self) -> State:
        return self._state.judged

    @property
    def is_on_ground(self) -> bool:
        return self._state.body.position_m.z <= 0.0

    def set_engaged(self, engaged: bool) -> None:
        if engaged != self.engaged:
            self.engaged = engaged
            self._holding, self._memory = hold(self.task, self.measured), Memory(ZERO)

    def command(self, wrench: Wrench) -> None:
        """The vehicle follows this until the next one, if engaged."""
        if self.engaged:
            self._demand = self._plant.translate(self._state, wrench)

    def follow(self, setpoint: RateSetpoint) -> None:
        """As `command`, for the `flight` profile's rate loop."""
        self._demand = setpoint

    def expert_wrench(self, goal: Goal) -> Wrench:
        """Call it once a step, as it keeps an error integral."""
        task, state = self.task, self.measured
        self._memory = task.remember(self._memory, state, goal, self.period_s)
        action = np.clip(task.expert(state, goal, self._memory), -1.0, 1.0)
        return task.wrench(tuple(action.tolist()))

    def place(self, body: State) -> None:
        """Start a `flight` profile's vehicle again from here."""
        self._state = self._plant.start(body, self._rng, self._state.conditions)

    def alter(self, **conditions: Any) -> None:
        """Change some of a `flight` profile's `Conditions` in mid-air."""
        self._state = self._state._replace(conditions=self._state.conditions._replace(**conditions))

    def begin_mission(self) -> None:
        """Start the mission's clock, and its judging, from now."""
        self._mission_began_s = self.time_s
        self.verdict: Verdict | None = None
        self._errors_m: list[float] = []
        self._judged = Snapshot(self._state, self._plan, Memory(ZERO))

    def step(self) -> None:
        if not self.engaged:
            self._demand = self._plant.translate(self._state, self._holding_wrench())
        self._state = self._plant.follow(self._state, self._demand, self._rng)
        self.time_s += self.period_s
        while (
            not self.verdict and self._judged.steps + 1 <= self._mission_s / CONTROL_PERIOD_S + 1e-6
        ):
            self._judge()
        body = self._state.body
        if body.position_m.z < 0.0:
            level = Quaternion.from_euler(0.0, 0.0, body.attitude.heading_rad())
            self._state = self._state._replace(
                body=State(body.position_m.horizontal(), ZERO, level)
            )

    def mission(self) -> Command:
        """The episode's present goal as a command; for a moving goal, all the rest of its way."""
        task, plan, state = self.task, self._judged.plan, self.measured
        if isinstance(plan, fw_waypoint.Route):
            return Route(plan.ahead_m)
        now = task.goal(plan, state, self._mission_s)
        if isinstance(task, FixedWingTask):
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

    def _holding_wrench(self) -> Wrench:
        if self.verdict and self.verdict.termination_reason in ("landed", "ground_contact"):
            return Wrench(0.0, ZERO)
        return self.expert_wrench(self._holding(self.measured, 0.0))

    def _judge(self) -> None:
        with blaming_user_code(type(self.task)):
            self._judged, outcome = self._referee.judge(self._judged, self._state, NO_ACTION)
        self._errors_m.append(outcome.error_m)
        if outcome.ending == Ending.FLYING:
            return
        late_m = self._errors_m[len(self._errors_m) // 2 :]
        rms_m = math.hypot(*late_m) / math.sqrt(len(late_m))
        self.verdict = Verdict(
            outcome.ending.reason, bool(outcome.succeeded), self._mission_s, rms_m
        )
        if outcome.ending in (Ending.LANDED, Ending.GROUND_CONTACT):
            self.set_engaged(False)
