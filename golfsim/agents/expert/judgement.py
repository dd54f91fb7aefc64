"""How the expert chooses. Every move gets a merit, and the highest wins.

A swap's merit is what it takes off the grid now, plus the chance of a match that it opens, plus
the worth of turning a card up, less what the card that it throws would give the next player. A
move that closes the hole also gains or loses by how the scores stand.
"""

from golfsim.agents.expert.params import ExpertParams
from golfsim.agents.expert.reading import Reading, closing_worth, in_units, read_table, share
from golfsim.engine.features.gains import Gains, find_gains, wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, may_discard, may_knock, may_open, may_replace, may_skip_flip
from golfsim.engine.rulebook import KNOCK_AFTER, KNOCK_INSTEAD, MUST_FLIP, NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    I8,
    I16,
    Mask,
    Struct,
    at,
    f32,
    i8,
    i16,
    local,
    lookup,
    maximum,
    minimum,
    no_lanes,
    overlay,
    pick,
    sized,
    u8,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FLIP, KNOCK, KNOCKING, NONE, OPEN, PASS, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_SLOTS

_NEVER, _LEAST = -24_000, -(2**15)
_NEXT_PLAYER = 1
_HOPE_SHIFT = 3  # a hope's weight is small, so it is kept this many bits finer
_MOST_COUNTED = 30


class _Plan(Struct):
    """The merits, as far as they do not depend on the card in hand."""

    reading: Reading
    give_up: list[I16] = sized(MAX_SLOTS)  # each slot's card
    closes: list[Mask] = sized(MAX_SLOTS)  # whether a swap there would go out
    closing_mean: I16  # the mean of the unseen cards, if the one in that slot is unknown
    discard: I16
    tempo: I16  # the worth of one more card face up
    hope: I16  # for each unseen card that would complete a line, and each stroke that it would save
    spite: I16  # for each stroke that the next player would gain
    more_of: list[I8] = sized(MAX_SLOTS)  # unseen cards of each slot's rank
    value: list[I8] = sized(MAX_SLOTS)  # what each slot's card would shed in a match
    their_wish: list[I8] = sized(MAX_SLOTS)  # ranks that would complete a line for the next player


