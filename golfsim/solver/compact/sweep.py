"""New values for some rows of a block, from the tables as they stand.

The rows are the opponent's grids. For each, every reply is valued along the row, and then a lane is given to each row
to weigh the mover's draws.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rows import Ints
from golfsim.engine.simd import (
    I16,
    I32,
    LANES,
    Struct,
    at,
    first_lane,
    i16,
    i32,
    lane_bits,
    lane_of,
    local,
    maximum,
)
from golfsim.rules.cards import HIDDEN
from golfsim.solver.compact.layers import Values
from golfsim.solver.compact.tables import (
    BEYOND,
    Block,
    CompactTables,
    Side,
    Value,
    column_of,
    facts_of,
    swap_of,
)
from golfsim.solver.compact.takes import value_blind_swap, value_turn


class Sweep(Struct):
    """The block that is being swept. In every table here, the rows are the opponent's grids."""

    mover: Side
    opponent: Side
    first: int  # of the mover's grids
    count: int
    first_after_blind: int  # of the grids that a blind swap leads to
    count_after_blind: int
    mean_scores: int  # the address of a row with that of each of the mover's grids


class Vector(Struct):
    steps: I16


class _Totals(Struct):
    stock: I32
    blind: I32


@entry
def sweep_rows(
    tables_address: int,
    sweep_address: int,
    opponents: Ints,
    afterstates: int,
    replies: Values,
    spare_row: Values,
    stock: Values,
    blind: Values,
) -> None:
    """Fills in a row of `stock` and of `blind` for each of up to `LANES` opponents.

    The rest is room to work in: `afterstates` has a `Vector` for each grid and each card thrown, HIDDEN among them.
    """
    tables = at(CompactTables, tables_address, 0)
    sweep = at(Sweep, sweep_address, 0)
    for top in range(tables.ranks):
        for lane in range(len(opponents)):
            _value_replies(tables, sweep, opponents[lane], top, replies[lane].ctypes.data, spare_row.ctypes.data)
        for column in range(sweep.count):
            after = _afterstate(tables, afterstates, sweep.first + column, top)
            for lane in range(len(opponents)):
                lane_of(after, lane).steps = -replies[lane, column]
    _value_blind_swaps(tables, sweep, opponents, afterstates)

    totals = local(_Totals)
    for column in range(sweep.count):
        _add_up_cards(tables, sweep.first + column, afterstates, totals)
        for lane in range(len(opponents)):
            stock[lane, column] = round(lane_of(totals, lane).stock / tables.cards_in_pack)
            blind[lane, column] = round(lane_of(totals, lane).blind / tables.cards_in_pack)


@inline
def _afterstate(tables: CompactTables, afterstates: int, grid: int, thrown: int) -> Vector:
    """The mover's margin with this grid and this card on the pile, against each lane's opponent."""
    return at(Vector, afterstates, (thrown - HIDDEN) * tables.grids + grid)


@kernel
def _value_replies(tables: CompactTables, sweep: Sweep, opponent: int, top: int, replies: int, spare_row: int) -> None:
    """`value_turn` for the opponent against all the mover's grids, with its first step made a vector at a time."""
    vectors = (sweep.count + LANES - 1) // LANES
    row = _row(tables, sweep, sweep.opponent.stock, opponent, spare_row)
    for index in range(vectors):
        at(Vector, replies, index).steps = at(Vector, row, index).steps
    for choice in range(tables.slots):
        swap = swap_of(tables, opponent, top, choice)
        if swap.grid >= tables.unfinished:
            score = i16(facts_of(tables, swap.grid).mean_score)
            for index in range(vectors):
                best = at(Vector, replies, index)
                best.steps = maximum(best.steps, at(Vector, sweep.mean_scores, index).steps - score)
        elif swap.thrown == HIDDEN:
            row = _row(tables, sweep, sweep.opponent.blind, swap.grid, spare_row)
            for index in range(vectors):
                best = at(Vector, replies, index)
                best.steps = maximum(best.steps, at(Vector, row, index).steps)
        else:
            row = _row(tables, sweep, sweep.mover.stock, swap.grid, spare_row)
            for index in range(vectors):
                may_be_better = lane_bits(-at(Vector, row, index).steps > at(Vector, replies, index).steps)
                while may_be_better:
                    column = index * LANES + first_lane(may_be_better)
                    _try_take(tables, sweep, column, swap.grid, swap.thrown, swap.thrown == top, replies)
                    may_be_better &= may_be_better - 1


@inline
def _try_take(
    tables: CompactTables, sweep: Sweep, column: int, opponent: int, thrown: int, passes: bool, replies: int
) -> None:
    best = at(Value, replies, column)
    mine = sweep.first + column
    answer = value_turn(tables, sweep.mover, sweep.opponent, mine, opponent, thrown, -BEYOND, -best.steps, 1, passes)
    best.steps = max(best.steps, -answer)


@inline
def _row(tables: CompactTables, sweep: Sweep, block: Block, opponent: int, spare_row: int) -> int:
    """The address of an opponent's values against the mover's grids in order, copied if they must be renamed."""
    facts = facts_of(tables, opponent)
    stored = block.address + facts.row * block.row_bytes
    if facts.renaming == 0:
        return stored
    for column in range(sweep.count):
        renamed = column_of(tables, facts.renaming, sweep.first + column)
        at(Value, spare_row, column).steps = at(Value, stored, renamed).steps
    return spare_row


@kernel
def _value_blind_swaps(tables: CompactTables, sweep: Sweep, opponents: Ints, afterstates: int) -> None:
    for grid in range(sweep.first_after_blind, sweep.first_after_blind + sweep.count_after_blind):
        after = _afterstate(tables, afterstates, grid, HIDDEN)
        for lane in range(len(opponents)):
            lane_of(after, lane).steps = value_blind_swap(tables, sweep.mover, grid, opponents[lane])


@inline
def _add_up_cards(tables: CompactTables, mine: int, afterstates: int, totals: _Totals) -> None:
    """Over the cards of the pack: the best use of each if it is drawn, and the margin if it turns up on the pile."""
    totals.stock = 0
    totals.blind = 0
    for card in range(tables.ranks):
        discarding = _afterstate(tables, afterstates, mine, card).steps
        best = discarding
        for choice in range(tables.slots):
            swap = swap_of(tables, mine, card, choice)
            best = maximum(best, _afterstate(tables, afterstates, swap.grid, swap.thrown).steps)
        totals.stock += i32(best) * tables.copies[card]
        totals.blind += i32(discarding) * tables.copies[card]


@entry
def transpose_rows(
    columns: NDArray[np.int32], undoing: Ints, row_grids: Ints, rows: Values, new_row_grids: Ints, transposed: Values
) -> None:
    """Copies some rows of a block into one whose rows are the other player's grids. See `Layers` for the first two."""
    for new_row in range(len(new_row_grids)):
        for renaming in range(len(undoing)):
            column = columns[undoing[renaming], new_row_grids[new_row]]
            for row in range(len(row_grids)):
                transposed[new_row, columns[renaming, row_grids[row]]] = rows[row, column]
