"""What a multirotor's law carries from one step to the next."""

from typing import Any, NamedTuple

from uav_learning.control.law import NO_ACTION, Action, Goal
from uav_learning.control.multirotor_constants import Constants
from uav_learning.maths import ZERO, Vec3, clip, where


def filtered(value: Any, summed: Any, time_s: float, dt_s: float) -> Any:
    """A first-order filter's step. It takes its input summed over the step, which may be zero."""
    return (value * time_s + summed) / (time_s + dt_s)


class Slope(NamedTuple):
    """A running least-squares fit of one vector to a multiple of another. Old data fades."""

    product: float = 0.0
    square: float = 0.0

    def after(self, given: Vec3, summed: Vec3, fade_s: float, dt_s: float) -> "Slope":
        """`summed` is the vector to explain, summed over the step."""
        kept = fade_s / (fade_s + dt_s)
        return Slope(
            self.product * kept + given.dot(summed), self.square * kept + given.dot(given) * dt_s
        )

    def value(self, doubt: float, most: float) -> float:
        """It stays near zero until the summed square of what was given has passed `doubt`."""
        return clip(self.product / (self.square + doubt), -most, most)


class DragFit(NamedTuple):
    """Drag beyond the airframe file's, as wind or a wrong file gives.

    The unexplained push tells of it too late, whereas its slope by the goal's velocity can be fed
    forward. Both lose their recent means first, so that a steady wind does not count as slope.
    """

    mean_push_mps2: Vec3 = ZERO  # in the world frame, like the next
    mean_velocity_mps: Vec3 = ZERO
    per_s: Slope = Slope()

    def after(
        self, push_mps2: Vec3, velocity_mps: Vec3, constants: Constants, dt_s: float
    ) -> "DragFit":
        mean_s, fade_s = constants.drag_mean_time_s, constants.fit_fade_time_s
        mean_mps2 = filtered(self.mean_push_mps2, push_mps2 * dt_s, mean_s, dt_s)
        mean_mps = filtered(self.mean_velocity_mps, velocity_mps * dt_s, mean_s, dt_s)
        drag_mps = (mean_mps2 - push_mps2) * dt_s
        per_s = self.per_s.after(velocity_mps - mean_mps, drag_mps, fade_s, dt_s)
        return DragFit(mean_mps2, mean_mps, per_s)


class SwayFit(NamedTuple):
    """How a satellite estimate's position errs as the vehicle manoeuvres.

    If the autopilot misjudges its receiver's delay, the position runs early or late, and swings
    too wide or too narrow. The velocity, which comes mostly from the accelerometers, is nearer the
    truth. So the error is taken to be a lead times the goal's velocity, plus a swing times its
    acceleration, and both are fitted to how far the position jumps from what the velocity explains.
    """

    lead_s: Slope = Slope()
    swing_s2: Slope = Slope()
    bias_mps: Vec3 = ZERO  # of the velocity; over a long leg it would pass for a lead
    error_m: Vec3 = ZERO  # at present, like the next
    rising_mps: Vec3 = ZERO

    def after(self, jump_m: Vec3, goal: Goal, constants: Constants, dt_s: float) -> "SwayFit":
        jump_m = where(jump_m.norm() < constants.jitter_limit_m, jump_m, ZERO)  # more is a reset
        unexplained_m = jump_m - self.rising_mps * dt_s
        bias_mps = filtered(self.bias_mps, unexplained_m, constants.sway_bias_time_s, dt_s)
        sway_m, fade_s = jump_m - bias_mps * dt_s, constants.fit_fade_time_s
        leads = self.lead_s.after(goal.acceleration_mps2, sway_m, fade_s, dt_s)
        swings = self.swing_s2.after(goal.jerk_mps3, sway_m, fade_s, dt_s)
        lead_s = leads.value(constants.sway_doubt, constants.sway_limit_s)
        swing_s2 = swings.value(constants.sway_doubt, constants.sway_limit_s**2)
        return SwayFit(
            leads,
            swings,
            bias_mps,
            goal.velocity_mps * lead_s + goal.acceleration_mps2 * swing_s2,
            goal.acceleration_mps2 * lead_s + goal.jerk_mps3 * swing_s2,
        )


class Memory(NamedTuple):
    position_m: Vec3  # as last measured, like the next two
    velocity_mps: Vec3
    rates_radps: Vec3
    integral: Vec3 = ZERO
    push_mps2: Vec3 = ZERO
    velocity_trim_mps: Vec3 = ZERO
    last_action: Action = NO_ACTION
    recent_action: Action = NO_ACTION  # filtered, much as the vehicle answers
    unexplained_mps2: Vec3 = ZERO
    jitter_m: Vec3 = ZERO
    stray_radps: Vec3 = ZERO  # how much faster the vehicle turns than it is told to
    drag_fit: DragFit = DragFit()
    sway_fit: SwayFit = SwayFit()
