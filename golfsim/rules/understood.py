"""How code that plays or solves only some rules says which, so that a new key is refused until that code is taught it.

Each such piece of code has a set of the keys that it understands. Any other key must be at its default.
"""

import json
from collections.abc import Set

from golfsim.errors import GolfError
from golfsim.rules.model import Rules

ORIGINAL_KEYS = frozenset({
    *("rows", "columns", "deck", "decks", "jokers", "values"),
    *("opening", "opening_cards", "opening_slots"),
    *("placed", "put_back", "flip_on_discard", "peek_cost", "knock", "last_lap", "turn_cap"),
    *("matches", "match_score", "match_values", "match_keeps", "multi_match", "square_bonus", "remove_matches"),
    *("penalty", "penalty_extra", "closer_bonus", "penalty_on_tie"),
    *("game_holes", "target", "starter"),
})  # fmt: skip
"""What every such set starts from. Never add a key here, as that would claim that all of them understand it."""

TURN_KEYS = frozenset({"flip_turn", "locked", "empty_stock"})
"""Later keys that change how a hole is played, and no score."""


def untaught_keys(rules: Rules, understood: Set[str]) -> list[str]:
    """The keys that are not at their defaults, and are not understood."""
    return list(rules.model_dump(exclude=set(understood), exclude_defaults=True))


def as_setting(rules: Rules, key: str) -> str:
    """A key with its value, as in `placed = "down"`."""
    return f"{key} = {json.dumps(rules.model_dump(mode='json')[key])}"


def check_understood(rules: Rules, understood: Set[str], who: str) -> None:
    """Refuses rules that an agent was not written for. `who` starts the sentence."""
    if keys := untaught_keys(rules, understood):
        raise GolfError(
            f"{who} does not know the rule {as_setting(rules, keys[0])}.",
            "Leave that key at its default, or choose another agent.",
        )
