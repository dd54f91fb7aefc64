"""Playing a card to the letter. `wording` says each of these steps in words, and must change with them."""

from golfsim.agents.card.chart import Line
from golfsim.agents.card.places import Places, band_of, feeding_cost, follows_lines, is_among, judge_places, mate_of
from golfsim.agents.card.settings import NEVER, WITH_A_MATCH, Settings, Sums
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
    Mask,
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
from golfsim.rules.limits import MAX_SLOTS

# A kernel reads plain numbers.
_UNREADY = int(Line.UNREADY)
_DISCARD = int(Line.DISCARD)
_BETTER = int(Line.BETTER)
_GO_OUT = int(Line.GO_OUT)
_PER_LINE = 3000  # a move's merit is this for each step of its line, plus what it saves
_MOST_FEES = 2000
_FAR_FROM_OUT = 4
_NEXT_PLAYER = 1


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
        sight.action = where(_wants_discard(rules, sight, card, sums), TAKE, i8(STOCK))
        if rules.flip_turn and card.flips_as_turn and rules.knock == NEVER_KNOCK:
            hastens = sums.on_last | ((sight.closer == NONE) & (not rules.places_face_up))
            flips = hastens & (sight.action == STOCK) & _is_ready_as_it_lies(rules, sight, card, sums, sight.top)
            sight.action = where(flips, _card_to_flip(rules, sight), sight.action)
    else:
        sight.action = _place_or_discard(rules, sight, card, sums)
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
        sums.matched[slot] = working.matched[slot]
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
                beside = grid[mate_of(rules, slot, 1)]
                value = lookup(rules.value, beside)
                paired = secret & (beside >= 0) & (value > card.unknown_card)
                score -= i16(where(paired, value, 0))
                peeked -= i8(paired)
        best = minimum(best, score + i16(unseen) * card.unknown_card + i16(peeked) * card.peeked_card)
        fewest_unseen = minimum(fewest_unseen, unseen)
        fewest_face_down = minimum(fewest_face_down, count_face_down(rules, sight, player))
    sums.theirs = best
    sums.rival_face_down = fewest_face_down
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
def _wants_discard(rules: Rulebook, sight: Sight, card: Settings, sums: Sums) -> Mask:
    _best_place(rules, sight, card, sums, sight.top)
    value = i16(lookup(rules.value, sight.top))
    is_low = value <= where(sight.closer == NONE, i16(card.take_up_to), card.last_take_up_to)
    matches = sums.matches if card.has_lines else is_among(rules, sums.my_wishes, sight.top)
    by_lines = follows_lines(sight, card)
    has_place = (by_lines & (sums.line >= _BETTER)) | (~by_lines & (sums.saving >= card.take_saving))
    return ((is_low | matches) & has_place) | ((sums.line == _GO_OUT) & (value <= card.take_to_go_out))


@kernel
def _is_ready(
    rules: Rulebook, sight: Sight, card: Settings, sums: Sums, grid: I16, last_card: I16, thrown: I8, saving: I16
) -> Mask:
    """Whether to close with a grid of this score, by a last card of that, which saves so much and throws that rank."""
    turn = sight.turns[0] + 1
    row = band_of(card.their_totals, sums.theirs)
    column = band_of(card.columns, last_card if rules.knock == NEVER_KNOCK else turn)
    limit = i16(0)
    for band in range(card.their_totals.splits + 1):
        for other in range(card.columns.splits + 1):
            limit = where((row == band) & (column == other), card.limits[band][other], limit)
    score = grid + turn * card.per_turn + i16(sums.rival_face_down - 1) * card.per_face_down
    score += where(is_among(rules, sums.their_wishes, thrown), i16(card.per_feed), 0)
    sums.mine = score
    sums.limit = limit
    leads = 2 * score - saving * card.counts_saving <= sums.theirs * card.halves + 2 * limit
    return leads | (grid <= card.sure_at) | (turn >= card.patience)


@inline
def _is_ready_as_it_lies(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, thrown: I8) -> Mask:
    grid = sums.known + i16(sums.hidden) * card.own_card
    return _is_ready(rules, sight, card, sums, grid, i16(card.own_card), thrown, i16(0))


