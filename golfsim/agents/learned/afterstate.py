"""The position just after a move, before any card that it turns has been seen, and its inputs to the network."""

from golfsim.agents.learned import inputs
from golfsim.agents.learned.features import GAIN_STEPS, Features, Hand, LearnedParams, Outlook, expected_strokes
from golfsim.agents.learned.network import Terms
from golfsim.agents.learned.numbers import Numbers
from golfsim.engine import effects
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import count_face_down, face_down, turns_up
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import column_rank
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    U8,
    Mask,
    Struct,
    any_lane,
    f32,
    i8,
    i16,
    lookup,
    maximum,
    minimum,
    no_lanes,
    overlay,
    pick,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FACE_UP, NONE, OPEN, PLACE, SLOT, STOCK
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_SLOTS


class Card(Struct):
    """The card in hand."""

    rank: I8
    outs: U8


class Afterstate(Struct):
    hand: Hand
    top: I8  # HIDDEN if the card thrown is not known yet
    stage: I8
    reveals: Mask  # whether the move shows the mover a card that is new to them
    face_down: I8
    mine: F32  # expected strokes
    match_potential: F32
    lead: F32  # the expected margin if the hole ended now, with no penalty. The network learns the rest


@kernel
def make(
    rules: Rulebook,
    sight: Sight,
    features: Features,
    outlook: Outlook,
    phase: int,
    held: Card,
    action: I8,
    after: Afterstate,
) -> None:
    """Works out what follows any action but a take. A draw is followed by a card that is not seen yet."""
    before = features.hand[0]
    hand = after.hand
    hidden_cards = i8(0)
    shows = turns_up(rules, phase)
    after.top = held.rank if phase == PLACE else sight.top
    after.reveals = no_lanes()
    for slot in range(rules.slots):
        card = before.card[slot]
        mark = before.mark[slot]
        outs = before.outs[slot]
        here = action == SLOT + slot
        down = face_down(sight, 0, slot)
        after.reveals |= here & (card == HIDDEN)
        if shows:
            down &= ~here
        if phase == PLACE:
            after.top = where(here, card, after.top)
            card = where(here, held.rank, card)
            outs = where(here, held.outs, outs)
        unknown = i8(inputs.TURNING if shows else inputs.PEEKING)
        mark = where(here, where(card == HIDDEN, unknown, where(down, card + inputs.KNOWN, card)), mark)
        hand.card[slot] = card
        hand.mark[slot] = mark
        hand.outs[slot] = outs
        hand.status[slot] = where(down, 0, i8(FACE_UP))
        hidden_cards += i8(down)
    if rules.remove_matches and phase == PLACE:
        for column in range(rules.columns):
            rank = column_rank(rules, hand.mark, column)
            after.top = where((rank >= 0) & (rank < inputs.KNOWN), rank, after.top)
    after.face_down = hidden_cards
    after.stage = _stage(rules, sight, phase, action, hidden_cards)
    expected, after.match_potential = expected_strokes(rules, hand, outlook)
    if rules.peek_cost:
        expected += f32(sight.fees[0] + where((action >= SLOT) & (phase == DRAW), i16(rules.peek_cost), 0))
    after.mine = expected
    after.lead = outlook.theirs - expected


@inline
def throw_instead(rules: Rulebook, sight: Sight, held: Card, after: Afterstate) -> None:
    """Turns the afterstate of a draw into that of the discard, which leaves the same grid."""
    after.top = held.rank
    after.stage = _stage(rules, sight, PLACE, i8(DISCARD), after.face_down)


@inline
def _stage(rules: Rulebook, sight: Sight, phase: int, action: I8, hidden_cards: I8) -> I8:
    stage = i8(inputs.PLAYED)
    if phase == OPEN or phase == DRAW:
        stage = i8(inputs.TO_DRAW)
    elif effects.offers_knock(rules, phase):
        stage = i8(inputs.TO_KNOCK)
    stage = where(effects.offers_flip(rules, action), inputs.TO_FLIP, stage)
    closes = effects.closes(rules, sight, action, hidden_cards)
    last_lap = inputs.TO_DRAW if phase == DRAW else inputs.LAST_LAP
    stage = where(sight.closer != NONE, last_lap, where(closes, inputs.CLOSED, stage))
    return where(action == STOCK, inputs.DRAWING, stage)


