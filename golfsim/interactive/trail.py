"""Which step named each card that is now on a real table, so that a slip can be traced to where it was made."""

from collections.abc import Iterable

from golfsim.interactive.unseen import HAND, TOP
from golfsim.rules.moves import Action, Phase


class Trail:
    """Of one hole. Places are those of `Unseen`, and a step is known by its place in the game's list."""

    def __init__(self) -> None:
        self._off_the_pile: dict[int, int] = {}
        self._pile: list[int] = []

    @property
    def steps(self) -> dict[int, int]:
        """By place, for the cards that have been named."""
        return self._off_the_pile | ({TOP: self._pile[-1]} if self._pile else {})

    def name(self, place: int, step: int) -> None:
        if place == TOP:
            self._pile.append(step)
        else:
            self._off_the_pile[place] = step

    def follow(self, action: int, phase: Phase, place: int, reshuffled: bool, removed: Iterable[int]) -> None:
        """Keeps up with a move. A card is always named before it reaches the pile."""
        if reshuffled:
            del self._pile[:-1]
        if action == Action.TAKE:
            self._off_the_pile[HAND] = self._pile.pop()
        elif action == Action.DISCARD:
            self._pile.append(self._off_the_pile.pop(HAND))
        elif phase == Phase.PLACE:
            self._pile.append(self._off_the_pile.pop(place))
            if HAND in self._off_the_pile:
                self._off_the_pile[place] = self._off_the_pile.pop(HAND)
        self._pile += [self._off_the_pile.pop(gone) for gone in removed if gone in self._off_the_pile]
