"""What every depth of the learned agent does alike: read the table, describe a move, and choose by the values."""

from golfsim.agents.learned.afterstate import Afterstate, Card, describe_move, describe_table, make
from golfsim.agents.learned.features import (
    GAIN_STEPS,
    Features,
    LearnedParams,
    Outlook,
    drawn_card,
    look_ahead,
    read_features,
)
from golfsim.agents.learned.game_aim import Standing, for_the_game, read_standing
from golfsim.agents.learned.inputs import CLOSED, LAST_LAP
from golfsim.agents.learned.network import Terms
from golfsim.agents.learned.risk_features import (
    Prospects,
    Rivals,
    describe_odds,
    describe_risks,
    describe_rivals,
    read_secrets,
    weigh_rivals,
)
from golfsim.engine.features.gains import Gains, find_gains
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import count_face_down, face_down, find_legal, may_replace
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, I8, I16, Mask, Struct, any_lane, f32, i8, i16, local, no_lanes, pick, sized, where
from golfsim.engine.state import DRAW, FLIP, NONE, OPEN, PLACE, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_SLOTS

ILLEGAL = -1e30
PATIENCE = 30  # turns, after which waiting costs it more and more, as two careful players could wait for ever
_STAYING_POWER = 0.5  # roughly, the share of its strokes that a card just turned up will cost in the end
_GAIN_KEPT = 0.75  # roughly, the share of a drawn card's gain that later draws would not have made anyway


class Workspace(Struct):
    screens: bool  # in this decision
    features: Features
    outlook: Outlook
    rivals: Rivals
    held: Card
    after: Afterstate
    prospects: Prospects
    terms: Terms
    standing: Standing
    surroundings: list[I16] = sized(MAX_SLOTS)
    first_like: list[I8] = sized(MAX_SLOTS)  # the first slot that is like each


@kernel
def opens_at_once(rules: Rulebook, sight: Sight, params: LearnedParams, worth: ActionValues) -> bool:
    """Makes the opening move at once, if the slots on offer are all alike, or if it always opens apart."""
    has_a_rule = params.opens_apart or (params.reads_odds and params.in_couples)
    if sight.phase != OPEN or sight.wants_values or not has_a_rule:
        return False
    find_legal(rules, sight)
    choice = i8(NONE)
    for slot in range(rules.slots - 1, -1, -1):
        is_offered = sight.asked & sight.legal[SLOT + slot]
        is_linked = _is_linked_to_an_opened_card(sight, params, slot)
        if any_lane(is_offered & is_linked) and not params.opens_apart:
            return False
        choice = where(is_offered & ~is_linked, SLOT + slot, choice)
    for rank in range(rules.ranks):
        worth.card[rank] = _worth_of_turning(rules, rank)
    sight.action = choice
    return True


@inline
def _is_linked_to_an_opened_card(sight: Sight, params: LearnedParams, slot: int) -> Mask:
    is_linked = no_lanes()
    for link in range(params.links):
        for end in range(2):
            if params.link[link][end] == slot:
                is_linked |= sight.status[0][params.link[link][1 - end]] != 0
    return is_linked


@inline
def _worth_of_turning(rules: Rulebook, rank: int) -> F32:
    return f32(-_STAYING_POWER * rules.value[rank])


@kernel
def survey(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace) -> None:
    """Reads the table, and leaves in `terms` the inputs that no move changes."""
    features = work.features
    work.screens = params.screens and not sight.wants_values
    find_legal(rules, sight)
    read_features(rules, sight, params, features)
    if params.reads_odds:
        read_secrets(rules, sight, params, features, work.rivals)
    suppose_drawn(rules, sight, params, work, i8(NONE))
    describe_table(rules, sight, params, features, work.outlook, work.terms)
    if params.reads_odds:
        describe_rivals(rules, sight, params, work.rivals, work.terms)
    read_standing(rules, sight, params.game_aim, work.outlook.expected, work.terms.number, work.standing)
    if sight.phase == PLACE:
        suppose_drawn(rules, sight, params, work, drawn_card(sight))
    hold(work, sight.top if sight.phase == DRAW else sight.held)


@kernel
def find_like_slots(rules: Rulebook, params: LearnedParams, work: Workspace) -> None:
    """Slots are alike if they have the same mark, and the same marks are linked to them."""
    hand = work.features.hand[0]
    surroundings = work.surroundings
    for slot in range(rules.slots):
        surroundings[slot] = 0
    for link in range(params.links):
        for end in range(2):
            mark = i16(hand.mark[params.link[link][1 - end]]) + 11
            surroundings[params.link[link][end]] += mark * mark * mark * mark + mark
    for slot in range(rules.slots):
        first_like = i8(slot)
        for earlier in range(slot - 1, -1, -1):
            alike = (hand.mark[earlier] == hand.mark[slot]) & (surroundings[earlier] == surroundings[slot])
            first_like = where(alike, earlier, first_like)
        work.first_like[slot] = first_like


@inline
def group_like_moves(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace) -> None:
    """With more links, like slots can still differ. Format 1 weights value each, and rounding breaks their ties."""
    are_interchangeable = params.in_couples or sight.phase == OPEN or work.screens
    if params.reads_odds and are_interchangeable:
        find_like_slots(rules, params, work)
    else:
        for slot in range(rules.slots):
            work.first_like[slot] = slot