@inline
def _unordered(first: I8, second: I8) -> I16:
    high = i16(maximum(first, second))
    return ((high * (high + 1)) >> 1) + i16(minimum(first, second))


@inline
def _pair(params: LearnedParams, hand: Hand, link: int) -> I16:
    return _unordered(hand.mark[params.link[link][0]], hand.mark[params.link[link][1]])


@inline
def _add(terms: Terms, first: int, token: I16) -> None:
    terms.add[terms.added] = token + first
    terms.added += 1


@inline
def scaled_score(params: LearnedParams, strokes: F32) -> F32:
    return (strokes - params.par) * (1 / params.grid_sd)


@kernel
def describe_table(
    rules: Rulebook, sight: Sight, params: LearnedParams, features: Features, outlook: Outlook, terms: Terms
) -> None:
    """The inputs that no move of this turn changes. `outlook` is that with no card drawn."""
    terms.added, terms.changed = 0, 0
    terms.first_number = params.first_table_number
    terms.last_number = params.last_table_number
    for link in range(params.links):
        _add(terms, inputs.THEIR_PAIR, _pair(params, features.hand[1], link))
    fewest = i8(MAX_SLOTS)
    hidden_cards = i8(0)
    secrets = i8(0)
    best = outlook.expected[1]
    closers = f32(0)
    for player in range(1, rules.players):
        count = count_face_down(rules, sight, player)
        expected = outlook.expected[player]
        fewest = minimum(fewest, count)
        hidden_cards = hidden_cards + count
        best = minimum(best, expected)
        closers = where(sight.closer == player, scaled_score(params, expected), closers)
        for slot in range(rules.slots):
            mark = features.hand[player].mark[slot]
            secrets += i8((mark == inputs.SECRET) | (mark == inputs.LAID))
    _add(terms, inputs.PLAYERS, i16(rules.players))
    _add(terms, inputs.CLOSER, i16(sight.closer + 1))
    _add(terms, inputs.THEIR_FACE_DOWN, i16(count_face_down(rules, sight, 1)))
    _add(terms, inputs.FEWEST_FACE_DOWN, i16(fewest))
    _add(terms, inputs.THEIR_TURNS, minimum(sight.turns[1], inputs.TURNS_COUNTED - 1))
    _add(terms, inputs.THEIR_TAKE, i16(sight.last_take[1] + 1))
    _add(terms, inputs.THEIR_DISCARD, i16(sight.last_discard[1] + 1))

    deck_mean = rules.points / rules.cards
    per_sd = 1 / params.card_sd
    table = overlay(Numbers, terms.number).table
    table.their_score = scaled_score(params, outlook.expected[1])
    table.best_score = scaled_score(params, best)
    table.closers_score = closers
    table.their_draw_gain = features.prospects * per_sd
    table.mean_draw = (features.draw_points * outlook.per_draw - deck_mean) * (4 * per_sd)
    table.mean_unknown = (outlook.mean - deck_mean) * (4 * per_sd)
    table.face_down = f32(hidden_cards) * (2 / (rules.slots * (rules.players - 1)))
    table.secrets = f32(secrets) * (0.5 / (rules.players - 1))
    table.stock_size = f32(sight.stock_size) * (1 / rules.cards)
    for rank in range(params.last_table_number - inputs.SURPLUS):
        surplus = f32(features.draws[rank]) * outlook.per_draw - rules.count[rank] / rules.cards
        terms.number[inputs.SURPLUS + rank] = surplus * rules.ranks
    next_face_down = count_face_down(rules, sight, 1)
    theirs = overlay(Numbers, terms.number).their_counts
    theirs.face_down = f32(next_face_down) * 0.25
    theirs.fewest_face_down = f32(fewest) * 0.25
    theirs.anyone_on_last_card = f32(fewest == 1)
    theirs.anyone_has_closed = f32(sight.closer != NONE)
    theirs.turns = f32(minimum(sight.turns[1], inputs.TURNS_COUNTED)) * 0.125


