"""What a multirotor's entries are. It looks the same from every side, so roll mirrors pitch."""

from collections.abc import Sequence

from uav_learning.control.observation import FINE, OFFSET, SLOW, UNUSED, Entry, Kind, Partner
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

SIDEWAYS: Kind = ({("roll", "_y"): -1.0, ("pitch", "_x"): 1.0},)  # lean towards the vector
UPWARD: Kind = ({("thrust", "_z"): 1.0},)
THRUSTING: Kind = ({("thrust", ""): 1.0},)
POINTING: Kind = SIDEWAYS + UPWARD
TURNING: Kind = ({("roll", "_x"): 1.0, ("pitch", "_y"): 1.0}, {("yaw", "_z"): 1.0})

# A partner that describes the goal is fed forward: it makes the feedback vanish when tracking is
# perfect. Its own gains, which only correct that, are small.
ENTRIES = {
    "position_error_m": Entry(
        POINTING,
        (1.0, 1.0),
        # A sideways integral does so little that a search would leave its sign to chance.
        (Partner("error_integral_ms", 0.3, SIDEWAYS),),
        signs=(1, 1),
        is_far_reaching=True,
    ),
    "error_integral_ms": Entry(UPWARD, (1.0,), leader="position_error_m", signs=(1,), movers=SLOW),
    "velocity_mps": Entry(
        POINTING,
        (1.0, 1.0),
        (Partner("goal_velocity_mps", -1.0, POINTING),),
        signs=(-1, -1),
        is_far_reaching=True,
    ),
    # What matters is the tilt beyond that which balances the wind and the goal's acceleration.
    "up": Entry(
        POINTING,
        (3.0, 1.0),
        (
            Partner("push_mps2", -1.0 / GRAVITY_MPS2, SIDEWAYS),
            Partner("goal_acceleration_mps2", 1.0 / GRAVITY_MPS2, POINTING),
        ),
        signs=(1, 0),
    ),
    "rates_radps": Entry(
        TURNING,
        (0.5, 0.5),
        (
            Partner("goal_swing_radps", -1.0, SIDEWAYS),
            Partner("goal_turn_radps", -1.0, ({}, TURNING[1])),
        ),
        signs=(-1, -1),
        is_quick=True,
    ),
    "heading_error_rad": Entry(({("yaw", ""): 1.0},), (0.5,), signs=(1,)),
    "push_mps2": Entry(POINTING, (0.1, 0.1)),
    "goal_velocity_mps": Entry(POINTING, (0.03, 0.03)),
    "goal_acceleration_mps2": Entry(POINTING, (0.03, 0.03)),
    "goal_swing_radps": Entry(POINTING, (0.2, 0.2)),
    "unexplained_mps2": Entry(POINTING, (0.1, 0.1), movers=FINE),
    "position_jitter_m": Entry(POINTING, (1.0, 1.0), movers=FINE),
    "near_error_m": Entry(POINTING, (1.0, 1.0), movers=FINE),
    "near_slip_mps": Entry(POINTING, (1.0, 1.0), movers=FINE),
    "stray_radps": Entry(TURNING, (0.5, 0.5), movers=FINE, is_quick=True),
    "overtilt_rad": Entry(TURNING[:1], (1.0,), movers=FINE),
    "last_thrust": Entry(THRUSTING, (0.5,), movers=FINE, is_quick=True),
    "last_torque": Entry(TURNING, (0.5, 0.5), movers=FINE, is_quick=True),
    "recent_thrust": Entry(THRUSTING, (0.5,), movers=FINE),
    "recent_torque": Entry(TURNING, (0.5, 0.5), movers=FINE),
    "goal_turn_radps": Entry(TURNING, (0.2, 0.2), movers=FINE),
    "goal_drag_mps2": Entry(POINTING, (0.1, 0.1), movers=FINE),
    "goal_preview_mps2": Entry(POINTING, (0.1, 0.1), movers=FINE),
    "extra_drag_mps2": Entry(POINTING, (0.1, 0.1), movers=FINE),
    "extra_drag_rise_mps3": Entry(POINTING, (0.1, 0.1), movers=FINE),
    # These two depend on the heading, and no task does. An offset would only shift the goal.
    "east": UNUSED,
    "north": UNUSED,
    OFFSET: UNUSED,
}


def guess(name: str, is_vector: bool, actions: Sequence[str]) -> Entry:
    if not is_vector:
        return Entry(tuple({(action, ""): 1.0} for action in actions), (1.0,) * len(actions))
    if name.endswith(("_m", "_mps", "_mps2")):
        return Entry(POINTING, (1.0, 1.0))
    return Entry(POINTING + TURNING, (1.0, 1.0, 0.5, 0.5))
