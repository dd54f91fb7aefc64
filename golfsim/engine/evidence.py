"""What the table can tell about a secret: a card that an opponent alone has seen.

A player's secrets are guessed one at a time, column by column, and each guess sees the ones before it. That makes the
belief joint: a knock bears on the knocker's total, and a kept card on its column.

For each rank that the card could be, a few signs are read, such as the total that the grid would then have. Each sign
is a cell of one long table of likelihoods, which `search.habits` fits to an agent's play. A rank's chance is in
proportion to how many of it are unseen, times the likelihoods of its cells.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I16,
    LANES,
    Mask,
    Single,
    Struct,
    at,
    f32,
    i16,
    lane_of,
    local,
    lookup,
    maximum,
    minimum,
    no_lanes,
    sized,
    where,
)
from golfsim.engine.state import LOOKED_AT, PLACED, PUBLIC, WORST_CARD, Grid
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS

MODELS = 8  # each is fitted to its own share of the holes watched, so their spread shows the fit's error

_TURNS = 10  # later turns are counted with the last of these
_TOTALS = 40  # steps of a grid's total
_GAPS = 18  # steps from one card's value to another's, with a last one for no card
_FEW = 4  # counts of cards stop at 3
_SIZES = (
    2 * 2 * 3 * MAX_RANKS,
    2 * _TURNS * 3 * MAX_RANKS,
    2 * _FEW * 2 * _FEW * _TOTALS,
    2 * _TURNS * 2 * _TOTALS,
    2 * 2 * _TOTALS,
    *[2 * 3 * _GAPS] * 3,
)
_STARTS = tuple(sum(_SIZES[:sign]) for sign in range(len(_SIZES)))
SIGNS = len(_SIZES)
CELLS = sum(_SIZES)


class Belief(Struct):
    """How opponents are taken to play. A lane uses the model of its number, modulo `MODELS`."""

    step: float  # the strokes in a step of a total, or of a gap
    lowest_total: int  # in steps
    likelihood: list[list[Single]] = sized(MODELS, CELLS)


class Signs(Struct):
    cell: list[list[I16]] = sized(MAX_RANKS, SIGNS)


class _Scratch(Struct):
    working: Working
    grid: Grid = sized(MAX_SLOTS)


@inline
def is_secret(sight: Sight, grid: Grid, player: int, slot: int) -> Mask:
    """Whether an opponent has seen a card that `grid` does not have yet."""
    return (grid[slot] == HIDDEN) & ((sight.status[player][slot] & LOOKED_AT) != 0)


@inline
def slot_by_column(rules: Rulebook, place: int) -> int:
    return place % rules.rows * rules.columns + place // rules.rows


@inline
def _in_steps(belief: Belief, strokes: I16, lowest: int, count: int) -> I16:
    return minimum(maximum(i16(f32(strokes) * (1 / belief.step) - (lowest - 0.5)), 0), count - 1)


@inline
def _gap(belief: Belief, value: int, other: I16, exists: Mask) -> I16:
    return where(exists, _in_steps(belief, value - other, 1 - _GAPS // 2, _GAPS - 1), _GAPS - 1)


@kernel
def _lowest_rival(rules: Rulebook, sight: Sight, player: int, unknown_card: int) -> I16:
    """The lowest total among the others, as this player would guess it from the cards that everyone has seen."""
    scratch = local(_Scratch)
    lowest = i16(2**14)
    for other in range(rules.players):
        if other != player:
            unknown = i16(0)
            for slot in range(rules.slots):
                is_public = (sight.status[other][slot] & PUBLIC) != 0
                scratch.grid[slot] = where(is_public, sight.cards[other][slot], HIDDEN)
                unknown += i16(~is_public)
            lowest = minimum(lowest, grid_strokes(rules, scratch.grid, scratch.working) + unknown * (unknown_card // 2))
    return lowest


@kernel
def read_signs(rules: Rulebook, sight: Sight, belief: Belief, grid: Grid, player: int, slot: int, signs: Signs) -> None:
    """The cells for each rank that a secret could be. `grid` has the player's known cards, and the guesses so far."""
    unknown_card = rules.points // rules.cards
    working = local(Working)
    grid_strokes(rules, grid, working)
    secrets_left = i16(0)
    never_seen = i16(0)
    may_yet_match = no_lanes()
    worst = i16(-WORST_CARD)  # of the known cards that are in no match
    for other in range(rules.slots):
        if other != slot:
            is_left = is_secret(sight, grid, player, other)
            secrets_left += i16(is_left)
            never_seen += i16((grid[other] == HIDDEN) & ~is_left)
            may_yet_match |= is_left & (other % rules.columns == slot % rules.columns)
            is_loose = (grid[other] >= 0) & ~working.matched[other]
            worst = where(is_loose, maximum(worst, i16(lookup(rules.value, grid[other]))), worst)

    closed = i16(sight.closer == player)
    placed = i16((sight.status[player][slot] & PLACED) != 0)
    turn = minimum(sight.turns[player], _TURNS - 1)
    is_last = i16(secrets_left == 0)
    counts = (minimum(secrets_left, _FEW - 1) * 2 + i16(may_yet_match)) * _FEW + minimum(never_seen, _FEW - 1)
    rival = _lowest_rival(rules, sight, player, unknown_card)
    declined = i16(sight.best_declined[player])
    thrown = i16(sight.best_thrown[player])

    card = grid[slot]
    for rank in range(rules.ranks):
        grid[slot] = rank
        known = grid_strokes(rules, grid, working)
        likely = known + never_seen * unknown_card
        match = where(working.matched[slot], i16(2), i16(may_yet_match))
        kind = placed * 3 + match
        value = rules.value[rank]
        cell = signs.cell[rank]
        cell[0] = (closed * 6 + kind) * MAX_RANKS + rank
        cell[1] = (turn * 6 + kind) * MAX_RANKS + rank
        cell[2] = (closed * (_FEW * 2 * _FEW) + counts) * _TOTALS + _in_steps(
            belief, known, belief.lowest_total, _TOTALS
        )
        cell[3] = ((closed * _TURNS + turn) * 2 + is_last) * _TOTALS + _in_steps(
            belief, likely, belief.lowest_total, _TOTALS
        )
        cell[4] = (closed * 2 + is_last) * _TOTALS + _in_steps(belief, likely - rival, -_TOTALS * 5 // 8, _TOTALS)
        cell[5] = kind * _GAPS + _gap(belief, value, WORST_CARD - declined, declined != 0)
        cell[6] = kind * _GAPS + _gap(belief, value, WORST_CARD - thrown, thrown != 0)
        cell[7] = kind * _GAPS + _gap(belief, value, worst, worst != -WORST_CARD)
        for sign in range(SIGNS):
            cell[sign] += _STARTS[sign]
    grid[slot] = card


@kernel
def weigh_ranks(rules: Rulebook, belief: Belief, signs: Signs, likelihoods: list[F32]) -> None:
    for lane in range(LANES):
        table = belief.likelihood[lane % MODELS]
        for rank in range(rules.ranks):
            cells = lane_of(signs, lane).cell[rank]
            product = table[cells[0]]
            for sign in range(1, SIGNS):
                product *= table[cells[sign]]
            lane_of(likelihoods, lane)[rank] = product


@entry
def copy_signs(
    rules_address: int, sights: int, belief_address: int, player: int, slot: int, cells: NDArray[np.int16]
) -> None:
    """Fills `cells`, which is (signs, games, ranks), for one secret of the games that fill some sights in order."""
    rules = at(Rulebook, rules_address, 0)
    signs = local(Signs)
    for game in range(cells.shape[1]):
        if game % LANES == 0:
            sight = at(Sight, sights, game // LANES)
            read_signs(rules, sight, at(Belief, belief_address, 0), sight.cards[player], player, slot, signs)
        for rank in range(rules.ranks):
            for sign in range(SIGNS):
                cells[sign, game, rank] = lane_of(signs, game % LANES).cell[rank][sign]
