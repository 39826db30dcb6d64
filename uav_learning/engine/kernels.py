"""Compiling a driver around its programs, once for each machine."""

import contextlib
import hashlib
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numba

from uav_learning.engine import lowering
from uav_learning.engine.cache import KernelCache
from uav_learning.tracing.program import Program

Kernel = Callable[..., Any]
_compiled: dict[str, Kernel] = {}


def compile_kernel(
    driver: Any, programs: Mapping[str, Program], lanes: int, **constants: int
) -> Kernel:
    """`driver`, with its module's placeholders bound to these programs and constants.

    The cache is keyed on the traced arithmetic itself. So an edit to any function that a task
    reaches, in any file, gives a new kernel, and an edit that changes nothing keeps the old one.
    """
    content = repr((driver.__name__, programs, lanes, constants)).encode()
    digest = hashlib.sha256(content + Path(lowering.__file__).read_bytes()).hexdigest()[:24]
    if digest not in _compiled:
        intrinsics = {name: lowering.as_intrinsic(p, lanes) for name, p in programs.items()}
        scope = driver.__globals__ | intrinsics | constants | {"LANES": lanes}
        bound = types.FunctionType(driver.__code__, scope)
        bound.__qualname__ = f"{driver.__name__}_{digest}"  # Numba names its cache files by this
        kernel = numba.njit(nogil=True, error_model="numpy")(bound)
        # Numba tries the package's folder, then the user's cache; with neither, go without.
        with contextlib.suppress(RuntimeError):
            kernel._cache = KernelCache(bound)
        _compiled[digest] = kernel
    return _compiled[digest]
