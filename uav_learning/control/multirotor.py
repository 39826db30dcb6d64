"""A multirotor's control law."""

import dataclasses
from collections.abc import Mapping
from functools import cached_property

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control import capability, multirotor_entries
from uav_learning.control.law import (
    NO_ACTION,
    Action,
    ActionScaling,
    ControlLaw,
    Goal,
    Profile,
    Step,
)
from uav_learning.control.limits import Limits
from uav_learning.control.multirotor_constants import Constants
from uav_learning.control.multirotor_memory import DragFit, Memory, filtered
from uav_learning.control.observation import Entry, Observation, attitude_and_rates
from uav_learning.maths import UP, ZERO, Vec3, clip, maximum, minimum, sqrt, wrap_angle
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State, Wrench

CENTRE_M = Vec3(0.0, 0.0, 3.0)


class MultirotorLaw(ControlLaw):
    airframe: Multirotor
    constants: Constants

    constants_kind = Constants
    action_names = ("thrust", "roll", "pitch", "yaw")
    followed_names = ("position", "height", "heading")
    passed_m = 0.3
    near_m = 1.0

    @classmethod
    def usual(
        cls, airframe: Multirotor, profile: Profile, max_tilt_deg: float = Limits.max_tilt_deg
    ) -> "MultirotorLaw":
        most = capability.agility(airframe, max_tilt_deg)
        constants = Constants(
            leash_m=1.5,
            reach_m=4.0,
            heading_leash_rad=most.heading_leash_rad,
            shows_goal_motion=False,
            landing_gate_m=0.0,
            integrated_error_m=0.4,
            integral_limit_ms=2.0,
            closing_mps=0.2,
            push_time_s=0.15,
            push_limit_mps2=10.0,
            answer_time_s=round(sum(airframe.envelope.delay_s) / 2 + airframe.motor_lag_s, 4),
            unexplained_time_s=0.1,
            jitter_time_s=0.15,
            jitter_limit_m=0.3,
            near_error_m=0.15,
            near_slip_mps=0.5,
            stray_time_s=0.15,
            drag_mean_time_s=1.0,
            fit_fade_time_s=15.0,
            drag_doubt_m2ps=1.0,
            extra_drag_limit_per_s=1.0,
            sway_bias_time_s=2.0,
            sway_doubt=10.0,
            sway_limit_s=0.15 if airframe.gps else 0.0,
            velocity_trim_time_s=0.5 if airframe.gps else 0.0,
            velocity_trim_limit_mps=1.0,
            min_thrust_share=0.4,
            tilt_limit_rad=most.tilt_limit_rad,
            tilt_approach_per_s=most.tilt_approach_per_s,
            tilt_damping=most.tilt_damping,
            tilt_ahead_s=0.1,
            max_tilt_rate_radps=most.max_tilt_rate_radps,
            max_yaw_lead_radps=most.max_yaw_lead_radps,
            max_rates_radps=Vec3(most.most_rate_radps, most.most_rate_radps, 2.0),
        )
        return cls(airframe, profile, _scaling(airframe, profile, most.thrust_range), constants)

    def tilting_to(self, max_tilt_deg: float) -> "MultirotorLaw":
        most = capability.agility(self.airframe, max_tilt_deg)
        each_radps = most.most_rate_radps
        constants = dataclasses.replace(
            self.constants,
            tilt_limit_rad=most.tilt_limit_rad,
            tilt_approach_per_s=most.tilt_approach_per_s,
            max_tilt_rate_radps=most.max_tilt_rate_radps,
            max_rates_radps=self.constants.max_rates_radps._replace(x=each_radps, y=each_radps),
        )
        return dataclasses.replace(self, constants=constants)

    def first_memory(self, measured: State) -> Memory:
        position_m = self.corrected(measured).position_m
        return Memory(position_m, measured.velocity_mps, measured.rates_radps)

    def corrected(self, measured: State) -> State:
        lead_m = measured.velocity_mps * self.airframe.position_lead_s
        return measured._replace(position_m=measured.position_m - lead_m)

    def remember(self, memory: Memory, measured: State, goal: Goal, dt_s: float) -> Memory:
        constants, felt_mps = self.constants, _felt_mps(memory, measured, dt_s)
        # How much further the position has moved than the velocity accounts for.
        mean_mps = (measured.velocity_mps + memory.velocity_mps) * 0.5
        jump_m = measured.position_m - memory.position_m - mean_mps * dt_s
        if constants.sway_limit_s and constants.shows_goal_motion:
            memory = memory._replace(sway_fit=memory.sway_fit.after(jump_m, goal, constants, dt_s))
            jump_m -= memory.sway_fit.rising_mps * dt_s
        if constants.velocity_trim_time_s:
            jump_m -= memory.velocity_trim_mps * dt_s
            memory = memory._replace(velocity_trim_mps=self._velocity_trim_mps(memory, jump_m))
        jitter_s = constants.jitter_time_s
        recent = (
            filtered(old, new * dt_s, constants.answer_time_s, dt_s)
            for old, new in zip(memory.recent_action, memory.last_action, strict=True)
        )
        unexplained_mps = felt_mps - self._expected_mps2(memory, measured) * dt_s
        return memory._replace(
            position_m=measured.position_m,
            velocity_mps=measured.velocity_mps,
            rates_radps=measured.rates_radps,
            jitter_m=filtered(memory.jitter_m, jump_m * jitter_s, jitter_s, dt_s).shortened(
                constants.jitter_limit_m
            ),
            integral=self._integral_ms(memory, measured, goal, dt_s),
            push_mps2=filtered(memory.push_mps2, felt_mps, constants.push_time_s, dt_s).shortened(
                constants.push_limit_mps2
            ),
            recent_action=tuple(recent),
            unexplained_mps2=filtered(
                memory.unexplained_mps2, unexplained_mps, constants.unexplained_time_s, dt_s
            ).shortened(constants.push_limit_mps2),
            stray_radps=self._stray_radps(memory, measured, dt_s),
            drag_fit=self._drag_fit(memory, measured, goal, dt_s),
        )

    def having_done(self, step: Step, measured: State) -> Memory:
        """It remembers the action as far as the limits let it through, or it would wind up."""
        frame, scaling = self.airframe, self.scaling
        thrust_n = minimum(self._steerable_n(step.wrench.thrust_n), frame.max_thrust_n)
        lead_radps = step.setpoint.rates_radps - measured.rates_radps
        thrust = (thrust_n / scaling.equilibrium_thrust_n - 1.0) / scaling.thrust_range
        torque = lead_radps.over(self._full_lead_radps).clipped(Vec3(1.0, 1.0, 1.0))
        return step.memory._replace(last_action=(thrust, *torque))

    def unheeded(self, memory: Memory) -> Memory:
        return memory._replace(integral=ZERO, last_action=NO_ACTION, recent_action=NO_ACTION)

    def _integral_ms(self, memory: Memory, measured: State, goal: Goal, dt_s: float) -> Vec3:
        """It pauses while the error is closing, as integrating then would only overshoot."""
        constants = self.constants
        error_m = _error_m(memory, measured, goal).shortened(constants.integrated_error_m)
        slip_mps = measured.velocity_mps - goal.velocity_mps
        closing_mps = maximum(error_m.dot(slip_mps) / (error_m.norm() + 1e-3), 0.0)
        error_m = error_m / (1.0 + (closing_mps / constants.closing_mps) ** 2)
        return (memory.integral + error_m * dt_s).shortened(constants.integral_limit_ms)

    def _expected_mps2(self, memory: Memory, measured: State) -> Vec3:
        """What its own thrust and still air should make the vehicle feel, beyond hover."""
        frame = self.airframe
        thrust_n = self.wrench(memory.recent_action).thrust_n - frame.weight_n
        drag_mps2 = frame.drag_mps2(measured.attitude.to_body(measured.velocity_mps), UP)
        return UP * (thrust_n / frame.mass_kg) - drag_mps2

    def _stray_radps(self, memory: Memory, measured: State, dt_s: float) -> Vec3:
        """An unbalanced frame turns by itself, until the autopilot's integral has caught up."""
        turned_rad = (measured.rates_radps - memory.rates_radps).times(self._rate_lags_s)
        asked_rad = Vec3(*memory.recent_action[1:]).times(self._full_lead_radps) * dt_s
        time_s, most_radps = self.constants.stray_time_s, self.constants.max_rates_radps.x
        stray_radps: Vec3 = filtered(memory.stray_radps, turned_rad - asked_rad, time_s, dt_s)
        return stray_radps.shortened(most_radps)

    def _drag_fit(self, memory: Memory, measured: State, goal: Goal, dt_s: float) -> DragFit:
        """In the rotors' plane alone, as a push along their axis may be an error in thrust."""
        constants, attitude = self.constants, measured.attitude
        if not constants.shows_goal_motion:
            return memory.drag_fit
        # The push is filtered, so it answers to the velocity of a moment ago.
        velocity_mps = goal.velocity_mps - goal.acceleration_mps2 * constants.unexplained_time_s
        return memory.drag_fit.after(
            attitude.to_world(memory.unexplained_mps2.horizontal()),
            attitude.to_world(attitude.to_body(velocity_mps).horizontal()),
            constants,
            dt_s,
        )

    @cached_property
    def _full_lead_radps(self) -> Vec3:
        """How far a full action puts the rate setpoint ahead of the measured rates."""
        frame = self.airframe
        return self.scaling.full_torque_nm.over(frame.inertia_kgm2).over(frame.rate_bandwidth_per_s)

    @cached_property
    def _rate_lags_s(self) -> Vec3:
        """How far each rate trails a setpoint that is changing steadily."""
        delay_s = max(self.constants.answer_time_s - self.airframe.motor_lag_s, 0.0)
        return Vec3(*(delay_s + 1.0 / each for each in self.airframe.rate_bandwidth_per_s))

    def _velocity_trim_mps(self, memory: Memory, jump_m: Vec3) -> Vec3:
        """What to add to a satellite estimate's velocity, for it to agree with its own position.

        On PX4 the two have disagreed by 0.6 m/s for many seconds. A policy would damp that
        motion, which is not there, by leaving its goal.
        """
        trim_mps = memory.velocity_trim_mps + jump_m / self.constants.velocity_trim_time_s
        return trim_mps.shortened(self.constants.velocity_trim_limit_mps)

    def shown(self, memory: Memory, measured: State, goal: Goal) -> tuple[State, Goal]:
        if self.constants.velocity_trim_time_s:
            velocity_mps = measured.velocity_mps + memory.velocity_trim_mps
            measured = measured._replace(velocity_mps=velocity_mps)
        error_m = _error_m(memory, measured, goal)
        return measured, _leashed(goal, measured, error_m, self.constants.leash_m)

    def within_reach(self, goal: Goal, measured: State) -> Goal:
        if self.profile == "flight":  # which has a leash
            return goal
        error_m = goal.position_m - measured.position_m
        return _leashed(goal, measured, error_m, self.constants.reach_m)

    def usual_observation(self, state: State, goal: Goal) -> Observation:
        to_body = state.attitude.to_body
        observation = {
            "position_error_m": to_body(goal.position_m - state.position_m),
            "velocity_mps": to_body(state.velocity_mps),
            **attitude_and_rates(state),
        }
        if not self.constants.shows_goal_motion:
            return observation
        thrust_mps2 = (goal.acceleration_mps2 + UP * GRAVITY_MPS2).norm()
        return observation | {
            "goal_velocity_mps": to_body(goal.velocity_mps),
            "goal_acceleration_mps2": to_body(goal.acceleration_mps2),
            # Jerk over thrust: how fast the thrust's direction swings, which rates must match.
            "goal_swing_radps": to_body(goal.jerk_mps3) / maximum(thrust_mps2, 3.0),
        }

    def recalled(self, memory: Memory, measured: State, goal: Goal) -> Observation:
        constants, to_body = self.constants, measured.attitude.to_body
        leash_rad = constants.heading_leash_rad
        error_m = to_body(_error_m(memory, measured, goal))
        slip_mps = to_body(goal.velocity_mps - measured.velocity_mps - memory.velocity_trim_mps)
        recalled: Observation = {
            "error_integral_ms": to_body(memory.integral),
            "heading_error_rad": clip(heading_error_rad(measured, goal), -leash_rad, leash_rad),
            "push_mps2": memory.push_mps2,
            "unexplained_mps2": memory.unexplained_mps2,
            "position_jitter_m": to_body(memory.jitter_m),
            "last_thrust": memory.last_action[0],
            "last_torque": Vec3(*memory.last_action[1:]),
            "recent_thrust": memory.recent_action[0],
            "recent_torque": Vec3(*memory.recent_action[1:]),
            # With these two, linear gains can be stiff near the goal and gentle far from it.
            "near_error_m": _levelled(error_m, constants.near_error_m),
            "near_slip_mps": _levelled(slip_mps, constants.near_slip_mps),
            "stray_radps": memory.stray_radps,
            "overtilt_rad": self._overtilt_rad(memory, measured),
        }
        if not constants.shows_goal_motion:
            return recalled
        velocity_mps, most_per_s = to_body(goal.velocity_mps), constants.extra_drag_limit_per_s
        extra_per_s = memory.drag_fit.per_s.value(constants.drag_doubt_m2ps, most_per_s)
        return recalled | {
            "goal_turn_radps": to_body(UP) * goal.yaw_rate_radps,
            "goal_drag_mps2": self.airframe.drag_mps2(velocity_mps, UP),
            "goal_preview_mps2": to_body(goal.preview_mps2),
            "extra_drag_mps2": velocity_mps * extra_per_s,
            "extra_drag_rise_mps3": to_body(goal.acceleration_mps2) * extra_per_s,
        }

    def _overtilt_rad(self, memory: Memory, measured: State) -> Vec3:
        """How far past its limit the tilt is heading. A stray pushes through `_within_tilt`."""
        constants, tilting = self.constants, _tilting_axis(measured)
        further_rad = (
            measured.rates_radps * constants.tilt_ahead_s
            + memory.stray_radps / constants.tilt_approach_per_s
        )
        tilt_rad = measured.attitude.tilt_rad() + further_rad.dot(tilting)
        return tilting * maximum(tilt_rad - constants.tilt_limit_rad, 0.0)

    def wrench(self, action: Action) -> Wrench:
        return self.scaling.wrench(action[0], Vec3(*action[1:]))

    def restlessness(self, action: Action, previous: Action) -> float:
        """At the rotors, where a change of thrust counts for more than the same one of torque."""
        now, before, frame = self.wrench(action), self.wrench(previous), self.airframe
        thrust_n, torque_nm = now.thrust_n - before.thrust_n, now.torque_nm - before.torque_nm
        changes_n = [thrust_n * lift + torque_nm.dot(turn) for lift, turn in frame.allocation]
        return sum(each**2 for each in changes_n) * len(changes_n) / frame.weight_n**2

    def rate_setpoint(self, wrench: Wrench, measured: State) -> RateSetpoint:
        frame, constants = self.airframe, self.constants
        acceleration_radps2 = wrench.torque_nm.over(frame.inertia_kgm2)
        lead_radps = acceleration_radps2.over(frame.rate_bandwidth_per_s)
        yaw_radps = clip(lead_radps.z, -constants.max_yaw_lead_radps, constants.max_yaw_lead_radps)
        rates_radps = measured.rates_radps + lead_radps._replace(z=yaw_radps)
        rates_radps = rates_radps.clipped(constants.max_rates_radps)
        tilting_radps = rates_radps.horizontal().shortened(constants.max_tilt_rate_radps)
        rates_radps = self._within_tilt(tilting_radps._replace(z=rates_radps.z), measured)
        thrust_n = self._steerable_n(wrench.thrust_n)
        return RateSetpoint(rates_radps, frame.throttle(thrust_n) / frame.angle_boost(measured))

    def _steerable_n(self, thrust_n: float) -> float:
        """Rotors that have stopped cannot steer."""
        return maximum(thrust_n, self.constants.min_thrust_share * self.airframe.weight_n)

    def _within_tilt(self, rates_radps: Vec3, state: State) -> Vec3:
        """Slow any tilting as the limit nears. A linear policy knows no such limit."""
        constants, tilting = self.constants, _tilting_axis(state)
        room_rad = constants.tilt_limit_rad - state.attitude.tilt_rad()
        allowed_radps = constants.tilt_approach_per_s * room_rad
        allowed_radps -= constants.tilt_damping * maximum(state.rates_radps.dot(tilting), 0.0)
        return rates_radps - tilting * maximum(rates_radps.dot(tilting) - allowed_radps, 0.0)

    @property
    def landing_gate_m(self) -> float:
        return self.constants.landing_gate_m

    @property
    def tilt_limit_rad(self) -> float:
        return self.constants.tilt_limit_rad

    @property
    def entries(self) -> Mapping[str, Entry]:
        return multirotor_entries.ENTRIES

    def guess_entry(self, name: str, is_vector: bool) -> Entry:
        return multirotor_entries.guess(name, is_vector, self.action_names)

    def equilibrium(self) -> tuple[State, Goal]:
        return State(CENTRE_M), Goal(CENTRE_M)

    def holding(self, state: State) -> Goal:
        return Goal(state.position_m, state.attitude.heading_rad())

    def towards(self, point_m: Vec3, heading_rad: float, state: State) -> Goal:
        return Goal(point_m, heading_rad)

    def errors(self, state: State, goal: Goal) -> Vec3:
        east_m, _, up_m = goal.position_m - state.position_m
        return Vec3(east_m, up_m, heading_error_rad(state, goal))

    def moved(self, goal: Goal, offsets: Vec3) -> Goal:
        position_m = goal.position_m + Vec3(offsets.x, 0.0, offsets.y)
        return goal._replace(position_m=position_m, heading_rad=goal.heading_rad + offsets.z)

    def error_m(self, state: State, goal: Goal) -> float:
        return (goal.position_m - state.position_m).norm()


