"""ArduPlane 4.5 and later, in GUIDED."""

import math
from collections.abc import Iterator
from typing import ClassVar

from uav_learning.autopilots.arduplane_loop import ArduPlaneStabiliser
from uav_learning.autopilots.firmware import Autopilot, Setting
from uav_learning.autopilots.fixed_wing import FixedWingFirmware
from uav_learning.autopilots.rate_loop import RateGains
from uav_learning.autopilots.rules import Parameters, Rule, per_axis, switched_off, switched_on
from uav_learning.errors import InputError
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3

EFFORT_PER_RAD = 1.0 / math.radians(45.0)  # its controllers call full deflection 45°
WASHOUT_PER_LOOP = 0.004  # of the yaw damper
_TIME_CONSTANTS = per_axis("{}2SRV_TCONST", "RLL", "PTCH")
_CUTOFF_HZ, _RATE_DEGPS, _PERCENT = Between(0.0, 1000.0), Between(0.0, 720.0), Between(0.0, 100.0)
_UNMODELLED = "training does not model it"


def _pid(suffix: str) -> tuple[str, ...]:
    return per_axis(f"{{}}_RATE_{suffix}", "RLL", "PTCH")


class ArduPlane(FixedWingFirmware):
    name = "ArduPlane"
    autopilot: Autopilot = "ardupilot"
    offboard_mode = "GUIDED"
    hold_mode = "LOITER"
    fallback_mode = "RTL"
    timeout_name = ""  # it holds the last setpoint for 3 s, and then circles where GUIDED began
    needs_setpoints_to_enter = False
    offboard_is_ours_alone = False  # a ground station's "fly to here" selects GUIDED too
    switches_setpoints_at_once = streams_heartbeat = True
    airspeed_names = ("AIRSPEED_MIN", "AIRSPEED_CRUISE", "AIRSPEED_MAX")
    default_gains = RateGains(  # GUIDED has no yaw rate loop, so the third of each is unused
        p=Vec3(0.08, 0.04, 0.04), i=Vec3(0.15, 0.15, 0.0), feed_forward=Vec3(0.345, 0.345, 0.0)
    )
    gain_names: ClassVar = {
        "p": _pid("P"),
        "i": _pid("I"),
        "d": _pid("D"),
        "feed_forward": _pid("FF"),
    }
    # The bridge's setpoints are worked out from these, so they must agree closely.
    setting_tolerances: ClassVar = {"rel_tol": 0.05, "abs_tol": 1e-3}
    settings: ClassVar = {
        **dict.fromkeys(_TIME_CONSTANTS, Setting(0.5, Between(0.05, 3.0))),
        **dict.fromkeys(
            ("RLL2SRV_RMAX", "PTCH2SRV_RMAX_UP", "PTCH2SRV_RMAX_DN"), Setting(0.0, _RATE_DEGPS)
        ),
        **dict.fromkeys(_pid("IMAX"), Setting(0.666, Between(0.0, 10.0))),
        **dict.fromkeys(_pid("FLTT"), Setting(3.0, _CUTOFF_HZ)),
        **dict.fromkeys(_pid("FLTE"), Setting(0.0, _CUTOFF_HZ)),
        **dict.fromkeys(_pid("FLTD"), Setting(12.0, _CUTOFF_HZ)),
        "INS_GYRO_FILTER": Setting(20.0, _CUTOFF_HZ),
        "SCALING_SPEED": Setting(15.0, Between(1.0, 100.0)),
        "ROLL_LIMIT_DEG": Setting(45.0, Between(20.0, 90.0)),
        "PTCH_LIM_MAX_DEG": Setting(20.0, Between(5.0, 90.0)),
        "PTCH_LIM_MIN_DEG": Setting(-25.0, Between(-90.0, -5.0)),
        "PTCH_TRIM_DEG": Setting(0.0, Between(-45.0, 45.0)),
        "KFF_THR2PTCH": Setting(0.0, Between(-10.0, 10.0)),
        "PTCH2SRV_RLL": Setting(1.0, Between(0.0, 2.0)),
        "KFF_RDDRMIX": Setting(0.5, Between(0.0, 1.0)),
        "YAW2SRV_DAMP": Setting(0.0, Between(0.0, 2.0)),
        "STALL_PREVENTION": Setting(1.0, Between(0, 1)),
        "AIRSPEED_MIN": Setting(9.0, Between(1.0, 100.0)),
        "AIRSPEED_STALL": Setting(0.0, Between(0.0, 100.0), when_absent=0.0),  # new in 4.6
        "THR_MIN": Setting(0.0, Between(-100.0, 100.0)),
        "THR_MAX": Setting(100.0, _PERCENT),
        "THR_SLEWRATE": Setting(100.0, Between(0.0, 127.0)),
    }
    loop_rate_hz = 200.0

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield Rule(
            "SCHED_LOOP_RATE",
            self.loop_rate_hz,
            lambda value: value >= 150,
            "a slower loop refuses to stream at the policy's rate; reboot after changing it",
        )
        yield Rule(
            "FLTMODE_CH",
            8,
            lambda value: value > 0,
            "sticks do not interrupt GUIDED, so the pilot needs a mode switch",
        )
        reason = "at 1 or less, GUIDED ignores the throttle that it is sent"
        yield Rule("TRIM_THROTTLE", 45, lambda value: value > 1, reason)
        yield switched_on("ARSPD_USE", "the policy keeps from stalling by a measured airspeed")
        for name in ("Q_ENABLE", "YAW2SRV_INT", *_pid("D_FF"), *_pid("PDMX")):
            yield switched_off(name, _UNMODELLED)

    def check_readable(self, values: Parameters) -> None:
        if "LIM_ROLL_CD" in values:
            raise InputError("holds the parameters of ArduPlane 4.4 or earlier; 4.5 is the oldest")
        if values.get("Q_ENABLE"):
            raise InputError("holds the parameters of a QuadPlane, which cannot be flown")

    def stabiliser(
        self,
        gains: RateGains,
        parameters: Parameters,
        cruise_airspeed_mps: float,
        true_per_calibrated: float,
    ) -> ArduPlaneStabiliser:
        def value(name: str) -> float:
            return self.setting(name, parameters)

        def radians(name: str) -> float:
            return math.radians(value(name))

        def axes(names: tuple[str, ...]) -> Vec3:
            roll, pitch = map(value, names)
            return Vec3(roll, pitch, 0.0)

        scaler = value("SCALING_SPEED") * true_per_calibrated / cruise_airspeed_mps
        feedback = EFFORT_PER_RAD * scaler**2
        feed_forward = EFFORT_PER_RAD * scaler / true_per_calibrated
        stall_mps = (value("AIRSPEED_STALL") or value("AIRSPEED_MIN")) * true_per_calibrated
        return ArduPlaneStabiliser(
            RateGains(
                gains.p * feedback,
                gains.i * feedback,
                gains.d * feedback,
                gains.feed_forward * feed_forward,
            ),
            cruise_airspeed_mps,
            time_constant_s=axes(_TIME_CONSTANTS),
            roll_rate_limit_radps=radians("RLL2SRV_RMAX"),
            pitch_rate_limits_radps=(radians("PTCH2SRV_RMAX_UP"), radians("PTCH2SRV_RMAX_DN")),
            roll_limit_rad=radians("ROLL_LIMIT_DEG"),
            pitch_range_rad=(-radians("PTCH_LIM_MIN_DEG"), radians("PTCH_LIM_MAX_DEG")),
            stall_speed_mps=stall_mps * value("STALL_PREVENTION"),
            pitch_trim_rad=radians("PTCH_TRIM_DEG"),
            pitch_per_throttle_rad=radians("KFF_THR2PTCH"),
            turn_compensation=value("PTCH2SRV_RLL"),
            integral_limit=axes(_pid("IMAX")) * EFFORT_PER_RAD,
            target_cutoff_hz=axes(_pid("FLTT")),
            error_cutoff_hz=axes(_pid("FLTE")),
            derivative_cutoff_hz=axes(_pid("FLTD")),
            gyro_cutoff_hz=value("INS_GYRO_FILTER"),
            rudder_per_aileron=value("KFF_RDDRMIX"),
            yaw_damping=value("YAW2SRV_DAMP") * feedback,
            yaw_washout_per_s=WASHOUT_PER_LOOP * self.loop_rate_hz,
            throttle_range=(max(value("THR_MIN"), 0.0) / 100.0, value("THR_MAX") / 100.0),
            throttle_slew_per_s=value("THR_SLEWRATE") / 100.0,
        )


ARDUPLANE = ArduPlane()
