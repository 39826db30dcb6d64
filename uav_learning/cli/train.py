"""`uav-learning train`."""

import argparse
from typing import TYPE_CHECKING, Any

from uav_learning.cli.common import (
    Answer,
    add_seed,
    add_task,
    describe,
    search_progress,
    verdict_data,
)

if TYPE_CHECKING:
    from uav_learning.report.runs import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task(parser, "flight", also="all, ")
    parser.add_argument(
        "--policy",
        choices=("linear", "neural"),
        help="neural adds a small network to the linear gains; default: linear",
    )
    parser.add_argument("--optimizer", choices=("cem", "ars"), help="default: cem")
    parser.add_argument(
        "--start", choices=("zero", "signs", "clone"), help="where the search starts"
    )
    parser.add_argument("--limits", help="a limits file to train and test under")
    add_seed(parser, default=0)
    parser.add_argument("--out", help="the policy file, or for all a folder; default: under runs/")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> Answer:
    from uav_learning.report.runs import plan_jobs

    given = vars(arguments)
    inputs = ("task", "airframe", "profile", "seed", "config", "out", "overwrite", "limits")
    overrides = {name: given[name] for name in ("policy", "optimizer", "start") if given[name]}
    runs = []
    for job in plan_jobs(*(given[name] for name in inputs), **overrides):
        with search_progress(job.source.name) as show:
            runs.append(job.run(show))
        if runs[-1].result.interrupted:
            break
    records = [_record(each) for each in runs]
    data = records[0]
    if arguments.task == "all":
        data = {key: sum(each[key] for each in records) for key in ("env_steps", "search_seconds")}
        data |= {
            "passed": all(each["passed"] for each in records),
            "reasons": [f"{each['task']}: {why}" for each in records for why in each["reasons"]],
            "held_out": {each["task"]: each["held_out"] for each in records},
            "runs": records,
        }
    return Answer(data, "\n\n".join(map(_text, runs)), any(each.has_failed for each in runs))


def _record(run: "Run") -> dict[str, Any]:
    job, result = run.job, run.result
    return {
        "task": job.source.name,
        "policy": str(job.out),
        "report": str(job.report),
        **verdict_data(result.policy),
        "interrupted": result.interrupted,
        "env_steps": result.env_steps,
        "search_seconds": result.search_seconds,
    }


def _text(run: "Run") -> str:
    job, result = run.job, run.result
    stopped = ", then was interrupted" if result.interrupted else ""
    estimated = ", ".join(job.airframe.estimated)
    is_plainer = job.settings.is_neural and not (result.policy.shape.hidden or result.interrupted)
    return "\n".join(
        [
            f"{job.source.name} on {job.airframe.name}, {job.profile} profile: searched "
            f"{result.env_steps / 1e6:,.0f} million steps "
            f"in {result.search_seconds:.1f} s{stopped}",
            describe(result.held_out),
            *([f"  estimated {estimated}"] if estimated else []),
            *(["  no network did better and passed, so this is linear"] if is_plainer else []),
            f"  policy    {job.out}",
            f"  report    {job.report}",
            run.verdict,
        ]
    )
