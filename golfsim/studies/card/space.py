"""The cards that a tuner chooses among: where it starts, each card's neighbours, and the lines that it may drop."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from golfsim.agents.card.numbers import MOST_IN_ALL, MOST_PER_TURN, MOST_STROKES, UNKNOWN_COUNTS, Numbers, keys_for
from golfsim.rules.model import Rules

Point = dict[str, float]
"""A card's numbers, with the share in halves, and in place of the offset the score that closes at a usual table."""

_USUAL_SPREAD = 3.6  # the standard deviation of a card of the usual pack
_PATIENCE = 6  # turns for each card of the grid
_SWITCHES = ("open_together", "spots_pairs", "counts_saving")
# The other numbers must be set to suit this line before its worth shows, so it stays on the card until they are.
JUDGED_LAST = ("spots_pairs",)
_CARD_VALUES = ("take_up_to", "take_to_go_out", "settled_up_to")
_LIMITS = {
    **dict.fromkeys(_SWITCHES, (0, 1)),
    **dict.fromkeys(("settled", "unknown_card", "peeked_card", "per_face_down", "per_feed"), (0, MOST_STROKES)),
    **dict.fromkeys(("offset", "sure_at"), (-MOST_IN_ALL, MOST_IN_ALL)),
    "share": (0, 2),
    "take_saving": (1, MOST_STROKES),
    "per_turn": (0, MOST_PER_TURN),
}
# The lines that a card can do without, each by its key.
LINES = {
    "unknown_at_1": "Counting unknown cards by the table, and not by one number",
    "settled": "Subtracting for a column that is matched, or all low",
    "two_alike": "Allowing for a line one card short of a match",
    "take_to_go_out": "Taking a discard to go out",
    "flip_saving": "Allowing for the flip after a discard",
    "feeding": "Not throwing what matches for the next player",
    "share": "Looking at the opponents' scores before closing",
    "unknown_card": "Counting the opponents' hidden cards before closing",
    "per_turn": "Adding for the turn before closing",
    "per_face_down": "Adding for the opponents' face-down cards before closing",
    "per_feed": "Adding for a discard that matches for the next player before closing",
    "counts_saving": "Allowing for what a swap saves before going out with it",
    "spots_pairs": "Taking a high card beside a peeked one for a pair",
    "sure_at": "Always closing on a very low grid",
}


