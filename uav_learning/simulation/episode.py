"""One episode of a task, a step at a time."""

from typing import Any, NamedTuple

from uav_learning.maths import Draws, clip, where
from uav_learning.simulation.plants import FlightPlant, IdealPlant
from uav_learning.tasks.task import (
    CONTROL_PERIOD_S,
    Action,
    Ending,
    Goal,
    Memory,
    Moment,
    Task,
    entries,
    is_finish,
)
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.rigid_body import State

NO_ACTION: Action = (0.0, 0.0, 0.0, 0.0)


class Snapshot(NamedTuple):
    """All that an episode carries from one step to the next."""

    plant: Any
    plan: Any
    memory: Memory
    action: Action = NO_ACTION
    steps: float = 0.0
    stalled_s: float = 0.0


class Outcome(NamedTuple):
    reward: float = 0.0
    ending: Ending = Ending.FLYING
    succeeded: bool = False
    error_m: float = 0.0


class Episode:
    """A task joined to the plant of its profile. It holds no state of its own."""

    def __init__(self, task: Task, envelope: Envelope | None = None) -> None:
        self.task = task
        self.plant: Any = (
            FlightPlant(task.airframe, envelope=envelope)
            if task.profile == "flight"
            else IdealPlant(task.airframe)
        )

    def start(self, rng: Draws) -> Snapshot:
        body, plan = self.task.start(rng)
        plant = self.plant.start(body, rng)
        return Snapshot(plant, plan, Memory(plant.measured.velocity_mps))

    def view(self, now: Snapshot) -> tuple[State, Goal]:
        """What a controller is given: the measured state, and the goal."""
        measured = now.plant.measured
        return measured, self.task.goal(now.plan, measured, now.steps * CONTROL_PERIOD_S)

    def observe(self, now: Snapshot) -> tuple[float, ...]:
        return tuple(entries(self.task.sense(*self.view(now), now.memory)).values())

    def expert(self, now: Snapshot) -> Action:
        return self.task.expert(*self.view(now), now.memory)

    def step(self, now: Snapshot, action: Action, rng: Draws) -> tuple[Snapshot, Outcome]:
        task = self.task
        action = tuple(clip(value, -1.0, 1.0) for value in action)
        after, outcome = self.judge(
            now, self.plant.step(now.plant, task.wrench(action), rng), action
        )
        if task.profile == "flight":
            memory = task.remember(now.memory, *self.view(after), CONTROL_PERIOD_S)
            after = after._replace(memory=memory)
        return after, outcome

    def judge(self, before: Snapshot, plant: Any, action: Action) -> tuple[Snapshot, Outcome]:
        """Score the control period that took the vehicle from `before` to `plant`."""
        task, state, steps = self.task, plant.judged, before.steps + 1.0
        time_s = steps * CONTROL_PERIOD_S
        is_stalled = task.airframe.is_stalled(state, plant.conditions)
        stalled_s = where(is_stalled, before.stalled_s + CONTROL_PERIOD_S, 0.0)
        goal = task.goal(before.plan, state, time_s)
        moment = Moment(state, goal, before.plan, action, before.action, time_s, stalled_s)
        moment = moment._replace(plan=task.progress(moment))

        ending = task.ending(moment)
        finished = is_finish(ending)
        timed_out = (ending == Ending.FLYING) & (steps >= task.steps)
        outcome = Outcome(
            task.reward(moment) + where(finished, task.finishing_reward(moment), 0.0),
            where(timed_out, Ending.TIME_LIMIT, ending),
            finished | (timed_out & task.succeeded(moment)),
            task.error_m(moment),
        )
        outcome = where(state.is_finite(), outcome, Outcome(ending=Ending.DIVERGED))
        return Snapshot(plant, moment.plan, before.memory, action, steps, stalled_s), outcome
