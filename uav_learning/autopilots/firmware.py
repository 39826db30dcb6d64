"""What every firmware's module provides."""

import abc
import math
from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import ClassVar, Literal, NamedTuple

from uav_learning.autopilots.build import Build
from uav_learning.autopilots.rate_loop import RateGains, RateLoop
from uav_learning.autopilots.rules import Parameters, Rule, near
from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.schema import Between, Fraction, checked
from uav_learning.maths import Quaternion, Vec3

Autopilot = Literal["px4", "ardupilot"]
TOLERANCES = {"rel_tol": 0.2, "abs_tol": 1e-3}


class Setting(NamedTuple):
    """A parameter that the modelled loop or mixer reads, other than a rate gain."""

    default: float
    limits: Between
    when_absent: float = math.nan  # what releases that lack it act as
    zero_is_off: bool = False  # and so allowed, though outside the limits
    new_name: str = ""  # in later releases, whose unit is `new_unit` of the old
    new_unit: float = 1.0


class Tuning(NamedTuple):
    """The keys of an airframe file that the autopilot's parameters give."""

    autopilot: Autopilot = "px4"
    rate_gains: RateGains | None = None
    thrust_expo: float = 0.0
    parameters: Parameters = MappingProxyType({})


class Firmware(abc.ABC):
    name: str
    autopilot: Autopilot
    offboard_mode: str
    hold_mode: str
    fallback_mode: str  # for when hold is refused; a multirotor's is its land mode
    local_hold_mode = ""  # for when `hold_mode` is refused for want of a global position
    timeout_name: str  # the parameter that says how long the last setpoint is held
    needs_setpoints_to_enter = True
    offboard_is_ours_alone = True  # so that selecting it is a wish for the policy to fly
    switches_setpoints_at_once = False  # from rates to an attitude
    inherits_throttle = False  # its height controller takes the last one sent for the hover's
    streams_heartbeat = False  # faster than 1 Hz, on request
    watches_companion = False  # by MAVROS's heartbeats, as setpoints that stop are no failsafe
    default_gains: RateGains
    gain_names: ClassVar[dict[str, tuple[str, ...]]]  # for roll, pitch and, if it is flown, yaw
    settings: ClassVar[dict[str, Setting]]
    setting_tolerances: ClassVar[dict[str, float]] = TOLERANCES
    optional_names: tuple[str, ...] = ()  # read by the rules, where the autopilot has them

    @abc.abstractmethod
    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        """Those that hold for any airframe. `values` shows which release's names to use."""

    def gain_factors(self, gain: str, values: Parameters) -> Vec3:
        """What the autopilot multiplies that gain's parameters by."""
        return Vec3(1.0, 1.0, 1.0)

    def gain_rules(self, gains: RateGains, values: Parameters) -> Iterator[Rule]:
        for gain, names in self.gain_names.items():
            trained = getattr(gains, gain).over(self.gain_factors(gain, values))
            for name, value in zip(names, trained, strict=False):
                yield near(name, value, "rate_gains", **TOLERANCES)

    def setting(self, name: str, parameters: Parameters) -> float:
        return parameters.get(name, self.settings[name].default)

    def completed(self, given: Parameters) -> dict[str, float]:
        """Every setting, checked, under its older name. Any other name is refused."""
        left, parameters = dict(given), {}
        for name, setting in self.settings.items():
            if setting.new_name in left and name in left:
                raise InputError(f"{setting.new_name}: replaces {name}; give only one of them")
            shown, unit = _named(name, setting, left)
            parameters[name] = left.pop(shown) * unit if shown in left else setting.default
            if parameters[name] or not setting.zero_is_off:
                with concerning(name):
                    setting.limits.check(parameters[name])
        if left:
            raise unknown("parameter", next(iter(left)), self.settings)
        return parameters

    def setting_rules(self, parameters: Parameters, values: Parameters) -> Iterator[Rule]:
        for name, setting in self.settings.items():
            shown, unit = _named(name, setting, values)
            trained = self.setting(name, parameters) / unit
            rule = near(shown, trained, "parameters", **self.setting_tolerances)
            yield rule._replace(when_absent=setting.when_absent)

    def settings_in(self, values: Parameters) -> dict[str, float]:
        """From all of an autopilot's parameters, as a dump or a log has them."""
        given = {}
        # A list with none of the settings says nothing of which ones the release lacks.
        is_whole = any(name in values for name in self.settings)
        for name, setting in self.settings.items():
            shown, _ = _named(name, setting, values)
            if is_whole and not math.isnan(value := values.get(shown, setting.when_absent)):
                given[shown] = value
        return self.completed(given)

    def gains_in(self, values: Parameters) -> RateGains | None:
        if not any(name in values for name in self.gain_names["p"]):
            return None
        gains = {}
        for gain, names in self.gain_names.items():
            defaults = getattr(self.default_gains, gain)
            given = Vec3(*map(values.get, names, defaults), *defaults[len(names) :])
            gains[gain] = given.times(self.gain_factors(gain, values))
        return checked("rate gains", RateGains, gains)


class MultirotorFirmware(Firmware):
    expo_name: str
    default_expo: float
    hover_name: str
    unmeasured_hovers: tuple[float, ...]  # its default, then what set-up tools fill in

    @abc.abstractmethod
    def loop(self, gains: RateGains, parameters: Parameters) -> RateLoop:
        """Its rate loop. Here and below, `parameters` may leave out what is at its default."""

    @abc.abstractmethod
    def motor_commands(
        self,
        throttle: float,
        torque: Vec3,
        mix: Sequence[Vec3],
        hover: float,
        parameters: Parameters,
    ) -> list[float]:
        """Between 0 and 1, by this firmware's priorities. `hover` is the throttle in hover."""

    @abc.abstractmethod
    def mix_scale(self, shares: Sequence[Vec3]) -> Vec3:
        """What it divides the rotors' shares of each axis's torque by."""

    @abc.abstractmethod
    def tuned_gains(self, authority_radps2: Vec3) -> RateGains:
        """Such as a pilot would reach, if a unit of torque gives this angular acceleration."""

    @abc.abstractmethod
    def build(self, values: Parameters, tuning: Tuning) -> Build:
        """The vehicle that all its parameters describe. Refuses a frame that is not modelled."""

    @abc.abstractmethod
    def uses_gps(self, values: Parameters) -> bool:
        """False only if it is set up for motion capture. `optional_names` has what this reads."""

    def mix(self, allocation: Sequence[tuple[float, Vec3]]) -> list[Vec3]:
        """Each motor's command for a unit of normalised torque."""
        shares = [share for _, share in allocation]
        scale = self.mix_scale(shares)
        return [share.over(scale) for share in shares]

    def angle_boost(self, attitude: Quaternion) -> float:
        """What it multiplies the throttle that it is sent by."""
        return 1.0

    def tuning(self, values: Parameters) -> Tuning:
        """From all of an autopilot's parameters, as a dump or a log has them."""
        expo = checked(self.expo_name, Fraction, values.get(self.expo_name, self.default_expo))
        return Tuning(self.autopilot, self.gains_in(values), expo, self.settings_in(values))


def _named(name: str, setting: Setting, values: Parameters) -> tuple[str, float]:
    """The name and the unit that a setting has among these values."""
    return (setting.new_name, setting.new_unit) if setting.new_name in values else (name, 1.0)
