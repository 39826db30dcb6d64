"""What the multirotor tasks share."""

import math
from functools import cached_property

from uav_learning.control import capability
from uav_learning.control.experts import multirotor_expert
from uav_learning.control.law import Action, Percept
from uav_learning.control.multirotor import MultirotorLaw, heading_error_rad
from uav_learning.maths import UP, Draws, Quaternion, Vec3, gaussian, where
from uav_learning.maths.draws import CUT_SIGMAS
from uav_learning.tasks import motion
from uav_learning.tasks.task import Demands, Ending, Moment, Task
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import State

GROUND_M = 0.05
WALL_M = 6.0
CEILING_M = 12.0
MAX_TILT_RAD = math.radians(75.0)
CLEARANCE_M = 1.5
ON_GOAL_M = 0.25
DRAGGY_PER_S = 0.35


class MultirotorTask(Task):
    """Give it a `start`, and it flies to the goal that you drew. Override the rest as needed."""

    vehicle = "multirotor"
    default_airframe = "quad250"
    airframe: Multirotor
    duration_s = 10.0
    best_step_reward = 1.5
    reward_scale_m = 2.5  # about as far as episodes start, so that the reward has slope there
    # In `flight`, a far goal is shown this near. That caps a linear policy's speed and tilt.
    leash_m = 1.5
    # An `ideal` policy has no leash in training, so the policy node keeps goals within its reach.
    reach_m = 4.0
    landing_gate_m = 0.0
    shows_goal_motion = False  # even if unset, it is shown when the goal moves

    def upset(self, rng: Draws, position_m: Vec3, cut: float = CUT_SIGMAS) -> tuple[State, float]:
        """A tilted, drifting start at any yaw, and the heading to turn to."""
        # No start may be past a tight limit already.
        tilt_rad = min(0.15, math.radians(self.limits.max_tilt_deg) / 7.0)
        roll_rad, pitch_rad = rng.normal(tilt_rad, cut), rng.normal(tilt_rad, cut)
        attitude = Quaternion.from_euler(roll_rad, pitch_rad, rng.angle())
        drift_mps = min(0.5, self.limits.max_speed_mps / 16.0)
        state = State(position_m, rng.normal3(drift_mps, cut), attitude)
        if self.profile == "ideal":
            return state, 0.0
        return state._replace(rates_radps=UP * rng.within(1.0)), rng.angle()

    def scatter(self, rng: Draws, centre_m: Vec3, sigma_m: float) -> Vec3:
        """A Gaussian position that is clear of the walls, the ground and the ceiling."""
        side_m = WALL_M - CLEARANCE_M
        return Vec3(
            rng.normal_between(centre_m.x, sigma_m, -side_m, side_m),
            rng.normal_between(centre_m.y, sigma_m, -side_m, side_m),
            rng.normal_between(centre_m.z, sigma_m, CLEARANCE_M, CEILING_M - CLEARANCE_M),
        )

    def must_stay(self, rng: Draws) -> bool:
        """A quarter of training episodes run to the time limit, so a slow oscillation is seen."""
        return self.practice and rng.chance(0.25)

    def reward_terms(self, moment: Moment) -> dict[str, float]:
        state, distance_m = moment.state, moment.distance_m
        terms = {
            "nearness": gaussian(distance_m, self.reward_scale_m),
            "speed": -0.05 * (state.velocity_mps - moment.goal.velocity_mps).norm(),
            "rates": -0.02 * state.rates_radps.norm(),
            "effort": -0.005 * moment.effort,
        }
        if self.profile == "ideal":
            return terms | {
                "precision": self.precision_reward(distance_m),
                "tilt": -0.05 * state.attitude.tilt_rad(),
                "chatter": -0.01 * moment.chatter,
            }
        # Tilt is free here, as wind demands it. Chatter costs more, as it heats motors.
        return terms | {
            "precision": 0.25 * (gaussian(distance_m, ON_GOAL_M) + gaussian(distance_m, 0.06)),
            "heading": -0.1 * abs(heading_error_rad(state, moment.goal)),
            "chatter": -moment.chatter,
        }

    def precision_reward(self, distance_m: float) -> float:
        return where(distance_m < ON_GOAL_M, 0.5, 0.0)

    def ending(self, moment: Moment) -> Ending:
        x, y, z = moment.state.position_m
        tumbled_rad = max(MAX_TILT_RAD, math.radians(self.limits.max_tilt_deg))
        if moment.state.attitude.to_body(UP).z < math.cos(tumbled_rad):
            return Ending.TUMBLED
        if z <= GROUND_M:
            return Ending.GROUND_CONTACT
        if (abs(x) > WALL_M) | (abs(y) > WALL_M) | (z > CEILING_M):
            return Ending.OUT_OF_BOUNDS
        return Ending.FLYING

    def succeeded(self, moment: Moment) -> bool:
        return moment.distance_m < ON_GOAL_M

    def expert(self, percept: Percept) -> Action:
        return multirotor_expert(self.law, percept)

    @cached_property
    def law(self) -> MultirotorLaw:
        # Wind pushes a draggy airframe hard, so it needs stiffer gains, and so a shorter leash.
        leash_m = self.leash_m * DRAGGY_PER_S / max(self.airframe.drag_per_s, DRAGGY_PER_S)
        self.law = law = self.adapted(  # set now, as `observe` is tried below and reads it
            MultirotorLaw.usual(self.airframe, self.profile, self.limits.max_tilt_deg),
            leash_m=leash_m,
            reach_m=float(self.reach_m),
            landing_gate_m=self.landing_gate_m,
            shows_goal_motion=self.shows_goal_motion,
        )
        if self.shows_goal_motion or not motion.moves(self) or motion.is_observed(self):
            return law
        return self.adapted(law, shows_goal_motion=True)

    @cached_property
    def demands(self) -> Demands:
        return Demands(capability.wind_share(self.airframe) if self.profile == "flight" else 1.0)

    @cached_property
    def missing_motion(self) -> tuple[str, ...]:
        missing = motion.missing(self) if motion.moves(self) else ()
        return missing if missing and motion.is_observed(self) else ()
