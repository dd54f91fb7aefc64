"""The value of a turn with a known top discard, by alpha-beta search over the chain of takes that may follow.

A take that throws a known card lets the opponent take that, and so on. The chain ends when someone draws or swaps
blind, and those values are stored. The opponent can always draw, which bounds what a take can be worth, so most takes
are never searched.
"""

from golfsim.engine.jit import inline, kernel
from golfsim.rules.cards import HIDDEN
from golfsim.solver.compact.tables import CompactTables, Side, facts_of, look_up, swap_of

LONGEST_CHAIN = 8  # takes of a known card for a known card. The player after that must draw, or swap blind


@inline
def lead(tables: CompactTables, mine: int, opponent: int) -> int:
    """The margin if the hole ends with these grids."""
    return facts_of(tables, opponent).mean_score - facts_of(tables, mine).mean_score


@inline
def value_blind_swap(tables: CompactTables, side: Side, result: int, opponent: int) -> int:
    if result >= tables.unfinished:
        return lead(tables, result, opponent)
    return look_up(tables, side.blind, result, opponent)


@kernel
def value_turn(
    tables: CompactTables,
    side: Side,
    other_side: Side,
    mine: int,
    opponent: int,
    top: int,
    alpha: int,
    beta: int,
    chain: int,
    follows_a_pass: bool,
) -> int:
    """The mover's margin. It is exact between `alpha` and `beta`, and otherwise only on the right side of them.

    To take a card and swap it for its like is a pass. If both players would pass, they would do so until the turn cap.
    """
    best = look_up(tables, side.stock, mine, opponent)
    for choice in range(tables.slots):
        swap = swap_of(tables, mine, top, choice)
        if swap.thrown == HIDDEN:
            best = max(best, value_blind_swap(tables, side, swap.grid, opponent))
            continue
        if best >= beta or chain == LONGEST_CHAIN:
            break
        to_beat = max(best, alpha)
        at_most = -look_up(tables, other_side.stock, opponent, swap.grid)
        if at_most <= to_beat:
            continue
        passes = swap.thrown == top
        if passes and follows_a_pass:
            best = max(best, min(at_most, lead(tables, mine, opponent)))
        else:
            reply = value_turn(
                tables, other_side, side, opponent, swap.grid, swap.thrown, -beta, -to_beat, chain + 1, passes
            )
            best = max(best, -reply)
    return best
