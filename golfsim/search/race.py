"""Sharing a budget of playouts among moves, so that most go to those that might be best.

Every move meets the same worlds in the same order, in rounds. The worlds of each lane make a
batch, and standard errors come from the 64 batches.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.simd import LANES
from golfsim.search.playouts import Playouts
from golfsim.search.values import AIMED_AT, RESULTS, MoveValue, by_aim

_FIRST_BLOCKS = 2
_HOPELESS = 2.5  # standard errors behind the leader
_NARROWED_BY = 0.7  # the share of the budget after which only two moves are left


def race(
    playouts: Playouts, actions: Sequence[int], spent: Callable[[Playouts], float], finalists: int = 1
) -> list[MoveValue]:
    """Every move, best first. `spent` gives the share of the budget gone. The best `finalists` play to its end."""
    field = _Field(len(actions), playouts.evaluator.aim)
    moves, blocks = np.arange(len(actions)), _FIRST_BLOCKS
    while True:
        first, blocks = field.next_round(moves[0], blocks)
        field.add(moves, playouts.play([actions[move] for move in moves.tolist()], first, blocks))
        used = max(spent(playouts), 1e-9)
        order = field.rank()
        close = [move for place, move in enumerate(order) if place < finalists or field.is_close(move)]
        contenders = np.array(close[: max(math.ceil(len(actions) * (1 - used / _NARROWED_BY)), 2)])
        moves = contenders[field.rounds[contenders] == field.rounds[contenders].min()]
        affordable = int((1 - used) / used * playouts.played / (LANES * len(moves)))
        if affordable < 1 or (finalists == 1 and not field.gap_se[contenders].any()):
            return [field.value(move, actions[move]) for move in order]
        # Rounds double at first, and shrink towards the end so that a late challenger can still catch up.
        blocks = min(field.blocks[-1], max(affordable // 2, min(affordable, _FIRST_BLOCKS * 2)))


class _Field:
    def __init__(self, moves: int, aim: str) -> None:
        self._aim = aim
        self.rounds = np.zeros(moves, int)  # played by each move
        self.blocks = [0]  # played by the end of each round
        self._sums = np.zeros((1, moves, LANES, RESULTS))  # likewise

    def next_round(self, move: int, blocks: int) -> tuple[int, int]:
        """The first block and the size of a move's next round. If none has got so far, it is given that size."""
        played = self.rounds[move]
        if played == len(self.blocks) - 1:
            self.blocks.append(self.blocks[-1] + blocks)
            self._sums = np.concatenate([self._sums, np.zeros_like(self._sums[:1])])
        return self.blocks[played], self.blocks[played + 1] - self.blocks[played]

    def add(self, moves: np.ndarray, sums: Floats) -> None:
        played = self.rounds[moves[0]]
        self._sums[played + 1, moves] = self._sums[played, moves] + sums
        self.rounds[moves] += 1

    def _batches(self, rounds: np.ndarray, moves: np.ndarray | int) -> Floats:
        return np.asarray(self._sums[rounds, moves] / np.array(self.blocks)[rounds, None, None])

    def rank(self) -> list[int]:
        """A move that dropped out is placed by its gap, on the worlds that it met, to one that met them all."""
        moves, stayer, aim = np.arange(len(self.rounds)), int(self.rounds.argmax()), self._aim
        self._own, beside = self._batches(self.rounds, moves), self._batches(self.rounds, stayer)
        ahead = by_aim(self._own - beside, aim)
        self._aimed = ahead.mean(axis=1) + by_aim(beside[stayer], aim).mean()
        shares = np.array(self.blocks)[self.rounds] / self.blocks[-1]
        variance = by_aim(self._own, aim).var(axis=1) * shares + ahead.var(axis=1) * (1 - shares)
        self._aimed_se = np.sqrt(variance / (LANES - 1))

        best = int(self._aimed.argmax())
        shared = np.minimum(self.rounds, self.rounds[best])
        self.gap = self._aimed[best] - self._aimed
        gaps = by_aim(self._batches(shared, best) - self._batches(shared, moves), aim)
        self.gap_se = gaps.std(axis=1) / math.sqrt(LANES - 1)
        return np.argsort(self.gap, kind="stable").tolist()  # type: ignore[no-any-return]

    def is_close(self, move: int) -> bool:
        return bool(self.gap[move] <= _HOPELESS * self.gap_se[move])

    def value(self, move: int, action: int) -> MoveValue:
        results, errors = self._own[move].mean(axis=0), self._own[move].std(axis=0) / math.sqrt(LANES - 1)
        aimed = AIMED_AT[self._aim]
        results[aimed], errors[aimed] = self._aimed[move] * (-1 if self._aim == "strokes" else 1), self._aimed_se[move]
        worlds = self.blocks[self.rounds[move]] * LANES
        return MoveValue(action, results, errors, float(self.gap[move]), float(self.gap_se[move]), worlds, LANES)
