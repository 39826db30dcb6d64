"""What the fixed-wing tasks share."""

import math
from functools import cached_property

from uav_learning.maths import (
    UP,
    Draws,
    Quaternion,
    Vec3,
    atan2,
    clip,
    gaussian,
    maximum,
    wrap_angle,
)
from uav_learning.tasks.task import (
    OFFSET,
    Action,
    ActionScaling,
    Ending,
    Goal,
    Memory,
    Moment,
    Observation,
    Task,
    Tie,
    attitude_and_rates,
)
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State, Wrench

START_HEIGHT_M = 120.0
CEILING_M = 400.0
MAX_ROLL_RAD = math.radians(120.0)
MAX_STALL_S = 2.0

# Errors come in threes: altitude in m, airspeed in m/s and course in rad.
# The policy sees them capped, which caps a linear policy's climb and bank.
ERROR_LEASH = Vec3(12.0, 6.0, 0.6)
INTEGRATED_ERROR = Vec3(1.5, 1.0, 0.05)
INTEGRAL_LIMIT = Vec3(15.0, 10.0, 0.5)
COURSE_INTEGRAL_PER_S = 0.02

# The entries that each pair of controls listens to, with their usual sizes.
LONGITUDINAL = {
    OFFSET: 20.0,
    "altitude_error_m": 20.0,
    "airspeed_error_mps": 5.0,
    "up_x": 0.5,
    "up_z": 1.0,
    "rates_radps_y": 2.0,
    "airspeed_mps": 30.0,
    "alpha_rad": 0.5,
    "error_integral_x": 60.0,
    "error_integral_y": 20.0,
}
LATERAL = {
    OFFSET: 50.0,
    "course_error_rad": 1.0,
    "up_y": 1.0,
    "rates_radps_x": 5.0,
    "rates_radps_z": 2.0,
    "beta_rad": 0.5,
}


