"""Documents to dataclasses and back. A dataclass's annotations are its file format."""

import dataclasses
import functools
import math
import re
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar

from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.text import PathLike, read_text
from uav_learning.files.yaml_text import parse_yaml

T = TypeVar("T")

FORMAT_VERSION = 2
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclasses.dataclass(frozen=True)
class Between:
    """Inclusive limits on a number, or on each number of a list."""

    low: float
    high: float
    advice: str = ""

    def check(self, value: Any) -> None:
        for number in value if isinstance(value, tuple) else (value,):
            if not self.low <= number <= self.high:
                advice = f"; {self.advice}" if self.advice else ""
                raise InputError(
                    f"{number:.10g} is not between {self.low:.10g} and {self.high:.10g}{advice}"
                )


Fraction = Annotated[float, Between(0.0, 1.0, "give a fraction, not a percentage")]
Seed = Annotated[int, Between(0, 2**32 - 1)]


def read_document(path: PathLike) -> dict[str, Any]:
    """The keys of a YAML file, less its format version. Call this inside `concerning(path)`."""
    document = parse_yaml(read_text(path))
    if not isinstance(document, dict):
        raise InputError("expected lines of 'key: value'")
    with concerning("format_version"):
        version = convert(int, document.pop("format_version", FORMAT_VERSION))
        if version > FORMAT_VERSION:
            raise InputError(f"{version} is newer than this release reads; upgrade uav_learning")
        Between(1, FORMAT_VERSION).check(version)
    return document


def load(kind: type[T], path: PathLike) -> T:
    """Read a YAML file into the dataclass `kind`."""
    with concerning(path):
        return typing.cast(T, convert(kind, read_document(path)))


def checked(name: str, kind: Any, value: Any) -> Any:
    """Hold a function's argument to the same rules as a value in a file."""
    with concerning(name):
        return convert(kind, value)


def convert(kind: Any, value: Any) -> Any:
    """Make `value`, which is text from a file or a Python value, into the annotated type."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        converted = convert(parts[0], value)
        parts[1].check(converted)
        return converted
    if origin in (typing.Union, types.UnionType):  # only ever `X | None`
        return None if value is None else convert(parts[0], value)
    if kind is Any:
        return value
    if value is None:
        raise InputError("has no value")
    if origin is Literal:
        choice = _text(value).strip().lower()
        if choice not in parts:
            raise unknown("choice", value, parts)
        return choice
    if origin is dict:
        return {key: checked(key, parts[1], item) for key, item in _mapping(value).items()}
    if origin is tuple:
        return _sequence(parts, value)
    if dataclasses.is_dataclass(kind):
        return _record(kind, value)
    if hasattr(kind, "_fields"):
        return kind(*_sequence(tuple(_hints(kind).values()), value))
    return _SCALARS[kind](value)


def to_document(value: Any) -> Any:
    """The inverse of `convert`: lists, mappings and scalars, fit for YAML or JSON."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: to_document(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_document(item) for item in value]
    return float(value) if isinstance(value, float) else value


@functools.cache
def _hints(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind, include_extras=True)


def _record(kind: Any, value: Any) -> Any:
    given = _mapping(to_document(value) if isinstance(value, kind) else value)
    fields = {field.name: field for field in dataclasses.fields(kind)}
    for key in given:
        if key not in fields:
            raise unknown("key", key, fields)
    if missing := list(_missing(kind, given)):
        raise InputError(f"{', '.join(missing)}: {'are' if missing[1:] else 'is'} missing")
    return kind(**{key: checked(key, _hints(kind)[key], item) for key, item in given.items()})


def _missing(kind: Any, given: Mapping[str, Any]) -> Iterator[str]:
    """Every required key that is absent, at any depth. A misspelt key is reported first."""
    fields = dataclasses.fields(kind)
    if not set(given) <= {field.name for field in fields}:
        return
    for field in fields:
        hint, value = _hints(kind)[field.name], given.get(field.name)
        inner = next(filter(dataclasses.is_dataclass, (hint, *typing.get_args(hint))), None)
        if field.name not in given:
            if field.default is field.default_factory is dataclasses.MISSING:
                yield field.name
        elif inner and isinstance(value, Mapping) and typing.get_origin(hint) is not dict:
            yield from (f"{field.name}: {key}" for key in _missing(inner, value))


def _mapping(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"expected lines of 'key: value', not {_shown(value)}")
    return value


def _sequence(kinds: tuple[Any, ...], value: Any) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f"expected a list such as [a, b], not {_shown(value)}")
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(value)
    if len(value) != len(kinds):
        advice = "; decimals take a point, not a comma" if len(value) > len(kinds) else ""
        raise InputError(f"expected {len(kinds)} values, not {len(value)}{advice}")
    return tuple(
        checked(f"item {index + 1}", kind, value[index]) for index, kind in enumerate(kinds)
    )


def _number(value: Any) -> float:
    text = _text(value).strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    if "," in text and _NUMBER.fullmatch(text.replace(",", "")):
        raise InputError(f"{_shown(value)} has a comma; write a decimal point and no separators")
    raise InputError(f"expected a finite number with no unit, not {_shown(value)}")


def _whole_number(value: Any) -> int:
    number = _number(value)
    if not number.is_integer():
        raise InputError(f"expected a whole number, not {_shown(value)}")
    return int(number)


def _boolean(value: Any) -> bool:
    word = _text(value).lower()
    if word not in _BOOLEANS:
        raise InputError(f"expected true or false, not {_shown(value)}")
    return _BOOLEANS[word]


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        raise InputError(f"expected one value, not {_shown(value)}")
    return str(value)


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        return "a mapping" if isinstance(value, dict) else "a list"
    return repr(str(value)[:60])


_SCALARS: dict[type, Any] = {float: _number, int: _whole_number, bool: _boolean, str: _text}


def rounded(document: Any, digits: int) -> Any:
    """With this many significant digits in every float."""
    if isinstance(document, dict):
        return {key: rounded(item, digits) for key, item in document.items()}
    if isinstance(document, list):
        return [rounded(item, digits) for item in document]
    return float(f"{document:.{digits}g}") if isinstance(document, float) else document
