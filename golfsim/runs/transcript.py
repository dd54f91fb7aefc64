"""Writing down deals and moves as they are played."""

from typing import Any

import numpy as np

from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.exchange import Ints
from golfsim.rules.cards import join_grid
from golfsim.rules.moves import Action, move_name


class Transcript:
    """Follows holes that have just been dealt, one to a lane, with every seat's moves handed in."""

    def __init__(self, batch: BatchState, holes: int) -> None:
        self._batch, rules, lanes = batch, batch.rules, np.arange(holes)
        names = np.array(rules.ranks, object)
        grids = names[batch.read("card", lanes, batch.players, rules.slots)].tolist()
        self.holes: list[dict[str, Any]] = [
            {"grids": [join_grid(grid, rules.columns) for grid in dealt], "discard": top, "moves": []}
            for dealt, top in zip(grids, names[batch.read("top", lanes)], strict=True)
        ]
        self._draws = np.array([f"stock {rank}" for rank in rules.ranks], object)

    def add(self, decision: Decision, actions: Ints) -> None:
        """Notes moves that have just been made."""
        rules, phase = self._batch.rules, decision.snapshot.phase
        names = [move_name(action, phase, rules.columns) for action in range(Action.SLOT + rules.slots)]
        moves, drew = np.array(names, object)[actions], actions == Action.STOCK
        moves[drew] = self._draws[self._batch.read("held", decision.lanes[drew])]
        for lane, move in zip(decision.lanes.tolist(), moves, strict=True):
            self.holes[lane]["moves"].append(move)
