"""Finding a task by its name, or in a user's file."""

import dataclasses
import inspect
from pathlib import Path
from typing import Any

from uav_learning.control.law import ControlLaw, Profile
from uav_learning.control.limits import Limits, load_limits
from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.schema import checked
from uav_learning.files.text import PathLike
from uav_learning.tasks.contract import check_contract
from uav_learning.tasks.fw_cruise import FixedWingCruise
from uav_learning.tasks.fw_waypoint import FixedWingWaypoint
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.landing import Landing
from uav_learning.tasks.loading import LoadedFile, load_class, names_python
from uav_learning.tasks.task import Demands, Task
from uav_learning.tasks.trajectory import Trajectory
from uav_learning.tasks.user_code import blaming_user_code, name_of
from uav_learning.tasks.waypoint import Waypoint
from uav_learning.vehicles.airframe import Airframe, load_airframe

TASKS: dict[str, type[Task]] = {
    "hover": Hover,
    "waypoint": Waypoint,
    "landing": Landing,
    "trajectory": Trajectory,
    "fw-cruise": FixedWingCruise,
    "fw-waypoint": FixedWingWaypoint,
}


@dataclasses.dataclass(frozen=True)
class TaskSource:
    """A task's class, and how a policy file names it."""

    kind: type[Task]
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (LoadedFile.of(self.kind), self.kind, self.name)

    @property
    def is_built_in(self) -> bool:
        return self.kind in TASKS.values()

    def make(
        self,
        airframe: Airframe | PathLike | None = None,
        profile: str = "ideal",
        practice: bool = False,
        stored: tuple[ControlLaw, Demands] | None = None,
        limits: Limits | PathLike | None = None,
        duration_s: float | None = None,
    ) -> Task:
        """`stored` is a policy's law and demands, in place of those for a new one."""
        if inspect.isabstract(self.kind):
            missing = ", ".join(sorted(self.kind.__abstractmethods__))
            raise InputError(f"task {self.name}: needs the method {missing}")
        frame = load_airframe(airframe or self.kind.default_airframe)
        if frame.kind != self.kind.vehicle:
            raise InputError(
                f"task {self.name} is for a {self.kind.vehicle}, but {frame.name} is a {frame.kind}"
            )
        profile_name = checked("profile", Profile, profile)
        limits = load_limits(frame, limits)
        with blaming_user_code(self.kind):
            task = self.kind(frame, profile_name, practice)
            task.limits = limits
            if duration_s is not None:
                task.duration_s = duration_s
            if stored:
                task.law, task.demands = task.adapted(stored[0]), stored[1]
            if not self.is_built_in:
                with concerning(f"task {self.name}"):
                    check_contract(task)
        return task


def _unpickled(file: LoadedFile | None, kind: type[Task], name: str) -> TaskSource:
    return TaskSource(kind, name)


TaskLike = str | type[Task] | TaskSource


def find_task(task: TaskLike) -> TaskSource:
    """A built-in task's name, `FILE.py:CLASS`, or a class."""
    if isinstance(task, TaskSource):
        return task
    if isinstance(task, type):
        return _describe(task)
    if task in TASKS:
        return TaskSource(TASKS[task], task)
    if names_python(task):
        return TaskSource(load_class(task, Task, "task"), Path(task).name)
    raise unknown("task", task, TASKS)


def _describe(kind: type[Task]) -> TaskSource:
    for name, built_in in TASKS.items():
        if kind is built_in:
            return TaskSource(kind, name)
    return TaskSource(kind, name_of(kind))
