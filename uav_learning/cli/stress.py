"""`uav-learning stress`."""

import argparse
import textwrap

from uav_learning.cli.common import Answer, add_policy, add_seed, aligned, named_policy, title
from uav_learning.files.schema import to_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    add_seed(parser, default=1)


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    from uav_learning.learning.stress import stress
    from uav_learning.report.stress_tables import limits_table, margin_tables

    found = stress(policy, arguments.seed)
    limits = limits_table(found, policy.airframe)
    lines = [title(policy)]
    for name, note, rows in (limits, *margin_tables(found, policy.airframe)):
        lines += ["", name, *(f"  {line}" for line in (*aligned(rows), *textwrap.wrap(note, 78)))]
    return Answer(to_document(found) | {"note": limits.note}, "\n".join(lines))
