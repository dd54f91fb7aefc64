"""An agent that searches: it tries each legal move in the same imagined worlds, and lets `expert` play them out.

golfsim compare agents/searcher.py expert --holes 2000
"""

import numpy as np

from golfsim import Games, View


def act(view: View, worlds: int = 512) -> np.ndarray:
    return np.array([best_move(view[index], worlds) for index in range(view.n)])


def best_move(game: View, worlds: int) -> int:
    moves = np.flatnonzero(game.legal[0])
    imagined = Games.from_view(game, worlds=worlds, seed=int(game.noise[0] * 2**32))
    trials = imagined[np.tile(np.arange(worlds), len(moves))]
    trials.step(moves.repeat(worlds))
    strokes = trials.play_out("expert")  # the mover has seat 0
    margins = strokes[:, 1:].mean(axis=1) - strokes[:, 0]
    return moves[margins.reshape(len(moves), worlds).mean(axis=1).argmax()]
