"""Correcting a network's values by playouts, where it finds moves close."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints

_SAME = 1e-5  # strokes between like slots
_MOST_RIVALS = 3
_SETTLED = 1.3  # standard errors

Gaps = Callable[[Ints, slice], Floats]
"""For some moves and worlds, (moves - 1, worlds): the margin after each later move, less that after the first."""


@dataclass(frozen=True)
class CloseCalls:
    error: float  # strokes: roughly the network's, on the gap between two close moves
    reach: float  # how far behind the best a move may be, and still be played out
    rounds: tuple[int, ...]  # the worlds of each

    def exist(self, values: Floats) -> Ints:
        """The games that have one."""
        behind = values.max(axis=1, keepdims=True) - values
        return np.flatnonzero(((behind > _SAME) & (behind < self.reach)).any(axis=1))

    def settle(self, values: Floats, gaps_of: Gaps) -> Floats:
        """One game's values. The gap to each rival of the best move is a prior, which rounds of playouts correct."""
        order = np.argsort(-values, kind="stable")
        best = order[0]
        near = order[values[order] > values.max() - self.reach]
        rivals = near[1:][-np.diff(values[near]) > _SAME][:_MOST_RIVALS]
        prior = values[rivals] - values[best]
        prior_weight = self.error**-2
        gaps: list[list[float]] = [[] for _ in rivals]
        belief = prior.copy()
        unsettled = np.arange(len(rivals))
        worlds = slice(0, 0)
        for count in self.rounds:
            if not len(unsettled):
                break
            worlds = slice(worlds.stop, worlds.stop + count)
            played = gaps_of(np.array([best, *rivals[unsettled]]), worlds)
            weights = np.zeros(len(unsettled))
            for place, rival in enumerate(unsettled):
                gaps[rival].extend(played[place])
                weight = len(gaps[rival]) / max(float(np.var(gaps[rival])), _SAME)
                weights[place] = prior_weight + weight
                belief[rival] = (prior_weight * prior[rival] + weight * np.mean(gaps[rival])) / weights[place]
            unsettled = unsettled[np.abs(belief[unsettled]) * np.sqrt(weights) < _SETTLED]
        is_like = np.abs(values - values[rivals, None]) <= _SAME
        return np.asarray(values + (belief - prior) @ is_like)
