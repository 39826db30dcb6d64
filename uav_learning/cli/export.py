"""`uav-learning export`."""

import argparse

from uav_learning.cli.common import Answer, add_policy, named_policy, title


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument(
        "--out",
        required=True,
        help="NAME.c for the whole control law, with NAME.h; or NAME.onnx for the network alone",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    from uav_learning.exchange.exporting import export_policy

    files = list(map(str, export_policy(policy, arguments.out, arguments.overwrite)))
    lines = [title(policy), *(f"  wrote     {file}" for file in files)]
    lines += (f"IT HAS NOT PASSED, as {reason}." for reason in policy.reasons)
    data = {"files": files, "passed": policy.passed, "reasons": list(policy.reasons)}
    return Answer(data, "\n".join(lines))
