"""Finding a task by its name, or in a user's file."""

import contextlib
import dataclasses
import hashlib
import inspect
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path

from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.schema import checked
from uav_learning.files.text import PathLike, read_text
from uav_learning.tasks.contract import check_contract
from uav_learning.tasks.fw_cruise import FixedWingCruise
from uav_learning.tasks.fw_waypoint import FixedWingWaypoint
from uav_learning.tasks.hover import Hover
from uav_learning.tasks.landing import Landing
from uav_learning.tasks.task import Profile, Task
from uav_learning.tasks.trajectory import Trajectory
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

    @property
    def is_built_in(self) -> bool:
        return self.kind in TASKS.values()

    def make(
        self,
        airframe: Airframe | PathLike | None = None,
        profile: str = "ideal",
        practice: bool = False,
    ) -> Task:
        if inspect.isabstract(self.kind):
            missing = ", ".join(sorted(self.kind.__abstractmethods__))
            raise InputError(f"task {self.name}: needs the method {missing}")
        frame = load_airframe(airframe or self.kind.default_airframe)
        if frame.kind != self.kind.vehicle:
            raise InputError(
                f"task {self.name} is for a {self.kind.vehicle}, but {frame.name} is a {frame.kind}"
            )
        profile_name = checked("profile", Profile, profile)
        with blaming_user_code(self.kind):
            task = self.kind(frame, profile_name, practice)
            if not self.is_built_in:
                with concerning(f"task {self.name}"):
                    check_contract(task)
        return task


TaskLike = str | type[Task] | TaskSource


def find_task(task: TaskLike) -> TaskSource:
    """A built-in task's name, `FILE.py:CLASS`, or a class."""
    if isinstance(task, TaskSource):
        return task
    if isinstance(task, type):
        return _describe(task)
    if task in TASKS:
        return TaskSource(TASKS[task], task)
    path, _, class_name = task.rpartition(":")
    if path.endswith(".py"):
        return _load(Path(path), class_name)
    if task.endswith(".py"):
        raise InputError(f"{task}: name the class too, as in {task}:MyTask")
    raise unknown("task", task, TASKS)


@contextlib.contextmanager
def blaming_user_code(kind: type[Task] | Path) -> Iterator[None]:
    """Turn an exception from a user's task into a message that points at their line."""
    try:
        yield
    except Exception as error:
        if kind in TASKS.values() or isinstance(error, InputError):
            raise
        path = str(kind) if isinstance(kind, Path) else _file_of(kind)
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        place = f"{path}:{frames[-1].lineno}: `{frames[-1].line}`" if frames else path
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error


def _file_of(kind: type[Task]) -> str:
    return getattr(sys.modules[kind.__module__], "__file__", kind.__name__)


def _digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def _describe(kind: type[Task]) -> TaskSource:
    for name, built_in in TASKS.items():
        if kind is built_in:
            return TaskSource(kind, name)
    return TaskSource(kind, f"{Path(_file_of(kind)).name}:{kind.__name__}")


def _load(path: Path, class_name: str) -> TaskSource:
    with concerning(path):
        source = read_text(path)
    module = types.ModuleType(f"uav_learning_task_{_digest(source)[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with blaming_user_code(path):
        exec(compile(source, str(path), "exec"), vars(module))
    classes = {k: v for k, v in vars(module).items() if isinstance(v, type) and issubclass(v, Task)}
    if class_name not in classes:
        raise InputError(f"{path}: {unknown('task class', class_name, classes)}")
    return TaskSource(classes[class_name], f"{path.name}:{class_name}")
