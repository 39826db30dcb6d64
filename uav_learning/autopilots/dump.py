"""Parameter files, as QGroundControl, Mission Planner and MAVProxy save them."""

import re

from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import checked
from uav_learning.files.text import PathLike, read_text

SUFFIXES = (".params", ".param", ".parm")
AUTOPILOT_COMPONENT = 1  # cameras and gimbals have parameters too
_NAME = r"(?P<name>[A-Z_][A-Z0-9_]*)"
_LINES = (
    # QGroundControl: vehicle, component, name, value and type.
    re.compile(
        rf"\d+(?P<gap>[,;]|\s)\s*(?P<component>\d+)[,;\s]+{_NAME}[,;\s]+(?P<value>\S+?)\s*(?P=gap)\s*\d"
    ),
    re.compile(rf"{_NAME}(\s*[,;=]\s*|\s+)(?P<value>\S+)"),
)


def read_dump(path: PathLike) -> dict[str, float]:
    """Errors do not name the file: call this inside `concerning(path)`."""
    values: dict[str, float] = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        # A spreadsheet adds quotes and empty cells; '@' starts ArduPilot's @READONLY.
        text = re.split("[#@]", line.replace('"', ""))[0].strip().strip(",; \t")
        match = next(filter(None, (pattern.fullmatch(text) for pattern in _LINES)), None)
        is_heading = not values and not re.search("[A-Z0-9]_[A-Z]", text)
        if not text or is_heading:
            continue
        with concerning(f"line {number}"):
            if not match:
                raise InputError(f"expected a parameter's name and value, not {text[:60]!r}")
            if int(match.groupdict().get("component", AUTOPILOT_COMPONENT)) == AUTOPILOT_COMPONENT:
                _add(values, match["name"], match["value"])
    if not values:
        raise InputError("holds no autopilot's parameters; save them from the ground station")
    return values


def _add(values: dict[str, float], name: str, text: str) -> None:
    value = checked(name, float, text)
    if values.setdefault(name, value) != value:
        raise InputError(f"{name} is {value:g} here and {values[name]:g} above; delete one")
