"""Telling an unstable loop from a manoeuvre, for the supervisor and for episodes alike."""

from typing import NamedTuple

from uav_learning.control.limits import Breach
from uav_learning.maths import Vec3, where

# A manoeuvre reverses the roll or pitch rate a few times; an unstable loop keeps doing it.
SWING_RADPS, SWINGS, SWINGS_S = 1.0, 7, 3.0
LONG_AGO_S = -1e9


class Swings(NamedTuple):
    """The last reversals of one body rate."""

    rate_radps: float = 0.0  # at the latest
    times_s: tuple[float, ...] = (LONG_AGO_S,) * SWINGS

    def after(self, now_s: float, rate_radps: float, least_radps: float) -> tuple["Swings", bool]:
        """The reversals so far, and whether this rate is one too many."""
        is_swing = (abs(rate_radps) > least_radps) & (rate_radps * self.rate_radps <= 0.0)
        swung = Swings(rate_radps, (*self.times_s[1:], now_s))
        return where(is_swing, swung, self), is_swing & (now_s - swung.times_s[0] < SWINGS_S)


class Oscillation(NamedTuple):
    roll: Swings = Swings()
    pitch: Swings = Swings()

    def after(
        self, now_s: float, rates_radps: Vec3, least_radps: float = SWING_RADPS
    ) -> tuple["Oscillation", Breach]:
        roll, in_roll = self.roll.after(now_s, rates_radps.x, least_radps)
        pitch, in_pitch = self.pitch.after(now_s, rates_radps.y, least_radps)
        breach = where(in_pitch, Breach.PITCH_OSCILLATION, Breach.NONE)
        return Oscillation(roll, pitch), where(in_roll, Breach.ROLL_OSCILLATION, breach)
