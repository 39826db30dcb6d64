"""Extra physics in a task: carry a load on a cable, and stop it swinging.

uav-learning train examples/slung_load.py:SlungLoad --out slung.yaml
uav-learning fly slung.yaml --task examples/slung_load.py:SlungLoad

Nothing measures the load. The policy feels its pull in `push_mps2`, so a real vehicle can fly it.
"""

from typing import NamedTuple

from uav_learning.maths import UP, ZERO, Draws, Vec3, cos, gaussian, maximum, sin, where
from uav_learning.tasks import Coupling, Goal, Moment, MultirotorTask, State

GRAVITY_MPS2 = 9.81
LOAD_SHARE = 0.15  # of the vehicle's mass
CABLE_M = 1.0
# The cable's tension over the load's mass, for each metre of stretch and for its rate.
STIFFNESS_PER_S2, DAMPING_PER_S = 900.0, 30.0
HANGING_M = CABLE_M + GRAVITY_MPS2 / STIFFNESS_PER_S2
DRAG_PER_S = 0.05
GOAL_M = Vec3(0.0, 0.0, 4.0)


class Load(NamedTuple):
    offset_m: Vec3  # from the vehicle, in the world frame
    velocity_mps: Vec3 = ZERO


class SlungLoad(MultirotorTask):
    default_airframe = "x500"
    resting_extra = Load(UP * -HANGING_M)

    def start(self, rng: Draws) -> tuple[State, Goal]:
        state, heading_rad = self.upset(rng, GOAL_M + rng.normal3(0.5))
        swing_rad, bearing_rad = rng.uniform(0.3, 0.6), rng.angle()
        outward = Vec3(cos(bearing_rad), sin(bearing_rad), 0.0)
        offset_m = (outward * sin(swing_rad) - UP * cos(swing_rad)) * HANGING_M
        return state._replace(extra=Load(offset_m, state.velocity_mps)), Goal(GOAL_M, heading_rad)

    def physics(self, state: State, wind_mps: Vec3, dt_s: float) -> Coupling:
        offset_m, velocity_mps = state.extra
        length_m = offset_m.norm()
        along = offset_m / length_m
        stretching_mps = along.dot(velocity_mps - state.velocity_mps)
        taut_mps2 = STIFFNESS_PER_S2 * (length_m - CABLE_M) + DAMPING_PER_S * stretching_mps
        pull_mps2 = along * where(length_m > CABLE_M, maximum(taut_mps2, 0.0), 0.0)
        drag_mps2 = (velocity_mps - wind_mps) * DRAG_PER_S
        velocity_mps -= (pull_mps2 + drag_mps2 + UP * GRAVITY_MPS2) * dt_s
        load = Load(offset_m + (velocity_mps - state.velocity_mps) * dt_s, velocity_mps)
        return Coupling(load, pull_mps2 * (LOAD_SHARE * self.airframe.mass_kg))

    def reward_terms(self, moment: Moment) -> dict[str, float]:
        load, state = moment.state.extra, moment.state
        # The speed that the load would have at the bottom of its swing.
        height_m = load.offset_m.norm() + load.offset_m.z
        slip_mps = (load.velocity_mps - state.velocity_mps).norm()
        swing_mps = (slip_mps**2 + 2.0 * GRAVITY_MPS2 * height_m + 1e-6) ** 0.5
        terms = super().reward_terms(moment)
        calm = 0.5 * (gaussian(swing_mps, 1.0) + gaussian(swing_mps, 0.3))
        return terms | {"nearness": 0.4 * terms["nearness"], "calm_load": 0.6 * calm}
