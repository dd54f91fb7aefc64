"""Inputs that name no rank: what the next draws may bring, what secret cards may be, and the odds of a close.

They are rough sums, which the network corrects. Being in strokes and chances, they mean the same under any rules.
"""

from golfsim.agents.learned import inputs
from golfsim.agents.learned.afterstate import Afterstate, discard_gain_of, scaled_score
from golfsim.agents.learned.features import GAIN_STEPS, REACH_STEPS, Features, Hand, LearnedParams, Outlook
from golfsim.agents.learned.network import Terms
from golfsim.agents.learned.numbers import Numbers
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import is_locked
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    Struct,
    f32,
    i8,
    i16,
    local,
    lookup,
    maximum,
    minimum,
    overlay,
    pick,
    sized,
    where,
)
from golfsim.engine.state import NONE, WORST_CARD
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS

_KEPT_LOW = 0.25  # card sds under the mean, for each turn that a player has kept a secret card
_TURNS_OF_EVIDENCE = 3


class Prospects(Struct):
    """What one draw could do for a grid."""

    unknown: I8  # cards
    worst: I8  # the rank of its worst known card that is in no match, if any
    worst_strokes: I8
    second_strokes: I8
    replaceable: F32  # the strokes of the card that a low one would replace
    pairing: list[I8] = sized(MAX_SLOTS)
    matching: list[I8] = sized(MAX_RANKS)  # the most that a card of each rank would save by a match
    doubles: I8  # cards that wait for the same rank as another does
    gain: list[F32] = sized(MAX_RANKS)
    mean_gain: F32


class Rivals(Struct):
    """The opponents, as they stand once this turn's card is drawn."""

    chance: list[F32] = sized(MAX_RANKS)  # of drawing each rank
    their_gain: list[F32] = sized(MAX_RANKS)  # the next player's
    their_matching: list[I8] = sized(MAX_RANKS)
    their_doubles: I8
    their_worst: I8
    their_worst_strokes: I8
    # How far under the mean their play says that their secret cards are.
    opponent_evidence: list[F32] = sized(MAX_PLAYERS)
    strokes: list[F32] = sized(MAX_PLAYERS)  # expected, with that taken off
    final: list[F32] = sized(MAX_PLAYERS)  # after one more turn, if they have one
    unknown: list[I8] = sized(MAX_PLAYERS)
    highest: F32
    # Whoever has closed, or else is nearest to it.
    closers: F32
    closers_unknown: I8


@inline
def _matching(rules: Rulebook, hand: Hand, prospects: Prospects, card: I8) -> I8:
    matching = i8(0)
    for slot in range(rules.slots):
        matching = maximum(matching, where(hand.card[slot] == card, prospects.pairing[slot], 0))
    return matching


@inline
def _gain(rules: Rulebook, hand: Hand, prospects: Prospects, card: I8) -> F32:
    matching = _matching(rules, hand, prospects, card)
    return maximum(f32(matching), prospects.replaceable - f32(lookup(rules.value, card)))


@kernel
def _find_prospects(
    rules: Rulebook, params: LearnedParams, hand: Hand, outlook: Outlook, rivals: Rivals, prospects: Prospects
) -> None:
    """For a hand whose `expected_strokes` has just been found."""
    unknown = i8(0)
    doubles = i8(0)
    worst = i8(NONE)
    highest = second = i8(params.lowest)
    for slot in range(rules.slots):
        card = hand.card[slot]
        is_loose = (card >= 0) & ~hand.working.matched[slot]
        if rules.locked:
            is_loose &= ~is_locked(rules, hand.status, slot)
        strokes = where(is_loose, lookup(rules.value, card), params.lowest)
        worst = where(strokes > highest, card, worst)
        second = maximum(second, minimum(highest, strokes))
        highest = maximum(highest, strokes)
        unknown += i8(card == HIDDEN)
        prospects.pairing[slot] = i8(minimum(hand.pairing[slot], 127))
        doubles += i8(prospects.pairing[slot] > 0)
    prospects.unknown, prospects.worst = unknown, worst
    prospects.worst_strokes = highest
    prospects.second_strokes = second
    prospects.replaceable = where(unknown > 0, maximum(f32(highest), outlook.mean), f32(highest))
    total = f32(0)
    for rank in range(rules.ranks):
        matching = prospects.matching[rank] = _matching(rules, hand, prospects, i8(rank))
        doubles -= i8(matching > 0)
        gain = prospects.gain[rank] = maximum(f32(matching), prospects.replaceable - rules.value[rank])
        total += gain * rivals.chance[rank]
    prospects.mean_gain, prospects.doubles = total, doubles


