"""Holes written down as a record has them, from a batch that keeps history."""

from typing import Any

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.history import EVERYONE, History
from golfsim.engine.rows import Ints
from golfsim.rules.cards import join_grid
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, move_name


def move_lists(history: History, rules: Rules) -> list[list[str]]:
    """Each game's moves, in which a draw names its card."""
    actions = range(Action.SLOT + rules.slots)
    names = np.array([[move_name(action, phase, rules.columns) for action in actions] for phase in Phase], object)
    draws = np.array([f"stock {rank}" for rank in rules.ranks], object)
    moves = np.where(history.action == Action.STOCK, draws[history.came], names[history.phase, history.action])
    return [row[:length] for row, length in zip(moves.tolist(), history.length.tolist(), strict=True)]


def transcripts(batch: BatchState, games: Ints) -> list[dict[str, Any]]:
    """The holes that these games have just finished."""
    rules, truth, names = batch.rules, batch.truth(games), np.array(batch.rules.ranks, object)
    history, dealt = batch.history(games, np.full(len(games), EVERYONE))
    fields = {"starter": truth.starter.tolist(), "seed": [batch.seed] * len(games), "deal": truth.deal.tolist()}
    if batch.whole_games:
        fields |= {
            "game": (truth.deal // MAX_GAME_HOLES).tolist(),
            "hole": truth.hole.tolist(),
            "totals": truth.totals.tolist(),
        }
    fields["grids"] = [[join_grid(grid, rules.columns) for grid in grids] for grids in names[dealt].tolist()]
    fields["discard"] = names[history.top[:, 0]].tolist()
    fields |= {"moves": move_lists(history, rules), "strokes": truth.strokes.tolist()}
    return [dict(zip(fields, hole, strict=True)) for hole in zip(*fields.values(), strict=True)]
