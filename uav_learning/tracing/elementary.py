"""Elementary functions as float32 polynomials: a call to the C library would not vectorise.

Each is within about 1e-6 of the true value, relatively for `exp` and absolutely otherwise.
"""

import math
from typing import Any

from uav_learning.maths.scalars import clip, floor, maximum, minimum, polynomial, where

MANTISSA_BITS = 23
EXPONENT_BIAS = 127


def exp(x: Any) -> Any:
    # The two ends of this range are the exponents of zero and of infinity.
    doublings = clip(x / math.log(2.0), -EXPONENT_BIAS, EXPONENT_BIAS + 1)
    whole: Any = floor(doublings + 0.5)
    series = (math.log(2.0) ** power / math.factorial(power) for power in range(7))
    exponent = (whole + EXPONENT_BIAS).instruction("to_integer", "bits") << MANTISSA_BITS
    return polynomial(doublings - whole, *series) * exponent.bits_as_float()


def log(x: Any) -> Any:
    at_the_ends = where(x == 0.0, -math.inf, where(x > 0.0, math.inf, math.nan))
    return where((x > 0.0) & (x < math.inf), log_of_positive(x), at_the_ends)


def log_of_positive(x: Any) -> Any:
    # Split x into 2**exponent times a mantissa near one, where the series is short.
    biased = (x * math.sqrt(2.0)).bits() >> MANTISSA_BITS
    mantissa = (x.bits() - ((biased - EXPONENT_BIAS) << MANTISSA_BITS)).bits_as_float()
    exponent = biased.instruction("to_float") - EXPONENT_BIAS
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return exponent * math.log(2.0) + ratio * polynomial(ratio * ratio, 2.0, 2 / 3, 2 / 5, 2 / 7)


def sin(angle_rad: Any) -> Any:
    half_turns = floor(angle_rad / math.pi + 0.5)
    x = angle_rad - math.pi * half_turns
    is_odd = half_turns - 2.0 * floor(half_turns / 2.0)
    series = ((-1) ** term / math.factorial(2 * term + 1) for term in range(6))
    return x * polynomial(x * x, *series) * (1.0 - 2.0 * is_odd)


def cos(angle_rad: Any) -> Any:
    return sin(angle_rad + math.pi / 2)


def tanh(x: Any) -> Any:
    return 1.0 - 2.0 / (exp(2.0 * x) + 1.0)


def atan2(y: Any, x: Any) -> Any:
    """Abramowitz and Stegun 4.4.49 in the first octant, and reflections for the other seven."""
    slope = minimum(abs(y), abs(x)) / maximum(maximum(abs(x), abs(y)), 1e-30)
    angle = slope * polynomial(
        slope * slope,
        *(1.0, -0.3333314528, 0.1999355085, -0.1420889944, 0.1065626393),
        *(-0.0752896400, 0.0429096138, -0.0161657367, 0.0028662257),
    )
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
