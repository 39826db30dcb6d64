"""The moves of the calibration flight, for the autopilot's own position controller to follow.

They are steady oscillations, one frequency at a time, for two reasons. ArduCopter logs its motor
commands at 10 Hz, which records a slow sine exactly and a step hardly at all. And its stock limits
(2.5 m/s² level, 1 m/s² up, 5 m/s³) would round a step off anyway.
"""

import cmath
import math
from typing import NamedTuple

from uav_learning.errors import InputError
from uav_learning.maths import ZERO, Vec3

DURATION_S = 65.0
USUAL_REACH_M = 2.0
LONGEST_FADE_S = 6.0
TRACKING_SHARE = 0.85  # of the reach; the rest is for the autopilot's error in following


class Offset(NamedTuple):
    """From where the flight began. Axes are forward, left and up, at the heading it began with."""

    position_m: Vec3 = ZERO
    velocity_mps: Vec3 = ZERO
    acceleration_mps2: Vec3 = ZERO
    heading_rad: float = 0.0  # to the left


class _Move(NamedTuple):
    start_s: float
    end_s: float
    frequency_hz: float
    size: float  # metres, or radians
    axes: tuple[complex, complex, complex] = (0, 0, 1)  # each one's share, and its phase


_LEFTWARD, _RIGHTWARD = (1, -1j, 0), (1, 1j, 0)
_SHIFTS = (
    # A figure of eight shows the drag. On a circle, an estimate that is early or late would look
    # like one whose heading is wrong, to the fit and to the autopilot's own estimator.
    _Move(1.0, 25.0, 0.165, 1.7, (1, 0, 0)),
    _Move(1.0, 25.0, 0.33, 1.7, (0, -0.24j, 0)),
    # Tiny circles rock the vehicle in roll and pitch at once, which shows the motors. They go both
    # ways, so that coupling between the two axes does not pass for lag. They rock it at up to
    # 1.5 rad/s, to stand out from noise; ArduCopter's limit on jerk cuts that to 0.5 rad/s.
    _Move(25.0, 31.0, 0.7, 0.09, _RIGHTWARD),
    _Move(31.0, 37.0, 1.2, 0.023, _LEFTWARD),
    _Move(37.0, 43.0, 1.7, 0.0095, _RIGHTWARD),
    _Move(43.0, 49.0, 2.2, 0.005, _LEFTWARD),
    # Bobbing shows the vertical drag, then the thrust curve.
    _Move(42.0, 53.0, 0.25, 0.35),
    _Move(53.0, 59.0, 0.7, 0.048),
    _Move(59.0, 64.0, 1.1, 0.02),
)
_TURNS = (_Move(49.0, 58.0, 0.35, 0.3), _Move(58.0, 64.0, 0.85, 0.16))


def offset_at(time_s: float, reach_m: float = USUAL_REACH_M) -> Offset:
    """At rest before 0 and after `DURATION_S`. Only moves too wide for the reach are shrunk."""
    if not reach_m > 0.0:
        raise InputError(f"the calibration flight's reach must be over 0 m, not {reach_m}")
    position_m, velocity_mps, acceleration_mps2 = ZERO, ZERO, ZERO
    for move in (each for each in _SHIFTS if each.start_s < time_s < each.end_s):
        size_m = min(move.size, TRACKING_SHARE * reach_m)
        shift_m, speed_mps, push_mps2 = (
            Vec3(*((size_m * wave * axis).real for axis in move.axes))
            for wave in _wave(move, time_s)
        )
        position_m += shift_m
        velocity_mps += speed_mps
        acceleration_mps2 += push_mps2
    heading_rad = sum(turn.size * _wave(turn, time_s)[0].imag for turn in _TURNS)
    return Offset(position_m, velocity_mps, acceleration_mps2, heading_rad)


def _wave(move: _Move, time_s: float) -> tuple[complex, complex, complex]:
    """A unit oscillation that fades in and out, and its first two derivatives."""
    since_s, left_s = time_s - move.start_s, move.end_s - time_s
    fade_s = min(2.0 / move.frequency_hz, 0.4 * (move.end_s - move.start_s), LONGEST_FADE_S)
    x = min(max(min(since_s, left_s) / fade_s, 0.0), 1.0)
    fade = x**3 * (10.0 - 15.0 * x + 6.0 * x * x)
    slope = math.copysign(30.0 * (x * (1.0 - x)) ** 2 / fade_s, left_s - since_s)
    bend = 60.0 * x * (1.0 - x) * (1.0 - 2.0 * x) / fade_s**2
    s = 1j * math.tau * move.frequency_hz
    turn = cmath.exp(s * since_s)
    return fade * turn, (slope + s * fade) * turn, (bend + 2.0 * s * slope + s * s * fade) * turn
