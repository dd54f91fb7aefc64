"""One person's game, a move at a time. The terminal and the page both play through it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.games import is_won, next_starters
from golfsim.engine.rows import Ints
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE, PUBLIC
from golfsim.engine.view import View
from golfsim.errors import GolfError, quoted
from golfsim.games.transcript import transcripts
from golfsim.interactive.seen import Event, Seen
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, move_name, parse_move

NEXT_HOLE = "next hole"


@dataclass(frozen=True)
class HoleLog:
    """How a hole began and, once it is over, its line of a record."""

    first_step: int
    totals: list[int]  # of the holes before it
    starter: int | None  # None leaves it to the rules
    transcript: dict[str, Any] | None = None
    typed: list[int] | None = None  # scores that the person gave, in place of the cards'

    @property
    def strokes(self) -> list[int] | None:
        return self.typed or (self.transcript["strokes"] if self.transcript else None)


class Session:
    """A game from one seat. `agents` has None for each seat that no agent plays.

    `steps` is all that has happened. A new session that plays the same steps is the same game.
    """

    def __init__(self, rules: Rules, agents: Sequence[Agent | None], me: int, seed: int) -> None:
        self.rules = rules
        self.players = len(agents)
        self.me = me
        self.steps: list[str] = []
        self.holes = [HoleLog(0, [0] * self.players, None)]
        self._agents = agents
        self._seed = seed
        self._own_steps: list[int] = []  # the places in `steps` of those that the person made
        self._deal()

    def _deal(self) -> None:
        """Starts the latest of `holes`."""
        hole = self.holes[-1]
        number = len(self.holes) - 1
        batch = BatchState(self.rules, self.players, 1, self._seed, whole_games=True)
        batch.keep_history()
        batch.start(batch.everyone, number)
        batch.place_in_games(batch.everyone, np.array([number]), np.array([hole.totals]))
        if hole.starter is not None:
            batch.choose_starters(batch.everyone, hole.starter)
        self._play_on(batch)
        self.events: list[Event] = []  # of this hole

    def _play_on(self, batch: BatchState) -> None:
        batch.pause_after_each_hole()
        batch.seat(self._agents, stops=list(Phase))
        self._batch = batch
        self._truth = batch.truth()

    # How things stand

    @property
    def mover(self) -> int | None:
        """The seat that is to move."""
        return None if self._truth.over[0] or self.holes[-1].typed else int(self._truth.mover[0])

    @property
    def starter(self) -> int | None:
        """The seat that draws first in this hole. None until an opening has shown who has the highest cards."""
        return int(self._truth.starter[0]) if self._truth.starter[0] >= 0 else None

    @property
    def awaits_agent(self) -> bool:
        return self.mover is not None and self._agents[self.mover] is not None

    @property
    def awaits_my_move(self) -> bool:
        return self.mover == self.me

    @property
    def hole_is_over(self) -> bool:
        return self.mover is None

    @property
    def game_is_over(self) -> bool:
        if not self.hole_is_over:
            return False
        return len(self.holes) == MAX_GAME_HOLES or bool(is_won(self.rules, len(self.holes), np.array(self.totals)))

    @property
    def penalised(self) -> bool:
        """Whether the hole is over, and its closer was given the penalty."""
        return self.hole_is_over and bool(self._truth.penalised[0])

    @property
    def capped(self) -> bool:
        return self.hole_is_over and bool(self._truth.capped[0])

    @property
    def transcripts(self) -> list[dict[str, Any]]:
        """The finished holes, as a record has them."""
        return [hole.transcript for hole in self.holes if hole.transcript]

    @property
    def played_out(self) -> list[int]:
        """The numbers, from 1, of the holes that have a transcript."""
        return [number for number, hole in enumerate(self.holes, start=1) if hole.transcript]

    @property
    def scores(self) -> list[list[int]]:
        """Each seat's strokes in each finished hole."""
        return [strokes for hole in self.holes if (strokes := hole.strokes)]

    @property
    def totals(self) -> list[int]:
        scores = self.scores
        return [sum(strokes[seat] for strokes in scores) for seat in range(self.players)]

    @property
    def fees(self) -> list[int]:
        """What each seat has paid to peek, in this hole."""
        peeks = [event.seat for event in self.events if event.phase == Phase.DRAW and event.action >= Action.SLOT]
        return [self.rules.peek_cost * peeks.count(seat) for seat in range(self.players)]

    @property
    def can_undo(self) -> bool:
        return bool(self._own_steps)

    def view(self) -> View:
        """What the mover knows."""
        decision = self._batch.waiting(ANY_SEAT, Phase(self._truth.phase[0]))
        assert decision is not None
        return decision.view

    def seen(self) -> Seen:
        """The table as the person sees it."""
        truth = self._truth
        status = truth.status[0]
        cards, held, top = self._known_cards()
        return Seen(
            me=self.me,
            cards=cards,
            face_up=(status & FACE_UP != 0) | (bool(truth.over[0]) & (cards != HIDDEN)),
            peeked=status & LOOKED_AT != 0,
            top=top,
            held=held,
            holding=bool(truth.held[0] != NONE),
            stock_size=None if self.rules.endless else int(truth.stock.sum()),
            mover=self.mover,
            closer=None if truth.closer[0] == NONE else int(truth.closer[0]),
        )

    def _known_cards(self) -> tuple[Ints, int, int]:
        """The grids, the card in hand and the top discard, with `HIDDEN` where the person does not know them."""
        truth = self._truth
        status = truth.status[0]
        known = (status & PUBLIC != 0) | bool(truth.over[0])
        known[self.me] |= status[self.me] & LOOKED_AT != 0
        is_held_openly = self.mover == self.me or (self.events and self.events[-1].action == Action.TAKE)
        held = int(truth.held[0]) if is_held_openly else HIDDEN
        return np.where(known, truth.cards[0], HIDDEN), held, int(truth.top[0])

    # Changing it

    def play(self, step: str) -> None:
        """Takes a step: a move such as `"swap b2"`, whoever's it is, or `NEXT_HOLE`."""
        is_own = not self.awaits_agent
        if step == NEXT_HOLE:
            self._start_next_hole()
        else:
            self._take(step)
        if is_own:
            self._own_steps.append(len(self.steps))
        self.steps.append(step)
        if self.hole_is_over and not self.holes[-1].strokes:
            [transcript] = transcripts(self._batch, self._batch.everyone)
            self.holes[-1] = replace(self.holes[-1], transcript=transcript)

    def play_agents_turn(self) -> None:
        """Has the agent that is to move play its turn, or its opening."""
        while self.awaits_agent:
            view = self.view()
            agent = self._agents[self._truth.mover[0]]
            self.play(move_name(int(agent.act(view)[0]), view.phase, self.rules))
            if self.events[-1].ends_turn:
                return

    def undo(self) -> str:
        """Takes back the person's latest step, which it returns, and all that agents did after it."""
        if not self.can_undo:
            raise GolfError("There is nothing to undo.")
        place = self._own_steps[-1]
        step = self.steps[place]
        self._replay(place)
        return step

    def hole_of(self, place: int) -> int:
        """The hole, counted from 0, of a place in `steps`."""
        return sum(hole.first_step <= place for hole in self.holes) - 1

    def places_in(self, hole: int) -> range:
        """Those of a hole's steps, short of the one that starts the next."""
        later = self.holes[hole + 1 :]
        return range(self.holes[hole].first_step, later[0].first_step - 1 if later else len(self.steps))

    def before(self, place: int) -> Self:
        """A copy of the game as it stood before a place in `steps`."""
        earlier = copy.copy(self)
        earlier._replay(place)
        return earlier

    def at_end_of(self, hole: int) -> Self:
        return self.before(self.places_in(hole).stop)

    def _replay(self, until: int) -> None:
        """Deals a hole again, and plays it up to a place in `steps`. The lists are new, as a copy may share them."""
        hole = self.hole_of(until)
        first = self.holes[hole].first_step
        again = self.steps[first:until]
        self.steps = self.steps[:first]
        self.holes = [*self.holes[:hole], replace(self.holes[hole], transcript=None, typed=None)]
        self._own_steps = [place for place in self._own_steps if place < first]
        self._deal()
        for step in again:
            self.play(step)

    def _start_next_hole(self) -> None:
        if not self.hole_is_over:
            raise GolfError("This hole is not over yet.")
        if self.game_is_over:
            raise GolfError("The game is over.")
        started = np.array([self.starter or 0])
        [starter] = next_starters(self.rules, np.array(self.scores[-1:]), started, self._truth.closer).tolist()
        self.holes.append(HoleLog(len(self.steps) + 1, self.totals, starter))
        self._deal()

    def _take(self, step: str) -> None:
        self._make(self._legal_action(step))

    def _legal_action(self, move: str) -> int:
        if self.mover is None:
            raise GolfError("The hole is over, so nobody is to move.")
        view = self.view()
        _, action, card = parse_move(move, view.phase, self.rules, view.legal[0])
        if card != HIDDEN:
            raise GolfError(f"{quoted(move)} is not a legal move here.")
        return action

    def _make(self, action: int) -> None:
        """Makes a legal move, and notes what the person saw of it."""
        batch = self._batch
        truth = self._truth
        view = self.view()
        seat = int(truth.mover[0])
        closer = truth.closer[0]
        removed = (truth.cards == REMOVED).sum()
        batch.move(batch.everyone, np.array([action]))
        came, went = self._shown_by_last_move(batch)
        has_opened = view.phase == Phase.OPEN and truth.phase[0] != Phase.OPEN
        event = Event(
            seat=seat,
            phase=view.phase,
            action=action,
            came=came,
            went=went,
            from_pile=bool(view.taken[0]),
            reshuffled=action == Action.STOCK and not view.stock_size[0],
            cleared=int(truth.top[0]) if (truth.cards == REMOVED).sum() > removed else NONE,
            closed=bool(truth.closer[0] != closer),
            ends_turn=has_opened or self.mover != seat,
            view=view if seat == self.me else None,
        )
        self.events.append(event)

    def _shown_by_last_move(self, batch: BatchState) -> tuple[int, int]:
        """The cards that the person saw come and go, as `History` has them."""
        history, _ = batch.history(batch.everyone, np.array([self.me]))
        return int(history.came[0, -1]), int(history.went[0, -1])
