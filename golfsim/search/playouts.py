"""Playing every candidate move out on the same sampled worlds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.agents.base import Agent, leaving
from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import determinize
from golfsim.engine.exchange import Ints
from golfsim.engine.jit import entry
from golfsim.engine.luck import redeal_unseen
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F64, LANES, Memory, Struct, at, f64, sized
from golfsim.engine.state import NONE, TAKE, Block
from golfsim.engine.view import Snapshot
from golfsim.rules.moves import Phase
from golfsim.search.results import NO_GAME, Scoreboard, add_results
from golfsim.search.values import MARGIN, RESULTS, Floats

_WORLD_BITS = 30
_REDEALS = 8
_PIECE_EFFORT = 1200  # blocks times the agent's effort: a piece is then some tens of milliseconds at most


class _Results(Struct):
    total: list[F64] = sized(RESULTS)


@dataclass
class Playouts:
    """The playouts of one position, with `agent` in every seat. The position's own noise seeds the worlds.

    With an agent that can value cards, the luck of each card is taken out of the margin.
    """

    position: Snapshot
    belief: Memory
    agent: Agent
    game: Memory = NO_GAME
    plan: Ints | None = None  # (2, ranks): where to put a card that the candidate move draws, and one that it takes
    spread: Callable[..., Iterable[Any]] = map  # over threads, if there are any
    played: int = 0
    turns: int = 0

    def __post_init__(self) -> None:
        policy = self.agent.policy(self.position.rules, self.position.players)
        assert policy is not None
        self.policy, self._seed = policy, int(self.position.read("noise")[0]) << _WORLD_BITS
        self._turns_before = int(self.position.read("turns", self.position.players).sum())

    def play(self, actions: Sequence[int], first: int, blocks: int) -> Floats:
        """(actions, LANES, results): each lane's sums over some blocks of worlds, from block `first`."""
        size = max(int(_PIECE_EFFORT / self.policy.effort / len(actions)), 1)
        pieces = [range(start, min(start + size, first + blocks)) for start in range(first, first + blocks, size)]
        sums, played = np.zeros((len(actions), LANES, RESULTS)), len(actions) * blocks * LANES
        for results, turns in self.spread(lambda piece: self._play_piece(actions, piece), pieces):
            sums, self.turns = sums + results, self.turns + turns
        self.played, self.turns = self.played + played, self.turns - played * self._turns_before
        return sums

    def _play_piece(self, actions: Sequence[int], piece: range) -> tuple[Floats, int]:
        position, policy, blocks = self.position, self.policy, len(piece)
        rules, players, first = position.rules, position.players, self._seed + piece.start * LANES
        batch, book = (
            BatchState(rules, players, len(actions) * blocks * LANES, seed=0),
            rulebook(rules, players).address,
        )
        for seat in range(players):
            batch.seat(seat, policy)
        spot = int(position.spots[0])
        determinize(book, position.sights.address, spot, self.belief.address, batch.memory.address, blocks, first)
        copies, state = batch.memory.bytes.reshape(len(actions), -1), batch.state
        copies[1:] = copies[0]
        state["action"] = firsts = np.repeat(actions, blocks)[:, None]
        luck = batch.measure_luck() if policy.appraises else None
        if self.plan is not None:
            batch.seat(0, leaving(self.agent, rules, players, [Phase.PLACE]))
            batch.advance()
            state["action"] = np.where(firsts <= TAKE, self.plan[np.minimum(firsts, TAKE), state["held"]], NONE)
            batch.seat(0, policy)
        batch.advance()

        results, redeals = Memory(_Results, len(actions)), _REDEALS * policy.appraises
        _sum_results(
            book, batch.memory.address, len(actions), blocks, first, redeals, self.game.address, results.address
        )
        sums = results.array["total"].swapaxes(1, 2)
        if luck is not None:
            sums[..., MARGIN] -= luck.reshape(len(actions), blocks, LANES).sum(axis=1)
        return sums, int(state["turns"][:, :players].sum())


@entry
def _sum_results(
    rules_address: int, batch: int, actions: int, blocks: int, first: int, redeals: int, game: int, results: int
) -> None:
    rules, scorings = at(Rulebook, rules_address, 0), max(redeals, 1)
    for action in range(actions):
        for block_index in range(blocks):
            block, total = at(Block, batch, action * blocks + block_index), at(_Results, results, action).total
            for scoring in range(scorings):
                if redeals:
                    redeal_unseen(rules, block)
                    score_hole(rules, block)
                world = (first + block_index * LANES) * scorings + scoring * LANES
                add_results(rules, block, at(Scoreboard, game, 0), world, f64(1 / scorings), total)
