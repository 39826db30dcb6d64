"""What a reference may ask of one multirotor, under one set of limits."""

import math
from typing import NamedTuple

import numpy as np

from uav_learning.control import capability
from uav_learning.control.limits import GOAL_MARGIN_M, LOOK_AHEAD_S, REFERENCE_SHARE, Limits
from uav_learning.control.multirotor import MultirotorLaw
from uav_learning.control.network import Array
from uav_learning.control.planning.motion import Motion
from uav_learning.errors import InputError
from uav_learning.maths import Vec3, clip
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

JOINING_SHARE = 0.95  # of each limit
CURVE_MARGIN_M, JOINING_MARGIN_M = 0.2, 0.1  # inside the fence
EASY_LOOK_AHEAD_S = 0.8  # further than the supervisor looks, so that a move slows in good time
SPEED_ROOM_MPS, GPS_SPEED_ROOM_MPS = 0.8, 1.5  # under the speed limit, for the vehicle's overshoot
# A move's tilting rate, over that allowed for a lasting curve. It may be more, as a move peaks only
# for a moment; but with GPS the estimate lags, and the vehicle overshoots.
EASY_RATE_SHARE, GPS_RATE_SHARE = 1.3, 0.9
EASY_LIFT_SHARE = 0.6  # the least lift, over the weight
FLOOR_MPS, FLOOR_PER_S = 0.3, 0.7  # the easy descent at the floor, and its growth with height
LAGGING_MPS = 2.0  # for a policy that does not see its goal's motion
VERTICAL_JERK_MPS3, YAW_RADPS2 = 15.0, 2.0  # the most that guidance asks of any vehicle


class Needs(NamedTuple):
    """What a reference asks, in still air. Each is harder to give when it is greater."""

    beyond_fence_m: float  # where the supervisor looks
    speed_mps: float
    descent_mps: float
    tilt_rad: float
    thrust_mps2: float
    falling_mps2: float
    tilt_rate_radps: float
    nearing_fence_m: float = math.inf  # further ahead
    descent_at_floor_mps: float = math.inf
    vertical_jerk_mps3: float = math.inf


# How much of each need, beyond what is easy, makes one unit of strain.
_SCALES = np.array(Needs(1.0, 2.0, 1.0, 0.5, 5.0, 5.0, 2.0, 2.0, 1.0, 20.0))[:, None]


