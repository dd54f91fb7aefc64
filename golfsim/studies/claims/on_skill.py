"""Claims on reading opponents, learning and remembering cards, and how much the rules leave to skill."""

from typing import Any

import numpy as np

from golfsim.engine.view import Flags
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase
from golfsim.studies.changes import overruled, unchanged
from golfsim.studies.claims import advice
from golfsim.studies.claims.advice import LOW, holding, unknown
from golfsim.studies.claims.claim import Claim, Trial
from golfsim.studies.claims.sayings import Says, in_strokes, over_a_half, worth
from golfsim.studies.claims.trials import Experiment, fewer_strokes, more_skill, no_skill, observed, placing, versus
from golfsim.studies.decision_table import DecisionPoint


def kept_card_under_mean(point: DecisionPoint) -> tuple[Flags, Any]:
    """A card in a matched column costs its owner nothing, whatever its face."""
    view = point.view
    rules = view.rules
    cards = point.true_cards()[:, 1]
    by_row = cards.reshape(view.n, rules.rows, rules.columns)
    is_matched = np.tile((by_row == by_row[:, :1]).all(axis=1), rules.rows) & ("column" in rules.matches)
    kept = (view.cards[:, 1] == HIDDEN) & view.peeked[:, 1] & (view.turn >= 3)[:, None]
    return kept, point.mean - np.where(is_matched, 0, view.values[np.maximum(cards, 0)])


def _takes_to_pair(lowest: float, highest: float) -> Experiment:
    def measure(point: DecisionPoint) -> tuple[Flags, Any]:
        counted = point.view.taken & (lowest <= point.card_value) & (point.card_value <= highest)
        return counted[:, None], (point.pairing & point.usual_slot).any(axis=1, keepdims=True) - 0.5

    return observed(Phase.PLACE, measure, "share of takes, less a half", of_opponents=True, rare_term=1)


def _grid_trials() -> list[Trial]:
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


CLAIMS = [
    Claim(
        "A kept card is a good one",
        "K",
        "A face-down card that an opponent keeps leaving alone is a good one",
        "The deck's mean, less the true strokes of a peeked card that the next player has kept for three turns or "
        "more. Half of a pair counts 0.",
        [
            Trial(
                "",
                observed(Phase.DRAW, kept_card_under_mean, "strokes a card"),
                Says(
                    "Such a card scores {} less than an average one",
                    "Such a card scores {} more than an average one",
                    "Such a card is about average",
                    in_strokes,
                ),
            )
        ],
        ("peek",),
    ),
    Claim(
        "A take means a pair",
        "K",
        "An opponent who takes the discard is probably building a pair",
        "The share of taken cards that go straight into a pair, less a half.",
        [
            Trial(
                "for a card of 4 or more",
                _takes_to_pair(LOW + 1, np.inf),
                Says(
                    "A 4 or more is taken for a pair {} of the time",
                    "A 4 or more is taken for a pair only {} of the time",
                    "A 4 or more is taken for a pair about half the time",
                    over_a_half,
                ),
            ),
            Trial(
                "for a low card",
                _takes_to_pair(-np.inf, LOW),
                Says(
                    "A 3 or less is taken for a pair {} of the time",
                    "A 3 or less is taken for a pair only {} of the time",
                    "A 3 or less is taken for a pair about half the time",
                    over_a_half,
                ),
            ),
        ],
        ("pairs",),
    ),
    Claim(
        "Swap to learn a card",
        "K",
        "A swap made to learn a card can be right even when it does not lower your score",
        "In the first three turns: putting a card that is up to 2 strokes over the mean on an unknown one, against "
        "never.",
        [
            Trial(
                "",
                placing(unknown, lambda p: holding(p.mean, p.mean + 2)(p) & (p.view.turn < 3)),
                worth("In your first three turns, putting a card up to 2 over the average on an unknown one"),
            )
        ],
    ),
    Claim(
        "Memory matters",
        "SK",
        "Memory matters: forgetting your own cards is costly",
        "Perfect memory, against forgetting a face-down card on one turn in five. As an aside, with peek_cost = 1: "
        "paying for one look on the first turn, against free play.",
        [
            Trial(
                "",
                versus(unchanged, advice.forgetting(0.2)),
                Says(
                    "Forgetting a card on one turn in five costs {}",
                    "Forgetting a card on one turn in five gains {}",
                    "Forgetting hardly matters: {}",
                ),
            ),
            Trial(
                "a look is worth a point",
                versus(overruled(advice.pays_to_look, Phase.DRAW), peek_cost=1),
                says=None,
            ),
        ],
    ),
    Claim(
        "Grid size and luck",
        "SK",
        "Four-card is more luck than six-card, nine-card is more skill, and with no peeking it is pure luck",
        "Skill is the agent's margin over a weaker one, with two games scaled to the same spread of results. With no "
        "cards opened, pure luck would leave the weaker one no worse off.",
        _grid_trials(),
    ),
    Claim(
        "Jokers and house rules",
        "SK",
        "Jokers lower scores, and house rules change the right strategy",
        "Mean strokes with no jokers, less those with two. Then, where a King scores 10: knowing that rule, "
        "against playing as usual.",
        lambda rules: [
            Trial(
                "that jokers lower scores",
                fewer_strokes({"jokers": 2}, than={"jokers": 0}),
                Says(
                    "Two jokers take {} off your score",
                    "Two jokers add {} to your score",
                    "Two jokers hardly change your score: {}",
                ),
            ),
            Trial(
                "that house rules change the strategy",
                versus(unchanged, advice.believing(rules), values={"K": 10}),
                worth("Changing your play where a King scores 10"),
            ),
        ],
    ),
]
