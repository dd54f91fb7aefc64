"""The situations that claims speak of, and the trials that several of them share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.view import Flags
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.claims import advice
from golfsim.studies.claims.advice import (
    LOW,
    MIDDLING,
    Games,
    Slots,
    best_gain,
    draws,
    keeps_out_of,
    kings,
    plain,
    swaps_into,
)
from golfsim.studies.claims.sayings import Says
from golfsim.studies.claims.trials import Experiment, more_skill, no_skill, observed, versus
from golfsim.studies.closing import Chance, closes_when
from golfsim.studies.decision_table import DecisionPoint
from golfsim.studies.facts import GridFacts


@dataclass(frozen=True)
class Trial:
    when: str  # the case that it tests; empty if it is the whole claim
    experiment: Experiment
    says: Says | None  # None for an aside, which has no part in the verdict


def placing(slots: Slots, games: Games = advice.everywhere, takes: bool = False) -> Experiment:
    return versus(swaps_into(slots, games, takes), keeps_out_of(slots, games))


def sparing(slots: Slots, games: Games = advice.everywhere) -> Experiment:
    return versus(keeps_out_of(slots, games), swaps_into(slots, games))


def closing(rules: Rules, within: Callable[[Chance], Any], advised: bool = True) -> Experiment:
    always = closes_when(rules, lambda c: c.games, within)
    never = closes_when(rules, lambda c: ~c.games, within)
    return versus(always, never) if advised else versus(never, always)


def knocks_when(sign: Callable[[Chance], Any]) -> Callable[[Rules], list[Trial]]:
    return lambda rules: [
        Trial(
            "with a lead of 20 or more",
            closing(rules, lambda chance: sign(chance) & (chance.lead >= 20)),
            Says(
                "Knock if you also lead by 20 or more, which gains {}",
                "Play on even if you lead by 20 or more: knocking costs {}",
                "Once you lead by 20, do as you like: {} hangs on it",
            ),
        ),
        Trial(
            "with a smaller lead",
            closing(rules, lambda chance: sign(chance) & (chance.lead < 20)),
            Says(
                "Knock even if you lead by less than 20, which gains {}",
                "If you lead by less than 20, knocking on that alone costs {}",
                "Until you lead by 20, do as you like: {} hangs on it",
            ),
        ),
    ]


def holding(lowest: float, highest: float) -> Games:
    return lambda position: (lowest <= position.card_value) & (position.card_value <= highest) & plain(position)


def pairing(lowest: float, highest: float) -> Slots:
    return lambda p: p.pairing & ((lowest <= p.card_value) & (p.card_value <= highest))[:, None] & advice.staying_in(p)


def by_value(rules: Rules) -> list[str]:
    return sorted(rules.ranks, key=rules.values.__getitem__)


def unknown_less_six(point: DecisionPoint) -> tuple[Flags, Any]:
    return point.unknown, point.view.values[np.maximum(point.true_cards()[:, 0], 0)] - 6


def kept_card_under_mean(point: DecisionPoint) -> tuple[Flags, Any]:
    """A card in a matched column costs its owner nothing, whatever its face."""
    view = point.view
    rules = view.rules
    cards = point.true_cards()[:, 1]
    by_row = cards.reshape(view.n, rules.rows, rules.columns)
    is_matched = np.tile((by_row == by_row[:, :1]).all(axis=1), rules.rows) & ("column" in rules.matches)
    kept = (view.cards[:, 1] == HIDDEN) & view.peeked[:, 1] & (view.turn >= 3)[:, None]
    return kept, point.mean - np.where(is_matched, 0, view.values[np.maximum(cards, 0)])


def takes_to_pair(lowest: float, highest: float) -> Experiment:
    def measure(point: DecisionPoint) -> tuple[Flags, Any]:
        counted = point.view.taken & (lowest <= point.card_value) & (point.card_value <= highest)
        return counted[:, None], (point.pairing & point.usual_slot).any(axis=1, keepdims=True) - 0.5

    return observed(Phase.PLACE, measure, "share of takes, less a half", of_opponents=True, rare_term=1)


def _risky_stock(position: GridFacts) -> Flags:
    view = position.view
    return np.asarray(view.unseen @ view.values > (position.mean + 0.25) * view.unseen.sum(axis=1))


def taking_when_risky(lowest: float, highest: float) -> Experiment:
    def games(position: GridFacts) -> Flags:
        return np.asarray(_risky_stock(position) & (lowest < best_gain(position)) & (best_gain(position) <= highest))

    return versus(draws(Action.TAKE, games), draws(Action.STOCK, games))


def mostly_zeros(chance: Chance) -> Any:
    return (kings(chance.position) | chance.position.paired).mean(axis=1) > 0.5


def few_low_cards(chance: Chance) -> Any:
    view = chance.position.view
    low = view.values <= LOW
    deck = np.array(view.rules.counts(view.players))
    return view.unseen @ low < 0.8 * view.unseen.sum(axis=1) * (deck @ low) / deck.sum()


def middling_card_late(position: GridFacts) -> Flags:
    return np.asarray((position.rival_face_down <= 1) & holding(LOW + 1, MIDDLING)(position))


def thrown_low_card(position: GridFacts) -> Flags:
    return np.asarray(holding(1, LOW)(position) & (position.usual == Action.DISCARD))


def grid_trials() -> list[Trial]:
    four, six, nine = ({"rows": rows, "columns": columns} for rows, columns in ((2, 2), (2, 3), (3, 3)))
    return [
        Trial(
            "that four cards are more luck",
            more_skill(six, four),
            Says("Four cards are more luck than six", "Four cards take more skill than six", "Four cards are like six"),
        ),
        Trial(
            "that nine take more skill",
            more_skill(nine, six),
            Says("Nine cards take more skill than six", "Nine cards are more luck than six", "Nine cards are like six"),
        ),
        Trial(
            "that no peeking is pure luck",
            no_skill(opening_cards=0),
            Says("With no peeking it is pure luck", "Even with no peeking, the better player wins by {}"),
        ),
    ]
