"""`learned` as an agent: finding its weights, and choosing how they play."""

import functools

from golfsim.agents.base import CompiledAgent
from golfsim.agents.learned.coverage import UNDERSTOOD, beyond_cover
from golfsim.agents.learned.packing import PackedNetwork
from golfsim.agents.learned.weights import (
    SHIPPED,
    SHIPPED_V1,
    Weights,
    shipped_weights,
    training_command,
)
from golfsim.engine.policy import Policy
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.understood import check_understood
from golfsim.rules.wording import title

V1_HOLES = 40_000  # a few seconds' worth
_DEFAULT_HOLES = (320_000, 120_000)  # the same, by ply
_HOLES_TO_LEARN_DRAWS = 10_000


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
        self.screens = weights is None and not thorough  # a file of weights must always make the same moves
        self.default_holes = _DEFAULT_HOLES[ply]

    def compile(self, rules: Rules, players: int) -> Policy:
        check_understood(rules, UNDERSTOOD, self.name or "learned")
        weights = self.weights or shipped_weights(rules, players, self.folder)
        if not weights:
            reason = f": it has {beyond_cover(rules)}" if self.folder == SHIPPED else ""
            raise GolfError(f"{self.name} has no weights for {_untrained(rules, players, reason)}")
        if not weights.suit(rules, players):
            trained = f"{self.name} has weights for {weights.trained_for}"
            raise GolfError(f"{trained}, and none for {_untrained(rules, players)}")
        if "traits" not in weights.tensors and (self.ply == 0 or self.aim == "game"):
            lack = "ply=0" if self.ply == 0 else "aim=game"
            raise GolfError(f"{self.name} has format 1 weights, which lack {lack}. Give them to golfsim train --start.")
        screens = self.screens and not weights.house_rules  # whose tables are too odd for it
        return _shared_policy(weights, rules, players, self.ply, self.thorough, self.aim, screens)


@functools.lru_cache(maxsize=16)
def _shared_policy(
    weights: Weights, rules: Rules, players: int, ply: int, thorough: bool, aim: str, screens: bool
) -> Policy:
    """Seats that play alike have one copy of the network, which then stays in the processor's cache."""
    network = PackedNetwork(weights.tensors, rules, players, aims_at_game=aim == "game")
    if ply == 0:
        return network.policy_only(screens)
    return network.one_ply(thorough or network.reads_ranks or not _values_draws_well(weights), screens)


def _untrained(rules: Rules, players: int, reason: str = "") -> str:
    """The game that there are no weights for, and what to do about it."""
    remedy = f"Train some, then give that file as the agent:\n  {training_command(rules, players)}"
    return f"{title(rules)}, at {players} players{reason}. {remedy}"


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
        self.screens = False


class LearnedV2(Learned):
    """Frozen, for suite v2. It shares the weights of `learned` for as long as those stay the same."""

    def __init__(self) -> None:
        super().__init__(aim="game")
        self.screens = False
