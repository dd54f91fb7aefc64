"""Vectors as Numba values, so that a kernel reads like scalar code and always runs in SIMD.

Nothing here knows Golf. `vectors` has the types and operators, `functions` the other operations,
and `structs` the memory that they live in. All of it works inside kernels only.
"""

from golfsim.engine.simd.functions import (
    any_lane,
    call,
    count_lanes,
    f32,
    first_lane,
    i8,
    i16,
    i32,
    lane_bits,
    lookup,
    maximum,
    minimum,
    no_lanes,
    u8,
    u32,
    where,
)
from golfsim.engine.simd.structs import Byte, Int16, Int32, Memory, Struct, at, lane_of, local, sized
from golfsim.engine.simd.vectors import F32, I8, I16, I32, I64, LANES, U8, U32, Mask

__all__ = [
    "F32",
    "I8",
    "I16",
    "I32",
    "I64",
    "LANES",
    "U8",
    "U32",
    "Byte",
    "Int16",
    "Int32",
    "Mask",
    "Memory",
    "Struct",
    "any_lane",
    "at",
    "call",
    "count_lanes",
    "f32",
    "first_lane",
    "i8",
    "i16",
    "i32",
    "lane_bits",
    "lane_of",
    "local",
    "lookup",
    "maximum",
    "minimum",
    "no_lanes",
    "sized",
    "u8",
    "u32",
    "where",
]
