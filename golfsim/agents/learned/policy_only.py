"""`ply=0`: the policy head chooses, with one look at each action."""

from golfsim.agents.learned.afterstate import describe_counts
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.inputs import CLOSED, PLAYED
from golfsim.agents.learned.policy_head import Context, judge_move, read_position
from golfsim.agents.learned.workspace import (
    Workspace,
    conclude,
    describe,
    group_like_moves,
    guess_cards,
    opens_at_once,
    still_to_value,
    survey,
    try_move,
    worth_of,
)
from golfsim.engine.jit import kernel
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import any_lane, at, i8, local, overlay, where
from golfsim.engine.state import DISCARD, DRAW, KNOCK, PASS, SLOT, STOCK, TAKE

STILL_MOVES = (STOCK, KNOCK, PASS)  # they leave the cards as they are, so the position's own numbers serve for them
_ORDER = (*STILL_MOVES, TAKE, DISCARD)


def decide(rules_address: int, sight_address: int, params_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    params = at(LearnedParams, params_address, 0)
    worth = overlay(ActionValues, sight.scratch)
    work, context = local(Workspace), local(Context)
    after, numbers = work.after, work.terms.number
    if opens_at_once(rules, sight, params, worth):
        return
    survey(rules, sight, params, work)
    group_like_moves(rules, sight, params, work)
    describe_action(rules, sight, params, work, STOCK)
    read_position(params.policy_head, sight.phase, numbers, context)
    for index in range(SLOT + rules.slots):
        action = _ORDER[index] if index < SLOT else index
        lanes = still_to_value(sight, work, worth, action)
        if not any_lane(lanes):
            continue
        if index >= len(STILL_MOVES):
            describe_action(rules, sight, params, work, action)
        kind = action if action < SLOT else SLOT + sight.phase
        stage = i8(CLOSED) if action == KNOCK else i8(PLAYED) if action == PASS else after.stage
        value = worth_of(sight, params, work, stage, judge_move(params.policy_head, context, kind, numbers))
        worth.action[action] = where(lanes, value, worth.action[action])
        if action == STOCK:
            guess_cards(rules, work, worth)
    conclude(rules, sight, work.features, worth)


@kernel
def describe_action(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, action: int) -> None:
    """Leaves in `terms` all that either network reads of an action, but for its pairs."""
    try_move(rules, sight, params, work, DRAW if action == STOCK else sight.phase, action)
    describe(rules, sight, params, work)
    describe_counts(rules, params, work.after, work.terms)
