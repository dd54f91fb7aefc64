"""Operations on vectors that Python has no operator for.

Each is a Numba intrinsic: given its arguments' types, it returns a signature and an emitter.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, memset

from golfsim.engine.simd.processor import instruction_set
from golfsim.engine.simd.structs import Reference, pointer_of, primitive
from golfsim.engine.simd.vectors import (
    LANES,
    MASK,
    Vector,
    common_type,
    compare,
    from_bits,
    shuffle,
    to_bits,
)

_BYTES = Vector(np.int8)
_TABLE = ir.VectorType(ir.IntType(8), 16)
_WORDS = Vector(np.int32)
# Each with its lanes.
_SHUFFLE_INSTRUCTIONS = {
    "avx512": ("llvm.x86.avx512.pshuf.b.512", 64),
    "avx2": ("llvm.x86.avx2.pshuf.b", 32),
    "ssse3": ("llvm.x86.ssse3.pshuf.b.128", 16),
    "neon": ("llvm.aarch64.neon.tbl1.v16i8", 16),
}
_PAIR_INSTRUCTIONS = {
    "avx512": ("llvm.x86.avx512.pmaddw.d.512", 16),
    "avx2": ("llvm.x86.avx2.pmadd.wd", 8),
    "ssse3": ("llvm.x86.sse2.pmadd.wd", 4),
    "sse2": ("llvm.x86.sse2.pmadd.wd", 4),
}


@primitive
def where(context: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes of `mask`, and `otherwise` in the rest. One may be a scalar."""
    vector = common_type(chosen, otherwise)
    return vector and (vector(MASK, vector, vector), lambda _, builder, __, values: _blend(builder, vector, *values))


def _blend(builder: Any, vector: Vector, mask: Any, chosen: Any, otherwise: Any) -> Any:
    if instruction_set() == "avx512":
        return builder.select(to_bits(builder, mask), chosen, otherwise)
    # By bits, as LLVM turns a select into masked stores, which are slow on AMD.
    bits = ir.VectorType(ir.IntType(8 * vector.dtype.itemsize), LANES)
    first, second = builder.bitcast(chosen, bits), builder.bitcast(otherwise, bits)
    changes = builder.and_(builder.sext(mask, bits), builder.xor(first, second))
    return builder.bitcast(builder.xor(second, changes), vector.llvm)


def _extreme(symbol: str) -> Callable[..., Any]:
    def extreme(context: Any, left: Any, right: Any) -> Any:
        vector = common_type(left, right)
        return vector and (
            vector(vector, vector),
            lambda _, builder, __, values: builder.select(compare(builder, vector, symbol, *values), *values),
        )

    return primitive(extreme)


minimum = _extreme("<")
maximum = _extreme(">")


@primitive
def square_root(context: Any, numbers: Any) -> Any:
    """Of 32-bit floats. Every processor rounds it alike."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(numbers.llvm, [numbers.llvm])
        return builder.call(get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), values)

    return numbers(numbers), emit


def _conversion(element: type[np.generic]) -> Callable[..., Any]:
    """Spreads a scalar over the lanes, or converts a vector. A mask becomes 0 or 1."""
    target = Vector(element)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source, value = signature.args[0].dtype, values[0]
        if source.kind == "b":
            source, value = _BYTES.dtype, builder.neg(value)
        if source == target.dtype:
            return value
        if source.kind == target.dtype.kind == "f":
            return (builder.fptrunc if source.itemsize > target.dtype.itemsize else builder.fpext)(value, target.llvm)
        if target.dtype.kind == "f":
            return (builder.sitofp if source.kind == "i" else builder.uitofp)(value, target.llvm)
        if source.kind == "f":
            return builder.fptosi(value, target.llvm)
        if source.itemsize > target.dtype.itemsize:
            return builder.trunc(value, target.llvm)
        if value.type == target.llvm:
            return value
        return (builder.sext if source.kind == "i" else builder.zext)(value, target.llvm)

    def convert(context: Any, value: Any) -> Any:
        return target(value if isinstance(value, Vector) else target), emit

    return primitive(convert)


i8 = _conversion(np.int8)
u8 = _conversion(np.uint8)
i16 = _conversion(np.int16)
i32 = _conversion(np.int32)
i64 = _conversion(np.int64)
u32 = _conversion(np.uint32)
f32 = _conversion(np.float32)
f64 = _conversion(np.float64)


@primitive
def no_lanes(context: Any) -> Any:
    return MASK(), lambda *_: MASK.llvm(None)


def _packed(builder: Any, mask: Any) -> Any:
    if instruction_set() == "neon":
        return _packed_by_pairs(builder, mask)
    return builder.zext(builder.bitcast(to_bits(builder, mask), ir.IntType(LANES)), ir.IntType(64))


def _packed_by_pairs(builder: Any, mask: Any) -> Any:
    """NEON cannot gather sign bits. So each lane keeps its own bit of a byte, and neighbours are added three times."""

    def add_pairs(low: Any, high: Any) -> Any:
        return _instruction(builder, "llvm.aarch64.neon.addp.v16i8", _TABLE, low, high)

    parts = _split(builder, builder.and_(mask, mask.type([1 << lane % 8 for lane in range(LANES)])), _TABLE.count)
    fours = add_pairs(add_pairs(*parts[:2]), add_pairs(*parts[2:]))
    words = builder.bitcast(add_pairs(fours, fours), ir.VectorType(ir.IntType(64), 2))
    return builder.extract_element(words, ir.IntType(32)(0))


@primitive
def any_lane(context: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(to_bits(builder, values[0]), ir.IntType(LANES))
        return builder.icmp_signed("!=", bits, bits.type(0))

    return types.boolean(MASK), emit


@primitive
def count_lanes(context: Any, mask: Any) -> Any:
    return types.int64(MASK), lambda _, builder, __, values: builder.ctpop(_packed(builder, values[0]))


@primitive
def lane_bits(context: Any, mask: Any) -> Any:
    """A bit for each lane. Visit them with `first_lane(bits)` and `bits &= bits - 1`."""
    return types.int64(MASK), lambda _, builder, __, values: _packed(builder, values[0])


@primitive
def first_lane(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(1))


@primitive
def sum_lanes(context: Any, vector: Any) -> Any:
    """Adds floats by halves, in one fixed order, so that every processor rounds alike."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (total,), width = values, LANES
        while width := width // 2:
            total = builder.fadd(*(shuffle(builder, total, total, [*range(at, at + width)]) for at in (0, width)))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(Vector(np.float32)), emit


