"""Libraries that are installed only by those who need them."""

import contextlib
from collections.abc import Iterator

from uav_learning.errors import InputError


@contextlib.contextmanager
def needing_onnx() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"needs the package {error.name}: run `pip install onnx`") from None
