"""The one exception that means: the input is wrong, and this is why."""

import contextlib
import difflib
from collections.abc import Collection, Iterator


class InputError(ValueError):
    """Bad input. The message names the file, the key and the cause."""


@contextlib.contextmanager
def concerning(subject: object) -> Iterator[None]:
    """Start the message of any `InputError` raised inside with the file or key it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def unknown(what: str, name: object, valid: Collection[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest that is."""
    nearest = difflib.get_close_matches(str(name).lower(), valid, n=1, cutoff=0.5)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(valid)}"
    return InputError(f"unknown {what} {str(name)[:80]!r}; {advice}")
