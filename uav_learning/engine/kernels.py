"""Compiling a program to machine code, once for each machine, and binding it to a driver."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

from uav_learning.engine import cache, drivers
from uav_learning.engine.blocks import LANES, Floats
from uav_learning.engine.garbage import uncollected
from uav_learning.engine.lowering import FUNCTION_NAME, lower
from uav_learning.engine.rewriting import interleaved, scheduled
from uav_learning.tracing.program import Program

Kernel = Callable[..., Any]
_loaded: dict[str, Any] = {}  # each engine owns its machine code, so it is kept


class _Processor(NamedTuple):
    triple: str
    name: str
    features: str


@uncollected()
def compile_kernel(driver: Any, *programs: Program, lanes: int = LANES) -> Kernel:
    """`driver`, with these programs as its first arguments."""
    return functools.partial(driver, *(_routine(program, lanes) for program in programs))


def _routine(program: Program, lanes: int) -> Floats:
    """What `drivers.run` takes: the address of the machine code, and then its table.

    The cache is keyed on the traced arithmetic itself, without its numbers. So an edit to any
    formula that a task reaches, in any file, gives new code, and an edit to a value does not.
    """
    is_roomy = "+avx512f" in _processor().features  # its registers hold four times as much
    if is_roomy:
        program = interleaved(program)
    source, table = lower(scheduled(program), lanes, rows_at_once=8 if is_roomy else 6)
    digest = hashlib.sha256(f"{_processor()}{llvm.llvm_version_info}{source}".encode()).hexdigest()[
        :24
    ]
    if digest not in _loaded:
        code = cache.stored(drivers.each_block, digest, lambda: _machine_code(source))
        _loaded.setdefault(digest, _load(code))
    with np.errstate(over="ignore"):
        routine = np.array([0.0] * drivers.ADDRESS_WORDS + table, np.float32)
    address = _loaded[digest].get_function_address(FUNCTION_NAME)
    routine[: drivers.ADDRESS_WORDS].view(np.uint64)[0] = address
    return routine


def _machine_code(source: str) -> bytes:
    module = llvm.parse_assembly(source, llvm.create_context())
    machine = _target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return bytes(machine.emit_object(module))


def _load(code: bytes) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def _target_machine() -> Any:
    """A new one each time, as an engine takes it over. Higher levels give no quicker code."""
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=1, jit=True)


@functools.cache
def _processor() -> _Processor:
    """The one that Numba compiles for, which its settings can change."""
    return _Processor(*drivers.each_block.targetctx.codegen().magic_tuple())
