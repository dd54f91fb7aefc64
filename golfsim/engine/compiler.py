"""A leaner way through Numba for kernels. Nothing here knows Golf.

Numba would link each function to its callees, optimise it and make machine code of it, and then do all that again
inside every caller. Here an inner kernel stays as plain LLVM code, and that work is done once, for the outermost.
"""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.base import BaseContext
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher

# For features of Python that no kernel uses.
_IDLE_PASSES = {
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,  # it marks where to free each variable, and kernels allocate nothing
}
_LONG = 400  # instructions. To copy such a kernel into its caller gains nothing, and has it optimised twice
_STACK_ALIGNMENT = 64  # bytes, so that no vector that is set aside there straddles two lines of the cache


class _InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            is_long = sum(len(block.instructions) for block in function.blocks) > _LONG
            if is_long and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
                function.attributes.alignstack = _STACK_ALIGNMENT
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _OuterLibrary(JITCodeLibrary):  # type: ignore[misc]
    _optimize_functions = _InnerLibrary._optimize_functions

    def finalize(self) -> None:
        callees: dict[Any, None] = {}
        _add_callees(self, callees)
        self._linking_libraries = list(reversed(callees))  # as the linker leaves out what nothing calls yet
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        # Loops over seats or slots are short, and their bodies are vectors already.
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.loop_vectorization = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


def _add_callees(library: Any, callees: dict[Any, None]) -> None:
    """Each comes after all that it calls."""
    for callee in library._linking_libraries:
        if callee not in callees:
            _add_callees(callee, callees)
            callees[callee] = None


_type_a_call = numba.types.Function.get_call_type
_typed_calls: dict[Any, Any] = {}


def _recall_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    call = function, tuple(arguments), tuple(dict(keywords).items())
    if call not in _typed_calls:
        _typed_calls[call] = _type_a_call(function, context, arguments, keywords)
    return _typed_calls[call]


_recall_size = functools.cache(BaseContext.get_abi_sizeof)


@contextmanager
def _without_waste() -> Iterator[None]:
    """Numba would search its overloads at each use of an operator, and ask LLVM for the size of each variable.

    Python would search the syntax trees for garbage. Numba's lock is held meanwhile, so nobody else's function
    is compiled in this way.
    """
    was_collecting = gc.isenabled()
    typing_before = numba.types.Function.get_call_type
    sizing_before = BaseContext.get_abi_sizeof
    gc.disable()
    numba.types.Function.get_call_type = _recall_type
    BaseContext.get_abi_sizeof = _recall_size
    try:
        yield
    finally:
        numba.types.Function.get_call_type = typing_before
        BaseContext.get_abi_sizeof = sizing_before
        if was_collecting:
            gc.enable()


class OuterCompiler(compiler.CompilerBase):  # type: ignore[misc]
    library = _OuterLibrary

    def compile_extra(self, function: Any) -> Any:
        with _without_waste():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _IDLE_PASSES]
        return [pipeline]


class _InnerCompiler(OuterCompiler):
    library = _InnerLibrary

    def define_pipelines(self) -> list[Any]:
        self.state.flags.no_compile = True
        return super().define_pipelines()


class InnerKernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, locals={}, targetoptions=options, pipeline_class=_InnerCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile a copy for each constant that a caller passes.
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        """With no machine code to be known by, it is known to its callers by its description."""
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(entry_point=compiled.fndesc)