@primitive
def lookup(context: Any, table: Any, index: Any) -> Any:
    """Each lane's entry in a table of 16 bytes, or 0 where its index is negative."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        entries = builder.load(pointer_of(builder, values[0], _TABLE), align=1)
        if instruction_set() not in _SHUFFLE_INSTRUCTIONS:
            return _lookup_by_compare(builder, entries, values[1])
        name, width = _SHUFFLE_INSTRUCTIONS[instruction_set()]
        table = shuffle(builder, entries, entries, [*range(_TABLE.count)] * (width // _TABLE.count))
        indices = _split(builder, values[1], width)
        return _joined(builder, [_instruction(builder, name, table.type, table, index) for index in indices])

    is_table = isinstance(table, Reference) and table.dtype == np.dtype((np.int8, _TABLE.count))
    return (_BYTES(table, _BYTES), emit) if is_table else None


def _lookup_by_compare(builder: Any, entries: Any, index: Any) -> Any:
    found = _BYTES.llvm(None)
    for entry in range(_TABLE.count):
        here = from_bits(builder, builder.icmp_signed("==", index, _BYTES.llvm([entry] * LANES)))
        found = builder.or_(found, builder.and_(here, shuffle(builder, entries, entries, [entry] * LANES)))
    return found


@primitive
def pick(context: Any, items: Any, index: Any) -> Any:
    """From a list of 16 vectors, each lane's own item, or 0 where its index is negative."""
    item = items.part()[1]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, index = pointer_of(builder, values[0], item.llvm), values[1]
        left = [builder.load(builder.gep(first, [ir.IntType(32)(place)])) for place in range(_TABLE.count)]
        for bit in range(4):
            is_odd = builder.icmp_signed("!=", builder.and_(index, _BYTES.llvm([1 << bit] * LANES)), _BYTES.llvm(None))
            mask = from_bits(builder, is_odd)
            left = [_blend(builder, item, mask, odd, even) for even, odd in zip(left[::2], left[1::2], strict=True)]
        return _blend(builder, item, from_bits(builder, to_bits(builder, index)), item.llvm(None), *left)

    return (item(items, _BYTES), emit) if items.dtype.shape == (_TABLE.count, LANES) else None


@primitive
def pair_products(context: Any, left: Any, right: Any) -> Any:
    """Each lane holds two 16-bit numbers. Gives the product of the low ones plus that of the high ones."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if instruction_set() in _PAIR_INSTRUCTIONS:
            return _pairs_by_instruction(builder, *_PAIR_INSTRUCTIONS[instruction_set()], values)
        half = _WORDS.llvm([16] * LANES)
        lows = (builder.ashr(builder.shl(value, half), half) for value in values)
        return builder.add(builder.mul(*lows), builder.mul(*(builder.ashr(value, half) for value in values)))

    return _WORDS(_WORDS, _WORDS), emit


def _pairs_by_instruction(builder: Any, name: str, width: int, values: Any) -> Any:
    halves, words = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(32), width)
    lefts, rights = (_split(builder, builder.bitcast(value, halves), 2 * width) for value in values)
    return _joined(builder, [_instruction(builder, name, words, *pair) for pair in zip(lefts, rights, strict=True)])


def _instruction(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(get_or_insert_function(builder.module, kind, name), operands)


def _split(builder: Any, vector: Any, width: int) -> list[Any]:
    return [shuffle(builder, vector, vector, [*range(at, at + width)]) for at in range(0, vector.type.count, width)]


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        order = [*range(2 * parts[0].type.count)]
        parts = [shuffle(builder, low, high, order) for low, high in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


@primitive
def fill_with_zeros(context: Any, array: Any) -> Any:
    """Of a contiguous NumPy array. A loop would write one item at a time."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = context.make_array(array)(context, builder, values[0])
        memset(builder, given.data, builder.mul(given.nitems, given.itemsize), 0)
        return context.get_dummy_value()

    return (types.none(array), emit) if array.layout == "C" else None


@primitive
def call(context: Any, function: Any, first: Any, second: Any, third: Any) -> Any:
    """Calls the C function at an address with the addresses of three structs."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        target = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [word] * 3).as_pointer())
        builder.call(target, [builder.ptrtoint(pointer_of(builder, value, word), word) for value in values[1:]])
        return context.get_dummy_value()

    return types.none(types.int64, first, second, third), emit
