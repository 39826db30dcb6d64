"""A simulated flight as a table: the truth, the goal and the commands, a row for each answer."""

import array
import io

import numpy as np

from uav_learning.control.law import Goal
from uav_learning.control.network import Array
from uav_learning.errors import InputError, concerning
from uav_learning.files.text import PathLike, read_text, write_file
from uav_learning.flight.routes.table import Table
from uav_learning.vehicles.rigid_body import State, Wrench

LONGEST_S = 3600.0
MAX_ROWS, MAX_RECORD_BYTES = 200_000, 100_000_000
COLUMNS = (
    *("time_s", "x_m", "y_m", "z_m", "heading_rad", "tilt_rad"),
    *("vx_mps", "vy_mps", "vz_mps", "airspeed_mps"),
    *("roll_rate_radps", "pitch_rate_radps", "yaw_rate_radps"),
    *("goal_x_m", "goal_y_m", "goal_z_m", "goal_heading_rad"),
    *("goal_vx_mps", "goal_vy_mps", "goal_vz_mps"),
    *("thrust_n", "torque_x_nm", "torque_y_nm", "torque_z_nm", "engaged"),
)


class FlightRecord:
    def __init__(self) -> None:
        self._values = array.array("d")

    def add(self, time_s: float, truth: State, goal: Goal, wrench: Wrench, engaged: bool) -> None:
        if time_s > LONGEST_S:
            return
        attitude = truth.attitude
        self._values.extend(
            (time_s, *truth.position_m, attitude.heading_rad(), attitude.tilt_rad())
        )
        self._values.extend((*truth.velocity_mps, truth.airspeed_mps, *truth.rates_radps))
        self._values.extend((*goal.position_m, goal.heading_rad, *goal.velocity_mps))
        self._values.extend((wrench.thrust_n, *wrench.torque_nm, engaged))

    def save(self, path: PathLike, overwrite: bool) -> None:
        text, rows = io.StringIO(), np.reshape(self._values, (-1, len(COLUMNS)))
        np.savetxt(text, rows.round(6) + 0.0, "%.10g", ",", header=",".join(COLUMNS), comments="")
        write_file(path, text.getvalue(), overwrite)


def read_record(path: PathLike) -> dict[str, Array]:
    """Its columns by name."""
    with concerning(path):
        text = read_text(path, MAX_RECORD_BYTES)
        table = Table(text, lambda words: "time_s" in words, "time_s", most_rows=MAX_ROWS)
        if missing := [name for name in COLUMNS if name not in table.names]:
            raise InputError(f"{missing[0]}: the column is missing; give what `fly --record` wrote")
        return table.read(list(COLUMNS))
