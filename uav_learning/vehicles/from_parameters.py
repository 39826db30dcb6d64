"""A multirotor's airframe file, from its autopilot's parameters, its mass and its size."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from uav_learning.autopilots.catalogue import multirotor_firmware
from uav_learning.autopilots.rules import Parameters
from uav_learning.files.schema import Fraction, checked, rounded, to_document
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.multirotor import ArmLength, Multirotor
from uav_learning.vehicles.plausible import stable_estimates, worst_margin_deg

DIGITS = 6  # autopilots store float32, whose 0.135 reads 0.135000005


class Draft(NamedTuple):
    document: dict[str, Any]  # what is unknown is left out, so that loading it estimates that
    airframe: Multirotor
    layout: str
    assumed: list[str]
    untouched: list[str]
    must_change: list[str]


def draft_airframe(values: Parameters, name: str, mass_kg: float, arm_length_m: float) -> Draft:
    firmware = multirotor_firmware(values)
    arm_length_m = checked("arm_length_m", ArmLength, arm_length_m)
    tuning = firmware.tuning(values)
    build = firmware.build(values, tuning)
    hover = values.get(firmware.hover_name, firmware.unmeasured_hovers[0])
    document = rounded(
        {
            "name": name,
            "source": f"The parameters of {firmware.name} ({build.layout}).",
            "autopilot": firmware.autopilot,
            "gps": build.gps,
            **build.sized(mass_kg, arm_length_m),
            "hover_throttle": checked(firmware.hover_name, Fraction, hover),
            "thrust_expo": tuning.thrust_expo,
            **build.keys,
            "rate_gains": to_document(tuning.rate_gains or firmware.default_gains),
            "parameters": tuning.parameters,
        },
        DIGITS,
    )
    changes = stable_estimates(_loaded(document))
    if changes:
        document |= rounded(to_document(changes), DIGITS) | {"estimated": list(changes)}
    frame = _loaded(document)
    return Draft(
        document,
        frame,
        build.layout,
        [*build.assumed, *_assumed(frame, values, changes)],
        list(_untouched(frame, values)),
        _must_change(frame, values),
    )


def _loaded(document: dict[str, Any]) -> Multirotor:
    frame: Any = airframe_from(document)
    return frame


def _assumed(frame: Multirotor, values: Parameters, changes: Collection[str]) -> Iterator[str]:
    firmware = frame.firmware
    tuned = [rule for rule in frame.tuning_rules(values) if rule.name not in values]
    absent = [rule.name for rule in tuned]
    if firmware.hover_name not in values:
        absent.append(firmware.hover_name)
    if absent:
        yield f"these are not in the file, and were given their defaults: {', '.join(absent)}"
    typical = ", ".join(key for key in frame.estimated if key not in changes)
    yield f"these are typical values, until `uav-learning identify` measures them: {typical}"
    if changes:
        yield f"these were chosen so that the rate gains are stable: {', '.join(changes)}"
    if worst_margin_deg(frame) < 0.0:
        yield (
            "the gains are right, though the modelled rate loop is unstable with them in part of "
            "the envelope; training may fail, so check the arm length and the hover throttle"
        )


def _untouched(frame: Multirotor, values: Parameters) -> Iterator[str]:
    """Only those whose default is unlikely to be true of the vehicle, or to suit it."""
    firmware = frame.firmware
    if frame.hover_throttle in firmware.unmeasured_hovers:
        yield f"{firmware.hover_name} {frame.hover_throttle:g}: training depends on the true value"
    if frame.thrust_expo == firmware.default_expo:
        yield f"{firmware.expo_name} {frame.thrust_expo:g}"
    for index, axis in enumerate(("roll", "pitch", "yaw")):
        gains = [(getattr(frame.rate_gains, g), getattr(firmware.default_gains, g)) for g in "pid"]
        if all(own[index] == default[index] for own, default in gains):
            yield f"the {axis} rate gains ({firmware.gain_names['p'][index]} and its I and D)"


def _must_change(frame: Multirotor, values: Parameters) -> list[str]:
    rules = [rule for rule in frame.firmware.safety_rules(values) if not rule.is_met(values)]
    return [rule.complaint(values, absent="not in the file") for rule in rules]
