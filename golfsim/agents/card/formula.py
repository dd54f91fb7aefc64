"""The numbers of a card of format 1. Nothing here loads Numba."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from golfsim.agents.card.form import MOST_STROKES, Extra, Form, Strokes, Total, can_close
from golfsim.errors import GolfError
from golfsim.rules.fields import Flag, Whole
from golfsim.rules.limits import MAX_TURN_CAP
from golfsim.rules.model import Rules

MOST_PER_TURN = 10
UNKNOWN_COUNTS = ("unknown_on_last_turn", "unknown_at_1", "unknown_at_2", "unknown_at_3", "unknown_at_4")


def _read_share(value: Any) -> Any:
    is_half = str(value).strip().lower() in ("half", "1/2", "1\N{FRACTION SLASH}2", "\N{VULGAR FRACTION ONE HALF}")
    return 0.5 if is_half else value


def _check_share(share: float) -> float:
    if share not in (0, 0.5, 1):
        raise GolfError(f"write 0, 0.5 or 1, not {share:g}.")
    return share


class Formula(Form):
    """A card that is worked out by sums, as `casual` and the files of format 1 are. A term at its default is unused."""

    open_together: Flag = False
    """Open cards down one column, and not along a row."""

    unknown_at_4: Strokes = 0
    """What your unknown card counts while every opponent has 4 or more cards that they have not seen."""
    unknown_at_3: Strokes = 0
    """The same, when the fewest that an opponent has is 3."""
    unknown_at_2: Strokes = 0
    """The same, at 2."""
    unknown_at_1: Strokes = 0
    """The same, at 1 or none."""
    unknown_on_last_turn: Strokes = 0
    """The same, once someone has closed. The next three lines, and feeding, then no longer count."""
    settled: Extra = 0
    """A column counts this much less if it is matched, or if all its cards score settled_up_to or less."""
    settled_up_to: Strokes = 0
    """See settled."""
    two_alike: Extra = 0
    """A line that lacks one card of a match counts less by one of its like cards, up to this."""

    take_up_to: Strokes
    """Take a discard that scores this or less, or that matches for you, if it saves take_saving."""
    take_saving: Annotated[Whole, Field(ge=1, le=MOST_STROKES)]
    """The least that a discard must save."""
    take_to_go_out: Strokes | None = None
    """Also take a discard that scores this or less, if you would go out with it."""

    flip_saving: Strokes = 0
    """What discarding saves, where a flip follows."""
    feeding: Extra = 0
    """Throwing a card that matches for the next player costs its score, up to this."""

    own_card: Strokes = 0
    """For closing: what your unknown card counts."""
    per_turn: Annotated[Whole, Field(ge=-MOST_PER_TURN, le=MOST_PER_TURN)] = 0
    """For closing: added to your score for each of your turns, with this one."""
    per_face_down: Extra = 0
    """For closing: added for each face-down card, beyond one, of the opponent who has fewest."""
    per_feed: Extra = 0
    """For closing: added if the discard that you leave matches for the next player."""
    counts_saving: Flag = False
    """For closing by a swap of your last face-down card: subtract half of what that swap saves."""
    share: Annotated[float, BeforeValidator(_read_share), AfterValidator(_check_share)] = 0
    """Close when your score is at most this share (0, 0.5 or 1) of the best opponent's, plus offset."""
    offset: Total = 0
    """See share."""
    unknown_card: Strokes = 0
    """For closing: what a card counts that an opponent has not seen."""
    peeked_card: Strokes = 0
    """For closing: what a card counts that only that opponent has seen."""
    spots_pairs: Flag = False
    """For closing: an opponent's card that scores over unknown_card, in a column with a peeked one, is a pair."""
    sure_at: Total | None = None
    """Always close when your grid scores this or less, before anything is added."""
    patience: Annotated[Whole, Field(ge=1, le=MAX_TURN_CAP)] | None = None
    """Always close from this turn on, as two careful players could wait for ever."""


def formula_keys(rules: Rules) -> list[str]:
    """The numbers that mean something under these rules."""
    knocks = rules.knock != "never"
    flips = rules.flip_on_discard != "never"
    closes = can_close(rules)
    unseen = rules.slots - rules.opening_cards
    has_long_lines = (rules.rows > 2 and "column" in rules.matches) or (
        rules.columns > 2 and bool({"row", "diagonal"} & {*rules.matches})
    )
    applies = {
        "open_together": 2 <= rules.opening_cards < len(rules.openable) and rules.opening_slots in ("any", "corners"),
        **{f"unknown_at_{count}": unseen >= count for count in (2, 3, 4)},
        "unknown_on_last_turn": rules.last_lap and closes,
        "two_alike": has_long_lines,
        "take_to_go_out": not knocks and rules.placed == "up",
        "flip_saving": flips,
        "feeding": bool(rules.matches),
        **dict.fromkeys(("settled", "settled_up_to"), "column" in rules.matches),
        "own_card": knocks or flips or rules.flip_turn,
        "per_feed": closes and rules.last_lap and bool(rules.matches),
        "counts_saving": closes and rules.placed == "up",
        "per_face_down": closes and not knocks,
        "peeked_card": closes and rules.has_secrets,
        "spots_pairs": closes and rules.has_secrets and rules.rows == 2 and rules.matches == ["column"],
        **dict.fromkeys(("per_turn", "share", "offset", "unknown_card", "sure_at", "patience"), closes),
    }
    return [key for key in Formula.model_fields if applies.get(key, True)]
