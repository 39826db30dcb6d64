"""`uav-learning airframe`."""

import argparse
from pathlib import Path
from typing import Any

from uav_learning.autopilots.catalogue import multirotor_firmware
from uav_learning.autopilots.dump import SUFFIXES, read_dump
from uav_learning.cli.common import Answer
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import FORMAT_VERSION, read_document, to_document
from uav_learning.files.text import write_file
from uav_learning.files.yaml_text import format_yaml
from uav_learning.vehicles.airframe import (
    airframe_from,
    airframe_path,
    format_airframe,
    load_airframe,
    shipped_airframes,
)
from uav_learning.vehicles.from_measurements import with_parameters
from uav_learning.vehicles.from_parameters import draft_airframe

HEADINGS = {
    "assumed": "Assumed",
    "untouched": "These look like untouched defaults",
    "must_change": "Change these on the autopilot before flight",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "airframe",
        help=f"an airframe file, a ground station's parameter file ({', '.join(SUFFIXES)}), "
        f"or one of {', '.join(shipped_airframes())}",
    )
    dump = "with a parameter file:"
    parser.add_argument("--mass", type=float, metavar="KG", help=f"{dump} the mass at take-off")
    parser.add_argument("--arm-length", type=float, metavar="M", help=f"{dump} centre to motor")
    parser.add_argument(
        "--parameters", metavar="DUMP", help="with a fixed wing's file: its autopilot's parameters"
    )
    parser.add_argument(
        "--out", metavar="FILE", help="write the airframe file, and do not print it"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing file")


def run(arguments: argparse.Namespace) -> Answer:
    path, size = Path(arguments.airframe), (arguments.mass, arguments.arm_length)
    if arguments.parameters:
        return _tuned_fixed_wing(arguments)
    if path.suffix.lower() not in SUFFIXES and size == (None, None):
        airframe = load_airframe(arguments.airframe)
        return Answer(to_document(airframe), _delivered(format_airframe(airframe), arguments))
    if path.suffix.lower() in (".yaml", ".yml") or arguments.airframe in shipped_airframes():
        raise InputError(
            f"{path}: has its own size; --mass and --arm-length are for parameter files"
        )
    with concerning(path):
        multirotor_firmware(values := read_dump(path))  # a fixed wing's need no size
        if None in size:
            raise InputError("parameters do not give the size; add --mass KG --arm-length M")
        draft = draft_airframe(values, Path(arguments.out or path).stem, *size)
    notes: dict[str, Any] = {key: getattr(draft, key) for key in HEADINGS}
    position = "GPS" if draft.airframe.gps else "motion capture"
    lines = [f"This is {draft.airframe.firmware.name}, {draft.layout}, with {position}."]
    for key, heading in HEADINGS.items():
        lines += [f"{heading}:", *(f"  - {note}" for note in notes[key])] if notes[key] else []
    comments = "".join(f"# {line}\n" for line in lines)
    text = comments + format_yaml({"format_version": FORMAT_VERSION} | draft.document)
    shown = _delivered(text, arguments)
    return Answer(
        to_document(draft.airframe) | notes, "\n".join([*lines, shown]) if arguments.out else shown
    )


def _tuned_fixed_wing(arguments: argparse.Namespace) -> Answer:
    if arguments.mass is not None or arguments.arm_length is not None:
        raise InputError("--parameters: is for a fixed wing, whose file has its mass and its size")
    path = airframe_path(arguments.airframe)
    with concerning(path):
        document = {"name": path.stem} | read_document(path)
        if "wing" not in document and "wing_area_m2" not in document:
            raise InputError("has no wing; give a multirotor's parameter file in its place")
    with concerning(arguments.parameters):
        document = with_parameters(document, values := read_dump(arguments.parameters))
    with concerning(path):
        wing = airframe_from(document)
    changes = [
        rule.complaint(values, absent="not in the file")
        for rule in wing.parameter_rules(values)
        if not rule.is_met(values)
    ]
    lines = [f"{HEADINGS['must_change']}:", *(f"  - {each}" for each in changes)] if changes else []
    shown = _delivered("".join(f"# {line}\n" for line in lines) + format_airframe(wing), arguments)
    text = "\n".join([*lines, shown]) if arguments.out else shown
    return Answer(to_document(wing) | {"must_change": changes}, text)


def _delivered(text: str, arguments: argparse.Namespace) -> str:
    if not arguments.out:
        return text.rstrip()
    write_file(arguments.out, text, arguments.overwrite)
    return f"Wrote {arguments.out}"
