"""One hole, played a move at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.agents.seating import seating
from golfsim.agents.spec import AgentLike
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE, SCORED
from golfsim.engine.view import View
from golfsim.errors import GolfError, checked_seed, quoted, whole_number
from golfsim.rules.cards import HIDDEN, card_name, join_grid
from golfsim.rules.deal import Deal
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike, checked_table
from golfsim.rules.moves import Action, Phase, move_name, parse_move

_LANE = np.zeros(1, np.int64)


class Hole:
    """A hole from a chosen deal, or from the first deal of a seed.

    The hole itself is the referee and can see every card. `view()` is all that the mover may see.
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
        self.rules, self.players = checked_table(rules, seats if players is None else players)
        self.seed = checked_seed(seed)
        self.moves: list[str] = []
        """The moves so far, as a record has them."""
        self._batch = BatchState(self.rules, self.players, 1, self.seed)
        self._batch.write("starter", _LANE, whole_number("starter", starter, 0, self.players - 1))
        self._batch.deal(_LANE, 0)
        self._stock = cards[2] if cards else []
        if cards:
            self._batch.lay_out(_LANE, np.array([cards[0]]), np.array([cards[1]]), starter)

    def _read(self, field: str, *shape: int) -> Any:
        return self._batch.read(field, _LANE, *shape)[0].tolist()

    @property
    def over(self) -> bool:
        return bool(self._read("phase") == SCORED)

    @property
    def mover(self) -> int | None:
        """The seat that is to move."""
        return None if self.over else int(self._read("mover"))

    @property
    def closer(self) -> int | None:
        return None if (closer := int(self._read("closer"))) == NONE else closer

    @property
    def strokes(self) -> list[int] | None:
        """Each seat's result, once the hole is over."""
        return list(self._read("strokes", self.players)) if self.over else None

    @property
    def penalised(self) -> bool:
        """Whether the hole is over, and its closer was given the penalty."""
        return self.over and bool(self._read("penalised"))

    @property
    def top(self) -> str | None:
        """The top discard."""
        return None if (top := self._read("top")) == NONE else str(self.rules.ranks[top])

    @property
    def grids(self) -> list[str]:
        """Each seat's cards: `(5)` if face down and known to its owner, and `[5]` if known to nobody."""
        shape = (self.players, self.rules.slots)
        return [
            join_grid([self._card(card, status) for card, status in zip(*grid, strict=True)], self.rules.columns)
            for grid in zip(self._read("card", *shape), self._read("status", *shape), strict=True)
        ]

    def _card(self, card: int, status: int) -> str:
        name = card_name(card, self.rules.ranks, face_up=not status & LOOKED_AT)
        return name if status & (FACE_UP | LOOKED_AT) else f"[{name}]"

    def _decision(self) -> Decision:
        decision = None if self.over else self._batch.waiting(self._read("mover"), Phase(self._read("phase")))
        if decision is None:
            raise GolfError("The hole is over, so nobody is to move.")
        return decision

    def view(self) -> View:
        """What the mover knows, as an agent's `act` is given it."""
        return self._decision().view

    @property
    def legal_moves(self) -> list[str]:
        if self.over:
            return []
        view = self.view()
        return [move_name(int(action), view.phase, self.rules.columns) for action in np.flatnonzero(view.legal)]

    def play(self, *moves: str) -> None:
        """Makes moves, such as `"stock"` and `"swap b2"`. `"stock K"` also chooses the card drawn."""
        for typed in moves:
            view = self.view()
            try:
                move, action, card = parse_move(typed, view.phase, self.rules)
                if not view.legal[0, action]:
                    raise GolfError(f"{quoted(typed)} is not a legal move here.")
            except GolfError as error:
                raise GolfError(f"{error}\n{view.describe()}") from None
            if action == Action.STOCK:
                move = f"stock {self._draw(card)}"
            else:
                self._batch.move(_LANE, np.array([action]))
            self.moves.append(move)

    def _draw(self, card: int) -> str:
        before, wanted = self._batch.memory.bytes.copy(), self._stock[0] if card == HIDDEN and self._stock else card
        self._batch.write("forced", _LANE, wanted)
        self._batch.move(_LANE, np.array([Action.STOCK], np.int64))
        if wanted not in (HIDDEN, drawn := self._read("held")):
            self._batch.memory.bytes[:] = before
            raise GolfError(f"The stock has no {self.rules.ranks[wanted]} left to draw.")
        del self._stock[:1]
        return str(self.rules.ranks[drawn])

    def play_out(self, agents: AgentLike | Sequence[AgentLike]) -> list[int]:
        """Has agents, one for each seat or one for all, finish the hole. Gives each seat's strokes."""
        seated = [load_agent(spec) for spec in seating(agents, self.players)]
        for seat, agent in enumerate(seated):
            self._batch.seat(seat, None, agent.forget)
        while (strokes := self.strokes) is None:
            decision = self._decision()
            action = int(seated[decision.seat].act(decision.view)[0])
            self.play(move_name(action, decision.snapshot.phase, self.rules.columns))
        return strokes

    def __repr__(self) -> str:
        state = f"scored {self.strokes}" if self.over else f"seat {self.mover} to move"
        return f"<Hole {' | '.join(self.grids)}; top {self.top}; {state}>"
