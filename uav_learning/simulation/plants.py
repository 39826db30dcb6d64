"""Everything between the law's setpoint and the next measurement, for each profile."""

import math
from typing import Any, NamedTuple

from uav_learning.autopilots.rate_loop import RATE_LOOP_PERIOD_S, LoopState, RateSetpoint
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.laws import usual_law
from uav_learning.control.limits import ENGAGE_AIRSPEED_SHARES
from uav_learning.maths import ZERO, Draws, Quaternion, Vec3, clip, maximum, where
from uav_learning.tasks.task import Task
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Envelope, wander
from uav_learning.vehicles.extra_physics import NO_EXTRA_PHYSICS, ExtraPhysics
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State, Wrench

PHYSICS_PERIOD_S = 0.01
GPS_POSITION_TIME_S = 10.0
GPS_VELOCITY_TIME_S = 1.0
NEVER_S = 1e6


def _substeps(period_s: float, longest_s: float) -> list[float]:
    count = math.ceil(period_s / longest_s - 1e-6)
    return [period_s / count] * count


class IdealState(NamedTuple):
    body: State
    actuators: Any

    @property
    def measured(self) -> State:
        return self.body

    @property
    def judged(self) -> State:
        return self.body

    @property
    def conditions(self) -> Conditions:
        return NOMINAL

    @property
    def air(self) -> Conditions:
        return NOMINAL


class IdealPlant:
    """The wrench goes straight to the actuators, and the state is known exactly."""

    def __init__(
        self,
        airframe: Airframe,
        period_s: float = CONTROL_PERIOD_S,
        envelope: Envelope | None = None,
        physics: ExtraPhysics = NO_EXTRA_PHYSICS,
    ) -> None:
        self.airframe, self.physics = airframe, physics
        self.period_s = period_s

    def start(self, body: State, rng: Draws, conditions: Conditions | None = None) -> IdealState:
        return IdealState(self.physics.filled(body), self.airframe.equilibrium_actuators())

    def follow(self, state: IdealState, wrench: Wrench, rng: Draws) -> IdealState:
        body, actuators = state
        targets: Any = self.airframe.actuator_targets(wrench)
        for dt_s in _substeps(self.period_s, PHYSICS_PERIOD_S):
            body, actuators = self.physics.advance(
                self.airframe, body, actuators, targets, NOMINAL, dt_s
            )
        return IdealState(body, actuators)


class Message(NamedTuple):
    setpoint: RateSetpoint
    due_s: float  # from the start of the present period


class Link(NamedTuple):
    """Setpoints on their way to the autopilot, oldest first, and the one that it holds."""

    held: RateSetpoint
    in_transit: tuple[Message, ...]

    def at(self, time_s: float) -> RateSetpoint:
        setpoint = self.held
        for message in self.in_transit:
            setpoint = where(message.due_s <= time_s, message.setpoint, setpoint)
        return setpoint

    def sending(self, message: Message) -> "Link":
        return Link(self.held, (*self.in_transit, message))

    def after(self, period_s: float) -> "Link":
        later = (Message(setpoint, due_s - period_s) for setpoint, due_s in self.in_transit[1:])
        return Link(self.at(period_s), tuple(later))


class Fix(NamedTuple):
    """The last position sample."""

    position_m: Vec3
    velocity_mps: Vec3
    age_s: float


class Drifts(NamedTuple):
    gust_mps: Vec3 = ZERO
    gps_position_m: Vec3 = ZERO
    gps_velocity_mps: Vec3 = ZERO


class FlightState(NamedTuple):
    body: State
    actuators: Any
    conditions: Conditions
    drifts: Drifts
    link: Link
    loop: LoopState
    fix: Fix
    measured: State

    @property
    def air(self) -> Conditions:
        """The conditions, with the present gust in their wind."""
        return self.conditions._replace(wind_mps=self.conditions.wind_mps + self.drifts.gust_mps)

    @property
    def judged(self) -> State:
        """The truth, in the frame that GPS drifts with: no controller can see that drift."""
        return self.body._replace(position_m=self.body.position_m + self.drifts.gps_position_m)


