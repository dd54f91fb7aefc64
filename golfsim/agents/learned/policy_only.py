"""`ply=0`: the policy head chooses, with one look at each action."""

from golfsim.agents.learned.afterstate import describe_counts, throw_instead
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.inputs import CLOSED, PLAYED
from golfsim.agents.learned.policy_head import Context, judge_move, read_position
from golfsim.agents.learned.shortlist import Shortlist, list_places
from golfsim.agents.learned.workspace import (
    ILLEGAL,
    Workspace,
    best_action,
    describe,
    describe_with_same_grid,
    group_like_moves,
    guess_cards,
    still_to_value,
    try_move,
    try_placing,
    worth_of,
)
from golfsim.engine.jit import kernel
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, any_lane, f32, i8, local, maximum, where
from golfsim.engine.state import DISCARD, DRAW, KNOCK, NONE, PASS, PLACE, SLOT, STOCK, TAKE

STILL_MOVES = (STOCK, KNOCK, PASS)  # they leave the cards as they are, so the position's own numbers serve for them
_ORDER = (*STILL_MOVES, TAKE, DISCARD)


@kernel
def choose(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, worth: ActionValues) -> I8:
    context = local(Context)
    numbers = work.terms.number
    describe_action(rules, sight, params, work, STOCK)
    read_position(params.policy_head, sight.phase, numbers, context)
    if work.screens and sight.phase == PLACE:
        return _best_listed(rules, sight, params, work, context)
    group_like_moves(rules, sight, params, work)
    for index in range(SLOT + rules.slots):
        action = _ORDER[index] if index < SLOT else index
        lanes = still_to_value(sight, work, worth, action)
        if not any_lane(lanes):
            continue
        if index >= len(STILL_MOVES):
            describe_action(rules, sight, params, work, action)
        kind = action if action < SLOT else SLOT + sight.phase
        stage = i8(CLOSED) if action == KNOCK else i8(PLAYED) if action == PASS else work.after.stage
        value = worth_of(sight, params, work, stage, judge_move(params.policy_head, context, kind, numbers))
        worth.action[action] = where(lanes, value, worth.action[action])
        if action == STOCK:
            guess_cards(rules, work, worth)
    return best_action(rules, sight, worth)


@kernel
def _best_listed(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, context: Context) -> I8:
    """The position must just have been described, as a draw. The list starts with the discard."""
    shortlist = local(Shortlist)
    choice = list_places(rules, sight, params, work, shortlist)
    in_doubt = choice == NONE
    best = f32(ILLEGAL)
    for place in range(shortlist.length):
        move = shortlist.move[place]
        trying = in_doubt & (move != NONE)
        if not any_lane(trying):
            continue
        if place:
            try_placing(rules, sight, work, move)
            describe(rules, sight, params, work)
        else:
            throw_instead(rules, sight, work.held, work.after)
            describe_with_same_grid(rules, sight, params, work)
        describe_counts(rules, params, work.after, work.terms)
        kind = SLOT + PLACE if place else DISCARD
        correction = judge_move(params.policy_head, context, kind, work.terms.number)
        value = where(trying, worth_of(sight, params, work, work.after.stage, correction), ILLEGAL)
        choice = where(value > best, move, choice)
        best = maximum(best, value)
    return choice


@kernel
def describe_action(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, action: int) -> None:
    """Leaves in `terms` all that either network reads of an action, but for its pairs."""
    try_move(rules, sight, params, work, DRAW if action == STOCK else sight.phase, action)
    describe(rules, sight, params, work)
    describe_counts(rules, params, work.after, work.terms)
