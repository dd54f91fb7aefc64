"""The one way to value a position's moves: by a count on the hole's last turn, and otherwise by playouts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from golfsim.search.last_turn import count_last_turn, is_last_turn
from golfsim.search.race import Budget, Evaluator, Playouts, race
from golfsim.search.values import MoveValue
from golfsim.search.worlds import SampledWorlds


@dataclass(frozen=True)
class Evaluation:
    moves: list[MoveValue]  # best first
    playouts: int  # 0 on the last turn, where nobody plays on

    def of(self, action: int) -> MoveValue:
        return next(move for move in self.moves if move.action == action)

    def best_unless_close(self, usual: int, doubt: float) -> int:
        """The best action, unless `usual` is within that many standard errors of it."""
        is_close = any(move.action == usual and move.gap <= doubt * move.gap_se for move in self.moves)
        return usual if is_close else self.moves[0].action


def evaluate(worlds: SampledWorlds, evaluator: Evaluator, budget: Budget, actions: Sequence[int] = ()) -> Evaluation:
    """Values some moves of a position: by default, all that are legal."""
    actions = actions or np.flatnonzero(worlds.view.legal[0]).tolist()
    if is_last_turn(worlds.view):
        return Evaluation(count_last_turn(worlds, actions, evaluator.aim, evaluator.equity, budget.playouts), 0)
    playouts = Playouts(worlds, evaluator)
    return Evaluation(race(playouts, actions, budget), playouts.played)
