"""`learned` as an agent: finding its weights, and packing them for its kernels."""

import numpy as np

from golfsim.agents.base import CompiledAgent
from golfsim.agents.learned import inputs, one_ply, policy_only
from golfsim.agents.learned.coverage import UNDERSTOOD, beyond_cover
from golfsim.agents.learned.features import REACH_STEPS, LearnedParams
from golfsim.agents.learned.game_aim import pack_game_aim
from golfsim.agents.learned.network import pack
from golfsim.agents.learned.policy_head import pack_policy_head
from golfsim.agents.learned.rule_features import at_table, links_of, rank_sd
from golfsim.agents.learned.weights import (
    SHIPPED,
    SHIPPED_V1,
    Tensors,
    Weights,
    layer_widths,
    shipped_weights,
    training_command,
)
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.sight import CONTEXT, OTHERS
from golfsim.engine.simd import Memory
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_RANKS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.understood import check_understood
from golfsim.rules.wording import title

V1_HOLES = 40_000  # a few seconds' worth
_DEFAULT_HOLES = (320_000, 120_000)  # the same, by ply
_HOLES_TO_LEARN_DRAWS = 10_000
_HOPELESS, _HOPELESS_IN_FORMAT_1 = 0.7, 0.5  # in units of a card's spread


class Learned(CompiledAgent):
    """Makes the move whose afterstate has the highest expected margin, as a network values it."""

    folder = SHIPPED

    def __init__(
        self, weights: Weights | None = None, ply: int = 1, thorough: bool = False, aim: str = "margin"
    ) -> None:
        """With no weights, it uses those shipped for the rules at hand.

        At `ply` 0 the policy head chooses. If `thorough`, it tries every card of every draw. With `aim` "game" it
        minds the totals, though its `values` stay margins.
        """
        self.weights = weights
        self.ply = ply
        self.thorough = thorough
        self.aim = aim
        self.default_holes = _DEFAULT_HOLES[ply]

    def compile(self, rules: Rules, players: int) -> Policy:
        check_understood(rules, UNDERSTOOD, self.name or "learned")
        weights = self.weights or shipped_weights(rules, players, self.folder)
        game = f"{title(rules)}, at {players} players"
        advice = f"Train some, then give that file as the agent:\n  {training_command(rules, players)}"
        if not weights:
            reason = f": it has {beyond_cover(rules)}" if self.folder == SHIPPED else ""
            raise GolfError(f"{self.name} has no weights for {game}{reason}. {advice}")
        if not weights.suit(rules, players):
            raise GolfError(f"{self.name} has weights for {weights.trained_for}, and none for {game}. {advice}")
        if "traits" not in weights.tensors and (self.ply == 0 or self.aim == "game"):
            lack = "ply=0" if self.ply == 0 else "aim=game"
            raise GolfError(f"{self.name} has format 1 weights, which lack {lack}. Give them to golfsim train --start.")
        network = PackedNetwork(weights.tensors, rules, players, aims_at_game=self.aim == "game")
        if self.ply == 0:
            return network.policy_only
        return network.one_ply(self.thorough or network.reads_ranks or not _values_draws_well(weights))


def _values_draws_well(weights: Weights) -> bool:
    """That output is learnt last, and poorly by one network for every table."""
    is_brief = isinstance(holes := weights.recipe.get("holes"), int) and holes < _HOLES_TO_LEARN_DRAWS
    return not (is_brief or weights.house_rules)


class LearnedV1(Learned):
    """Frozen, so that figures measured against it can always be compared."""

    folder = SHIPPED_V1

    def __init__(self) -> None:
        super().__init__()
        self.default_holes = V1_HOLES


class LearnedV2(Learned):
    """Frozen at the tables of suite v2. It shares the weights of `learned` for as long as those stay the same."""

    def __init__(self) -> None:
        super().__init__(aim="game")


class PackedNetwork:
    """Weights made ready for one table, and the policies that play with them."""

    def __init__(self, tensors: Tensors, rules: Rules, players: int, aims_at_game: bool = False) -> None:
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
        params["links"], params["link"][: len(links)] = len(links), links
        describe_geometry(rules, params["geometry"])
        params["in_couples"] = 2 * len(links) <= rules.slots
        self.reads_ranks = "tokens" in tensors  # in a first layer of format 1, which values draws poorly
        params["last_table_number"] = inputs.SURPLUS + len(rules.ranks) * self.reads_ranks
        if "traits" in tensors:
            first = inputs.STAKES if rules.has_stakes else inputs.ODDS
            pack_policy_head(tensors, first, params["policy_head"])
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

    @property
    def policy_only(self) -> Policy:
        return Policy(policy_only.decide, self._memory, OTHERS | CONTEXT, cost=self._cost_at_ply_0, has_values=True)

    def one_ply(self, thorough: bool) -> Policy:
        memory = Memory(LearnedParams)
        memory.bytes[:] = self._memory.bytes
        memory.array["thorough"] = thorough
        cost = self._cost / (1 if thorough else 2.5)
        return Policy(one_ply.decide, memory, OTHERS | CONTEXT, cost=cost, has_values=True, holds=self._rows)
