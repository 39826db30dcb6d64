"""Files that list points in metres. Points with times make a trajectory."""

import dataclasses
import difflib
import math
import re
from typing import Any

import numpy as np

from uav_learning.control.commands import MAX_TRAJECTORY_S, Route, Trajectory, headings_of
from uav_learning.control.network import Array
from uav_learning.control.planning.curves import COUNTS_ON_RAD
from uav_learning.errors import InputError
from uav_learning.files.schema import convert
from uav_learning.flight.routes.table import Table
from uav_learning.maths import Vec3

POSITION, VELOCITY, ACCELERATION, ATTITUDE = (
    [pattern.format(axis) for axis in axes]
    for pattern, axes in (
        ("{}_m", "xyz"),
        ("v{}_mps", "xyz"),
        ("a{}_mps2", "xyz"),
        ("q_{}", "wxyz"),
    )
)
# Each column's other names.
_SPELLINGS = {
    "time_s": ["t", "t_s"],
    "heading_rad": ["yaw_rad", "yaw"],
    "heading_deg": ["yaw_deg"],
    **{f"{axis}_m": [axis, f"p_{axis}", f"p{axis}"] for axis in "xyz"},
    **{f"v{axis}_mps": [f"v_{axis}", f"v{axis}"] for axis in "xyz"},
    **{f"a{axis}_mps2": [f"a_{axis}", f"a{axis}", f"a_lin_{axis}"] for axis in "xyz"},
    **{f"q_{axis}": [f"q{axis}"] for axis in "wxyz"},
}
_MEANINGS = {name: ours for ours, others in _SPELLINGS.items() for name in (ours, *others)}
# A column with such a name is no note, and passing over it would fly something else.
_LOOKALIKES = {"time_s": r"^time|^t_|^sec|stamp", "heading_rad": r"^(head|yaw|psi)(?!.*(rate|dot))"}
# Nor is one of these, unless times set the pace.
_PACES = re.compile(r"speed|^(v|vel|dt)(_|$)|^(velocity|duration|hold|wait|dwell|delay|pause)")
DEGREES_APART = (2e-6, 0.05)  # the width of a route, if it is in degrees


@dataclasses.dataclass(frozen=True)
class _Point:
    x_m: float
    y_m: float
    z_m: float
    time_s: float | None = None
    heading_rad: float | None = None


@dataclasses.dataclass(frozen=True)
class _RouteFile:
    points: tuple[_Point, ...]


def from_document(document: dict[str, Any]) -> Route | Trajectory:
    points, columns = convert(_RouteFile, document).points, {}
    for name in (field.name for field in dataclasses.fields(_Point)):
        values = [getattr(point, name) for point in points]
        if None not in values:
            columns[name] = np.array(values)
        elif any(value is not None for value in values):
            raise InputError(f"{name}: point {values.index(None) + 1} has none, but others do")
    if not points:
        raise InputError("points: is empty")
    return _command(columns)


def is_header(words: list[str]) -> bool:
    found = {_MEANINGS.get(word) for word in words}.intersection(POSITION)
    return len(found) > 1 and len(words) > 1


def from_table(table: Table) -> Route | Trajectory:
    names: dict[str, str] = {}
    for name in filter(_MEANINGS.__contains__, table.names):
        if names.setdefault(_MEANINGS[name], name) != name:
            raise InputError(f"{name}: duplicates {names[_MEANINGS[name]]}; keep one of the two")
    has_heading = {"heading_deg", "q_w"} & names.keys()
    for name in (name for name in table.names if name not in _MEANINGS):
        for ours in _LOOKALIKES.keys() - names.keys() - {"heading_rad" if has_heading else ""}:
            if re.search(_LOOKALIKES[ours], name) or difflib.get_close_matches(
                name, [ours], 1, 0.8
            ):
                raise InputError(f"unknown column {name[:80]!r}; did you mean {ours!r}?")
    for group in (POSITION, VELOCITY, ACCELERATION, ATTITUDE):
        missing = [name for name in group if name not in names]
        if missing and (group is POSITION or missing != group):
            raise InputError(f"{missing[0]}: the column is missing")
    optional = [names[ours] for ours in _LOOKALIKES if ours in names]
    columns = table.read(list(names.values()), optional)
    command = _command({_MEANINGS[name]: values for name, values in columns.items()})
    if isinstance(command, Route) and (pace := next(filter(_PACES.search, table.names), None)):
        raise InputError(
            f"column {pace[:80]!r} cannot set a speed or a wait; give time_s, or take it out"
        )
    return command


def _command(columns: dict[str, Array]) -> Route | Trajectory:
    positions_m, velocities_mps, accelerations_mps2 = (
        np.column_stack([columns[name] for name in group]) if group[0] in columns else None
        for group in (POSITION, VELOCITY, ACCELERATION)
    )
    assert positions_m is not None
    _refuse_degrees(positions_m)
    headings_rad, times_s = _headings_rad(columns), columns.get("time_s")
    if times_s is None:
        if velocities_mps is not None or accelerations_mps2 is not None:
            raise InputError("velocities and accelerations need a time_s column")
        headings = None if headings_rad is None else tuple(headings_rad.tolist())
        return Route(tuple(map(Vec3._make, positions_m.tolist())), headings)
    if times_s[0] > MAX_TRAJECTORY_S:  # a clock's readings, and not times from the start
        times_s = times_s - times_s[0]
    return Trajectory(times_s, positions_m, velocities_mps, accelerations_mps2, headings_rad)


def _headings_rad(columns: dict[str, Array]) -> Array | None:
    if "heading_rad" in columns:
        headings_rad = columns["heading_rad"]
        is_leap = np.abs(np.diff(headings_rad, prepend=0.0)) > math.tau + 1e-3
        if len(wrong := headings_rad[is_leap & (np.abs(headings_rad) > COUNTS_ON_RAD)]):
            raise InputError(f"heading_rad: {wrong[0]:g} is over a turn on; angles are in radians")
        return headings_rad
    if "heading_deg" in columns:
        return np.radians(columns["heading_deg"])
    return headings_of(*(columns[name] for name in ATTITUDE)) if "q_w" in columns else None


def _refuse_degrees(positions_m: Array) -> None:
    level = np.abs(positions_m[:, :2])
    has_fine_digits = (np.abs(level - level.round(3)) > 1e-7).any()
    is_narrow = DEGREES_APART[0] < np.ptp(positions_m[:, :2], axis=0).max() < DEGREES_APART[1]
    if is_narrow and has_fine_digits and 1.0 < level.max() <= 180.0:
        raise InputError(
            "x_m and y_m look like latitudes and longitudes: give metres east and north of the "
            "origin, or a .plan or .waypoints file"
        )