class FixedWingTask(Task):
    """Give it a `start`, and it holds the height, course and airspeed that you drew."""

    vehicle = "fixed_wing"
    default_airframe = "aerosonde"
    action_names = ("elevator", "aileron", "rudder", "throttle")
    airframe: FixedWing
    duration_s = 60.0
    airspeed_shares = (0.9, 1.2)  # of cruise speed: what a course may ask for in flight

    def upset(self, rng: Draws, heading_rad: float) -> State:
        """Trimmed flight through the air, knocked in roll, pitch, airspeed and sideslip."""
        trimmed = self.airframe.level_flight(self.airframe.trim)
        knock = Quaternion.from_euler(
            rng.normal(math.radians(8.0)), rng.normal(math.radians(4.0)), heading_rad
        )
        slip = Quaternion.from_euler(0.0, 0.0, rng.normal(math.radians(2.0)))
        speed_scale = 1.0 + rng.normal(0.06)
        return State(
            UP * (START_HEIGHT_M + rng.normal(5.0)),
            (knock @ slip).to_world(trimmed.velocity_mps * speed_scale),
            knock @ trimmed.attitude,
            airspeed_mps=trimmed.airspeed_mps * speed_scale,
        )

    def observe(self, state: State, goal: Goal) -> Observation:
        altitude_m, airspeed_mps, course_rad = errors(state, goal).clipped(ERROR_LEASH)
        observation: Observation = {
            "altitude_error_m": altitude_m,
            "airspeed_error_mps": airspeed_mps,
            "course_error_rad": course_rad,
            **attitude_and_rates(state),
            "airspeed_mps": state.airspeed_mps,
        }
        if self.profile == "ideal":  # in still air; a real aircraft has no vanes to measure these
            air = self.airframe.air_data(state)
            observation |= {"alpha_rad": air.alpha_rad, "beta_rad": air.beta_rad}
        return observation

    def reward(self, moment: Moment) -> float:
        altitude_m, airspeed_mps, course_rad = errors(moment.state, moment.goal)
        reward = (
            0.2 * (gaussian(altitude_m, 30.0) + gaussian(altitude_m, 2.0))
            + 0.1 * (gaussian(airspeed_mps, 5.0) + gaussian(airspeed_mps, 0.7))
            + 0.2 * (gaussian(course_rad, 1.5) + gaussian(course_rad, 0.08))
            - 0.1 * moment.state.rates_radps.norm()
            - 0.3 * (1.0 - moment.state.attitude.to_body(UP).z)
            - 1.0 * moment.chatter
        )
        return maximum(reward, 0.0)

    def ending(self, moment: Moment) -> Ending:
        height_m = moment.state.position_m.z
        if height_m <= 0.0:
            return Ending.GROUND_CONTACT
        if height_m > CEILING_M:
            return Ending.OUT_OF_BOUNDS
        if abs(roll_rad(moment.state)) > MAX_ROLL_RAD:
            return Ending.TUMBLED
        if moment.stalled_s > MAX_STALL_S:
            return Ending.STALLED
        return Ending.FLYING

    def succeeded(self, moment: Moment) -> bool:
        return is_settled(Vec3(*map(abs, errors(moment.state, moment.goal))))

    def error_m(self, moment: Moment) -> float:
        return abs(errors(moment.state, moment.goal).x)

    def expert(self, state: State, goal: Goal, memory: Memory) -> Action:
        """Successive loops: course to bank to aileron, height to pitch to elevator."""
        altitude_m, airspeed_mps, course_rad = errors(state, goal)
        speed_mps, up = self.airframe.cruise_airspeed_mps, state.attitude.to_body(UP)
        bank_rad = clip(
            -0.7 * speed_mps / GRAVITY_MPS2 * course_rad - 0.2 * memory.integral.z, -0.7, 0.7
        )
        climb_mps = clip(
            0.6 * altitude_m + 0.08 * memory.integral.x, -0.13 * speed_mps, 0.13 * speed_mps
        )
        path_error_rad = (climb_mps - state.velocity_mps.z) / speed_mps
        turn_radps = up * (-GRAVITY_MPS2 / speed_mps * up.y / maximum(up.z, 0.5))
        rates_radps = turn_radps + Vec3(
            2.5 * (bank_rad - roll_rad(state)), -2.0 * path_error_rad, 0
        )
        # Each surface pushes against the damping of its wanted rate, and on the rate's error.
        effort = rates_radps.times(Vec3(0.4, 1.5, 0.0)) + (rates_radps - state.rates_radps).times(
            Vec3(0.1, 0.3, 0.3)
        )
        effort += Vec3(0.0, -4.0 * path_error_rad, 0.0)
        signs = Vec3(*(math.copysign(1.0, nm) for nm in self.scaling.full_torque_nm))
        aileron, elevator, rudder = effort.times(signs)
        throttle = 0.3 * airspeed_mps + 0.05 * memory.integral.y + 0.06 * climb_mps
        return elevator, aileron, rudder, throttle

    def sense(self, state: State, goal: Goal, memory: Memory) -> Observation:
        added: Observation = {"error_integral": memory.integral} if self.profile == "flight" else {}
        return self.observe(state, goal) | added

    def remember(self, memory: Memory, state: State, goal: Goal, dt_s: float) -> Memory:
        error = errors(state, goal).clipped(INTEGRATED_ERROR)
        return memory._replace(integral=(memory.integral + error * dt_s).clipped(INTEGRAL_LIMIT))

    @cached_property
    def scaling(self) -> ActionScaling:
        wing, throttle = self.airframe, self.airframe.trim.throttle
        return ActionScaling(
            wing.trim_thrust_n,
            max(throttle, 1.0 - throttle) / throttle,
            wing.moments_nm_per_rad * wing.surface_limit_rad,
        )

    def wrench(self, action: Action) -> Wrench:
        elevator, aileron, rudder, throttle = action
        return self.scaling.wrench(throttle, Vec3(aileron, elevator, rudder))

    def equilibrium(self) -> tuple[State, Goal]:
        state = self.airframe.level_flight(self.airframe.trim)._replace(
            position_m=UP * START_HEIGHT_M
        )
        return state, Goal(state.position_m, course_rad(state), airspeed_mps=state.airspeed_mps)

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        """An aircraft is the same on its left and right, which parts pitch from roll and yaw."""
        if entry in ("east", "north"):  # they depend on heading, and the task does not
            return []
        lateral = ("aileron", "rudder") if self.airframe.yaw.rudder else ("aileron",)
        if entry == "course_error_rad":
            # The course's integral does so little that a search would leave its sign to chance.
            shares = {entry: 1.0, "error_integral_z": COURSE_INTEGRAL_PER_S}
            return [{(a, name): k / LATERAL[entry] for name, k in shares.items()} for a in lateral]
        axes = "xy" if entry == "error_integral" else "xyz"
        ties: list[Tie] = []
        for name in [f"{entry}_{axis}" for axis in axes] if is_vector else [entry]:
            is_known = name in LONGITUDINAL or name in LATERAL
            for actions, sizes in ((("elevator", "throttle"), LONGITUDINAL), (lateral, LATERAL)):
                if name in sizes or not is_known:
                    ties += [{(action, name): 1.0 / sizes.get(name, 1.0)} for action in actions]
        return ties


def roll_rad(state: State) -> float:
    up = state.attitude.to_body(UP)
    return atan2(up.y, up.z)


def course_rad(state: State) -> float:
    """The direction of travel over the ground."""
    return atan2(state.velocity_mps.y, state.velocity_mps.x)


def errors(state: State, goal: Goal) -> Vec3:
    """Goal minus state, in altitude, airspeed and course."""
    return Vec3(
        goal.position_m.z - state.position_m.z,
        goal.airspeed_mps - state.airspeed_mps,
        wrap_angle(goal.heading_rad - course_rad(state)),
    )


def is_settled(sizes: Vec3) -> bool:
    """Whether errors of these sizes count as flying the command."""
    return (sizes.x < 3.0) & (sizes.y < 1.0) & (sizes.z < math.radians(5.0))