@dataclass(frozen=True)
class Space:
    rules: Rules
    players: int
    usual_score: float  # that a good player ends a hole on

    @cached_property
    def keys(self) -> list[str]:
        return [key for key in keys_for(self.rules) if key != "patience"]

    @cached_property
    def _pack(self) -> Any:
        return np.repeat([self.rules.values[rank] for rank in self.rules.ranks], self.rules.counts(self.players))

    @cached_property
    def _card_values(self) -> list[int]:
        """In order, after one that no card reaches."""
        return [int(self._pack.min()) - 1, *np.unique(self._pack).tolist()]

    @cached_property
    def card_scale(self) -> float:
        """How many of this pack's strokes are like one of the usual pack."""
        return max(float(self._pack.std()) / _USUAL_SPREAD, 0.25)

    @property
    def step(self) -> int:
        """The same in whole strokes, by which a number is moved."""
        return max(round(self.card_scale), 1)

    @cached_property
    def floors(self) -> dict[str, int]:
        """The least that some numbers of a knocking game may be. Their lines are never dropped.

        They are worth little, but bar moves that no player would trust: playing on with a perfect 0, and knocking
        in the hope that several unknown cards are low.
        """
        rules = self.rules
        if rules.knock == "never":
            return {}
        bonuses = [rules.match_score, rules.square_bonus, *rules.match_values.values(), *rules.multi_match.values()]
        zero_is_perfect = min(self._pack.min(), *bonuses) >= 0 and not rules.penalty_on_tie
        floors = {"own_card": math.floor(self._pack.mean())}
        return floors | ({"sure_at": 0} if zero_is_perfect else {})

    def start(self) -> Point:
        mean = float(self._pack.mean())
        stroke = self.card_scale
        knocks = self.rules.knock != "never"
        start = {key: mean + stroke * more for key, more in zip(UNKNOWN_COUNTS, (0, 2, 3, 5, 6), strict=True)}
        start |= dict.fromkeys(("own_card", "unknown_card", "take_to_go_out"), mean - stroke)
        start |= dict.fromkeys(("two_alike", "take_saving", "per_face_down", "per_feed"), 3 * stroke)
        start |= {"settled_up_to": mean - 5 * stroke, "feeding": 14 * stroke / self.players, "settled": 4 * stroke}
        start |= {"take_up_to": mean - 3 * stroke, "peeked_card": mean / 2, "flip_saving": stroke, "sure_at": 0}
        start |= {"open_together": 0.4, "spots_pairs": 1, "counts_saving": 0.8, "share": 1, "per_turn": 0.6 * knocks}
        start["offset"] = self.usual_score * (0.6 if knocks else 1)
        return {key: start[key] for key in self.keys}

    def stride(self, key: str) -> float:
        """How far a search first looks."""
        if key in (*_SWITCHES, "share", "per_turn"):
            return 0.5 * (key not in JUDGED_LAST)
        return self.card_scale * {"offset": self.rules.slots / 2, "feeding": 2.5, "per_face_down": 2.5}.get(key, 1.6)

    def _added_to_offset(self, numbers: Numbers) -> float:
        """By the rule's other terms, at a usual table. Allowing for it lets each term be changed alone."""
        rules = self.rules
        peeked = rules.has_secrets * (rules.slots / 2 if rules.placed == "down" else 1.5)
        theirs = self.usual_score + numbers.unknown_card + numbers.peeked_card * peeked
        theirs -= numbers.spots_pairs * 3 * self.card_scale
        mine = numbers.per_turn * (rules.slots - 1) + numbers.own_card * 0.5 * (rules.knock != "never")
        mine -= numbers.counts_saving * (rules.knock == "never") * 3 * self.card_scale
        return numbers.share * theirs - mine - numbers.per_face_down * 0.7 - numbers.per_feed * 0.2

    def card_at(self, point: Mapping[str, float]) -> Numbers:
        """The nearest card. A key that the point lacks is left off it."""
        chosen: dict[str, Any] = {key: self.within(key, value) for key, value in point.items()}
        chosen |= {key: bool(chosen[key]) for key in _SWITCHES if key in chosen}
        if not chosen.get("settled"):
            chosen.pop("settled_up_to", None)
        if "offset" not in point:
            return Numbers(**chosen)
        chosen |= {"share": chosen.get("share", 0) / 2, "patience": _PATIENCE * self.rules.slots}
        if not chosen["share"]:
            chosen |= {"unknown_card": 0, "peeked_card": 0, "spots_pairs": False}
        numbers = Numbers(**chosen)
        return numbers.changed(offset=self.within("offset", point["offset"] - self._added_to_offset(numbers)))

    def within(self, key: str, value: float) -> int:
        """The nearest value that a card can have for a key."""
        if key in _CARD_VALUES:
            return min(self._card_values, key=lambda other: abs(other - value))
        if key in ("feeding", "two_alike"):
            return min(max(round(value), 0), max(self._card_values[-1], 0))
        low, high = _LIMITS.get(key, (-MOST_STROKES, MOST_STROKES))
        return min(max(round(value), self.floors.get(key, low)), high)

    def counts_on(self, numbers: Numbers) -> list[str]:
        """The keys of the numbers of strokes that a card's page shows."""
        dropped = {key for key in LINES if getattr(numbers, key) == Numbers.model_fields[key].default}
        dropped |= {"settled_up_to"} if "settled" in dropped else set()
        dropped |= {"peeked_card"} if "unknown_card" in dropped and not numbers.peeked_card else set()
        return [key for key in self.keys if key not in (*dropped, *_SWITCHES, "share")]

    def point_of(self, numbers: Numbers) -> Point:
        point = {key: float(value) for key in self.keys if (value := getattr(numbers, key)) is not None}
        if "offset" in point:
            point |= {"share": 2 * numbers.share, "offset": numbers.offset + self._added_to_offset(numbers)}
        return point

    def moved(self, numbers: Numbers, *moves: Mapping[str, float]) -> Numbers:
        point = self.point_of(numbers)
        for key, move in (entry for each in moves for entry in each.items()):
            point[key] += move
        return self.card_at(point)

    def moves_from(self, numbers: Numbers, fixed: Collection[str]) -> list[Point]:
        """A step each way in each number, where that gives another card."""
        moves: dict[Numbers, Point] = {numbers: {}}
        for key in (key for key in self.point_of(numbers) if key not in fixed):
            step = 1 if key in (*_SWITCHES, "share", "per_turn") else self.step
            steps = [-step, step]
            if key in _CARD_VALUES:
                place = self._card_values.index(value := self.within(key, getattr(numbers, key)))
                steps = [near - value for near in self._card_values[max(place - 1, 0) : place + 2]]
            for move in steps:
                moves.setdefault(other := self.moved(numbers, {key: move}), {key: move})
                if key != "offset" and other.offset != numbers.offset:
                    same_offset: Point = {key: move, "offset": numbers.offset - other.offset}
                    moves.setdefault(self.moved(numbers, same_offset), same_offset)
        return list(moves.values())[1:]

    def in_order(self, numbers: Numbers) -> list[Numbers]:
        """If the table of unknown cards goes up and down, the nearest two that do not, which are easier to learn."""
        keys = [key for key in UNKNOWN_COUNTS[1:] if key in self.keys]
        counts = [getattr(numbers, key) for key in keys]
        if counts == sorted(counts):
            return []
        orderly = np.maximum.accumulate(counts), np.minimum.accumulate(counts[::-1])[::-1]
        return [numbers.changed(**dict(zip(keys, each.tolist(), strict=True))) for each in orderly]

    def lines_of(self, numbers: Numbers) -> dict[str, list[Numbers]]:
        """For each line on a card, some cards without it, of which the best shows what it is worth."""
        point = self.point_of(numbers)
        lines = {}
        for key in LINES:
            if key == "unknown_at_1":
                counts = {name: point[name] for name in UNKNOWN_COUNTS[1:] if name in point}
                flat = np.unique(np.linspace(min(counts.values()), max(counts.values()), 4).round())
                others = [point | dict.fromkeys(counts, count) for count in flat] * (len(flat) > 1)
            elif getattr(numbers, key) != Numbers.model_fields[key].default:
                gone = ("unknown_card", "peeked_card", "spots_pairs") if key == "unknown_card" else (key,)
                others = [{name: value for name, value in point.items() if name not in gone}]
                if key in ("share", "unknown_card", "per_turn", "per_face_down", "per_feed", *_SWITCHES):
                    others = [others[0] | {"offset": point["offset"] + move * self.step} for move in (-3, -1, 0, 1, 3)]
            else:
                others = []
            if others:
                lines[key] = [self.card_at(other) for other in others]
        return lines
