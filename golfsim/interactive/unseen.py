"""The cards of a real table that nobody has named yet.

The engine needs a card in every place, so it holds a placeholder in each of these. Naming a card exchanges its
placeholder with one of that rank from the same shuffle. So a shuffle's placeholders are always its unnamed cards.
"""

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Action, Phase

# A place is `seat * slots + slot`, or one of these.
HAND, TOP = -2, -1
_NAMED = -1  # in place of a shuffle's number


class Unseen:
    """Of a batch's one hole, from its deal on."""

    def __init__(self, batch: BatchState) -> None:
        self._rules = batch.rules
        self._reshuffles = 0
        self._shuffle_of = np.zeros(batch.players * batch.rules.slots + 2, int)  # by place
        self._shuffle_of[HAND] = _NAMED

    @property
    def places(self) -> Flags:
        return np.asarray(self._shuffle_of != _NAMED)

    def known_cards(self, batch: BatchState) -> Ints:
        """By place."""
        return np.where(self.places, HIDDEN, _cards(batch))

    def follow(self, action: int, phase: Phase, place: int, reshuffled: bool) -> None:
        """Keeps up with a move. `place` is the one that it names, if it names any."""
        self._reshuffles += reshuffled
        if action == Action.STOCK:
            self._shuffle_of[HAND] = self._reshuffles
        elif phase == Phase.PLACE and action >= Action.SLOT:
            self._shuffle_of[place] = self._shuffle_of[HAND]
            self._shuffle_of[HAND] = _NAMED

    def possible(self, batch: BatchState, place: int) -> Flags:
        """By rank: whether the card in a place could be one."""
        return self._possible_in(batch, self._shuffle_of[place])

    def possible_to_draw(self, batch: BatchState) -> Flags:
        if batch.truth().stock.any():
            return self._possible_in(batch, self._reshuffles)
        reshuffled = batch.clone()
        reshuffled.move(reshuffled.everyone, np.array([Action.STOCK], np.int64))
        possible = reshuffled.truth().stock[0] > 0
        possible[reshuffled.truth().held[0]] = True
        return np.asarray(possible)

    def _possible_in(self, batch: BatchState, shuffle: int) -> Flags:
        counts = np.bincount(_cards(batch)[self._shuffle_of == shuffle], minlength=len(self._rules.ranks))
        return np.asarray(counts + batch.truth().stock[0] * (shuffle == self._reshuffles) > 0)

    def name(self, batch: BatchState, place: int, rank: int) -> None:
        """Puts a card of a rank that is possible there in a place."""
        cards = _cards(batch)
        stock = batch.truth().stock
        shuffle = self._shuffle_of[place]
        alike = np.flatnonzero((self._shuffle_of == shuffle) & (cards == rank))
        if len(alike):
            cards[alike[0]] = cards[place]
        elif not self._rules.endless:
            stock[0, rank] -= 1
            stock[0, cards[place]] += 1
        cards[place] = rank
        self._shuffle_of[place] = _NAMED
        grids = cards[:HAND].reshape(1, batch.players, -1)
        batch.rearrange(batch.everyone, grids, cards[[HAND]], cards[[TOP]], stock)


def _cards(batch: BatchState) -> Ints:
    """By place."""
    truth = batch.truth()
    return np.concatenate([truth.cards.ravel(), truth.held, truth.top])
