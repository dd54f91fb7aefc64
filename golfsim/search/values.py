"""What a move is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The results of a hole, as the last axis of an array. The last is the chance of winning the whole game.
MARGIN, STROKES, WIN, PENALISED, GAME = range(5)
RESULTS = GAME + 1
AIMED_AT = {"margin": MARGIN, "strokes": STROKES, "win": WIN, "game": GAME}


@dataclass(frozen=True)
class MoveValue:
    action: int
    results: Floats
    errors: Floats  # the standard error of each
    gap: float  # its shortfall from the best move, in the aim
    gap_se: float
    worlds: int  # 0 if it is exact


def margins(strokes: NDArray[Any]) -> Floats:
    """The others' mean strokes less each player's own, with the players along the last axis."""
    players = strokes.shape[-1]
    return np.asarray((strokes.sum(axis=-1, keepdims=True) - players * strokes) / (players - 1), np.float64)


def win_shares(strokes: NDArray[Any]) -> Floats:
    """Each player's share of the win, with the players along the last axis."""
    lowest = strokes == strokes.min(axis=-1, keepdims=True)
    return np.asarray(lowest / lowest.sum(axis=-1, keepdims=True))


def by_aim(results: Floats, aim: str) -> Floats:
    """The result that is aimed at, turned so that higher is better."""
    return -results[..., STROKES] if aim == "strokes" else results[..., AIMED_AT[aim]]
