"""`uav-learning airframe`."""

import argparse

from uav_learning.cli.common import Answer
from uav_learning.files.schema import to_document
from uav_learning.vehicles.airframe import format_airframe, load_airframe, shipped_airframes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("airframe", help=f"a file, or one of {', '.join(shipped_airframes())}")


def run(arguments: argparse.Namespace) -> Answer:
    airframe = load_airframe(arguments.airframe)
    return Answer(to_document(airframe), format_airframe(airframe).rstrip())
