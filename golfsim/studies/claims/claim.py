"""A piece of folk advice, and the trials that decide it."""

from collections.abc import Callable
from dataclasses import dataclass

from golfsim.rules.model import Rules
from golfsim.studies.claims.sayings import Says
from golfsim.studies.claims.trials import Experiment

GAMES = {"S": "six-card", "K": "six-card-knock"}  # the standard game, and the knocking one
# What a claim may need of the rules, with the reason to give where they lack it.
NEEDS: dict[str, tuple[Callable[[Rules], object], str]] = {
    "knock": (lambda rules: rules.knock != "never", "nobody knocks"),
    "no knock": (
        lambda rules: rules.knock == "never" and rules.placed == "up",
        "it is about games that end by going out",
    ),
    "peek": (lambda rules: rules.opening == "peek" and rules.opening_cards, "no cards are peeked at"),
    "finite deck": (lambda rules: not rules.endless, "an endless deck's chances never change"),
    "kings": (lambda rules: "K" in rules.ranks, "there are no Kings"),
    "pairs": (lambda rules: rules.rows == 2 and "column" in rules.matches, "pairs in a column do not cancel"),
}


@dataclass(frozen=True)
class Trial:
    when: str  # the case that it tests; empty if it is the whole claim
    experiment: Experiment
    says: Says | None  # None for an aside, which has no part in the verdict


@dataclass(frozen=True)
class Claim:
    name: str  # for the figure
    games: str  # letters of `GAMES`
    text: str
    reading: str  # what is put to the test
    trials: Callable[[Rules], list[Trial]] | list[Trial]
    needs: tuple[str, ...] = ()  # keys of `NEEDS`
