"""How the learned agent chooses: by the value of the position that each move leads to.

A draw from the stock is worth the mean, over the cards that it could give, of the best place for each.
"""

from golfsim.agents.learned.afterstate import (
    Afterstate,
    Card,
    describe_change,
    describe_grid,
    describe_move,
    describe_table,
    make,
)
from golfsim.agents.learned.inputs import CLOSED, LAID, LAST_LAP
from golfsim.agents.learned.network import Accumulator, Terms, begin, finish
from golfsim.agents.learned.reading import (
    GIFT_STEPS,
    LearnedParams,
    Outlook,
    Reading,
    drawn_card,
    look_ahead,
    outs_of,
    read_table,
)
from golfsim.engine.jit import kernel
from golfsim.engine.legality import find_legal
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I16,
    Mask,
    Struct,
    any_lane,
    at,
    f32,
    i8,
    i16,
    local,
    maximum,
    overlay,
    sized,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, NONE, PLACE, SLOT, STOCK, TAKE
from golfsim.rules.cards import REMOVED
from golfsim.rules.limits import MAX_SLOTS

ILLEGAL = -1e30
_PATIENCE = 30  # turns, after which waiting costs it more and more, as two careful players could wait for ever
_HOPELESS = 0.5  # units short of the best place so far
_DRAWS_TO_HOPE_IN = 1.5
_LAID_LOW = 0.8  # units under the unseen mean, roughly
_RAREST = 0.05
_STAYING_POWER = 0.5  # roughly, the share of its strokes that a card just turned up will cost in the end


class _Thought(Struct):
    reading: Reading
    outlook: Outlook
    held: Card
    after: Afterstate
    terms: Terms
    accumulator: Accumulator
    surroundings: list[I16] = sized(MAX_SLOTS)
    distinct: list[Mask] = sized(MAX_SLOTS)
    bonus: list[F32] = sized(MAX_SLOTS)  # the most that a swap there has been worth beyond its strokes


def decide(rules_address: int, sight_address: int, params_address: int) -> None:
    rules, sight, params = (
        at(Rulebook, rules_address, 0),
        at(Sight, sight_address, 0),
        at(LearnedParams, params_address, 0),
    )
    thought, worth = local(_Thought), overlay(ActionValues, sight.notes)
    reading, outlook = thought.reading, thought.outlook
    find_legal(rules, sight)
    read_table(rules, sight, params, reading)
    look_ahead(rules, sight, reading, i8(NONE), outlook)
    describe_table(rules, sight, params, reading, outlook, thought.terms)
    describe_grid(params, reading.hand[0], thought.terms)
    begin(params.network, thought.terms, sight.asked, thought.accumulator)
    if sight.phase == PLACE:
        look_ahead(rules, sight, reading, drawn_card(sight), outlook)
    thought.held.rank, thought.held.outs = sight.held, outs_of(rules, reading, sight.held)

    for action in range(SLOT + rules.slots):
        lanes = sight.asked & sight.legal[action]
        worth.action[action] = ILLEGAL
        if action > TAKE and any_lane(lanes):
            make(rules, sight, reading, outlook, sight.phase, thought.held, i8(action), thought.after)
            worth.action[action] = _value(rules, sight, params, thought, lanes)
    if sight.phase == DRAW:
        _weigh_draws(rules, sight, params, thought, worth)
    else:
        for rank in range(rules.ranks):
            thrown = f32(reading.gift[rank + 1]) * (-1 / (GIFT_STEPS * (rules.players - 1)))
            worth.card[rank] = thrown if sight.phase == PLACE else f32(-_STAYING_POWER * rules.value[rank])

    best, choice = f32(ILLEGAL), i8(NONE)
    for action in range(SLOT + rules.slots):
        # The second test keeps the move legal even if strange weights overflow.
        better = sight.legal[action] & ((worth.action[action] > best) | (choice == NONE))
        best, choice = where(better, worth.action[action], best), where(better, action, choice)
    sight.action = choice


@kernel
def _value(rules: Rulebook, sight: Sight, params: LearnedParams, thought: _Thought, lanes: Mask) -> F32:
    """The expected margin of the afterstate just made."""
    after, terms = thought.after, thought.terms
    describe_move(rules, params, thought.reading, thought.outlook, after, terms)
    describe_change(params, thought.reading.hand[0], after.hand, terms)
    value = after.lead + finish(params.network, thought.accumulator, terms, after.stage, lanes) * params.unit
    waiting = lanes & (sight.turns[0] > _PATIENCE) & (after.stage != CLOSED) & (after.stage != LAST_LAP)
    if any_lane(waiting):
        value -= f32(where(waiting, sight.turns[0] - _PATIENCE, 0)) * f32(after.face_down + 1) * (params.unit / 16)
    return where(lanes, value, ILLEGAL)


