"""The one way to value a position's moves: by a count on the hole's last turn, and otherwise by playouts."""

from collections.abc import Sequence

import numpy as np

from golfsim.search.last_turn import count_last_turn, is_last_turn
from golfsim.search.race import Budget, Evaluator, Playouts, race
from golfsim.search.values import Evaluation
from golfsim.search.worlds import SampledWorlds


def evaluate(worlds: SampledWorlds, evaluator: Evaluator, budget: Budget, actions: Sequence[int] = ()) -> Evaluation:
    """Values some moves of a position: by default, all that are legal."""
    actions = actions or np.flatnonzero(worlds.view.legal[0]).tolist()
    if is_last_turn(worlds.view):
        return count_last_turn(worlds, actions, evaluator.aim, evaluator.equity, budget.playouts)
    playouts = Playouts(worlds, evaluator)
    return Evaluation(race(playouts, actions, budget), playouts.played, evaluator.plan)
