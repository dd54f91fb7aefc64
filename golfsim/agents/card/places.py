"""Judging each place for a card in one's grid: the line that it fits, and what it saves."""

from golfsim.agents.card.chart import Line
from golfsim.agents.card.settings import Bands, Settings, Sums
from golfsim.engine.features.gains import Gains, find_gains, wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import NEVER_KNOCK, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, I16, Mask, Struct, i8, i16, lookup, maximum, minimum, no_lanes, sized, where
from golfsim.engine.state import NONE, Grid
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_SLOTS

# A kernel reads plain numbers.
_BLOCK_BY_REPLACING = int(Line.BLOCK_BY_REPLACING)
_BLOCK_BY_COVERING = int(Line.BLOCK_BY_COVERING)
_BETTER = int(Line.BETTER)
_COVER = int(Line.COVER)
_REPLACE = int(Line.REPLACE)
_TOGETHER = int(Line.TOGETHER)
_MATCH = int(Line.MATCH)
_PER_UNKNOWN = 1000  # more than a column can show


class Places(Struct):
    gains: Gains
    line: list[I16] = sized(MAX_SLOTS)
    saving: list[I16] = sized(MAX_SLOTS)
    liking: list[I16] = sized(MAX_SLOTS)  # which settles a tie
    matches: list[Mask] = sized(MAX_SLOTS)  # whether the card would make a match there that is worth having


@inline
def judge_places(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8, places: Places) -> None:
    grid = sight.cards[0]
    find_gains(rules, card.geometry, grid, rank, places.gains)
    for slot in range(rules.slots):
        places.line[slot] = 0
        places.matches[slot] = False
        places.saving[slot] = places.gains.slot[slot] + where(grid[slot] == HIDDEN, sums.unknown, 0)
        liking = i16(grid[slot] == HIDDEN) * _PER_UNKNOWN
        for step in range(1, rules.rows):
            mate = grid[mate_of(rules, slot, step)]
            liking += i16(mate == HIDDEN) * _PER_UNKNOWN + i16(lookup(rules.value, mate)) * card.beside_highest
        places.liking[slot] = liking
    if card.has_lines:
        _find_lines(rules, sight, card, sums, rank, places)
    else:
        _add_terms(rules, sight, card, sums, rank, places)


@inline
def mate_of(rules: Rulebook, slot: int, step: int) -> int:
    """Another slot of the same column."""
    other = slot + step * rules.columns
    return other - rules.slots if other >= rules.slots else other


@inline
def is_among(rules: Rulebook, wishes: Grid, rank: I8) -> Mask:
    found = no_lanes()
    for slot in range(rules.slots):
        found |= wishes[slot] == rank
    return found & (rank >= 0)


@inline
def band_of(bands: Bands, number: I16) -> I16:
    band = i16(0)
    for index in range(bands.splits):
        band += i16(number >= bands.split[index])
    return band


@inline
def follows_lines(sight: Sight, card: Settings) -> Mask:
    if not card.has_lines:
        return no_lanes()
    return (sight.closer == NONE) | card.lines_on_last_turn


