"""Drawing tables by chance, for the weights that play house rules. `agents.learned.coverage` says which they cover."""

from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from golfsim.agents.learned.coverage import GRIDS, MOST_JOKERS, MOST_STROKES
from golfsim.errors import GolfError
from golfsim.rules.cards import JOKER
from golfsim.rules.limits import MAX_PLAYERS, MAX_STROKES
from golfsim.rules.model import DEFAULT_PRESET, Rules, preset
from golfsim.rules.wording import why_holes_cannot_end

T = TypeVar("T")

_USUAL_VALUES = {
    "A": (1, 1, 1, 1, 1, -1, 0),
    "2": (2, -2),
    "5": (5, 5, 5, 5, 5, 5, -5),
    "J": (10, 10, 10, 11, 0, -1),
    "Q": (10, 10, 10, 12, 13, 0),
    "K": (0, 0, 0, 0, 10, 13, -1),
    JOKER: (-2, -2, -5, -5, -3, -1, 0, -10),
}
_RANKS = (*preset(DEFAULT_PRESET).ranks, JOKER)


def draw_family_table(generator: np.random.Generator, start: Rules) -> tuple[Rules, int]:
    """A preset with one to four common changes, under which a hole can end, and a number of players."""
    dice = _Dice(generator)
    while True:
        players = dice.pick({2: 28, 3: 12, 4: 12, 5: 4, 6: 4, 7: 1, 8: 1})
        changes = _common_changes(dice, start)
        weights = np.array([weight for weight, _ in changes])
        chosen = generator.choice(len(changes), dice.pick({1: 3, 2: 3, 3: 2, 4: 2}), False, weights / weights.sum())
        rules = start
        with suppress(GolfError):  # some keys clash, and some tables need more cards
            for index in chosen:
                rules = Rules.load(rules, **changes[index][1])
            rules.counts(players)
            if rules != start and not why_holes_cannot_end(rules):
                return rules, players


def _common_changes(dice: "_Dice", start: Rules) -> list[tuple[int, dict[str, Any]]]:
    """One of each kind, with how common that kind is."""
    jokers = {
        "jokers": dice.pick({1: 1, 2: 12, 3: 1, MOST_JOKERS: 2}),
        "values": {JOKER: dice.one_of(_USUAL_VALUES[JOKER])},
    }
    values = {}
    for _ in range(dice.between(1, 3)):
        rank = dice.one_of((*_USUAL_VALUES, "2", "J", "Q", "K"))
        values[rank] = dice.one_of(tuple(sorted(set(_USUAL_VALUES[rank]))))
    penalty = dice.pick({"none": 3, "double": 5, "worst": 2, 5: 3, 10: 4, 15: 1, 20: 2, dice.between(1, 30): 1})
    return [
        (16, jokers),
        (8, {"last_lap": not start.last_lap}),
        (9, {"penalty": penalty, "penalty_extra": dice.pick({0: 8, 5: 1}), "penalty_on_tie": dice.chance(0.15)}),
        (9, {"values": values}),
        (1, {"values": {dice.one_of(_RANKS): dice.between(-MOST_STROKES, MOST_STROKES)}}),
        (7, {"flip_on_discard": dice.pick({"optional": 3, "forced": 2, "forced-except-last": 1})}),
        (5, {"flip_turn": True}),
        (7, {"locked": dice.pick({"face-up": 3, "column": 2})}),
        (4, {"empty_stock": "end"}),
        (5, {"closer_scores_zero": True}),
        (2, {"closer_bonus": dice.pick({-5: 3, -10: 1})}),
        (4, {"knock": dice.one_of(("never", "after-turn", "instead-of-turn"))}),
        (3, {"match_score": dice.pick({-10: 2, -5: 2, -dice.between(1, 20): 1})}),
        (1, {"match_keeps": list(dice.one_of((("2",), (JOKER,), ("2", JOKER))))}),
        (1, {"match_values": {dice.one_of(("2", "K", JOKER)): dice.one_of((-4, -5, -10))}}),
        (2, {"opening_cards": dice.between(0, 3), "opening_slots": dice.one_of((start.opening_slots, "any"))}),
        (1, {"put_back": True}),
        (2, {"decks": dice.one_of((1, 2, "auto", "endless"))}),
    ]


