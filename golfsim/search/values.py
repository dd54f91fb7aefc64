"""What a move is worth, and how sure that is."""

import math
from dataclasses import dataclass

import numpy as np

from golfsim.engine.evidence import MODELS
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints


@dataclass(frozen=True)
class MoveValue:
    action: int
    results: Floats  # in the order of `search.results`
    errors: Floats  # the standard error of each
    gap: float  # its shortfall from the best move, in the aim
    gap_se: float
    margin_gap_se: float  # of its margin's shortfall from that move's
    worlds: int  # that were sampled for it, or 0 if every case was counted


@dataclass(frozen=True)
class Evaluation:
    moves: list[MoveValue]  # best first
    playouts: int  # 0 on the last turn, where nobody plays on
    plan: Ints | None  # at a draw, (2, ranks): the action that the values assume for each card drawn or taken, or -1

    def of(self, action: int) -> MoveValue:
        return next(move for move in self.moves if move.action == action)

    def best_unless_close(self, usual: int, doubt: float) -> int:
        """The best action, unless `usual` is within that many standard errors of it."""
        is_close = any(move.action == usual and move.gap <= doubt * move.gap_se for move in self.moves)
        return usual if is_close else self.moves[0].action


def standard_error(batches: Floats, modelled: bool) -> Floats:
    """Of the mean over the first axis.

    If the worlds are `modelled`, every eighth batch shares one fit of the belief. The spread between those groups then
    shows the error of the fit too. It is noisy, so it is never allowed to lower the error.
    """
    error = batches.std(axis=0) / math.sqrt(max(len(batches) - 1, 1))
    if not modelled:
        return np.asarray(error)
    groups = batches.reshape(-1, MODELS, *batches.shape[1:]).mean(axis=0)
    return np.asarray(np.maximum(error, groups.std(axis=0) / math.sqrt(MODELS - 1)))
