"""The policy node's decisions: when to answer, towards what goal, and with what wrench."""

import dataclasses
import hashlib
import math
from typing import Any

from uav_learning.errors import InputError
from uav_learning.flight.commands import (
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
from uav_learning.flight.limits import Limits, load_limits
from uav_learning.flight.policy import Policy
from uav_learning.maths import ZERO
from uav_learning.tasks.landing import Landing
from uav_learning.tasks.multirotor import MultirotorTask, leashed
from uav_learning.tasks.task import CONTROL_PERIOD_S, Action, Goal, Memory, entries
from uav_learning.vehicles.rigid_body import State, Wrench

JITTER_S = CONTROL_PERIOD_S / 4
LONGEST_STEP_S = 0.25  # a longer silence is not integrated over
CLOCK_RESET_S = 1.0  # a stamp further back than this is a new clock, and not a late message


def is_valid(state: State) -> bool:
    """NaN fails too, as it is under no bound."""
    motion = (*state.velocity_mps, *state.rates_radps, state.airspeed_mps)
    size = math.hypot(*state.position_m) + math.hypot(*motion)
    return size < MAX_COORDINATE and abs(state.attitude.norm() - 1.0) < 0.01


def digest(policy: Policy) -> str:
    """Lets two nodes tell whether they loaded the same policy."""
    return hashlib.sha256(policy.weights.tobytes()).hexdigest()


class Controller:
    """Runs a policy on states that come at any rate. It starts in control.

    `mission` is followed from each moment that control begins. With none, the vehicle holds.
    """

    def __init__(
        self, policy: Policy, mission: Command | None = None, limits: Limits | None = None
    ) -> None:
        self.policy, self.task = policy, policy.make_task()
        self.limits = limits or load_limits(policy.airframe)
        self._state: State | None = None
        if mission is not None:
            check_suits(mission, self.task)
            check_within(mission, self.task, self.limits, None)
        self.engaged = True
        self.refusal = ""  # why the mission could not be flown from where control began
        self.goal: Goal | None = None
        self.action: Action = ()
        self._mission = self._command = mission
        self._guidance: Guidance | None = None
        self._guided_s = 0.0
        self._memory = Memory(ZERO)
        self._last_s = self._due_s = -math.inf

    @property
    def is_landing(self) -> bool:
        """Whether a landing has passed its gate, so that an autopilot can do the rest."""
        route = self._command
        if not (self.engaged and isinstance(self.task, Landing) and isinstance(route, Route)):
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
            self.engaged, self._memory = engaged, self._memory._replace(integral=ZERO)
            self._command, self._guidance, self.goal = self._mission, None, None

    def command(self, command: Command) -> None:
        """Follow this from the next state on, or raise `InputError` and carry on as before."""
        if not self.engaged:
            raise InputError("the policy is not in control; send the goal after engaging")
        check_suits(command, self.task)
        command = self._merged(command)
        check_within(command, self.task, self.limits, self._state)
        self._command, self._guidance = command, None

    def update(self, time_s: float, state: State) -> Wrench | None:
        """The answer to a state, or None if it is invalid, out of order or too soon."""
        if not (is_valid(state) and math.isfinite(time_s)):
            return None
        dt_s = self._take_turn(time_s)
        if dt_s is None:
            return None
        task, self._state = self.task, state
        self.goal = goal = self._next_goal(state, dt_s)
        if task.profile == "flight":
            memory = (
                self._memory if dt_s else self._memory._replace(velocity_mps=state.velocity_mps)
            )
            memory = task.remember(memory, state, goal, dt_s)
            self._memory = memory if self.engaged else memory._replace(integral=ZERO)
        if isinstance(task, MultirotorTask):
            goal = leashed(goal, state, task.reach_m)
        observation = entries(task.sense(state, goal, self._memory))
        self.action = tuple(self.policy([*observation.values()]).tolist())
        return task.wrench(self.action) if math.isfinite(sum(self.action)) else None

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
        return min(dt_s, LONGEST_STEP_S)

    def _next_goal(self, state: State, dt_s: float) -> Goal:
        if not self.engaged:
            return hold(self.task, state)(state, 0.0)
        self._guided_s += dt_s
        if self._guidance is None:
            if self._mission and self._command is self._mission:
                try:
                    check_within(self._mission, self.task, self.limits, state)
                except InputError as error:
                    self._command, self.refusal = None, str(error)
            begin = self._command.guidance if self._command else hold
            self._guidance, self._guided_s = begin(self.task, state), 0.0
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
