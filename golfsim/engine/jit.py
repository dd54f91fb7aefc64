"""How kernels are compiled."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from golfsim.engine.cache import KernelCache
from golfsim.engine.compiler import InnerKernel, OuterCompiler
from golfsim.errors import GolfError

if numba.config.DISABLE_JIT:
    raise GolfError("NUMBA_DISABLE_JIT is set, but golfsim's kernels run only when compiled. Unset it, or set it to 0.")

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}
_THREE_ADDRESSES = (numba.int64,) * 3


def kernel(function: F) -> F:
    """A step that only other kernels call."""
    # Left unsaid, Numba would take that option from whichever caller it compiled first.
    return cast(F, InnerKernel(function, _OPTIONS | {"forceinline": False}))


def inline(function: F) -> F:
    """A small kernel that is copied into its callers, so that its vectors stay in registers."""
    return cast(F, InnerKernel(function, _OPTIONS | {"forceinline": True}))


def entry(function: F) -> F:
    """A kernel that Python calls. It is cached, and runs without the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=OuterCompiler, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


@functools.cache  # as taking Numba's lock is slow
def address_of(function: Callable[[int, int, int], None]) -> int:
    """Compiles a function of three addresses, for kernels to reach through `call`."""
    with global_compiler_lock:
        return int(_c_function(function).address)


def is_cached(function: Callable[[int, int, int], None]) -> bool:
    """Whether `address_of` will find it in the cache."""
    with global_compiler_lock:
        return KernelCache(function).has(numba.void(*_THREE_ADDRESSES), cpu_target.target_context.codegen())


@functools.cache
def _c_function(function: Callable[[int, int, int], None]) -> Any:
    compiled = CFunc(function, (_THREE_ADDRESSES, numba.void), {}, dict(_OPTIONS), OuterCompiler)
    compiled._cache = KernelCache(function)
    compiled.compile()
    return compiled
