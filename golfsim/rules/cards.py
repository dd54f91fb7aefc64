"""Ranks and grids, as people type them."""

import re
import unicodedata
from collections.abc import Sequence

from golfsim.errors import GolfError, quoted

JOKER = "X"
HIDDEN = -1  # in place of a rank's index: unknown, or no card
REMOVED = -2
REMOVED_NAME = "-"
BETWEEN_GRIDS = " // "  # where several are written as one text

_LETTERS = {"A": 1.5, "J": 1001, "Q": 1002, "K": 1003, JOKER: 1004}  # with their place among numbers
_ALIASES = {"T": "10", "ACE": "A", "JACK": "J", "QUEEN": "Q", "KING": "K", "JOKER": JOKER, "JOKERS": JOKER}
_SUIT_SIGNS = re.compile("[♠♥♦♣♤♡♢♧\ufe0e\ufe0f]")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\ufeff\u200b", "")
)
_LONGEST_GRID = 1000


def plain_text(text: str) -> str:
    """Undoes what word processors do to quotes, dashes and spaces."""
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def rank_name(text: object) -> str:
    """The standard name of a typed rank, whatever the deck: `kh` is `K`, and `t` is `10`."""
    word = _SUIT_SIGNS.sub("", plain_text(str(text))).strip().upper()
    for name in (word, re.sub("[SHDC]$", "", word)):
        name = _ALIASES.get(name, name)
        if name in _LETTERS:
            return name
        if re.fullmatch(r"[+-]?[0-9]{1,3}", name):
            return str(int(name))
    raise GolfError(f"{quoted(text)} is not a rank. Write A, J, Q, K, X (a joker) or a number.")


def rule_rank(text: object) -> str:
    """The same for a rank in a rule, where a suit would seem to mean something."""
    name = rank_name(text)
    word = plain_text(str(text)).strip().upper()
    if _SUIT_SIGNS.search(word) or (word.endswith(tuple("SHDC")) and word not in _ALIASES):
        raise GolfError(
            f"{quoted(text)} names a suit, and suits play no part. Write {name} for every card of the rank."
        )
    return name


def spoken(rank: str) -> str:
    """A rank as a sentence has it."""
    return "joker" if rank == JOKER else rank


def rank_order(name: str) -> float:
    return _LETTERS.get(name) or int(name)


def rank_index(text: object, ranks: Sequence[str]) -> int:
    name = text if text in ranks else rank_name(text)
    if name not in ranks:
        hint = " To add jokers, set jokers = 2." if name == JOKER else ""
        raise GolfError(f"There is no {name} in this deck, whose ranks are {' '.join(ranks)}.{hint}")
    return ranks.index(str(name))


def parse_grid(text: str, ranks: Sequence[str], rows: int, columns: int) -> list[int]:
    """The rank of each slot in reading order, with `REMOVED` for a `-`."""
    return [REMOVED if word == REMOVED_NAME else rank_index(word, ranks) for word in grid_words(text, rows, columns)]


def grid_words(text: str, rows: int, columns: int) -> list[str]:
    """What is written for each slot, in reading order."""
    if not isinstance(text, str) or len(text) > _LONGEST_GRID:
        raise GolfError(f"A grid is short text such as '5 K 7 / 5 3 7', not {quoted(text)}.")
    # A card in brackets is one word however it is spaced, and so is each question mark outside them.
    spaced = re.sub(r"\(\s*([^\s()]+)\s*\)|\?", _spaced, _SUIT_SIGNS.sub(" ", plain_text(text)))
    lines = re.split(r"[/|;\r\n]", spaced)
    cells = [words for line in lines if (words := line.replace(",", " ").split())]
    if [len(row) for row in cells] != [columns] * rows:
        lengths = " and ".join(str(len(row)) for row in cells)
        found = f"{len(cells)} row{'s' * (len(cells) != 1)} of {lengths}" if cells else "no cards"
        raise GolfError(
            f"The grid {quoted(text)} has {found}, but these rules need {rows} rows of {columns} cards. "
            "Put spaces between cards and / between rows, or choose other rules."
        )
    return [word for row in cells for word in row]


def split_grids(text: str, rows: int) -> list[str]:
    """The grids of a text that may hold several. Anything else is left for `grid_words` to refuse."""
    grids = text.split(BETWEEN_GRIDS.strip()) if isinstance(text, str) else []
    return grids if grids and all(grid.count("/") == rows - 1 for grid in grids) else [text]


def _spaced(card: re.Match[str]) -> str:
    return f" ({card[1]}) " if card[1] else " ? "


def join_grid(names: Sequence[str], columns: int) -> str:
    return " / ".join(" ".join(names[start : start + columns]) for start in range(0, len(names), columns))


def card_name(rank: int, ranks: Sequence[str], face_up: bool = True, peeked: bool = False) -> str:
    """A card of a position: `5`, `(5)` if face down, `?`, `(?)` if its owner knows it, or `-`."""
    if rank == REMOVED:
        return REMOVED_NAME
    if rank == HIDDEN:
        return "(?)" if peeked else "?"
    return ranks[rank] if face_up else f"({ranks[rank]})"
