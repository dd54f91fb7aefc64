"""How the expert chooses. Every move gets a merit in strokes, and the highest wins.

A swap's merit is what it takes off the grid now, plus the chance of a match that it opens, plus
the worth of turning a card up, less what the card that it throws would give the next player. A
move that closes the hole also gains or loses by how the scores stand.
"""

from golfsim.agents.expert.reading import Reading, read_table, unseen_of
from golfsim.agents.expert.style import Style
from golfsim.agents.gains import Gains, find_gains, wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, may_discard, may_knock, may_open, may_skip_flip
from golfsim.engine.rulebook import KNOCK_AFTER, KNOCK_INSTEAD, MUST_FLIP, NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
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
    sized,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FLIP, KNOCK, KNOCKING, NONE, OPEN, PASS, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_SLOTS

_NEVER = -1e9
_LONGEST_LEAD = 20  # that still adds to the hurry
_NEXT_PLAYER = 1


class _Plan(Struct):
    """The parts of the merits that do not depend on the card in hand."""

    replace: list[F32] = sized(MAX_SLOTS)  # of giving up each slot's card
    closes: list[Mask] = sized(MAX_SLOTS)  # whether a swap there would go out
    discard: F32
    hope: F32  # for each unseen card that would complete a line, and each stroke that it would save
    spite: F32
    their_wish: list[I8] = sized(MAX_SLOTS)  # ranks that would complete a line for the next player


def decide(rules_address: int, sight_address: int, style_address: int) -> None:
    rules, sight, style = at(Rulebook, rules_address, 0), at(Sight, sight_address, 0), at(Style, style_address, 0)
    if sight.phase == OPEN:
        for place in range(rules.slots - 1, -1, -1):
            slot = style.opening_order[place]
            sight.action = where(may_open(rules, sight, slot), SLOT + slot, sight.action)
        return
    reading, plan = local(Reading), local(_Plan)
    read_table(rules, sight, style, reading)
    closing = _closing_worth(rules, sight, style, reading, f32(0))
    if sight.phase == KNOCKING:
        sight.action = where(may_knock(rules, sight) & (closing > 0), KNOCK, i8(PASS))
    elif sight.phase == FLIP:
        holds_back = (reading.face_down == 1) & (sight.closer == NONE) & (closing <= 0)
        sight.action = where(may_skip_flip(rules, sight) & holds_back, PASS, _card_to_flip(rules, sight, style))
    else:
        _make_plan(rules, sight, style, reading, plan)
        merit, swap = _best_swap(rules, sight, style, reading, plan, sight.top if sight.phase == DRAW else sight.held)
        if sight.phase == DRAW:
            average = _average_draw(rules, sight, style, reading, plan) + style.take_bias
            sight.action = where(merit > average, TAKE, i8(STOCK))
            if rules.knock == KNOCK_INSTEAD:
                sight.action = where(may_knock(rules, sight) & (closing > maximum(merit, average)), KNOCK, sight.action)
        else:
            discard = plan.discard - f32(_gift(rules, style, reading, plan, sight.held)) * plan.spite
            sight.action = where(may_discard(rules, sight) & (discard >= merit), DISCARD, swap)


@kernel
def _closing_worth(rules: Rulebook, sight: Sight, style: Style, reading: Reading, gain: F32) -> F32:
    """What closing now, after shedding `gain` strokes, is worth over playing on.

    Closing pays when the opponents have more left to shed than we have. Against that stands the
    penalty, whose chance falls from a half, with the scores level, as our lead grows.
    """
    mine = reading.mine - gain
    limit = reading.theirs * style.chase + reading.rival_face_down * style.slack + style.close_at
    worth = (limit + f32(sight.turns[0]) * style.impatience - mine) * style.stakes
    if rules.doubles or rules.penalty:
        beaten = minimum(maximum((mine - reading.best_rival) * (0.4 / style.spread) + 0.5, 0), 1)
        worth -= beaten * (maximum(mine, 0) if rules.doubles else f32(rules.penalty))
    return worth


@inline
def _going_out(rules: Rulebook, sight: Sight, style: Style, reading: Reading, gain: F32) -> F32:
    """Where we could knock after any move, going out adds nothing but takes that choice away."""
    worth = _closing_worth(rules, sight, style, reading, gain)
    return minimum(worth, 0) if rules.knock == KNOCK_AFTER else worth


@kernel
def _make_plan(rules: Rulebook, sight: Sight, style: Style, reading: Reading, plan: _Plan) -> None:
    grid, unclosed = sight.cards[0], sight.closer == NONE
    plan.hope = reading.per_card * reading.future * style.pair_hope
    next_moves = unclosed | (sight.closer != _NEXT_PLAYER)
    plan.spite = where(next_moves, f32(style.spite / (rules.players - 1)), 0)
    for slot in range(rules.slots):
        theirs, plan.their_wish[slot] = sight.cards[_NEXT_PLAYER], NONE
        if style.geometry.lines[slot]:
            wish = wanted_rank(style.geometry.line[slot][0], theirs)
            plan.their_wish[slot] = where(wish == theirs[slot], NONE, wish)

    on_last = unclosed & (reading.face_down == 1)
    lead = minimum(maximum(reading.theirs - reading.mine, -_LONGEST_LEAD), _LONGEST_LEAD)
    tempo = where(unclosed & ~on_last, lead * style.hurry + style.tempo, 0)
    unknown = reading.mean + reading.future * style.curiosity
    for slot in range(rules.slots):
        card = grid[slot]
        turns_up = face_down(sight, 0, slot) & (rules.places_face_up != 0)
        merit = where(card == HIDDEN, unknown, 0) + where(turns_up, tempo, 0)
        merit -= f32(_hope(rules, style, sight, slot, card, i16(unseen_of(rules, sight, card)))) * plan.hope
        plan.replace[slot] = merit - f32(_gift(rules, style, reading, plan, card)) * plan.spite
        plan.closes[slot] = turns_up & on_last
        if rules.remove_matches:
            plan.replace[slot] = where(card == REMOVED, _NEVER, plan.replace[slot])

    plan.discard = f32(0)
    if rules.flip != NEVER_FLIP:
        going_out = _going_out(rules, sight, style, reading, f32(0))
        plan.discard = where(on_last, going_out if rules.flip == MUST_FLIP else maximum(going_out, 0), tempo)


