"""A limit on how deeply a user's compiled function recurses. Numba has none, and a full stack kills the process."""

import ctypes
import functools
from typing import Any

import numba

_DEEPEST = 1000  # as in Python

# Each thread counts its own depth, in Python's thread-specific storage, which needs no GIL.
_word = numba.types.intp
_get_depth = numba.types.ExternalFunction("PyThread_tss_get", _word(_word))
_set_depth = numba.types.ExternalFunction("PyThread_tss_set", numba.types.intc(_word, _word))


@functools.cache
def _storage_key() -> int:
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(("PyThread_tss_create", ctypes.pythonapi))(key)
    return int(key)


def with_limited_depth(function: Any) -> Any:
    """What a function calls in place of itself."""
    key = _storage_key()

    def deeper(*arguments: Any) -> Any:
        depth = _get_depth(key)
        if depth >= _DEEPEST:
            _set_depth(key, 0)
            raise RecursionError
        _set_depth(key, depth + 1)
        result = function(*arguments)
        _set_depth(key, depth)
        return result

    return numba.njit(deeper)
