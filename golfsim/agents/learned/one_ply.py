"""How the learned agent chooses by default: by the network's value of the position that each move leads to.

A draw from the stock is worth the mean, over the cards that it could give, of the best place for each. The network has
an output for that mean, which is learnt from a `thorough` player, who tries the cards one by one.
"""

from golfsim.agents.learned.afterstate import (
    Afterstate,
    describe_change,
    describe_counts,
    describe_grid,
    discard_gain_of,
    stage_token,
)
from golfsim.agents.learned.features import GAIN_STEPS, Features, LearnedParams
from golfsim.agents.learned.inputs import CLOSED, LAID, PLAYED, TO_KNOCK
from golfsim.agents.learned.network import Accumulator, begin, finish
from golfsim.agents.learned.numbers import Numbers
from golfsim.agents.learned.workspace import (
    ILLEGAL,
    Workspace,
    conclude,
    describe,
    find_like_slots,
    group_like_moves,
    guess_cards,
    opens_at_once,
    still_to_value,
    suppose_drawn,
    survey,
    try_move,
    worth_of,
)
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import may_replace
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    Mask,
    Struct,
    any_lane,
    at,
    f32,
    i8,
    local,
    maximum,
    overlay,
    sized,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, PLACE, SLOT, STOCK, TAKE
from golfsim.rules.limits import MAX_SLOTS

_DRAWS_TO_MATCH_IN = 1.5
_POINTLESS = 1.0  # card sds behind the likeliest slot for the discard, at which another is not tried
_LAID_LOW = 0.8  # card sds under the unseen mean, roughly
_RAREST = 0.05
_RASH_RISK, _RASH_COST = 0.65, 1.25  # a chance of being beaten, and what that is expected to cost in card sds


class _Judging(Struct):
    work: Workspace
    accumulator: Accumulator
    bonus: list[F32] = sized(MAX_SLOTS)  # the most that a swap there has been worth beyond its strokes