@inline
def _hope(rules: Rulebook, style: Style, sight: Sight, slot: int, card: I8, unseen: I16) -> I16:
    """The strokes riding on lines that this card leaves one short, times the cards that would fill them.

    Completing a line turns that hope into a real gain, so it then counts against.
    """
    grid, lines = sight.cards[0], i8(0)
    for index in range(style.geometry.lines[slot]):
        line = style.geometry.line[slot][index]
        lacking = i8(line.others)
        for place in range(line.others):
            lacking -= i8(grid[line.other[place]] == card)
        lines += i8(lacking == 1) - i8(lacking == 0)
    return i16(lines * maximum(lookup(rules.cancels, card), 0)) * minimum(unseen, 50)


@inline
def _gift(rules: Rulebook, style: Style, reading: Reading, plan: _Plan, card: I8) -> I8:
    """Roughly what the next player would gain by taking this card: it is low, or it makes a match."""
    wished = card != card
    for slot in range(rules.slots):
        wished |= plan.their_wish[slot] == card
    value = lookup(rules.value, card)
    gain = i8(reading.mean) + where(wished, lookup(rules.cancels, card) * 2 - value, -value)
    return where(card >= 0, maximum(gain, 0), 0)


@kernel
def _best_swap(rules: Rulebook, sight: Sight, style: Style, reading: Reading, plan: _Plan, card: I8) -> tuple[F32, I8]:
    grid, gains, unseen = sight.cards[0], local(Gains), i16(unseen_of(rules, sight, card))
    find_gains(rules, style.geometry, grid, card, gains)
    closing_gain, closes_unknown = i16(0), card != card
    for slot in range(rules.slots):
        closing_gain |= where(plan.closes[slot], gains.slot[slot], 0)
        closes_unknown |= plan.closes[slot] & (grid[slot] == HIDDEN)
    going_out = _going_out(rules, sight, style, reading, f32(closing_gain) + where(closes_unknown, reading.mean, 0))

    best, swap = f32(2 * _NEVER), i8(SLOT)
    for slot in range(rules.slots):
        merit = plan.replace[slot] + f32(gains.slot[slot]) + where(plan.closes[slot], going_out, 0)
        merit += f32(_hope(rules, style, sight, slot, card, unseen)) * plan.hope
        swap = where(merit > best, SLOT + slot, swap)
        best = maximum(best, merit)
    return best, swap


@kernel
def _average_draw(rules: Rulebook, sight: Sight, style: Style, reading: Reading, plan: _Plan) -> F32:
    """The mean merit of a card from the stock: over the worst card, to go out, to match, or thrown."""
    grid, gains = sight.cards[0], local(Gains)
    find_gains(rules, style.geometry, grid, i8(HIDDEN), gains)
    staying, closing, shed = f32(_NEVER), f32(_NEVER), f32(0)
    for slot in range(rules.slots):
        relief = f32(gains.slot[slot])
        merit = plan.replace[slot] + relief
        staying = maximum(staying, where(plan.closes[slot], _NEVER, merit))
        closing = where(plan.closes[slot], merit, closing)
        shed = where(plan.closes[slot], relief + where(grid[slot] == HIDDEN, reading.mean, 0), shed)
    closing += _going_out(rules, sight, style, reading, shed - reading.mean) + reading.mean * style.stakes

    total = f32(0)
    for rank in range(rules.ranks):
        value = rules.value[rank]
        merit = maximum(maximum(staying - value, closing - value * (1 + style.stakes)), plan.discard)
        total += merit * f32(sight.unseen[rank])
    matches = i16(0)
    for slot in range(rules.slots):
        for index in range(style.geometry.lines[slot]):
            wanted = wanted_rank(style.geometry.line[slot][index], grid)
            saving = maximum(i16(lookup(rules.cancels, where(wanted == grid[slot], NONE, wanted))), 0)
            matches += saving * i16(unseen_of(rules, sight, wanted))
    return (total + f32(matches) * 1.5) * reading.per_card


@inline
def _card_to_flip(rules: Rulebook, sight: Sight, style: Style) -> I8:
    """An unknown card before a known one, and the one in line with the highest card first."""
    grid, best, action = sight.cards[0], i8(-128), i8(SLOT)
    for slot in range(rules.slots):
        interest = i8(0)
        if style.geometry.lines[slot]:
            interest = lookup(rules.cancels, wanted_rank(style.geometry.line[slot][0], grid))
        interest = where(grid[slot] == HIDDEN, interest, -100)
        better = face_down(sight, 0, slot) & (interest > best)
        action, best = where(better, SLOT + slot, action), where(better, interest, best)
    return action
