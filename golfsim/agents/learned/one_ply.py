"""The default depth: it chooses by the network's value of the position that each move leads to."""

from golfsim.agents.learned import shortlist
from golfsim.agents.learned.afterstate import describe_grid
from golfsim.agents.learned.draws import weigh_draws
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.network import begin
from golfsim.agents.learned.valuing import Valuing, value_afterstate, value_shortlist
from golfsim.agents.learned.workspace import (
    best_action,
    group_like_moves,
    still_to_value,
    try_move,
)
from golfsim.engine.jit import kernel
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, any_lane, i8, maximum, where
from golfsim.engine.state import DRAW, NONE, PLACE, SLOT, TAKE


@kernel
def choose(rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, worth: ActionValues) -> I8:
    work = valuing.work
    plain_move = i8(NONE)
    if work.screens and sight.phase == DRAW:
        plain_move = shortlist.plain_source(rules, sight, params, work, valuing.shortlist, worth.card)
    elif work.screens and sight.phase == PLACE:
        plain_move = shortlist.list_places(rules, sight, params, work, valuing.shortlist)
    in_doubt = sight.asked & (plain_move == NONE)

    describe_grid(params, work.features.hand[0], work.terms)
    begin(params.network, work.terms, in_doubt, valuing.accumulator)
    if work.screens and sight.phase == PLACE:
        value_shortlist(rules, sight, params, valuing, in_doubt)
        return where(in_doubt, valuing.best_listed, plain_move)
    group_like_moves(rules, sight, params, work)
    for action in range(SLOT + rules.slots):
        lanes = still_to_value(sight, work, worth, action)
        if action > TAKE and any_lane(lanes):
            try_move(rules, sight, params, work, sight.phase, action)
            value = value_afterstate(rules, sight, params, valuing, lanes)
            worth.action[action] = maximum(worth.action[action], value)
    if sight.phase == DRAW:
        weigh_draws(rules, sight, params, valuing, in_doubt, worth)
    return where(in_doubt, best_action(rules, sight, worth), plain_move)