@kernel
def describe_grid(params: LearnedParams, hand: Hand, terms: Terms) -> None:
    """Adds the mover's own cards."""
    for link in range(params.links):
        _add(terms, inputs.MY_PAIR, _pair(params, hand, link))


@kernel
def describe_change(params: LearnedParams, before: Hand, after: Hand, terms: Terms) -> None:
    """Adds what turns one description of the mover's cards into another. Each lane's changes come first in its list."""
    count = i8(0)
    for link in range(params.links):
        changed = no_lanes()
        for end in range(2):
            changed |= before.mark[params.link[link][end]] != after.mark[params.link[link][end]]
        if not any_lane(changed):
            continue
        if any_lane(changed & (count == terms.changed)):
            terms.old[terms.changed] = terms.new[terms.changed] = 0
            terms.changed += 1
        old = _pair(params, before, link) + inputs.MY_PAIR
        new = _pair(params, after, link) + inputs.MY_PAIR
        for index in range(terms.changed):
            is_next = changed & (count == index)
            terms.old[index] = where(is_next, old, terms.old[index])
            terms.new[index] = where(is_next, new, terms.new[index])
        count += i8(changed)


@kernel
def discard_gain_of(features: Features, top: I8) -> I16:
    return where(top < 0, features.mean_discard_gain, pick(features.discard_gain, top))


@inline
def stage_token(stage: I8) -> I16:
    return i16(where(stage == inputs.DRAWING, inputs.TO_DRAW, stage)) + inputs.STAGE


@kernel
def describe_move(
    rules: Rulebook, params: LearnedParams, features: Features, outlook: Outlook, after: Afterstate, terms: Terms
) -> None:
    """The other inputs that depend on the move. The stage is the first token."""
    terms.added, terms.changed = 0, 0
    terms.first_number = params.first_move_number
    terms.last_number = inputs.MY_COUNTS
    unknown = i8(0)
    for slot in range(rules.slots):
        unknown += i8(after.hand.mark[slot] == inputs.UNKNOWN)
    _add(terms, 0, stage_token(after.stage))
    _add(terms, inputs.MY_FACE_DOWN, _unordered(after.face_down, unknown))
    _add(terms, inputs.TOP, i16(maximum(after.top, HIDDEN) + 1))
    _add(terms, inputs.DRAWN, i16(outlook.drawn + 1))
    per_sd = 1 / params.card_sd
    scores = overlay(Numbers, terms.number).scores
    scores.mine = scaled_score(params, after.mine)
    scores.lead = after.lead * (1 / params.grid_sd)
    scores.match_potential = after.match_potential * per_sd
    scores.their_match_potential = outlook.their_match_potential * per_sd
    scores.discard_gain = f32(discard_gain_of(features, after.top)) * (per_sd / GAIN_STEPS)


@kernel
def describe_counts(rules: Rulebook, params: LearnedParams, after: Afterstate, terms: Terms) -> None:
    """What the policy head reads in place of the move's tokens."""
    hand = after.hand
    unknown = i8(0)
    matched = i8(0)
    blank = i8(0)
    for slot in range(rules.slots):
        unknown += i8(hand.mark[slot] == inputs.UNKNOWN)
        matched += i8(hand.working.matched[slot])
    for link in range(params.links):
        first = hand.mark[params.link[link][0]]
        second = hand.mark[params.link[link][1]]
        blank += i8((first == inputs.UNKNOWN) & (second == inputs.UNKNOWN))
    counts = overlay(Numbers, terms.number).my_counts
    counts.face_down = f32(after.face_down) * 0.5
    counts.is_on_last_card = f32(after.face_down == 1)
    counts.has_closed = f32(after.stage == inputs.CLOSED)
    counts.unknown = f32(unknown) * 0.5
    counts.matched = f32(matched) * 0.5
    counts.blank_links = f32(blank) * (rules.slots / (2 * params.links))
    over_the_mean = f32(lookup(rules.value, after.top)) - rules.points / rules.cards
    counts.top_card = where(after.top >= 0, over_the_mean, 0) * (1 / params.card_sd)
