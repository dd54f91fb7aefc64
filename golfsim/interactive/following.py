"""A game with real cards, which the person reports as it happens."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.rows import Ints
from golfsim.engine.state import FACE_UP, NONE
from golfsim.engine.view import Flags
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.interactive.session import Session
from golfsim.interactive.trail import Trail
from golfsim.interactive.unseen import HAND, TOP, Unseen
from golfsim.rules.cards import REMOVED, rank_index, spoken
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.rules.wording import counted

CARD = "card "  # starts a step that names a card, as in "card K"
START = "start "  # and a seat, which is to draw first in this hole
SCORES = "scores "  # and each seat's, which end the hole in place of its cards'
CHECKED = "checked"  # the cards that lay face down have been looked over
MOST_TYPED_STROKES = 999


class Moment(NamedTuple):
    """How things stood before a step."""

    mover: int | None
    wanted: int | None
    turn: int  # the mover's, from 1. It is 0 in the opening, and once play has ended
    is_holding: bool = False


class FollowedGame(Session):
    """The person reports every seat's moves, and names each card as it shows.

    A move waits until the cards that it shows have been named. To keep a turn short, some steps imply others:

    - A card, where none is wanted, is the draw from the stock. An opponent is taken to have discarded it.
    - An opponent's swap, with no card in hand, is of a draw from the stock.
    - An opponent is taken not to knock after their turn, until the next step says that they did.
    - An opponent's private opening is made for them where they have no choice.
    """

    def __init__(self, rules: Rules, players: int, me: int) -> None:
        self.moments: list[Moment] = []  # one for each step
        super().__init__(rules, [None] * players, me, seed=0)

    def _deal(self) -> None:
        super()._deal()
        self._unseen = Unseen(self._batch)
        self.trail = Trail()
        self._is_checked = False
        self._wanted = [TOP]  # places to name before anything else happens
        self._before_pass: BatchState | None = None
        self._pending: int | None = None  # the action that waits for those places

    # How things stand

    @property
    def wanted(self) -> int | None:
        """The place whose card must be named next. Once play has ended, that is each card still unseen."""
        if self.holes[-1].typed:
            return None
        places = self._wanted if self.mover is not None else np.flatnonzero(self._unseen.places).tolist()
        return places[0] if places else None

    @property
    def awaits_my_move(self) -> bool:
        return super().awaits_my_move and self.wanted is None

    @property
    def hole_is_over(self) -> bool:
        return super().hole_is_over and self.wanted is None

    @property
    def moment(self) -> Moment:
        if self.mover is None or self._phase == Phase.OPEN or self.wanted == TOP:
            return Moment(self.mover, self.wanted, 0)
        return Moment(self.mover, self.wanted, int(self._truth.turns[0, self.mover]) + 1, self._phase == Phase.PLACE)

    @property
    def has_half_a_move(self) -> bool:
        """Whether a move waits for a card that it shows."""
        return self._pending is not None

    @property
    def may_choose_starter(self) -> bool:
        """Until the first turn has begun."""
        has_begun = any(event.phase != Phase.OPEN for event in self.events)
        return self._phase == Phase.OPEN or (self._phase == Phase.DRAW and not has_begun and not self.has_half_a_move)

    @property
    def to_check(self) -> list[int]:
        """Once play has ended: the places whose cards were named while face down, where a slip goes unseen."""
        if not self.hole_is_over or self.holes[-1].typed or self._is_checked:
            return []
        face_down = np.flatnonzero(self._truth.status & FACE_UP == 0).tolist()
        return [place for place in face_down if self.moments[self.trail.steps[place]].mover is not None]

    @property
    def may_have_knocked(self) -> int | None:
        """The opponent who has just been taken not to knock."""
        return self.events[-1].seat if self._before_pass else None

    def possible_cards(self) -> Flags | None:
        """By rank: which could be named now. None if no card can be."""
        if self.wanted is not None:
            return self._unseen.possible(self._batch, self.wanted)
        if self._phase == Phase.DRAW:
            return self._unseen.possible_to_draw(self._batch)
        return self._unseen.possible(self._batch, HAND) if self._unseen.places[HAND] else None

    def _why_not(self, ranks: str) -> str:
        """Why cards that `possible_cards` leaves out cannot be named."""
        if any(event.reshuffled for event in self.events) or not self._truth.stock.any():
            return f"No {ranks} can be there: each has been seen, or is on the other side of the reshuffle."
        return f"No {ranks} is left: every one has been seen."

    @property
    def _phase(self) -> Phase | None:
        return None if self.mover is None else Phase(self._truth.phase[0])

    def _known_cards(self) -> tuple[Ints, int, int]:
        cards = self._unseen.known_cards(self._batch)
        return cards[:HAND].reshape(self.players, -1), int(cards[HAND]), int(cards[TOP])

    # Changing it

    def play(self, step: str) -> None:
        moment = self.moment
        super().play(step)
        self.moments.append(moment)

    def _replay(self, until: int) -> None:
        self.moments = self.moments[: self.holes[self.hole_of(until)].first_step]
        super()._replay(until)

    def _take(self, step: str) -> None:
        if step == "knock" and self._before_pass:
            self._knock_after_all(self._before_pass)
        elif step.startswith(START):
            self._start_with(_numbers(step, 1, 0, self.players - 1)[0])
        elif step.startswith(SCORES):
            typed = _numbers(step, self.players, -MOST_TYPED_STROKES, MOST_TYPED_STROKES)
            self.holes[-1] = replace(self.holes[-1], typed=typed)
        elif step == CHECKED and self.hole_is_over:
            self._is_checked = True
        elif step.startswith(CARD):
            self._name(rank_index(step.removeprefix(CARD), self.rules.ranks))
        elif self.wanted is not None:
            raise GolfError(f"A card must be named before {quoted(step)}.")
        else:
            if step.startswith("swap ") and self._phase == Phase.DRAW and self.mover != self.me:
                self._check_after_a_draw(step)
                self._begin(Action.STOCK)
            self._begin(self._legal_action(step))
        self._before_pass = None
        self._make_implied_moves()

    def _start_with(self, seat: int) -> None:
        if not self.may_choose_starter:
            raise GolfError("Who starts is chosen before the first turn.")
        self._batch.choose_starters(self._batch.everyone, seat)

    def _check_after_a_draw(self, move: str) -> None:
        """Tries it on a copy, so that a refusal leaves the draw unmade."""
        batch = self._batch
        self._play_on(batch.clone())
        try:
            self._batch.move(batch.everyone, np.array([Action.STOCK], np.int64))
            self._legal_action(move)
        finally:
            self._play_on(batch)

    def _knock_after_all(self, before_pass: BatchState) -> None:
        self._play_on(before_pass)
        self.events.pop()
        self._make(Action.KNOCK)

    def _name(self, rank: int) -> None:
        if (possible := self.possible_cards()) is None:
            raise GolfError("No card is showing now.")
        if not possible[rank]:
            raise GolfError(self._why_not(spoken(self.rules.ranks[rank])))
        while (place := self.wanted) is None:
            self._begin(Action.STOCK if self._phase == Phase.DRAW else Action.DISCARD)
        self._unseen.name(self._batch, place, rank)
        self.trail.name(place, len(self.steps))
        self._wanted = self._wanted[1:]
        if place == HAND and self.mover == self.me:
            self.events[-1] = replace(self.events[-1], came=rank)
        if self._pending is not None and not self._wanted:
            self._make(self._pending)

    def _begin(self, action: int) -> None:
        self._wanted = self._places_shown_by(action)
        self._pending = action
        if not self._wanted:
            self._make(action)

    def _places_shown_by(self, action: int) -> list[int]:
        """The unseen ones. The engine says what a move shows, so it is tried on a copy."""
        if action < Action.SLOT and action != Action.DISCARD:
            return []
        trial = self._batch.clone()
        trial.pause_after_each_hole()
        trial.move(trial.everyone, np.array([action], np.int64))
        came, went = self._shown_by_last_move(trial)
        if action == Action.DISCARD:
            shown = {HAND: went}
        elif self._phase == Phase.PLACE:
            shown = {HAND: came, self._place_of(action): went}
        else:
            shown = {self._place_of(action): came}
        return [place for place, card in shown.items() if card != NONE and self._unseen.places[place]]

    def _place_of(self, action: int) -> int:
        return int(self._truth.mover[0]) * self.rules.slots + action - Action.SLOT

    def _make(self, action: int) -> None:
        place = self._place_of(action)
        super()._make(int(action))
        event = self.events[-1]
        self._unseen.follow(action, event.phase, place, event.reshuffled)
        removed = np.flatnonzero(self._truth.cards == REMOVED).tolist()
        self.trail.follow(action, event.phase, place, event.reshuffled, removed)
        self._pending = None
        if action == Action.STOCK and event.seat == self.me:
            # A draw is named once it is made, as it may come from a reshuffle.
            self.events[-1] = replace(event, came=NONE)
            self._wanted = [HAND]

    def _make_implied_moves(self) -> None:
        while self.wanted is None and self.mover not in (None, self.me):
            if self._phase == Phase.KNOCK:
                self._before_pass = self._batch.clone()
                self._make(Action.PASS)
            elif (action := self._forced_peek()) is not None:
                self._make(action)
            else:
                return

    def _forced_peek(self) -> int | None:
        if self._phase != Phase.OPEN or self.rules.opening != "peek":
            return None
        view = self.view()
        choices = np.flatnonzero(view.legal[0]).tolist()
        return choices[0] if len(choices) == self.rules.opening_cards - view.peeked[0, 0].sum() else None


def _numbers(step: str, count: int, lowest: int, highest: int) -> list[int]:
    """Those that follow a step's first word."""
    words = step.split()[1:]
    if len(words) != count or not all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words):
        raise GolfError(f"Give {counted(count, 'whole number')}.")
    return [whole_number("Each number", int(word), lowest, highest) for word in words]
