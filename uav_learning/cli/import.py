"""`uav-learning import`."""

import argparse

from uav_learning.cli.common import Answer, title
from uav_learning.files.text import check_writable
from uav_learning.tasks.catalogue import TASKS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="an ONNX file, or a controller as FILE.py:CLASS")
    parser.add_argument(
        "--task", required=True, help=f"{', '.join(TASKS)}, or your own as FILE.py:CLASS"
    )
    parser.add_argument("--airframe", help="the one that it was trained on; default: the task's")
    parser.add_argument(
        "--profile",
        choices=("flight", "ideal"),
        help="default: the one that fits a network, or flight",
    )
    parser.add_argument("--normalisation", help="the file that its VecNormalize saved")
    parser.add_argument("--output", help="the action's name, if several outputs could be that")
    parser.add_argument("--out", required=True, help="the policy file to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing --out")


def run(arguments: argparse.Namespace) -> Answer:
    out = check_writable(arguments.out, arguments.overwrite)
    from uav_learning.exchange.importing import import_policy

    inputs = ("model", "task", "airframe", "profile", "normalisation", "output")
    policy = import_policy(**{name: getattr(arguments, name) for name in inputs})
    policy.save(out, arguments.overwrite)
    hidden = [each._asdict() for each in policy.shape.hidden]
    layers = "".join("{width} {activation}, ".format(**each) for each in hidden)
    network = f"  network   {len(policy.observation)} inputs, {layers}{len(policy.actions)} actions"
    lines = [
        title(policy),
        *([] if policy.controller else [network]),
        f"  policy    {out}",
        f"It has not passed, as {policy.reasons[0]}.",
    ]
    data = {
        "policy": str(out),
        "task": policy.task,
        "airframe": policy.airframe.name,
        "profile": policy.profile,
        "controller": policy.controller,
        "hidden_layers": hidden,
        "passed": policy.passed,
    }
    return Answer(data, "\n".join(lines))
