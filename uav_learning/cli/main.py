"""Picks the subcommand, and turns its answer or its error into output and an exit status."""

import argparse
import atexit
import contextlib
import gc
import importlib
import json
import sys
from collections.abc import Sequence

from uav_learning import __version__
from uav_learning.cli.streams import surviving_closed_pipes
from uav_learning.errors import InputError

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> Answer`.
# Only the chosen one is imported, which keeps `--help` quick.
COMMANDS = {
    "train": "train a policy, test it on held-out episodes and save it",
    "certify": "test any policy again, and write it with the verdict",
    "evaluate": "score a policy on the task, airframe and profile in its file",
    "diagnose": "find out why a task does not train",
    "stress": "find the delay, thrust error, wind and lag at which a policy stops flying",
    "fly": "fly a policy through the simulator and policy nodes",
    "rehearse": "fly the bridge's logic through every fault scenario",
    "import": "make a policy of a network or a controller of your own",
    "export": "write a policy's control law as C, or its network as ONNX",
    "airframe": "check an airframe file, or make one from an autopilot's parameters",
    "identify": "fit an airframe file to a flight log",
    "plot": "draw a flight log",
    "sweep": "train a grid of tasks, airframes, settings and seeds",
}
BAD_INPUT, INTERRUPTED = 2, 130
# A companion computer flies without these.
TRAINING_LIBRARIES = ("gymnasium", "llvmlite", "matplotlib", "numba", "scipy", "tqdm")


@surviving_closed_pipes()
def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    atexit.register(gc.freeze)  # or Python searches all of Numba for garbage on its way out
    arguments = _parser(chosen=argv[0] if argv else "").parse_args(argv)
    try:
        # Whatever a library or a user's task prints must not end up inside the JSON.
        with contextlib.redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            answer = arguments.run(arguments)
    except InputError as error:
        print(f"uav-learning: {error}", file=sys.stderr)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in TRAINING_LIBRARIES:
            raise
        advice = "install requirements/run.txt, or use the computer that you train on"
        print(f"uav-learning: {argv[0]} needs {library}: {advice}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("uav-learning: interrupted", file=sys.stderr)
        return INTERRUPTED
    print(json.dumps(answer.data, allow_nan=False) if arguments.json else answer.text)
    return int(answer.status)


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="uav-learning", description="Train a readable flight policy in seconds, and fly it."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"uav_learning.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON object")
            command.set_defaults(run=module.run)
    return parser
