"""Running a formula once for many inputs, on NumPy, where compiling it would not pay."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from uav_learning.maths.scalars import Traced
from uav_learning.tracing.trees import map_leaves

_NUMPY_NAMES = {"atan2": "arctan2", "log_of_positive": "log"}


def for_each_row(function: Callable[[list[Any]], Sequence[Any]], rows: Any) -> Any:
    """An array of what `function` gives for each row. Both are flat lists of numbers."""
    try:
        with np.errstate(all="ignore"):
            results = function(list(map(_Batch, np.ascontiguousarray(rows.T))))
    except TypeError:  # a user's `if` goes both ways, or their code needs a plain number
        return np.array([function(row) for row in rows.tolist()])
    columns = np.empty((len(results), len(rows)))
    for column, result in zip(columns, results, strict=True):
        column[:] = _values(result)
    return columns.T


def _values(number: Any) -> Any:
    return number.values if isinstance(number, _Batch) else number


def _binary(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Any:
    def method(batch: "_Batch", other: Any) -> Any:
        if isinstance(other, tuple):
            return NotImplemented  # the vector's own method takes over
        own, others = batch.values, _values(other)
        if own.dtype == bool and operation not in (operator.and_, operator.or_):
            own = own.astype(float)  # as in Python, two truths add up to 2
        return _Batch(operation(others, own) if is_reflected else operation(own, others))

    return method


def _both(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _binary(operation), _binary(operation, is_reflected=True)


class _Batch(Traced):
    __slots__ = ("values",)
    __array_ufunc__ = None  # a NumPy scalar on the left defers to these methods

    def __init__(self, values: Any) -> None:
        self.values = values

    __add__, __radd__ = _both(operator.add)
    __sub__, __rsub__ = _both(operator.sub)
    __mul__, __rmul__ = _both(operator.mul)
    __truediv__, __rtruediv__ = _both(operator.truediv)
    __pow__, __rpow__ = _both(operator.pow)
    __and__, __rand__ = _both(operator.and_)
    __or__, __ror__ = _both(operator.or_)
    __lt__, __le__, __eq__ = map(_binary, (operator.lt, operator.le, operator.eq))
    __gt__, __ge__, __ne__ = map(_binary, (operator.gt, operator.ge, operator.ne))

    def __neg__(self) -> "_Batch":
        return _Batch(-self.values)

    def __abs__(self) -> "_Batch":
        return _Batch(abs(self.values))

    def __bool__(self) -> bool:
        if self.values.all() != self.values.any():
            raise TypeError("the rows take different branches")
        return bool(self.values[0])

    def apply(self, function: str, *arguments: Any) -> Any:
        if function == "where":
            _, if_true, if_false = arguments
            return map_leaves(self._choose, if_true, if_false)
        return _Batch(getattr(np, _NUMPY_NAMES.get(function, function))(*map(_values, arguments)))

    def _choose(self, if_true: Any, if_false: Any) -> "_Batch":
        return _Batch(np.where(self.values, _values(if_true), _values(if_false)))