@kernel
def read_secrets(rules: Rulebook, sight: Sight, params: LearnedParams, features: Features, rivals: Rivals) -> None:
    """A player's secret cards are likely to be no worse than the best that they have thrown."""
    mean = features.hidden_points / maximum(features.hidden_count, 1)
    for player in range(1, rules.players):
        rivals.opponent_evidence[player] = 0
        if not rules.has_secrets:
            continue
        secrets = i8(0)
        cards = f32(0)
        points = f32(0)
        for slot in range(rules.slots):
            mark = features.hand[player].mark[slot]
            secrets += i8((mark == inputs.SECRET) | (mark == inputs.LAID))
        ceiling = maximum(WORST_CARD - sight.best_thrown[player], params.lowest)
        for rank in range(rules.ranks):
            count = f32(where(ceiling >= rules.value[rank], sight.unseen[rank], 0))
            cards += count
            points += count * rules.value[rank]
        by_throws = where(cards > 0, mean - points / maximum(cards, 1), 0)
        by_waiting = f32(minimum(sight.turns[player], _TURNS_OF_EVIDENCE)) * (_KEPT_LOW * params.card_sd)
        rivals.opponent_evidence[player] = f32(secrets) * maximum(by_throws, by_waiting)


@kernel
def weigh_rivals(
    rules: Rulebook, sight: Sight, params: LearnedParams, features: Features, outlook: Outlook, rivals: Rivals
) -> None:
    """After `read_secrets`, and after each `look_ahead`."""
    prospects = local(Prospects)
    for rank in range(rules.ranks):
        rivals.chance[rank] = (f32(features.draws[rank]) - f32(outlook.spent == rank)) * outlook.per_draw
        rivals.their_gain[rank] = f32(features.their_gain[rank]) * (1 / GAIN_STEPS)
    for player in range(1, rules.players):
        _find_prospects(rules, params, features.hand[player], outlook, rivals, prospects)
        strokes = rivals.strokes[player] = outlook.expected[player] - rivals.opponent_evidence[player]
        final = rivals.final[player] = strokes - where(sight.closer == player, 0, prospects.mean_gain)
        rivals.unknown[player] = prospects.unknown
        if player == 1:
            for rank in range(rules.ranks):
                rivals.their_matching[rank] = prospects.matching[rank]
            rivals.their_doubles = prospects.doubles
            rivals.their_worst = prospects.worst
            rivals.their_worst_strokes = prospects.worst_strokes
            rivals.highest = final
            rivals.closers = final
            rivals.closers_unknown = prospects.unknown
        closes = (sight.closer == player) | ((sight.closer == NONE) & (final < rivals.closers))
        rivals.closers = where(closes, final, rivals.closers)
        rivals.closers_unknown = where(closes, prospects.unknown, rivals.closers_unknown)
        rivals.highest = maximum(rivals.highest, final)


@inline
def _scaled_card(rules: Rulebook, params: LearnedParams, strokes: I8) -> F32:
    return (f32(strokes) - rules.points / rules.cards) * (1 / params.card_sd)


@inline
def _passed_up(rules: Rulebook, params: LearnedParams, best: I8) -> F32:
    """How good a card that was. A poor one says no more than none."""
    return maximum(1 - _scaled_card(rules, params, WORST_CARD - best), 0)