def decide(rules_address: int, sight_address: int, params_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    params = at(LearnedParams, params_address, 0)
    worth = overlay(ActionValues, sight.scratch)
    judging = local(_Judging)
    work = judging.work
    if opens_at_once(rules, sight, params, worth):
        return
    survey(rules, sight, params, work)
    group_like_moves(rules, sight, params, work)
    describe_grid(params, work.features.hand[0], work.terms)
    begin(params.network, work.terms, sight.asked, judging.accumulator)
    for action in range(SLOT + rules.slots):
        lanes = still_to_value(sight, work, worth, action)
        if action > TAKE and any_lane(lanes):
            try_move(rules, sight, params, work, sight.phase, action)
            worth.action[action] = maximum(worth.action[action], _value(rules, sight, params, judging, lanes))
    if sight.phase == DRAW:
        _weigh_draws(rules, sight, params, judging, worth)
    conclude(rules, sight, work.features, worth)


@inline
def decides_on_knock(params: LearnedParams, work: Workspace) -> Mask:
    """Where a knock is offered next, with nothing new to be seen first. That is worth the better of the two answers."""
    return (work.after.stage == TO_KNOCK) & ~work.after.reveals & (params.reads_odds != 0)


@kernel
def _value(rules: Rulebook, sight: Sight, params: LearnedParams, judging: _Judging, lanes: Mask) -> F32:
    """The expected margin of the afterstate just made."""
    work = judging.work
    after, terms = work.after, work.terms
    describe(rules, sight, params, work)
    if work.standing.matters:
        describe_counts(rules, params, after, terms)
    describe_change(params, work.features.hand[0], after.hand, terms)
    knocking = lanes & decides_on_knock(params, work)
    value = _at_stage(sight, params, judging, where(knocking, PLAYED, after.stage), lanes)
    if any_lane(knocking):
        if rules.has_stakes:
            stakes = overlay(Numbers, terms.number).stakes
            knocking &= (stakes.risk < _RASH_RISK) | (stakes.expected_penalty < _RASH_COST)
        value = maximum(value, _at_stage(sight, params, judging, i8(CLOSED), knocking))
    return value


@inline
def _at_stage(sight: Sight, params: LearnedParams, judging: _Judging, stage: I8, lanes: Mask) -> F32:
    terms = judging.work.terms
    terms.add[0] = stage_token(stage)
    correction = finish(params.network, judging.accumulator, terms, stage, lanes)
    return where(lanes, worth_of(sight, params, judging.work, stage, correction), ILLEGAL)


@kernel
def _weigh_draws(rules: Rulebook, sight: Sight, params: LearnedParams, judging: _Judging, worth: ActionValues) -> None:
    work = judging.work
    find_like_slots(rules, params, work)
    worth.action[TAKE] = _best_place(rules, sight, params, judging, sight.asked, True)
    if params.thorough:
        _try_every_card(rules, sight, params, judging, worth)
    else:
        try_move(rules, sight, params, work, DRAW, STOCK)
        worth.action[STOCK] = _value(rules, sight, params, judging, sight.asked)
        guess_cards(rules, work, worth)


@kernel
def _try_every_card(
    rules: Rulebook, sight: Sight, params: LearnedParams, judging: _Judging, worth: ActionValues
) -> None:
    work = judging.work
    features, held = work.features, work.held
    total = f32(0)
    count = f32(0)
    tilt = _stock_tilt(rules, sight, params, features)
    mean = features.draw_points / maximum(features.draw_count, 1)
    for rank in range(rules.ranks):
        held.rank = rank
        held.outs = features.draws[rank]
        drawable = sight.asked & (held.outs != 0)
        value = f32(0)
        if any_lane(drawable):
            suppose_drawn(rules, sight, params, work, held.rank)
            value = where(drawable, _best_place(rules, sight, params, judging, drawable, False), 0)
            copies = f32(held.outs) * maximum(1 + tilt * (rules.value[rank] - mean), _RAREST)
            total, count = total + value * copies, count + copies
        worth.card[rank] = value
    worth.action[STOCK] = total / maximum(count, _RAREST)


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
    rules: Rulebook, sight: Sight, params: LearnedParams, judging: _Judging, lanes: Mask, taken: bool
) -> F32:
    """The value of the held card's best use.

    The top discard is tried in every slot first. That shows roughly what a swap in each is worth
    beyond the strokes, so the network need not be asked about a drawn card's hopeless slots.
    """
    work = judging.work
    best = f32(ILLEGAL)
    floor = f32(ILLEGAL)
    after = work.after
    # Only in couples, as a longer line is worth more than its match potential shows.
    if taken and params.in_couples and not params.thorough:
        try_move(rules, sight, params, work, DRAW, TAKE)
        slack = _POINTLESS * params.card_sd + f32(discard_gain_of(rules, work.features, after.top)) * (1 / GAIN_STEPS)
        floor = where(after.stage == CLOSED, floor, _plain_value(after) - slack)
    if rules.put_back or not taken:
        try_move(rules, sight, params, work, PLACE, DISCARD)
        best = _value(rules, sight, params, judging, lanes)
    for slot in range(rules.slots):
        trying = lanes & (work.first_like[slot] == slot) & may_replace(rules, sight, slot)
        if not any_lane(trying):
            continue
        try_move(rules, sight, params, work, PLACE, SLOT + slot)
        plain = _plain_value(after)
        if taken:
            judging.bonus[slot] = ILLEGAL
            trying &= (plain >= floor) | (after.stage == CLOSED)
        else:
            # What a close is worth beyond its strokes depends too much on the card.
            closes = (after.stage == CLOSED) & (params.reads_odds != 0)
            trying &= closes | (plain + judging.bonus[slot] > best - params.hopeless)
        if any_lane(trying):
            value = _value(rules, sight, params, judging, trying)
            best = maximum(best, value)
            judging.bonus[slot] = maximum(judging.bonus[slot], value - plain)
    return best
