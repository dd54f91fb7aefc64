"""How large a game's solution is. Nothing here loads Numba, so a game too large is refused at once."""

import math
from dataclasses import dataclass

from golfsim.rules.model import Rules
from golfsim.solver.symmetry import count_grids

PLAYERS = 2

_VALUE_BYTES = 4
_LINE_VALUES = 16  # in a cache line
_SHORT_CAP = 20  # turns each. Perfect play then watches the clock, so it needs a table for every turn
_SMALL_TABLES = 2**27  # bytes. Up to this, a table for every turn is kept whatever the cap
_WORKING_COPIES = 6  # of the layouts' codes, and of the tables by two grids, while they are being made
_OVERHEAD = 2**28  # bytes: Python, Numba and the threads' afterstates


@dataclass(frozen=True)
class Size:
    rules: Rules

    @property
    def unfinished(self) -> int:
        """The different grids with a card face down."""
        ranks = len(self.rules.ranks)
        return count_grids(self.rules, ranks + 1) - count_grids(self.rules, ranks)

    @property
    def layouts(self) -> int:
        """The ways that one player's cards can lie, before symmetry is allowed for."""
        return int((len(self.rules.ranks) + 1) ** self.rules.slots)

    @property
    def positions(self) -> int:
        """At the start of a turn: two unfinished grids and a top discard."""
        return self.unfinished**2 * len(self.rules.ranks)

    @property
    def turns(self) -> int:
        """Of both players, before the cap."""
        return PLAYERS * self.rules.turn_cap

    @property
    def turn_values(self) -> int:
        """Stored for a turn: the stock, a take of each rank, and some padding if that fills a cache line."""
        values = 1 + len(self.rules.ranks)
        return _LINE_VALUES if _LINE_VALUES - 2 <= values <= _LINE_VALUES else values

    @property
    def keeps_every_turn(self) -> bool:
        """Otherwise each sweep overwrites the last but one."""
        return self.rules.turn_cap <= _SHORT_CAP or self.turns * self._table_bytes <= _SMALL_TABLES

    @property
    def stages(self) -> int:
        """The tables of turns that are held at once."""
        return self.turns if self.keeps_every_turn else 2

    @property
    def peak_bytes(self) -> int:
        """About the most memory that solving takes, with a table of every position."""
        by_two_grids = _WORKING_COPIES * (self.unfinished**2 // 2) * _VALUE_BYTES
        return (self.stages + self.rules.last_lap) * self._table_bytes + by_two_grids + self.setup_bytes

    @property
    def setup_bytes(self) -> int:
        """For numbering the grids and valuing the opening, whatever the tables."""
        rules = self.rules
        faces = len(rules.ranks) + 1
        opened = min(math.comb(rules.slots, rules.opening_cards) * faces**rules.opening_cards, self.unfinished)
        return int((_WORKING_COPIES * self.layouts + opened**2 * faces) * _VALUE_BYTES + _OVERHEAD)

    @property
    def _table_bytes(self) -> int:
        return self.unfinished**2 * self.turn_values * _VALUE_BYTES