@kernel
def describe_rivals(rules: Rulebook, sight: Sight, params: LearnedParams, rivals: Rivals, terms: Terms) -> None:
    opponent_evidence = f32(0)
    for player in range(1, rules.players):
        opponent_evidence += rivals.opponent_evidence[player]
    numbers = overlay(Numbers, terms.number).rivals
    numbers.their_worst_card = _scaled_card(rules, params, rivals.their_worst_strokes)
    numbers.their_unknown = f32(rivals.unknown[1]) * 0.25
    numbers.closers_score = scaled_score(params, rivals.closers)
    numbers.closers_unknown = f32(rivals.closers_unknown) * 0.25
    numbers.their_doubles = f32(rivals.their_doubles)
    evidence = overlay(Numbers, terms.number).opponent_evidence
    evidence.theirs = rivals.opponent_evidence[1] * (1 / params.card_sd)
    evidence.everyones = opponent_evidence * (1 / (params.card_sd * (rules.players - 1)))
    evidence.best_thrown = _passed_up(rules, params, sight.best_thrown[1]) * rules.has_secrets
    evidence.best_declined = _passed_up(rules, params, sight.best_declined[1]) * rules.has_secrets


@kernel
def describe_odds(
    rules: Rulebook,
    params: LearnedParams,
    features: Features,
    outlook: Outlook,
    rivals: Rivals,
    after: Afterstate,
    prospects: Prospects,
    terms: Terms,
) -> None:
    """The inputs that follow from the mover's grid alone. It also leaves the mover's `prospects`."""
    hand = after.hand
    per_sd = 1 / params.card_sd
    _find_prospects(rules, params, hand, outlook, rivals, prospects)
    contested = f32(0)
    for rank in range(rules.ranks):
        contested += minimum(prospects.gain[rank], rivals.their_gain[rank]) * rivals.chance[rank]
    burden = discard_gain_of(features, prospects.worst)
    from_them = _gain(rules, hand, prospects, rivals.their_worst)
    odds = overlay(Numbers, terms.number).odds
    odds.draw_gain = prospects.mean_gain * (2 * per_sd)
    odds.worst_card = _scaled_card(rules, params, prospects.worst_strokes)
    odds.second_worst_card = _scaled_card(rules, params, prospects.second_strokes)
    odds.gain_from_their_worst = where(rivals.their_worst >= 0, from_them, 0) * per_sd
    odds.worst_cards_discard_gain = f32(burden) * (per_sd / GAIN_STEPS)
    odds.contested_gain = contested * (2 * per_sd)
    _describe_clashes(rules, params, rivals, prospects, terms)


@kernel
def describe_risks(
    rules: Rulebook,
    sight: Sight,
    params: LearnedParams,
    features: Features,
    rivals: Rivals,
    after: Afterstate,
    prospects: Prospects,
    terms: Terms,
) -> None:
    """After `describe_odds`, the inputs that also depend on the top discard, and on what comes next."""
    per_sd = 1 / params.card_sd
    from_top = _gain(rules, after.hand, prospects, after.top)
    thrown = pick(rivals.their_matching, after.top)
    finishes = pick(features.fills_unknown, after.top)
    numbers = overlay(Numbers, terms.number)
    numbers.odds.gain_from_top = where(after.top >= 0, from_top, prospects.mean_gain) * per_sd
    numbers.clashes.their_saving_from_top = f32(thrown) * (per_sd / 2)
    numbers.clashes.top_fills_their_unknown = f32(finishes & (thrown > 0))
    if rules.has_stakes:
        _describe_stakes(rules, sight, params, features, rivals, after, prospects, terms)


