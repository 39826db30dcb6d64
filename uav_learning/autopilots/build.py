"""What an autopilot's parameters say of the vehicle itself."""

import math
from typing import Any, Literal, NamedTuple

from uav_learning.errors import InputError

Spin = Literal["cw", "ccw"]
Place = tuple[float, float, Spin]  # a rotor: forward and left of the centre, at any scale


class Build(NamedTuple):
    layout: str
    rotors: list[Place]
    gps: bool
    keys: dict[str, float]  # more keys of the airframe file
    assumed: list[str]

    def sized(self, mass_kg: float, arm_length_m: float) -> dict[str, Any]:
        """The airframe file's keys for this layout, with its rotors that far out on average."""
        mean = sum(math.hypot(x, y) for x, y, _ in self.rotors) / len(self.rotors)
        if not mean:
            raise InputError("every rotor is at the centre; set the geometry in the ground station")

        def offset_m(offset: float) -> float:
            return round(offset / mean * arm_length_m, 6) + 0.0  # which turns -0.0 into 0.0

        rotors = [{"x_m": offset_m(x), "y_m": offset_m(y), "spin": s} for x, y, s in self.rotors]
        return {"mass_kg": mass_kg, "arm_length_m": arm_length_m, "rotors": rotors}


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
