"""The numbers of a card that is looked up, and of its short version. Nothing here loads Numba."""

import itertools
from enum import IntEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from golfsim.agents.card.form import Extra, Form, Strokes, Total, can_close
from golfsim.errors import GolfError
from golfsim.rules.fields import Flag, Whole
from golfsim.rules.limits import MAX_SLOTS, MAX_TURN_CAP
from golfsim.rules.model import Rules

MOST_BANDS = 12  # each way, in a table


class Line(IntEnum):
    """The lines that say where a card goes. The highest that fits decides."""

    UNREADY = -1  # the move would close the hole too soon
    NONE = 0  # then the move that leaves the lowest total is best
    DISCARD = 1
    BLOCK_BY_REPLACING = 2
    BLOCK_BY_COVERING = 3
    BETTER = 4
    COVER = 5
    REPLACE = 6
    TOGETHER = 7
    MATCH = 8
    GO_OUT = 9


def _rising(starts: tuple[int, ...]) -> tuple[int, ...]:
    if any(low >= high for low, high in itertools.pairwise(starts)):
        raise GolfError(f"each number must be higher than the one before, unlike {list(starts)}.")
    return starts


Splits = Annotated[tuple[Total, ...], Field(max_length=MOST_BANDS - 1), AfterValidator(_rising)]
"""Where each band starts, after the first. So there is one band more than there are numbers."""


class Chart(Form):
    """The full card."""

    own_card: Strokes
    """What an unknown card of yours counts."""
    unknown_card: Strokes = 0
    """What an opponent's face-down card counts."""
    open_together: Flag = False
    """Open cards down one column, and not along a row."""

    take_up_to: Strokes
    """Take a discard that scores this or less, if it has a place. One that makes a match is always taken."""
    last_take_up_to: Strokes = 0
    """The same, on your turn after someone has closed."""

    low_up_to: Strokes | None = None
    """A card that scores this or less is low. Low cards go in a column together, before they make a match."""
    alike_up_to: Strokes | None = None
    """Cards of one rank that score this or less go in a column together, and stay there."""
    keep_up_to: Strokes | None = None
    """Never replace a card that scores this or less."""
    stages: Splits = ()
    """Where each column of the next two lists starts, after the first: by your turn if one can knock, and otherwise
    by the fewest face-down cards that an opponent has."""
    replace_from: tuple[Strokes, ...]
    """Replace a card that scores this or more, before you cover an unknown one."""
    cover_up_to: tuple[Strokes, ...]
    """Cover an unknown card with one that scores this or less."""
    any_better: Flag = False
    """After those two, replace any higher card."""
    blocks: Flag = False
    """Never throw a card that the next player could match."""
    beside_highest: Flag = False
    """Of like places, choose the column that shows most."""

    their_totals: Splits = ()
    """Where each row of limits starts, after the first: by the lowest total of any opponent."""
    turns: Splits = ()
    """Where each column of limits starts, after the first: by your turn."""
    last_cards: Splits = ()
    """The first column of limits is for going out with a match. The rest are by the score of the card that you go out
    with, and this is where each starts, after the first."""
    limits: tuple[tuple[Total, ...], ...] = ((0,),)
    """Close when your total is this or less."""
    per_feed: Extra = 0
    """Added to your total for closing, if the next player could match the discard that you leave."""
    late_turn: Annotated[Whole, Field(ge=1, le=MAX_TURN_CAP)] | None = None
    """Gives both tables a last column: from this turn on, cover with any card, and go out on any total."""

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        for key in ("replace_from", "cover_up_to"):
            if (found := len(getattr(self, key))) != len(self.stages) + 1:
                raise GolfError(f"{key} needs one number more than stages has: {len(self.stages) + 1}, not {found}.")
        return self


class Short(Form):
    """The card to learn by heart."""

    own_card: Strokes
    """What an unknown card of yours counts."""
    take_up_to: Strokes
    """A card that scores this or less is low: take it, and put low cards together."""
    cover_up_to: Strokes = 0
    """Cover an unknown card with one that scores this or less."""
    cover_while: Annotated[Whole, Field(ge=1, le=MAX_SLOTS)] = 1
    """Cover an unknown card with any, while every opponent has this many face down, or more."""
    close_at: Total = 0
    """Go out when your total is this or less. Knock when your total plus your turn is."""
    sure_at: Total = 0
    """Also knock when your total is this or less."""


def is_race(rules: Rules) -> bool:
    """Whether cards turn up only by being covered, and the last one closes the hole."""
    return rules.knock == "never" and rules.placed == "up" and rules.flip_on_discard == "never"


def has_low_columns(rules: Rules) -> bool:
    """Whether two low cards fill a column, which is then as good as a match."""
    return rules.rows == 2 and bool({"column", "column-pair"} & {*rules.matches})


def has_long_columns(rules: Rules) -> bool:
    return rules.rows > 2 and "column" in rules.matches


def goes_out_by_card(rules: Rules) -> bool:
    """Whether the limits for closing depend on the card that one goes out with."""
    return rules.knock == "never" and rules.placed == "up"


def match_sizes(rules: Rules) -> set[int]:
    """How many cards a match may have."""
    long = {"column": rules.rows, "row": rules.columns, "diagonal": rules.rows}
    return {long.get(kind, 2) for kind in rules.matches}


def spoiled_ranks(rules: Rules) -> list[str]:
    """Those that score more in a match than apart, which a card never matches."""
    cards = min(match_sizes(rules), default=0)

    def cost_of_match(rank: str) -> int:
        cancelled = 0 if rank in rules.match_keeps else cards * rules.values[rank]
        return rules.match_values.get(rank, rules.match_score) - cancelled

    return [rank for rank in rules.ranks if cards and cost_of_match(rank) > 0]


def chart_keys(rules: Rules) -> list[str]:
    """The numbers that mean something under these rules."""
    closes = can_close(rules)
    applies = {
        "open_together": 2 <= rules.opening_cards < len(rules.openable) and rules.opening_slots in ("any", "corners"),
        "last_take_up_to": closes and rules.last_lap,
        "low_up_to": has_low_columns(rules),
        "alike_up_to": has_long_columns(rules),
        "blocks": bool(rules.matches),
        "turns": closes and rules.knock != "never",
        "last_cards": closes and goes_out_by_card(rules),
        "late_turn": closes and rules.knock == "never",
        "per_feed": closes and rules.last_lap and bool(rules.matches),
        **dict.fromkeys(("unknown_card", "their_totals", "limits"), closes),
    }
    return [key for key in Chart.model_fields if applies.get(key, True)]


def short_keys(rules: Rules) -> list[str]:
    closes = can_close(rules)
    applies = {
        "cover_up_to": not is_race(rules),
        "cover_while": is_race(rules),
        "close_at": closes,
        "sure_at": closes and rules.knock != "never",
    }
    return [key for key in Short.model_fields if applies.get(key, True)]


def columns_of_limits(chart: Chart, rules: Rules) -> int:
    return len(chart.last_cards) + 2 if goes_out_by_card(rules) else len(chart.turns) + 1