def decide(rules_address: int, sight_address: int, params_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    params = at(ExpertParams, params_address, 0)
    if sight.phase == OPEN:
        for place in range(rules.slots - 1, -1, -1):
            slot = params.opening_order[place]
            sight.action = where(may_open(rules, sight, slot), SLOT + slot, sight.action)
        return
    plan = overlay(_Plan, sight.scratch)
    reading = plan.reading
    if not sight.follows_draw:
        read_table(rules, sight, params, reading)
    if sight.phase == KNOCKING:
        worth = closing_worth(rules, params, reading, i16(0))
        sight.action = where(may_knock(rules, sight) & (worth > 0), KNOCK, i8(PASS))
    elif sight.phase == FLIP:
        unready = _would_close(sight, reading) & (closing_worth(rules, params, reading, i16(0)) <= 0)
        sight.action = where(may_skip_flip(rules, sight) & unready, PASS, _card_to_flip(rules, sight, params))
    else:
        if not sight.follows_draw:
            _make_plan(rules, sight, params, reading, plan)
        merit, swap = _best_swap(rules, sight, params, reading, plan, sight.top if sight.phase == DRAW else sight.held)
        if sight.phase == DRAW:
            if params.weighs_every_draw:
                stock = _exact_draw(rules, sight, params, reading, plan)
            else:
                stock = _average_draw(rules, sight, params, reading, plan)
            stock += in_units(params, params.take_bias)
            sight.action = where(merit > stock, TAKE, i8(STOCK))
            if rules.flip_turn:
                is_best = _flipping(rules, sight, params, reading, plan) > maximum(merit, stock)
                sight.action = where(is_best, _card_to_flip(rules, sight, params), sight.action)
            if rules.knock == KNOCK_INSTEAD:
                ready = closing_worth(rules, params, reading, i16(0)) > maximum(merit, stock)
                sight.action = where(may_knock(rules, sight) & ready, KNOCK, sight.action)
        else:
            discard = plan.discard - _gift(rules, reading, plan, sight.held)
            sight.action = where(may_discard(rules, sight) & (discard >= merit), DISCARD, swap)


@inline
def _would_close(sight: Sight, reading: Reading) -> Mask:
    """Whether turning up one more card would close the hole."""
    return (reading.face_down == 1) & (sight.closer == NONE)


@inline
def _going_out(rules: Rulebook, params: ExpertParams, reading: Reading, gain: I16) -> I16:
    """Where we could knock after any move, going out adds nothing, and takes that choice away."""
    worth = closing_worth(rules, params, reading, gain)
    return minimum(worth, 0) if rules.knock == KNOCK_AFTER else worth


@inline
def _flipping(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, plan: _Plan) -> I16:
    """The merit of turning a card up as the whole turn."""
    return where(_would_close(sight, reading), _going_out(rules, params, reading, i16(0)), plan.tempo)


@kernel
def _make_plan(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, plan: _Plan) -> None:
    grid = sight.cards[0]
    theirs = sight.cards[_NEXT_PLAYER]
    future = i16(reading.future)
    plan.hope = future * i16(reading.per_card * (params.pair_hope * (params.unit << _HOPE_SHIFT)))
    plan.spite = where(sight.closer != _NEXT_PLAYER, i16(in_units(params, params.spite)), 0)
    for slot in range(rules.slots):
        plan.more_of[slot] = _unseen_of(reading, grid[slot])
        plan.value[slot] = where(grid[slot] == HIDDEN, reading.mean_strokes, lookup(rules.cancels, grid[slot]))
        plan.their_wish[slot] = NONE
        if params.geometry.lines[slot]:
            wish = wanted_rank(params.geometry.line[slot][0], theirs)
            plan.their_wish[slot] = where(wish == theirs[slot], NONE, wish)

    on_last = _would_close(sight, reading)
    tempo = share(reading.theirs - reading.mine, params.hurry) + in_units(params, params.tempo) + reading.overdue
    tempo = plan.tempo = where((sight.closer == NONE) & ~on_last & reading.has_time, tempo, 0)
    unknown = reading.mean + future * in_units(params, params.curiosity)
    closes_unknown = no_lanes()
    for slot in range(rules.slots):
        card = grid[slot]
        turns_up = face_down(sight, 0, slot) & (rules.places_face_up != 0)
        merit = where(card == HIDDEN, unknown, 0) + where(turns_up, tempo, 0) - _gift(rules, reading, plan, card)
        plan.give_up[slot] = merit - _hope(rules, sight, params, plan, slot, card, plan.value[slot], plan.more_of[slot])
        plan.closes[slot] = turns_up & on_last
        closes_unknown |= turns_up & (card == HIDDEN)
        if rules.remove_matches or rules.locked:
            plan.give_up[slot] = where(may_replace(rules, sight, slot), plan.give_up[slot], _NEVER)

    plan.closing_mean = where(closes_unknown & on_last, reading.mean, 0)
    plan.discard = i16(0)
    if rules.flip != NEVER_FLIP:
        going_out = _going_out(rules, params, reading, i16(0))
        plan.discard = where(on_last, going_out if rules.flip == MUST_FLIP else maximum(going_out, 0), tempo)


@inline
def _unseen_of(reading: Reading, card: I8) -> I8:
    return i8(minimum(pick(reading.unseen, card), _MOST_COUNTED))


@inline
def _hope(
    rules: Rulebook, sight: Sight, params: ExpertParams, plan: _Plan, slot: int, card: I8, value: I8, more: I8
) -> I16:
    """The worth of the matches that would be one card away, with this card in this slot."""
    grid = sight.cards[0]
    hope = i16(0)
    for index in range(params.geometry.lines[slot]):
        line = params.geometry.line[slot][index]
        wanted = wanted_rank(line, grid)
        lacking = i8(line.others)
        saving = value - int(params.worth_pairing)
        for place in range(line.others):
            lacking -= i8(grid[line.other[place]] == card)
            saving += plan.value[line.other[place]]
        outs = where(lacking == 1, more, 0) + where((wanted >= 0) & (wanted != card), plan.more_of[line.other[0]], 0)
        if rules.locked:  # a match can then be made only where a card is still face down
            is_open = no_lanes()
            for place in range(line.others):
                is_open |= face_down(sight, 0, line.other[place])
            outs = where(is_open | ((card == grid[slot]) & face_down(sight, 0, slot)), outs, 0)
        hope += i16(u8(outs)) * i16(u8(maximum(saving, 0)))
    return (hope * plan.hope) >> _HOPE_SHIFT


@inline
def _gift(rules: Rulebook, reading: Reading, plan: _Plan, card: I8) -> I16:
    """The cost of throwing a card that the next player would like: a low one, or one that matches."""
    wished = no_lanes()
    for slot in range(rules.slots):
        wished |= plan.their_wish[slot] == card
    value = lookup(rules.value, card)
    gain = reading.mean_strokes + where(wished, value, -value)
    return i16(u8(where(card >= 0, maximum(gain, 0), 0))) * plan.spite


@kernel
def _best_swap(
    rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, plan: _Plan, card: I8
) -> tuple[I16, I8]:
    grid = sight.cards[0]
    gains = local(Gains)
    find_gains(rules, params.geometry, grid, card, gains)
    going_out = _going_out(rules, params, reading, _closing_gain(rules, params, plan, gains))
    value = lookup(rules.cancels, card)
    just_drawn = (sight.held == card) & ~sight.taken & (not rules.endless)
    more = _unseen_of(reading, card) - i8(just_drawn)
    best = i16(_LEAST)
    swap = i8(SLOT)
    for slot in range(rules.slots):
        merit = plan.give_up[slot] + gains.slot[slot] * params.unit + where(plan.closes[slot], going_out, 0)
        merit += _hope(rules, sight, params, plan, slot, card, value, more)
        if rules.remove_matches or rules.locked:
            merit = where(may_replace(rules, sight, slot), maximum(merit, _LEAST + 1), _LEAST)
        swap = where(merit > best, SLOT + slot, swap)
        best = maximum(merit, best)
    return best, swap


@inline
def _closing_gain(rules: Rulebook, params: ExpertParams, plan: _Plan, gains: Gains) -> I16:
    """The gain in the one slot where a swap would go out."""
    gain = i16(0)
    for slot in range(rules.slots):
        gain |= where(plan.closes[slot], gains.slot[slot], 0)
    return gain * params.unit + plan.closing_mean


@kernel
def _exact_draw(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, plan: _Plan) -> I16:
    """The mean merit of a card from the stock, with each rank put to its best use."""
    total = f32(0)
    for rank in range(rules.ranks):
        merit, _ = _best_swap(rules, sight, params, reading, plan, i8(rank))
        discard = plan.discard - _gift(rules, reading, plan, i8(rank))
        total += f32(maximum(merit, discard)) * f32(reading.unseen[rank])
    return i16(total * reading.per_card)


@kernel
def _average_draw(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, plan: _Plan) -> I16:
    """The mean merit of a card from the stock, used to replace the worst, to go out, to match, or not at all."""
    grid = sight.cards[0]
    gains = local(Gains)
    find_gains(rules, params.geometry, grid, i8(HIDDEN), gains)
    staying = closing = i16(_NEVER)
    matches = i16(0)
    for slot in range(rules.slots):
        merit = plan.give_up[slot] + gains.slot[slot] * params.unit
        staying = maximum(staying, where(plan.closes[slot], _NEVER, merit))
        closing = where(plan.closes[slot], merit, closing)
        for index in range(params.geometry.lines[slot]):
            line = params.geometry.line[slot][index]
            wanted = wanted_rank(line, grid)
            outs = where((wanted >= 0) & (wanted != grid[slot]), plan.more_of[line.other[0]], 0)
            if rules.locked:
                outs = where(may_replace(rules, sight, slot), outs, 0)
            matches += i16(u8(outs)) * i16(u8(maximum(plan.value[line.other[0]] + plan.value[slot], 0)))
    closing += _going_out(rules, params, reading, _closing_gain(rules, params, plan, gains))

    over_discarding = i16(0)
    for rank in range(rules.ranks):
        value = rules.value[rank]
        merit = maximum(staying - value * params.unit, closing - in_units(params, value * (1 + params.stakes)))
        over_discarding += (maximum(merit - plan.discard, 0) >> _HOPE_SHIFT) * i16(reading.unseen[rank])
    total = f32(over_discarding) * (1 << _HOPE_SHIFT) + f32(matches) * (0.7 * params.unit)
    return plan.discard + i16(total * reading.per_card)


@inline
def _card_to_flip(rules: Rulebook, sight: Sight, params: ExpertParams) -> I8:
    """An unknown card before a known one, and the one in line with the highest card first."""
    grid = sight.cards[0]
    best = i8(-128)
    action = i8(SLOT)
    for slot in range(rules.slots):
        interest = i8(0)
        if params.geometry.lines[slot]:
            interest = lookup(rules.cancels, wanted_rank(params.geometry.line[slot][0], grid))
        interest = where(grid[slot] == HIDDEN, interest, -100)
        better = face_down(sight, 0, slot) & (interest > best)
        action = where(better, SLOT + slot, action)
        best = where(better, interest, best)
    return action
