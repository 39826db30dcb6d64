"""What has been heard from the autopilot, and how recently. It decides nothing."""

import dataclasses
import math

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.arrivals import Arrivals, Recent
from uav_learning.flight.bridge.hover import HoverMeter
from uav_learning.flight.bridge.mavros import Heartbeat
from uav_learning.flight.log import Journal
from uav_learning.flight.supervisor import Supervisor
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import State

SLOW_TIMEOUT_S = 2.5  # for what comes once a second
BATTERY_TIMEOUT_S = 10.0  # ArduCopter reports its packs in turn
REORDER_S = 0.04  # an older stamp after a longer silence is a new clock, and not a late message
WIND_SAMPLES = 250  # some seconds of odometry, which outlast a gust


class Telemetry:
    def __init__(self, supervisor: Supervisor, journal: Journal) -> None:
        self.supervisor, self._journal = supervisor, journal
        self.airframe = frame = supervisor.airframe
        self.is_on_our_rates = False  # set by the bridge
        self.heartbeat, self.heartbeat_s = Heartbeat(), -math.inf
        self.position, self.attitude, self.airspeed = Arrivals(), Arrivals(), Arrivals()
        self.round_trip_s, self.policy_latency_s = Recent(5), Recent(25)
        self.hover = HoverMeter(frame) if isinstance(frame, Multirotor) else None
        self.odometry_age_s = 0.0
        self.airspeed_mps = 0.0
        self.wind_mps = Recent(WIND_SAMPLES)  # a fixed wing's; a multirotor's hover tells its own
        self.is_airborne, self.landed_state_s = False, -math.inf
        # Only PX4 tells these. ArduCopter reports a failsafe instead.
        self.position_lost_s, self.has_global_position = math.inf, True
        self.parameters: Parameters = {}
        self.settings: Parameters = {}  # MAVROS's own
        self.guard_s = -math.inf
        self._batteries: dict[str, tuple[float, float]] = {}
        self._given_limits = supervisor.limits
        self._stamp_s = -math.inf

    def is_connected(self, now_s: float) -> bool:
        return now_s - self.heartbeat_s < SLOW_TIMEOUT_S

    @property
    def latency_s(self) -> float:
        """To the autopilot and back, and through the policy."""
        return self.round_trip_s.median + self.policy_latency_s.median

    @property
    def stale_s(self) -> float:
        """The age past which odometry is of no use."""
        return self.airframe.envelope.delay_s.high + self.supervisor.limits.timeout_s

    def lowest_battery(self, now_s: float) -> float:
        """The share left in the emptiest pack; infinite if none is known."""
        packs = self._batteries.values()
        shares = (share for time_s, share in packs if now_s - time_s < BATTERY_TIMEOUT_S)
        return min(shares, default=math.inf)

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        if heartbeat != self.heartbeat:
            armed = "armed" if heartbeat.is_armed else "disarmed"
            failsafe = ", failsafe" if heartbeat.is_in_failsafe else ""
            self._journal.event(now_s, f"autopilot: {heartbeat.mode}, {armed}{failsafe}")
        self.heartbeat, self.heartbeat_s = heartbeat, now_s

    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> State | None:
        """The state, unless it is unfit."""
        supervisor, before = self.supervisor, self.supervisor.state
        self.odometry_age_s = age_s
        # MAVROS's stamps start afresh when it finds or loses the autopilot's clock.
        is_late = stamp_s <= self._stamp_s and now_s - supervisor.state_s < REORDER_S
        state = state._replace(airspeed_mps=self.airspeed_mps)
        if is_late or age_s > self.stale_s or not supervisor.observe(now_s, state):
            return None
        self._stamp_s = stamp_s
        self.position.add(now_s)
        # MAVROS fills in the last attitude that it had, however old. A live one never repeats.
        turning = state.attitude, state.rates_radps
        if not before or turning != (before.attitude, before.rates_radps):
            self.attitude.add(now_s)
        if isinstance(self.airframe, FixedWing) and self.is_airborne and self.airspeed_mps:
            self.wind_mps.add(now_s, self.airframe.wind_mps(state).horizontal().norm())
        self.sample(now_s, **{k: v for k, v in state._asdict().items() if k != "extra"})
        return state

    def on_target(self, now_s: float, target: RateSetpoint) -> None:
        """The autopilot's own command. Under rate control PX4 repeats its last thrust instead."""
        state, heartbeat = self.supervisor.state, self.heartbeat
        is_by_rates = self.is_on_our_rates or heartbeat.mode == "ACRO"
        is_sane = 0.0 <= target.throttle <= 1.0 and math.isfinite(sum(target.rates_radps))
        if is_by_rates or not (state and is_sane and heartbeat.is_armed):
            return
        self.sample(now_s, autopilot_target=(*target.rates_radps, target.throttle))
        if self.hover and self.is_airborne:
            self.hover.add(now_s, target.throttle, state)

    def on_landed_state(self, now_s: float, is_on_ground: bool, is_airborne: bool) -> None:
        """Both are false while taking off or landing."""
        state, limits = self.supervisor.state, self._given_limits
        self.is_airborne, self.landed_state_s = is_airborne, now_s
        self.sample(now_s, airborne=int(is_airborne))
        if is_on_ground and state and not self.is_on_our_rates:
            # An estimate that has drifted upwards must not leave the floor under the ground.
            rise_m = max(state.position_m.z, 0.0)
            self.supervisor.limits = dataclasses.replace(
                limits, floor_m=limits.floor_m + rise_m, ceiling_m=limits.ceiling_m + rise_m
            )

    def on_airspeed(self, now_s: float, airspeed_mps: float) -> None:
        """The autopilot's is calibrated airspeed, and the policy's is true."""
        if math.isfinite(airspeed_mps) and isinstance(self.airframe, FixedWing):
            self.airspeed_mps = airspeed_mps * self.airframe.true_per_calibrated
            self.airspeed.add(now_s)

    def on_round_trip(self, now_s: float, round_trip_s: float) -> None:
        self.round_trip_s.add(now_s, round_trip_s)

    def on_battery(self, now_s: float, pack: str, share: float) -> None:
        if share >= 0.0:  # negative and NaN are unknown
            self._batteries[pack] = now_s, share

    def on_estimator(self, now_s: float, has_position: bool, has_global_position: bool) -> None:
        self.position_lost_s = math.inf if has_position else min(self.position_lost_s, now_s)
        if has_position:  # a passing fault clears both flags
            self.has_global_position = has_global_position

    def on_parameters(self, values: Parameters) -> None:
        if values != self.parameters:
            self.parameters = values
            self._journal.parameters(dict(values))

    def on_settings(self, values: Parameters) -> None:
        self.settings = {**self.settings, **values}

    def on_guard(self, now_s: float) -> None:
        self.guard_s = now_s

    def forget_set_up(self) -> None:
        """After a silence it may come back as another vehicle, or set up anew."""
        self.on_parameters({})
        self.settings = {}

    def sample(self, now_s: float, **channels: object) -> None:
        if self.heartbeat.is_armed:
            self._journal.sample(now_s, **channels)
