"""Loading airframes, shipped or the user's own."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any, Literal

from uav_learning.autopilots.dump import SUFFIXES
from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.schema import FORMAT_VERSION, checked, convert, read_document, to_document
from uav_learning.files.text import PathLike
from uav_learning.files.yaml_text import format_yaml
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.estimates import complete
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.from_measurements import estimated_document
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.trim import is_balanced, solve_trim

Airframe = Multirotor | FixedWing
SHIPPED = Path(__file__).parent / "airframes"
# A value that was estimated is drawn from a wider range than one that was given.
FIXED_WING_RANGES = {
    "inertia_scale": (Range(0.6, 2.0), {"inertia_kgm2"}),
    "aerodynamic_scale": (Range(0.75, 1.3), {"lift", "pitch", "roll", "yaw"}),
    "rate_gain_scale": (Range(0.5, 1.6), {"pitch", "roll", "yaw"}),  # it scales the surfaces' power
}


def shipped_airframes() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_airframe(airframe: Airframe | PathLike) -> Airframe:
    """Read and check an airframe, and estimate whatever it leaves out.

    Args:
        airframe: A shipped airframe's name, a file, or one built in Python, which is treated as a
            file with those keys would be.

    Returns:
        A `Multirotor` or a `FixedWing`, whose fields are the file's keys.
    """
    if isinstance(airframe, Airframe):
        if airframe.is_complete:
            return airframe
        return airframe_from(_given(airframe) | {"kind": airframe.kind})
    if airframe in shipped_airframes():
        return _load_shipped(str(airframe))
    with concerning(path := airframe_path(airframe)):
        if path.suffix.lower() in SUFFIXES:
            raise InputError("holds parameters; `uav-learning airframe` makes an airframe of them")
        return airframe_from({"name": path.stem} | read_document(path))


def airframe_path(name: PathLike) -> Path:
    """The file of a shipped airframe, or the user's own."""
    if name in shipped_airframes():
        return SHIPPED / f"{name}.yaml"
    if not (Path(name).suffix or os.path.exists(name)):  # noqa: PTH110 (it never raises)
        raise unknown("airframe", name, shipped_airframes())
    return Path(name)


def airframe_from(document: dict[str, Any]) -> Airframe:
    """The whole airframe, from the keys of its file."""
    kind = checked("kind", Literal["multirotor", "fixed_wing"], document.get("kind", "multirotor"))
    if kind == "multirotor" and ("wing_area_m2" in document or "wing" in document):
        raise InputError("kind: a file with a wing needs the line 'kind: fixed_wing'")
    if kind == "multirotor":
        return complete(convert(Multirotor, document), envelope_keys=document.get("envelope", ()))
    return _fixed_wing_from(estimated_document(document) if "wing" in document else document)


def _fixed_wing_from(document: dict[str, Any]) -> FixedWing:
    wing: FixedWing = convert(FixedWing, document)
    wing.check_inertia_fits()
    with concerning("parameters"):
        wing = dataclasses.replace(wing, parameters=wing.firmware.completed(wing.parameters))
    if "rate_gains" not in document:
        wing = dataclasses.replace(wing, rate_gains=wing.firmware.default_gains)
    wider: dict[str, Any] = {
        key: span
        for key, (span, names) in FIXED_WING_RANGES.items()
        if names.intersection(wing.estimated) and key not in document.get("envelope", ())
    }
    wing = dataclasses.replace(wing, envelope=dataclasses.replace(wing.envelope, **wider))
    if "trim" not in document:
        return dataclasses.replace(wing, trim=solve_trim(wing))
    if not is_balanced(wing, wing.trim):
        raise InputError("trim: does not balance this airframe; delete it to have it solved again")
    return wing


def format_airframe(airframe: Airframe) -> str:
    """The text of an airframe file that gives every value."""
    return format_yaml({"format_version": FORMAT_VERSION} | to_document(airframe))


def _given(record: Any) -> dict[str, Any]:
    """The keys that a dataclass was built with, as a file would have them."""
    given = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if field.name in ("envelope", "trim") and dataclasses.is_dataclass(value):
            value = _given(value) or field.default
        if value is not field.default:
            given[field.name] = value
    return given


@functools.cache
def _load_shipped(name: str) -> Airframe:
    return load_airframe(SHIPPED / f"{name}.yaml")
