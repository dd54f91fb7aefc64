"""What one person has seen of a table and its moves. Nothing here holds a card that they could not know."""

from dataclasses import dataclass

from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags, View
from golfsim.rules.moves import Phase


@dataclass(frozen=True)
class Seen:
    """A table. Its arrays are (seats, slots), and a card is a rank, `HIDDEN` or `REMOVED`."""

    me: int
    cards: Ints
    face_up: Flags
    peeked: Flags  # its owner has looked at it
    top: int
    held: int
    holding: bool  # whether the mover has a card in hand
    stock_size: int | None  # None if it is endless, or not known
    mover: int | None
    closer: int | None

    @classmethod
    def of_view(cls, view: View) -> "Seen":
        """The mover's, from seat 0."""
        return cls(
            me=0,
            cards=view.cards[0],
            face_up=view.face_up[0],
            peeked=view.peeked[0],
            top=int(view.top[0]),
            held=int(view.held[0]),
            holding=view.phase == Phase.PLACE,
            stock_size=None if view.rules.endless else int(view.stock_size[0]),
            mover=0,
            closer=int(view.closer[0]) if view.closer[0] >= 0 else None,
        )


@dataclass(frozen=True)
class Event:
    """A move. A card is a rank, or -1 if there was none or the person did not see it."""

    seat: int
    phase: Phase
    action: int
    came: int  # was drawn, taken, put in the grid, turned up or looked at
    went: int  # to the pile
    from_pile: bool  # the card in hand had been taken
    reshuffled: bool
    cleared: int  # the rank of a column that left the grid
    closed: bool
    ends_turn: bool  # or its player's opening
    view: View | None  # before a move of the person's own
