"""What a card would gain in each slot of one's own grid, with unknown cards counting 0.

Scoring the grid again for each slot is always right, and is the fallback. Where the numbers fit in
a byte there are two ways that are many times faster: if only whole lines match, as in every preset,
and if only pairs do, wherever they lie.
"""

from typing import Any

from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook, match_groups
from golfsim.engine.scoring import Working, column_rank, grid_strokes
from golfsim.engine.simd import I8, I16, Byte, Mask, Struct, i8, i16, local, lookup, no_lanes, sized, where
from golfsim.engine.state import Grid
from golfsim.rules.limits import MAX_COLUMNS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules
from golfsim.rules.understood import ORIGINAL_KEYS, TURN_KEYS, untaught_keys

_MAX_LINES_AT_A_SLOT = 4
_LINES = {"column", "row", "diagonal"}
# The keys that the fast ways allow for, or that no grid's score depends on. Any other must be at its default.
UNDERSTOOD = (ORIGINAL_KEYS | TURN_KEYS | {"closer_scores_zero"}) - {"match_values", "square_bonus"}


class Line(Struct):
    """A line as seen from one of its slots."""

    others: int
    other: list[int] = sized(MAX_COLUMNS - 1)


class Geometry(Struct):
    by_lines: bool
    by_lone_lines: bool  # as well
    by_pairs: bool
    crossing: bool  # whether a card can be in two lines
    saving: list[Byte] = sized(MAX_RANKS)  # what a match of each rank saves, where none overlap
    lines: list[int] = sized(MAX_SLOTS)
    line: list[list[Line]] = sized(MAX_SLOTS, _MAX_LINES_AT_A_SLOT)  # a slot's column comes first


class Gains(Struct):
    slot: list[I16] = sized(MAX_SLOTS)


class _Scratch(Struct):
    grid: Grid = sized(MAX_SLOTS)
    cover: list[I8] = sized(MAX_SLOTS)  # how many whole lines each card is in
    working: Working


def describe_geometry(rules: Rules, geometry: Any) -> None:
    """Fills in a `Geometry` record."""
    lines = [slots for kind, slots in match_groups(rules) if kind in _LINES]
    for slot in range(rules.slots):
        through = [[other for other in line if other != slot] for line in lines if slot in line]
        geometry["lines"][slot] = len(through)
        for line, others in zip(geometry["line"][slot], through, strict=False):
            line["others"], line["other"][: len(others)] = len(others), others
    values = [0, *(rules.values[rank] for rank in rules.ranks)]
    bonuses = [0, *rules.multi_match.values()]
    only_pairs = "anywhere" in rules.matches and not rules.multi_match and all(len(line) == 2 for line in lines)
    only_pairs &= geometry["lines"].max() <= 1
    most_cards = 2 if only_pairs else 1 + int(geometry["line"]["others"].sum(axis=1).max())
    widest_gain = (
        most_cards * (max(values) - min(values))
        + max(int(geometry["lines"].max()), 1) * abs(rules.match_score)
        + 2 * (max(bonuses) - min(bonuses))
    )
    only_lines = _LINES.issuperset(rules.matches) and ("column" in rules.matches or not rules.multi_match)
    may_hurry = widest_gain < 2**7 and not untaught_keys(rules, UNDERSTOOD)
    geometry["by_lines"] = only_lines and may_hurry
    geometry["by_pairs"] = only_pairs and may_hurry
    geometry["crossing"] = geometry["lines"].max() > 1
    geometry["by_lone_lines"] = geometry["by_lines"] and not (geometry["crossing"] or any(bonuses))
    for index, rank in enumerate(rules.ranks if geometry["by_lines"] or geometry["by_pairs"] else ()):
        cancels = 0 if rank in rules.match_keeps else rules.values[rank]
        geometry["saving"][index] = most_cards * cancels - rules.match_score


@inline
def find_gains(rules: Rulebook, geometry: Geometry, grid: Grid, card: I8, gains: Gains) -> None:
    if geometry.by_lone_lines:
        _by_lone_lines(rules, geometry, grid, card, gains)
    elif geometry.by_pairs:
        _by_pairs(rules, geometry, grid, card, gains)
    elif geometry.by_lines:
        _by_lines(rules, geometry, grid, card, gains)
    else:
        _by_scoring(rules, grid, card, gains)


