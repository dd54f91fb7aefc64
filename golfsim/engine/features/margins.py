"""The margin, and the share of a win, from each player's strokes."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from golfsim.rules.limits import MAX_PLAYERS

Floats = NDArray[np.float64]
WHOLE_WIN = math.lcm(*range(1, MAX_PLAYERS + 1))  # so that any tie shares it exactly


@register_jitable(_nrt=False, forceinline=True)  # type: ignore[untyped-decorator]
def scaled_margin(own: Any, everyones: Any, players: int) -> Any:
    """A margin times the number of opponents, which is a whole number. It serves both kernels and Python."""
    return everyones - own * players


def margins(strokes: NDArray[Any]) -> Floats:
    """The others' mean strokes less each player's own, with the players along the last axis."""
    players = strokes.shape[-1]
    return np.asarray(scaled_margin(strokes, strokes.sum(axis=-1, keepdims=True), players) / (players - 1), np.float64)


def win_shares(strokes: NDArray[Any]) -> Floats:
    """Each player's share of the win, with the players along the last axis."""
    lowest = strokes == strokes.min(axis=-1, keepdims=True)
    return np.asarray(lowest / lowest.sum(axis=-1, keepdims=True))