class FlightPlant:
    """Delay, the autopilot's rate loop, the motors, and a noisy estimate."""

    def __init__(
        self,
        airframe: Airframe,
        period_s: float = CONTROL_PERIOD_S,
        envelope: Envelope | None = None,
        physics: ExtraPhysics = NO_EXTRA_PHYSICS,
    ) -> None:
        self.airframe, self.physics = airframe, physics
        self.period_s = period_s
        self.envelope = envelope or airframe.envelope
        self._is_fixed_wing = isinstance(airframe, FixedWing)
        self._known_lead_s = 0.0 if isinstance(airframe, FixedWing) else airframe.position_lead_s

    def start(self, body: State, rng: Draws, conditions: Conditions | None = None) -> FlightState:
        """Conditions are drawn from the envelope unless given. A given delay must fit in it."""
        frame, envelope, body = self.airframe, self.envelope, self.physics.filled(body)
        if conditions is None:
            conditions = envelope.draw(rng, self._is_fixed_wing)
        if not frame.gps:
            conditions = conditions._replace(gps_lead_s=0.0)
        drifts = self._drift(Drifts(), conditions, NEVER_S, rng)
        if isinstance(frame, FixedWing):  # it starts trimmed to the air, not to the ground
            drifts = drifts._replace(gust_mps=_first_gust_mps(frame, body, drifts.gust_mps))
            body = body._replace(velocity_mps=body.velocity_mps + conditions.wind_mps)
        body = body._replace(position_m=body.position_m - drifts.gps_position_m)
        idle = usual_law(frame).setpoint(Wrench(frame.trim_thrust_n, ZERO), body)
        slots = math.floor((envelope.delay_s.high + envelope.delay_jitter_s) / self.period_s)
        link = Link(idle, (Message(idle, NEVER_S),) * slots)
        fix = Fix(*self._sample(body, drifts, self._fix_noise(rng)), age_s=0.0)
        return FlightState(
            body,
            frame.equilibrium_actuators(conditions),
            conditions,
            drifts,
            link,
            frame.start_loop(body),
            fix,
            self._estimate(body, fix, conditions, rng),
        )

    def follow(self, state: FlightState, setpoint: RateSetpoint, rng: Draws) -> FlightState:
        """Send one setpoint, and fly for one period."""
        body, actuators, conditions, drifts, link, loop, fix, _ = state
        frame, envelope = self.airframe, self.envelope
        delay_s = conditions.delay_s + rng.within(envelope.delay_jitter_s)
        is_lost = rng.chance(envelope.lost_messages)
        link = link.sending(Message(setpoint, where(is_lost, NEVER_S, delay_s)))
        drifts = self._drift(drifts, conditions, self.period_s, rng)
        gusty = conditions._replace(wind_mps=conditions.wind_mps + drifts.gust_mps)
        noise = self._fix_noise(rng)

        targets: Any
        for index, dt_s in enumerate(_substeps(self.period_s, RATE_LOOP_PERIOD_S)):
            arrived = link.at((index + 0.5) * dt_s)
            known = self._autopilots_estimate(body, conditions)
            loop, targets = frame.autopilot_step(loop, arrived, known, gusty.rate_gain_scale, dt_s)
            body, actuators = self.physics.advance(frame, body, actuators, targets, gusty, dt_s)
            age_s = fix.age_s + dt_s
            fresh = Fix(*self._sample(body, drifts, noise), age_s - conditions.position_period_s)
            fix = where(fresh.age_s >= 0.0, fresh, fix._replace(age_s=age_s))

        conditions = self._later(conditions)
        measured = self._estimate(body, fix, conditions, rng)
        measured = self._with_held_airspeed(measured, state.measured, rng)
        link = link.after(self.period_s)
        return FlightState(body, actuators, conditions, drifts, link, loop, fix, measured)

    def _later(self, conditions: Conditions) -> Conditions:
        """A period on. Thrust over weight stays in its range, whatever battery and payload do."""
        due_s = conditions.payload_due_s - self.period_s
        is_due = (conditions.payload_due_s > 0.0) & (due_s <= 0.0)
        scale = conditions.thrust_scale + conditions.thrust_drift_per_s * self.period_s
        scale = where(is_due, scale / conditions.payload_scale, scale)
        return conditions._replace(
            thrust_scale=clip(scale, *self.envelope.thrust_scale), payload_due_s=due_s
        )

    def _drift(self, drifts: Drifts, conditions: Conditions, dt_s: float, rng: Draws) -> Drifts:
        def wandered(value: Vec3, sigma: float, time_s: float) -> Vec3:
            return wander(value, sigma * conditions.wander_scale, time_s, dt_s, rng)

        envelope = self.envelope
        gust_mps = wandered(drifts.gust_mps, envelope.gust_mps, envelope.gust_time_s)
        if not self.airframe.gps:
            return Drifts(gust_mps)
        position_m, velocity_mps = envelope.gps_position_wander_m, envelope.gps_velocity_wander_mps
        return Drifts(
            gust_mps,
            wandered(drifts.gps_position_m, position_m, GPS_POSITION_TIME_S),
            wandered(drifts.gps_velocity_mps, velocity_mps, GPS_VELOCITY_TIME_S),
        )

    def _autopilots_estimate(self, body: State, conditions: Conditions) -> State:
        """An autopilot that holds an attitude shares the bias of the estimate that it reports."""
        if not self._is_fixed_wing:
            return body
        return body._replace(attitude=body.attitude.turned(conditions.tilt_bias_rad))

    def _with_held_airspeed(self, measured: State, before: State, rng: Draws) -> State:
        """A new airspeed comes at random moments, once in `airspeed_period_s` on average."""
        frame = self.airframe
        if not (isinstance(frame, FixedWing) and frame.airspeed_period_s > self.period_s):
            return measured
        is_held = rng.chance(1.0 - self.period_s / frame.airspeed_period_s)
        return measured._replace(
            airspeed_mps=where(is_held, before.airspeed_mps, measured.airspeed_mps)
        )

    def _fix_noise(self, rng: Draws) -> tuple[Vec3, Vec3]:
        envelope = self.envelope
        return rng.normal3(envelope.position_noise_m), rng.normal3(envelope.velocity_noise_mps)

    def _sample(self, body: State, drifts: Drifts, noise: tuple[Vec3, Vec3]) -> tuple[Vec3, Vec3]:
        return (
            body.position_m + (drifts.gps_position_m + noise[0]),
            body.velocity_mps + (drifts.gps_velocity_mps + noise[1]),
        )

    def _estimate(self, body: State, fix: Fix, conditions: Conditions, rng: Draws) -> State:
        envelope = self.envelope
        airspeed_noise_mps = rng.normal(envelope.airspeed_noise_mps) if self._is_fixed_wing else 0.0
        lead_s = self._known_lead_s + conditions.gps_lead_s
        misheaded = Quaternion.from_euler(0.0, 0.0, conditions.heading_bias_rad) @ body.attitude
        return State(
            fix.position_m + fix.velocity_mps * lead_s,
            fix.velocity_mps,
            misheaded.turned(conditions.tilt_bias_rad + rng.normal3(envelope.attitude_noise_rad)),
            body.rates_radps + rng.normal3(envelope.rate_noise_radps),
            body.airspeed_mps + airspeed_noise_mps,
            body.extra,
        )


def _first_gust_mps(wing: FixedWing, body: State, gust_mps: Vec3) -> Vec3:
    """It slows a start only as far as the bridge engages at, and so never into a breach."""
    speed_mps = maximum(body.velocity_mps.norm(), 1e-3)
    spare_mps = maximum(speed_mps - ENGAGE_AIRSPEED_SHARES[0] * wing.cruise_airspeed_mps, 0.0)
    forward = body.velocity_mps / speed_mps
    return gust_mps - forward * maximum(gust_mps.dot(forward) - spare_mps, 0.0)


PLANTS: dict[str, Any] = {"ideal": IdealPlant, "flight": FlightPlant}


def plant_for(
    task: Task, envelope: Envelope | None = None, period_s: float = CONTROL_PERIOD_S
) -> Any:
    """The plant of a task's profile, with the task's own physics if it has any."""
    physics = ExtraPhysics(task.resting_extra, task.physics if task.has_physics else None)
    return PLANTS[task.profile](task.airframe, period_s, envelope or task.envelope, physics)
