"""Counts the instructions of the vector operations that differ by processor, for docs/performance.md.

    python experiments/instructions.py

Each count is of a function that loads 64 lanes, does the one operation and stores the answer, less that of one which
does nothing. "Portable" is the code that a processor with no instructions of its own gets.
"""

import re
from collections.abc import Callable
from unittest import mock

import numba

from golfsim.engine.simd import I8, Byte, Mask, Struct, any_lane, at, functions, lane_bits, lookup, sized
from golfsim.engine.simd.processor import instruction_set


class Operands(Struct):
    lanes: I8
    mask: Mask
    table: list[Byte] = sized(16)
    answer: int


def nothing(address: int) -> None:
    pass


def looking_up(address: int) -> None:
    operands = at(Operands, address, 0)
    operands.lanes = lookup(operands.table, operands.lanes)


def packing(address: int) -> None:
    operands = at(Operands, address, 0)
    operands.answer = lane_bits(operands.mask)


def testing(address: int) -> None:
    operands = at(Operands, address, 0)
    operands.answer = any_lane(operands.mask)


def instructions(function: Callable[[int], None]) -> int:
    compiled = numba.njit("void(int64)", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
    return len(re.findall(r"^\t[a-z]", compiled.inspect_asm(compiled.signatures[0]), re.MULTILINE))


if __name__ == "__main__":
    print(f"| Operation | {instruction_set()} | Portable |\n|---|---|---|")
    for name, function in {"lookup": looking_up, "lane_bits": packing, "any_lane": testing}.items():
        own = instructions(function) - instructions(nothing)
        with mock.patch.object(functions, "instruction_set", return_value="other"):
            portable = instructions(function) - instructions(nothing)
        print(f"| `{name}` | {own} | {portable} |")
