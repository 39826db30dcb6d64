"""Holds an autopilot's parameters to an airframe's rules."""

from collections.abc import Iterator
from typing import Protocol

from uav_learning.autopilots.catalogue import MARKS, firmware_name
from uav_learning.autopilots.firmware import Firmware
from uav_learning.autopilots.rules import Parameters, Rule


class Vehicle(Protocol):
    @property
    def firmware(self) -> Firmware: ...

    def parameter_rules(self, values: Parameters) -> Iterator[Rule]: ...


def parameter_names(airframe: Vehicle, known: Parameters, is_settled: bool = True) -> list[str]:
    """Those worth asking for next. MAVROS logs a warning for each one that it lacks.

    Until `known` has settled, one that is missing may only be late, so it is asked for again.
    """
    marks = ["MAV_TYPE", *MARKS]
    if firmware_name(known) != airframe.firmware.name:
        return marks
    if is_settled and not parameter_problems(airframe, known):
        return list(known)
    ruled = [rule.name for rule in airframe.parameter_rules({})]
    return list(dict.fromkeys([*marks, *ruled, *airframe.firmware.optional_names]))


def parameter_problems(airframe: Vehicle, values: Parameters) -> list[str]:
    found, wanted = firmware_name(values), airframe.firmware.name
    if found is None or (found == wanted and len(values) == 1):
        return ["the autopilot's parameters are unread: MAVROS needs about 15 s after connecting"]
    if found != wanted:
        return [f"the policy is for {wanted}, but this is {found}: train one for this vehicle"]
    rules = airframe.parameter_rules(values)
    return [rule.complaint(values) for rule in rules if not rule.is_met(values)]
