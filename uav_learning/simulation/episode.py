"""One episode of a task, a step at a time."""

import dataclasses
from typing import Any, NamedTuple

from uav_learning.control.law import CONTROL_PERIOD_S, NO_ACTION, Action, Decide, Goal, Step
from uav_learning.maths import Draws, where
from uav_learning.simulation.plants import plant_for
from uav_learning.tasks import motion
from uav_learning.tasks.task import Ending, Moment, Task, is_finish
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.rigid_body import State


class Snapshot(NamedTuple):
    """All that an episode carries from one step to the next."""

    plant: Any
    plan: Any
    memory: Any  # the law's, from before the present measurement
    action: Action = NO_ACTION
    steps: float = 0.0
    stalled_s: float = 0.0


class Outcome(NamedTuple):
    reward: float = 0.0
    ending: Ending = Ending.FLYING
    succeeded: bool = False
    error_m: float = 0.0


class Episode:
    """A task, its control law and the plant of its profile. It holds no state of its own."""

    def __init__(self, task: Task, envelope: Envelope | None = None) -> None:
        self.task = task
        # While an episode is traced, this `observe` is the one that follows every `if`.
        self.law = dataclasses.replace(task.law, observe=task.observe)
        self.plant = plant_for(task, envelope)
        self._missing_motion = task.missing_motion

    def start(self, rng: Draws) -> Snapshot:
        body, plan = self.task.start(rng)
        plant = self.plant.start(body, rng)
        return Snapshot(plant, plan, self.law.first_memory(plant.measured))

    def goal(self, plan: Any, state: State, time_s: float) -> Goal:
        return motion.completed(
            lambda at_s: self.task.goal(plan, state, at_s), time_s, self._missing_motion
        )

    def view(self, now: Snapshot) -> tuple[State, Goal]:
        """What a controller is given: the measured state, and the goal."""
        measured = now.plant.measured
        return measured, self.goal(now.plan, measured, now.steps * CONTROL_PERIOD_S)

    def control(self, now: Snapshot, decide: Decide) -> Step:
        dt_s = where(now.steps > 0.0, CONTROL_PERIOD_S, 0.0)
        return self.law.step(now.memory, *self.view(now), dt_s, decide)

    def observe(self, now: Snapshot) -> tuple[float, ...]:
        return self.control(now, lambda _: NO_ACTION).observation

    def step(self, now: Snapshot, decide: Decide, rng: Draws) -> tuple[Snapshot, Moment]:
        control = self.control(now, decide)
        plant = self.plant.follow(now.plant, control.setpoint, rng)
        return self.advanced(now._replace(memory=control.memory), plant, control.action)

    def advanced(self, before: Snapshot, plant: Any, action: Action) -> tuple[Snapshot, Moment]:
        """The episode after the control period that took the vehicle from `before` to `plant`."""
        state, steps = plant.judged, before.steps + 1.0
        time_s = steps * CONTROL_PERIOD_S
        is_stalled = self.task.airframe.is_stalled(state, plant.air)
        stalled_s = where(is_stalled, before.stalled_s + CONTROL_PERIOD_S, 0.0)
        goal = self.goal(before.plan, state, time_s)
        moment = Moment(state, goal, before.plan, action, before.action, time_s, stalled_s)
        plan = self.task.progress(moment)
        after = Snapshot(plant, plan, before.memory, action, steps, stalled_s)
        return after, moment._replace(plan=plan)

    def reward_terms(self, moment: Moment) -> dict[str, float]:
        task = self.task
        return (
            task.reward_terms(moment) if task.has_reward_terms else {"reward": task.reward(moment)}
        )

    def judge(self, after: Snapshot, moment: Moment) -> Outcome:
        task = self.task
        ending = task.ending(moment)
        finished = is_finish(ending)
        timed_out = (ending == Ending.FLYING) & (after.steps >= task.steps)
        outcome = Outcome(
            task.reward(moment) + where(finished, task.finishing_reward(moment), 0.0),
            where(timed_out, Ending.TIME_LIMIT, ending),
            finished | (timed_out & task.succeeded(moment)),
            self.law.error_m(moment.state, moment.goal),
        )
        return where(moment.state.is_finite(), outcome, Outcome(ending=Ending.DIVERGED))
