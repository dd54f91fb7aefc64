"""The benchmark's suites. A released one never changes: to improve on it, add another."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from golfsim.errors import GolfError, unknown
from golfsim.rules.model import Rules

FILES = ("matches.csv", "games.csv")  # that a run writes in its folder


@dataclass(frozen=True)
class Fixture:
    """One match: the agent among copies of an opponent, on its own deals."""

    game: str
    rules: str | Rules
    players: int
    opponent: str
    seed: int
    holes: int
    scored_by: Literal["margin", "loss", "games"] = "margin"  # the margin, the exact loss, or the share of games won


_GAMES_V1 = {
    "four-card-open": ("four-card-open", 2, "optimal"),
    "six-card": ("six-card", 2, "learned-v1"),
    "six-card-knock": ("six-card-knock", 2, "learned-v1"),
    "six-card-knock-4": ("six-card-knock", 4, "learned-v1"),
}
_FIRST_SEED_V1 = 7_000_000_000  # apart from the seeds that people train on

# No network was trained at this table: a family's tables have at most four changes, and this has five.
_FAMILY_TABLE = Rules.load(
    "six-card-knock", decks=2, jokers=2, flip_on_discard="optional", penalty="double", closer_scores_zero=True
)
_FIRST_SEED_V2 = 7_000_001_000

SUITES = {
    "v1": [
        Fixture(game, rules, players, opponent, _FIRST_SEED_V1 + 10 * number + place, 40_000)
        for number, (game, (rules, players, strongest)) in enumerate(_GAMES_V1.items())
        for place, opponent in enumerate(("greedy", "expert", strongest))
    ],
    "v2": [
        Fixture("four-card-open", "four-card-open", 2, "optimal", _FIRST_SEED_V2, 40_000, "loss"),
        Fixture("six-card", "six-card", 2, "learned-v2", _FIRST_SEED_V2 + 1, 90_000),
        Fixture("six-card-knock", "six-card-knock", 2, "learned-v2", _FIRST_SEED_V2 + 2, 90_000),
        Fixture("six-card-knock-4", "six-card-knock", 4, "learned-v2", _FIRST_SEED_V2 + 3, 60_000),
        Fixture("six-card-game", "six-card", 2, "learned-v2", _FIRST_SEED_V2 + 4, 90_000, "games"),
        Fixture("six-card-knock-game", "six-card-knock", 2, "learned-v2", _FIRST_SEED_V2 + 5, 90_000, "games"),
        Fixture("house-rules-3", _FAMILY_TABLE, 3, "learned-v2", _FIRST_SEED_V2 + 6, 60_000),
    ],
}


def games_of(fixtures: Iterable[Fixture]) -> list[str]:
    return list(dict.fromkeys(fixture.game for fixture in fixtures))


def fixtures_of(suite: str, only: str | Iterable[str]) -> list[Fixture]:
    """The matches of some of its games."""
    listed = only if isinstance(only, Iterable) and not isinstance(only, str) else [only]
    chosen = " ".join(map(str, listed)).lower().replace(",", " ").split()
    games = games_of(SUITES[suite])
    if not chosen:
        raise GolfError(f"only names no game. Choose from: {', '.join(games)}.")
    if strangers := [game for game in chosen if game not in games]:
        raise unknown(f"game of suite {suite}:", strangers[0], games)
    return [fixture for fixture in SUITES[suite] if fixture.game in chosen]
