"""Each private part of Numba that golfsim leans on. Pass these under a new Numba before raising its bound.

A name that is gone fails at once, in any test. These catch an override that is no longer called, which would not.
"""

import pkgutil

import numba
import pytest
from numba.core import compiler

from golfsim.engine import cache, jit
from golfsim.engine import compiler as lean

NAMES = [
    "numba.core.caching:NullCache",
    "numba.core.ccallback:CFunc.compile",
    "numba.core.cgutils:alloca_once",
    "numba.core.cgutils:get_or_insert_function",
    "numba.core.cgutils:make_anonymous_struct",
    "numba.core.cgutils:unpack_tuple",
    "numba.core.base:BaseContext.call_internal_no_propagate",
    "numba.core.base:BaseContext.get_abi_sizeof",
    "numba.core.base:BaseContext.insert_user_function",
    "numba.core.codegen:CPUCodegen.magic_tuple",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.compiler_lock:global_compiler_lock",
    "numba.core.serialize:dumps",
    "numba.core.typeconv:Conversion",
    "numba.core.typing.templates:AbstractTemplate",
    "numba.core.typing.templates:AttributeTemplate",
    "numba.core.typing.templates:infer_getattr",
    "numba.core.typing.templates:infer_global",
    "numba.core.untyped_passes:IRProcessing",  # tests/agents/test_compiled.py shows that the pass after it runs
    "numba.np.arrayobj:populate_array",
]
OVERRIDES = [
    (lean._InnerLibrary, "_optimize_functions"),
    (lean._InnerLibrary, "add_ir_module"),
    (lean._InnerLibrary, "finalize"),
    (lean._OuterLibrary, "finalize"),
    (lean.OuterCompiler, "compile_extra"),
    (lean._OuterLibrary, "_optimize_functions"),
    (lean._OuterLibrary, "_optimize_final_module"),
    (lean.OuterCompiler, "define_pipelines"),
    (lean._InnerCompiler, "define_pipelines"),
    (lean.InnerKernel, "get_call_template"),
    (lean.InnerKernel, "add_overload"),
    (cache.KernelCache, "load_overload"),
    (cache.KernelCache, "save_overload"),
]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLFSIM_CACHE_DIR", str(tmp_path))


def compiled_kernel():
    inner = jit.kernel(lambda number: number + 1)
    outer = jit.entry(lambda number: inner(number) + inner(1) + inner(2))
    assert outer(1) == 7
    return outer, inner


@pytest.mark.parametrize("name", NAMES)
def test_a_private_name_exists(name):
    assert pkgutil.resolve_name(name)


@pytest.mark.parametrize(("kind", "method"), OVERRIDES, ids=lambda part: getattr(part, "__name__", part))
def test_an_override_replaces_a_method_and_is_called(monkeypatch, kind, method):
    assert hasattr(kind.__mro__[1], method)
    calls, override = [], vars(kind)[method]
    monkeypatch.setattr(kind, method, lambda *arguments: calls.append(method) or override(*arguments))
    compiled_kernel()
    assert calls


def test_the_options_still_have_their_effects():
    outer, inner = compiled_kernel()
    assert len(inner.overloads) == 1  # and not one for each constant
    (result,) = outer.overloads.values()
    assert not result.target_context.enable_nrt
    assert "cfunc." not in result.library.get_llvm_str()


def test_a_kernel_is_not_copied_into_its_callers_because_an_inline_one_called_it():
    inner = jit.kernel(lambda number: number + 1)
    middle = jit.inline(lambda number: inner(number))
    assert jit.entry(lambda number: middle(number))(1) == 2
    assert [next(iter(each.overloads.values())).fndesc.inline for each in (middle, inner)] == [True, False]


def test_the_passes_that_are_left_out_are_in_numbas_pipeline():
    class Watching(compiler.CompilerBase):
        def define_pipelines(self):
            pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.update(step for step, _ in pipeline.passes)
            return [pipeline]

    passes = set()
    numba.njit("int64()", pipeline_class=Watching)(lambda: 1)
    assert passes >= lean._IDLE_PASSES


def test_a_function_that_was_given_its_signatures_says_so():
    assert [numba.njit(*given)(lambda: 1)._can_compile for given in ([], ["int64()"])] == [True, False]
