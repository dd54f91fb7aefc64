"""The compact tables as kernels see them. Their values are whole numbers of steps, some hundreds to a stroke."""

import math

import numpy as np

from golfsim.engine.jit import inline
from golfsim.engine.simd import Byte, Int16, Int32, Memory, Struct, at, sized
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.solver.compact.layers import Layers, Values
from golfsim.solver.grids import Grids
from golfsim.solver.size import PLAYERS
from golfsim.solver.tables import Storage, Tables, index_at

BEYOND = 32_000  # steps: no value is further from 0


class Value(Struct):
    steps: Int16


class Block(Struct):
    """Where one table's values are, for a player's grids of one layer against the opponent's of another."""

    address: int
    row_bytes: int
    is_transposed: int  # whether the rows are the player's own grids. As stored, they are the opponent's


class Side(Struct):
    """All that a player's turn reads, given the two layers."""

    stock: Block
    blind: Block  # for the grids with one card fewer face down, which a blind swap leads to


class GridFacts(Struct):
    row: Int32
    mean_score: Int16  # in steps
    renaming: Byte
    face_down: Byte


class Swap(Struct):
    """Putting a card in one slot of a grid."""

    grid: Int32  # which results
    thrown: Byte  # the card that was there, or HIDDEN


class CompactTables(Tables):
    """It uses none of the tables by two grids that `Tables` has, but for the openings."""

    slots: int
    steps_in_a_stroke: float
    cards_in_pack: int
    copies: list[Int32] = sized(MAX_RANKS)  # of each rank in the pack

    facts: int  # (grids) of `GridFacts`
    columns: int  # as in `Layers`
    swaps: int  # (card, unfinished grid, slots) of `Swap`: the blind ones, and then the others, likeliest best first
    sides: list[list[Side]] = sized(MAX_SLOTS + 1, MAX_SLOTS + 1)  # in play: by the mover's layer, then the opponent's


@inline
def facts_of(tables: CompactTables, grid: int) -> GridFacts:
    return at(GridFacts, tables.facts, grid)


@inline
def swap_of(tables: CompactTables, grid: int, card: int, choice: int) -> Swap:
    return at(Swap, tables.swaps, (card * tables.unfinished + grid) * tables.slots + choice)


@inline
def column_of(tables: CompactTables, renaming: int, grid: int) -> int:
    return index_at(tables.columns, renaming * tables.unfinished + grid)


@inline
def look_up(tables: CompactTables, block: Block, mine: int, opponent: int) -> int:
    row = facts_of(tables, mine if block.is_transposed else opponent)
    column = column_of(tables, row.renaming, opponent if block.is_transposed else mine)
    return at(Value, block.address + row.row * block.row_bytes, column).steps


def steps_in_a_stroke(grids: Grids) -> float:
    """As many as let the widest margin fit in 16 bits."""
    return BEYOND / (1 + int(grids.scores[-1] - grids.scores[0]))


def mean_steps(grids: Grids) -> Values:
    """(grids): each expected score, counted from the lowest that there is. Only their differences matter."""
    return np.asarray(np.round((grids.mean_scores - grids.scores[0]) * steps_in_a_stroke(grids)), np.int16)


def zero_values(*shape: int) -> Values:
    """They start on a cache line, as vectors must."""
    return np.asarray(Memory(Value, math.prod(shape)).bytes.view(np.int16).reshape(shape))


def point_at(block: np.void, values: Values, is_transposed: bool = False) -> None:
    """Fills in a `Block`. The caller must keep the values alive."""
    block["address"] = values.ctypes.data
    block["row_bytes"] = values.strides[0]
    block["is_transposed"] = is_transposed


def store_layers(storage: Storage, grids: Grids, layers: Layers) -> None:
    """Adds all but the sides to the storage of a `CompactTables`."""
    copies = grids.rules.counts(PLAYERS)
    storage.fields["slots"] = grids.rules.slots
    storage.fields["steps_in_a_stroke"] = steps_in_a_stroke(grids)
    storage.fields["cards_in_pack"] = sum(copies)
    storage.fields["copies"][: len(copies)] = copies
    facts = np.zeros(grids.count, GridFacts.dtype)
    facts["mean_score"] = mean_steps(grids)
    facts["face_down"] = grids.face_down
    facts["row"][: grids.unfinished] = layers.row_of
    facts["renaming"][: grids.unfinished] = layers.renaming_of
    storage["facts"] = facts
    storage["columns"] = np.ascontiguousarray(layers.columns)
    storage["swaps"] = _swaps(grids)


def _swaps(grids: Grids) -> np.ndarray:
    results = grids.successors.transpose(2, 0, 1)
    thrown = np.broadcast_to(grids.cards[: grids.unfinished], results.shape)
    order = np.where(thrown == HIDDEN, -1, mean_steps(grids)[results]).argsort(axis=2, kind="stable")
    swaps = np.zeros(results.shape, Swap.dtype)
    swaps["grid"] = np.take_along_axis(results, order, axis=2)
    swaps["thrown"] = np.take_along_axis(thrown, order, axis=2)
    return swaps
