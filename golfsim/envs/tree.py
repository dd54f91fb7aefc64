"""One hole as a game tree, in which chance deals and draws each card by name."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import LEGAL
from golfsim.engine.features.compact import compact_layout
from golfsim.engine.history import EVERYONE
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE, PLACE, SLOT, STOCK
from golfsim.rules.model import Rules


@dataclass(frozen=True, eq=False)
class Node:
    """It never changes, so copies share it. Chance deals each seat's grid in reading order, and then the discard."""

    rules: Rules
    players: int
    cards: tuple[int, ...] = ()  # all that chance has given, in order
    batch: BatchState | None = None  # once the deal is complete
    is_drawing: bool = False  # the mover has chosen the stock, and chance is to name the card
    reshuffles: tuple[int, ...] = ()  # the place in `cards` of the first after each

    def __deepcopy__(self, _: object) -> Self:
        return self

    @property
    def is_chance(self) -> bool:
        return self.batch is None or self.is_drawing

    @cached_property
    def mover(self) -> int:
        """Or NONE, before the first move and after the last."""
        return NONE if self.batch is None or self.batch.truth().over[0] else int(self.batch.truth().mover[0])

    @cached_property
    def legal(self) -> list[int]:
        bits = int(self.batch.survey()[LEGAL, 0]) if self.batch else 0
        return [action for action in range(bits.bit_length()) if bits >> action & 1]

    @cached_property
    def stock(self) -> Ints:
        """How many of each rank."""
        if self.batch:
            return np.asarray(self.batch.truth().stock[0])
        dealt = np.bincount(np.array(self.cards, int), minlength=len(self.rules.ranks))
        return np.asarray(self.rules.counts(self.players) - dealt * (not self.rules.endless))

    @cached_property
    def chances(self) -> list[tuple[int, float]]:
        counts = self.stock
        if not counts.any():  # only a draw shows what the engine would reshuffle
            truth = self._moved(STOCK, NONE).truth()
            counts = truth.stock[0] + (np.arange(len(counts)) == truth.held[0])
        return [(int(rank), float(counts[rank] / counts.sum())) for rank in np.flatnonzero(counts)]

    def after(self, action: int) -> "Node":
        """A legal move or, at a chance node, a rank that can come."""
        if not self.is_chance:
            return replace(self, is_drawing=True) if action == STOCK else replace(self, batch=self._moved(action, NONE))
        cards = (*self.cards, action)
        if self.batch is None:
            return replace(self, cards=cards, batch=self._dealt(cards))
        reshuffles = self.reshuffles + (len(self.cards),) * (not self.stock.any())
        return replace(self, cards=cards, batch=self._moved(STOCK, action), is_drawing=False, reshuffles=reshuffles)

    def _dealt(self, cards: tuple[int, ...]) -> BatchState | None:
        if len(cards) <= self.players * self.rules.slots:
            return None
        batch = BatchState(self.rules, self.players, 1, seed=0)
        batch.keep_history()
        batch.start(batch.everyone, 0)
        batch.lay_out(batch.everyone, [(np.reshape(cards[:-1], (self.players, -1)).tolist(), cards[-1], [])])
        return batch

    def _moved(self, action: int, card: int) -> BatchState:
        assert self.batch is not None
        batch = self.batch.clone()
        batch.move(batch.everyone, np.array([action]), np.array([card]))
        return batch

    def resampled_cards(self, seat: int, generator: np.random.Generator) -> list[int]:
        """`cards`, with all that a seat has not seen drawn again. The same moves can be made with them."""
        cards = np.array(self.cards, int)
        hidden = self._hidden_from(seat)
        # Each earlier stock was drawn to its end, so its hidden cards can only change places.
        stocks = np.searchsorted(self.reshuffles, hidden, side="right")
        left = np.repeat(np.arange(len(self.stock)), self.stock)
        for number in range(len(self.reshuffles) + 1):
            places = hidden[stocks == number]
            pool = (
                left
                if self.rules.endless
                else np.append(cards[places], left[: len(left) * (number == len(self.reshuffles))])
            )
            cards[places] = generator.choice(pool, len(places), replace=self.rules.endless)
        return list(map(int, cards))

    def _hidden_from(self, seat: int) -> Ints:
        """Their places in `cards`. A card that has left a hand or a grid has been shown."""
        batch = self.batch
        if batch is None or self.mover == NONE:
            return np.arange(len(self.cards) if batch is None else 0)
        origins = np.arange(self.players * self.rules.slots).reshape(self.players, -1)
        history = batch.history(batch.everyone, np.array([EVERYONE]))[0]
        latest = origins.size
        in_hand = NONE
        for player, phase, action in zip(history.player[0], history.phase[0], history.action[0], strict=True):
            if phase == PLACE and action >= SLOT:
                origins[player, action - SLOT] = in_hand
            latest += action == STOCK
            in_hand = latest if action == STOCK else NONE
        layout = compact_layout(self.rules, self.players)
        seen: Any = np.empty((1, layout["holes_left"].slice.stop), np.uint8)
        batch.observe_compactly(seat, seen)
        unknown = np.roll(seen[0, layout["cards"].slice].reshape(origins.shape) == 0, seat, axis=0)
        return np.append(origins[unknown], [in_hand] * int(in_hand != NONE and self.mover != seat)).astype(np.int64)
