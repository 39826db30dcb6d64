"""`uav-learning evaluate`."""

import argparse

from uav_learning.cli.common import (
    Answer,
    add_policy,
    add_seed,
    describe,
    named_policy,
    progress_bar,
    title,
)
from uav_learning.files.schema import to_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--episodes", type=int, default=1000, help="default: %(default)s")
    add_seed(parser, default=1)


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    from uav_learning.analysis.evaluation import evaluate
    from uav_learning.analysis.verdict import evaluation_shortfalls

    with progress_bar(arguments.episodes, "episodes") as bar:
        summary = evaluate(policy, arguments.episodes, arguments.seed, bar.update)
    shortfalls = evaluation_shortfalls(policy, summary)
    lines = [title(policy), describe(summary), *(f"FELL SHORT: {why}." for why in shortfalls)]
    return Answer(to_document(summary), "\n".join(lines), bool(shortfalls))
