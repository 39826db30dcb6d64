"""What an autopilot's parameters say of the vehicle itself."""

import math
from typing import Literal, NamedTuple

Spin = Literal["cw", "ccw"]
Place = tuple[float, float, Spin]  # a rotor: forward and left of the centre, at any scale


class Build(NamedTuple):
    layout: str
    rotors: list[Place]
    gps: bool
    keys: dict[str, float]  # more keys of the airframe file
    assumed: list[str]


def other_way(spin: Spin) -> Spin:
    return "ccw" if spin == "cw" else "cw"


def ring(count: int, is_plus: bool, first: Spin) -> list[Place]:
    """Evenly spaced, clockwise from the nose, with spins that alternate from `first`."""
    bearings_rad = (
        math.tau * (index + (0.0 if is_plus else 0.5)) / count for index in range(count)
    )
    return [
        (math.cos(bearing_rad), -math.sin(bearing_rad), other_way(first) if index % 2 else first)
        for index, bearing_rad in enumerate(bearings_rad)
    ]
