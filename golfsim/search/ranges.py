"""An opponent's range, as poker has it: the hidden cards with which a known agent would have made the moves seen.

Worlds are dealt evenly from what the mover knows, and each hole is played again from its deal. A world is dropped at
the first move that the agent would not have made there. Those that are left are an exact sample of the truth, given
what the mover has seen, even for an agent that moves by chance.
"""

from dataclasses import dataclass, replace

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.history import EVERYONE, History
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE, STOCK
from golfsim.engine.view import View
from golfsim.rules.moves import Phase
from golfsim.search.worlds import TrueWorlds


@dataclass(frozen=True)
class Range:
    """Some worlds of one position, with the mover in seat 0."""

    batch: BatchState
    games: Ints

    def __len__(self) -> int:
        return len(self.games)

    def halves(self) -> tuple["Range", "Range"]:
        """Two independent samples: one to choose a move by, and one to measure it."""
        return replace(self, games=self.games[::2]), replace(self, games=self.games[1::2])

    def worlds(self, which: slice, seed: str) -> TrueWorlds:
        """It goes round its worlds as often as is needed, with other cards to come each time."""
        numbers = np.arange(which.start or 0, which.stop)
        batch = self.batch.clone(self.games[numbers % len(self)], seed=f"{seed} from {numbers[0]}")
        return TrueWorlds(batch, batch.everyone, seat=0, salt=1)


def range_of(opponent: Player, view: View, tries: int, seed: str) -> Range:
    """For a view of one game that has its history, with `opponent` in every other seat. It may be empty."""
    imagined = BatchState.from_view(view, tries, f"{seed} worlds", history=True)
    history, grids = imagined.history(imagined.everyone, np.full(tries, EVERYONE))
    batch = _dealt(view, history, grids, seed)
    left = batch.everyone
    for number in range(history.length[0]):
        player = int(history.player[0, number])
        action = history.action[0, number]
        if player:
            decision = batch.waiting(player, Phase(history.phase[0, number]))
            assert decision is not None
            agreeing = decision.games[opponent.act(decision.view) == action]
            if not len(agreeing):
                return Range(batch, agreeing)
            if len(agreeing) < batch.size:
                batch = batch.clone(agreeing)
                left = left[agreeing]
        drawn = history.came[left, number] if action == STOCK else np.full(batch.size, NONE)
        batch.move(batch.everyone, np.full(batch.size, action), drawn)
    return Range(batch, batch.everyone)


def _dealt(view: View, history: History, grids: Ints, seed: str) -> BatchState:
    """The holes as they were before any move."""
    has_begun = history.length[0] > 0
    first_seat = int(history.player[0, 0]) if has_begun else 0
    top = int(history.top[0, 0] if has_begun else view.top[0])
    batch = BatchState(view.rules, view.players, len(grids), f"{seed} replay")
    batch.start(batch.everyone, batch.everyone, first_seat)
    batch.lay_out(batch.everyone, [(deal, top, []) for deal in np.roll(grids, -first_seat, axis=1).tolist()])
    batch.advance()
    return batch
