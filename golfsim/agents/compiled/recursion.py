"""A limit on how deeply a user's compiled function recurses. Numba has none, and a full stack kills the process."""

import ctypes
import functools
from typing import Any

import numba
from numba.core import cgutils, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic

RECURSES = "golfsim_recurses"  # the attribute that marks a function to be guarded
_MOST_STACK = 2**20  # bytes: thousands of calls, and less than any thread has

# Each thread keeps the highest address that its stack was seen at, in Python's own storage, which needs no GIL.
_word = numba.types.intp
_get_highest = numba.types.ExternalFunction("PyThread_tss_get", _word(_word))
_set_highest = numba.types.ExternalFunction("PyThread_tss_set", numba.types.intc(_word, _word))


@intrinsic  # type: ignore[untyped-decorator]
def _stack_address(typing_context: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once(builder, cgutils.intp_t), cgutils.intp_t)

    return _word(), emit


@functools.cache
def _stack_check() -> Any:
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(("PyThread_tss_create", ctypes.pythonapi))(key)

    def check() -> None:
        here = _stack_address()
        highest = max(_get_highest(key), here)
        _set_highest(key, highest)
        if highest - here > _MOST_STACK:
            raise RecursionError

    return numba.njit(check)


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckTheStackFirst(FunctionPass):  # type: ignore[misc]
    _name = "golfsim_check_the_stack_first"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        if not hasattr(state.func_id.func, RECURSES):
            return False
        first = state.func_ir.blocks[min(state.func_ir.blocks)]
        check, result = (first.scope.redefine(name, first.loc) for name in ("$check", "$checked"))
        first.prepend(ir.Assign(ir.Expr.call(check, (), (), first.loc), result, first.loc))
        first.prepend(ir.Assign(ir.Global("check", _stack_check(), first.loc), check, first.loc))
        return True


class GuardingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckTheStackFirst, IRProcessing)
        passes.finalize()
        return [passes]
