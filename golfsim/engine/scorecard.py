"""Scoring one finished grid, with the reasons."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from golfsim.engine.rulebook import match_groups, rulebook, squares_of
from golfsim.engine.scoring import Scoresheet, score_sheet
from golfsim.engine.simd import Memory
from golfsim.rules.cards import REMOVED, card_name, spoken
from golfsim.rules.deal import parse_finished_grid
from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.moves import slot_name
from golfsim.rules.wording import counted, listed

_MATCH_NAMES = {"column-pair": "a pair in a column", "anywhere": "a pair"}


@dataclass(frozen=True)
class Scorecard:
    strokes: int
    cards: list[dict[str, Any]]  # each slot, its rank, its strokes, and whether it is in a match
    reasons: list[str]


def score(grid: str, rules: RulesLike = DEFAULT_PRESET) -> int:
    """The strokes of a finished `grid`, such as `"5 K 7 / 5 3 7"`, under some `rules`."""
    return scorecard(grid, Rules.load(rules)).strokes


def scorecard(grid: str, rules: Rules) -> Scorecard:
    cards, sheet, book = parse_finished_grid(grid, rules), Memory(Scoresheet), rulebook(rules, MIN_PLAYERS)
    sheet.array["grid"][0, : rules.slots, 0] = cards
    score_sheet(book.address, sheet.address)
    working = sheet.array["working"][0]
    names = [card_name(card, rules.ranks) for card in cards]

    reasons = []
    for (kind, slots), made in zip(match_groups(rules), working["made"][:, 0], strict=False):
        if made:
            rank, places = names[slots[0]], listed([slot_name(slot, rules.columns) for slot in slots])
            effect = "but keep their value" if rank in rules.match_keeps else "and cancel"
            added = rules.match_values.get(rank, rules.match_score)
            bonus = f", adding {added}" if added else ""
            reasons.append(
                f"The {spoken(rank)}s at {places} make {_MATCH_NAMES.get(kind, f'a {kind}')}, {effect}{bonus}."
            )
    filled = working["column_rank"][: rules.columns, 0].tolist() if any(rules.multi_match.values()) else []
    for card, columns in Counter(card for card in filled if card >= 0).items():
        if added := rules.multi_match.get(str(columns), 0):
            reasons.append(f"The {spoken(rules.ranks[card])}s fill {counted(columns, 'column')}, adding {added}.")
    for slots in squares_of(rules):
        if cards[slots[0]] != REMOVED and len({cards[slot] for slot in slots}) == 1:
            places = listed([slot_name(slot, rules.columns) for slot in slots])
            reasons.append(f"The {spoken(names[slots[0]])}s at {places} make a square, adding {rules.square_bonus}.")

    rows: list[dict[str, Any]] = []
    for slot, (card, name) in enumerate(zip(cards, names, strict=True)):
        matched = bool(working["matched"][slot, 0])
        counts = card != REMOVED and (not matched or name in rules.match_keeps)
        strokes = rules.values[name] if counts else 0
        rows.append({"slot": slot_name(slot, rules.columns), "rank": name, "strokes": strokes, "matched": matched})
    return Scorecard(int(sheet.array["strokes"][0, 0]), rows, reasons)
