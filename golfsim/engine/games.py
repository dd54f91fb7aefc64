"""Whole games: running totals, who starts each hole, and when the game ends.

Hole `h` of game `g` is deal `g * MAX_GAME_HOLES + h`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.chance import stock_size
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import CLOSER_STARTS, LOSER_STARTS, STARTS_IN_TURN, Rulebook
from golfsim.engine.simd import I8, Mask, any_lane, i8, i16, i32, i64, maximum, where
from golfsim.engine.state import HIGHEST_STARTS, NONE, SCORED, TO_DEAL, Block, Scores
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules


@kernel
def begin_games(rules: Rulebook, block: Block, lanes: Mask, whole_games: bool) -> None:
    """Readies these lanes for the first hole of a game, or for a single hole."""
    by_cards = whole_games and rules.starter == CLOSER_STARTS
    holes_left = 0 if not whole_games else NONE if rules.target else rules.game_holes - 1
    block.starter = where(lanes, i8(HIGHEST_STARTS) if by_cards else block.first_seat, block.starter)
    block.action = where(lanes, NONE, block.action)
    block.hole = where(lanes, 0, block.hole)
    block.holes_left = where(lanes, holes_left, block.holes_left)
    block.capped &= ~lanes
    for seat in range(rules.players if whole_games else 0):
        block.totals[seat] = where(lanes, 0, block.totals[seat])


@kernel
def continue_games(rules: Rulebook, block: Block) -> None:
    """Readies the next hole wherever one has been scored and the game goes on. A game that never ends is cut off."""
    going = (block.phase == SCORED) & (block.holes_left != 0) & (block.hole < MAX_GAME_HOLES - 1)
    for seat in range(rules.players if rules.target else 0):
        going &= block.totals[seat] + block.strokes[seat] < rules.target
    if not any_lane(going):
        return
    for seat in range(rules.players):
        block.totals[seat] += where(going, block.strokes[seat], 0)
    block.starter = where(going, next_starter(rules, block, block.starter, block.first_seat), block.starter)
    block.capped |= going & is_capped(rules, block)
    block.holes_left -= i16(going & (block.holes_left > 0))
    block.hole += i16(going)
    block.deal += i64(going)
    block.phase = where(going, TO_DEAL, block.phase)


@inline
def is_capped(rules: Rulebook, block: Block) -> Mask:
    """Of a hole that is over: whether only the turn cap ended it."""
    return (block.closer == NONE) & ((stock_size(rules, block) != 0) | (not rules.ends_with_stock))


@kernel
def next_starter(rules: Rulebook, hole: Scores, starter: I8, first_seat: I8) -> I8:
    following = where(starter == rules.players - 1, 0, starter + 1)
    if rules.starter == CLOSER_STARTS:
        return where(hole.closer != NONE, hole.closer, following)
    if rules.starter == STARTS_IN_TURN:
        return following
    highest = i32(-(2**31))
    for seat in range(rules.players):
        strokes = hole.strokes[seat] if rules.starter == LOSER_STARTS else -hole.strokes[seat]
        claim = strokes * 2 + i32(first_seat <= seat)  # a tie goes to whoever was dealt to first
        following = where(claim > highest, seat, following)
        highest = maximum(claim, highest)
    return following


def next_starters(rules: Rules, strokes: Ints, starter: Ints, closer: Ints) -> Ints:
    """The same as `next_starter`, for holes that are known only by their results, with seat 0 dealt to first."""
    in_turn = (starter + 1) % strokes.shape[-1]
    by_rule = {
        "rotate": in_turn,
        "closer": np.where(closer == NONE, in_turn, closer),
        "winner": strokes.argmin(axis=-1),
        "loser": strokes.argmax(axis=-1),
    }
    return np.asarray(by_rule[rules.starter])


def is_won(rules: Rules, holes_played: Any, totals: Any) -> NDArray[np.bool_]:
    """Whether games with these totals, by seat, have come to the end that the rules give them."""
    return np.asarray(totals.max(axis=-1) >= rules.target if rules.target else holes_played >= rules.game_holes)
