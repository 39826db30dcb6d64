"""Track a moving reference."""

import dataclasses
import math
from functools import cached_property
from typing import NamedTuple

from uav_learning.control import capability
from uav_learning.control.law import CONTROL_PERIOD_S, PREVIEW_S, Goal
from uav_learning.control.limits import Limits
from uav_learning.control.multirotor import CENTRE_M
from uav_learning.maths import UP, Draws, Quaternion, Vec3, clip, cos, gaussian, minimum, sin, where
from uav_learning.tasks.multirotor import WALL_M, MultirotorTask
from uav_learning.tasks.task import Demands, Moment
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

AMPLITUDES_M = Vec3(2.5, 2.5, 0.8)
FREQUENCIES_HZ = Vec3(0.15, 0.30, 0.20)
SPREAD_M = 0.19  # on each axis, which is 0.3 m away on average
TRACKED_M = 0.5
FASTEST_PACE = 2.0  # looser limits are tested on a faster curve, if the vehicle can fly one
ROAMING_HZ, CLIMBING_SHARE = ((0.1, 0.45), (0.1, 0.65), (0.1, 0.4)), 0.25


class Lissajous(NamedTuple):
    amplitudes_m: Vec3
    frequencies_hz: Vec3
    phases_rad: Vec3
    heading_rad: float = 0.0
    yaw_rate_radps: float = 0.0
    late_squared_error_m2s: float = 0.0

    def at(self, time_s: float) -> Goal:
        omega = self.frequencies_hz * math.tau
        angles_rad = self.phases_rad + omega * time_s
        offset_m = self.amplitudes_m.times(Vec3(*map(sin, angles_rad)))
        velocity_mps = self.amplitudes_m.times(omega).times(Vec3(*map(cos, angles_rad)))
        spring = -omega.times(omega)
        acceleration_mps2, jerk_mps3 = offset_m.times(spring), velocity_mps.times(spring)
        later_m = self.amplitudes_m.times(Vec3(*map(sin, angles_rad + omega * PREVIEW_S)))
        return Goal(
            CENTRE_M + offset_m,
            self.heading_rad + self.yaw_rate_radps * time_s,
            velocity_mps,
            acceleration_mps2,
            jerk_mps3,
            yaw_rate_radps=self.yaw_rate_radps,
            preview_mps2=later_m.times(spring) - acceleration_mps2 - jerk_mps3 * PREVIEW_S,
        )


class Trajectory(MultirotorTask):
    leash_m = 1.0
    reach_m = 2.0
    shows_goal_motion = True

    def start(self, rng: Draws) -> tuple[State, Lissajous]:
        curve = Lissajous(AMPLITUDES_M, FREQUENCIES_HZ, Vec3(rng.angle(), rng.angle(), rng.angle()))
        if self.practice:
            # Other shapes and paces, so that the policy follows users' curves too.
            other = curve._replace(
                amplitudes_m=AMPLITUDES_M * rng.uniform(0.0, 0.8),
                frequencies_hz=Vec3(*(rng.uniform(0.05, 0.3) for _ in range(3))),
            )
            curve = where(rng.chance(0.25), other, curve)
        curve = curve._replace(frequencies_hz=curve.frequencies_hz * self.demands.pace)
        if self.is_roaming:
            curve = self._any_curve(curve, rng)
        goal = curve.at(0.0)
        state, heading_rad = self.upset(rng, self.scatter(rng, goal.position_m, SPREAD_M))
        state = state._replace(velocity_mps=state.velocity_mps + goal.velocity_mps)
        # Guidance joins a curve smoothly, so the hardest ones are never met from level flight.
        if self.is_roaming or self.demands.pace > 1.0:
            up = goal.acceleration_mps2 + UP * GRAVITY_MPS2
            lean = Quaternion(up.norm() + up.z, -up.y, up.x, 0.0).normalised()
            state = state._replace(attitude=lean @ state.attitude)
        return state, curve._replace(heading_rad=heading_rad)

    def _any_curve(self, curve: Lissajous, rng: Draws) -> Lissajous:
        """From a hover to the widest, fastest and tightest curves that guidance accepts."""
        speed_mps, lean_mps2, jerk_mps3 = capability.most_motion(self.airframe, self.limits)
        frequencies_hz = Vec3(*(rng.uniform(*span) for span in ROAMING_HZ))
        bearing_rad, size = rng.angle(), clip(rng.uniform(-0.2, 1.2), 0.0, 1.0)
        shares = Vec3(cos(bearing_rad), sin(bearing_rad), rng.within(CLIMBING_SHARE)) * size

        def widest_m(frequency_hz: float) -> float:
            omega = math.tau * frequency_hz
            by_motion_m = minimum(speed_mps, minimum(lean_mps2, jerk_mps3 / omega) / omega) / omega
            return minimum(by_motion_m, WALL_M - 1.0)

        return curve._replace(
            amplitudes_m=shares.times(Vec3(*map(widest_m, frequencies_hz))),
            frequencies_hz=frequencies_hz,
            yaw_rate_radps=where(
                rng.chance(0.3), rng.within(math.radians(self.limits.max_yaw_rate_degps)), 0.0
            ),
        )

    def goal(self, plan: Lissajous, state: State, time_s: float) -> Goal:
        return plan.at(time_s)

    def progress(self, moment: Moment) -> Lissajous:
        plan: Lissajous = moment.plan
        late_s = where(moment.time_s > self.duration_s / 2, CONTROL_PERIOD_S, 0.0)
        total_m2s = plan.late_squared_error_m2s + moment.distance_m**2 * late_s
        return plan._replace(late_squared_error_m2s=total_m2s)

    def precision_reward(self, distance_m: float) -> float:
        return 0.5 * gaussian(distance_m, 0.15)

    def succeeded(self, moment: Moment) -> bool:
        plan: Lissajous = moment.plan
        return plan.late_squared_error_m2s < TRACKED_M**2 * self.duration_s / 2

    @cached_property
    def demands(self) -> Demands:
        demands = super().demands
        if self.profile == "ideal":
            return demands
        envelope = self.airframe.envelope.with_wind(demands.wind_share)
        most = FASTEST_PACE if self.limits.looser_than(Limits()) else 1.0
        fastest_hz = FREQUENCIES_HZ * most
        share = capability.pace(self.airframe, envelope, self.limits, AMPLITUDES_M, fastest_hz)
        return dataclasses.replace(demands, pace=share * most)
