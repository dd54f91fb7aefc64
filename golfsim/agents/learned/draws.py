"""What it is worth to take the top discard, and to draw from the stock.

A draw is worth the mean, over the cards that it could give, of the best place for each. The network has an output for
that mean, which is learnt from a `thorough` player, who tries the cards one by one.
"""

from golfsim.agents.learned import shortlist
from golfsim.agents.learned.afterstate import Afterstate, discard_gain_of
from golfsim.agents.learned.features import GAIN_STEPS, Features, LearnedParams
from golfsim.agents.learned.inputs import CLOSED, LAID
from golfsim.agents.learned.valuing import Valuing, value_afterstate, value_shortlist
from golfsim.agents.learned.workspace import ILLEGAL, find_like_slots, guess_cards, suppose_drawn, try_move
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import may_replace
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, Mask, any_lane, f32, i8, maximum, where
from golfsim.engine.state import DISCARD, DRAW, KNOCK, PLACE, SLOT, STOCK, TAKE

_DRAWS_TO_MATCH_IN = 1.5
_POINTLESS = 1.0  # card sds behind the likeliest slot for the discard, at which another is not tried
_LAID_LOW = 0.8  # card sds under the unseen mean, roughly
_RAREST = 0.05
_DOUBT, _DOUBT_WHEN_TENSE = 0.45, 0.55  # card sds by which an estimate of a draw may be out


@kernel
def weigh_draws(
    rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask, worth: ActionValues
) -> None:
    """After any other moves of the draw phase have been valued."""
    work = valuing.work
    find_like_slots(rules, params, work)
    worth.action[TAKE] = _best_place(rules, sight, params, valuing, lanes, True)
    if not params.thorough:
        try_move(rules, sight, params, work, DRAW, STOCK)
        # Where the draw needs no value, its cards are still told apart.
        worth.action[STOCK] = where(lanes, value_afterstate(rules, sight, params, valuing, lanes), 0)
        guess_cards(rules, work, worth)
        return
    if work.screens:
        lanes = _screen_the_draw(rules, sight, params, valuing, lanes, worth)
    _try_every_card(rules, sight, params, valuing, lanes, worth)


@kernel
def _screen_the_draw(
    rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask, worth: ActionValues
) -> Mask:
    """Estimates a draw from the values of the top discard's uses. Gives the lanes that are still in doubt."""
    work = valuing.work
    try_move(rules, sight, params, work, PLACE, DISCARD)
    throwing = value_afterstate(rules, sight, params, valuing, lanes)
    origin = maximum(worth.action[TAKE], throwing)
    shortlist.calibrate(rules, sight, params, work, valuing.taking, throwing, origin, lanes, valuing.shortlist)
    drawing = origin + shortlist.estimate_draw(rules, sight, params, work, valuing.shortlist, worth.card)
    worth.action[STOCK] = drawing
    rival = worth.action[TAKE]
    for action in range(KNOCK, SLOT + rules.slots):
        rival = maximum(rival, worth.action[action])
    doubt = where(valuing.shortlist.is_tense, f32(_DOUBT_WHEN_TENSE), _DOUBT) * params.card_sd
    return lanes & (drawing - rival < doubt) & (rival - drawing < doubt)


@kernel
def _try_every_card(
    rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask, worth: ActionValues
) -> None:
    work = valuing.work
    features, held = work.features, work.held
    total = f32(0)
    count = f32(0)
    tilt = _stock_tilt(rules, sight, params, features)
    mean = features.draw_points / maximum(features.draw_count, 1)
    for rank in range(rules.ranks):
        held.rank = rank
        held.outs = features.draws[rank]
        drawable = lanes & (held.outs != 0)
        value = f32(0)
        if any_lane(drawable):
            suppose_drawn(rules, sight, params, work, held.rank)
            if work.screens:
                shortlist.list_for_a_draw(rules, sight, params, work, drawable, valuing.shortlist)
                value = value_shortlist(rules, sight, params, valuing, drawable)
            else:
                value = _best_place(rules, sight, params, valuing, drawable, False)
            value = where(drawable, value, 0)
            copies = f32(held.outs) * maximum(1 + tilt * (rules.value[rank] - mean), _RAREST)
            total += value * copies
            count += copies
        worth.card[rank] = where(lanes, value, worth.card[rank])
    worth.action[STOCK] = where(lanes, total / maximum(count, _RAREST), worth.action[STOCK])


@kernel
def _stock_tilt(rules: Rulebook, sight: Sight, params: LearnedParams, features: Features) -> F32:
    """Opponents lay low cards face down, so each stroke makes a rank this much likelier to be in the stock."""
    laid = i8(0)
    for player in range(1, 1 if rules.endless else rules.players):
        for slot in range(rules.slots):
            laid += i8(features.hand[player].mark[slot] == LAID)
    return where(features.one_pool, f32(laid) / f32(maximum(sight.stock_size, 1)) * (_LAID_LOW / params.card_sd), 0)


@inline
def _plain_value(after: Afterstate) -> F32:
    return after.lead + after.match_potential * _DRAWS_TO_MATCH_IN


@kernel
def _best_place(
    rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask, taken: bool
) -> F32:
    """The value of the held card's best use.

    The top discard is tried in every slot first. That shows roughly what a swap in each is worth
    beyond the strokes, so the network need not be asked about a drawn card's hopeless slots.
    """
    work = valuing.work
    best = f32(ILLEGAL)
    floor = f32(ILLEGAL)
    after = work.after
    # Only in couples, as a longer line is worth more than its match potential shows.
    if taken and params.in_couples and not params.thorough:
        try_move(rules, sight, params, work, DRAW, TAKE)
        slack = _POINTLESS * params.card_sd + f32(discard_gain_of(work.features, after.top)) * (1 / GAIN_STEPS)
        floor = where(after.stage == CLOSED, floor, _plain_value(after) - slack)
    if rules.put_back or not taken:
        try_move(rules, sight, params, work, PLACE, DISCARD)
        best = value_afterstate(rules, sight, params, valuing, lanes)
    for slot in range(rules.slots):
        trying = lanes & (work.first_like[slot] == slot) & may_replace(rules, sight, slot)
        if not any_lane(trying):
            continue
        try_move(rules, sight, params, work, PLACE, SLOT + slot)
        plain = _plain_value(after)
        if taken:
            valuing.bonus[slot] = ILLEGAL
            trying &= (plain >= floor) | (after.stage == CLOSED)
        else:
            # What a close is worth beyond its strokes depends too much on the card.
            closes = (after.stage == CLOSED) & (params.reads_odds != 0)
            trying &= closes | (plain + valuing.bonus[slot] > best - params.hopeless)
        if any_lane(trying):
            value = value_afterstate(rules, sight, params, valuing, trying)
            best = maximum(best, value)
            valuing.taking[slot] = value
            valuing.bonus[slot] = maximum(valuing.bonus[slot], value - plain)
    return best
