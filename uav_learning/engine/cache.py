"""The caches of machine code. Whatever goes wrong with one costs only a compilation."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


def stored(neighbour: Any, name: str, compute: Callable[[], bytes]) -> bytes:
    """What `compute` gives, kept in the folder where Numba caches the driver `neighbour`."""
    if neighbour.stats.cache_path is None:
        return compute()
    path = Path(neighbour.stats.cache_path, f"program-{name}.bin")
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if content == _with_checksum(name, code := content[hashlib.sha256().digest_size :]):
            return code
    code = compute()
    with contextlib.suppress(OSError):
        path.write_bytes(_with_checksum(name, code))  # a torn file fails its checksum
    return code


def _with_checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest() + code


class DriverCache(FunctionCache):
    """Numba's own, made safe against a full disk and damaged files."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file: Any = _Checked(self._cache_file, self._impl.locator.get_source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import its whole compiler, of which a driver needs nothing to run.
            return self._load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()  # a new index, so that the entry can be saved again
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


class _Checked:
    """Adds a checksum to each entry, because Numba would run damaged machine code."""

    def __init__(self, files: Any, source_stamp: Any) -> None:
        self._files, self._source_stamp, self.flush = files, source_stamp, files.flush

    def save(self, key: Any, entry: Any) -> None:
        content = dumps(entry)
        self._files.save(key, (self._checksum(key, content), content))

    def load(self, key: Any) -> Any:
        checksum, content = self._files.load(key) or (None, b"")
        return pickle.loads(content) if checksum == self._checksum(key, content) else None

    def _checksum(self, key: Any, content: bytes) -> bytes:
        # A disk that fills after the index is written leaves it pointing at an older entry.
        return hashlib.sha256(repr((self._source_stamp, key)).encode() + content).digest()
