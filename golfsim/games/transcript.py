"""Holes written down, as a record has them or as one seat saw them, from a batch that keeps history."""

from typing import Any

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.history import EVERYONE, TOP, History
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE
from golfsim.rules.cards import card_name, join_grid
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.rules.wording import standard_title


def move_lists(history: History, rules: Rules) -> list[list[str]]:
    """Each game's moves, in which a draw names its card."""
    actions = range(Action.SLOT + rules.slots)
    names = np.array([[move_name(action, phase, rules) for action in actions] for phase in Phase], object)
    draws = np.array([f"stock {rank}" for rank in rules.ranks], object)
    moves = np.where(history.action == Action.STOCK, draws[history.came], names[history.phase, history.action])
    return [row[:length] for row, length in zip(moves.tolist(), history.length.tolist(), strict=True)]


def transcripts(batch: BatchState, games: Ints) -> list[dict[str, Any]]:
    """The holes that these games have just finished."""
    rules = batch.rules
    truth = batch.truth(games)
    names = np.array(batch.rules.ranks, object)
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


def information_state(batch: BatchState, seat: int) -> str:
    """All that a seat has seen of a batch's one hole."""
    rules = batch.rules
    truth = batch.truth()
    names = batch.rules.ranks
    moves = np.array(batch.history(batch.everyone, np.array([seat]))[0][:-1])[:, 0].T.tolist()
    lines = [f"{standard_title(rules)}; seat {seat} of {batch.players}; seat {truth.starter[0]} starts"]
    lines.append(f"top {names[moves[0][TOP] if moves else truth.top[0]]}")
    for player, phase, action, _, came, went in moves:
        cards = [f"{way} {names[card]}" for way, card in (("in", came), ("out", went)) if card != NONE]
        lines.append(", ".join([f"{player}: {move_name(action, phase, rules)}", *cards]))
    if truth.over[0]:
        lines += [" ".join(card_name(card, rules.ranks) for card in grid) for grid in truth.cards[0]]
    return "\n".join(lines)
