"""Whole games: running totals, who starts each hole, and when the game ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import Ints
from golfsim.engine.queue import HoleStart
from golfsim.engine.simd import Memory
from golfsim.engine.state import HIGHEST_STARTS, NONE, TO_DEAL
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules


def first_tees(rules: Rules, games: Ints) -> Memory:
    """The first hole of each game. Hole `h` of game `g` is deal `g * MAX_GAME_HOLES + h`."""
    tees = Memory(HoleStart, len(games))
    tees.array["deal"] = games * MAX_GAME_HOLES
    tees.array["holes_left"] = NONE if rules.target else rules.game_holes - 1
    tees.array["starter"] = HIGHEST_STARTS if rules.starter == "closer" else 0
    return tees


def next_starter(rules: Rules, players: int, starter: Any, closer: Any) -> Ints:
    following = np.where(starter + 1 < players, starter + 1, 0)
    return np.where((rules.starter == "closer") & (closer != NONE), closer, following)


def is_won(rules: Rules, holes_played: Any, totals: Any) -> NDArray[np.bool_]:
    """Whether games with these totals, by seat, have come to the end that the rules give them."""
    return np.asarray(totals.max(axis=-1) >= rules.target if rules.target else holes_played >= rules.game_holes)


def goes_on(rules: Rules, deals: Any, totals: Any) -> NDArray[np.bool_]:
    """Whether another hole follows these, which left these totals. A game that never ends is cut off."""
    holes_played = deals % MAX_GAME_HOLES + 1
    return np.asarray(~is_won(rules, holes_played, totals) & (holes_played < MAX_GAME_HOLES))


def continue_games(batch: BatchState, lanes: Ints) -> Ints:
    """Readies the next hole in those of these scored lanes whose games go on, and lists them."""
    rules, players, deals = batch.rules, batch.players, batch.read("deal", lanes)
    totals = batch.read("totals", lanes, players) + batch.read("strokes", lanes, players)
    going = goes_on(rules, deals, totals)
    lanes = lanes[going]
    starters = next_starter(rules, players, batch.read("starter", lanes), batch.read("closer", lanes))
    batch.write("starter", lanes, starters)
    batch.write("totals", lanes, totals[going])
    batch.write("holes_left", lanes, np.maximum(batch.read("holes_left", lanes) - 1, NONE))
    batch.write("deal", lanes, deals[going] + 1)
    batch.write("phase", lanes, TO_DEAL)
    return lanes


def next_tees(rules: Rules, players: int, tees: Any, outcomes: Any) -> Memory:
    """The next hole of each game that goes on."""
    totals = tees["totals"] + outcomes["strokes"]
    going = goes_on(rules, tees["deal"], totals[:, :players])
    following = Memory(HoleStart, int(going.sum()))
    following.array["deal"] = tees["deal"][going] + 1
    following.array["totals"] = totals if going.all() else totals[going]
    following.array["holes_left"] = np.maximum(tees["holes_left"][going] - 1, NONE)
    following.array["starter"] = next_starter(rules, players, outcomes["starter"], outcomes["closer"])[going]
    return following
