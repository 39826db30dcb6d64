"""YAML to plain lists, mappings and strings, and back.

Every scalar is read as text and the schema decides what it means. YAML's own guesses
would make `1e-5` a string, `010` eight and `no` false.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from uav_learning.errors import InputError

MAX_VALUES = 200_000
MAX_DEPTH = 16
_NULLS = ("", "~", "null", "Null", "NULL")


def parse_yaml(text: str) -> Any:
    text = text.replace(":\N{NO-BREAK SPACE}", ": ")  # as pasted from a web page
    try:
        events = yaml.parse(text, Loader=yaml.CBaseLoader)
        builder = _Builder(events)
        documents = [
            builder.build(next(events), depth=0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_tabbed = "".join(text.splitlines()[line - 1 : line]).lstrip(" ").startswith("\t")
        cause = "indent with spaces, not tabs" if is_tabbed else error.problem
        raise InputError(f"line {line}: is not valid YAML: {cause}") from None
    except yaml.YAMLError:
        raise InputError("is not YAML text: it holds control characters") from None
    documents = [document for document in documents if document is not None]
    if len(documents) != 1:
        raise InputError("holds more than one YAML document" if documents else "is empty")
    return documents[0]


def format_yaml(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    """Writes lists of scalars on one line, and everything else as a block."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        flat = not any(isinstance(item, list | dict) for item in sequence)
        return super().represent_sequence(tag, sequence, flow_style=flat)


class _Builder:
    """Builds values from parser events, counting an alias at the size it expands to."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def build(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise _error_at(event, f"is nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _error_at(event, f"the alias *{event.anchor} has no finished anchor")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        if event.tag:
            raise _error_at(event, f"YAML tags such as {event.tag} are not accepted")
        before = self._values
        self._count(event, 1)
        value = self._content(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _content(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in _NULLS else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            return [self.build(item, depth) for item in self._children()]
        mapping: dict[str, Any] = {}
        for key_event in self._children():
            key = self.build(key_event, depth)
            if not isinstance(key, str):
                raise _error_at(key_event, "a key must be a plain name")
            if key in mapping:
                raise _error_at(key_event, f"{key}: duplicate key; keep one of the two")
            mapping[key] = self.build(next(self._events), depth)
        return mapping

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, event: Any, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise _error_at(event, f"is over the limit of {MAX_VALUES:,} values, aliases expanded")


def _error_at(event: Any, cause: str) -> InputError:
    return InputError(f"line {event.start_mark.line + 1}: {cause}")
