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
from uav_learning.tracing.weights import Matrix

_ELEMENTS = {BOOL: ir.IntType(1), BITS: ir.IntType(32)}  # every other kind is made of floats
_ROWS_AT_ONCE = 6  # enough sums to keep the multipliers busy, and AVX2's registers hold no more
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
        vector = ir.VectorType(_ELEMENTS.get(kind, ir.FloatType()), self._lanes)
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
                return self._broadcast(_WORD(literal), vector)
            case "dense":
                return self._dense(literal, inputs, vector)
            case "element":
                return builder.load(builder.gep(inputs[0], [_WORD(literal)]))
            case "add_outer":
                return self._add_outer(literal, inputs[: literal.rows], inputs[literal.rows :])
            case "zip":  # interleaves the lower or the upper halves of two vectors
                half = range(literal * self._lanes // 2, (literal + 1) * self._lanes // 2)
                return self._shuffle(inputs, [i + side for i in half for side in (0, self._lanes)])
            case "unzip":  # the even or the odd places of two vectors
                return self._shuffle(inputs, list(range(literal, 2 * self._lanes, 2)))
            case "import":
                return builder.load(self._address(self._other, literal, vector), align=4)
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

    def _dense(self, matrix: Matrix, inputs: Any, vector: Any) -> Any:
        """A few rows at once, so that each input is loaded once for them all."""
        builder, height = self._builder, min(_ROWS_AT_ONCE, matrix.rows)
        given, results = self._array(inputs), cgutils.alloca_once(builder, vector, matrix.rows)
        sums = [cgutils.alloca_once(builder, vector) for _ in range(height)]
        with cgutils.for_range(builder, _WORD(-(-matrix.rows // height))) as group:
            top, last = builder.mul(group.index, _WORD(height)), _WORD(matrix.rows - height)
            top = builder.select(builder.icmp_signed("<", top, last), top, last)  # it may overlap
            for total in sums:
                builder.store(vector(None), total)
            with cgutils.for_range(builder, _WORD(len(inputs))) as column:
                value = builder.load(builder.gep(given, [column.index]))
                first = builder.add(
                    builder.mul(top, _WORD(matrix.row_stride)),
                    builder.mul(column.index, _WORD(matrix.column_stride)),
                )
                for row, total in enumerate(sums):
                    index = builder.add(first, _WORD(matrix.start + row * matrix.row_stride))
                    self._add_product(total, self._broadcast(index, vector), value)
            for row, total in enumerate(sums):
                place = builder.gep(results, [builder.add(top, _WORD(row))])
                builder.store(builder.load(total), place)
        return results

    def _add_outer(self, matrix: Matrix, rows: Any, columns: Any) -> None:
        """Add each row's value times each column's to a matrix that lies in the block."""
        builder, lefts, rights = self._builder, self._array(rows), self._array(columns)
        first = self._address(self._block, matrix.start * self._lanes, rows[0].type)
        with cgutils.for_range(builder, _WORD(len(rows))) as row:
            left = builder.load(builder.gep(lefts, [row.index]))
            totals = builder.gep(first, [builder.mul(row.index, _WORD(matrix.row_stride))])
            with cgutils.for_range(builder, _WORD(len(columns))) as column:
                right = builder.load(builder.gep(rights, [column.index]))
                self._add_product(builder.gep(totals, [column.index]), left, right)

    def _array(self, values: Any) -> Any:
        """The values on the stack, where a loop can index them."""
        array = cgutils.alloca_once(self._builder, values[0].type, len(values))
        for index, value in enumerate(values):
            self._builder.store(value, self._builder.gep(array, [_WORD(index)]))
        return array

    def _add_product(self, total: Any, first: Any, second: Any) -> None:
        builder = self._builder
        product = builder.fmul(first, second, flags=["contract"])
        added = builder.fadd(builder.load(total, align=4), product, flags=["contract"])
        builder.store(added, total, align=4)

    def _broadcast(self, index: Any, vector: Any) -> Any:
        weight = self._builder.load(self._builder.gep(self._other, [index]))
        first = self._builder.insert_element(vector(ir.Undefined), weight, _WORD(0))
        return self._shuffle((first, first), [0] * self._lanes)