@kernel
def _by_scoring(rules: Rulebook, grid: Grid, card: I8, gains: Gains) -> None:
    scratch = local(_Scratch)
    for slot in range(rules.slots):
        scratch.grid[slot] = grid[slot]
    before = grid_strokes(rules, grid, scratch.working)
    for slot in range(rules.slots):
        scratch.grid[slot] = card
        gains.slot[slot] = before - grid_strokes(rules, scratch.grid, scratch.working)
        scratch.grid[slot] = grid[slot]


@kernel
def _by_pairs(rules: Rulebook, geometry: Geometry, grid: Grid, card: I8, gains: Gains) -> None:
    """A card makes a pair if the rest of the grid has an odd number of its rank."""
    card_is_odd = no_lanes()
    for slot in range(rules.slots):
        card_is_odd ^= grid[slot] == card
    for slot in range(rules.slots):
        old, old_is_odd = grid[slot], no_lanes()
        for other in range(rules.slots):
            old_is_odd ^= grid[other] == old
        before = lookup(rules.value, old) - where(old_is_odd, 0, lookup(geometry.saving, old))
        after = lookup(rules.value, card) - where(card_is_odd ^ (old == card), lookup(geometry.saving, card), 0)
        gains.slot[slot] = i16(before - after)


@inline
def wanted_rank(line: Line, grid: Grid) -> I8:
    """The rank that would complete a line, or a negative number."""
    rank = grid[line.other[0]]
    for index in range(1, line.others):
        rank = where(grid[line.other[index]] == rank, rank, -1)
    return rank


@inline
def in_lone_line(rules: Rulebook, geometry: Geometry, grid: Grid, slot: int) -> tuple[I8, I8]:
    """The strokes that a slot's card accounts for, and the rank that would match there. No lines may cross."""
    card, wanted = grid[slot], i8(-1)
    if geometry.lines[slot]:
        wanted = wanted_rank(geometry.line[slot][0], grid)
    return lookup(rules.value, card) - where(wanted == card, lookup(geometry.saving, card), 0), wanted


@inline
def _by_lone_lines(rules: Rulebook, geometry: Geometry, grid: Grid, card: I8, gains: Gains) -> None:
    """A card is in one line at most, so making or breaking it is worth the same everywhere."""
    value, saving = lookup(rules.value, card), lookup(geometry.saving, card)
    for slot in range(rules.slots):
        strokes, wanted = in_lone_line(rules, geometry, grid, slot)
        gains.slot[slot] = i16(strokes - value + where(wanted == card, saving, 0))


@kernel
def _by_lines(rules: Rulebook, geometry: Geometry, grid: Grid, card: I8, gains: Gains) -> None:
    """A line saves the values of the cards that no other line has cancelled already."""
    scratch = local(_Scratch)
    for slot in range(rules.slots):
        scratch.cover[slot] = 0
        for index in range(geometry.lines[slot] if geometry.crossing else 0):
            scratch.cover[slot] += i8(wanted_rank(geometry.line[slot][index], grid) == grid[slot])
    filled = scratch.working.column_rank
    for column in range(rules.columns if rules.has_multi_match else 0):
        filled[column] = column_rank(rules, grid, column)
    for slot in range(rules.slots):
        old, gain = grid[slot], i8(0)
        old_matched = card_matched = no_lanes()
        for index in range(geometry.lines[slot]):
            line = geometry.line[slot][index]
            wanted = wanted_rank(line, grid)
            breaks, makes = wanted == old, wanted == card
            saving, cancels = i8(-rules.match_score), lookup(rules.cancels, wanted)
            for place in range(line.others):
                saving += where(scratch.cover[line.other[place]] <= i8(breaks), cancels, 0)
            if rules.has_multi_match and index == 0:
                saving -= _next_bonus(rules, filled, wanted, breaks)
            saving = where(wanted >= 0, saving, 0)
            gain += where(makes, saving, 0) - where(breaks, saving, 0)
            old_matched |= breaks
            card_matched |= makes
        gain += _own_strokes(rules, old, old_matched) - _own_strokes(rules, card, card_matched)
        gains.slot[slot] = i16(gain)


@inline
def _own_strokes(rules: Rulebook, card: I8, matched: Mask) -> I8:
    return lookup(rules.value, card) - where(matched, lookup(rules.cancels, card), 0)


@inline
def _next_bonus(rules: Rulebook, filled: list[I8], rank: I8, fills_this_one: Mask) -> I8:
    """What `multi_match` adds when a rank fills this column as well as the others that it fills."""
    others = -i8(fills_this_one)
    for column in range(rules.columns):
        others += i8(filled[column] == rank)
    return lookup(rules.multi_match, others + 1) - lookup(rules.multi_match, others)
