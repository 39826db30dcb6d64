"""How much wind and how fast a curve a multirotor can take, from its airframe file alone.

No policy comes into this, so a poor policy cannot earn itself an easier test.
"""

import math

from uav_learning.maths import Vec3
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

GUST_SIGMAS = 3.0
STEPS = 20
WIND_THRUST_SHARE = 0.85
WIND_TILT_RAD = math.radians(40.0)
CURVE_THRUST_SHARE = 0.85
CURVE_TILT_RAD = math.radians(55.0)


def wind_share(frame: Multirotor) -> float:
    """The share of its envelope's wind and gusts that the vehicle can hover in, and still steer."""

    def can_hover(share: float) -> bool:
        envelope = frame.envelope.with_wind(share)
        air_mps = envelope.wind_mps + GUST_SIGMAS * envelope.gust_mps
        drag_mps2 = air_mps * frame.drag_per_s * envelope.drag_scale.high
        return _can_push(frame, drag_mps2, 0.0, WIND_THRUST_SHARE, WIND_TILT_RAD)

    return next((n / STEPS for n in range(STEPS, 0, -1) if can_hover(n / STEPS)), 0.0)


def pace(frame: Multirotor, envelope: Envelope, amplitudes_m: Vec3, frequencies_hz: Vec3) -> float:
    """The share of a curve's speed at which it leaves thrust and tilt for correcting errors."""

    def can_follow(share: float) -> bool:
        omega = frequencies_hz * (math.tau * share)
        velocity_mps = amplitudes_m.times(omega)
        acceleration_mps2 = velocity_mps.times(omega)
        drag_per_s = frame.drag_per_s * envelope.drag_scale.high
        # A sine's speed peaks a quarter turn from its acceleration.
        lean_mps2 = drag_per_s * envelope.wind_mps + math.hypot(
            acceleration_mps2.horizontal().norm(), drag_per_s * velocity_mps.horizontal().norm()
        )
        return _can_push(frame, lean_mps2, acceleration_mps2.z, CURVE_THRUST_SHARE, CURVE_TILT_RAD)

    return next((n / STEPS for n in range(STEPS, 1, -1) if can_follow(n / STEPS)), 1 / STEPS)


def _can_push(
    frame: Multirotor, lean_mps2: float, climb_mps2: float, thrust_share: float, tilt_rad: float
) -> bool:
    """Whether the weakest motors of the envelope give these accelerations within the shares."""
    most_mps2 = frame.max_thrust_n / frame.mass_kg * frame.envelope.thrust_scale.low
    spare_mps2 = most_mps2 - GRAVITY_MPS2
    needed_mps2 = math.hypot(lean_mps2, GRAVITY_MPS2 + climb_mps2) - GRAVITY_MPS2
    return (
        needed_mps2 <= thrust_share * spare_mps2
        and math.atan2(lean_mps2, GRAVITY_MPS2 - climb_mps2) <= tilt_rad
    )
