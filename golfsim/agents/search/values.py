"""What a move is worth."""

from dataclasses import dataclass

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


def by_aim(results: Floats, aim: str) -> Floats:
    """The result that is aimed at, turned so that higher is better."""
    return -results[..., STROKES] if aim == "strokes" else results[..., WIN if aim == "win" else MARGIN]