@kernel
def _find_lines(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8, places: Places) -> None:
    grid = sight.cards[0]
    value = i16(lookup(rules.value, rank))
    turn = sight.turns[0] + 1
    stage = band_of(card.stages, i16(sums.rival_face_down) if rules.knock == NEVER_KNOCK else turn)
    stage = where(turn >= card.patience, card.stages.splits + 1, stage)
    replace_from = i16(0)
    cover_up_to = i16(0)
    for band in range(card.stages.splits + 2):
        replace_from = where(stage == band, card.replace_from[band], replace_from)
        cover_up_to = where(stage == band, card.cover_up_to[band], cover_up_to)
    is_low = value <= card.low_up_to
    is_spoiled = lookup(card.spoiled, rank) != 0
    blocks = is_among(rules, sums.their_wishes, rank) & card.blocks
    _find_matches(rules, grid, sums, rank, places)

    for slot in range(rules.slots):
        old = grid[slot]
        is_unknown = old == HIDDEN
        worth = where(is_unknown, card.own_card, i16(lookup(rules.value, old)))
        beside_low = is_low
        beside_like = no_lanes()
        is_like_a_mate = no_lanes()
        for step in range(1, rules.rows):
            mate = grid[mate_of(rules, slot, step)]
            beside_low &= (mate >= 0) & (i16(lookup(rules.value, mate)) <= card.low_up_to)
            beside_like |= mate == rank
            is_like_a_mate |= mate == old
        is_wanted = is_among(rules, sums.their_wishes, old) & card.blocks
        is_loose = (old >= 0) & ~is_wanted & ~(is_like_a_mate & (worth <= card.alike_up_to))
        is_higher = is_loose & (worth > value)
        joins_low = beside_low & (is_unknown | (is_loose & (worth > card.low_up_to)))
        joins_like = beside_like & (value <= card.alike_up_to) & (is_unknown | is_higher)

        line = where(blocks & is_loose, i16(_BLOCK_BY_REPLACING), 0)
        line = where(blocks & is_unknown, _BLOCK_BY_COVERING, line)
        line = where(is_higher & card.any_better, _BETTER, line)
        line = where(is_unknown & (value <= cover_up_to), _COVER, line)
        line = where(is_higher & (worth >= replace_from), _REPLACE, line)
        line = where(joins_low | joins_like, _TOGETHER, line)
        line = where(places.matches[slot] & ~is_low, _MATCH, line)
        is_kept = sums.matched[slot] | ((old >= 0) & (worth <= card.keep_up_to))
        fits = (line > 0) & ~is_kept & ~(places.matches[slot] & is_spoiled) & follows_lines(sight, card)
        places.line[slot] = where(fits, line, 0)
        # Within a line, the highest card is replaced.
        places.saving[slot] = where(fits, worth - value, places.saving[slot])
        places.matches[slot] &= ~is_spoiled


@inline
def _find_matches(rules: Rulebook, grid: Grid, sums: Sums, rank: I8, places: Places) -> None:
    for index in range(rules.groups):
        group = rules.group[index]
        for place in range(group.size):
            completes = grid[group.slot[place]] != rank
            for other in range(group.size):
                if other != place:
                    completes &= grid[group.slot[other]] == rank
                    if index >= rules.lines:  # a card is in one loose pair at most
                        completes &= ~sums.matched[group.slot[other]]
            places.matches[group.slot[place]] |= completes


@kernel
def _add_terms(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8, places: Places) -> None:
    grid = sight.cards[0]
    for slot in range(rules.slots):
        old = grid[slot]
        promise = i16(_settles(rules, card, grid, slot, rank)) * card.settled
        if card.two_alike:
            promise += _alike(rules, card, grid, slot, rank) - _alike(rules, card, grid, slot, old)
        places.saving[slot] += where(sight.closer == NONE, promise, 0) - feeding_cost(rules, sight, card, sums, old)


@inline
def feeding_cost(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, thrown: I8) -> I16:
    cost = minimum(maximum(lookup(rules.value, thrown), 0), card.feeding)
    return i16(where(is_among(rules, sums.their_wishes, thrown) & (sight.closer == NONE), cost, 0))


@inline
def _is_low(rules: Rulebook, card: Settings, rank: I8) -> Mask:
    return (rank >= 0) & (lookup(rules.value, rank) <= card.settled_up_to)


@inline
def _settles(rules: Rulebook, card: Settings, grid: Grid, slot: int, rank: I8) -> I8:
    """1 if this rank in a slot would settle its column, or -1 if it would unsettle it."""
    old = grid[slot]
    was_matched = old >= 0
    matches = rank >= 0
    rest_are_low = ~no_lanes()
    for step in range(1, rules.rows):
        mate = grid[mate_of(rules, slot, step)]
        was_matched = was_matched & (mate == old)
        matches = matches & (mate == rank)
        rest_are_low &= _is_low(rules, card, mate)
    before = was_matched | (rest_are_low & _is_low(rules, card, old))
    return i8(matches | (rest_are_low & _is_low(rules, card, rank))) - i8(before)


@kernel
def _alike(rules: Rulebook, card: Settings, grid: Grid, slot: int, rank: I8) -> I16:
    """What the long lines through a slot count less for lacking one card, with this rank there."""
    less = i16(0)
    for index in range(card.geometry.lines[slot]):
        line = card.geometry.line[slot][index]
        if line.others > 1:
            wanted = wanted_rank(line, grid)
            same = i8(0)
            for place in range(line.others):
                same += i8(grid[line.other[place]] == rank)
            like = where((same == line.others - 1) & (rank >= 0), rank, where(wanted == rank, NONE, wanted))
            less += i16(minimum(maximum(lookup(rules.value, like), 0), card.two_alike))
    return less
