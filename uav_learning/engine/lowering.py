"""A program as an LLVM function made of vector instructions.

Writing the vectors out, and not hoping that a loop vectorises, keeps every task fast and leaves
LLVM's optimiser nothing to do. The program's numbers go in a table that the function is given,
so two airframes that differ only in their numbers share one function.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from uav_learning.tracing.program import Instruction, Program
from uav_learning.tracing.symbols import BITS, BOOL, FLOAT
from uav_learning.tracing.weights import Matrix

FUNCTION_NAME = "program"
# Without these attributes, LLVM halves each AVX-512 vector, and spills across cache lines.
_HEAD = (
    f"define void @{FUNCTION_NAME}(float* %block, float* %other, float* noalias %table) nounwind "
    '"min-legal-vector-width"="512" alignstack(64) {'
)
_PARTS_OF_A_SUM = 3
_NEAR = 128  # an offset of up to this many numbers takes one byte of an instruction, and not four
_ELEMENTS = {BOOL: "i1", BITS: "i32", FLOAT: "float"}
_CASTS = {"reinterpret": "bitcast", "to_float": "sitofp", "to_integer": "fptosi"}
_FUNCTIONS = ("sqrt", "floor", "fabs")
# "Unequal" is the one relation that holds for NaN.
_RELATIONS = {"<": "olt", "<=": "ole", ">": "ogt", ">=": "oge", "==": "oeq", "!=": "une"}
_ZERO = "zeroinitializer"


class Lowered(NamedTuple):
    source: str  # a function of the block, another array that is often weights, and the table
    table: list[float]


def lower(program: Program, lanes: int, rows_at_once: int) -> Lowered:
    """`rows_at_once` is how many of a matrix's sums the registers can hold."""
    emitter = _Emitter(program, lanes, rows_at_once)
    for instruction in program:
        emitter.values.append(emitter.emit(instruction))
    return Lowered(emitter.source(), emitter.table)


