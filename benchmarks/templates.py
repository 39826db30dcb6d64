"""Trains for real ArduCopter vehicles, from nothing but their parameters, mass and size.

    python benchmarks/templates.py FOLDER [NAME ...]

FOLDER is vehicle_templates/ArduCopter in a checkout of ArduPilot/MethodicConfigurator.
"""

import argparse
import json
import math
import re
from pathlib import Path

from tables import markdown

from uav_learning import InputError, train
from uav_learning.autopilots.dump import read_dump
from uav_learning.vehicles.from_parameters import draft_airframe
from uav_learning.vehicles.multirotor import Multirotor

# The templates give no arm length. These frames' are known; the rest follow from their propellers.
ARMS_M = {
    "ESM450X-Des": 0.225,
    "GazeboIrisWithTargetFollow": 0.256,
    "Holybro_X500": 0.25,
    "Holybro_X500_V2": 0.25,
    "Holybro_X650_LTE": 0.325,
    "ReadyToSkyZD550": 0.275,
    "TarotFY680Hexacopter": 0.34,
    "Tarot_X4": 0.48,
}
MASSES_KG = {"GazeboIrisWithTargetFollow": 1.5}  # its template has another vehicle's
MOTORS_APART = 1.27  # in propeller diameters
INCH_M = 0.0254


def airframe(template: Path) -> Multirotor:
    """At its least take-off mass, after every step of its newest set-up."""
    description = max(template.rglob("vehicle_components.json"))
    values: dict[str, float] = {}
    for step in sorted(description.parent.glob("[0-9]*.param")):
        if re.search("(?m)^[A-Z]", step.read_text()):
            values |= read_dump(step)
    parts, name = json.loads(description.read_text())["Components"], template.name
    mass_kg = MASSES_KG.get(name, float(parts["Frame"]["Specifications"]["TOW min Kg"]))
    diameter_m = float(parts["Propellers"]["Specifications"]["Diameter_inches"]) * INCH_M
    arm_m = ARMS_M.get(name, round(MOTORS_APART * diameter_m / math.sqrt(2.0), 3))
    return draft_airframe(values, name, mass_kg, arm_m).airframe


def outcome(task: str, frame: Multirotor) -> str:
    result = train(task, frame)
    if not result.policy.passed:
        return f"Failed: {result.policy.reasons[0]}"
    pace = f", at {result.policy.demands.pace:.0%}" if task == "trajectory" else ""
    return f"{result.held_out.error_m.median:.2f} m{pace}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: every vehicle")
    given = parser.parse_args()
    every = sorted(path.name for path in given.folder.iterdir() if "empty" not in path.name)
    rows = []
    for name in given.names or every:
        try:
            frame = airframe(given.folder / name)
        except InputError as error:
            print(f"{name} is refused: {error}")
            continue
        size = f"{frame.mass_kg:.2g} kg, {frame.arm_length_m:.2f} m"
        rows.append([name, size, outcome("hover", frame), outcome("trajectory", frame)])
    print(markdown(["Vehicle", "Mass, arm", "Hover", "Trajectory"], rows))


if __name__ == "__main__":
    main()
