"""Tables of numbers, as spreadsheets, pandas and planners write them."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterable

import numpy as np

from uav_learning.control.commands import MAX_POINTS
from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.files.schema import checked

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_COMMENT = re.compile(r"#+( |$)")  # and not a spreadsheet's #N/A
_UNCLEAN = re.compile(r"[^0-9.eE+-]")
_NUMBERS = re.compile(r"[\s\",;.+-]*\d[\d\s\",;.eE+-]*")


class Table:
    """A title may stand above the header. Only the columns that are asked for are read."""

    def __init__(
        self,
        text: str,
        is_header: Callable[[list[str]], bool],
        wanted: str,
        most_rows: int = MAX_POINTS,
    ) -> None:
        lines = text.splitlines(keepends=True)
        headers = (
            i for i, line in enumerate(lines) if is_header(re.findall(r"[\w^]+", line.lower()))
        )
        numbers = next((i for i, line in enumerate(lines) if _NUMBERS.fullmatch(line)), len(lines))
        first = next(headers, None)
        if first is None:
            raise InputError(f"needs a header row with {wanted}")
        if numbers < first:
            raise InputError(f"line {first + 1}: there are numbers above the header row")
        lines[first] = lines[first].lstrip("# ")
        self._delimiter = max(",;\t", key=lines[first].count)
        if self._delimiter not in lines[first]:
            self._delimiter, lines = " ", [line.strip() for line in lines]
        reader = csv.reader(lines[first:], delimiter=self._delimiter, skipinitialspace=True)
        try:
            rows = [(first + reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InputError(f"is not a table: {error}") from None
        self.names = [_name(cell) for cell in rows[0][1]]
        self._rows = [each for each in rows[1:] if any(each[1]) and not _COMMENT.match(each[1][0])]
        if len(self._rows) > most_rows:
            raise InputError(f"is over the limit of {most_rows:,} points")

    def read(self, names: list[str], optional: Iterable[str] = ()) -> dict[str, Array]:
        """The columns by name, less any optional one that is empty."""
        for name in names:
            if self.names.count(name) > 1:
                raise InputError(f"{name}: duplicate column; keep one of the two")
        places = [self.names.index(name) for name in names]
        has_notes = len(places) < sum(map(bool, self.names))
        lines, rows = [], []
        for line, row in self._rows:
            # The first column may be an index, which pandas gives no name.
            strays = (
                cell for i, cell in enumerate(row) if i and not "".join(self.names[i : i + 1])
            )
            if any(strays) or (has_notes and len(row) > len(self.names)):
                raise InputError(
                    f"line {line}: has a value under no column; decimals take a point, not a comma"
                )
            if any(cells := ["".join(row[place : place + 1]) for place in places]):
                lines.append(line)
                rows.append(cells)
        if not rows:
            raise InputError("has no points under its header")
        if self._delimiter != "," and _has_decimal_commas(rows):
            rows = [[cell.replace(",", ".") for cell in row] for row in rows]
        return {
            name: _numbers(name, lines, cells)
            for name, cells in zip(names, zip(*rows, strict=True), strict=True)
            if any(cells) or name not in optional
        }


def _name(heading: str) -> str:
    """`X (m)` is x_m, and `vx [m/s]` is vx_mps."""
    text = re.sub(r"/s\^?", "ps", heading.lower()).replace("²", "2").replace("°", " deg")
    return "_".join(re.findall(r"[^\s()\[\]]+", text))


def _numbers(name: str, lines: list[int], cells: tuple[str, ...]) -> Array:
    if "" in cells:
        raise InputError(f"line {lines[cells.index('')]}: {name}: is missing")
    with contextlib.suppress(ValueError):  # the quick way, for a clean column
        if (
            not _UNCLEAN.search("".join(cells))
            and np.isfinite(values := np.array(cells, float)).all()
        ):
            return values
    pairs = zip(lines, cells, strict=True)
    return np.array([checked(f"line {line}: {name}", float, cell) for line, cell in pairs])


def _has_decimal_commas(rows: list[list[str]]) -> bool:
    """Whether the commas can only be decimal marks: `1,5` shows that, and `1,500` does not."""
    cells = [cell for row in rows for cell in row]
    proves = any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)
    return proves and not any("." in cell for cell in cells)
