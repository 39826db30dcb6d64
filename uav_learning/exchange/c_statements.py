"""Traced arithmetic as C statements, with a variable for whatever the source gave a name."""

import collections
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from uav_learning.exchange.c_syntax import INDENT, identifier, number, plain, wrapped
from uav_learning.exchange.named_trace import NamedGraph
from uav_learning.tracing.symbols import BOOL, Symbol

LONGEST_EXPRESSION = 160
ATOM, UNARY, PRODUCT, SUM, RELATION, CHOICE = range(6)  # how loosely each binds
OPERATORS = {
    "add": ("+", SUM),
    "sub": ("-", SUM),
    "mul": ("*", PRODUCT),
    "div": ("/", PRODUCT),
    "and": ("&&", RELATION),
    "or": ("||", RELATION),
    "xor": ("!=", RELATION),
}
FUNCTIONS = {
    **{name: f"{name}f" for name in ("sqrt", "floor", "fabs", "exp", "log", "sin", "cos", "tanh")},
    **{name: name for name in ("minimum", "maximum", "clip")},
    "atan2": "angle",
    "rem": "fmodf",
}
TAKEN = {*FUNCTIONS.values(), "isfinite", "decide", "observation", "action", "command", "result"}
TAKEN |= {"memory", "next", "state", "goal", "dt_s", "total", "is_valid"}


class _Expression(NamedTuple):
    text: str
    looseness: int = ATOM

    def within(self, looseness: int) -> str:
        return self.text if self.looseness <= looseness else f"({self.text})"


class Statements:
    """Writes one function's body. An input's literal is the C expression for it."""

    def __init__(self, graph: NamedGraph, results: Iterable[Any]) -> None:
        self._graph, self._taken, self._function = graph, set(TAKEN), ""
        self._written: dict[int, _Expression] = {}
        self._uses: collections.Counter[int] = collections.Counter()
        self._lines: list[str] = []
        self._needed([graph.symbol(each) for each in results], self._uses)

    def assigning(self, targets: Sequence[tuple[str, Any]], heading: str) -> str:
        """Whatever these values need that is not yet computed, and then their assignments."""
        self._lines, symbols = [], [self._graph.symbol(value) for _, value in targets]
        for symbol in self._needed(symbols, collections.Counter()):
            self._written[symbol.index] = self._placed(symbol)
        self._head(heading)
        for (target, _), symbol in zip(targets, symbols, strict=True):
            self._lines.append(wrapped(f"{target} = {self._written[symbol.index].text};"))
        return "\n".join(self._lines).lstrip("\n")

    def _needed(self, results: list[Symbol], uses: collections.Counter[int]) -> list[Symbol]:
        found, waiting = {}, list(results)
        while waiting:
            symbol = waiting.pop()
            uses[symbol.index] += 1
            if symbol.index not in found and symbol.index not in self._written:
                found[symbol.index] = symbol
                waiting += _recognised(symbol)[1]
        return [found[index] for index in sorted(found)]

    def _placed(self, symbol: Symbol) -> _Expression:
        """The expression itself, or a variable that now holds it."""
        graph, expression = self._graph, self._expression(symbol)
        is_shared, is_long = self._uses[symbol.index] > 1, len(expression.text) > LONGEST_EXPRESSION
        if not (symbol.inputs and (graph.name(symbol) or is_shared or is_long)):
            return expression
        wanted = identifier(graph.any_name(symbol) or "term")
        names = itertools.chain([wanted], (f"{wanted}_{count}" for count in itertools.count(2)))
        name = next(each for each in names if each not in self._taken)
        self._taken.add(name)
        self._head(graph.functions[symbol.index])
        kind = "bool" if symbol.kind == BOOL else "float"
        self._lines.append(wrapped(f"const {kind} {name} = {expression.text};"))
        return _Expression(name)

    def _head(self, function: str) -> None:
        if function != self._function:
            self._function = function
            self._lines.append(f"\n{INDENT}/* {plain(function)} */")

    def _expression(self, symbol: Symbol) -> _Expression:
        operation, inputs = _recognised(symbol)
        parts = [self._written[each.index] for each in inputs]
        if operation == "input":
            return _Expression(symbol.literal)
        if operation == "constant":
            text = str(symbol.literal).lower() if symbol.kind == BOOL else number(symbol.literal)
            return _Expression(text, UNARY if text.startswith("-") else ATOM)
        if operation == "neg":
            return _Expression(f"-{parts[0].within(ATOM)}", UNARY)
        if operation == "select":
            texts = (part.within(RELATION) for part in parts)
            return _Expression("{} ? {} : {}".format(*texts), CHOICE)
        if operation in FUNCTIONS:
            return _Expression(f"{FUNCTIONS[operation]}({', '.join(p.text for p in parts)})")
        sign, looseness = (
            (symbol.literal, RELATION) if operation == "compare" else OPERATORS[operation]
        )
        # Rounding depends on the order, so the right side keeps its brackets.
        left, right = parts[0].within(min(looseness, SUM)), parts[1].within(looseness - 1)
        return _Expression(f"{left} {sign} {right}", looseness)


def _recognised(symbol: Symbol) -> tuple[str, tuple[Symbol, ...]]:
    """Its operation and inputs, with `minimum`, `maximum` and `clip` found again in selects."""
    if symbol.operation == "select" and symbol.inputs[0].operation == "compare":
        test, limit, value = symbol.inputs
        if test.inputs[0] is value and test.inputs[1] is limit and test.literal in ("<", ">"):
            if test.literal == "<":
                return "maximum", (value, limit)
            inner, inputs = _recognised(value)
            return ("clip", (*inputs, limit)) if inner == "maximum" else ("minimum", (value, limit))
    return symbol.operation, symbol.inputs
