"""What a fixed wing's entries are. Its left mirrors its right, which parts pitch from roll."""

import math
from typing import NamedTuple

from uav_learning.control.fixed_wing_performance import Performance, response
from uav_learning.control.law import ActionScaling
from uav_learning.control.observation import OFFSET, SLOW, UNUSED, Entry, Partner
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

LONGITUDINAL = ("elevator", "throttle")
COURSE_INTEGRAL_PER_S = 0.02
DESIGNED_SPREADS = 3  # a search starts at a designed gain, which is this many of its spreads
SPREAD = 0.4


class Gain(NamedTuple):
    action: str
    entry: str
    suffix: str
    size: float
    is_designed: bool = True  # if not, it is zero in the design, and `size` is what might help


def design(wing: FixedWing, scaling: ActionScaling, can: Performance) -> list[Gain]:
    """Successive loops, at bandwidths that the airframe allows. A search starts from these."""
    answer, own, speed_mps = response(wing), wing.stabiliser.gains, wing.cruise_airspeed_mps
    roll, pitch, yaw = (math.copysign(1.0, nm) for nm in scaling.full_torque_nm)
    steady = answer.effort_per_radps
    aileron_per_rad = roll * (steady.x + own.p.x) * answer.bank_per_s
    aileron_per_course = -aileron_per_rad * speed_mps / GRAVITY_MPS2 * can.course_per_s
    elevator_per_mps = -pitch * (steady.y + own.p.y) * answer.path_per_s / speed_mps
    elevator_per_m = elevator_per_mps * can.height_per_s
    per_throttle = 1.0 / (wing.trim.throttle * scaling.thrust_range)
    per_mps2 = answer.throttle_per_mps2 * per_throttle
    throttle_per_mps = per_mps2 * answer.airspeed_per_s
    throttle_per_climb = per_mps2 * GRAVITY_MPS2 / speed_mps
    gains = [
        Gain("aileron", "bank_error_rad", "", aileron_per_rad),
        Gain("aileron", "rate_error_radps", "_x", roll * (own.p.x + 0.15 * steady.x)),
        Gain("aileron", "error_integral", "_z", 0.12 * aileron_per_course),
        Gain("aileron", "course_error_rad", "", 0.3 * aileron_per_course, False),
        Gain("aileron", "rate_error_radps", "_z", 0.6 * steady.x, False),
        Gain("elevator", "climb_error_mps", "", elevator_per_mps),
        Gain("elevator", "rate_error_radps", "_y", pitch * (own.p.y + 0.35 * steady.y)),
        Gain(
            "elevator", "turn_radps", "_y", 0.85 * pitch * math.sqrt(own.feed_forward.y * steady.y)
        ),
        Gain("elevator", "wanted_climb_mps2", "", -pitch * (steady.y + own.p.y) / speed_mps),
        Gain("elevator", "error_integral", "_x", 0.1 * elevator_per_m),
        Gain("elevator", "altitude_error_m", "", 0.6 * elevator_per_m),
        Gain("elevator", "airspeed_error_mps", "", 0.1 * elevator_per_mps, False),
        Gain("throttle", "airspeed_error_mps", "", throttle_per_mps),
        Gain("throttle", "error_integral", "_y", 0.1 * throttle_per_mps),
        Gain("throttle", "wanted_climb_mps", "", throttle_per_climb),
        Gain("throttle", "wanted_airspeed_mps", "", answer.throttle_per_mps * per_throttle),
        Gain("throttle", "climb_error_mps", "", 0.6 * throttle_per_climb),
    ]
    if wing.yaw.rudder and wing.stabiliser.takes_yaw:
        gains += [
            Gain("rudder", "rate_error_radps", "_z", yaw * (own.p.z + steady.z)),
            Gain("rudder", "turn_radps", "_z", yaw * own.feed_forward.z),
            Gain("rudder", "bank_error_rad", "", 0.3, False),
        ]
    return gains


def designed_entries(wing: FixedWing, scaling: ActionScaling, can: Performance) -> dict[str, Entry]:
    """The search moves the design's gains, and no others."""
    found = dict.fromkeys(entries(has_rudder=False), UNUSED)
    for action, name, suffix, size, is_designed in design(wing, scaling, can):
        kind, scales, _, _, signs, *_ = found.get(name, UNUSED)
        found[name] = Entry(
            (*kind, {(action, suffix): math.copysign(1.0, size)}),
            (*scales, abs(size) / (DESIGNED_SPREADS * SPREAD) if is_designed else abs(size)),
            signs=(*signs, DESIGNED_SPREADS * is_designed),
        )
    return found | {"error_integral": found["error_integral"]._replace(movers=SLOW)}


def entries(has_rudder: bool) -> dict[str, Entry]:
    """For a law with no `performance`. Each number is the entry's usual size."""
    lateral = _lateral(has_rudder)
    # The course's integral does so little that a search would leave its sign to chance.
    integral = Partner("error_integral", COURSE_INTEGRAL_PER_S, _heard(("_z", lateral, 1.0)).kind)
    return {
        "altitude_error_m": _heard(("", LONGITUDINAL, 20.0)),
        "airspeed_error_mps": _heard(("", LONGITUDINAL, 5.0)),
        "course_error_rad": _heard(("", lateral, 1.0))._replace(partners=(integral,)),
        "up": _heard(("_x", LONGITUDINAL, 0.5), ("_y", lateral, 1.0), ("_z", LONGITUDINAL, 1.0)),
        "rates_radps": _heard(
            ("_x", lateral, 5.0), ("_y", LONGITUDINAL, 2.0), ("_z", lateral, 2.0)
        ),
        "airspeed_mps": _heard(("", LONGITUDINAL, 30.0)),
        "alpha_rad": _heard(("", LONGITUDINAL, 0.5)),
        "beta_rad": _heard(("", lateral, 0.5)),
        "error_integral": _heard(("_x", LONGITUDINAL, 60.0), ("_y", LONGITUDINAL, 20.0))._replace(
            leader="course_error_rad", movers=SLOW
        ),
        OFFSET: _heard(("", LONGITUDINAL, 20.0), ("", lateral, 50.0)),
        # These two depend on the heading, and no task does.
        "east": UNUSED,
        "north": UNUSED,
    }


def guess(is_vector: bool, has_rudder: bool) -> Entry:
    actions = LONGITUDINAL + _lateral(has_rudder)
    suffixes = ("_x", "_y", "_z") if is_vector else ("",)
    return _heard(*((suffix, actions, 1.0) for suffix in suffixes))


def _lateral(has_rudder: bool) -> tuple[str, ...]:
    return ("aileron", "rudder") if has_rudder else ("aileron",)


def _heard(*parts: tuple[str, tuple[str, ...], float]) -> Entry:
    """An entry from each of its numbers' suffix, the controls that listen to it, and its size."""
    ways = [(action, suffix, size) for suffix, actions, size in parts for action in actions]
    return Entry(
        tuple({(action, suffix): 1.0} for action, suffix, _ in ways),
        tuple(1.0 / size for _, _, size in ways),
    )
