"""Routes and trajectories from the files that people, planners and ground stations write."""

from pathlib import Path

from uav_learning.control.commands import Route, Trajectory
from uav_learning.control.geography import GeoRoute
from uav_learning.errors import concerning
from uav_learning.files.schema import read_document
from uav_learning.files.text import PathLike, read_text
from uav_learning.flight.routes import missions, points, polynomials
from uav_learning.flight.routes.table import Table


def load_route(path: PathLike, for_wing: bool = False) -> Route | Trajectory | GeoRoute:
    with concerning(path):
        suffix, text = Path(path).suffix.lower(), read_text(path)
        if suffix == ".plan":
            return missions.from_plan(text, for_wing)
        if suffix == ".waypoints" or text.lstrip().startswith("QGC WPL"):
            return missions.from_waypoints(text, for_wing)
        if suffix not in (".csv", ".tsv", ".txt"):
            return points.from_document(read_document(path))
        table = Table(text, _is_header, "x_m, y_m and z_m; for latitudes, use a .plan file")
        return (polynomials if polynomials.is_header(table.names) else points).from_table(table)


def _is_header(words: list[str]) -> bool:
    return points.is_header(words) or polynomials.is_header(words)
