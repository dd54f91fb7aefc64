"""Sharing a budget of playouts among moves, so that most go to those that might be best.

Every move meets the same worlds in the same order, in rounds. The worlds of each lane make a
batch, and standard errors come from the 64 batches.
"""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import snapshot_of
from golfsim.search.equity import NO_GAME, MatchEquity
from golfsim.search.results import MARGIN, RESULTS, by_aim
from golfsim.search.rollout import Counting, rollout
from golfsim.search.values import MoveValue, standard_error
from golfsim.search.worlds import SampledWorlds

_FIRST_BLOCKS = 2
_HOPELESS = 2.5  # standard errors behind the leader
_NARROWED_BY = 0.7  # the share of the budget after which only two moves are left
_REDEALS = 8
_PER_STROKE = 1e-4  # of a chance. Playouts can hardly show less
_PIECE_COST = 1200  # blocks times a policy's cost: a thread's piece of work is then some tens of milliseconds at most
# Time is counted in turns played, and not by the clock, so that a seed repeats a search on any machine.
_TURN_SECONDS = 3.8e-9  # on two ordinary cores, for each unit of a policy's cost and each card of a grid
_PLAYOUT_SECONDS = 8e-7  # to set one up and score it


@dataclass(frozen=True)
class Evaluator:
    """How a position is to be valued."""

    seated: Sequence[Player]  # who plays on, from the mover on. They must be compiled
    aim: str = "margin"
    equity: MatchEquity = NO_GAME
    plan: Ints | None = None  # as `rollout` takes it
    spread: Callable[..., Iterable[Any]] = map  # over threads, if there are any


@dataclass(frozen=True)
class Budget:
    """Playouts stop at the first of these limits."""

    playouts: float = math.inf
    seconds: float = math.inf
    finalists: int = 1  # how many of the best moves are played to the end of it


class Playouts:
    """The rollouts of one search, and what they have cost."""

    def __init__(self, worlds: SampledWorlds, evaluator: Evaluator) -> None:
        view = worlds.view
        self.worlds = worlds
        self.evaluator = evaluator
        self.played = 0
        self._turns = 0.0
        self._turns_before = float(snapshot_of(view).read("turns", view.players).sum(axis=1).mean())
        self._counting = Counting.quietest(evaluator.seated, view.rules, _REDEALS, evaluator.equity)
        policies = [player.policy(view.rules, view.players) for player in evaluator.seated]
        self._cost = statistics.fmean(policy.cost for policy in policies if policy)

    def share_of(self, budget: Budget) -> float:
        turns = self._turns + self.played / 2  # the move asked about is weighed too
        seconds = turns * self._cost * self.worlds.view.rules.slots * _TURN_SECONDS + self.played * _PLAYOUT_SECONDS
        return max(self.played / budget.playouts, seconds / budget.seconds, 1e-9)

    def play(self, actions: Sequence[int], blocks: range) -> Floats:
        """(actions, LANES, results): each lane's sums over some blocks of worlds."""
        size = max(int(_PIECE_COST / self._cost / len(actions)), 1)
        pieces = [blocks[start : start + size] for start in range(0, len(blocks), size)]

        def play_piece(piece: range) -> tuple[Floats, int]:
            worlds = self.worlds[piece.start * LANES : piece.stop * LANES]
            played = rollout(worlds, actions, self.evaluator.seated, self._counting, plan=self.evaluator.plan)
            return played.results.reshape(len(actions), -1, LANES, RESULTS).sum(axis=1), played.turns

        sums = np.zeros((len(actions), LANES, RESULTS))
        for results, turns in self.evaluator.spread(play_piece, pieces):
            sums += results
            self._turns += turns
        count = len(actions) * len(blocks) * LANES
        self.played += count
        self._turns -= count * self._turns_before
        return sums


