"""The cards that a tuner chooses among.

The rules and the number of players settle a card's form: its lines, its bands, and what an unknown card counts. The
tuner turns only a few knobs, and the table of limits is drawn in straight lines between six of them. So two seeds
give nearly the same card.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from golfsim.agents.card.chart import (
    Chart,
    Short,
    chart_keys,
    goes_out_by_card,
    has_low_columns,
    is_race,
    short_keys,
)
from golfsim.agents.card.form import MOST_IN_ALL, MOST_STROKES
from golfsim.agents.card.vocabulary import card_scores
from golfsim.rules.model import Rules

Point = Mapping[str, float]
"""A setting for each knob."""

_USUAL_SPREAD = 3.6  # the standard deviation of a card of the usual pack
_NEARLY_USUAL = 0.25  # such a pack gets the same round numbers
_USUAL_SLOTS = 6
_MOST_EARLY_COLUMNS = 8
# The last column of a knocking game ends a hole in which careful players would wait for each other for ever.
_LATE_TURN = 20
_LATE_LIMITS = (5, 10)  # in its first row and its last
_ROWS_FOR_KNOCKING = 3
_ROWS_FOR_GOING_OUT = 7
_ENDS = ("first", "last")
_ANCHORS = ("first", "middle", "last")


@dataclass(frozen=True)
class Knob:
    start: float
    stops: Sequence[int] = ()  # its only settings, in order. Without them it is a number of strokes


@dataclass(frozen=True)
class Space:
    rules: Rules
    players: int

    @cached_property
    def _pack(self) -> np.ndarray:
        return np.repeat([self.rules.values[rank] for rank in self.rules.ranks], self.rules.counts(self.players))

    @cached_property
    def card_scale(self) -> float:
        """How many of this pack's strokes are like one of the usual pack."""
        scale = max(float(self._pack.std()) / _USUAL_SPREAD, 0.25)
        return 1 if abs(scale - 1) < _NEARLY_USUAL else scale

    @property
    def step(self) -> int:
        """The same in whole strokes."""
        return max(round(self.card_scale), 1)

    @property
    def _grid_scale(self) -> float:
        return self.card_scale * self.rules.slots / _USUAL_SLOTS

    @property
    def _knocks(self) -> bool:
        return self.rules.knock != "never"

    def _score_near(self, strokes: float) -> float:
        """So many strokes of the usual pack above this pack's mean."""
        return float(self._pack.mean()) + strokes * self.card_scale

    def _up_to(self, strokes: float) -> Knob:
        """The highest score that a line applies to, starting near so many strokes above the mean."""
        scores = card_scores(self.rules)
        return _stepped(self._score_near(strokes), [scores[0] - 1, *scores])

    def _from(self, strokes: float) -> Knob:
        scores = card_scores(self.rules)
        return _stepped(self._score_near(strokes), [*scores, scores[-1] + 1])

    @cached_property
    def _form(self) -> dict[str, object]:
        """What no knob changes."""
        rules = self.rules
        mean = float(self._pack.mean())
        return {
            "own_card": math.floor(mean),
            "unknown_card": self._unknown_card,
            "keep_up_to": -1 if rules.rows == 2 and rules.matches and self._pack.min() < 0 < mean else None,
            "stages": self._stages,
            "any_better": rules.flip_on_discard == "never",  # or a flip is worth more than a small saving
            "blocks": self.players == 2 or not self._knocks,
            "beside_highest": rules.has_secrets and bool(rules.matches),  # where it may pass for a match
            "their_totals": self._their_totals,
            "turns": self._turns,
            "last_cards": self._last_cards,
        }

    @property
    def _unknown_card(self) -> int:
        """A knocker's opponents keep low cards face down. Before a last lap, face-down cards are a burden."""
        share = 0.55 if self._knocks else 1.5 * self.rules.last_lap
        return round(share * float(self._pack.mean()))

    @property
    def _stages(self) -> tuple[int, ...]:
        slots = self.rules.slots
        if self._knocks:
            return (max(round(slots * 2 / 3), 2),)
        face_down = slots - self.rules.opening_cards * (self.rules.opening == "flip")
        return tuple(range(2, min(max(face_down, 3), 5)))

    @property
    def _their_totals(self) -> tuple[int, ...]:
        rows = _ROWS_FOR_KNOCKING if self._knocks else _ROWS_FOR_GOING_OUT
        width = max(round(self._grid_scale * (10 if self._knocks else 5)), 1)
        width = 5 * round(width / 5) if width > (7 if self._knocks else 5) else width
        return tuple(range(width, min(width * rows, MOST_IN_ALL), width))

    @property
    def _last_cards(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(round(self._score_near(strokes)) for strokes in (-1.4, 2.5)))

    @property
    def _turns(self) -> tuple[int, ...]:
        if not self._knocks:
            return ()
        slots = self.rules.slots
        width = math.ceil(slots / _USUAL_SLOTS)
        early = tuple(1 + width * column for column in range(1, min(slots + 2, _MOST_EARLY_COLUMNS)))
        return (*early, _LATE_TURN * width)

    @cached_property
    def knobs(self) -> dict[str, Knob]:
        keys = chart_keys(self.rules)
        plain = {
            "open_together": Knob(0, (0, 1)),
            "take_up_to": self._up_to(-3.5),
            "last_take_up_to": self._up_to(-2),
            "low_up_to": self._up_to(-4.5),
            "alike_up_to": self._up_to(10),
        }
        if self.players == 2 and self._knocks:
            plain["per_feed"] = Knob(4 * self.card_scale)
        knobs = {key: knob for key, knob in plain.items() if key in keys}
        for stage, (replace_from, cover_up_to) in enumerate(self._usual_stages()):
            knobs[f"replace_from {stage}"] = self._from(replace_from)
            knobs[f"cover_up_to {stage}"] = self._up_to(cover_up_to)
        return knobs | (self._anchors() if "limits" in keys else {})

    def _usual_stages(self) -> list[tuple[float, float]]:
        """Strokes above the mean, as tuning has found them in the presets."""
        usual: list[tuple[float, float]]
        if self.rules.flip_on_discard != "never":
            usual = [(-1, -3), (1, -3), (3, -3), (4, -2)]
        elif not has_low_columns(self.rules):
            usual = [(1.5, 0)] * 4
        elif self._knocks:
            usual = [(9, 9), (9, 3.2)] if self.rules.has_secrets else [(1.5, 0)] * 2
        else:
            usual = [(0.5, -0.4), (2.5, 1.6), (9, 9), (9, 9)]
        return usual[: len(self._stages) + 1]

    def _anchors(self) -> dict[str, Knob]:
        """The limits at both ends of three columns, as tuning has found them in the presets."""
        if self._knocks:
            usual = np.array([[11, 2, 1], [17, 8, 3]]) - 2 * (self.players > 2)
        else:
            usual = np.array([[20, 8, 0], [44, 32, 24] if self.players == 2 else [34, 22, 14]])
            usual -= np.array([[15, 8, 3], [24, 18, 12]]) * self.rules.last_lap
        return {
            f"{end} row, {anchor} anchor": Knob(float(limit) * self._grid_scale)
            for end, row in zip(_ENDS, usual, strict=True)
            for anchor, limit in zip(_ANCHORS, row, strict=True)
        }

    @cached_property
    def _least_limit(self) -> int:
        """Nobody would trust a card that plays on with a perfect 0."""
        rules = self.rules
        bonuses = [rules.match_score, rules.square_bonus, *rules.match_values.values(), *rules.multi_match.values()]
        zero_is_perfect = min(self._pack.min(), *bonuses) >= 0 and not rules.penalty_on_tie
        return 0 if self._knocks and zero_is_perfect else -MOST_IN_ALL

    def _limits(self, point: Point) -> list[list[int]]:
        """They never fall downwards, nor rise to the right, but for the late column."""
        if self._knocks:
            last = len(self._turns) - 1
            anchored = [0, round(0.6 * last), last]
            columns = range(last + 1)
        else:
            last = len(self._last_cards) + 1
            anchored = [0, 1, last]
            columns = range(last + 1) if goes_out_by_card(self.rules) else range(1, 2)
        ends = [[point[f"{end} row, {anchor} anchor"] for anchor in _ANCHORS] for end in _ENDS]
        first, final = (np.interp(columns, anchored, row) for row in ends)
        limits = np.linspace(first, np.maximum(first, final), len(self._their_totals) + 1)
        limits = np.minimum.accumulate(limits, axis=1)
        if self._knocks:
            late = np.linspace(*_LATE_LIMITS, len(limits)) * self._grid_scale
            limits = np.column_stack([limits, np.maximum(limits[:, -1], late)])
        return [[self._within_limits(limit) for limit in row] for row in limits]

    def _within_limits(self, limit: float) -> int:
        return min(max(math.floor(limit + 0.5), self._least_limit), MOST_IN_ALL)

    def chart_at(self, point: Point) -> Chart:
        keys = chart_keys(self.rules)
        chosen: dict[str, object] = self._form | {key: round(point[key]) for key in keys if key in point}
        for key in ("replace_from", "cover_up_to"):
            chosen[key] = [round(point[f"{key} {stage}"]) for stage in range(len(self._stages) + 1)]
        if "per_feed" in point:
            chosen["per_feed"] = min(max(round(point["per_feed"]), 0), MOST_STROKES)
        if "limits" in keys:
            chosen["limits"] = self._limits(point)
        return Chart.model_validate({key: value for key, value in chosen.items() if key in keys})

    @cached_property
    def short_knobs(self) -> dict[str, Knob]:
        scores = card_scores(self.rules)
        knobs = {
            "take_up_to": _stepped(self._score_near(-4.5 if has_low_columns(self.rules) else -2), scores),
            "cover_up_to": _stepped(self._score_near(2), scores),
            "cover_while": _stepped(3, range(2, max(self.rules.slots, 3))),
            "close_at": Knob(self._grid_scale * (8 if is_race(self.rules) else 10)),
            "sure_at": Knob(2 * self._grid_scale),
        }
        return {key: knob for key, knob in knobs.items() if key in short_keys(self.rules)}

    def short_at(self, point: Point) -> Short:
        chosen = {key: self._within_limits(value) for key, value in point.items()}
        return Short.model_validate(chosen | {"own_card": self._form["own_card"]})


def _stepped(near: float, stops: Sequence[int]) -> Knob:
    return Knob(min(stops, key=lambda stop: abs(stop - near)), stops)
