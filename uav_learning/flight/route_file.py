"""Routes and trajectories from YAML or CSV files. Points with times make a trajectory."""

import csv
import dataclasses
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from uav_learning.control.commands import MAX_POINTS, Route, Trajectory
from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.schema import Between, checked, convert, read_document
from uav_learning.files.text import PathLike, read_text
from uav_learning.maths import Vec3

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclasses.dataclass(frozen=True)
class _Point:
    x_m: float
    y_m: float
    z_m: float
    time_s: float | None = None
    heading_rad: Annotated[float, Between(-7.0, 7.0, "angles are in radians")] | None = None


@dataclasses.dataclass(frozen=True)
class _RouteFile:
    points: tuple[_Point, ...]


def load_route(path: PathLike) -> Route | Trajectory:
    with concerning(path):
        is_table = Path(path).suffix.lower() in (".csv", ".tsv", ".txt")
        points = _read_table(path) if is_table else convert(_RouteFile, read_document(path)).points
        positions_m = tuple(Vec3(point.x_m, point.y_m, point.z_m) for point in points)
        times_s, headings_rad = _column(points, "time_s"), _column(points, "heading_rad")
        if times_s is None:
            return Route(positions_m, headings_rad)
        headings = None if headings_rad is None else np.array(headings_rad)
        return Trajectory(np.array(times_s), np.array(positions_m), headings_rad=headings)


def _column(points: tuple[_Point, ...], name: str) -> Any:
    values = tuple(getattr(point, name) for point in points)
    if all(value is None for value in values):
        return None
    if None in values:
        raise InputError(f"{name}: point {values.index(None) + 1} has none, but others do")
    return values


def _read_table(path: PathLike) -> tuple[_Point, ...]:
    lines = read_text(path).splitlines()
    # Spreadsheets may put a title above the header, and part cells by semicolons or tabs.
    first = next((i for i, line in enumerate(lines) if re.search(r"(?i)\b[xyz]_m\b", line)), None)
    if first is None:
        raise InputError("needs a header row with x_m, y_m and z_m")
    if any(re.fullmatch(r"[\s\",;.+-]*\d[\d\s\",;.eE+-]*", line) for line in lines[:first]):
        raise InputError(f"line {first + 1}: there are numbers above the header row")
    delimiter = max(",;\t", key=lines[first].count)
    try:
        table = [
            [cell.strip() for cell in row]
            for row in csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
        ]
    except csv.Error as error:
        raise InputError(f"is not a table: {error}") from None
    if delimiter == ";" and _has_decimal_commas(table[1:]):
        table = [[cell.replace(",", ".") for cell in row] for row in table]
    names = _column_names(table[0])
    rows = [(first + i + 1, row) for i, row in enumerate(table) if i and any(row)]
    if len(rows) > MAX_POINTS:
        raise InputError(f"is over the limit of {MAX_POINTS:,} points")
    return tuple(_read_row(f"line {line}", names, row) for line, row in rows)


def _has_decimal_commas(rows: list[list[str]]) -> bool:
    """Whether the commas can only be decimal marks: `1,5` shows that, and `1,500` does not."""
    cells = [cell for row in rows for cell in row]
    proves = any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)
    return proves and not any("." in cell for cell in cells)


def _column_names(header: list[str]) -> list[str]:
    names, valid = [cell.lower() for cell in header], [f.name for f in dataclasses.fields(_Point)]
    for name in filter(None, names):
        if name not in valid:
            raise unknown("column", name, valid)
        if names.count(name) > 1:
            raise InputError(f"{name}: duplicate column; keep one of the two")
    return names


def _read_row(place: str, names: list[str], row: list[str]) -> _Point:
    cells = {name: cell for name, cell in zip(names, row, strict=False) if name and cell}
    if len(cells) < sum(map(bool, row)):
        raise InputError(
            f"{place}: has a value under no column; decimals take a point, not a comma"
        )
    return checked(place, _Point, cells)
