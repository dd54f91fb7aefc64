"""What lies behind a view: sights that were copied from a batch, and cannot reach it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from golfsim.engine import rows
from golfsim.engine.features.margins import Floats
from golfsim.engine.history import Log
from golfsim.engine.jit import entry
from golfsim.engine.legality import find_legal
from golfsim.engine.luck import ActionValues
from golfsim.engine.policy import Policy, Settings
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import SCRATCH_OFFSET, Sight
from golfsim.engine.simd import LANES, Memory, at, call, lane_of
from golfsim.engine.state import NONE, SLOT
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase


class ValueRows(NamedTuple):
    """`ActionValues`, with a row for each game."""

    action: Floats
    card: Floats


@dataclass(frozen=True)
class Snapshot:
    rules: Rules
    players: int
    phase: Phase
    sights: Memory
    spots: Ints  # the lane of each game among the sights
    salt: int = 0
    log: Log | None = None  # with players counted from the mover

    @classmethod
    def of_positions(cls, rules: Rules, players: int, phase: Phase, known: Mapping[str, Any]) -> "Snapshot":
        """From the fields of a `Sight`, each with a row for every game or one for all."""
        games = max(map(len, known.values()))
        snapshot = cls(rules, players, phase, Memory(Sight, -(-games // LANES)), np.arange(games))
        snapshot.sights.array["phase"] = phase
        for field, values in {"asked": [True], **known}.items():
            rows.write(snapshot.sights, field, snapshot.spots, np.asarray(values))
        return snapshot._with_legal_moves()

    def _with_legal_moves(self) -> "Snapshot":
        _find_legal(rulebook(self.rules, self.players).address, self.sights.address, len(self.sights.array))
        return self

    def packed(self, games: Ints) -> "Snapshot":
        """A copy of some games, which may repeat, in lanes that follow each other. It keeps no history."""
        sights = self._copied(self.spots[games])
        return Snapshot(
            self.rules, self.players, self.phase, sights, np.arange(len(games)), self.salt
        )._with_legal_moves()

    def of_games(self, which: Any) -> "Snapshot":
        """Some of the games, chosen as from an array."""
        games = np.arange(len(self.spots))[which].flatten()
        return replace(self, spots=self.spots[games], log=None if self.log is None else self.log[games])

    def sights_of_worlds(self, worlds: int) -> tuple[Memory, Ints]:
        """Sights with each game in `worlds` lanes in a row, and the one that fills each block. Like blocks share."""
        blocks = -(-len(self.spots) * worlds // LANES)
        if len(self.spots) == 1:
            return self._in_every_lane, np.zeros(blocks, np.int64)
        by_block = self.spots.take(np.arange(blocks * LANES) // worlds, mode="clip").reshape(blocks, LANES)
        differs = np.append(True, (by_block[1:] != by_block[:-1]).any(axis=1))
        return self._copied(by_block[differs].ravel()), differs.cumsum() - 1

    @cached_property
    def _in_every_lane(self) -> Memory:
        """Kept, as a search loads one game again and again."""
        return self._copied(self.spots.repeat(LANES))

    def _copied(self, spots: Ints) -> Memory:
        sights = Memory(Sight, -(-len(spots) // LANES))
        rows.copy(self.sights, sights, spots, rows.parts_in_use(self.rules, self.players))
        sights.array["phase"] = self.phase
        return sights

    def read(self, field: str, *shape: int) -> Ints:
        return rows.read(self.sights, field, self.spots, *shape)

    def ask(self, policy: Policy) -> Ints:
        """A compiled policy's actions."""
        book, blocks = rulebook(self.rules, self.players), len(self.sights.array)
        _consult(book.address, policy.address, policy.settings.address, self.sights.address, blocks)
        return self.read("action")

    def action_values(self, policy: Policy) -> ValueRows:
        """From a policy that has values."""
        self.sights.array["wants_values"] = True
        self.ask(policy)
        self.sights.array["wants_values"] = False
        sights = self.sights.bytes.reshape(len(self.sights.array), -1)
        scratch = sights[:, SCRATCH_OFFSET : SCRATCH_OFFSET + ActionValues.dtype.itemsize]
        values = scratch.view(ActionValues.dtype)[:, 0]
        blocks, lanes = np.divmod(self.spots, LANES)
        return ValueRows(
            values["action"][blocks, : SLOT + self.rules.slots, lanes].astype(np.float64),
            values["card"][blocks, : len(self.rules.ranks), lanes].astype(np.float64),
        )

    def first_illegal(self, actions: Ints) -> int:
        """The index of the first action that is not legal, or -1."""
        return _first_illegal(self.sights.address, self.spots, actions, self.rules.slots)


@entry
def _find_legal(rules_address: int, sights: int, blocks: int) -> None:
    for index in range(blocks):
        find_legal(at(Rulebook, rules_address, 0), at(Sight, sights, index))


@entry
def _consult(rules_address: int, policy: int, settings: int, sights: int, blocks: int) -> None:
    for index in range(blocks):
        call(policy, at(Rulebook, rules_address, 0), at(Sight, sights, index), at(Settings, settings, 0))


@entry
def _first_illegal(sights: int, spots: Ints, actions: Ints, slots: int) -> int:
    for index in range(len(spots)):
        sight, action = lane_of(at(Sight, sights, spots[index] // LANES), spots[index] % LANES), actions[index]
        if not (0 <= action < SLOT + slots and sight.legal[action]):
            return index
    return NONE
