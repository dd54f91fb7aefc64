"""Cards that a user or a record lays out: a chosen deal, or a finished grid."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from golfsim.errors import GolfError, quoted, unknown
from golfsim.rules.cards import REMOVED, parse_grid, rank_index
from golfsim.rules.model import Rules


@dataclass(frozen=True)
class Deal:
    """Each seat's grid, the first discard, and as many of the stock's first cards as matter."""

    grids: Sequence[str]
    discard: str
    stock: Sequence[str] | str | None = ()

    @classmethod
    def of(cls, deal: "Deal | Mapping[str, Any]") -> "Deal":
        """From a deal, or from a dict with its fields."""
        if isinstance(deal, Deal):
            return deal
        if not isinstance(deal, Mapping) or not {"grids", "discard"} <= deal.keys():
            raise GolfError(f"A deal is a golfsim.Deal, or a dict with grids and discard, not {quoted(deal)}.")
        if strays := [key for key in deal if key not in cls.__annotations__]:
            raise unknown("part of a deal:", strays[0], cls.__annotations__)
        return cls(**deal)

    def cards(self, rules: Rules) -> tuple[list[list[int]], int, list[int]]:
        """The grids, the discard and the stock as ranks, if the deck has that many of each."""
        if isinstance(self.grids, str):
            raise GolfError("A deal's grids are a list, with one for each seat.")
        ranks = rules.ranks
        counts = rules.counts(len(self.grids))
        grids = [parse_grid(grid, ranks, rules.rows, rules.columns) for grid in self.grids]
        names = self.stock.replace(",", " ").split() if isinstance(self.stock, str) else self.stock
        top = rank_index(self.discard, ranks)
        stock = [rank_index(name, ranks) for name in (() if names is None else names)]
        for rank, used in Counter([*(card for grid in grids for card in grid), top, *stock]).items():
            if rank == REMOVED:
                raise GolfError("A deal has a card in every slot, so - has no place in it.")
            if used > counts[rank] and not rules.endless:
                raise GolfError(f"The deal has {used} of rank {ranks[rank]}, and the deck has only {counts[rank]}.")
        return grids, top, stock


def parse_finished_grid(text: str, rules: Rules) -> list[int]:
    """The ranks of a grid to be scored. How many there are of each is not checked."""
    cards = parse_grid(text, rules.ranks, rules.rows, rules.columns)
    for column in range(rules.columns):
        gone = cards[column :: rules.columns].count(REMOVED)
        if gone and not rules.remove_matches:
            raise GolfError("A - marks a removed card, but remove_matches is false. Write -2 with no space in it.")
        if gone not in (0, rules.rows):
            raise GolfError("A - marks a removed card, and only whole columns are removed.")
    return cards
