"""What the bridge knows of each autopilot: its modes, and the parameters that it must have."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from uav_learning.errors import InputError
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing

Parameters = Mapping[str, float]
MAX_SETPOINT_TIMEOUT_S = 0.3
GAIN_TOLERANCE = 0.2
PX4_MULTIROTOR_TYPES = (2, 13, 14)  # MAV_TYPE: four, six and eight rotors
PX4_FIXED_WING_TYPE = 1
ARDUPLANE = "ArduPlane"
ARDUPLANE_REFUSAL = (
    "ArduPlane is not supported: it ignores body rates, and would answer them with full rudder"
)


class Rule(NamedTuple):
    """What one of the autopilot's parameters must be."""

    name: str
    suggested: float
    accepts: Callable[[float], bool]
    reason: str


@dataclasses.dataclass(frozen=True)
class Dialect:
    name: str
    offboard_mode: str
    hold_mode: str
    fallback_mode: str  # for when hold is refused; a multirotor's is its land mode
    # Each gain's parameter, for roll, pitch and yaw.
    gain_names: Mapping[str, tuple[str, ...]]
    rules: tuple[Rule, ...]
    needs_setpoints_to_enter: bool = True
    has_been_flown: bool = False  # against the real firmware


def _axes(pattern: str, *axes: str) -> tuple[str, ...]:
    return tuple(pattern.format(axis) for axis in axes)


def _timeout(name: str) -> Rule:
    return Rule(
        name,
        MAX_SETPOINT_TIMEOUT_S,
        lambda value: 0.1 <= round(value, 4) <= MAX_SETPOINT_TIMEOUT_S,
        "if the bridge dies, the last command is held for this long",
    )


def _switched_on(name: str, reason: str) -> Rule:
    return Rule(name, 1, lambda value: value == 1, reason)


_PX4_RULES = (
    _timeout("COM_OF_LOSS_T"),
    Rule(
        "COM_OBL_RC_ACT",
        5,
        lambda value: value in (3, 4, 5),
        "if the bridge dies, only return, land and hold are safe with no hand on the sticks",
    ),
    _switched_on("MAV_FWDEXTSP", "otherwise PX4 ignores setpoints"),
)
_STICKS = "so that moving the sticks takes control back"
_PX4_STICKS = Rule("COM_RC_OVERRIDE", 3, lambda value: int(value) & 2 != 0, _STICKS)
_PX4_1_18_STICKS = Rule("MAN_OVERRIDE_SPD", 1, lambda value: value >= 0, _STICKS)
_PX4_GAIN_FACTORS = _axes("MC_{}RATE_K", "ROLL", "PITCH", "YAW")

PX4_MULTICOPTER = Dialect(
    name="a PX4 multicopter",
    offboard_mode="OFFBOARD",
    hold_mode="AUTO.LOITER",
    fallback_mode="AUTO.LAND",
    gain_names={g: _axes(f"MC_{{}}RATE_{g.upper()}", "ROLL", "PITCH", "YAW") for g in "pid"},
    rules=(*_PX4_RULES, _PX4_STICKS),
    has_been_flown=True,
)
PX4_FIXED_WING = Dialect(
    name="a PX4 fixed wing",
    offboard_mode="OFFBOARD",
    hold_mode="AUTO.LOITER",
    fallback_mode="AUTO.RTL",
    gain_names={
        gain: _axes(f"FW_{{}}R_{suffix}", *"RPY")
        for gain, suffix in {"p": "P", "i": "I", "d": "D", "feed_forward": "FF"}.items()
    },
    rules=(*_PX4_RULES, _switched_on("FW_ACRO_YAW_EN", "otherwise PX4 ignores the yaw rate")),
)
ARDUCOPTER = Dialect(
    name="ArduCopter",
    offboard_mode="GUIDED",
    hold_mode="BRAKE",  # LOITER would follow the throttle stick, wherever it was left
    fallback_mode="LAND",
    gain_names={g: _axes(f"ATC_RAT_{{}}_{g.upper()}", "RLL", "PIT", "YAW") for g in "pid"},
    rules=(
        _timeout("GUID_TIMEOUT"),
        Rule(
            "GUID_OPTIONS",
            8,
            lambda value: int(value) & 8 != 0,
            "without that bit, thrust would be read as climb rate",
        ),
        _switched_on("ATC_ANGLE_BOOST", "the thrust that the bridge sends allows for it"),
        Rule(
            "FLTMODE_CH",
            5,
            lambda value: value > 0,
            "sticks do not interrupt GUIDED, so the pilot needs a mode switch",
        ),
    ),
    needs_setpoints_to_enter=False,
)
# A parameter that only this firmware has. PX4 tells its vehicles apart by MAV_TYPE.
_MARKS = {"RLL2SRV_TCONST": ARDUPLANE, "ATC_RAT_RLL_P": ARDUCOPTER.name}


