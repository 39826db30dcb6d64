"""Track a moving reference."""

import math
from typing import NamedTuple

from uav_learning.maths import UP, Draws, Vec3, cos, gaussian, maximum, sin, where
from uav_learning.tasks.multirotor import CENTRE_M, MultirotorTask
from uav_learning.tasks.task import CONTROL_PERIOD_S, Goal, Moment, Observation, Tie
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

AMPLITUDES_M = Vec3(2.5, 2.5, 0.8)
FREQUENCIES_HZ = Vec3(0.15, 0.30, 0.20)
SPREAD_M = 0.19  # on each axis, which is 0.3 m away on average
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
    leash_m = 1.0
    reach_m = 2.0

    def start(self, rng: Draws) -> tuple[State, Lissajous]:
        curve = Lissajous(AMPLITUDES_M, FREQUENCIES_HZ, Vec3(rng.angle(), rng.angle(), rng.angle()))
        if self.practice:
            # Other shapes and paces, so that the policy follows users' curves too.
            other = curve._replace(
                amplitudes_m=AMPLITUDES_M * rng.uniform(0.0, 0.8),
                frequencies_hz=Vec3(*(rng.uniform(0.05, 0.3) for _ in range(3))),
            )
            curve = where(rng.chance(0.25), other, curve)
        goal = curve.at(0.0)
        state, heading_rad = self.upset(rng, self.scatter(rng, goal.position_m, SPREAD_M))
        state = state._replace(velocity_mps=state.velocity_mps + goal.velocity_mps)
        return state, curve._replace(heading_rad=heading_rad)

    def goal(self, plan: Lissajous, state: State, time_s: float) -> Goal:
        return plan.at(time_s)

    def observe(self, state: State, goal: Goal) -> Observation:
        thrust_mps2 = (goal.acceleration_mps2 + UP * GRAVITY_MPS2).norm()
        return super().observe(state, goal) | {
            "goal_velocity_mps": state.attitude.to_body(goal.velocity_mps),
            "goal_acceleration_mps2": state.attitude.to_body(goal.acceleration_mps2),
            # Jerk over thrust: how fast the thrust's direction swings, which rates must match.
            "goal_swing_radps": state.attitude.to_body(goal.jerk_mps3) / maximum(thrust_mps2, 3.0),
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
        """Feedback acts on departures from the reference, whose own gains only correct that."""
        ties = super().ties(entry, is_vector)
        if entry.startswith("goal_"):
            size = 0.2 if entry == "goal_swing_radps" else 0.03
            return [{gain: size * weight for gain, weight in tie.items()} for tie in ties]
        return [{**tie, **_feed_forward(tie)} for tie in ties]


def _feed_forward(tie: Tie) -> Tie:
    """The gains on the reference that make a feedback term vanish when tracking is perfect."""
    added = {}
    for (action, entry), weight in tie.items():
        name, _, axis = entry.rpartition("_")
        if name == "velocity_mps":
            added[action, f"goal_velocity_mps_{axis}"] = -weight
        elif name == "up":  # thrust points along gravity plus the acceleration
            added[action, f"goal_acceleration_mps2_{axis}"] = weight / GRAVITY_MPS2
        elif entry == "rates_radps_x":
            added[action, "goal_swing_radps_y"] = weight
        elif entry == "rates_radps_y":
            added[action, "goal_swing_radps_x"] = -weight
    return added
