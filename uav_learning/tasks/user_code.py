"""Telling a user's code from the libraries', so that an error can name the user's line."""

import contextlib
import inspect
import linecache
import sysconfig
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from uav_learning.errors import InputError

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def is_users(namespace: Mapping[str, Any], task_module: str) -> bool:
    """Whether these are the globals of a module in the task's package, or of one not installed."""
    package, file = str(namespace.get("__name__")).partition(".")[0], namespace.get("__file__")
    if package == "uav_learning":
        return False
    if package == task_module.partition(".")[0]:
        return True
    return bool(file) and not (str(file).startswith(_STANDARD_LIBRARY) or "-packages" in str(file))


def quoted(file: str, line: int) -> str:
    linecache.checkcache(file)
    return f"{file}:{line}: `{linecache.getline(file, line).strip()}`"


def place_of(method: Any) -> str:
    """The file and the line at which a method is defined."""
    code = inspect.unwrap(method).__code__
    return f"{code.co_filename}:{code.co_firstlineno}"


def file_of(kind: type) -> str:
    """A class typed at a prompt has no file, and goes by its name."""
    return getattr(inspect.getmodule(kind), "__file__", None) or kind.__name__


def name_of(kind: type) -> str:
    """How a policy file names a user's class."""
    return f"{Path(file_of(kind)).name}:{kind.__name__}"


def blaming_user_code(kind: type) -> contextlib.AbstractContextManager[None]:
    """Turn an exception from a user's task into a message that points at their line."""
    return blaming(kind.__module__, file_of(kind))


@contextlib.contextmanager
def blaming(module: str, otherwise: str) -> Iterator[None]:
    """As `blaming_user_code`, naming the place `otherwise` if no line of theirs was running."""
    try:
        yield
    except Exception as error:
        if module.startswith("uav_learning.") or isinstance(error, InputError):
            raise
        lines = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if is_users(frame.f_globals, module) and frame.f_code.co_filename != "<string>"
        ]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            lines.append((error.filename, error.lineno))
        place = quoted(*lines[-1]) if lines else otherwise
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
