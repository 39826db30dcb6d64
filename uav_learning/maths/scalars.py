"""Functions of single numbers.

The engine compiles a formula by calling it with `Traced` stand-ins for its floats.
`math` cannot take those, so formulas use these functions, which take either.
As in a kernel, an invalid argument gives NaN or infinity and never raises, so `where` can guard it.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., float])


class Traced:
    """A number that is only known once the compiled kernel runs."""

    __slots__ = ()

    def apply(self, function: str, *arguments: Any) -> Any:
        """Record a call to the function of this module that has the given name."""
        raise NotImplementedError


def _traceable(plain: Function) -> Function:
    @functools.wraps(plain)
    def either(*arguments: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Traced):
                return argument.apply(plain.__name__, *arguments)
        return plain(*arguments)

    return cast(Function, either)


@_traceable
def sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0.0 else math.nan


@_traceable
def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


@_traceable
def log(x: float) -> float:
    if x > 0.0:
        return math.log(x)
    return -math.inf if x == 0.0 else math.nan


@_traceable
def log_of_positive(x: float) -> float:
    """Compiles without the checks of `log`, so `x` must be positive and finite."""
    return log(x)


@_traceable
def sin(angle_rad: float) -> float:
    return math.sin(angle_rad) if math.isfinite(angle_rad) else math.nan


@_traceable
def cos(angle_rad: float) -> float:
    return math.cos(angle_rad) if math.isfinite(angle_rad) else math.nan


@_traceable
def tanh(x: float) -> float:
    return math.tanh(x)


@_traceable
def atan2(y: float, x: float) -> float:
    """Unlike `math.atan2`, it ignores the sign of a zero, and two infinities give NaN."""
    return math.nan if math.isinf(y) and math.isinf(x) else math.atan2(y + 0.0, x + 0.0)


@_traceable
def floor(x: float) -> float:
    return x // 1.0 if math.isfinite(x) else x


def where(condition: bool, if_true: T, if_false: T) -> T:
    """Choose between two numbers, or two tuples of the same shape."""
    if isinstance(condition, Traced):
        return cast(T, condition.apply("where", condition, if_true, if_false))
    return if_true if condition else if_false


def minimum(x: float, limit: float) -> float:
    """The smaller of the two. A NaN in `x` stays NaN, so that it is noticed."""
    return where(x > limit, limit, x)


def maximum(x: float, limit: float) -> float:
    """The larger of the two. A NaN in `x` stays NaN, so that it is noticed."""
    return where(x < limit, limit, x)


def clip(x: float, low: float, high: float) -> float:
    if (x < low) is False and (x > high) is False:  # a short cut for plain numbers
        return x
    return minimum(maximum(x, low), high)


def is_finite(x: float) -> bool:
    return abs(x) < math.inf


def wrap_angle(angle_rad: float) -> float:
    """The same direction, within half a turn of zero."""
    return angle_rad - math.tau * floor(angle_rad / math.tau + 0.5)


def gaussian(distance: float, scale: float) -> float:
    """1 at zero distance, 0.37 at `scale`, and never negative."""
    ratio = distance / scale
    return exp(-ratio * ratio)


def polynomial(x: float, *coefficients: float) -> float:
    """Horner's rule, lowest power first."""
    total = coefficients[-1]
    for term in coefficients[-2::-1]:
        total = total * x + term
    return total