def draw_table(generator: np.random.Generator) -> tuple[Rules, int]:
    """Rules from the widest range, under which a hole can end, and a number of players."""
    dice = _Dice(generator)
    while True:
        players = dice.pick({2: 8, 3: 4, 4: 4} | dict.fromkeys(range(5, MAX_PLAYERS + 1), 1))
        rows, columns = dice.pick(dict(zip(GRIDS, (4, 8, 3, 3), strict=True)))
        keys = _pack(dice) | _turn(dice, rows * columns) | _matches(dice, rows) | _ending(dice)
        with suppress(GolfError):  # some keys clash, and some tables need more cards
            rules = Rules.load(rows=rows, columns=columns, **keys)
            rules.counts(players)
            if not why_holes_cannot_end(rules):
                return rules, players


class _Dice:
    def __init__(self, generator: np.random.Generator) -> None:
        self._generator = generator

    def chance(self, share: float) -> bool:
        return bool(self._generator.random() < share)

    def between(self, lowest: int, highest: int) -> int:
        return int(self._generator.integers(lowest, highest + 1))

    def one_of(self, options: tuple[T, ...]) -> T:
        return options[self.between(0, len(options) - 1)]

    def pick(self, weights: dict[T, int]) -> T:
        return self.one_of(tuple(option for option, weight in weights.items() for _ in range(weight)))

    def bonus(self, share: float) -> int:
        """That often a number of strokes, which is mostly a modest reward, and otherwise 0."""
        if not self.chance(share):
            return 0
        return self.between(-MAX_STROKES, MAX_STROKES // 2) if self.chance(0.1) else -self.between(1, 20)


def _pack(dice: _Dice) -> dict[str, Any]:
    values = {rank: dice.one_of(options) for rank, options in _USUAL_VALUES.items()}
    oddity = dice.pick({0.0: 12, 0.2: 5, 1.0: 3})
    values |= {rank: dice.between(-MOST_STROKES, MOST_STROKES) for rank in _RANKS if dice.chance(oddity)}
    decks = dice.pick({"auto": 14, 1: 1, 2: 2, 3: 1, "endless": 2})
    return {"values": values, "decks": decks, "jokers": dice.pick({0: 5, 1: 1, 2: 4, 3: 1, MOST_JOKERS: 2})}


def _turn(dice: _Dice, slots: int) -> dict[str, Any]:
    return {
        "opening": dice.pick({"flip": 3, "peek": 2}),
        "opening_cards": dice.between(0, slots) if dice.chance(0.15) else dice.pick({0: 1, 1: 1, 2: 6, 3: 2}),
        "opening_slots": dice.pick({"any": 6, "bottom": 3, "corners": 1, "column": 1, "apart": 1}),
        "placed": dice.pick({"up": 5, "down": 1}),
        "put_back": dice.chance(0.2),
        "flip_on_discard": dice.pick({"never": 5, "optional": 2, "forced": 2, "forced-except-last": 1}),
        "peek_cost": dice.pick({0: 60, 1: 3, 2: 1, 5: 1}),
    }


def _matches(dice: _Dice, rows: int) -> dict[str, Any]:
    kinds = {("column",): 12, ("column", "row"): 3, ("anywhere",): 3, ("row",): 1, (): 1, ("column", "anywhere"): 1}
    kinds |= {("column", "row", "diagonal"): 2, ("column-pair",): rows - 2, ("column", "column-pair"): rows - 2}
    step = dice.bonus(0.1)
    return {
        "matches": list(dice.pick(kinds)),
        "match_score": dice.bonus(0.15) // 2,
        "match_values": {dice.one_of((*_RANKS[:-1], "2", "K", JOKER, JOKER)): dice.bonus(1)}
        if dice.chance(0.1)
        else {},
        "match_keeps": list(dice.pick({(): 16, ("2",): 2, (JOKER,): 2, ("2", JOKER): 1})),
        "multi_match": {2: step} if step else {},
        "square_bonus": dice.bonus(0.08),
        "remove_matches": dice.chance(0.08),
    }


def _ending(dice: _Dice) -> dict[str, Any]:
    strokes = dice.between(1, MAX_STROKES) if dice.chance(0.25) else dice.one_of((5, 10, 10, 15, 20))
    return {
        "knock": dice.pick({"never": 4, "after-turn": 4, "instead-of-turn": 2}),
        "last_lap": dice.chance(0.7),
        "penalty": dice.pick({"none": 8, strokes: 6, "double": 4, "worst": 2}),
        "penalty_extra": dice.pick({0: 20, 5: 2, 10: 1}),
        "closer_bonus": dice.bonus(0.15) // 2,
        "penalty_on_tie": dice.chance(0.3),
    }