@kernel
def _weigh_draws(rules: Rulebook, sight: Sight, params: LearnedParams, thought: _Thought, worth: ActionValues) -> None:
    reading, held = thought.reading, thought.held
    _find_distinct_slots(rules, params, thought)
    held.rank, held.outs = sight.top, outs_of(rules, reading, sight.top)
    worth.action[TAKE] = _best_place(rules, sight, params, thought, sight.asked, True)
    total, count, tilt = f32(0), f32(0), _stock_tilt(rules, sight, params, reading)
    mean = reading.draw_points / maximum(reading.draw_count, 1)
    for rank in range(rules.ranks):
        held.rank, held.outs, worth.card[rank] = rank, reading.draws[rank], 0
        lanes = sight.asked & (held.outs != 0)
        if any_lane(lanes):
            look_ahead(rules, sight, reading, held.rank, thought.outlook)
            worth.card[rank] = where(lanes, _best_place(rules, sight, params, thought, lanes, False), 0)
            copies = f32(held.outs) * maximum(1 + tilt * (rules.value[rank] - mean), _RAREST)
            total, count = total + worth.card[rank] * copies, count + copies
    stock = worth.action[STOCK] = total / maximum(count, _RAREST)

    best, luck = maximum(stock, worth.action[TAKE]), f32(0)
    for rank in range(rules.ranks):
        luck += (best - maximum(stock, worth.card[rank])) * f32(reading.draws[rank])
    worth.top = where(reading.one_pool, luck / (reading.draw_count + 1), 0)


@kernel
def _stock_tilt(rules: Rulebook, sight: Sight, params: LearnedParams, reading: Reading) -> F32:
    """Opponents lay low cards face down, so each stroke makes a rank this much likelier to be in the stock."""
    laid = i8(0)
    for player in range(1, 1 if rules.endless else rules.players):
        for slot in range(rules.slots):
            laid += i8(reading.hand[player].mark[slot] == LAID)
    return where(reading.one_pool, f32(laid) / f32(maximum(sight.stock_size, 1)) * (_LAID_LOW / params.unit), 0)


@kernel
def _best_place(
    rules: Rulebook, sight: Sight, params: LearnedParams, thought: _Thought, lanes: Mask, taken: bool
) -> F32:
    """The value of the held card's best use.

    The top discard is tried in every slot first. That shows roughly what a swap in each is worth
    beyond the strokes, so the network need not be asked about a drawn card's hopeless slots.
    """
    after, best = thought.after, f32(ILLEGAL)
    if rules.put_back or not taken:
        make(rules, sight, thought.reading, thought.outlook, PLACE, thought.held, i8(DISCARD), after)
        best = _value(rules, sight, params, thought, lanes)
    for slot in range(rules.slots):
        trying = lanes & thought.distinct[slot]
        if not any_lane(trying):
            continue
        make(rules, sight, thought.reading, thought.outlook, PLACE, thought.held, i8(SLOT + slot), after)
        plain = after.lead + after.hope * _DRAWS_TO_HOPE_IN
        if taken:
            thought.bonus[slot] = ILLEGAL
        else:
            trying &= plain + thought.bonus[slot] > best - _HOPELESS * params.unit
        if any_lane(trying):
            value = _value(rules, sight, params, thought, trying)
            best, thought.bonus[slot] = maximum(best, value), maximum(thought.bonus[slot], value - plain)
    return best


@kernel
def _find_distinct_slots(rules: Rulebook, params: LearnedParams, thought: _Thought) -> None:
    """Of slots with the same mark and the same marks linked to them, one stands for all."""
    hand, surroundings = thought.reading.hand[0], thought.surroundings
    for slot in range(rules.slots):
        surroundings[slot] = 0
    for link in range(params.links):
        for end in range(2):
            mark = i16(hand.mark[params.link[link][1 - end]]) + 11
            surroundings[params.link[link][end]] += mark * mark * mark * mark + mark
    for slot in range(rules.slots):
        distinct = hand.card[slot] != REMOVED
        for earlier in range(slot):
            distinct &= (hand.mark[earlier] != hand.mark[slot]) | (surroundings[earlier] != surroundings[slot])
        thought.distinct[slot] = distinct
