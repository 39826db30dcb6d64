"""A program as a Numba intrinsic made of vector instructions.

Writing the vectors out, and not hoping that a loop vectorises, keeps every task fast,
and spares Numba from inferring the types of thousands of temporaries.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from uav_learning.tracing.program import Instruction, Program
from uav_learning.tracing.symbols import BITS, BOOL, FLOAT

_ELEMENTS = {FLOAT: ir.FloatType(), BOOL: ir.IntType(1), BITS: ir.IntType(32)}
_WORD = ir.IntType(32)
_INTEGER_METHODS = {"and": "and_", "or": "or_", "shr": "lshr"}


def as_intrinsic(program: Program, lanes: int) -> Any:
    """A function of `(block, other)` for Numba code: contiguous, and `other` often weights."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block, other = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        # Without this, LLVM splits each vector in two on processors that have AVX-512.
        attributes = builder.function.attributes
        set.add(attributes, '"min-legal-vector-width"="512"')
        emitter = _Emitter(builder, block, other, lanes)
        values: list[Any] = []
        for instruction in program:
            values.append(emitter.emit(instruction, *(values[i] for i in instruction.inputs)))
        return context.get_dummy_value()

    def run(typing_context: Any, block: Any, other: Any) -> Any:
        return types.none(block, other), generate

    return intrinsic(run)


class _Emitter:
    def __init__(self, builder: Any, block: Any, other: Any, lanes: int) -> None:
        self._builder, self._block, self._other, self._lanes = builder, block, other, lanes

    def emit(self, instruction: Instruction, *inputs: Any) -> Any:
        builder, (operation, kind, _, literal) = self._builder, instruction
        vector = ir.VectorType(_ELEMENTS[kind], self._lanes)
        if operation in ("load", "store"):
            row = self._address(self._block, literal * self._lanes, vector)
        match operation:
            case "constant":
                return ir.Constant(vector, [literal] * self._lanes)
            case "load":
                return builder.load(row, align=4)
            case "store":
                return builder.store(inputs[0], row, align=4)
            case "weight":
                return self._broadcast(literal, vector)
            case "zip":  # interleaves the lower or the upper halves of two vectors
                half = range(literal * self._lanes // 2, (literal + 1) * self._lanes // 2)
                return self._shuffle(inputs, [i + side for i in half for side in (0, self._lanes)])
            case "export":
                start, count, place = literal
                part = self._shuffle(inputs * 2, list(range(start, start + count)))
                return builder.store(part, self._address(self._other, place, part.type), align=4)
            case "compare":
                is_unequal = literal == "!="  # the one relation that holds for NaN
                compare = builder.fcmp_unordered if is_unequal else builder.fcmp_ordered
                return compare(literal, *inputs)
            case "select":
                return builder.select(*inputs)
            case "reinterpret":
                return builder.bitcast(inputs[0], vector)
            case "to_float":
                return builder.sitofp(inputs[0], vector)
            case "to_integer":
                return builder.fptosi(inputs[0], vector)
            case "sqrt" | "floor" | "fabs":
                name = f"llvm.{operation}.v{self._lanes}f32"
                shape = ir.FunctionType(vector, [vector])
                function = cgutils.get_or_insert_function(builder.module, shape, name)
                return builder.call(function, inputs)
            case _ if kind == FLOAT:
                return getattr(builder, f"f{operation}")(*inputs, flags=["contract"])
            case _:
                return getattr(builder, _INTEGER_METHODS.get(operation, operation))(*inputs)

    def _address(self, array: Any, offset: int, kind: Any) -> Any:
        return self._builder.bitcast(self._builder.gep(array, [_WORD(offset)]), kind.as_pointer())

    def _shuffle(self, pair: Any, order: list[int]) -> Any:
        return self._builder.shuffle_vector(*pair, ir.VectorType(_WORD, len(order))(order))

    def _broadcast(self, index: int, vector: Any) -> Any:
        weight = self._builder.load(self._address(self._other, index, vector.element))
        first = self._builder.insert_element(vector(ir.Undefined), weight, _WORD(0))
        return self._shuffle((first, first), [0] * self._lanes)
