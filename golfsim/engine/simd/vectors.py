"""The vector types and their operators, lowered straight to LLVM vectors.

An operator takes two vectors of one type, or a vector and a scalar. Integers wrap at their own
width, and nothing widens unasked. A comparison gives a `Mask`.
"""

import operator
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.cgutils import get_or_insert_function
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from golfsim.engine.simd.processor import instruction_set

LANES = 64

# Numba checks the arithmetic when it compiles. To mypy these are only labels.
Mask = Annotated[Any, np.dtype((np.bool_, LANES))]
I8 = Annotated[Any, np.dtype((np.int8, LANES))]
U8 = Annotated[Any, np.dtype((np.uint8, LANES))]
I16 = Annotated[Any, np.dtype((np.int16, LANES))]
I32 = Annotated[Any, np.dtype((np.int32, LANES))]
U32 = Annotated[Any, np.dtype((np.uint32, LANES))]
I64 = Annotated[Any, np.dtype((np.int64, LANES))]
F32 = Annotated[Any, np.dtype((np.float32, LANES))]
F64 = Annotated[Any, np.dtype((np.float64, LANES))]

SCALARS = (types.Integer, types.Float, types.Boolean)


class Vector(types.Type):  # type: ignore[misc]
    """Numba's type for a value in every lane. A mask is bytes of all ones or all zeros."""

    def __init__(self, element: type[np.generic]) -> None:
        self.dtype = np.dtype(element)
        super().__init__(f"lanes_{self.dtype.name}")

    @property
    def llvm(self) -> Any:
        floats = {"f": ir.FloatType(), "d": ir.DoubleType()}
        return ir.VectorType(floats.get(self.dtype.char, ir.IntType(8 * self.dtype.itemsize)), LANES)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        is_whole = isinstance(other, types.Integer | types.Boolean)
        fits = is_whole or (isinstance(other, types.Float) and self.dtype.kind == "f")
        return Conversion.safe if fits else None


MASK = Vector(np.bool_)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def fenced(builder: Any, vector: Any, size: int) -> Any:
    """The same vector of `size` bytes, behind a fence that costs nothing and hides from LLVM where it came from."""
    floats = ir.VectorType(ir.FloatType(), size // 4)
    fence = get_or_insert_function(
        builder.module, ir.FunctionType(floats, [floats]), f"llvm.arithmetic.fence.v{floats.count}f32"
    )
    return builder.bitcast(builder.call(fence, [builder.bitcast(vector, floats)]), vector.type)


def from_bits(builder: Any, bits: Any) -> Any:
    """A mask. Unfenced, LLVM keeps it as 64 single bits, which it moves one by one without AVX-512."""
    mask = builder.sext(bits, MASK.llvm)
    return mask if instruction_set() == "avx512" else fenced(builder, mask, LANES)


def to_bits(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, mask.type(None))


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    indices = ir.VectorType(ir.IntType(32), len(order))
    return builder.shuffle_vector(first, second, indices(order if any(order) else None))


def _broadcast(context: Any, builder: Any, scalar: Any, vector: Vector, value: Any) -> Any:
    element = context.cast(builder, value, scalar, from_dtype(vector.dtype))
    if vector == MASK:
        element = builder.sext(element, ir.IntType(8))
    blank = vector.llvm(ir.Undefined)
    return shuffle(builder, builder.insert_element(blank, element, ir.IntType(32)(0)), blank, [0] * LANES)


for _scalar in (*SCALARS, types.IntegerLiteral, types.BooleanLiteral):
    lower_cast(_scalar, Vector)(_broadcast)


def common_type(*operands: Any) -> Vector | None:
    """The one vector type among some operands, if the rest are scalars that fit it."""
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    if len(vectors) != 1:
        return None
    (vector,) = vectors
    fits = all(operand == vector or vector.can_convert_from(None, operand) for operand in operands)
    return vector if fits else None


def compare(builder: Any, vector: Vector, symbol: str, left: Any, right: Any) -> Any:
    by_kind = {"f": builder.fcmp_ordered, "u": builder.icmp_unsigned}
    return by_kind.get(vector.dtype.kind, builder.icmp_signed)(symbol, left, right)


def _define(function: Any, arity: int, kinds: str, emit: Any, result: Vector | None = None) -> None:
    """Teaches Numba `function` on vectors whose NumPy kind is among `kinds`."""

    @infer_global(function)
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, keywords: Any) -> Any:
            vector = common_type(*operands)
            if vector is None or vector.dtype.kind not in kinds:
                return None
            return (result or vector)(*[vector] * arity)

    @lower_builtin(function, *[Vector] * arity)
    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return emit(builder, signature.args[0], *operands)


def _instruction(by_kind: dict[str, str]) -> Any:
    return lambda builder, vector, *operands: getattr(builder, by_kind[vector.dtype.kind])(*operands)


def _comparison(symbol: str) -> Any:
    return lambda builder, vector, *operands: from_bits(builder, compare(builder, vector, symbol, *operands))


# Each operator's LLVM instruction for signed, unsigned, float and mask (b) lanes.
_ARITHMETIC = {
    "add": {"i": "add", "u": "add", "f": "fadd"},
    "sub": {"i": "sub", "u": "sub", "f": "fsub"},
    "mul": {"i": "mul", "u": "mul", "f": "fmul"},
    "truediv": {"f": "fdiv"},
    "rshift": {"i": "ashr", "u": "lshr"},
    "lshift": dict.fromkeys("iu", "shl"),
    "and": dict.fromkeys("iub", "and_"),
    "or": dict.fromkeys("iub", "or_"),
    "xor": dict.fromkeys("iub", "xor"),
}
_UNARY = {"invert": dict.fromkeys("iub", "not_"), "neg": {"i": "neg", "f": "fneg"}}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}

for _name, _by_kind in _ARITHMETIC.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _form), 2, "".join(_by_kind), _instruction(_by_kind))
for _name, _by_kind in _UNARY.items():
    _define(getattr(operator, _name), 1, "".join(_by_kind), _instruction(_by_kind))
for _name, _symbol in _COMPARISONS.items():
    _define(getattr(operator, _name), 2, "iuf", _comparison(_symbol), MASK)
