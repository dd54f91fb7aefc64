"""The worlds that a rollout starts from. A world is a position with every card decided, and the stock's order too."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.chance import stream_seed
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import NONE
from golfsim.engine.view import View, snapshot_of
from golfsim.search.beliefs import belief_in, has_secrets
from golfsim.search.equity import Standing

_WORLD_BITS = 30  # each seed has this many bits of world numbers to itself


class Worlds(Protocol):
    @property
    def seat(self) -> int:
        """The mover's."""

    def __len__(self) -> int: ...

    def forks(self, copies: int) -> Iterator[BatchState]:
        """Batches that hold, end to end, so many copies of all the worlds. Copies of a world draw the same cards."""


@dataclass(frozen=True)
class SampledWorlds:
    """Determinizations of one position, with the mover in seat 0. They rest only on what the mover knows."""

    view: View  # of one game or, for a typed position, of many ways in which it could have come about
    belief: Memory | None  # about the opponents' secrets. With none, any unseen card is as likely as another
    numbers: range  # a world's number settles all its cards
    _sights: Snapshot
    seat = 0

    @property
    def are_modelled(self) -> bool:
        """Whether they rest on a guess at how people play, and not on the rules alone."""
        return self.belief is not None or self.view.n > 1

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, which: slice) -> "SampledWorlds":
        """Some of the worlds, from one multiple of 64 to another."""
        return replace(self, numbers=self.numbers[which])

    def forks(self, copies: int) -> Iterator[BatchState]:
        yield BatchState.imagined(self._sights, self.numbers, self.belief, copies)


def sample_worlds(
    view: View, model: Player | None, seed: int | str | None = None, standing: Standing | None = None
) -> SampledWorlds:
    """An all but endless supply of worlds, to be sliced.

    Args:
        view: One position.
        model: Whose habits say what the opponents' secrets are likely to be.
        seed: By default, the position's own noise, so that an agent's search repeats with its deal.
        standing: The game that those who play on are to mind. By default, each world is a single hole.
    """
    snapshot = snapshot_of(view)
    bits = snapshot.read("noise")[0] if seed is None else stream_seed(seed, "playouts")
    first = int(bits) % 2**32 << _WORLD_BITS
    belief = belief_in(model, view.rules, view.players, view.n == 1) if model and has_secrets(view) else None
    sights = snapshot.packed(np.arange(-(-view.n // LANES) * LANES) % view.n)
    standing = standing or Standing((0,) * view.players, holes_left=0)
    sights.sights.array["totals"][:, : view.players] = np.array(standing.totals)[:, None]
    sights.sights.array["holes_left"] = NONE if standing.holes_left is None else standing.holes_left
    return SampledWorlds(view, belief, range(first, first + 2**_WORLD_BITS), sights)


@dataclass(frozen=True)
class TrueWorlds:
    """Some games of a batch, on the cards that they have. An agent may choose by them only if it imagined the batch."""

    batch: BatchState
    games: Ints  # in which `seat` is to move
    seat: int
    salt: int  # copy `i` is labelled with `salt + i`, so that no agent can remember its cards from another

    def __len__(self) -> int:
        return len(self.games)

    def forks(self, copies: int) -> Iterator[BatchState]:
        return (self.batch.branch(self.games, self.salt + copy) for copy in range(copies))
