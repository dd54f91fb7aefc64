"""The learned agent's policy. Both depths are one function, as most of their code is the same and is compiled once."""

from golfsim.agents.learned import one_ply, policy_only
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.valuing import Valuing
from golfsim.agents.learned.workspace import guess_shown_cards, opens_at_once, survey
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import at, local, overlay


def decide(rules_address: int, sight_address: int, params_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    params = at(LearnedParams, params_address, 0)
    worth = overlay(ActionValues, sight.scratch)
    valuing = local(Valuing)
    if opens_at_once(rules, sight, params, worth):
        return
    survey(rules, sight, params, valuing.work)
    guess_shown_cards(rules, sight, valuing.work.features, worth)
    if params.ply:
        sight.action = one_ply.choose(rules, sight, params, valuing, worth)
    else:
        sight.action = policy_only.choose(rules, sight, params, valuing.work, worth)