@inline
def _describe_clashes(
    rules: Rulebook, params: LearnedParams, rivals: Rivals, prospects: Prospects, terms: Terms
) -> None:
    shared = i8(0)
    mine = theirs = strokes = i16(0)
    for rank in range(rules.ranks):
        both = (prospects.matching[rank] > 0) & (rivals.their_matching[rank] > 0)
        shared += i8(both)
        mine += i16(where(both, prospects.matching[rank], 0))
        theirs += i16(where(both, rivals.their_matching[rank], 0))
        strokes += i16(where(both, i8(rules.value[rank]), 0))
    per_sd = 1 / params.card_sd
    clashes = overlay(Numbers, terms.number).clashes
    clashes.ranks = f32(shared) * 0.5
    clashes.my_saving = f32(mine) * (per_sd / 4)
    clashes.their_saving = f32(theirs) * (per_sd / 4)
    clashes.strokes = f32(strokes) * (per_sd / 2)
    clashes.my_doubles = f32(prospects.doubles)


@inline
def _slope(params: LearnedParams, unknown: I8) -> F32:
    """A total with this many unknown cards is taken to be spread evenly. This is its chance for each stroke."""
    return 1 / (f32(lookup(params.reach, minimum(unknown, MAX_RANKS - 1))) * (2 * params.card_sd / REACH_STEPS) + 1)


@inline
def _chance_above(excess: F32, slope: F32) -> F32:
    return minimum(maximum(excess * slope + 0.5, 0), 1)


@inline
def _cost_of_being_beaten(rules: Rulebook, strokes: F32, highest: F32) -> F32:
    raised = (
        maximum(strokes, 0) * (rules.doubles + rules.closer_scores_zero)
        + maximum(highest - strokes, 0) * rules.takes_worst
    )
    return raised + (rules.penalty - rules.closer_bonus)


@kernel
def _describe_stakes(
    rules: Rulebook,
    sight: Sight,
    params: LearnedParams,
    features: Features,
    rivals: Rivals,
    after: Afterstate,
    prospects: Prospects,
    terms: Terms,
) -> None:
    """The risk of being beaten if the mover closes now, and the chance of beating a rival who closes next."""
    tie = rules.penalty_on_tie - 0.5
    unknown = prospects.unknown
    behind = after.mine - rivals.strokes[1] + tie
    ahead = rivals.closers - after.mine + tie
    slope = _slope(params, unknown + rivals.unknown[1])
    closers_slope = _slope(params, unknown + rivals.closers_unknown)
    by_drawing = by_taking = _chance_above(behind, slope)
    catch = _chance_above(ahead, closers_slope)
    if rules.last_lap:
        surer = _slope(params, maximum(unknown + rivals.unknown[1] - 1, 0))
        by_drawing = f32(0)
        for rank in range(rules.ranks):
            beaten = _chance_above(behind + rivals.their_gain[rank], where(features.fills_unknown[rank], surer, slope))
            by_drawing += beaten * rivals.chance[rank]
        from_top = f32(pick(features.their_gain, after.top)) * (1 / GAIN_STEPS)
        beaten = _chance_above(behind + from_top, where(pick(features.fills_unknown, after.top), surer, slope))
        by_taking = where(after.top >= 0, beaten, by_drawing)
        after_a_turn = f32(0)
        for rank in range(rules.ranks):
            after_a_turn += _chance_above(ahead + prospects.gain[rank], closers_slope) * rivals.chance[rank]
        catch = where(after.stage == inputs.LAST_LAP, catch, after_a_turn)
    safe = 1 - maximum(by_drawing, by_taking)
    for player in range(2, rules.players):
        theirs = rivals.final[player] if rules.last_lap else rivals.strokes[player]
        safe *= _chance_above(theirs - after.mine - tie, _slope(params, unknown + rivals.unknown[player] + 1))
    risk = where(sight.closer == NONE, 1 - safe, 0)
    my_cost = _cost_of_being_beaten(rules, after.mine, rivals.highest)
    their_cost = _cost_of_being_beaten(rules, rivals.closers, maximum(rivals.highest, after.mine))
    stakes = overlay(Numbers, terms.number).stakes
    stakes.risk = risk
    stakes.expected_penalty = risk * my_cost * (1 / params.card_sd)
    stakes.risk_from_discard = by_taking - by_drawing
    stakes.catch = catch
    stakes.their_expected_penalty = catch * their_cost * (1 / (params.card_sd * (rules.players - 1)))
