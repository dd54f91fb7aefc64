"""Trying one player against another, under rules that nobody has measured them in."""

from typing import Any

import numpy as np

from golfsim.engine.features.margins import scaled_margin
from golfsim.engine.policy import Player
from golfsim.rules.model import Rules
from golfsim.search.holes import play_holes

_FIRST_HOLES, _MOST_HOLES = 512, 16_384
_MOST_TURNS = 500_000  # which keeps the wait short where holes are long
_CLEAR = 3  # standard errors
_SEED = 2**40 + 1  # apart from the seeds that people choose


def passes_trial(player: Player, baseline: Player, rules: Rules, players: int) -> bool:
    """It must lead a table of the baseline, and a table of its own must not be led by the baseline."""
    if not clearly_beats(player, baseline, rules, players):
        return False
    return players == 2 or not clearly_beats(baseline, player, rules, players)


def clearly_beats(player: Player, others: Player, rules: Rules, players: int, most_holes: int = _MOST_HOLES) -> bool:
    """Whether one seat with the player leads a table of the others. The deals are fixed, and so is the answer."""
    tables = [[player if other == seat else others for other in range(players)] for seat in range(players)]
    leads = np.empty(0)
    turns = 0
    holes = _FIRST_HOLES
    while holes <= most_holes and turns < _MOST_TURNS:
        deals = range(len(leads), holes // players)
        rotations = [play_holes(seated, rules, _SEED, deals) for seated in tables]
        leads = np.append(leads, sum(_lead(outcomes, seat, players) for seat, outcomes in enumerate(rotations)))
        if abs(leads.mean()) >= _CLEAR * leads.std(ddof=1) / np.sqrt(len(leads)):
            return bool(leads.mean() > 0)
        turns += sum(int(outcomes["turns"][:, :players].sum()) for outcomes in rotations)
        holes *= 2
    return False


def _lead(outcomes: Any, seat: int, players: int) -> Any:
    """The seat's margin in each deal, times its number of opponents."""
    strokes = outcomes["strokes"][:, :players]
    return scaled_margin(strokes[:, seat], strokes.sum(axis=1), players)
