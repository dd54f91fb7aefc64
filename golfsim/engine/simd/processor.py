"""Which vector instructions the kernels are being compiled for."""

import functools
import re
from typing import Literal

import llvmlite.binding as llvm
from numba.core.registry import cpu_target

InstructionSet = Literal["avx512", "avx2", "ssse3", "sse2", "neon", "other"]

_SIGNS: dict[InstructionSet, str] = {
    "avx512": "pshufb.*zmm",
    "avx2": "pshufb.*ymm",
    "ssse3": "pshufb",
    "sse2": "xmm",
    "neon": r"\btbl\b",
}
_ORDER = ", ".join(f"i32 {lane // 16 * 16 + lane * 7 % 16}" for lane in range(64))
_SHUFFLE = f"""
define void @shuffle(ptr %at) {{
  %bytes = load <64 x i8>, ptr %at
  %shuffled = shufflevector <64 x i8> %bytes, <64 x i8> undef, <64 x i32> <{_ORDER}>
  store <64 x i8> %shuffled, ptr %at
  ret void
}}"""


@functools.cache
def instruction_set() -> InstructionSet:
    """Seen from how LLVM shuffles bytes, as a list of features leaves out those that a processor's name implies."""
    assembly = cpu_target.target_context.codegen()._tm.emit_assembly(llvm.parse_assembly(_SHUFFLE))
    return next((name for name, sign in _SIGNS.items() if re.search(sign, assembly)), "other")
