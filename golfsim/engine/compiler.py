"""A leaner way through Numba for kernels. Nothing here knows Golf.

Numba would optimise each function and make machine code of it, and then do both again inside every caller. Here an
inner kernel stays as plain LLVM code, and that work is done once, for the outermost.
"""

from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import compiler, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher

# For features of Python that no kernel uses.
_IDLE_PASSES = {untyped_passes.WithLifting, untyped_passes.InlineClosureLikes, untyped_passes.InlineInlinables}


class _InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _OuterLibrary(JITCodeLibrary):  # type: ignore[misc]
    _optimize_functions = _InnerLibrary._optimize_functions

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        # Loops over seats or slots are short, and their bodies are vectors already.
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.loop_vectorization = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class OuterCompiler(compiler.CompilerBase):  # type: ignore[misc]
    library = _OuterLibrary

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
