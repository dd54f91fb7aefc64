"""The one way to value a position's moves: by counting every case where that can be done, or else by playouts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from golfsim.engine.view import View
from golfsim.search.beliefs import belief_of
from golfsim.search.exact import can_enumerate, enumerate_moves
from golfsim.search.playouts import Evaluator, Playouts
from golfsim.search.race import race
from golfsim.search.values import MoveValue

__all__ = ["ONLY_IF_EXACT", "Budget", "Evaluation", "Evaluator", "evaluate"]


@dataclass(frozen=True)
class Budget:
    """Playouts stop at the first of these limits."""

    playouts: float = math.inf
    seconds: float = math.inf  # as `Playouts.seconds` counts them
    finalists: int = 1  # how many of the best moves are played to the end of it

    def spent(self, playouts: Playouts) -> float:
        return max(playouts.played / self.playouts, playouts.seconds() / self.seconds)


ONLY_IF_EXACT = Budget(playouts=0)


@dataclass(frozen=True)
class Evaluation:
    moves: list[MoveValue]  # best first. There are none if they needed playouts, and there was no budget
    playouts: Playouts | None  # None if every case was counted

    def best_unless_close(self, usual: int, doubt: float) -> int:
        """The best action, unless `usual` is within that many standard errors of it."""
        close = any(move.action == usual and move.gap <= doubt * move.gap_se for move in self.moves)
        return usual if close else self.moves[0].action


def evaluate(game: View, evaluator: Evaluator, budget: Budget, actions: Sequence[int] = ()) -> Evaluation:
    """Values the legal moves of a view of one game. Playouts go only to `actions`, if any are given."""
    belief = belief_of(game, evaluator.model)
    if can_enumerate(game, belief):
        return Evaluation(enumerate_moves(game, belief, evaluator.aim, evaluator.scoreboard), None)
    playouts = Playouts(game, belief, evaluator)
    actions = actions or np.flatnonzero(game.legal[0]).tolist()
    return Evaluation(race(playouts, actions, budget.spent, budget.finalists) if budget.playouts else [], playouts)