class _Emitter:
    def __init__(self, program: Program, lanes: int, rows_at_once: int) -> None:
        self._program, self._lanes, self._rows_at_once = program, lanes, rows_at_once
        self._types = {kind: f"<{lanes} x {element}>" for kind, element in _ELEMENTS.items()}
        self._vector = self._types[FLOAT]
        self._stack: list[str] = []
        self._lines: list[str] = []
        self._label, self._near = "start", "%table"
        self._compared: dict[int, dict[int, str]] = {}  # each comparison's operands, by place
        self.values: list[Any] = []
        self.table: list[float] = []

    def source(self) -> str:
        vector = self._vector
        declared = (f"declare {vector} {self._function(name)}({vector})" for name in _FUNCTIONS)
        return "\n".join([*declared, _HEAD, "start:", *self._stack, *self._lines, "ret void }"])

    def emit(self, instruction: Instruction) -> Any:
        operation, kind, places, literal = instruction
        vector, result = self._vector, self._types.get(kind)
        # A minimum is one machine instruction only if it selects the very value that it compared.
        known = self._compared.get(places[0], {}) if operation == "select" else {}
        inputs: list[Any] = [known.get(place) or self._operand(place) for place in places]
        match operation:
            case "add" | "sub" | "mul" | "div" | "rem" | "neg" if kind == FLOAT:
                return self._value(f"f{operation} contract {vector} {', '.join(inputs)}")
            case "constant":
                return self._constant(kind, literal)
            case "load":
                return self._load(self._address("%block", literal * self._lanes))
            case "store":
                return self._store(inputs[0], self._address("%block", literal * self._lanes))
            case "compare":
                self._compared[len(self.values)] = dict(zip(places, inputs, strict=True))
                return self._value(f"fcmp {_RELATIONS[literal]} {vector} {', '.join(inputs)}")
            case "select":
                condition, first, second = inputs
                truths = self._types[BOOL]
                return self._value(
                    f"select {truths} {condition}, {result} {first}, {result} {second}"
                )
            case "weight":
                return self._broadcast("%other", literal)
            case "dense":
                return self._dense(literal, inputs)
            case "element":
                return inputs[0](literal)
            case "add_outer":
                return self._add_outer(literal, inputs[: literal.rows], inputs[literal.rows :])
            case "zip":  # interleaves the lower or the upper halves of two vectors
                half = range(literal * self._lanes // 2, (literal + 1) * self._lanes // 2)
                return self._shuffle(inputs, [i + side for i in half for side in (0, self._lanes)])
            case "unzip":  # the even or the odd places of two vectors
                return self._shuffle(inputs, range(literal, 2 * self._lanes, 2))
            case "import":
                return self._load(self._address("%other", literal))
            case "export":
                start, count, place = literal
                part, short = (
                    self._shuffle(inputs * 2, range(start, start + count)),
                    f"<{count} x float>",
                )
                return self._store(part, self._address("%other", place, short), short)
            case _ if operation in _CASTS:
                given = self._types[self._program[places[0]].kind]
                return self._value(f"{_CASTS[operation]} {given} {inputs[0]} to {result}")
            case _ if operation in _FUNCTIONS:
                call = f"call {vector} {self._function(operation)}({vector} {inputs[0]})"
                return self._value(call)
            case _:
                name = "lshr" if operation == "shr" else operation
                return self._value(f"{name} {result} {', '.join(inputs)}")

    def _constant(self, kind: str, literal: Any) -> str | float:
        """Its text; or, for a float that goes in the table, the float."""
        if kind == FLOAT:
            return _ZERO if repr(literal) == "0.0" else float(literal)
        return f"<{', '.join([f'{_ELEMENTS[kind]} {int(literal)}'] * self._lanes)}>"

    def _operand(self, place: int) -> Any:
        """A number has a place in the table for each use, so it never matters if two are equal."""
        value = self.values[place]
        if not isinstance(value, float):
            return value
        offset = len(self.table) % (2 * _NEAR) - _NEAR
        if offset == -_NEAR:  # the empty assembly stops LLVM from counting from the table's start
            middle = self._number("%table", len(self.table) + _NEAR)
            self._near = self._value(f'call float* asm "", "=r,0"(float* {middle})')
        self.table.append(value)
        return self._broadcast(self._near, offset)

    def _dense(self, matrix: Matrix, inputs: list[str]) -> Any:
        """Gives a function from a row to its sum. A few rows at once share each input's load."""
        strides, height = (matrix.row_stride, matrix.column_stride), self._rows_at_once

        def added(sums: Sequence[str], first: str | int, value: str) -> list[str]:
            offsets = (self._sum(first, row * strides[0]) for row in range(len(sums)))
            return [
                self._add_product(total, self._broadcast("%other", offset), value)
                for total, offset in zip(sums, offsets, strict=True)
            ]

        if matrix.rows <= height:
            # Each product would wait for the sum before it, so a row is summed in several parts.
            parts = [[_ZERO] * matrix.rows] * _PARTS_OF_A_SUM
            for column, value in enumerate(inputs):
                parts = [*parts[1:], added(parts[0], matrix.start + column * strides[1], value)]
            return [
                functools.reduce(self._add, row) for row in zip(*parts, strict=True)
            ].__getitem__
        given, results = self._array(inputs), self._room(matrix.rows)
        last = matrix.rows - height
        with self._loop(-(-matrix.rows // height)) as (group, _):
            top = self._value(f"mul i64 {group}, {height}")
            fits = self._value(f"icmp slt i64 {top}, {last}")  # the last group may overlap
            top = self._value(f"select i1 {fits}, i64 {top}, i64 {last}")
            first = self._sum(matrix.start, top, strides[0])
            with self._loop(len(inputs), sums=height) as (index, sums):
                value = self._load(self._element(given, index))
                sums[:] = added(sums, self._sum(first, index, strides[1]), value)
            for row, total in enumerate(sums):
                self._store(total, self._element(results, self._sum(top, row)))
        return lambda row: self._load(self._element(results, row))

    def _add_outer(self, matrix: Matrix, rows: list[str], columns: list[str]) -> None:
        """Add each row's value times each column's to a matrix that lies in the block."""
        lefts, first = self._array(rows), self._address("%block", matrix.start * self._lanes)
        with self._loop(len(rows)) as (row, _):
            left = self._load(self._element(lefts, row))
            totals = self._element(first, self._sum(0, row, matrix.row_stride))
            for column, right in enumerate(columns):
                total = self._element(totals, column)
                self._store(self._add_product(self._load(total), left, right), total)

    @contextlib.contextmanager
    def _loop(self, count: int, sums: int = 0) -> Iterator[tuple[str, list[str]]]:
        """Gives the index, and sums from zero, which the body replaces with their next values."""
        entry, label = self._label, f"loop{len(self._lines)}"
        self._lines += [f"br label %{label}", f"{label}:"]
        self._label, head = label, len(self._lines)
        index, *totals = (self._value("") for _ in range(1 + sums))
        yield index, totals
        following = self._sum(index, 1)
        carried = [("i64", following), *((self._vector, total) for total in totals)]
        for line, (kind, value) in enumerate(carried, start=head):
            self._lines[line] += f"phi {kind} [{_ZERO}, %{entry}], [{value}, %{self._label}]"
        is_done = self._value(f"icmp eq i64 {following}, {count}")
        self._label = f"after_{label}"
        self._lines += [f"br i1 {is_done}, label %{self._label}, label %{label}", f"{self._label}:"]

    def _value(self, expression: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {expression}")
        return name

    def _sum(self, first: str | int, second: str | int, times: int = 1) -> str | int:
        """Of two indices, the second scaled."""
        if isinstance(first, int) and isinstance(second, int):
            return first + second * times
        return self._value(f"add i64 {first}, {self._value(f'mul i64 {second}, {times}')}")

    def _add_product(self, total: str, first: str, second: str) -> str:
        product = self._value(f"fmul contract {self._vector} {first}, {second}")
        return self._add(total, product)

    def _add(self, first: str, second: str) -> str:
        return self._value(f"fadd contract {self._vector} {first}, {second}")

    def _function(self, name: str) -> str:
        return f"@llvm.{name}.v{self._lanes}f32"

    def _shuffle(self, pair: Sequence[str], order: Sequence[int]) -> str:
        vector, mask = self._vector, ", ".join(f"i32 {place}" for place in order)
        return self._value(
            f"shufflevector {vector} {pair[0]}, {vector} {pair[1]}, <{len(order)} x i32> <{mask}>"
        )

    def _broadcast(self, array: str, offset: str | int) -> str:
        vector, words = self._vector, self._types[BITS]
        number = self._value(f"load float, float* {self._number(array, offset)}")
        first = self._value(f"insertelement {vector} undef, float {number}, i32 0")
        return self._value(f"shufflevector {vector} {first}, {vector} undef, {words} {_ZERO}")

    def _number(self, array: str, offset: str | int) -> str:
        return self._value(f"getelementptr float, float* {array}, i64 {offset}")

    def _address(self, array: str, offset: int, kind: str = "") -> str:
        """Of a vector in an array of numbers."""
        number = self._number(array, offset)
        return self._value(f"bitcast float* {number} to {kind or self._vector}*")

    def _element(self, vectors: str, index: str | int) -> str:
        return self._value(f"getelementptr {self._vector}, {self._vector}* {vectors}, i64 {index}")

    def _load(self, address: str) -> str:
        """Volatile, as stores are, or LLVM would spend most of its time trying to reorder them."""
        return self._value(f"load volatile {self._vector}, {self._vector}* {address}, align 4")

    def _store(self, value: str, address: str, kind: str = "") -> None:
        kind = kind or self._vector
        self._lines.append(f"store volatile {kind} {value}, {kind}* {address}, align 4")

    def _room(self, count: int) -> str:
        name = f"%room{len(self._stack)}"
        self._stack.append(f"{name} = alloca {self._vector}, i32 {count}")
        return name

    def _array(self, values: list[str]) -> str:
        """The values on the stack, where a loop can index them."""
        array = self._room(len(values))
        for index, value in enumerate(values):
            self._store(value, self._element(array, index))
        return array