def dialect_of(airframe: Airframe) -> Dialect:
    if not isinstance(airframe, FixedWing):
        return PX4_MULTICOPTER if airframe.autopilot == "px4" else ARDUCOPTER
    if airframe.autopilot != "px4":
        raise InputError(f"{airframe.name}: {ARDUPLANE_REFUSAL}")
    return PX4_FIXED_WING


def rules_for(airframe: Airframe, values: Parameters) -> Iterator[Rule]:
    """The firmware's own rules, then those that tie it to the airframe file."""
    dialect = dialect_of(airframe)
    for rule in dialect.rules:
        is_renamed = rule is _PX4_STICKS and _PX4_1_18_STICKS.name in values
        yield _PX4_1_18_STICKS if is_renamed else rule
    for gain, names in dialect.gain_names.items():
        for name, factor, trained in zip(
            names, _PX4_GAIN_FACTORS, getattr(airframe.rate_gains, gain), strict=True
        ):
            scale = (values.get(factor) or 1.0) if dialect is PX4_MULTICOPTER else 1.0
            yield _near(name, trained / scale, "rate_gains", rel_tol=GAIN_TOLERANCE, abs_tol=1e-3)
    if isinstance(airframe, FixedWing):
        speed_mps = airframe.cruise_airspeed_mps
        yield _near("FW_AIRSPD_TRIM", speed_mps, "cruise_airspeed_mps", rel_tol=0.1)
    else:
        name = "THR_MDL_FAC" if dialect is PX4_MULTICOPTER else "MOT_THST_EXPO"
        yield _near(name, airframe.thrust_expo, "thrust_expo", abs_tol=0.1)


def _near(name: str, trained: float, key: str, **tolerances: float) -> Rule:
    reason = f"or correct {key} in the airframe file and train again"
    return Rule(name, trained, lambda value: math.isclose(value, trained, **tolerances), reason)


def parameter_names(airframe: Airframe, known: Parameters) -> list[str]:
    """Those worth asking for next. MAVROS logs a warning for each one that it lacks."""
    marks = ["MAV_TYPE", *_MARKS]
    if _firmware_name(known) != dialect_of(airframe).name:
        return marks
    if not parameter_problems(airframe, known):
        return list(known)
    ruled = [rule.name for rule in rules_for(airframe, {})]
    return list(dict.fromkeys([*marks, *ruled, *_PX4_GAIN_FACTORS, _PX4_1_18_STICKS.name]))


def suggested_parameters(airframe: Airframe) -> dict[str, float]:
    """The parameters of an autopilot that is set up for this airframe."""
    values = {rule.name: float(rule.suggested) for rule in rules_for(airframe, {})}
    if airframe.autopilot == "px4":
        is_wing = isinstance(airframe, FixedWing)
        values["MAV_TYPE"] = float(PX4_FIXED_WING_TYPE if is_wing else PX4_MULTIROTOR_TYPES[0])
    return values


def parameter_problems(airframe: Airframe, values: Parameters) -> list[str]:
    found, wanted = _firmware_name(values), dialect_of(airframe).name
    if found is None or (found == wanted and len(values) == 1):
        return ["the autopilot's parameters are unread: MAVROS needs about 15 s after connecting"]
    if found == ARDUPLANE:
        return [ARDUPLANE_REFUSAL]
    if found != wanted:
        return [f"the policy is for {wanted}, but this is {found}: train one for this vehicle"]
    problems = []
    for rule in rules_for(airframe, values):
        value = values.get(rule.name, math.nan)
        if not (math.isfinite(value) and rule.accepts(value)):
            shown = f"{value:.4g}" if math.isfinite(value) else "unreadable"
            problems.append(
                f"{rule.name} is {shown}: set it to {rule.suggested:.4g} ({rule.reason})"
            )
    return problems


def _firmware_name(values: Parameters) -> str | None:
    for mark, name in _MARKS.items():
        if mark in values:
            return name
    if (kind := values.get("MAV_TYPE")) is None:
        return None
    if kind in PX4_MULTIROTOR_TYPES:
        return PX4_MULTICOPTER.name
    return PX4_FIXED_WING.name if kind == PX4_FIXED_WING_TYPE else f"a PX4 of MAV_TYPE {kind:g}"
