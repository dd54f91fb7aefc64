"""What is true of some games, with every card: for referees, records and studies, and never for an agent."""

from dataclasses import dataclass

import numpy as np

from golfsim.engine import rows
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.state import NONE, PLACE, SCORED
from golfsim.engine.view import Flags
from golfsim.rules.model import Rules


class _Field:
    """Reads a field of the blocks, with an axis for each of `players`, `slots` and `ranks` that is named."""

    def __init__(self, name: str, *axes: str) -> None:
        self._name, self._axes = name, axes

    def __get__(self, truth: "Truth", _: object) -> Ints:
        lengths = {"players": truth.players, "slots": truth.rules.slots, "ranks": len(truth.rules.ranks)}
        return rows.read(truth.blocks, self._name, truth.games, *(lengths[axis] for axis in self._axes))


@dataclass(frozen=True)
class Truth:
    """Each attribute is a fresh array of how things stand now, with a row for each game, and seats in their order."""

    rules: Rules
    players: int
    blocks: Memory
    games: Ints

    cards = _Field("card", "players", "slots")
    status = _Field("status", "players", "slots")
    top = _Field("top")
    phase = _Field("phase")
    mover = _Field("mover")
    first_seat = _Field("first_seat")
    starter = _Field("starter")
    closer = _Field("closer")
    turns = _Field("turns", "players")
    takes = _Field("takes", "players")
    strokes = _Field("strokes", "players")  # once the hole is over
    penalised = _Field("penalised")  # likewise
    totals = _Field("totals", "players")  # before this hole
    deal = _Field("deal")
    hole = _Field("hole")
    chosen = _Field("chosen")
    _held = _Field("held")
    _stock = _Field("stock", "ranks")

    @property
    def over(self) -> Flags:
        return np.asarray(self.phase == SCORED)

    @property
    def capped(self) -> Flags:
        """Of holes that are over: whether only the turn cap ended them."""
        ran_out = self.rules.empty_stock == "end" and self._stock[:, -1] == 0
        return np.asarray((self.closer == NONE) & np.logical_not(ran_out))

    @property
    def held(self) -> Ints:
        return np.where(self.phase == PLACE, self._held, NONE)

    @property
    def stock(self) -> Ints:
        """How many of each rank."""
        return np.diff(self._stock, prepend=0)
