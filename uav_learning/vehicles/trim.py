"""Straight and level flight for a fixed wing, or the reason that there is none."""

from collections.abc import Sequence

from uav_learning.errors import InputError
from uav_learning.maths import Vec3
from uav_learning.vehicles.fixed_wing import Controls, FixedWing, Trim

TOLERANCE = 1e-5  # m/s² and rad/s²


def imbalance(wing: FixedWing, trim: Trim) -> list[float]:
    """The six accelerations that are left at a trim."""
    controls = Controls(trim.surfaces_rad, trim.throttle)
    linear, angular = wing.acceleration(wing.level_flight(trim), controls)
    return [*linear, *angular]


def is_balanced(wing: FixedWing, trim: Trim) -> bool:
    return all(abs(acceleration) < TOLERANCE for acceleration in imbalance(wing, trim))


def solve_trim(wing: FixedWing) -> Trim:
    # Imported here: policy files carry their trim, so the companion computer needs no SciPy.
    from scipy.optimize import least_squares

    has_rudder = wing.yaw.rudder != 0.0

    def as_trim(unknowns: Sequence[float]) -> Trim:
        alpha, roll, aileron, elevator, yaw_control, throttle = map(float, unknowns)
        # With no rudder, sideslip has to balance the yawing moment.
        rudder, beta = (yaw_control, 0.0) if has_rudder else (0.0, yaw_control)
        return Trim(alpha, beta, roll, Vec3(aileron, elevator, rudder), throttle)

    stall, limit = wing.stall.angle_rad, wing.surface_limit_rad
    solution = least_squares(
        lambda unknowns: imbalance(wing, as_trim(unknowns)),
        x0=[0.0, 0.0, 0.0, 0.0, 0.0, 0.99],
        bounds=(
            [-stall, -0.5, -limit, -limit, -limit, 0.0],
            [stall, 0.5, limit, limit, limit, 1.0],
        ),
        xtol=1e-14,
        ftol=1e-14,
        gtol=1e-14,
    )
    trim = as_trim(solution.x.round(10))
    if not is_balanced(wing, trim):
        raise InputError(
            f"cruise_airspeed_mps: there is no level flight at {wing.cruise_airspeed_mps:g} m/s: "
            + _obstacle(wing, trim)
        )
    return trim


def _obstacle(wing: FixedWing, nearest: Trim) -> str:
    if wing.cruise_airspeed_mps < wing.stall_speed_mps:
        return f"the wing stalls below {wing.stall_speed_mps:.1f} m/s"
    for name, angle_rad in zip(
        ("aileron", "elevator", "rudder"), nearest.surfaces_rad, strict=True
    ):
        if abs(angle_rad) > 0.999 * wing.surface_limit_rad:
            return f"the {name} would have to move past surface_limit_rad"
    if nearest.throttle > 0.999 or wing.max_thrust_n <= 0.0:
        return "drag exceeds the thrust at full throttle"
    return "the wing is too near its stall, or a coefficient has the wrong sign"