@inline
def _closing_line(rules: Rulebook, ready: Mask, line: I16) -> I16:
    """Going out comes first when ready, and last when not. Where one can knock, it is no more than allowed."""
    return where(ready, i16(_GO_OUT) if rules.knock == NEVER_KNOCK else line, _UNREADY)


@inline
def _place_or_discard(rules: Rulebook, sight: Sight, card: Settings, sums: Sums) -> I8:
    merit, swap = _best_place(rules, sight, card, sums, sight.held)
    is_spared = i16(lookup(rules.value, sight.held)) <= card.spare_up_to
    line = where(follows_lines(sight, card) & ~is_spared, i16(_DISCARD), 0)
    if rules.flip != NEVER_FLIP:
        ready = _is_ready_as_it_lies(rules, sight, card, sums, sight.held)
        line = where(sums.on_last & (ready | (rules.flip == MUST_FLIP)), _closing_line(rules, ready, line), line)
    saving = card.flip_saving - feeding_cost(rules, sight, card, sums, sight.held)
    discards = may_discard(rules, sight) & (line * _PER_LINE + saving >= merit)
    sums.line = where(discards, line, sums.line)
    return where(discards, DISCARD, swap)


@kernel
def _best_place(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8) -> tuple[I16, I8]:
    """The merit of the best swap for a card, and its action."""
    places = local(Places)
    judge_places(rules, sight, card, sums, rank, places)
    may_go_out = sums.on_last & (rules.places_face_up != 0)
    if any_lane(may_go_out):
        ready = _is_ready_by_swap(rules, sight, card, sums, rank, places)
        for slot in range(rules.slots):
            line = places.line[slot]
            places.line[slot] = where(may_go_out & face_down(sight, 0, slot), _closing_line(rules, ready, line), line)

    best = i16(NEVER)
    best_liking = i16(NEVER)
    best_line = i16(_UNREADY)
    matches = no_lanes()
    swap = i8(SLOT)
    for slot in range(rules.slots):
        merit = places.line[slot] * _PER_LINE + places.saving[slot]
        liking = places.liking[slot]
        better = ((merit > best) | ((merit == best) & (liking > best_liking))) & may_replace(rules, sight, slot)
        best = where(better, merit, best)
        best_liking = where(better, liking, best_liking)
        best_line = where(better, places.line[slot], best_line)
        matches = (better & places.matches[slot]) | (~better & matches)
        swap = where(better, SLOT + slot, swap)
    sums.line = best_line
    sums.saving = best - best_line * _PER_LINE
    sums.matches = matches
    return best, swap


@inline
def _is_ready_by_swap(rules: Rulebook, sight: Sight, card: Settings, sums: Sums, rank: I8, places: Places) -> Mask:
    """Whether to close by putting a card in place of one's last face-down card."""
    gain = i16(0)
    saving = i16(0)
    last_card = i16(lookup(rules.value, rank))
    thrown = i8(NONE)
    for slot in range(rules.slots):
        is_last = face_down(sight, 0, slot)
        gain = where(is_last, places.gains.slot[slot], gain)
        saving = where(is_last, places.saving[slot], saving)
        last_card = where(is_last & places.matches[slot], WITH_A_MATCH, last_card)
        thrown = where(is_last, sight.cards[0][slot], thrown)
    return _is_ready(rules, sight, card, sums, sums.known - gain, last_card, thrown, saving)


@kernel
def _card_to_flip(rules: Rulebook, sight: Sight) -> I8:
    grid = sight.cards[0]
    best = i16(NEVER)
    action = i8(SLOT)
    for slot in range(rules.slots):
        interest = where(grid[slot] == HIDDEN, i16(_PER_LINE), 0)
        for step in range(1, rules.rows):
            interest += i16(lookup(rules.value, grid[mate_of(rules, slot, step)]))
        better = face_down(sight, 0, slot) & (interest > best)
        action = where(better, SLOT + slot, action)
        best = where(better, interest, best)
    return action
