"""Training runs that end in files: a policy, and its report beside it."""

import dataclasses
import datetime
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from uav_learning.control.limits import Limits, load_limits
from uav_learning.errors import InputError
from uav_learning.files.schema import Seed, checked
from uav_learning.files.text import check_writable
from uav_learning.learning.search import Generation
from uav_learning.learning.training import TrainingResult, train
from uav_learning.report import verdict_text
from uav_learning.settings import Settings, load_settings
from uav_learning.tasks.catalogue import TASKS, TaskSource, find_task
from uav_learning.vehicles.airframe import Airframe, load_airframe


@dataclasses.dataclass(frozen=True)
class Run:
    job: "Job"
    result: TrainingResult

    @property
    def has_failed(self) -> bool:
        return self.job.profile == "flight" and not self.result.policy.passed

    @property
    def verdict(self) -> str:
        return "\n  ".join(verdict_text.lines(self.result.policy))


@dataclasses.dataclass(frozen=True, eq=False)
class Job:
    source: TaskSource
    airframe: Airframe
    profile: str
    seed: int
    settings: Settings
    out: Path
    overwrite: bool
    limits: Limits | None = None

    @property
    def report(self) -> Path:
        return self.out.with_suffix(".html")

    def run(self, on_generation: Callable[[Generation, int], object] | None = None) -> Run:
        result = train(
            self.source,
            self.airframe,
            self.profile,
            self.seed,
            self.settings,
            on_generation,
            limits=self.limits,
        )
        job = self._beside() if result.interrupted and self.out.exists() else self
        result.policy.save(job.out, job.overwrite)
        from uav_learning.report.page import write_report  # slow to load, so after the save

        write_report(result, job.report, job.overwrite)
        return Run(job, result)

    def _beside(self) -> "Job":
        """The job with files of its own: a search that was cut short replaces no policy."""
        names = (f"{self.out.stem}.interrupted-{n}{self.out.suffix}" for n in itertools.count(1))
        jobs = (dataclasses.replace(self, out=self.out.with_name(name)) for name in names)
        return next(job for job in jobs if not (job.out.exists() or job.report.exists()))


def plan_jobs(
    task: str,
    airframe: str | None,
    profile: str,
    seed: int,
    config: str | None,
    out: str | None,
    overwrite: bool = False,
    limits: str | None = None,
    **settings_overrides: Any,
) -> list[Job]:
    """Check every input and destination before anything is trained.

    For the task `all`, `out` is a folder, and the tasks are those that suit the airframe.
    """
    settings = dataclasses.replace(load_settings(config), **settings_overrides)
    frame = load_airframe(airframe) if airframe else None
    suited = [name for name, kind in TASKS.items() if not frame or kind.vehicle == frame.kind]
    sources = [find_task(name) for name in (suited if task == "all" else [task])]
    frames = [source.make(frame, profile).airframe for source in sources]
    seed = checked("seed", Seed, seed)
    if out and task != "all":
        paths = [Path(out).expanduser()]
    else:
        folder = Path(out).expanduser() if out else new_folder()
        paths = [folder / f"{source.name.rpartition(':')[2].lower()}.yaml" for source in sources]
    jobs = [
        Job(source, each, profile, seed, settings, path, overwrite, load_limits(each, limits))
        for source, each, path in zip(sources, frames, paths, strict=True)
    ]
    for job in jobs:
        if check_writable(job.out, overwrite) == check_writable(job.report, overwrite):
            raise InputError(f"{job.out}: that is the report's name; end the policy's in .yaml")
    return jobs


def new_folder() -> Path:
    stamp = datetime.datetime.now().strftime("%Y-%m-%d_%H%M%S")
    for attempt in itertools.count(1):
        folder = Path("runs", stamp if attempt == 1 else f"{stamp}_{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"{folder}: cannot be made: {error.strerror}") from None
        break
    return folder
