"""Follows the observation through an ONNX graph, an operator at a time."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from uav_learning.control.network import ActivationName, Array
from uav_learning.errors import InputError, concerning
from uav_learning.exchange.signals import Signal

MAX_NUMBERS = 5_000_000
MAX_WIDTH = 2048
ACTIVATIONS: dict[str, ActivationName] = {"Tanh": "tanh", "Relu": "relu", "Elu": "elu"}
ARITHMETIC = ("Gemm", "MatMul", "Add", "Sub", "Mul", "Div", "Neg", "Clip", "Min", "Max", "Cast")
# These only move numbers about, so running one on indices shows what it does.
MOVES = (
    *("Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Expand", "Transpose"),
    *("Slice", "Split", "Gather", "Concat"),
)
FLOATS = {onnx.TensorProto.FLOAT: np.float32, onnx.TensorProto.DOUBLE: np.float64}


@contextlib.contextmanager
def failing_as(problem: str) -> Iterator[None]:
    """The onnx package raises many kinds of exception for a faulty file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{problem} ({' '.join(str(error).split()):.300})") from None


def shape_of(value: Any) -> list[int]:
    """A dynamic axis is 0."""
    return [max(axis.dim_value, 0) for axis in value.type.tensor_type.shape.dim]


def _described(node: Any) -> str:
    return f"the operator {node.op_type}" + (f" ({node.name})" if node.name else "")


class Network:
    def __init__(self, model: Any, observation: Any) -> None:
        self._input, self._output = observation.name, model.graph.output[0].name
        self._opsets = {each.domain: each.version for each in model.opset_import}
        shape, kind = shape_of(observation), observation.type.tensor_type.elem_type
        if kind not in FLOATS:
            raise InputError(f"takes {onnx.TensorProto.DataType.Name(kind)}: export it as float32")
        if not shape or not 0 < shape[-1] <= MAX_WIDTH or max(shape[1:-1], default=1) > 1:
            raise InputError(f"takes the shape {shape}, and not a batch of flat observations")
        self._shape, self._kind = [axis or 1 for axis in shape], FLOATS[kind]
        self.inputs, self._batch = shape[-1], math.prod(self._shape[:-1])
        if self._batch * self.inputs > MAX_NUMBERS:
            raise InputError(f"takes a batch of {self._batch:,}: export it for a batch of one")
        self._nodes = list(self._on_the_way(model.graph.node))
        with failing_as("cannot be run"), np.errstate(all="ignore"):
            self._evaluator = ReferenceEvaluator(model)
            # One run gives every constant's value, and every other tensor's shape.
            zeros = {self._input: np.zeros(self._shape, self._kind)}
            self._values: Any = self._evaluator.run(None, zeros, intermediate=True)

    def run(self, observations: Array) -> Array:
        batches = (np.broadcast_to(row, self._shape).astype(self._kind) for row in observations)
        results: Any = (self._evaluator.run(None, {self._input: batch}) for batch in batches)
        return np.array([self._row(action) for (action,) in results])

    def traced(self, observation: Signal) -> Signal:
        signals = {self._input: observation}
        for node in self._nodes:
            with concerning(_described(node)):
                if any(self._values[name].size > MAX_WIDTH * self._batch for name in node.output):
                    raise InputError(f"gives over {MAX_WIDTH:,} numbers")
                if node.op_type in MOVES:
                    signals.update(zip(node.output, self._moved(node, signals), strict=True))
                else:
                    signals[node.output[0]] = self._computed(node, signals)
        if self._output not in signals:
            raise InputError(f"its output {self._output!r} does not depend on the observation")
        return signals[self._output]

    def _on_the_way(self, nodes: Any) -> Iterator[Any]:
        """Those whose values come from the observation and reach the action. Shapes are fixed."""
        varying, reaching = {self._input}, {self._output}
        valued = [node for node in nodes if node.op_type not in ("Shape", "Size")]
        for node in reversed(valued):
            if not reaching.isdisjoint(node.output):
                reaching.update(node.input)
        for node in valued:
            reaches = not reaching.isdisjoint(node.output)
            if reaches and node.op_type.startswith(("Random", "Bernoulli", "Multinomial")):
                raise InputError(f"{_described(node)} samples: export with deterministic=True")
            varies = reaches and not varying.isdisjoint(node.input)
            is_known = node.op_type in (*ACTIVATIONS, *ARITHMETIC, *MOVES) and not node.domain
            if (varies and not is_known) or node.op_type in ("If", "Loop", "Scan"):
                raise InputError(
                    f"{_described(node)} cannot be imported: a policy is a chain of dense layers, "
                    "with Tanh, Relu, Elu or Clip between them"
                )
            if varies:
                varying.update(node.output)
                yield node

    def _row(self, tensor: Array) -> Array:
        """The part that belongs to the batch's first observation."""
        if tensor.size % self._batch:
            raise InputError("it mixes the observations of a batch")
        return tensor.reshape(self._batch, -1)[0]

    def _indices(self, name: str, first: int = 0) -> Array:
        """Where each number of a tensor lies in its signal."""
        tensor = self._values[name]
        row = first + np.arange(self._row(tensor).size)
        return np.tile(row, self._batch).reshape(tensor.shape)

    def _moved(self, node: Any, signals: dict[str, Signal]) -> list[Signal]:
        moved = node.input if node.op_type == "Concat" else node.input[:1]
        if any((name in signals) != (name in moved) for name in node.input):
            raise InputError("it must rearrange the network's values in a fixed way")
        feeds = dict(self._values)
        parts: list[Signal] = []
        for name in dict.fromkeys(moved):
            feeds[name] = self._indices(name, sum(part.width for part in parts))
            parts.append(signals[name])
        results: Any = ReferenceEvaluator(node, opsets=self._opsets).run(None, feeds)
        return [Signal.joined(parts).picked(self._row(indices)) for indices in results]

    def _computed(self, node: Any, signals: dict[str, Signal]) -> Signal:
        options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        result = self._values[node.output[0]]

        def operand(name: str) -> Any:
            """Broadcast to the result: a signal, or a row of constants."""
            tensor = self._indices(name) if name in signals else self._values[name].astype(float)
            row = self._row(np.broadcast_to(tensor, result.shape))
            return signals[name].picked(row) if name in signals else row

        if node.op_type not in ("Gemm", "MatMul"):
            operands = [operand(name) if name else None for name in node.input]
            return _elementwise(node.op_type, operands, options)
        first, second, *added = filter(None, node.input)
        if first in signals and second in signals:
            raise InputError("it multiplies two of the network's values")
        signal = signals.get(first, signals.get(second))
        matrix = self._values[second if first in signals else first].astype(float)
        is_by_inputs = not options.get("transB") if first in signals else options.get("transA")
        matrix = matrix.T if is_by_inputs else matrix
        if signal is None or matrix.shape != (self._row(result).size, signal.width):
            raise InputError("it is not a dense layer on the whole of its input")
        product = signal.mapped(matrix * options.get("alpha", 1.0))
        terms = (_product(operand(name), options.get("beta", 1.0)) for name in added)
        return functools.reduce(_sum, terms, product)


