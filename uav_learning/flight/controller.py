"""The policy node's decisions: when to answer, towards what goal, and with what wrench."""

import dataclasses
import math
from typing import Any

import numpy as np

from uav_learning.control.commands import (
    MAX_COORDINATE,
    Command,
    Course,
    Guidance,
    Route,
    Trajectory,
    check_suits,
    check_within,
    hold,
)
from uav_learning.control.law import CONTROL_PERIOD_S, Action, Goal
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError
from uav_learning.flight.policy import Policy
from uav_learning.maths import ZERO
from uav_learning.tasks.catalogue import blaming_user_code
from uav_learning.vehicles.rigid_body import State, Wrench

JITTER_S = CONTROL_PERIOD_S / 4
LONGEST_STEP_S = 0.25  # a longer silence is not integrated over
CLOCK_RESET_S = 1.0  # a stamp further back than this is a new clock, and not a late message


def is_valid(state: State) -> bool:
    """NaN fails too, as it is under no bound."""
    motion = (*state.velocity_mps, *state.rates_radps, state.airspeed_mps)
    size = math.hypot(*state.position_m) + math.hypot(*motion)
    return size < MAX_COORDINATE and abs(state.attitude.norm() - 1.0) < 0.01


class Controller:
    """Runs a policy on states that come at any rate. It starts in control.

    `mission` is followed from each moment that control begins. With none, the vehicle holds.
    """

    def __init__(
        self, policy: Policy, mission: Command | None = None, limits: Limits | None = None
    ) -> None:
        task = policy.make_task()
        self.policy, self.law, self._task_kind = policy, task.law, type(task)
        self.limits = limits or policy.flight_limits()
        self._state: State | None = None
        if mission is not None:
            check_suits(mission, self.law)
            check_within(mission, self.law, self.limits, None)
        self.engaged = True
        self.refusal = ""  # why the mission could not be flown from where control began
        self.failure = ""  # why the last state got no answer, if the task's own code is to blame
        self.goal: Goal | None = None
        self.action: Action = ()
        self._mission = self._command = mission
        self._guidance: Guidance | None = None
        self._guided_s = 0.0
        self._memory = self.law.first_memory(State(ZERO))
        self._last_s = self._due_s = -math.inf

    @property
    def is_landing(self) -> bool:
        """Whether a landing has passed its gate, so that an autopilot can do the rest."""
        route = self._command
        if not (self.engaged and self.law.landing_gate_m and isinstance(route, Route)):
            return False
        return self.goal is not None and self.goal.position_m == route.points_m[-1]

    @property
    def route_m(self) -> Any:
        """The points of the command in force."""
        command = self._command
        if isinstance(command, Trajectory):
            return command.positions_m
        return command.points_m if isinstance(command, Route) else ()

    def set_engaged(self, engaged: bool) -> None:
        """Either change forgets the goal, so control always begins from where the vehicle is."""
        if engaged != self.engaged:
            self.engaged, self._memory = engaged, self.law.unheeded(self._memory)
            self._command, self._guidance, self.goal = self._mission, None, None

    def command(self, command: Command) -> None:
        """Follow this from the next state on, or raise `InputError` and carry on as before."""
        if not self.engaged:
            raise InputError("the policy is not in control; send the goal after engaging")
        check_suits(command, self.law)
        command = self._merged(command)
        check_within(command, self.law, self.limits, self._state)
        self._command, self._guidance = command, None

    def update(self, time_s: float, state: State) -> Wrench | None:
        """The answer to a state; None if it is invalid, out of order or too soon, or on `failure`.

        Silence is safe: the supervisor hands back.
        """
        if not (is_valid(state) and math.isfinite(time_s)):
            return None
        dt_s = self._take_turn(time_s)
        if dt_s is None:
            return None
        law, memory, self._state = self.law, self._memory, state
        self.goal = self._next_goal(state, min(dt_s, LONGEST_STEP_S))
        if not 0.0 < dt_s <= LONGEST_STEP_S:  # the last measurement is no use to the filters
            memory, dt_s = law.first_memory(state)._replace(integral=memory.integral), 0.0
        goal = law.within_reach(self.goal, state)
        try:
            with blaming_user_code(self._task_kind), np.errstate(all="ignore"):
                step = law.step(memory, state, goal, dt_s, self.policy.decide)
        except InputError as error:
            self.failure = str(error)
            return None
        self._memory = step.memory if self.engaged else law.unheeded(step.memory)
        self.action = step.action
        is_sound = math.isfinite(sum(step.observation) + sum(step.action))
        self.failure = "" if is_sound else "the task's observe gave NaN or infinity"
        return step.wrench if is_sound else None

    def _take_turn(self, time_s: float) -> float | None:
        """The time since the last answer, if one is due."""
        dt_s = time_s - self._last_s
        if abs(dt_s) > CLOCK_RESET_S:
            dt_s, self._due_s = 0.0, time_s - JITTER_S
        if time_s < self._due_s:
            return None
        # Keeping to a schedule averages one answer a period, whatever the input's rate.
        self._due_s = max(self._due_s + CONTROL_PERIOD_S, time_s + CONTROL_PERIOD_S / 2)
        self._last_s = time_s
        return dt_s

    def _next_goal(self, state: State, dt_s: float) -> Goal:
        if not self.engaged:
            return self.law.holding(state)
        self._guided_s += dt_s
        if self._guidance is None:
            if self._mission and self._command is self._mission:
                try:
                    check_within(self._mission, self.law, self.limits, state)
                except InputError as error:
                    self._command, self.refusal = None, str(error)
            begin = self._command.guidance if self._command else hold
            self._guidance, self._guided_s = begin(self.law, state), 0.0
        return self._guidance(state, self._guided_s)

    def _merged(self, new: Command) -> Command:
        """A fixed wing on a course takes its height from the last pose, whichever came first."""
        old = self._command
        if isinstance(old, Course) and isinstance(new, Route) and len(new.points_m) == 1:
            return dataclasses.replace(old, height_m=new.points_m[0].z)
        if not isinstance(new, Course) or new.height_m is not None:
            return new
        if isinstance(old, Route) and len(old.points_m) == 1:
            return dataclasses.replace(new, height_m=old.points_m[0].z)
        if isinstance(old, Course) and old.height_m is not None:
            return dataclasses.replace(new, height_m=old.height_m)
        return dataclasses.replace(new, height_m=self.goal.position_m.z if self.goal else None)