def heading_error_rad(state: State, goal: Goal) -> float:
    return wrap_angle(goal.heading_rad - state.attitude.heading_rad())


def _felt_mps(memory: Memory, measured: State, dt_s: float) -> Vec3:
    """What an accelerometer would have summed since the last measurement, beyond hover's share.

    Rotors cannot push sideways, so that part is wind, known before it has moved the vehicle.
    """
    gravity_mps = UP * (GRAVITY_MPS2 * dt_s)
    change_mps = measured.velocity_mps - memory.velocity_mps + gravity_mps
    return measured.attitude.to_body(change_mps) - gravity_mps


def _tilting_axis(state: State) -> Vec3:
    """The body axis about which the tilt grows. Near level, where there is none, it shrinks."""
    up = state.attitude.to_body(UP)
    return up.cross(UP) / maximum(up.horizontal().norm(), 0.1)


def _levelled(vector: Vec3, length: float) -> Vec3:
    """The same while it is short; its size levels off smoothly at `length`."""
    return vector / sqrt(1.0 + vector.dot(vector) / length**2)


def _error_m(memory: Memory, measured: State, goal: Goal) -> Vec3:
    """From the vehicle to its goal, in the world frame."""
    return goal.position_m - measured.position_m + memory.sway_fit.error_m


def _leashed(goal: Goal, state: State, error_m: Vec3, length_m: float) -> Goal:
    """The goal at this error from the vehicle, pulled in to within `length_m`."""
    return goal._replace(position_m=state.position_m + error_m.shortened(length_m))


def _scaling(frame: Multirotor, profile: Profile, thrust_range: float) -> ActionScaling:
    if profile == "ideal":
        return ActionScaling(frame.weight_n, 0.6, frame.inertia_kgm2 * 12.0)
    # What the rotors allow about hover, and no more than a 3.5 rad/s rate error would ask.
    spare_n = min(frame.weight_n, frame.max_thrust_n - frame.weight_n) / len(frame.rotors)
    allowed_nm = (spare_n / max(abs(turn[i]) for _, turn in frame.allocation) for i in range(3))
    asked_nm = frame.rate_gains.p.times(frame.authority_nm) * 3.5
    return ActionScaling(frame.weight_n, thrust_range, Vec3(*map(min, allowed_nm, asked_nm)))
