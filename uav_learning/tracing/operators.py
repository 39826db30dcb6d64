"""Python's `**`, `//` and `%`, made of operations that vectorise."""

import functools
import math
import operator
from typing import Any

from uav_learning.maths.scalars import Traced, exp, floor, log, where

MOST_FACTORS = 16


def power(base: Any, exponent: Any) -> Any:
    """As `**`, but NaN where that is complex, and infinite where it raises."""
    if not isinstance(exponent, Traced) and abs(exponent) <= MOST_FACTORS and exponent % 1 == 0:
        product = functools.reduce(operator.mul, [base] * abs(int(exponent)), 1.0)
        return product if exponent >= 0 else 1.0 / product
    size = where((exponent == 0.0) | (abs(base) == 1.0), 1.0, exp(log(abs(base)) * exponent))
    is_odd = exponent - 2.0 * floor(exponent / 2.0) == 1.0
    is_complex = (floor(exponent) != exponent) & (base > -math.inf)
    return where(base < 0.0, where(is_complex, math.nan, where(is_odd, -size, size)), size)


def quotient_and_remainder(dividend: Any, divisor: Any, truncated: Any) -> tuple[Any, Any]:
    """As `divmod`, from C's remainder, `truncated`, which has the dividend's sign."""
    overshoots = (truncated != 0.0) & ((truncated < 0.0) ^ (divisor < 0.0))
    quotient = floor((dividend - truncated) / divisor + 0.5) - overshoots
    return quotient, where(overshoots, truncated + divisor, truncated)