@kernel
def still_to_value(sight: Sight, work: Workspace, worth: ActionValues, action: int) -> Mask:
    """Gives an action the value of a like one before it, and leaves the other lanes in which it is legal."""
    lanes = sight.asked & sight.legal[action]
    value = f32(ILLEGAL)
    for earlier in range(action - SLOT):
        twins = lanes & (work.first_like[earlier] == work.first_like[action - SLOT]) & sight.legal[SLOT + earlier]
        if any_lane(twins):
            value = where(twins, worth.action[SLOT + earlier], value)
            lanes = lanes & ~twins
    worth.action[action] = value
    return lanes


@inline
def suppose_drawn(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, card: I8) -> None:
    look_ahead(rules, sight, work.features, card, work.outlook)
    if params.reads_odds:
        weigh_rivals(rules, sight, params, work.features, work.outlook, work.rivals)


@inline
def hold(work: Workspace, card: I8) -> None:
    work.held.rank = card
    work.held.outs = pick(work.features.draws, card)


@kernel
def try_move(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, phase: int, action: int) -> None:
    """Makes the afterstate of any action. That of a take has the card where it gains most at once."""
    actions = i8(action)
    if action == TAKE:
        phase = PLACE
        actions = SLOT + _likeliest_slot(rules, sight, params, work)
    elif action >= SLOT and phase == DRAW and rules.flip_turn:
        phase = FLIP
    make(rules, sight, work.features, work.outlook, phase, work.held, actions, work.after)


@inline
def try_placing(rules: Rulebook, sight: Sight, work: Workspace, moves: I8) -> None:
    """Makes the afterstate of each lane's own use of the card in hand."""
    make(rules, sight, work.features, work.outlook, PLACE, work.held, moves, work.after)


@kernel
def _likeliest_slot(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace) -> I8:
    grid = sight.cards[0]
    gains = local(Gains)
    best = i16(-(2**15))
    chosen = i8(0)
    find_gains(rules, params.geometry, grid, work.held.rank, gains)
    on_last = (count_face_down(rules, sight, 0) == 1) & (sight.closer == NONE)
    for slot in range(rules.slots):
        # Other things being equal, it would rather turn a card up than not, unless that closes the hole.
        tempo = where(face_down(sight, 0, slot), where(on_last, i8(0), 1), 0)
        gain = gains.slot[slot] + i16(where(grid[slot] == HIDDEN, work.outlook.whole_mean, 0) + tempo)
        better = (gain > best) & may_replace(rules, sight, slot)
        best = where(better, gain, best)
        chosen = where(better, slot, chosen)
    return chosen


@kernel
def describe(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace) -> None:
    """Leaves in `terms` the inputs of the afterstate just made, but for its pairs."""
    if params.reads_odds:
        describe_odds(rules, params, work.features, work.outlook, work.rivals, work.after, work.prospects, work.terms)
    describe_with_same_grid(rules, sight, params, work)


@kernel
def describe_with_same_grid(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace) -> None:
    """The same, where the mover's grid is that of the afterstate last described."""
    describe_move(rules, params, work.features, work.outlook, work.after, work.terms)
    if params.reads_odds:
        describe_risks(rules, sight, params, work.features, work.rivals, work.after, work.prospects, work.terms)


@inline
def worth_of(sight: Sight, params: LearnedParams, work: Workspace, stage: I8, correction: F32) -> F32:
    """Of the afterstate just described, given a network's correction to its lead."""
    value = work.after.lead + correction * params.card_sd
    if work.standing.matters:
        value = for_the_game(params.game_aim, work.standing, work.terms.number, stage, work.after.lead, value)
    return value - _impatience(sight, params, work.after, stage)


@inline
def _impatience(sight: Sight, params: LearnedParams, after: Afterstate, stage: I8) -> F32:
    """The strokes that it takes off a move which lets a long hole go on."""
    waiting = sight.asked & (sight.turns[0] > PATIENCE) & (stage != CLOSED) & (stage != LAST_LAP)
    if not any_lane(waiting):
        return f32(0)
    return f32(where(waiting, sight.turns[0] - PATIENCE, 0)) * f32(after.face_down + 1) * (params.card_sd / 16)


@kernel
def guess_cards(rules: Rulebook, work: Workspace, worth: ActionValues) -> None:
    """Roughly what each card of a draw would be worth, just after the draw was described and valued."""
    prospects = work.prospects
    for rank in range(rules.ranks):
        worth.card[rank] = worth.action[STOCK] + (prospects.gain[rank] - prospects.mean_gain) * _GAIN_KEPT


@kernel
def guess_shown_cards(rules: Rulebook, sight: Sight, features: Features, worth: ActionValues) -> None:
    """Outside the draw phase, roughly what each card would be worth that a move throws or turns."""
    for rank in range(0 if sight.phase == DRAW else rules.ranks):
        thrown = f32(features.discard_gain[rank]) * (-1 / (GAIN_STEPS * (rules.players - 1)))
        worth.card[rank] = thrown if sight.phase == PLACE else _worth_of_turning(rules, rank)


@kernel
def best_action(rules: Rulebook, sight: Sight, worth: ActionValues) -> I8:
    best = f32(ILLEGAL)
    choice = i8(NONE)
    for action in range(SLOT + rules.slots):
        # The second test keeps the move legal even if strange weights overflow.
        better = sight.legal[action] & ((worth.action[action] > best) | (choice == NONE))
        best = where(better, worth.action[action], best)
        choice = where(better, action, choice)
    return choice
