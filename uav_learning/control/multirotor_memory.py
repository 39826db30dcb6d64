"""What a multirotor's law carries from one step to the next."""

from typing import Any, NamedTuple

from uav_learning.control.law import NO_ACTION, Action
from uav_learning.maths import ZERO, Vec3


def filtered(value: Any, summed: Any, time_s: float, dt_s: float) -> Any:
    """A first-order filter's step. It takes its input summed over the step, which may be zero."""
    return (value * time_s + summed) / (time_s + dt_s)


class DragFit(NamedTuple):
    """A running least-squares fit of the unexplained push to the goal's velocity.

    Wind, a payload or a wrong airframe file all change the drag. The push alone tells of that too
    late, whereas a fitted slope can be fed forward. Each side loses its recent mean first, so
    that a steady wind does not count as slope.
    """

    mean_push_mps2: Vec3 = ZERO  # in the world frame, like the next
    mean_velocity_mps: Vec3 = ZERO
    product_m2ps2: float = 0.0  # these two are summed over time, and fade
    square_m2ps: float = 0.0

    def after(
        self, push_mps2: Vec3, velocity_mps: Vec3, mean_s: float, fade_s: float, dt_s: float
    ) -> "DragFit":
        mean_mps2 = filtered(self.mean_push_mps2, push_mps2 * dt_s, mean_s, dt_s)
        mean_mps = filtered(self.mean_velocity_mps, velocity_mps * dt_s, mean_s, dt_s)
        swing_mps, kept = velocity_mps - mean_mps, fade_s / (fade_s + dt_s)
        return DragFit(
            mean_mps2,
            mean_mps,
            self.product_m2ps2 * kept + swing_mps.dot(mean_mps2 - push_mps2) * dt_s,
            self.square_m2ps * kept + swing_mps.dot(swing_mps) * dt_s,
        )

    def extra_per_s(self, doubt_m2ps: float) -> float:
        """Drag beyond the airframe file's. It is near zero until the goal has moved enough."""
        return self.product_m2ps2 / (self.square_m2ps + doubt_m2ps)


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
