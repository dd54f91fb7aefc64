"""The types of rule values. Each accepts the spellings that people use, and gives one form."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from golfsim.errors import GolfError, quoted
from golfsim.rules.cards import rank_order, rule_rank
from golfsim.rules.frozen import FrozenDict, FrozenList
from golfsim.rules.limits import MAX_CARDS, MAX_STROKES

MatchKind = Literal["column", "row", "diagonal", "column-pair", "anywhere"]


def tidy_word(value: Any) -> Any:
    return re.sub(r"[\s_-]+", "-", value.strip().lower()) if isinstance(value, str) else value


def tidy_key(key: object) -> str:
    """A key as Python spells it: `Turn-Cap` is `turn_cap`."""
    return str(tidy_word(str(key))).replace("-", "_")


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise GolfError(f"it takes a number, not {str(value).lower()}.")
    return value


def _word_or_number(word: tuple[str, ...], lowest: int, highest: int) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        text = str(value).strip().lower()
        if text in word:
            return text
        if re.fullmatch(r"[+-]?[0-9]{1,9}(\.0*)?", text) and lowest <= float(text) <= highest:
            return int(float(text))
        words = ", ".join(f'"{choice}"' for choice in word)
        raise GolfError(f"write {words} or a whole number from {lowest} to {highest}, not {quoted(value)}.")

    return check


def _items(value: Any) -> list[Any]:
    """A list, from a list, one item or a string with commas."""
    if isinstance(value, str):
        return [] if tidy_word(value) == "none" else value.replace(",", " ").split()
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def table(value: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    """A table with standard keys, in which two spellings of one key are an error."""
    if not isinstance(value, Mapping):
        raise GolfError(f"write a table, such as {{2 = 4}}, not {quoted(value)}.")
    entries: dict[str, Any] = {}
    for key, entry in value.items():
        if (name := name_of(key)) in entries:
            raise GolfError(f"{name} is given twice. Keep one.")
        entries[name] = entry
    return entries


def _in_rank_order(entries: dict[str, int]) -> FrozenDict[int]:
    return FrozenDict({rank: entries[rank] for rank in sorted(entries, key=rank_order)})


def _column_count(key: Any) -> str:
    if not re.fullmatch("[1-9]", str(key).strip()):
        raise GolfError(f"its keys are numbers of columns, as in {{2 = -10}}, not {quoted(key)}.")
    return str(key).strip()


Word = BeforeValidator(tidy_word)
Whole = Annotated[int, BeforeValidator(_number)]
Flag = Annotated[bool, Word]
Strokes = Annotated[Whole, Field(ge=-MAX_STROKES, le=MAX_STROKES)]
Decks = Annotated[Literal["auto", "endless"] | int, BeforeValidator(_word_or_number(("auto", "endless"), 1, MAX_CARDS))]
Penalty = Annotated[
    Literal["none", "double", "worst"] | int,
    BeforeValidator(_word_or_number(("none", "double", "worst"), -MAX_STROKES, MAX_STROKES)),
]
Deck = Annotated[
    dict[str, Annotated[Whole, Field(ge=0, le=MAX_CARDS)]],
    BeforeValidator(lambda value: table(value, rule_rank)),
    AfterValidator(lambda deck: _in_rank_order({rank: count for rank, count in deck.items() if count})),
]
Values = Annotated[
    dict[str, Strokes], BeforeValidator(lambda value: table(value, rule_rank)), AfterValidator(_in_rank_order)
]
MultiMatch = Annotated[
    dict[str, Strokes],
    BeforeValidator(lambda value: table(value, _column_count)),
    AfterValidator(_in_rank_order),
]
Matches = Annotated[
    list[Annotated[MatchKind, Word]],
    BeforeValidator(_items),
    AfterValidator(lambda kinds: FrozenList(kind for kind in get_args(MatchKind) if kind in kinds)),
]
Ranks = Annotated[
    list[str],
    BeforeValidator(lambda value: [rule_rank(rank) for rank in _items(value)]),
    AfterValidator(lambda ranks: FrozenList(sorted(set(ranks), key=rank_order))),
]
