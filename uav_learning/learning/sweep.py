"""Training a grid of policies into one folder, and their table."""

import contextlib
import csv
import dataclasses
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba

from uav_learning.errors import InputError
from uav_learning.files.text import check_writable
from uav_learning.flight.policy import Policy, load_policy
from uav_learning.learning.sweep_file import Cell
from uav_learning.learning.workers import on_cluster, on_local_cores

POLICIES = "policies"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclasses.dataclass(frozen=True)
class Score:
    """The columns that follow a run's place in the grid. A run that broke has only a `problem`."""

    passed: bool | None = None
    episodes: int | None = None
    success_rate: float | None = None
    crashes: int | None = None
    mean_return: float | None = None
    error_median_m: float | None = None
    error_p95_m: float | None = None
    env_steps: int | None = None
    policy: str | None = None  # its file, from the sweep's folder
    problem: str | None = None

    @staticmethod
    def of(policy: Policy, path: Path) -> "Score":
        held_out, training = policy.held_out, policy.training
        if held_out is None or training is None:
            raise InputError(f"{path}: has lost its results; delete it to train it again")
        return Score(
            policy.passed,
            held_out.episodes,
            held_out.success_rate,
            held_out.crashes,
            held_out.mean_return,
            held_out.error_m.median,
            held_out.error_m.p95,
            training.env_steps,
            f"{POLICIES}/{path.name}",
        )


@dataclasses.dataclass(frozen=True)
class Row:
    place: dict[str, Any]
    score: Score
    is_reused: bool

    @property
    def columns(self) -> dict[str, Any]:
        return self.place | vars(self.score)


def run_sweep(
    cells: Sequence[Cell],
    folder: Path,
    scheduler: str | None = None,
    on_progress: Callable[[int], object] = lambda runs: None,
) -> list[Row]:
    """Train each cell whose policy is not in the folder yet, saving each as it finishes."""
    paths = [folder / POLICIES / cell.recipe.file_name for cell in cells]
    scores = {path: Score.of(load_policy(path), path) for path in paths if path.exists()}
    missing = {
        check_writable(path): cell.recipe.run
        for path, cell in zip(paths, cells, strict=True)
        if path not in scores
    }
    (folder / POLICIES).mkdir(parents=True, exist_ok=True)
    on_progress(len(scores))
    if missing:
        targets, calls = list(missing), list(missing.values())
        if scheduler is None:
            outcomes = on_local_cores(calls, numba.config.NUMBA_NUM_THREADS)
        else:
            outcomes = on_cluster(calls, scheduler)
        with contextlib.closing(outcomes):
            for index, outcome in outcomes:
                scores[targets[index]] = _keep(outcome, targets[index])
                on_progress(1)
    return [
        Row(cell.place, scores[path], path not in missing)
        for path, cell in zip(paths, cells, strict=True)
    ]


def _keep(outcome: Policy | BaseException, path: Path) -> Score:
    if isinstance(outcome, BaseException):
        kind = "" if isinstance(outcome, InputError) else f"{type(outcome).__name__}: "
        return Score(problem=f"{kind}{outcome}")
    outcome.save(path, overwrite=True)  # another sweep can only have saved the same policy here
    return Score.of(outcome, path)


def format_table(rows: Sequence[Row]) -> str:
    """CSV, in which no name can pass for a spreadsheet's formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0].columns)
    writer.writerows(map(_cell, row.columns.values()) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return f"'{value}"
    return list(value) if isinstance(value, tuple) else value
