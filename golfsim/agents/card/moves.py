"""Playing a card to the letter. `wording` says each of these steps in words, and must change with them."""

from golfsim.engine.features.gains import Gains, Geometry, find_gains, wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import (
    count_face_down,
    face_down,
    is_locked,
    may_discard,
    may_knock,
    may_open,
    may_replace,
    may_skip_flip,
)
from golfsim.engine.rulebook import KNOCK_INSTEAD, MUST_FLIP, NEVER_FLIP, NEVER_KNOCK, Rulebook
from golfsim.engine.scoring import Working, grid_strokes, lacks_only
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    I8,
    I16,
    Byte,
    Mask,
    Struct,
    any_lane,
    at,
    i8,
    i16,
    local,
    lookup,
    maximum,
    minimum,
    no_lanes,
    overlay,
    sized,
    where,
)
from golfsim.engine.state import (
    DISCARD,
    DRAW,
    FACE_UP,
    FLIP,
    KNOCK,
    KNOCKING,
    LOOKED_AT,
    NONE,
    OPEN,
    PASS,
    SLOT,
    STOCK,
    TAKE,
    Grid,
)
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS

NEVER = -16_000  # as a limit that nothing is under, for a line that is not on the card
_FIRST = 8000  # more than any move saves
_MOST_FEES = 2000
_FAR_FROM_OUT = 4
_NEXT_PLAYER = 1


class Settings(Struct):
    """`Numbers`, as a kernel reads them."""

    opening_order: list[int] = sized(MAX_SLOTS)
    unknown_count: list[Byte] = sized(MAX_RANKS)  # on the last turn, and then by the fewest unseen cards
    settled: int
    settled_up_to: int
    two_alike: int
    take_up_to: int
    take_saving: int
    take_to_go_out: int
    flip_saving: int
    feeding: int
    own_card: int
    per_turn: int
    per_face_down: int
    per_feed: int
    counts_saving: bool
    halves: int  # the share
    offset: int
    unknown_card: int
    peeked_card: int
    spots_pairs: bool
    sure_at: int
    patience: int
    geometry: Geometry


class Sums(Struct):
    """What a player would work out. It stays in the scratch, where worked examples read it."""

    saving: I16  # by the best place for the card
    doubled_score: I16  # one's own for closing, with all that is added
    theirs: I16  # the best opponent's, for closing
    unknown: I16  # what an unknown card counts in a saving
    known: I16
    hidden: I8
    rival_face_down: I8
    on_last: Mask  # whether turning up one more card would close the hole
    my_wishes: Grid = sized(MAX_SLOTS)
    their_wishes: Grid = sized(MAX_SLOTS)


class _Places(Struct):
    saving: list[I16] = sized(MAX_SLOTS)
    unknown: list[I8] = sized(MAX_SLOTS)  # cards in each slot's column


