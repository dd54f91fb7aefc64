"""Writing down deals and moves as they are played."""

from typing import Any

import numpy as np

from golfsim.engine.batch import Decision, Tables
from golfsim.engine.exchange import Ints
from golfsim.rules.cards import join_grid
from golfsim.rules.moves import Action, move_name


class Transcript:
    """Follows holes that have just been dealt, one to a lane, with every seat's moves handed in."""

    def __init__(self, tables: Tables, holes: int) -> None:
        self._tables, rules, lanes = tables, tables.rules, np.arange(holes)
        names = np.array(rules.ranks, object)
        grids = names[tables.read("card", lanes, tables.players, rules.slots)].tolist()
        self.holes: list[dict[str, Any]] = [
            {"grids": [join_grid(grid, rules.columns) for grid in dealt], "discard": top, "moves": []}
            for dealt, top in zip(grids, names[tables.read("top", lanes)], strict=True)
        ]
        self._draws = np.array([f"stock {rank}" for rank in rules.ranks], object)

    def add(self, decision: Decision, actions: Ints) -> None:
        """Notes moves that have just been made."""
        rules, phase = self._tables.rules, decision.snapshot.phase
        names = [move_name(action, phase, rules.columns) for action in range(Action.SLOT + rules.slots)]
        moves, drew = np.array(names, object)[actions], actions == Action.STOCK
        moves[drew] = self._draws[self._tables.read("held", decision.lanes[drew])]
        for lane, move in zip(decision.lanes.tolist(), moves, strict=True):
            self.holes[lane]["moves"].append(move)