class Bounds:
    """The most that a reference may need, in three tiers.

    `easy` is for moves that guidance makes up, and `curve` for a user's own. `joining` allows a
    little more, to get on or off such a curve.
    """

    def __init__(self, law: MultirotorLaw, limits: Limits) -> None:
        frame = law.airframe
        self._frame, self.limits = frame, limits
        agility = capability.agility(frame, limits.max_tilt_deg)
        is_ideal = law.profile == "ideal"
        # The bridge fits the law to its limits anew, if they are not those of the policy.
        law_rad = max(law.constants.tilt_limit_rad, agility.tilt_limit_rad)
        law_radps = max(law.constants.max_tilt_rate_radps, agility.max_tilt_rate_radps)

        def hard(share: float, margin_m: float) -> Needs:
            tilt_rad = share * math.radians(limits.max_tilt_deg)
            spare = share / REFERENCE_SHARE
            return Needs(
                -margin_m,
                share * limits.max_speed_mps,
                limits.max_descent_mps,
                tilt_rad if is_ideal else min(tilt_rad, spare * law_rad),
                share * frame.max_thrust_n / frame.mass_kg,
                spare * (1.0 - law.constants.min_thrust_share) * GRAVITY_MPS2,
                spare * (capability.MOST_RATE_RADPS if is_ideal else law_radps),
            )

        self.curve = hard(REFERENCE_SHARE, CURVE_MARGIN_M)
        self.joining = hard(JOINING_SHARE, JOINING_MARGIN_M)

        most_mps2 = capability.most_thrust_mps2(frame)
        spare_mps2 = capability.THRUST_SHARE * max(most_mps2 - GRAVITY_MPS2, 0.5)
        tilt_rad = min(capability.TILT_SHARE * agility.tilt_limit_rad, self.curve.tilt_rad)
        lean_mps2 = GRAVITY_MPS2 * min(
            math.tan(tilt_rad), math.sqrt((1.0 + spare_mps2 / GRAVITY_MPS2) ** 2 - 1.0)
        )
        # Wind and drag may take most of the lean, but never all.
        wind_mps, speeds_mps = frame.envelope.wind_mps, np.geomspace(0.25, 200.0, 200)
        drags_mps2 = speeds_mps * (frame.drag_per_s + frame.quadratic_drag_per_m * speeds_mps)
        lean_mps2 -= min(float(np.interp(wind_mps, speeds_mps, drags_mps2)), lean_mps2 / 2)
        drags_mps2 += 2.0 * frame.quadratic_drag_per_m * wind_mps * speeds_mps
        rate_share = GPS_RATE_SHARE if frame.gps else EASY_RATE_SHARE
        room_mps = GPS_SPEED_ROOM_MPS if frame.gps else SPEED_ROOM_MPS
        self.speed_mps = min(
            clip(limits.max_speed_mps - room_mps, limits.max_speed_mps / 2, self.curve.speed_mps),
            float(np.interp(0.6 * lean_mps2, drags_mps2, speeds_mps)),
            math.inf if law.constants.shows_goal_motion else LAGGING_MPS,
        )
        climbing_per_s = frame.vertical_drag_per_s + frame.quadratic_drag_per_m * self.speed_mps
        self._climb_mps = 0.5 * spare_mps2 / max(climbing_per_s, 0.4)
        self._descent_mps = REFERENCE_SHARE * limits.max_descent_mps
        self.easy = Needs(
            CURVE_MARGIN_M - GOAL_MARGIN_M,
            1.02 * self.speed_mps,
            1.05 * self._descent_mps,
            math.atan2(lean_mps2, GRAVITY_MPS2),
            min(GRAVITY_MPS2 + spare_mps2, self.curve.thrust_mps2),
            (1.0 - EASY_LIFT_SHARE) * GRAVITY_MPS2,
            rate_share
            * min(agility.curve_rate_radps, capability.RATE_SHARE * agility.max_tilt_rate_radps),
            CURVE_MARGIN_M - GOAL_MARGIN_M,
            FLOOR_MPS,
            VERTICAL_JERK_MPS3,
        )
        self.yaw_rate_radps = min(
            math.radians(limits.max_yaw_rate_degps),
            REFERENCE_SHARE * law.constants.max_rates_radps.z,
        )
        quickest_radps2 = agility.max_yaw_lead_radps * frame.rate_bandwidth_per_s.z
        self.yaw_radps2 = min(YAW_RADPS2, 0.3 * quickest_radps2)

    def top_speeds_mps(self, directions: Array) -> Array:
        """The cruising speed along each unit vector."""
        up = directions[..., 2]
        slowness = np.maximum(up / self._climb_mps, -up / self._descent_mps)
        return 1.0 / np.maximum(slowness, 1.0 / self.speed_mps)

    def speeds_at_mps(self, positions_m: Array, directions: Array) -> Array:
        """The easy speed from each position, which is less towards the fence. Rows are axes."""
        limits, (east_m, north_m, up_m), up = self.limits, positions_m, directions[2]
        margin_m, radii_m = -self.easy.nearing_fence_m, np.hypot(east_m, north_m)
        outward_m = east_m * directions[0] + north_m * directions[1]
        level2 = np.maximum(1.0 - up**2, 1e-9)
        room_m2 = np.maximum((limits.fence_radius_m - margin_m) ** 2 - radii_m**2, 0.0)
        to_wall_m = (np.sqrt(outward_m**2 + level2 * room_m2) - outward_m) / level2
        gaps_m = np.where(up > 0.0, limits.ceiling_m - up_m, up_m - limits.floor_m) - margin_m
        to_fence_m = np.minimum(to_wall_m, gaps_m / np.maximum(np.abs(up), 1e-9))
        sinking_mps = (FLOOR_MPS + FLOOR_PER_S * (up_m - limits.floor_m)) / np.maximum(-up, 1e-9)
        near_mps = np.minimum(to_fence_m / EASY_LOOK_AHEAD_S, sinking_mps)
        return np.minimum(near_mps, self.top_speeds_mps(directions.T))

    def needs(self, samples: Array) -> Array:
        """The fields of `Needs`, for an array whose first axes are order and direction."""
        position_m, velocity_mps, acceleration_mps2, jerk_mps3 = samples
        frame = self._frame
        drag_per_s = np.array([frame.drag_per_s, frame.drag_per_s, frame.vertical_drag_per_s])
        speed_mps = np.sqrt((velocity_mps**2).sum(axis=0))
        push_mps2 = acceleration_mps2 + (velocity_mps.T * drag_per_s).T
        push_mps2 += velocity_mps * (frame.quadratic_drag_per_m * speed_mps)
        lift_mps2 = push_mps2[2] = push_mps2[2] + GRAVITY_MPS2
        lean2 = push_mps2[0] ** 2 + push_mps2[1] ** 2
        thrust2 = np.maximum(lean2 + lift_mps2**2, 1e-6)
        swing2 = (jerk_mps3**2).sum(axis=0) - (jerk_mps3 * push_mps2).sum(axis=0) ** 2 / thrust2
        here_m = self._beyond_m(position_m)
        return np.array(
            [
                np.maximum(here_m, self._beyond_m(position_m + velocity_mps * LOOK_AHEAD_S)),
                speed_mps,
                -velocity_mps[2],
                np.arctan2(np.sqrt(lean2), lift_mps2),
                np.sqrt(thrust2),
                GRAVITY_MPS2 - lift_mps2,
                np.sqrt(np.abs(swing2) / thrust2),
                self._beyond_m(position_m + velocity_mps * EASY_LOOK_AHEAD_S),
                -velocity_mps[2] - FLOOR_PER_S * (position_m[2] - self.limits.floor_m),
                np.abs(jerk_mps3[2]),
            ]
        )

    def strains(self, samples: Array) -> Array:
        """How far from easy each of some plans is: zero if easy, and infinite if not allowed.

        They share their first sample. What that needs is always allowed, so there is a way back
        from beyond a limit.
        """
        needs = self.needs(samples)
        given, most = needs[:, 0, 0] + 1e-6, needs.max(axis=1)
        over = (most - np.maximum(self.easy, given)[:, None]) / _SCALES
        is_allowed = (most <= np.maximum(self.joining, given)[:, None]).all(axis=0)
        return np.where(is_allowed, np.maximum(over.max(axis=0), 0.0), np.inf)

    def refusal(self, curve: Motion) -> InputError | None:
        """Why a user's curve cannot be flown. Its knots must be close together."""
        needs = self.needs(curve.knots.transpose(1, 2, 0).copy())
        most, allowed = Needs(*needs.max(axis=1)), self.curve
        if not len(over := np.flatnonzero(np.greater(most, allowed))):
            return None
        worst = needs[over[0]].argmax()
        here_m, velocity_mps = (Vec3(*row) for row in curve.knots[worst, :2])
        side = self.limits.outside(here_m + velocity_mps * LOOK_AHEAD_S, CURVE_MARGIN_M)
        side = side or self.limits.outside(here_m, CURVE_MARGIN_M)
        unit, scale = [
            ("", 0.0),
            ("m/s (see max_speed_mps)", 1.0),
            ("m/s of descent (see max_descent_mps)", 1.0),
            ("degrees of tilt (see max_tilt_deg)", math.degrees(1.0)),
            ("N of thrust", self._frame.mass_kg),
            ("m/s² downwards", 1.0),
            ("rad/s of roll or pitch", 1.0),
        ][over[0]]
        what = (
            f"needs {scale * most[over[0]]:.1f} {unit}, and this vehicle may use "
            f"{scale * allowed[over[0]]:.1f}; slow it down"
        )
        what = what if unit else f"would be crossing {side}, or within {CURVE_MARGIN_M:g} m of it"
        return InputError(f"at {curve.times_s[worst]:.1f} s it {what}")

    def _beyond_m(self, position_m: Array) -> Array:
        (east_m, north_m, up_m), limits = position_m, self.limits
        wall_m = np.sqrt(east_m**2 + north_m**2) - limits.fence_radius_m
        return np.maximum(wall_m, np.maximum(limits.floor_m - up_m, up_m - limits.ceiling_m))
