"""The policy node's decisions: when to answer, towards what goal, and with what wrench."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.commands import (
    MAX_COORDINATE,
    MAX_TRAJECTORY_S,
    Command,
    Land,
    Route,
    Trajectory,
    Velocity,
)
from uav_learning.control.geography import GeoRoute, Home
from uav_learning.control.law import Action, ControlLaw, Goal
from uav_learning.control.laws import new_guidance
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError
from uav_learning.flight.policy import Policy
from uav_learning.flight.repeats import Repeats
from uav_learning.flight.schedule import Schedule
from uav_learning.maths import ZERO, Vec3
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.vehicles.rigid_body import State, Wrench

LONGEST_STEP_S = 0.25  # a longer silence is not integrated over
STALE_S, STALE_VELOCITY_S = 10.0, 2.0  # an older command, or landing pad, is refused
ENDING_S = 0.5  # a trajectory with less than this left may be sent again, for another lap
SKEW_S = 1.0  # how far a sender's clock may be ahead of the states'
NORM_TOLERANCE = 0.01  # of an attitude's quaternion


def is_valid(state: State) -> bool:
    """NaN fails too, as it is under no bound."""
    motion = (*state.velocity_mps, *state.rates_radps, state.airspeed_mps)
    size = math.hypot(*state.position_m) + math.hypot(*motion)
    return size < MAX_COORDINATE and abs(state.attitude.norm() - 1.0) < NORM_TOLERANCE


class Prepared(NamedTuple):
    """A command that has been checked, in the form that guidance follows."""

    command: Command
    form: Any
    limits: Limits


class Controller:
    """Runs a policy on states that come at any rate. It starts in control.

    `mission` is followed from each moment that control begins. With none, the vehicle holds.
    """

    goal: Goal | None
    in_force: Command | None

    def __init__(
        self,
        policy: Policy,
        mission: Command | GeoRoute | None = None,
        limits: Limits | None = None,
        home: Home | None = None,
    ) -> None:
        task = policy.make_task()
        self.policy, self._own_law, self._task_kind = policy, task.law, type(task)
        limits = limits or policy.flight_limits()
        self.law = self._law_under(limits)
        self.engaged = True
        self.refusal = ""  # why a state or the mission was not taken as it came
        self.failure = ""  # why the last state got no answer, if the task's own code is to blame
        self.action: Action = ()
        self._memory, self._schedule = self.law.first_memory(State(ZERO)), Schedule()
        self._repeats, self._running_s = Repeats(), 0.0  # unlike guidance's, this clock runs on
        self._start_afresh(limits)
        self._pad: tuple[Vec3, float] | None = None  # with its time, on the states' clock
        self._given, self._home = mission, home
        self._mission = self._prepared_mission()
        if isinstance(self._mission, InputError) and (home or not isinstance(mission, GeoRoute)):
            raise self._mission

    @property
    def limits(self) -> Limits:
        return self.guidance.limits

    @limits.setter
    def limits(self, limits: Limits) -> None:
        if limits != self.limits:
            self.law, self.guidance.limits = self._law_under(limits), limits
            self._review_mission()

    def set_home(self, home: Home) -> None:
        """A route that has begun stays where it was placed."""
        if home != self._home and isinstance(self._given, GeoRoute):
            self._home = home
            self._review_mission()

    @property
    def mission(self) -> Command | None:
        """In the odometry's frame; None if there is none that can be flown."""
        return self._mission.command if isinstance(self._mission, Prepared) else None

    @property
    def is_landing(self) -> bool:
        """Whether a landing has passed its gate, so that an autopilot can do the rest."""
        return self.engaged and self.guidance.is_landing

    @property
    def route_m(self) -> Any:
        """The points of the command in force."""
        command = self.in_force
        if isinstance(command, Trajectory):
            return command.positions_m
        return command.points_m if isinstance(command, Route) else ()

    def set_engaged(self, engaged: bool) -> None:
        """Either change forgets the goal, so control always begins from where the vehicle is."""
        if engaged != self.engaged:
            self.engaged, self._memory = engaged, self.law.unheeded(self._memory)
            self._start_afresh(self.limits)
            self._mission = self._mission or self._prepared_mission()
            if not (engaged and self.mission):  # a mission outranks streams that began before it
                self._repeats = Repeats()

    def prepare(self, command: Command) -> Prepared:
        """The slow half of `command`. It changes nothing, so it may run in another thread."""
        guidance, limits = self.guidance, self.limits
        return Prepared(command, guidance.prepare(command), limits)

    def command(self, command: Command | Prepared, stamp_s: float | None = None) -> None:
        """Follow this from the next state on, or raise `InputError` and carry on as before.

        A stamp is on the states' clock. A trajectory's times count from it, or else from now.
        """
        plain = command.command if isinstance(command, Prepared) else command
        is_repeat = self._repeats.is_repeat(plain, self._running_s, stamp_s, self._is_under_way)
        if not self.engaged:
            self._repeats.note(plain, self._running_s, stamp_s, is_taken=False)
            raise InputError("the policy is not in control; send the goal after engaging")
        if is_repeat and not self._awaits_start(plain):
            return
        if not isinstance(command, Prepared) or command.limits != self.limits:
            command = self.prepare(plain)
        self._follow(command, stamp_s)

    def set_pad(self, pad_m: Vec3, stamp_s: float | None = None) -> None:
        """Where `land` will go, or raise `InputError`. A landing that is under way moves to it."""
        landing = self.prepare(Land(pad_m))
        own_stamp_s = self._on_own_clock(landing.command, stamp_s)
        age_s = 0.0 if own_stamp_s is None else self._guided_s - own_stamp_s
        self._pad = pad_m, self._schedule.last_s - age_s
        if isinstance(self.in_force, Land):
            self.command(landing)

    def land(self) -> Vec3 | None:
        """Land at the pad, which it returns, or here if there is none; or raise `InputError`.

        An old pad may have moved, or be of an earlier flight, and the ground here may be no place
        to land. Neither is guessed at: the call is refused once, and the pad forgotten.
        """
        if isinstance(self.in_force, Land):
            return self.in_force.pad_m
        pad_m, seen_s = self._pad or (None, 0.0)
        if pad_m and self.engaged and not abs(self._schedule.last_s - seen_s) <= STALE_S:
            self._pad = None
            raise InputError(
                f"the last landing_pad is over {STALE_S:g} s old: send it again, "
                "or call land again to land here"
            )
        self.command(Land(pad_m))
        return pad_m

    def update(self, time_s: float, state: State) -> Wrench | None:
        """The answer to a state; None if it is invalid, out of order or too soon, or on `failure`.

        Silence is safe: the supervisor hands back.
        """
        if not (is_valid(state) and math.isfinite(time_s)):
            return None
        try:
            dt_s = self._schedule.take(time_s, self.limits.timeout_s)
        except InputError as error:
            self.refusal, dt_s = f"a state: {error}", None
        if dt_s is None:
            return None
        law, memory = self.law, self._memory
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
        self.action = step.action
        is_sound = math.isfinite(sum(step.observation) + sum(step.action))
        self._memory = step.memory if self.engaged and is_sound else law.unheeded(step.memory)
        source = "the controller or the task" if self.policy.controller else "the task's observe"
        self.failure = "" if is_sound else f"{source} gave NaN or infinity"
        return step.wrench if is_sound else None

    def _law_under(self, limits: Limits) -> ControlLaw:
        """As the bridge has it, so that the law remembers what the limits really let through."""
        return dataclasses.replace(self._own_law, constants=self.policy.under(limits).constants)

    def _start_afresh(self, limits: Limits) -> None:
        self.guidance, self._guided_s = new_guidance(self.law, limits), 0.0
        self.goal = self.in_force = None
        self._has_begun = False

    def _review_mission(self) -> None:
        """A long one takes time to check, so in flight that waits for the next hand-back."""
        self._mission = None if self._has_begun else self._prepared_mission()

    def _prepared_mission(self) -> Prepared | InputError | None:
        mission = self._given
        try:
            if isinstance(mission, GeoRoute):
                if not self._home:
                    raise InputError("the autopilot has not said where its home is")
                mission = mission.placed(self._home, self.policy.airframe.autopilot)
            return self.prepare(mission) if mission else None
        except InputError as error:
            return error

    def _on_own_clock(self, command: Command, stamp_s: float | None) -> float | None:
        """A command's stamp by the guidance's clock, if it is of use; refused if it is stale."""
        if stamp_s is None or not math.isfinite(age_s := self._schedule.last_s - stamp_s):
            return None
        if isinstance(command, Trajectory):
            ahead_s, most_s = MAX_TRAJECTORY_S, float(command.times_s[-1])
        else:
            ahead_s, most_s = SKEW_S, STALE_VELOCITY_S if isinstance(command, Velocity) else STALE_S
        if age_s < -ahead_s:  # by some other clock, such as the wall's in a simulation
            return None
        if age_s > most_s:
            raise InputError(
                f"it is stamped {age_s:,.1f} s ago, by odom's clock; "
                "stamp it with the present time, or with zero"
            )
        return self._guided_s - age_s

    def _follow(self, prepared: Prepared, stamp_s: float | None) -> None:
        command, now_s = prepared.command, self._guided_s
        own_stamp_s = self._on_own_clock(command, stamp_s)
        self.guidance.follow(prepared.form, now_s, own_stamp_s)
        self.in_force, self._zero_s = command, now_s if own_stamp_s is None else own_stamp_s
        self._repeats.note(command, self._running_s, stamp_s, is_taken=True)

    def _awaits_start(self, command: Command) -> bool:
        """Whether this is the trajectory in force, and a new stamp can still move its start."""
        is_in_force = isinstance(command, Trajectory) and command == self.in_force
        return is_in_force and self._zero_s > self._guided_s + SKEW_S

    @property
    def _is_under_way(self) -> bool:
        if isinstance(self.in_force, Trajectory):
            return bool(self._guided_s < self._zero_s + self.in_force.times_s[-1] - ENDING_S)
        return not self.guidance.is_finished

    def _next_goal(self, state: State, dt_s: float) -> Goal:
        self._running_s += dt_s
        if not self.engaged:
            return self.law.holding(state)
        if self._has_begun:
            self._guided_s += dt_s
        elif isinstance(self._mission, InputError):
            self.refusal = f"the route file: {self._mission}"
        elif self._mission and not self.in_force:
            self._follow(self._mission, None)
        self._has_begun = True
        return self.guidance.goal(state, self._guided_s)
