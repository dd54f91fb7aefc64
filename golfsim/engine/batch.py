"""Python's handle on blocks of holes: seat the policies, deal, and step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine import rows
from golfsim.engine.chance import stream_seed
from golfsim.engine.exchange import Ints, count_waiting, hand_in, observe
from golfsim.engine.loop import CERTAIN, LoopConfig, advance
from golfsim.engine.luck import Luck
from golfsim.engine.policy import Policy
from golfsim.engine.queue import Outcome
from golfsim.engine.rulebook import round_steps, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.state import HIGHEST_STARTS, NONE, SCORED, TO_DEAL, Block
from golfsim.engine.view import Snapshot, View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

_REFILL_ROUNDS = 2  # what a refill costs, in rounds of the simplest policies
_PYTHON_EFFORT = 10


@dataclass(frozen=True)
class Decision:
    """The lanes that wait for one seat in one phase, and what that seat knows there."""

    seat: int
    lanes: Ints
    snapshot: Snapshot

    @property
    def view(self) -> View:
        return View(self.snapshot)


class BatchState:
    """Lanes that each hold a hole. A seat with no policy has its moves handed in through `move`."""

    def __init__(self, rules: Rules, players: int, lanes: int, seed: int, salt: int = 0) -> None:
        """`salt` gives other labels to the same deals, so that a replayed deal looks new to an agent."""
        self.rules, self.players, self.seed, self.salt = rules, players, seed, salt
        self.blocks = -(-lanes // LANES)
        self.memory = Memory(Block, self.blocks)
        self.state = self.memory.array
        self.state["phase"], self.state["action"], self.state["forced"] = SCORED, NONE, NONE
        self._rulebook = rulebook(rules, players)
        self._config = Memory(LoopConfig)
        self._config.array["seeds"] = stream_seed(seed, "cards"), stream_seed(seed, "noise")
        # The course holds bare addresses, so these keep their memory alive.
        self._policies: list[Policy | None] = [None] * players
        self._queued: tuple[Memory | None, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same holes, but no policies and no queue."""
        return BatchState, (self.rules, self.players, self.blocks * LANES, self.seed, self.salt), self.memory

    def __setstate__(self, memory: Memory) -> None:
        self.memory.bytes[:] = memory.bytes

    def seat(self, seat: int, policy: Policy | None, forget: float = 0) -> None:
        self._policies[seat] = policy
        chair = self._config.array["seat"][0, seat]
        chair["phases"] = sum(1 << phase for phase in Phase if self._is_compiled(seat, phase))
        chair["forgets"] = round(forget * CERTAIN)
        if policy:
            chair["policy"], chair["settings"], chair["parts"] = policy.address, policy.settings.address, policy.parts
            chair["opening_parts"] = 0 if policy.opens_blind else policy.parts
        efforts = [policy.effort if policy else _PYTHON_EFFORT for policy in self._policies]
        self._config.array["refill_cost"] = _REFILL_ROUNDS * LANES * self.players / sum(efforts)

    def _is_compiled(self, seat: int, phase: Phase) -> bool:
        policy = self._policies[seat]
        return policy is not None and phase not in policy.leaves

    def queue(
        self,
        holes: int,
        first_deal: int = 0,
        tees: Memory | None = None,
        census: Memory | None = None,
        rows: bool = True,
    ) -> Any:
        """Lines up holes for the free lanes. Gives the `Outcome` rows that they will fill, if those are wanted."""
        self._queued = (tees, Memory(Outcome, holes) if rows else None, census)
        self._config.array["queue"] = (holes, 0, first_deal, *(part.address if part else 0 for part in self._queued))
        return self._queued[1] and self._queued[1].array

    def measure_luck(self) -> Any:
        """(blocks, LANES): the luck in seat 0's margin, which grows from now on. Every policy must appraise."""
        self._luck = Memory(Luck, self.blocks)
        self._config.array["luck"] = self._luck.address
        return self._luck.array["margin"]

    def deal(self, lanes: Ints, deals: Any) -> None:
        """Starts these deals in these lanes, and leaves the other lanes as they are."""
        self.write("deal", lanes, deals)
        self.write("phase", lanes, TO_DEAL)
        self.advance()

    def lay_out(self, lanes: Ints, grids: Ints, tops: Ints, starters: Ints | int) -> None:
        """Replaces the cards of holes just dealt. The rest of the deck becomes the stock."""
        dealt = np.column_stack([grids.reshape(len(lanes), -1), tops])
        stock = np.tile(self.rules.counts(self.players), (len(lanes), 1))
        np.subtract.at(stock, (np.arange(len(lanes))[:, None], dealt), int(not self.rules.endless))
        self.write("card", lanes, grids)
        self.write("top", lanes, tops)
        self.write("stock", lanes, stock.cumsum(axis=1))
        self.write("starter", lanes, starters)
        if not self.rules.opening_cards:
            # With no card showing, the tie for the highest goes to whoever was dealt to first.
            starters = np.where(starters == HIGHEST_STARTS, self.read("first_seat", lanes), starters)
            self.write("starter", lanes, starters)
            self.write("mover", lanes, starters)

    def fork(self, lanes: Ints, salt: int) -> "BatchState":
        """New tables, with no policies, whose first lanes are copies of these that draw in step."""
        fork = BatchState(self.rules, self.players, len(lanes), self.seed, salt)
        by_seat = ("last_take", "last_discard", "turns", "takes", "fees", "totals")
        shapes = dict.fromkeys(by_seat, (self.players,)) | {"strokes": (0,), "stock": (len(self.rules.ranks),)}
        rows.copy(
            self.memory,
            fork.memory,
            lanes,
            shapes | dict.fromkeys(("card", "status"), (self.players, self.rules.slots)),
        )
        fork.state["in_step"].view(np.int8)[:] = -1
        return fork

    def advance(self) -> None:
        advance(self._rulebook.address, self._config.address, self.memory.address, self.blocks)

    def waiting(self, seat: int, phase: Phase) -> Decision | None:
        blocks = count_waiting(self.memory.address, self.blocks, seat, int(phase))
        if not blocks:
            return None
        sights = Memory(Sight, blocks)
        lanes, spots = np.empty((2, blocks * LANES), np.int64)
        found = observe(
            self._rulebook.address, self.memory.address, self.blocks, seat, int(phase), sights.address, lanes, spots
        )
        snapshot = Snapshot(self.rules, self.players, phase, sights, spots[:found], self.salt)
        return Decision(seat, lanes[:found], snapshot)

    def move(self, lanes: Ints, actions: Ints) -> None:
        """Plays actions that are known to be legal, and whatever the compiled policies do next."""
        hand_in(self.memory.address, lanes, actions)
        self.advance()

    def decisions(self, first_seat: int = 0) -> Iterator[Decision]:
        """Plays on until only seats before `first_seat` are waited for. Answer each decision with `move`."""
        self.advance()
        steps = round_steps(self.rules, self.players)
        steps = [(seat, phase) for seat, phase in steps if seat >= first_seat and not self._is_compiled(seat, phase)]
        while steps and ((self.state["phase"] != SCORED) & (self.state["mover"] >= first_seat)).any():
            for seat, phase in steps:
                if decision := self.waiting(seat, phase):
                    yield decision

    def read(self, field: str, lanes: Ints, *shape: int) -> Ints:
        return rows.read(self.memory, field, lanes, *shape)

    def write(self, field: str, lanes: Ints, values: Ints | Sequence[int] | int) -> None:
        rows.write(self.memory, field, lanes, values)
