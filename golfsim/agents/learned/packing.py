"""Weights made ready for one table, as the settings of the kernels that play with them."""

import numpy as np

from golfsim.agents.learned import inputs
from golfsim.agents.learned.decision import decide
from golfsim.agents.learned.features import REACH_STEPS, LearnedParams
from golfsim.agents.learned.game_aim import pack_game_aim
from golfsim.agents.learned.network import pack
from golfsim.agents.learned.numbers import numbers_in_use
from golfsim.agents.learned.policy_head import pack_policy_head
from golfsim.agents.learned.rule_features import at_table, links_of, rank_sd
from golfsim.agents.learned.warmup import compile_the_policy
from golfsim.agents.learned.weights import Tensors, layer_widths
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.sight import CONTEXT, OTHERS
from golfsim.engine.simd import Memory
from golfsim.rules.limits import MAX_RANKS, MIN_PLAYERS
from golfsim.rules.model import Rules

_HOPELESS, _HOPELESS_IN_FORMAT_1 = 0.7, 0.5  # in units of a card's spread
_SWAPS_LEFT_OUT = (3, 2)  # of a shortlist, by ply, where that is safe
_FEWEST_SLOTS_TO_LEAVE_OUT = 6


class PackedNetwork:
    def __init__(self, tensors: Tensors, rules: Rules, players: int, aims_at_game: bool = False) -> None:
        compile_the_policy()
        self._rules = rules
        self._memory = Memory(LearnedParams)
        params = self._memory.array[0]
        links = links_of(rules)
        card_sd = rank_sd(rules)
        tensors = at_table(tensors, rules, players)
        self._rows = pack(tensors, params["network"])
        params["card_sd"] = card_sd
        params["grid_sd"] = card_sd * rules.slots**0.5
        params["par"] = deck_mean(rules, MIN_PLAYERS) * rules.slots / 2
        params["lowest"] = min(rules.values[rank] for rank in rules.ranks)
        params["reach"] = np.round(REACH_STEPS * np.sqrt(3 * np.arange(MAX_RANKS)))
        params["links"] = len(links)
        params["link"][: len(links)] = links
        params["in_couples"] = 2 * len(links) <= rules.slots
        describe_geometry(rules, params["geometry"])
        self.reads_ranks = "tokens" in tensors  # in a first layer of format 1, which values draws poorly
        params["last_table_number"] = inputs.SURPLUS + len(rules.ranks) * self.reads_ranks
        if "traits" in tensors:
            first = inputs.STAKES if rules.has_stakes else inputs.ODDS
            pack_policy_head(tensors, numbers_in_use(rules), params["policy_head"])
            if aims_at_game:
                pack_game_aim(rules, players, first, params["game_aim"])
            params["reads_odds"] = True
            params["hopeless"] = _HOPELESS * card_sd
            params["first_move_number"] = first
            params["first_table_number"] = inputs.RIVALS
        else:
            params["hopeless"] = _HOPELESS_IN_FORMAT_1 * card_sd
            params["first_move_number"] = inputs.SCORES
            params["first_table_number"] = inputs.TABLE
        self._cost = 100 + 1.5 * layer_widths(tensors)[0] + 20 * len(links) / rules.slots
        ending = 1 + 0.8 * rules.penalises + 0.6 * (rules.knock == "after-turn")
        self._cost_at_ply_0 = (12 + 5 * players) * ending * (0.9 + 0.2 * len(links) / rules.slots)

    def policy_only(self, screens: bool = False) -> Policy:
        return self._policy(self._settings(ply=0, thorough=False, screens=screens), self._cost_at_ply_0)

    def one_ply(self, thorough: bool, screens: bool = False) -> Policy:
        settings = self._settings(ply=1, thorough=thorough, screens=screens)
        return self._policy(settings, self._cost / (1 if thorough else 2.5))

    def _policy(self, settings: Memory, cost: float) -> Policy:
        opens_blind = bool(settings.array[0]["opens_apart"])
        return Policy(decide, settings, OTHERS | CONTEXT, opens_blind, cost, has_values=True, holds=self._rows)

    def _settings(self, ply: int, thorough: bool, screens: bool) -> Memory:
        rules = self._rules
        settings = Memory(LearnedParams)
        settings.bytes[:] = self._memory.bytes
        params = settings.array[0]
        params["ply"] = ply
        params["thorough"] = thorough
        params["screens"] = screens and _suits_screening(rules)
        # Where a column can be left blank, the networks hardly ever open two cards of one.
        has_a_spare_column = rules.opening_slots == "any" and rules.opening_cards < rules.columns
        params["opens_apart"] = params["screens"] and has_a_spare_column
        is_a_plain_race = params["in_couples"] and not (rules.has_stakes or rules.last_lap)
        may_leave_out = is_a_plain_race and rules.slots >= _FEWEST_SLOTS_TO_LEAVE_OUT
        params["most_swaps"] = rules.slots - _SWAPS_LEFT_OUT[ply] * may_leave_out
        return settings


def _suits_screening(rules: Rules) -> bool:
    """Strokes say too little of a move where lines cross, or where any turn may end in a knock with a penalty."""
    is_in_columns = all((first - second) % rules.columns == 0 for first, second in links_of(rules))
    return is_in_columns and not (rules.has_stakes and rules.knock != "never")
