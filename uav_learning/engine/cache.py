"""Numba's cache of compiled kernels, made safe against a full disk and damaged files."""

import contextlib
import hashlib
import pickle
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    """Whatever goes wrong with it costs only a compilation."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file: Any = _Checked(self._cache_file, self._impl.locator.get_source_stamp())

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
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
