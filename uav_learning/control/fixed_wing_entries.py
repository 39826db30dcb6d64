"""What a fixed wing's entries are. Its left mirrors its right, which parts pitch from roll."""

from uav_learning.control.observation import OFFSET, UNUSED, Entry, Partner

LONGITUDINAL = ("elevator", "throttle")
COURSE_INTEGRAL_PER_S = 0.02


def entries(has_rudder: bool) -> dict[str, Entry]:
    """Each number is the entry's usual size."""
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
            leader="course_error_rad"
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
