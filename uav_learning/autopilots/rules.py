"""What an autopilot's parameters must be before a policy flies through it."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

Parameters = Mapping[str, float]
# Any shorter, and the autopilot's failsafe would race the bridge's own 0.12 s watchdog.
MIN_SETPOINT_TIMEOUT_S, MAX_SETPOINT_TIMEOUT_S = 0.2, 0.3


class Rule(NamedTuple):
    name: str
    suggested: float
    accepts: Callable[[float], bool]
    reason: str
    when_absent: float = math.nan  # what releases that lack it act as

    def is_met(self, values: Parameters) -> bool:
        value = values.get(self.name, self.when_absent)
        return math.isfinite(value) and self.accepts(value)

    def complaint(self, values: Parameters, absent: str = "unreadable") -> str:
        if self.name not in values and math.isfinite(self.when_absent):
            return (
                f"{self.name} is not in this release of the firmware: set it to "
                f"{self.when_absent:g} under parameters in the airframe file, and train again"
            )
        value = values.get(self.name, math.nan)
        shown = f"{value:.6g}" if math.isfinite(value) else absent
        return f"{self.name} is {shown}: set it to {self.suggested:.6g} ({self.reason})"


def per_axis(pattern: str, *axes: str) -> tuple[str, ...]:
    return tuple(pattern.format(axis) for axis in axes)


def timeout(name: str) -> Rule:
    return Rule(
        name,
        MIN_SETPOINT_TIMEOUT_S,
        lambda value: MIN_SETPOINT_TIMEOUT_S <= round(value, 4) <= MAX_SETPOINT_TIMEOUT_S,
        "if the bridge dies, the last command is held for this long",
    )


def switched_on(name: str, reason: str) -> Rule:
    return Rule(name, 1, lambda value: value == 1, reason)


def switched_off(name: str, reason: str) -> Rule:
    """For a feature that older releases lack."""
    return Rule(name, 0, lambda value: value == 0, reason, when_absent=0.0)


def with_bits(name: str, bits: int, values: Parameters, reason: str) -> Rule:
    """The value that it suggests keeps the owner's other bits."""
    own = int(value) if math.isfinite(value := values.get(name, 0.0)) else 0
    return Rule(name, own | bits, lambda value: int(value) & bits == bits, reason)


def near(name: str, trained: float, key: str, **tolerances: float) -> Rule:
    """The parameter must agree with `key` of the airframe file."""
    reason = f"or correct {key} in the airframe file and train again"
    return Rule(name, trained, lambda value: math.isclose(value, trained, **tolerances), reason)
