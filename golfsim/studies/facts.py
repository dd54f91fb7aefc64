"""A view in a card player's terms: what the cards add up to, and what each swap would save."""

from functools import cached_property

import numpy as np

from golfsim.engine.effects import MoveEffects, effects_of
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.features.grids import GridFigures, grid_figures
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.moves import Action, Phase


class GridFacts:
    """Many games in one phase, with the moves that an agent would make. Unknown cards count the deck's mean."""

    def __init__(self, view: View, usual: Ints) -> None:
        self.view = view
        self.usual = usual
        self.games = np.arange(view.n)
        self.drawing = view.phase == Phase.DRAW
        self.placing = view.phase == Phase.PLACE

    @cached_property
    def mean(self) -> float:
        return float(deck_mean(self.view.rules, self.view.players))

    @cached_property
    def card(self) -> Ints:
        """The card in hand or, before the draw, the top discard."""
        return self.view.held if self.placing else self.view.top

    @cached_property
    def card_value(self) -> Ints:
        return self.view.values[self.card]

    @cached_property
    def mine(self) -> Ints:
        return self.view.cards[:, 0]

    @cached_property
    def unknown(self) -> Flags:
        return np.asarray(self.mine == HIDDEN)

    @cached_property
    def slot_value(self) -> Floats:
        """(n, slots): not a number where the card is unknown or gone."""
        return np.where(self.mine >= 0, self.view.values[np.maximum(self.mine, 0)], np.nan)

    @cached_property
    def _figures(self) -> GridFigures:
        return grid_figures(self.view, self.card)

    @property
    def known(self) -> Ints:
        """(n, players): the strokes of the cards that the mover knows, with peek costs."""
        return self._figures.known + self.view.fees

    @cached_property
    def hidden(self) -> Ints:
        """(n, players): how many cards the mover does not know."""
        return np.asarray((self.view.cards == HIDDEN).sum(axis=2))

    @cached_property
    def estimates(self) -> Floats:
        return np.asarray(self.known + self.hidden * self.mean)

    @cached_property
    def lead(self) -> Floats:
        """Over the best opponent."""
        return np.asarray(self.estimates[:, 1:].min(axis=1) - self.estimates[:, 0])

    @property
    def known_gains(self) -> Ints:
        """(n, slots): what the card would take off the known strokes."""
        return self._figures.gains

    @cached_property
    def gains(self) -> Floats:
        """(n, slots): what the card would take off the estimate."""
        return np.where(self.mine == REMOVED, -np.inf, self.known_gains + self.unknown * self.mean)

    @property
    def paired(self) -> Flags:
        """(n, slots): known to be in a match."""
        return self._figures.matched

    @cached_property
    def pairing(self) -> Flags:
        """(n, slots): where the card would complete a match that is not there now."""
        return np.asarray(self._figures.matching & (self.mine != self.card[:, None]) & (self.mine != REMOVED))

    @cached_property
    def pairs(self) -> Flags:
        return np.asarray(self.pairing.any(axis=1))

    @cached_property
    def face_down(self) -> Ints:
        """(n, players)."""
        return np.asarray((~self.view.face_up).sum(axis=2))

    @cached_property
    def rival_face_down(self) -> Ints:
        """The fewest that an opponent has."""
        return np.asarray(self.face_down[:, 1:].min(axis=1))

    @cached_property
    def effects(self) -> MoveEffects:
        return effects_of(self.view)

    @property
    def closing_slot(self) -> Flags:
        """(n, slots): where a swap would go out."""
        return self.effects.swap_closes

    @cached_property
    def usual_slot(self) -> Flags:
        """(n, slots): the slot that the agent would choose, if any."""
        return np.asarray(self.usual[:, None] - Action.SLOT == np.arange(self.view.rules.slots))

    def best_swap(self, slots: Flags) -> Ints:
        """The agent's own swap if it is among these slots, or else the one that gains most."""
        merit = np.where(slots, np.where(self.usual_slot, np.inf, self.gains), -np.inf)
        return np.asarray(Action.SLOT + merit.argmax(axis=1))

    def avoiding(self, slots: Flags) -> Ints:
        """The agent's own placing, unless it is in these slots: then the best other swap, or a discard."""
        others = ~slots & (self.mine != REMOVED)
        gain = np.where(others, self.gains, -np.inf).max(axis=1)
        instead = np.where((gain <= 0) & self.view.legal[:, Action.DISCARD], Action.DISCARD, self.best_swap(others))
        possible = others.any(axis=1) | self.view.legal[:, Action.DISCARD]
        return np.where((self.usual_slot & slots).any(axis=1) & possible, instead, self.usual)
