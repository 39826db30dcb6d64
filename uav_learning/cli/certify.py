"""`uav-learning certify`."""

import argparse

from uav_learning.cli.common import Answer, add_policy, describe, named_policy, title, verdict_data
from uav_learning.files.text import check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument("--limits", help="a limits file to test under; default: the policy's own")
    parser.add_argument("--out", help="the file to write; default: the policy's own")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing --out")


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    overwrite = arguments.overwrite or not arguments.out
    out = check_writable(arguments.out or arguments.policy, overwrite)
    from uav_learning.analysis.verdict import certify
    from uav_learning.report import verdict_text

    policy = certify(policy, arguments.limits)
    policy.save(out, overwrite)
    assert policy.held_out
    verdict = "\n  ".join(verdict_text.lines(policy))
    text = f"{title(policy)}\n{describe(policy.held_out)}\n  policy    {out}\n{verdict}"
    return Answer({"policy": str(out), **verdict_data(policy)}, text, not policy.passed)
