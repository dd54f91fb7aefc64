"""One hole, played a move at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.agents.seating import seating
from golfsim.agents.spec import AgentLike
from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.history import EVERYONE
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE
from golfsim.engine.view import View
from golfsim.errors import GolfError, checked_seed, whole_number
from golfsim.games.transcript import information_state, move_lists
from golfsim.rules.cards import HIDDEN, card_name, join_grid
from golfsim.rules.deal import Deal
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike, checked_table
from golfsim.rules.moves import Action, Phase, move_name, parse_move


class Hole:
    """A hole from a chosen deal, or from the first deal of a seed.

    The hole itself is the referee and can see every card. `view()` is all that the mover may see.

    Args:
        rules: A preset's name, a rule file, or `Rules`.
        deal: A `Deal`, or a dict with its fields. By default, the seed's first.
        players: By default, as many as the deal has grids, or else 2.
        starter: The seat that draws first.
        seed: Settles every card that the deal does not. By default, a new one is drawn.
    """

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        *,
        deal: Deal | Mapping[str, Any] | None = None,
        players: int | None = None,
        starter: int = 0,
        seed: int | None = None,
    ) -> None:
        deal = None if deal is None else Deal.of(deal)
        seats = len(deal.grids) if deal else 2
        cards = deal.cards(Rules.load(rules)) if deal else None
        if deal and players not in (None, seats):
            raise GolfError(f"The deal has {seats} grids, but players is {players}. Leave players out.")
        batch = self._batch = BatchState(
            *checked_table(rules, seats if players is None else players), 1, checked_seed(seed)
        )
        batch.keep_history()
        batch.start(batch.everyone, 0)
        batch.choose_starters(batch.everyone, whole_number("starter", starter, 0, batch.players - 1))
        self._stock = cards[2] if cards else []
        if cards:
            batch.lay_out(batch.everyone, [cards])

    @property
    def rules(self) -> Rules:
        return self._batch.rules

    @property
    def players(self) -> int:
        return self._batch.players

    @property
    def seed(self) -> int:
        return int(self._batch.seed)

    @property
    def moves(self) -> list[str]:
        """The moves so far, as a record has them."""
        return move_lists(self._batch.history(self._batch.everyone, np.array([EVERYONE]))[0], self.rules)[0]

    @property
    def over(self) -> bool:
        return bool(self._batch.truth().over[0])

    @property
    def mover(self) -> int | None:
        """The seat that is to move."""
        return None if self.over else int(self._batch.truth().mover[0])

    @property
    def closer(self) -> int | None:
        return None if (closer := int(self._batch.truth().closer[0])) == NONE else closer

    @property
    def strokes(self) -> list[int] | None:
        """Each seat's result, once the hole is over."""
        return self._batch.truth().strokes[0].tolist() if self.over else None

    @property
    def penalised(self) -> bool:
        """Whether the hole is over, and its closer was given the penalty."""
        return self.over and bool(self._batch.truth().penalised[0])

    @property
    def top(self) -> str | None:
        """The top discard."""
        return None if (top := self._batch.truth().top[0]) == NONE else str(self.rules.ranks[top])

    @property
    def grids(self) -> list[str]:
        """Each seat's cards: `(5)` if face down and known to its owner, and `[5]` if known to nobody."""
        truth = self._batch.truth()
        return [
            join_grid([self._card(card, status) for card, status in zip(*grid, strict=True)], self.rules.columns)
            for grid in zip(truth.cards[0], truth.status[0], strict=True)
        ]

    def _card(self, card: int, status: int) -> str:
        name = card_name(card, self.rules.ranks, face_up=not status & LOOKED_AT)
        return name if status & (FACE_UP | LOOKED_AT) else f"[{name}]"

    def view(self) -> View:
        """What the mover knows, as an agent's `act` is given it."""
        decision = None if self.over else self._batch.waiting(ANY_SEAT, Phase(self._batch.truth().phase[0]))
        if decision is None:
            raise GolfError("The hole is over, so nobody is to move.")
        return decision.view

    def information_state(self, seat: int) -> str:
        """All that a seat has seen. It is equal for two holes exactly when that seat cannot tell them apart.

        It has the rules, the seat and who starts; then each move, as `player: move, card in, card out`; and, once the
        hole is over, everyone's cards. It assumes a perfect memory.
        """
        return information_state(self._batch, whole_number("seat", seat, 0, self.players - 1))

    @property
    def legal_moves(self) -> list[str]:
        if self.over:
            return []
        view = self.view()
        return [move_name(int(action), view.phase, self.rules) for action in np.flatnonzero(view.legal)]

    def play(self, *moves: str) -> None:
        """Makes `moves`, such as `"stock"` and `"swap b2"`. `"stock K"` also chooses the card drawn."""
        for typed in moves:
            view = self.view()
            try:
                _, action, card = parse_move(typed, view.phase, self.rules, view.legal[0])
            except GolfError as error:
                raise GolfError(f"{error}\n{view.describe()}") from None
            left = self._batch.truth().chosen[0]
            self._make(action, self._stock[-left] if action == Action.STOCK and card == HIDDEN and left else card)

    def _make(self, action: int, card: int) -> None:
        """A chosen card may have run out, so it is tried on a copy."""
        batch = self._batch if card == HIDDEN else self._batch.clone()
        batch.move(batch.everyone, np.array([action]), np.array([card]))
        if card not in (HIDDEN, batch.truth().held[0]):
            raise GolfError(f"The stock has no {self.rules.ranks[card]} left to draw.")
        self._batch = batch

    def play_out(self, agents: AgentLike | Sequence[AgentLike]) -> list[int]:
        """Has `agents`, one for each seat or one for all, finish the hole. Gives each seat's strokes."""
        self._batch.finish([load_agent(spec) for spec in seating(agents, self.players)])
        return self._batch.truth().strokes[0].tolist()  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        state = f"scored {self.strokes}" if self.over else f"seat {self.mover} to move"
        return f"<Hole {' | '.join(self.grids)}; top {self.top}; {state}>"
