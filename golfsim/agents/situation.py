"""One game at a time, with cards by name: what a simple agent's `choose` is given."""

from functools import cached_property

import numpy as np

from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.model import Rules
from golfsim.rules.moves import move_name, slot_name

NamedGrid = dict[str, str | None]


class Situation:
    """The mover's knowledge of one game. A grid maps each slot to its rank, or to None if unknown."""

    def __init__(self, view: View, index: int) -> None:
        self._view, self._index = view, index
        self.rules: Rules = view.rules
        self.phase: str = view.phase.name.lower()
        """One of open, draw, place, flip and knock."""

    def __str__(self) -> str:
        return self._view.describe(self._index)

    @cached_property
    def legal(self) -> list[str]:
        """The moves that may be made, such as `swap b2`."""
        allowed = np.flatnonzero(self._view.legal[self._index]).tolist()
        return [move_name(action, self._view.phase, self.rules) for action in allowed]

    @cached_property
    def me(self) -> NamedGrid:
        return self._grid(0)

    @cached_property
    def opponents(self) -> list[NamedGrid]:
        """Their grids, in turn order."""
        return [self._grid(player) for player in range(1, self._view.players)]

    @cached_property
    def face_down(self) -> list[str]:
        """The mover's slots that are face down."""
        face_up = self._view.face_up[self._index, 0].tolist()
        return [slot_name(slot, self.rules.columns) for slot, shown in enumerate(face_up) if not shown]

    @property
    def top(self) -> str | None:
        return self._name(self._view.top[self._index])

    @property
    def held(self) -> str | None:
        return self._name(self._view.held[self._index])

    @property
    def unseen(self) -> dict[str, int]:
        """How many of each rank could still be anywhere."""
        return dict(zip(self._view.ranks, self._view.unseen[self._index].tolist(), strict=True))

    @property
    def turn(self) -> int:
        """Turns that the mover has finished."""
        return int(self._view.turn[self._index])

    @property
    def last_turn(self) -> bool:
        """Whether someone has closed."""
        return bool(self._view.closer[self._index] >= 0)

    @property
    def hole_id(self) -> int:
        return int(self._view.hole_id[self._index])

    @property
    def noise(self) -> float:
        """A fresh seeded number in [0, 1)."""
        return float(self._view.noise[self._index])

    def value(self, rank: str | None) -> float:
        """A rank's strokes. For None, the mean of the unseen cards."""
        return self._unseen_mean if rank is None else self.rules.values[rank]

    @cached_property
    def _unseen_mean(self) -> float:
        unseen = self._view.unseen[self._index]
        return float(unseen @ self._view.values / max(unseen.sum(), 1))

    def _name(self, rank: int) -> str | None:
        return None if rank == HIDDEN else self._view.ranks[rank]

    def _grid(self, player: int) -> NamedGrid:
        cards = enumerate(self._view.cards[self._index, player].tolist())
        return {slot_name(slot, self.rules.columns): self._name(rank) for slot, rank in cards if rank != REMOVED}
