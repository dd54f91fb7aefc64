"""Scoring a grid, and a finished hole."""

from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import MAX_GROUPS, Rulebook
from golfsim.engine.simd import (
    I8,
    I16,
    I32,
    Mask,
    Struct,
    at,
    i8,
    i16,
    i32,
    local,
    lookup,
    maximum,
    minimum,
    sized,
    u8,
    where,
)
from golfsim.engine.state import NONE, Grid, Showdown
from golfsim.rules.limits import MAX_COLUMNS, MAX_SLOTS

_WORST = 2**31 - 1


class Working(Struct):
    """How a grid came by its score."""

    made: list[Mask] = sized(MAX_GROUPS)
    matched: list[Mask] = sized(MAX_SLOTS)
    column_rank: list[I8] = sized(MAX_COLUMNS)  # with multi_match: the rank that fills each column


class Scoresheet(Struct):
    grid: Grid = sized(MAX_SLOTS)
    working: Working
    strokes: I16


@kernel
def grid_strokes(rules: Rulebook, grid: Grid, working: Working) -> I16:
    """The strokes of a grid, in which hidden and removed cards score 0 and match nothing."""
    for slot in range(rules.slots):
        working.matched[slot] = False
    matches = i8(0)
    for index in range(rules.groups):
        group = rules.group[index]
        rank = grid[group.slot[0]]
        made = rank >= 0
        for place in range(1, group.size):
            made &= grid[group.slot[place]] == rank
        if index >= rules.lines:
            made &= ~(working.matched[group.slot[0]] | working.matched[group.slot[1]])
        for place in range(group.size):
            working.matched[group.slot[place]] |= made
        working.made[index] = made
        matches += i8(made)
    strokes = i16(matches) * rules.match_score
    for slot in range(rules.slots):
        card = grid[slot]
        strokes += i16(lookup(rules.value, card) - where(working.matched[slot], lookup(rules.cancels, card), 0))
    if rules.has_multi_match:
        strokes += _multi_match(rules, grid, working)
    for index in range(rules.groups if rules.has_match_values else 0):
        strokes += i16(where(working.made[index], lookup(rules.match_extra, grid[rules.group[index].slot[0]]), 0))
    if rules.square_bonus:
        strokes += i16(_squares(rules, grid)) * rules.square_bonus
    return strokes


@inline
def lacks_only(rules: Rulebook, grid: Grid, working: Working, index: int, place: int) -> Mask:
    """Whether group `index` would be a match with another card at one `place`. `working` is the grid's."""
    group = rules.group[index]
    lacking, beside = group.slot[place], group.slot[0 if place else 1]
    nearly = (grid[beside] >= 0) & (grid[beside] != grid[lacking])
    for other in range(group.size):
        nearly &= (grid[group.slot[other]] == grid[beside]) | (other == place)
    if index >= rules.lines:
        nearly &= ~(working.matched[lacking] | working.matched[beside])
    return nearly


@inline
def match_saving(rules: Rulebook, rank: I8, cards: int) -> I16:
    """What a match of that many cards takes off their plain values."""
    return i16(lookup(rules.cancels, rank)) * cards - i16(lookup(rules.match_extra, rank)) - rules.match_score


@inline
def _squares(rules: Rulebook, grid: Grid) -> I8:
    """How many 2 by 2 blocks hold one rank."""
    squares = i8(0)
    for row in range(rules.rows - 1):
        for slot in range(row * rules.columns, (row + 1) * rules.columns - 1):
            rank = grid[slot]
            below = slot + rules.columns
            squares += i8((rank >= 0) & (grid[slot + 1] == rank) & (grid[below] == rank) & (grid[below + 1] == rank))
    return squares


@inline
def column_rank(rules: Rulebook, grid: Grid, column: int) -> I8:
    """The rank that fills a column, or a negative number."""
    rank = grid[column]
    for row in range(1, rules.rows):
        rank = where(grid[row * rules.columns + column] == rank, rank, NONE)
    return rank


@inline
def _multi_match(rules: Rulebook, grid: Grid, working: Working) -> I16:
    """Each filled column moves its rank one step up the scale of bonuses."""
    bonus = i16(0)
    for column in range(rules.columns):
        rank = working.column_rank[column] = column_rank(rules, grid, column)
        earlier = i8(0)
        for other in range(column):
            earlier += i8(working.column_rank[other] == rank)
        step = lookup(rules.multi_match, earlier + 1) - lookup(rules.multi_match, earlier)
        bonus += i16(where(rank >= 0, step, 0))
    return bonus


@kernel
def score_hole(rules: Rulebook, hole: Showdown) -> None:
    """Scores every lane as it lies, with fees and the closer's penalty or bonus, and finds who won."""
    working = local(Working)
    closers, best_other = i32(0), i32(_WORST)
    for seat in range(rules.players):
        strokes = i32(grid_strokes(rules, hole.card[seat], working)) + i32(hole.fees[seat])
        hole.strokes[seat] = strokes
        closed = hole.closer == seat
        closers = where(closed, strokes, closers)
        best_other = minimum(best_other, where(closed, _WORST, strokes))
    hole.penalised = False
    if rules.has_stakes:
        beaten = (hole.closer != NONE) & (best_other < closers + rules.penalty_on_tie)
        penalty = _penalty(rules, hole, closers)
        hole.penalised = beaten & (penalty != 0)
        if rules.closer_scores_zero:
            closers = where(beaten, closers, minimum(closers, 0))
        closers += where(beaten, penalty, rules.closer_bonus)
        for seat in range(rules.players):
            hole.strokes[seat] = where(hole.closer == seat, closers, hole.strokes[seat])
    best = minimum(best_other, where(hole.closer != NONE, closers, _WORST))
    winners = u8(0)
    for seat in range(rules.players):
        winners |= where(hole.strokes[seat] == best, u8(1 << seat), 0)
    hole.winners = winners


@inline
def _penalty(rules: Rulebook, hole: Showdown, closers: I32) -> I32:
    """What is added to a beaten closer who has these strokes."""
    raised = closers + maximum(closers, 0) if rules.doubles else closers
    for seat in range(rules.players if rules.takes_worst else 0):
        raised = maximum(raised, hole.strokes[seat])
    return raised - closers + rules.penalty


@entry
def score_sheet(rules_address: int, sheet_address: int) -> None:
    sheet = at(Scoresheet, sheet_address, 0)
    sheet.strokes = grid_strokes(at(Rulebook, rules_address, 0), sheet.grid, sheet.working)
