"""What a move is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.rules.limits import MAX_PLAYERS

Floats = NDArray[np.float64]

MARGIN, STROKES, WIN = range(3)  # the results of a hole, as the last axis of an array
RESULTS = WIN + 1

# The mover's share of the win, by the bits of the winning seats.
FIRST_SEAT_SHARE = np.array([winners % 2 / max(winners.bit_count(), 1) for winners in range(2**MAX_PLAYERS)])


@dataclass(frozen=True)
class MoveValue:
    action: int
    results: Floats  # expected margin, strokes and win
    gap_se: float  # of its shortfall from the best move, in the aim
    worlds: int  # 0 if it is exact


def margins(strokes: NDArray[Any]) -> Floats:
    """The others' mean strokes less each player's own, with the players along the last axis."""
    players = strokes.shape[-1]
    return np.asarray((strokes.sum(axis=-1, keepdims=True) - players * strokes) / (players - 1), np.float64)


def by_aim(results: Floats, aim: str) -> Floats:
    """The result that is aimed at, turned so that higher is better."""
    return -results[..., STROKES] if aim == "strokes" else results[..., WIN if aim == "win" else MARGIN]