def decide(rules_address: int, sight_address: int, settings_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    card = at(Settings, settings_address, 0)
    if sight.phase == OPEN:
        for place in range(rules.slots - 1, -1, -1):
            slot = card.opening_order[place]
            sight.action = where(may_open(rules, sight, slot), SLOT + slot, sight.action)
        return
    sums = overlay(Sums, sight.scratch)
    if not sight.follows_draw:
        _read_opponents(rules, sight, card, sums)
        _read_own(rules, sight, sums)
    if sight.phase == KNOCKING:
        sight.action = PASS
    elif sight.phase == FLIP:
        unready = sums.on_last & ~_is_ready_as_it_lies(rules, sight, card, sums, sight.top)
        sight.action = where(may_skip_flip(rules, sight) & unready, PASS, _card_to_flip(rules, sight))
    elif sight.phase == DRAW:
        merit, _ = _best_place(rules, sight, card, sums, sight.top)
        value = i16(lookup(rules.value, sight.top))
        wanted = (value <= card.take_up_to) | _is_among(rules, sums.my_wishes, sight.top)
        goes_out = (merit > _FIRST // 2) & (value <= card.take_to_go_out)
        sight.action = where((wanted & (sums.saving >= card.take_saving)) | goes_out, TAKE, i8(STOCK))
        if rules.flip_turn and rules.knock == NEVER_KNOCK:
            hastens = sums.on_last | ((sight.closer == NONE) & (not rules.places_face_up))
            flips = hastens & (sight.action == STOCK) & _is_ready_as_it_lies(rules, sight, card, sums, sight.top)
            sight.action = where(flips, _card_to_flip(rules, sight), sight.action)
    else:
        discarding = _discarding(rules, sight, card, sums)
        merit, swap = _best_place(rules, sight, card, sums, sight.held)
        sight.action = where(may_discard(rules, sight) & (discarding >= merit), DISCARD, swap)
    if sight.phase == KNOCKING or (sight.phase == DRAW and rules.knock == KNOCK_INSTEAD):
        ready = _is_ready_as_it_lies(rules, sight, card, sums, sight.top)
        sight.action = where(may_knock(rules, sight) & ready, KNOCK, sight.action)


@kernel
def _read_own(rules: Rulebook, sight: Sight, sums: Sums) -> None:
    grid = sight.cards[0]
    working = local(Working)
    hidden = i8(0)
    sums.known = grid_strokes(rules, grid, working)
    for slot in range(rules.slots):
        hidden += i8(grid[slot] == HIDDEN)
    sums.hidden = hidden
    sums.on_last = (count_face_down(rules, sight, 0) == 1) & (sight.closer == NONE)
    if sight.phase == DRAW:
        _find_wishes(rules, sight, 0, working, sums.my_wishes)


@kernel
def _read_opponents(rules: Rulebook, sight: Sight, card: Settings, sums: Sums) -> None:
    working = local(Working)
    best = i16(2**15 - 1)
    fewest_unseen = i8(_FAR_FROM_OUT)
    fewest_face_down = i8(MAX_SLOTS)
    for player in range(1, rules.players):
        grid = sight.cards[player]
        unseen = i8(0)
        peeked = i8(0)
        score = grid_strokes(rules, grid, working) + minimum(sight.fees[player], _MOST_FEES)
        if player == _NEXT_PLAYER:
            _find_wishes(rules, sight, player, working, sums.their_wishes)
        for slot in range(rules.slots):
            never_seen = (sight.status[player][slot] & (FACE_UP | LOOKED_AT)) == 0
            secret = (grid[slot] == HIDDEN) & ~never_seen
            unseen += i8(never_seen)
            peeked += i8(secret)
            if card.spots_pairs:
                beside = grid[_mate(rules, slot, 1)]
                value = lookup(rules.value, beside)
                paired = secret & (beside >= 0) & (value > card.unknown_card)
                score -= i16(where(paired, value, 0))
                peeked -= i8(paired)
        best = minimum(best, score + i16(unseen) * card.unknown_card + i16(peeked) * card.peeked_card)
        fewest_unseen = minimum(fewest_unseen, unseen)
        fewest_face_down = minimum(fewest_face_down, count_face_down(rules, sight, player))
    sums.theirs, sums.rival_face_down = best, fewest_face_down
    sums.unknown = i16(lookup(card.unknown_count, where(sight.closer == NONE, maximum(fewest_unseen, 1), 0)))


@kernel
def _find_wishes(rules: Rulebook, sight: Sight, player: int, working: Working, wishes: Grid) -> None:
    """Each card of a grid whose rank would make a new match, and NONE for the rest."""
    grid = sight.cards[player]
    for slot in range(rules.slots):
        wishes[slot] = NONE
    for index in range(rules.groups):
        group = rules.group[index]
        for place in range(group.size):
            beside = group.slot[0 if place else 1]
            nearly = lacks_only(rules, grid, working, index, place)
            if rules.locked:
                nearly &= ~is_locked(rules, sight.status[player], group.slot[place])
            wishes[beside] = where(nearly, grid[beside], wishes[beside])


@inline
def _is_among(rules: Rulebook, wishes: Grid, rank: I8) -> Mask:
    found = no_lanes()
    for slot in range(rules.slots):
        found |= wishes[slot] == rank
    return found & (rank >= 0)


@inline
def _feeding_cost(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, thrown: I8) -> I16:
    cost = minimum(maximum(lookup(rules.value, thrown), 0), card.feeding)
    return i16(where(_is_among(rules, sums.their_wishes, thrown) & (sight.closer == NONE), cost, 0))


@kernel
def _is_ready(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, grid: I16, thrown: I8, saving: I16) -> Mask:
    """Whether to close with a grid of this score, after a swap that saves so much, with that card on the pile."""
    turn = sight.turns[0] + 1
    score = grid + turn * card.per_turn + i16(sums.rival_face_down - 1) * card.per_face_down
    score += where(_is_among(rules, sums.their_wishes, thrown), i16(card.per_feed), 0)
    sums.doubled_score = 2 * score - saving * card.counts_saving
    leads = sums.doubled_score <= sums.theirs * card.halves + 2 * card.offset
    return leads | (grid <= card.sure_at) | (turn >= card.patience)


@inline
def _is_ready_as_it_lies(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, thrown: I8) -> Mask:
    return _is_ready(rules, sight, card, sums, sums.known + i16(sums.hidden) * card.own_card, thrown, i16(0))


@inline
def _closing_merit(rules: Rulebook, ready: Mask) -> I16:
    """Going out comes first when ready, and last when not. Where one can knock, it is no more than allowed."""
    return where(ready, i16(_FIRST if rules.knock == NEVER_KNOCK else 0), -_FIRST)


@inline
def _discarding(rules: Rulebook, sight: Sight, card: Settings, sums: Sums) -> I16:
    merit = card.flip_saving - _feeding_cost(rules, sight, card, sums, sight.held)
    if rules.flip != NEVER_FLIP:
        ready = _is_ready_as_it_lies(rules, sight, card, sums, sight.held)
        merit += where(sums.on_last & (ready | (rules.flip == MUST_FLIP)), _closing_merit(rules, ready), 0)
    return merit


@kernel
def _best_place(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8) -> tuple[I16, I8]:
    """The merit of the best swap for a card, and its action."""
    grid = sight.cards[0]
    gains = local(Gains)
    places = local(_Places)
    find_gains(rules, card.geometry, grid, rank, gains)
    for slot in range(rules.slots):
        old = grid[slot]
        places.unknown[slot], settles = _column_with(rules, card, grid, slot, rank)
        promise = i16(settles) * card.settled
        if card.two_alike:
            promise += _alike(rules, card, grid, slot, rank) - _alike(rules, card, grid, slot, old)
        saving = gains.slot[slot] + where(old == HIDDEN, sums.unknown, 0) - _feeding_cost(rules, sight, card, sums, old)
        places.saving[slot] = saving + where(sight.closer == NONE, promise, 0)

    may_go_out = sums.on_last & (rules.places_face_up != 0)
    going_out = i16(0)
    if any_lane(may_go_out):
        gain = i16(0)
        saving = i16(0)
        thrown = i8(NONE)
        for slot in range(rules.slots):
            is_last = face_down(sight, 0, slot)
            gain = where(is_last, gains.slot[slot], gain)
            saving = where(is_last, places.saving[slot], saving)
            thrown = where(is_last, grid[slot], thrown)
        ready = _is_ready(rules, sight, card, sums, sums.known - gain, thrown, saving)
        going_out = where(may_go_out, _closing_merit(rules, ready), 0)

    best = i16(NEVER)
    most_unknown = i8(0)
    best_saving = i16(0)
    swap = i8(SLOT)
    for slot in range(rules.slots):
        saving, unknown = places.saving[slot], places.unknown[slot]
        merit = saving + where(face_down(sight, 0, slot), going_out, 0)
        better = ((merit > best) | ((merit == best) & (unknown > most_unknown))) & may_replace(rules, sight, slot)
        best = where(better, merit, best)
        most_unknown = where(better, unknown, most_unknown)
        best_saving = where(better, saving, best_saving)
        swap = where(better, SLOT + slot, swap)
    sums.saving = best_saving
    return best, swap


@inline
def _mate(rules: Rulebook, slot: int, step: int) -> int:
    """Another slot of the same column."""
    other = slot + step * rules.columns
    return other - rules.slots if other >= rules.slots else other


@inline
def _is_low(rules: Rulebook, card: Settings, rank: I8) -> Mask:
    return (rank >= 0) & (lookup(rules.value, rank) <= card.settled_up_to)


@inline
def _column_with(rules: Rulebook, card: Settings, grid: Grid, slot: int, rank: I8) -> tuple[I8, I8]:
    """The unknown cards in a slot's column; and 1 if this rank there would settle it, or -1 if it would unsettle it."""
    old = grid[slot]
    unknown = i8(old == HIDDEN)
    was_matched = old >= 0
    matches = rank >= 0
    rest_are_low = ~no_lanes()
    for step in range(1, rules.rows):
        mate = grid[_mate(rules, slot, step)]
        unknown += i8(mate == HIDDEN)
        was_matched = was_matched & (mate == old)
        matches = matches & (mate == rank)
        rest_are_low &= _is_low(rules, card, mate)
    before = was_matched | (rest_are_low & _is_low(rules, card, old))
    return unknown, i8(matches | (rest_are_low & _is_low(rules, card, rank))) - i8(before)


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


@kernel
def _card_to_flip(rules: Rulebook, sight: Sight) -> I8:
    grid = sight.cards[0]
    best = i16(NEVER)
    action = i8(SLOT)
    for slot in range(rules.slots):
        interest = where(grid[slot] == HIDDEN, i16(_FIRST), 0)
        for step in range(1, rules.rows):
            interest += i16(lookup(rules.value, grid[_mate(rules, slot, step)]))
        better = face_down(sight, 0, slot) & (interest > best)
        action = where(better, SLOT + slot, action)
        best = where(better, interest, best)
    return action
