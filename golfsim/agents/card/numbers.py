"""A strategy card as data: its numbers, its table, and what it is worth. Nothing here loads Numba."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from golfsim.agents.card.chart import Chart, Short
from golfsim.agents.card.formula import Formula
from golfsim.errors import GolfError
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import Rules
from golfsim.rules.wording import differences

Numbers = Chart | Short | Formula


@dataclass(frozen=True)
class Cost:
    """A card's margin, on deals that it was not tuned on."""

    against: str
    margin: float
    margin_se: float
    holes: int
    seed: int

    @classmethod
    def of(cls, measured: Mapping[str, Any], seed: int) -> "Cost":
        margin, error = (round(float(measured[name]), 4) for name in ("margin", "margin_se"))
        return cls(measured["against"], margin, error, measured["holes"], seed)


@dataclass(frozen=True)
class Wins:
    """The share of whole games that the full card wins, or the short one, at a table of one opponent's copies."""

    against: str
    short: bool
    win: float
    win_se: float
    games: int
    seed: int

    @classmethod
    def of(cls, measured: Mapping[str, Any], seed: int) -> "Wins":
        win, error = (round(float(measured[name]), 4) for name in ("win", "win_se"))
        return cls(measured["against"], measured["card"] == "short", win, error, measured["games"], seed)


@dataclass(frozen=True)
class Card:
    rules: Rules
    players: int  # that it was tuned for. It plays at a table of any size
    numbers: Numbers
    short: Short | None = None
    cost: Cost | None = None
    wins: tuple[Wins, ...] = ()

    @property
    def chart(self) -> Chart:
        """The numbers of a card that can be printed."""
        if not isinstance(self.numbers, Chart):
            raise GolfError("A card of format 1 still plays, but has no page.", "Make a new one with golfsim card.")
        return self.numbers

    def shortened(self) -> "Card":
        """The short card, to be played in place of the full one."""
        if self.short is None:
            raise GolfError("This card has no short version.", "Leave out short, or make a new one with golfsim card.")
        return replace(self, numbers=self.short)


def misfits(card_rules: Rules, rules: Rules) -> list[str]:
    """The keys by which a hole under these rules differs from the card's.

    A card counts no cards, so it also plays with an endless pack, where `solve` can grade it.
    """
    harmless = BETWEEN_HOLES | ({"decks"} if rules.endless else set())
    return sorted({*differences(rules, card_rules), *differences(card_rules, rules)} - harmless)
