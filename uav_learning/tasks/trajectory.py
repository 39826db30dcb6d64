"""Track a moving reference."""

import math
from typing import NamedTuple

from uav_learning.maths import Draws, Vec3, cos, gaussian, sin, where
from uav_learning.tasks.multirotor import CENTRE_M, MultirotorTask
from uav_learning.tasks.task import CONTROL_PERIOD_S, Goal, Moment, Observation, Tie
from uav_learning.vehicles.rigid_body import State

AMPLITUDES_M = Vec3(2.5, 2.5, 0.8)
FREQUENCIES_HZ = Vec3(0.15, 0.30, 0.20)
TRACKED_M = 0.5


class Lissajous(NamedTuple):
    amplitudes_m: Vec3
    frequencies_hz: Vec3
    phases_rad: Vec3
    heading_rad: float = 0.0
    late_squared_error_m2s: float = 0.0

    def at(self, time_s: float) -> Goal:
        omega = self.frequencies_hz * math.tau
        angles_rad = self.phases_rad + omega * time_s
        offset_m = self.amplitudes_m.times(Vec3(*map(sin, angles_rad)))
        velocity_mps = self.amplitudes_m.times(omega).times(Vec3(*map(cos, angles_rad)))
        spring = -omega.times(omega)
        return Goal(
            CENTRE_M + offset_m,
            self.heading_rad,
            velocity_mps,
            offset_m.times(spring),
            velocity_mps.times(spring),
        )


class Trajectory(MultirotorTask):
    reach_m = 2.0

    def start(self, rng: Draws) -> tuple[State, Lissajous]:
        curve = Lissajous(AMPLITUDES_M, FREQUENCIES_HZ, Vec3(rng.angle(), rng.angle(), rng.angle()))
        if self.practice:
            # Other shapes and paces, so that the policy follows users' curves too.
            other = curve._replace(
                amplitudes_m=AMPLITUDES_M * rng.uniform(0.0, 0.8),
                frequencies_hz=Vec3(*(rng.uniform(0.05, 0.3) for _ in range(3))),
            )
            curve = where(rng.chance(0.4), other, curve)
        goal = curve.at(0.0)
        state, heading_rad = self.upset(rng, self.scatter(rng, goal.position_m, 0.3))
        state = state._replace(velocity_mps=state.velocity_mps + goal.velocity_mps)
        return state, curve._replace(heading_rad=heading_rad)

    def goal(self, plan: Lissajous, state: State, time_s: float) -> Goal:
        return plan.at(time_s)

    def observe(self, state: State, goal: Goal) -> Observation:
        return super().observe(state, goal) | {
            "goal_velocity_mps": state.attitude.to_body(goal.velocity_mps),
            "goal_acceleration_mps2": state.attitude.to_body(goal.acceleration_mps2),
            "goal_jerk_mps3": state.attitude.to_body(goal.jerk_mps3),
        }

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

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        """Search on the velocity error, and let the reference's own velocity only correct it."""
        ties = super().ties(entry, is_vector)
        if entry == "velocity_mps":
            return [{**tie, **{(a, f"goal_{e}"): -w for (a, e), w in tie.items()}} for tie in ties]
        if entry.startswith("goal_"):
            size = 0.3 if entry == "goal_acceleration_mps2" else 0.08
            return [{gain: weight * size for gain, weight in tie.items()} for tie in ties]
        return ties
