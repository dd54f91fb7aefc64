"""The folk advice of published guides, as a card. It is a model made from them, and is not fitted to people."""

import math

from golfsim.agents.card.formula import UNKNOWN_COUNTS, Formula, formula_keys
from golfsim.engine.features.estimate import deck_mean
from golfsim.rules.model import Rules

FORGETS = 0.1  # the chance in each turn of forgetting a face-down card


def folk_numbers(rules: Rules, players: int) -> Formula:
    """With a usual pack and six cards, an unknown card counts 6, a low one is up to 3, and a low score is under 10."""
    unknown = math.ceil(deck_mean(rules, players))
    low_score = unknown * rules.slots // 4
    advice = {
        **dict.fromkeys((*UNKNOWN_COUNTS, "own_card", "unknown_card", "peeked_card"), unknown),
        "take_up_to": unknown // 2,
        "take_saving": 1,
        "feeding": max(unknown // 3, 0),
        "share": 1.0,
        # It goes out when it seems to be lowest, and knocks when it is confident of that.
        "offset": 0 if rules.knock == "never" else -abs(low_score) - 1,
        "sure_at": low_score,
        "patience": 2 * rules.slots,
    }
    return Formula.model_validate({key: advice[key] for key in formula_keys(rules) if key in advice})
