"""A sweep file, and the grid of trainings that it stands for."""

import dataclasses
import functools
import hashlib
import itertools
import json
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import uav_learning
from uav_learning.control.law import Profile
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import Seed, convert, load, to_document
from uav_learning.files.text import PathLike, read_text, write_file
from uav_learning.flight.policy import Policy
from uav_learning.settings import Settings
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.loading import sources_of
from uav_learning.vehicles.airframe import Airframe, load_airframe, shipped_airframes

MAX_RUNS = 10_000
TRAINING_CODE = (
    "maths",
    "tracing",
    "autopilots",
    "vehicles",
    "control",
    "tasks",
    "flight",
    "simulation",
    "engine",
    "analysis",
    "learning",
)


@dataclasses.dataclass(frozen=True)
class SweepFile:
    """The keys of the file. Each is a list, and every combination is trained."""

    tasks: tuple[str, ...]
    airframes: tuple[str, ...] | None = None
    profiles: tuple[Profile, ...] = ("flight",)
    seeds: tuple[Seed, ...] = (0,)
    settings: dict[str, tuple[Any, ...]] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Everything that decides a policy. It names no path, so any machine can run it."""

    task: str
    task_code: dict[str, str]  # a user's task file and the modules beside it, by path
    airframe: Airframe
    profile: str
    settings: Settings
    seed: int
    code_sha256: str

    @property
    def file_name(self) -> str:
        """It changes with any input, so a result is never taken for another's."""
        digest = hashlib.sha256(json.dumps(to_document(self)).encode()).hexdigest()
        return f"{self.task.rpartition(':')[2].lower()}-{digest[:16]}.yaml"

    def run(self) -> Policy:
        if self.code_sha256 != code_sha256():
            raise InputError("the worker has another version of uav_learning; install the same")
        with tempfile.TemporaryDirectory() as folder:
            task = str(Path(folder, self.task)) if self.task_code else self.task
            for name, text in self.task_code.items():
                write_file(Path(folder, name), text)
            try:
                result = uav_learning.train(
                    task, self.airframe, self.profile, self.seed, self.settings
                )
            except InputError as error:  # name the user's file, and not this copy of it
                raise InputError(str(error).replace(f"{folder}/", "")) from None
        if result.interrupted:
            raise InputError("the worker was interrupted")
        return dataclasses.replace(result.policy, source=None)  # a user's class cannot travel


@dataclasses.dataclass(frozen=True)
class Cell:
    """A training, and its place in the grid: each list's name, with the value taken from it."""

    place: dict[str, Any]
    recipe: Recipe


@functools.cache
def code_sha256() -> str:
    """A hash of the source that trains, which a version number would miss edits to."""
    package = Path(uav_learning.__file__).parent
    paths = [path for layer in TRAINING_CODE for path in sorted(package.glob(f"{layer}/*.py"))]
    return hashlib.sha256("".join(map(read_text, paths)).encode()).hexdigest()


def load_sweep(path: PathLike) -> list[Cell]:
    """Every training of the file, all checked before any is run."""
    sweep, folder = load(SweepFile, path), Path(path).expanduser().parent
    with concerning(path):
        lists = {name: values for name, values in vars(sweep).items() if isinstance(values, tuple)}
        lists |= {f"settings: {name}": values for name, values in sweep.settings.items()}
        _check_size(lists)
        with concerning("settings"):
            grid = _settings_grid(sweep.settings)
        with concerning("airframes"):
            frames = {name: _airframe(name, folder) for name in sweep.airframes or ()}
        _check_distinct("airframes", list(frames.values()))
        with concerning("tasks"):
            cells = [
                cell for task in sweep.tasks for cell in _cells(sweep, task, folder, frames, grid)
            ]
        if unused := frames.keys() - {cell.place["airframe"] for cell in cells}:
            raise InputError(f"airframes: none of the tasks is for {min(unused)}")
    return cells


def _cells(
    sweep: SweepFile, task: str, folder: Path, frames: dict[str, Airframe], grid: list[Settings]
) -> Iterator[Cell]:
    """One task on each airframe of its kind, or on its default if the file lists none."""
    located = str(folder / Path(task).expanduser()) if ".py" in task else task
    source = find_task(located)
    vehicle, default = source.kind.vehicle, source.kind.default_airframe
    frames = frames or {default: load_airframe(default)}
    suited = [name for name, frame in frames.items() if frame.kind == vehicle]
    if not suited:
        raise InputError(f"{task} is for a {vehicle}, and none of the airframes is one")
    for airframe, profile in itertools.product(suited, sweep.profiles):
        frame = source.make(frames[airframe], profile).airframe
        code = {} if source.is_built_in else sources_of(source.kind.__module__)
        for settings, seed in itertools.product(grid, sweep.seeds):
            chosen = {name: getattr(settings, name) for name in sweep.settings}
            yield Cell(
                {"task": task, "airframe": airframe, "profile": profile, **chosen, "seed": seed},
                Recipe(source.name, code, frame, profile, settings, seed, code_sha256()),
            )


def _check_size(lists: dict[str, tuple[Any, ...]]) -> None:
    runs = math.prod(map(len, lists.values()))
    if runs > MAX_RUNS:
        raise InputError(f"its {runs:,} combinations are over the limit of {MAX_RUNS:,}")
    for name, values in lists.items():
        if not values:
            raise InputError(f"{name}: is empty; give at least one value")
        _check_distinct(name, values)


def _check_distinct(name: str, values: Sequence[Any]) -> None:
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"{name}: has the same value twice")


def _settings_grid(lists: dict[str, tuple[Any, ...]]) -> list[Settings]:
    combinations = itertools.product(*lists.values())
    grid = [convert(Settings, dict(zip(lists, values, strict=True))) for values in combinations]
    _check_distinct(", ".join(lists), grid)
    return grid


def _airframe(name: str, folder: Path) -> Airframe:
    path = folder / Path(name).expanduser()
    is_file = name not in shipped_airframes() and (path.suffix or path.exists())
    return load_airframe(path if is_file else name)
