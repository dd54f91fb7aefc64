"""The solver's tables as kernels see them, and reading a different entry in each lane."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numpy.typing import NDArray

from golfsim.engine.jit import inline
from golfsim.engine.simd import (
    F32,
    I8,
    I32,
    Int32,
    Mask,
    Memory,
    Single,
    Struct,
    at,
    first_lane,
    lane_bits,
    lane_of,
    local,
    sized,
)
from golfsim.engine.simd.structs import primitive
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS

Singles = NDArray[np.float32]

AT_THE_CAP = -1  # in place of a stage: no turn is left


class Tables(Struct):
    """A value is the mover's expected margin under perfect play. The arrays are given by their addresses."""

    ranks: int
    grids: int
    unfinished: int
    opened: int  # the first grids, which have no more cards face up than the opening turns
    turn_bytes: int  # from one `_StoredTurn` to the next
    read_ahead: int  # in a sweep, how many entries to ask for before they are needed. In play, 0
    chance: list[Single] = sized(MAX_RANKS)
    place_value: list[Int32] = sized(MAX_SLOTS)

    grid_of_code: int  # (layouts)
    mean_scores: int  # (grids)
    closers_margins: int  # (closer's grid, other grid)
    stages: int  # (turns left to both players before the cap): the stage of `turns` that holds their values
    turns: int  # (stages, mover's grid, other grid) of `_StoredTurn`, while nobody has closed. Both are unfinished
    last_turns: int  # (mover's unfinished grid, closer's grid) of `_StoredTurn`
    openings: int  # (other grid, top discard, opener's grid). Both grids are among the opened


class Storage:
    """The arrays behind a `Tables`, by the names of its fields. It keeps them alive."""

    def __init__(self, layout: type[Tables]) -> None:
        self.memory = Memory(layout)
        self.fields = self.memory.array[0]
        self._arrays: dict[str, NDArray[Any]] = {}
        self._unnamed: list[NDArray[Any]] = []

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def __setitem__(self, name: str, array: NDArray[Any]) -> None:
        assert array.flags.c_contiguous
        self._arrays[name] = array
        self.fields[name] = array.ctypes.data

    def keep(self, array: NDArray[Any]) -> NDArray[Any]:
        """For an array whose address goes in a nested struct."""
        self._unnamed.append(array)
        return array


def empty_turns(*shape: int) -> Singles:
    """A table that starts on a cache line, so that reading a turn fetches as few as it can."""
    return np.asarray(Memory(_Value, math.prod(shape)).bytes.view(np.float32).reshape(shape))


class Tops(Struct):
    """The top discards to be valued: so many ranks, from a first that each lane has of its own."""

    first: I8
    count: int


class Turn(Struct):
    """The values of a turn's two draws."""

    stock: F32
    take: list[F32] = sized(MAX_RANKS)  # for each of some `Tops`


class _StoredTurn(Struct):
    """One lane of a `Turn`. In a table it is cut short after the ranks in play."""

    stock: Single
    take: list[Single] = sized(MAX_RANKS)


class _Value(Struct):
    value: Single


class _Index(Struct):
    index: Int32


class _Lanes(Struct):
    index: I32
    value: F32


@primitive
def _prefetch(context: Any, address: Any) -> Any:
    """Asks for a cache line, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        to_read = flag(0)
        keep_near = flag(3)
        is_data = flag(1)
        prefetch = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [builder.inttoptr(values[0], pointer), to_read, keep_near, is_data])
        return context.get_dummy_value()

    return types.none(types.int64), emit


@inline
def every_top(tables: Tables, tops: Tops) -> Tops:
    tops.first = 0
    tops.count = tables.ranks
    return tops


@inline
def one_top(card: I8, tops: Tops) -> Tops:
    tops.first = card
    tops.count = 1
    return tops


@inline
def turn_index(tables: Tables, stage: I32, mover: I32, other: I32) -> I32:
    return (stage * tables.unfinished + mover) * tables.unfinished + other


@inline
def last_turn_index(tables: Tables, mover: I32, closer: I32) -> I32:
    return mover * tables.grids + closer


@inline
def _prefetch_turns(tables: Tables, table: int, index: I32, lanes: Mask) -> None:
    """The tables are far larger than any cache, so scattered entries are best waited for together."""
    wanted = local(_Lanes)
    bits = lane_bits(lanes)
    wanted.index = index
    while bits:
        _prefetch(table + lane_of(wanted, first_lane(bits)).index * tables.turn_bytes)
        bits &= bits - 1


@inline
def load_turns(tables: Tables, table: int, index: I32, lanes: Mask, ahead: int, tops: Tops, turn: Turn) -> None:
    """Sets these lanes of `turn`, each from its own entry. The entry `ahead` of each is the next to be wanted."""
    if not ahead:
        _prefetch_turns(tables, table, index, lanes)
    count, size = tops.count, tables.turn_bytes
    wanted = local(_Lanes)
    bits = lane_bits(lanes)
    wanted.index = index
    while bits:
        lane = first_lane(bits)
        entry = lane_of(wanted, lane).index
        loaded = lane_of(turn, lane)
        _prefetch(table + (entry + ahead) * size)
        stored = at(_StoredTurn, table + entry * size, 0)
        loaded.stock = stored.stock
        first = lane_of(tops, lane).first
        for top in range(count):
            loaded.take[top] = stored.take[first + top]
        bits &= bits - 1


@inline
def store_turns(tables: Tables, table: int, index: I32, lanes: Mask, ahead: int, turn: Turn) -> None:
    """The reverse of `load_turns`, for every top."""
    ranks, size = tables.ranks, tables.turn_bytes
    wanted = local(_Lanes)
    bits = lane_bits(lanes)
    wanted.index = index
    while bits:
        lane = first_lane(bits)
        entry = lane_of(wanted, lane).index
        given = lane_of(turn, lane)
        _prefetch(table + (entry + ahead) * size)
        stored = at(_StoredTurn, table + entry * size, 0)
        stored.stock = given.stock
        for rank in range(ranks):
            stored.take[rank] = given.take[rank]
        bits &= bits - 1


@inline
def value_at(table: int, index: int) -> float:
    return at(_Value, table, index).value


@inline
def index_at(table: int, index: int) -> int:
    return at(_Index, table, index).index


@inline
def load_values(table: int, index: I32, lanes: Mask) -> F32:
    """Each lane's own entry of a table of floats. The other lanes give 0."""
    wanted = local(_Lanes)
    bits = lane_bits(lanes)
    wanted.index = index
    wanted.value = 0
    while bits:
        lane = lane_of(wanted, first_lane(bits))
        lane.value = value_at(table, lane.index)
        bits &= bits - 1
    return wanted.value


@inline
def load_indices(table: int, index: I32, lanes: Mask) -> I32:
    """Each lane's own entry of a table of 32-bit integers."""
    wanted = local(_Lanes)
    bits = lane_bits(lanes)
    wanted.index = index
    while bits:
        lane = lane_of(wanted, first_lane(bits))
        lane.index = index_at(table, lane.index)
        bits &= bits - 1
    return wanted.index
