"""Playing every candidate move out on the same determinizations."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.chance import stream_seed
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.simd import F64, LANES, Memory, Struct, at, f64, sized
from golfsim.engine.state import NONE, TAKE, Scores
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.moves import Phase
from golfsim.search.results import NO_GAME, Scoreboard, add_results
from golfsim.search.values import MARGIN, RESULTS

_WORLD_BITS = 30  # of a world's number, below those of the position's noise
_REDEALS = 8
_PIECE_EFFORT = 1200  # blocks times the agent's effort: a piece is then some tens of milliseconds at most
# Time is counted in turns played, and not by the clock, so that a seed repeats a search on any machine.
_TURN_SECONDS = 3e-9  # on two ordinary cores, for each unit of a policy's effort and each card of a grid
_PLAYOUT_SECONDS = 3e-7  # to set one up and score it


@dataclass(frozen=True)
class Evaluator:
    """How a position is to be valued."""

    player: Player  # who plays on. It must be compiled
    model: Player | None = None  # whose habits say what opponents' peeked cards are likely to be
    aim: str = "margin"
    scoreboard: Memory = NO_GAME
    plan: Ints | None = None  # (2, ranks): where to put a card that the candidate move draws, and one that it takes
    seed: int | None = None  # by default, the position's own noise
    spread: Callable[..., Iterable[Any]] = map  # over threads, if there are any
    opponent: Player | None = None  # who plays the other seats, if the player does not. It must be compiled too


class _Results(Struct):
    total: list[F64] = sized(RESULTS)


def first_world(game: View, seed: int | None = None) -> int:
    """Where the numbers of a search's worlds start. With no seed, the position's own noise settles it."""
    noise = snapshot_of(game).read("noise")[0] if seed is None else stream_seed(seed, "playouts")
    return int(noise) % 2**32 << _WORLD_BITS


class Playouts:
    """The playouts of one game. With players that can value cards, the luck of each is taken out of the margin."""

    def __init__(self, game: View, belief: Memory, evaluator: Evaluator) -> None:
        self.game, self.belief, self.evaluator = game, belief, evaluator
        self._seated = [evaluator.player, *[evaluator.opponent or evaluator.player] * (game.players - 1)]
        policies = [policy for player in self._seated if (policy := player.policy(game.rules, game.players))]
        assert len(policies) == game.players
        self._effort = statistics.mean(policy.cost for policy in policies)
        self._has_values = all(policy.has_values for policy in policies)
        self.played = self._turns = 0
        self._first_world = first_world(game, evaluator.seed)
        self._turns_before = int(snapshot_of(game).read("turns", game.players).sum())

    def seconds(self) -> float:
        """About how long those so far have taken."""
        turns = self._turns + self.played / 2  # the move asked about is weighed too
        cost = self._effort * self.game.rules.slots * _TURN_SECONDS
        return turns * cost + self.played * _PLAYOUT_SECONDS

    def play(self, actions: Sequence[int], first: int, blocks: int) -> Floats:
        """(actions, LANES, results): each lane's sums over some blocks of worlds, from block `first`."""
        size = max(int(_PIECE_EFFORT / self._effort / len(actions)), 1)
        pieces = [range(start, min(start + size, first + blocks)) for start in range(first, first + blocks, size)]
        sums = np.zeros((len(actions), LANES, RESULTS))
        for results, turns in self.evaluator.spread(lambda piece: self._play_piece(actions, piece), pieces):
            sums += results
            self._turns += turns
        self.played += len(actions) * blocks * LANES
        return sums

    def _play_piece(self, actions: Sequence[int], piece: range) -> tuple[Floats, int]:
        game, evaluator, worlds = self.game, self.evaluator, len(piece) * LANES
        first = self._first_world + piece.start * LANES
        batch = BatchState.from_view(game, worlds, None, self.belief, first, copies=len(actions))
        seated, moves = self._seated, np.repeat(actions, worlds)
        luck = batch.measure_luck() if self._has_values else None
        if evaluator.plan is not None:
            batch.seat(seated, stops=[Phase.PLACE])
            batch.move(batch.everyone, moves)
            moves = np.where(moves <= TAKE, evaluator.plan[np.minimum(moves, TAKE), batch.truth().held], NONE)
        batch.seat(seated)
        batch.move(batch.everyone, moves)

        redeals = _REDEALS * self._has_values
        scores, results = batch.final_scores(redeals), Memory(_Results, len(actions))
        each = len(scores.array) // len(actions)
        future = (stream_seed(self._first_world, "futures") >> 24) + piece.start * max(redeals, 1) * LANES
        addresses = (
            rulebook(game.rules, game.players).address,
            evaluator.scoreboard.address,
            scores.address,
            results.address,
        )
        _sum_results(*addresses, len(actions), each, future, 1 / max(redeals, 1))
        sums = results.array["total"].swapaxes(1, 2)
        if luck is not None:
            sums[..., MARGIN] -= luck.reshape(len(actions), -1, LANES).sum(axis=1)
        return sums, int(batch.truth().turns.sum()) - batch.size * self._turns_before


@entry
def _sum_results(
    rules_address: int, board: int, scores: int, results: int, actions: int, each: int, future: int, weight: float
) -> None:
    """Each action has `each` blocks of scores, and meets the same futures."""
    rules, scoreboard = at(Rulebook, rules_address, 0), at(Scoreboard, board, 0)
    for action in range(actions):
        for index in range(each):
            total = at(_Results, results, action).total
            add_results(
                rules, at(Scores, scores, action * each + index), scoreboard, future + index * LANES, f64(weight), total
            )