def _elementwise(operator: str, operands: list[Any], options: dict[str, Any]) -> Signal:
    if operator in ("Add", "Mul", "Min", "Max"):
        operands.sort(key=lambda each: not isinstance(each, Signal))
    first, *rest = operands
    if operator in ("Add", "Sub"):
        return _sum(first, _product(rest[0], 1.0 if operator == "Add" else -1.0))
    if any(isinstance(each, Signal) for each in rest):
        raise InputError("only one of its operands, and no divisor or bound, may vary in flight")
    if options.get("alpha", 1.0) != 1.0:
        raise InputError(f"its alpha is {options['alpha']:g}, and only 1 can be imported")
    if options.get("to", onnx.TensorProto.FLOAT) not in FLOATS:
        raise InputError("it must cast to float32 or float64")
    match operator:
        case "Mul":
            return first.scaled(rest[0])
        case "Div":
            return first.scaled(1.0 / rest[0])
        case "Neg":
            return first.scaled(-1.0)
        case "Cast":
            return first
        case "Max":
            return first.clipped(functools.reduce(np.maximum, rest, -math.inf), math.inf)
        case "Min":
            return first.clipped(-math.inf, functools.reduce(np.minimum, rest, math.inf))
        case "Clip":  # before opset 11, the bounds were attributes
            low, high = [*rest, None, None][:2]
            return first.clipped(
                options.get("min", -math.inf) if low is None else low,
                options.get("max", math.inf) if high is None else high,
            )
        case _:
            return first.activated(ACTIVATIONS[operator])


def _product(value: Any, factor: float) -> Any:
    return value.scaled(factor) if isinstance(value, Signal) else value * factor


def _sum(first: Any, second: Any) -> Signal:
    if not isinstance(first, Signal):
        first, second = second, first
    return first.plus(second) if isinstance(second, Signal) else first.scaled(1.0, second)
