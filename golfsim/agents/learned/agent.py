"""`learned` as an agent: finding its weights, and packing them for its kernels."""

import itertools
from pathlib import Path

import numpy as np

from golfsim.agents.base import CompiledAgent
from golfsim.agents.learned.judgement import decide
from golfsim.agents.learned.network import pack
from golfsim.agents.learned.reading import LearnedParams
from golfsim.agents.learned.weights import (
    SHIPPED,
    SHIPPED_V1,
    Tensors,
    Weights,
    layer_widths,
    shipped_weights,
    training_advice,
)
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.rulebook import columns_of, match_groups, squares_of
from golfsim.engine.sight import CONTEXT, OTHERS
from golfsim.engine.simd import Memory
from golfsim.errors import GolfError
from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.wording import title


class Learned(CompiledAgent):
    """Makes the move whose afterstate has the highest expected margin, as a network values it."""

    default_holes = 40_000
    folders: tuple[Path, ...] = (SHIPPED, SHIPPED_V1)

    def __init__(self, weights: Weights | None = None) -> None:
        """With no weights, it uses those shipped for the rules at hand."""
        self.weights = weights

    def compile(self, rules: Rules, players: int) -> Policy:
        weights = self.weights or shipped_weights(rules, players, self.folders)
        game, advice = f"{title(rules)}, at {players} players", training_advice(rules, players)
        if not weights:
            raise GolfError(f"{self.name} has no weights for {game}. {advice}")
        if not weights.suit(rules, players):
            raise GolfError(f"{self.name} has weights for {weights.trained_for}, and none for {game}. {advice}")
        return network_policy(weights.tensors, rules)


class LearnedV1(Learned):
    """Frozen, so that figures measured against it can always be compared."""

    folders = (SHIPPED_V1,)


def network_policy(tensors: Tensors, rules: Rules) -> Policy:
    memory = Memory(LearnedParams)
    params, links = memory.array[0], _links(rules)
    rows = pack(tensors, params["network"])
    params["unit"], params["grid_unit"] = stroke_unit(rules), stroke_unit(rules) * rules.slots**0.5
    params["par"] = deck_mean(rules, MIN_PLAYERS) * rules.slots / 2
    params["links"], params["link"][: len(links)] = len(links), links
    describe_geometry(rules, params["geometry"])
    effort = 100 + 1.5 * layer_widths(tensors)[0] + 20 * len(links) / rules.slots
    return Policy(decide, memory, OTHERS | CONTEXT, effort=effort, appraises=True, holds=rows)


def stroke_unit(rules: Rules) -> float:
    return max(float(np.std([rules.values[rank] for rank in rules.ranks])), 1)


def _links(rules: Rules) -> list[tuple[int, int]]:
    groups = [*columns_of(rules), *squares_of(rules), *(slots for _, slots in match_groups(rules))]
    return sorted({link for slots in groups for link in itertools.combinations(sorted(slots), 2)})
