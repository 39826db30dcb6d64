"""ArduCopter, in GUIDED."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

from uav_learning.autopilots.arducopter_build import POSITION_NAME, build, uses_gps
from uav_learning.autopilots.arducopter_loop import ArduCopterLoop, desaturate
from uav_learning.autopilots.build import Build
from uav_learning.autopilots.firmware import Autopilot, MultirotorFirmware, Setting, Tuning
from uav_learning.autopilots.rate_loop import RateGains
from uav_learning.autopilots.rules import (
    Parameters,
    Rule,
    per_axis,
    switched_off,
    switched_on,
    timeout,
    with_bits,
)
from uav_learning.files.schema import Between
from uav_learning.maths import UP, Quaternion, Vec3, maximum

_AXES = ("RLL", "PIT", "YAW")
_ACCELERATIONS = per_axis("ATC_ACCEL_{}_MAX", *"RPY")
_ACCELERATIONS_FROM_4_7 = per_axis("ATC_ACC_{}_MAX", *"RPY")  # in degrees, not centidegrees
_RATE_LIMITS = per_axis("ATC_RATE_{}_MAX", *"RPY")
_ATTITUDE_GAINS = per_axis("ATC_ANG_{}_P", *_AXES)
_SETPOINT_LAGS = ("ACRO_RP_RATE_TC", "ACRO_RP_RATE_TC", "PILOT_Y_RATE_TC")
# The vehicle's system id, and the one whose heartbeats its ground station failsafe waits for.
_IDS, _IDS_FROM_4_7 = ("SYSID_THISMAV", "SYSID_MYGCS"), ("MAV_SYSID", "MAV_GCS_SYSID")
# The position controller's limits on jerk, level and vertical, under each name that they have had.
_JERKS = (
    ("PSC_JERK_XY", "PSC_JERK_NE", "PSC_NE_JERK"),
    ("PSC_JERK_Z", "PSC_JERK_D", "PSC_D_JERK"),
)
_CUTOFF_HZ = Between(0.0, 1000.0)
_UNMODELLED = "training does not model it"
# Yaw is slower than under PX4: the attitude loop around it turns any more gain into ringing.
_TUNED_BANDWIDTH_PER_S = Vec3(25.0, 25.0, 5.0)
_MAX_TUNED_YAW_P = 0.5  # more saturates a frame with little authority, which then cannot climb


def _pid(suffix: str) -> tuple[str, ...]:
    return per_axis(f"ATC_RAT_{{}}_{suffix}", *_AXES)


def _settings() -> dict[str, Setting]:
    settings = {"INS_GYRO_FILTER": Setting(20.0, _CUTOFF_HZ)}
    for name, new_name, default in zip(
        _ACCELERATIONS, _ACCELERATIONS_FROM_4_7, (110_000.0, 110_000.0, 27_000.0), strict=True
    ):
        limits = Between(default / 50, 5e6, f"give centidegrees/s², or degrees/s² as {new_name}")
        settings[name] = Setting(
            default, limits, zero_is_off=True, new_name=new_name, new_unit=100.0
        )
    settings |= dict.fromkeys(_ATTITUDE_GAINS, Setting(4.5, Between(0.5, 100.0)))
    settings |= dict.fromkeys(_RATE_LIMITS, Setting(0.0, Between(0.0, 5000.0)))
    settings |= dict.fromkeys(_pid("FLTT") + _pid("FLTD"), Setting(20.0, _CUTOFF_HZ))
    for name, default in zip(_pid("FLTE"), (0.0, 0.0, 2.5), strict=True):
        settings[name] = Setting(default, _CUTOFF_HZ)
    settings |= dict.fromkeys(_pid("IMAX"), Setting(0.5, Between(0.0, 10.0)))
    settings |= dict.fromkeys(_pid("D_FF"), Setting(0.0, Between(0.0, 1.0), when_absent=0.0))
    settings |= dict.fromkeys(_SETPOINT_LAGS, Setting(0.0, Between(0.0, 2.0), when_absent=0.0))
    return settings | {
        "PILOT_THR_FILT": Setting(0.0, _CUTOFF_HZ),
        "ATC_THR_MIX_MAX": Setting(0.5, Between(0.0, 5.0)),
        "MOT_YAW_HEADROOM": Setting(200.0, Between(0.0, 1000.0)),
    }


def _companion_rules(values: Parameters) -> Iterator[Rule]:
    """When setpoints stop it stays in GUIDED and drifts, so another failsafe must end that."""
    own, watched = _IDS_FROM_4_7 if _IDS_FROM_4_7[0] in values else _IDS
    own_id = values.get(own, 1)
    reason = "MAVROS sends heartbeats under the vehicle's own id, and the failsafe must watch those"
    yield Rule(watched, own_id, lambda value: value == own_id, reason)
    reason = "if the companion computer dies, only this failsafe stops the vehicle drifting"
    yield Rule("FS_GCS_ENABLE", 7, lambda value: value in (1, 3, 4, 5, 7), reason)
    reason = "if the companion computer dies, the vehicle drifts with the wind for this long"
    yield Rule("FS_GCS_TIMEOUT", 0.5, lambda value: 0.3 <= round(value, 4) <= 0.5, reason)


def _braking_rules(values: Parameters) -> Iterator[Rule]:
    """BRAKE sheds speed with a time constant of 7.5 m/s² over the limit on jerk."""
    reason = "at the default of 5, BRAKE takes 1.5 m to stop from each m/s"
    for names in _JERKS:
        name = next((name for name in reversed(names) if name in values), names[0])
        yield Rule(name, 20, lambda value: value >= 15, reason)


class ArduCopter(MultirotorFirmware):
    name = "ArduCopter"
    offboard_mode = "GUIDED"
    hold_mode = "BRAKE"  # LOITER would follow the throttle stick, wherever it was left
    fallback_mode = "LAND"
    timeout_name = "GUID_TIMEOUT"
    needs_setpoints_to_enter = False
    offboard_is_ours_alone = False  # a ground station's "fly to here" selects GUIDED too
    switches_setpoints_at_once = inherits_throttle = streams_heartbeat = watches_companion = True
    autopilot: Autopilot = "ardupilot"
    default_gains = RateGains(
        Vec3(0.135, 0.135, 0.18), Vec3(0.135, 0.135, 0.018), Vec3(0.0036, 0.0036, 0.0)
    )
    gain_names: ClassVar = {
        "p": _pid("P"),
        "i": _pid("I"),
        "d": _pid("D"),
        "feed_forward": _pid("FF"),
    }
    optional_names = (
        *_ACCELERATIONS_FROM_4_7,
        *_IDS,
        *_IDS_FROM_4_7,
        *itertools.chain(*_JERKS),
        POSITION_NAME,
    )
    expo_name = "MOT_THST_EXPO"
    default_expo = 0.65
    hover_name = "MOT_THST_HOVER"
    unmeasured_hovers = (0.35, 0.2)
    settings: ClassVar = _settings()

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield timeout(self.timeout_name)
        yield from _companion_rules(values)
        yield from _braking_rules(values)
        reason = "without that bit, thrust would be read as climb rate"
        yield with_bits("GUID_OPTIONS", 8, values, reason)
        yield switched_on("ATC_ANGLE_BOOST", "the thrust that the bridge sends allows for it")
        yield Rule(
            "FLTMODE_CH",
            5,
            lambda value: value > 0,
            "sticks do not interrupt GUIDED, so the pilot needs a mode switch",
        )
        yield switched_on("ATC_RATE_FF_ENAB", "otherwise rates are followed only as an attitude")
        for name in ("ATC_THR_G_BOOST", "MOT_SLEW_UP_TIME", "MOT_SLEW_DN_TIME", *_pid("PDMX")):
            yield switched_off(name, _UNMODELLED)

    def loop(self, gains: RateGains, parameters: Parameters) -> ArduCopterLoop:
        def axes(names: Sequence[str]) -> Vec3:
            return Vec3(*(self.setting(name, parameters) for name in names))

        return ArduCopterLoop(
            gains,
            target_change_gain=axes(_pid("D_FF")),
            integral_limit=axes(_pid("IMAX")),
            setpoint_lag_s=axes(_SETPOINT_LAGS),
            acceleration_limit_radps2=axes(_ACCELERATIONS) * math.radians(0.01),
            attitude_gain_per_s=axes(_ATTITUDE_GAINS),
            correction_limit_radps=axes(_RATE_LIMITS) * math.radians(1.0),
            target_cutoff_hz=axes(_pid("FLTT")),
            error_cutoff_hz=axes(_pid("FLTE")),
            derivative_cutoff_hz=axes(_pid("FLTD")),
            gyro_cutoff_hz=self.setting("INS_GYRO_FILTER", parameters),
            throttle_cutoff_hz=self.setting("PILOT_THR_FILT", parameters),
        )

    def motor_commands(
        self,
        throttle: float,
        torque: Vec3,
        mix: Sequence[Vec3],
        hover: float,
        parameters: Parameters,
    ) -> list[float]:
        share = self.setting("ATC_THR_MIX_MAX", parameters)
        raised = throttle * max(1.0 - share, 0.0) + hover * share
        least_yaw = self.setting("MOT_YAW_HEADROOM", parameters) / 1000.0
        return desaturate(throttle, torque, mix, raised, least_yaw)

    def mix_scale(self, shares: Sequence[Vec3]) -> Vec3:
        return Vec3(*(2.0 * max(map(abs, axis)) for axis in zip(*shares, strict=True)))

    def build(self, values: Parameters, tuning: Tuning) -> Build:
        return build(values, tuning.thrust_expo, tuning.parameters["ATC_RAT_YAW_FLTE"])

    def uses_gps(self, values: Parameters) -> bool:
        return uses_gps(values)

    def tuned_gains(self, authority_radps2: Vec3) -> RateGains:
        p = _TUNED_BANDWIDTH_PER_S.over(authority_radps2)
        p = p._replace(z=min(p.z, _MAX_TUNED_YAW_P))
        return RateGains(p=p, i=p.times(Vec3(1.0, 1.0, 0.1)), d=p.times(Vec3(0.025, 0.025, 0.04)))

    def angle_boost(self, attitude: Quaternion) -> float:
        """It raises the throttle to hold height when tilted."""
        return 1.0 / maximum(attitude.to_body(UP).z, 0.1)


ARDUCOPTER = ArduCopter()
