"""A controller of your own: geometric tracking on SE(3), after Lee, Leok and McClamroch (2010).

uav-learning import examples/geometric.py:Geometric --task hover --out geometric.yaml
uav-learning evaluate geometric.yaml --controller examples/geometric.py:Geometric
"""

from uav_learning.maths import UP, ZERO, Vec3, clip, cos, maximum, sin, wrap_angle
from uav_learning.tasks import CustomController, Goal, State, Wrench

GRAVITY_MPS2 = 9.81
# Acceleration for each error, on the world's axes.
POSITION_PER_S2 = Vec3(5.0, 5.0, 10.0)
VELOCITY_PER_S = Vec3(3.2, 3.2, 5.0)
INTEGRAL_PER_S3 = Vec3(3.0, 3.0, 8.0)
ATTITUDE_PER_S = Vec3(7.0, 7.0, 1.5)  # body rate for each error, on the body's axes
DAMPING = Vec3(1.5, 1.5, 1.0)  # on the rate's error; more than 1 makes up for the delay
BODY_AXES = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), UP


class Geometric(CustomController):
    def first_memory(self, state: State) -> Vec3:
        return ZERO  # the integral of the position's error

    def step(self, memory: Vec3, state: State, goal: Goal, dt_s: float) -> tuple[Vec3, Wrench]:
        frame, to_body = self.airframe, state.attitude.to_body
        error_m = goal.position_m - state.position_m
        integral_ms = (memory + error_m.shortened(0.3) * dt_s).shortened(1.0)
        wanted_mps2 = (
            error_m.shortened(1.2).times(POSITION_PER_S2)
            + (goal.velocity_mps - state.velocity_mps).times(VELOCITY_PER_S)
            + integral_ms.times(INTEGRAL_PER_S3)
            + goal.acceleration_mps2
            + goal.velocity_mps * frame.drag_per_s
        )
        lift_mps2 = GRAVITY_MPS2 + maximum(wanted_mps2.z, -0.5 * GRAVITY_MPS2)
        thrust_mps2 = wanted_mps2.horizontal().shortened(0.8 * lift_mps2) + UP * lift_mps2

        # The attitude that points the thrust that way, and turns a little towards the heading.
        heading_rad = state.attitude.heading_rad()
        heading_rad += clip(wrap_angle(goal.heading_rad - heading_rad), -0.4, 0.4)
        up = thrust_mps2 / thrust_mps2.norm()
        left = up.cross(Vec3(cos(heading_rad), sin(heading_rad), 0.0))
        left /= left.norm()
        pairs = zip(BODY_AXES, (left.cross(up), left, up), strict=True)
        error_rad = sum((axis.cross(to_body(wanted)) for axis, wanted in pairs), ZERO) * 0.5

        swing_radps = UP.cross(to_body(goal.jerk_mps3)) / thrust_mps2.norm()
        error_radps = swing_radps + UP * goal.yaw_rate_radps - state.rates_radps
        change_radps = error_rad.times(ATTITUDE_PER_S) + error_radps.times(DAMPING)
        # At the autopilot's own bandwidth, the rates sent are the measured ones plus this change.
        acceleration_radps2 = change_radps.times(frame.rate_bandwidth_per_s)
        thrust_n = frame.mass_kg * to_body(thrust_mps2).z
        return integral_ms, Wrench(thrust_n, acceleration_radps2.times(frame.inertia_kgm2))
