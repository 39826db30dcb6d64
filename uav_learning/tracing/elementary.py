"""Elementary functions as float32 polynomials: a call to the C library would not vectorise.

Each is within about 1e-6 of the true value, relatively for `exp` and absolutely otherwise.
"""

import math
from typing import Any

from uav_learning.maths.scalars import clip, floor, maximum, minimum, polynomial, where, wrap_angle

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
    """This and `cos` are least-squares fits over a whole turn, at Chebyshev's points."""
    x = wrap_angle(angle_rad)
    series = (1.0, -1.666666564e-1, 8.333317295e-3, -1.984036208e-4)
    return x * polynomial(x * x, *series, 2.753258992e-6, -2.470039272e-8, 1.351994059e-10)


def cos(angle_rad: Any) -> Any:
    x = wrap_angle(angle_rad)
    series = (1.0, -4.999999220e-1, 4.166651436e-2, -1.388789093e-3)
    return polynomial(x * x, *series, 2.477135794e-5, -2.709097853e-7, 1.728232979e-9)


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
