"""The one form in which a kernel plays every card.

A move is judged first by the line that it fits, and then by what it saves. A `Chart` and a `Short` have lines, and
leave most terms of a saving at 0. A `Formula` has those terms, no lines, and a table of limits with one cell.
"""

from collections.abc import Sequence
from typing import Any

from golfsim.agents.card.chart import (
    MOST_BANDS,
    Chart,
    Short,
    goes_out_by_card,
    has_long_columns,
    has_low_columns,
    is_race,
    spoiled_ranks,
)
from golfsim.agents.card.form import MOST_IN_ALL, MOST_STROKES
from golfsim.agents.card.formula import UNKNOWN_COUNTS, Formula
from golfsim.agents.card.numbers import Numbers
from golfsim.engine.features.gains import Geometry, describe_geometry
from golfsim.engine.simd import I8, I16, Byte, Mask, Memory, Struct, sized
from golfsim.engine.state import Grid
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules

NEVER = -16_000  # as a limit that nothing is under
WITH_A_MATCH = -2 * MOST_IN_ALL  # in place of a card's score, so that it finds the first column of the limits


class Bands(Struct):
    splits: int
    split: list[int] = sized(MOST_BANDS - 1)


class Settings(Struct):
    """The forms' docstrings say what each field of the same name means."""

    opening_order: list[int] = sized(MAX_SLOTS)
    own_card: int
    take_up_to: int
    last_take_up_to: int
    take_saving: int
    take_to_go_out: int
    flips_as_turn: bool

    # Lines
    has_lines: bool
    lines_on_last_turn: bool
    spoiled: list[Byte] = sized(MAX_RANKS)
    low_up_to: int
    alike_up_to: int
    keep_up_to: int
    stages: Bands
    replace_from: list[int] = sized(MOST_BANDS + 1)  # by the stage, and then once patience has run out
    cover_up_to: list[int] = sized(MOST_BANDS + 1)
    any_better: bool
    spare_up_to: int  # such a card is not thrown while any place would lower the total
    blocks: bool
    beside_highest: bool

    # Savings
    unknown_count: list[Byte] = sized(MAX_RANKS)  # on the last turn, and then by the fewest unseen cards
    settled: int
    settled_up_to: int
    two_alike: int
    flip_saving: int
    feeding: int

    # Closing
    their_totals: Bands
    columns: Bands  # by the turn if one can knock, and otherwise by the card that one goes out with
    limits: list[list[int]] = sized(MOST_BANDS, MOST_BANDS + 1)
    unknown_card: int
    peeked_card: int
    spots_pairs: bool
    per_feed: int
    per_turn: int
    per_face_down: int
    counts_saving: bool
    halves: int  # the share
    sure_at: int
    patience: int

    geometry: Geometry


class Sums(Struct):
    """What a player would work out. It stays in the scratch, where `reasons` reads it."""

    line: I16  # of the best move with the card
    saving: I16  # by the best place for it
    matches: Mask  # whether it would make a match there
    mine: I16  # one's own total for closing, with all that is added
    theirs: I16  # the best opponent's
    limit: I16
    unknown: I16  # what an unknown card counts in a saving
    known: I16
    hidden: I8
    rival_face_down: I8
    on_last: Mask  # whether turning up one more card would close the hole
    matched: list[Mask] = sized(MAX_SLOTS)
    my_wishes: Grid = sized(MAX_SLOTS)
    their_wishes: Grid = sized(MAX_SLOTS)


_DEFAULTS = {
    **dict.fromkeys(("take_to_go_out", "low_up_to", "alike_up_to", "keep_up_to", "spare_up_to", "sure_at"), NEVER),
    "patience": -NEVER,
    "take_saving": 1,
    "flips_as_turn": True,
}


def settings_for(numbers: Numbers, rules: Rules) -> Memory:
    if isinstance(numbers, Formula):
        fields = _of_formula(numbers)
    else:
        fields = _of_chart(numbers, rules) if isinstance(numbers, Chart) else _of_short(numbers, rules)
        fields["has_lines"] = True
        fields["spoiled"] = [rank in spoiled_ranks(rules) for rank in rules.ranks]
        fields["unknown_count"] = [numbers.own_card] * len(UNKNOWN_COUNTS)
    goes_down = fields.get("open_together", False)
    fields["opening_order"] = sorted(range(rules.slots), key=lambda slot: slot % rules.columns if goes_down else slot)

    memory = Memory(Settings)
    settings = memory.array[0]
    used = {key: value for key, value in fields.items() if value is not None and key in Settings.__annotations__}
    for key, value in (_DEFAULTS | used).items():
        _write(settings, key, value)
    describe_geometry(rules, settings["geometry"])
    return memory


def _write(settings: Any, key: str, value: Any) -> None:
    if Settings.__annotations__[key] is Bands:
        settings[key]["splits"] = len(value)
        settings[key]["split"][: len(value)] = value
    elif key == "limits":
        settings[key][: len(value), : len(value[0])] = value
    elif isinstance(value, Sequence):
        settings[key][: len(value)] = value
    else:
        settings[key] = value


def _of_formula(formula: Formula) -> dict[str, Any]:
    return dict(formula) | {
        "last_take_up_to": formula.take_up_to,
        "unknown_count": [getattr(formula, key) for key in UNKNOWN_COUNTS],
        "limits": [[formula.offset]],
        "halves": round(2 * formula.share),
    }


def _of_chart(chart: Chart, rules: Rules) -> dict[str, Any]:
    columns = (WITH_A_MATCH + 1, *chart.last_cards) if goes_out_by_card(rules) else chart.turns
    return dict(chart) | {
        "spare_up_to": chart.low_up_to,
        "replace_from": (*chart.replace_from, MOST_STROKES),
        "cover_up_to": (*chart.cover_up_to, MOST_STROKES),
        "columns": columns,
        "peeked_card": chart.unknown_card,
        "patience": chart.late_turn,
    }


def _of_short(short: Short, rules: Rules) -> dict[str, Any]:
    fields = {
        "own_card": short.own_card,
        "take_up_to": short.take_up_to,
        "last_take_up_to": short.take_up_to,
        "flips_as_turn": False,
        "lines_on_last_turn": True,
        "low_up_to": short.take_up_to if has_low_columns(rules) else None,
        "alike_up_to": MOST_STROKES if has_long_columns(rules) else None,
        "replace_from": [MOST_STROKES] * 2,
        "cover_up_to": [short.cover_up_to],
        "any_better": True,
        "limits": [[short.close_at]],
    }
    if rules.knock != "never":
        return fields | {"per_turn": 1, "sure_at": short.sure_at}
    if not is_race(rules):
        return fields
    return fields | {
        "stages": [short.cover_while],
        "cover_up_to": [-MOST_STROKES, MOST_STROKES],
        "blocks": True,
        "columns": [WITH_A_MATCH + 1],
        "limits": [[MOST_IN_ALL, short.close_at]],
    }
