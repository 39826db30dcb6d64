"""`uav-learning diagnose`."""

import argparse

from uav_learning.cli.common import Answer, add_seed, add_task, aligned, search_progress
from uav_learning.files.schema import to_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task(parser, "ideal")
    add_seed(parser, default=0)


def run(arguments: argparse.Namespace) -> Answer:
    from uav_learning.learning.diagnosis import diagnose

    inputs = (arguments.airframe, arguments.profile, arguments.seed, arguments.config)
    with search_progress(arguments.task) as show:
        diagnosis = diagnose(arguments.task, *inputs, show)
    cause, checks = diagnosis.cause, diagnosis.checks
    verdict = cause.advice if cause else "The task trains, and no check points at a fault in it."
    data = {
        "cause": cause and cause.name,
        "verdict": verdict,
        "checks": [{"name": c.name, "passed": c.passed, "finding": c.finding} for c in checks],
        **to_document(diagnosis.pilots),
    }
    rows = [("ok" if check.passed else "FAILED", check.name, check.finding) for check in checks]
    return Answer(data, "\n".join([*aligned(rows), "", verdict]), cause is not None)
