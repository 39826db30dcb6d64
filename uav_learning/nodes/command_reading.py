"""Serialised messages on the command topics, as commands."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.commands import (
    Command,
    Course,
    Route,
    Trajectory,
    Velocity,
    check_count,
    headings_of,
)
from uav_learning.errors import InputError
from uav_learning.maths import Vec3
from uav_learning.nodes.cdr import Cursor

UNIT_TOLERANCE = 0.02  # for a quaternion that was typed by hand


class Received(NamedTuple):
    command: Command
    stamp_s: float | None  # None if it is zero
    frames: set[str]

    def meant(self, vehicle: str, world_frame: str, body_frames: set[str]) -> Command:
        """The command for a vehicle whose odometry names these frames."""
        command, frames = self.command, self.frames - {"", world_frame}
        if isinstance(command, Velocity) and vehicle == "fixed_wing":
            command = _course(command)
        if isinstance(command, Velocity) and frames:
            if not frames <= body_frames:
                raise InputError(
                    f"it is in frame {frames.pop()!r}, not {world_frame!r} or {min(body_frames)!r}"
                )
            return dataclasses.replace(command, follows_heading=True)
        if frames:
            raise InputError(f"it is in frame {frames.pop()!r}, not odom's {world_frame!r}")
        return command


def pose(message: bytes) -> Received:
    cursor = Cursor(message)
    stamp_s, frames = _header(cursor)
    return Received(_route(cursor.read("f8", [cursor.doubles(7)], 7)), stamp_s, frames)


def path(message: bytes) -> Received:
    cursor = Cursor(message)
    stamp_s, frames = _header(cursor)
    check_count("path", count := cursor.length())
    rows = cursor.table(count, lambda: (cursor.words(2), *cursor.string(), cursor.doubles(7)))
    frames |= {cursor.text(*name) for name in rows[:, 1:3].tolist()}
    return Received(_route(cursor.read("f8", rows[:, 3], 7)), stamp_s, frames)


def trajectory(message: bytes) -> Received:
    cursor = Cursor(message)
    stamp_s, frames = _header(cursor)
    for _ in range(cursor.length()):  # the joints' names
        cursor.string()

    def step_over_point() -> tuple[int, ...]:
        if cursor.length() != 1:
            raise InputError("each point of a trajectory needs exactly one transform")
        twists = (cursor.doubles(6 * cursor.length()) for _ in range(2))
        return cursor.doubles(7), *twists, cursor.words(2)

    def linear(field: str, offsets: Any) -> Any:
        if offsets.min() < 0 <= offsets.max():
            raise InputError(f"give {field} for every point of a trajectory, or for none")
        return cursor.read("f8", offsets, 3) if offsets[0] >= 0 else None

    check_count("trajectory", count := cursor.length())
    transforms, velocities, accelerations, times = cursor.table(count, step_over_point).T
    poses = cursor.read("f8", transforms, 7)
    command = Trajectory(
        _seconds(cursor, times),
        poses[:, :3],
        linear("velocities", velocities),
        linear("accelerations", accelerations),
        _headings_rad(poses[:, 3:]),
    )
    return Received(command, stamp_s, frames)


def velocity(message: bytes) -> Received:
    cursor = Cursor(message)
    stamp_s, frames = _header(cursor)
    *linear_mps, roll_radps, pitch_radps, yaw_radps = cursor.read(
        "f8", cursor.doubles(6), 6
    ).tolist()
    if roll_radps or pitch_radps:
        raise InputError("a roll or pitch rate cannot be commanded; leave angular x and y at zero")
    return Received(Velocity(Vec3(*linear_mps), yaw_radps), stamp_s, frames)


def _header(cursor: Cursor) -> tuple[float | None, set[str]]:
    return float(_seconds(cursor, cursor.words(2))) or None, {cursor.text(*cursor.string())}


def _seconds(cursor: Cursor, offsets: Any) -> Any:
    return cursor.read("i4", offsets, 2) @ (1.0, 1e-9)


def _route(poses: Any) -> Route:
    headings_rad = _headings_rad(poses[:, 3:])
    points_m = tuple(map(Vec3._make, poses[:, :3].tolist()))
    return Route(points_m, None if headings_rad is None else tuple(headings_rad.tolist()))


def _headings_rad(quaternions: Any) -> Any:
    """None if any is all zeros, which is how a message says that it has no orientation."""
    norms = np.linalg.norm(np.clip(quaternions, -1e9, 1e9), axis=1)
    if len(wrong := norms[(norms != 0.0) & ~(np.abs(norms - 1.0) <= UNIT_TOLERANCE)]):
        raise InputError(
            f"an orientation is no unit quaternion, as its length is {wrong[0]:.3g}; "
            "all zeros keep the heading"
        )
    x, y, z, w = quaternions.T
    return headings_of(w, x, y, z) if norms.all() else None


def _course(command: Velocity) -> Course:
    east_mps, north_mps, up_mps = command.velocity_mps
    if up_mps or command.yaw_rate_radps:
        raise InputError("a course is linear x and y alone; give the height on command_pose")
    return Course(math.atan2(north_mps, east_mps), math.hypot(east_mps, north_mps))