def race(playouts: Playouts, actions: Sequence[int], budget: Budget) -> list[MoveValue]:
    """Every move, best first."""
    field = _Field(len(actions), playouts.evaluator.aim)
    moves = np.arange(len(actions))
    size = _FIRST_BLOCKS
    while True:
        field.add(moves, playouts.play([actions[move] for move in moves.tolist()], field.next_round(moves[0], size)))
        used = playouts.share_of(budget)
        order = field.rank()
        close = [move for place, move in enumerate(order) if place < budget.finalists or field.is_close(move)]
        contenders = np.array(close[: max(math.ceil(len(actions) * (1 - used / _NARROWED_BY)), 2)])
        moves = contenders[field.rounds[contenders] == field.rounds[contenders].min()]
        affordable = int((1 - used) / used * playouts.played / (LANES * len(moves)))
        if affordable < 1 or (budget.finalists == 1 and not field.gap_se[contenders].any()):
            return field.values(actions, playouts.worlds.are_modelled)
        # Rounds double at first, and shrink towards the end so that a late challenger can still catch up.
        size = min(field.blocks[-1], max(affordable // 2, min(affordable, _FIRST_BLOCKS * 2)))


class _Field:
    def __init__(self, moves: int, aim: str) -> None:
        self._aim = aim
        self.rounds = np.zeros(moves, int)  # played by each move
        self.blocks = [0]  # played by the end of each round
        self._sums = np.zeros((1, moves, LANES, RESULTS))  # likewise

    def next_round(self, move: int, blocks: int) -> range:
        """The blocks of a move's next round. If no move has got so far, the round is given that many."""
        played = self.rounds[move]
        if played == len(self.blocks) - 1:
            self.blocks.append(self.blocks[-1] + blocks)
            self._sums = np.concatenate([self._sums, np.zeros_like(self._sums[:1])])
        return range(self.blocks[played], self.blocks[played + 1])

    def add(self, moves: np.ndarray, sums: Floats) -> None:
        played = self.rounds[moves[0]]
        self._sums[played + 1, moves] = self._sums[played, moves] + sums
        self.rounds[moves] += 1

    def _batches(self, rounds: np.ndarray, moves: np.ndarray | int) -> Floats:
        return np.asarray(self._sums[rounds, moves] / np.array(self.blocks)[rounds, None, None])

    def rank(self) -> list[int]:
        """A move that dropped out is placed by its gap, on the worlds that it met, to one that met them all."""
        moves = np.arange(len(self.rounds))
        stayer = int(self.rounds.argmax())
        beside = self._batches(self.rounds, stayer)
        self._own = self._batches(self.rounds, moves)
        self._ahead = self._own - beside
        self._results = self._ahead.mean(axis=1) + beside[stayer].mean(axis=0)

        merit = by_aim(self._results, self._aim, _PER_STROKE)
        best = int(merit.argmax())
        shared = np.minimum(self.rounds, self.rounds[best])
        self._behind = self._batches(shared, best) - self._batches(shared, moves)
        self.gap = merit[best] - merit
        # More playouts cannot lower the belief's own error, so the race does not count it.
        self.gap_se = standard_error(by_aim(self._behind, self._aim, _PER_STROKE).T, modelled=False)
        return np.argsort(self.gap, kind="stable").tolist()  # type: ignore[no-any-return]

    def is_close(self, move: int) -> bool:
        return bool(self.gap[move] <= _HOPELESS * self.gap_se[move])

    def values(self, actions: Sequence[int], modelled: bool) -> list[MoveValue]:
        order = self.rank()
        worlds = np.array(self.blocks)[self.rounds] * LANES
        met = worlds[:, None] / worlds.max()
        own_error, error_ahead = (standard_error(each.swapaxes(0, 1), modelled) for each in (self._own, self._ahead))
        errors = np.sqrt(own_error**2 * met + error_ahead**2 * (1 - met))
        aimed = by_aim(self._results, self._aim)
        gaps = np.maximum(aimed[order[0]] - aimed, 0)
        gap_errors = standard_error(by_aim(self._behind, self._aim).T, modelled)
        margin_errors = standard_error(self._behind[..., MARGIN].T, modelled)
        return [
            MoveValue(
                actions[move],
                self._results[move],
                errors[move],
                gaps[move],
                gap_errors[move],
                margin_errors[move],
                int(worlds[move]),
            )
            for move in order
        ]
