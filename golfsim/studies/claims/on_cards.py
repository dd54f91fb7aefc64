"""Claims on which cards to take, keep and throw."""

from typing import Any

import numpy as np

from golfsim.engine.view import Flags
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.changes import unchanged
from golfsim.studies.claims import advice
from golfsim.studies.claims.advice import (
    HIGH,
    LOW,
    MIDDLING,
    TEN,
    best_gain,
    draws,
    holding,
    kings,
    loose,
    pairing,
    plain,
    swaps_into,
    unknown,
)
from golfsim.studies.claims.claim import Claim, Trial
from golfsim.studies.claims.sayings import Says, in_strokes, over_six, worth
from golfsim.studies.claims.trials import Experiment, dealt, observed, placing, sparing, versus
from golfsim.studies.decision_table import DecisionPoint
from golfsim.studies.facts import GridFacts


def _by_value(rules: Rules) -> list[str]:
    return sorted(rules.ranks, key=rules.values.__getitem__)


def _unknown_less_six(point: DecisionPoint) -> tuple[Flags, Any]:
    return point.unknown, point.view.values[np.maximum(point.true_cards()[:, 0], 0)] - 6


def _thrown_low_card(position: GridFacts) -> Flags:
    return np.asarray(holding(1, LOW)(position) & (position.usual == Action.DISCARD))


def _middling_card_late(position: GridFacts) -> Flags:
    return np.asarray((position.rival_face_down <= 1) & holding(LOW + 1, MIDDLING)(position))


def _risky_stock(position: GridFacts) -> Flags:
    view = position.view
    return np.asarray(view.unseen @ view.values > (position.mean + 0.25) * view.unseen.sum(axis=1))


def _taking_when_risky(lowest: float, highest: float) -> Experiment:
    def games(position: GridFacts) -> Flags:
        return np.asarray(_risky_stock(position) & (lowest < best_gain(position)) & (best_gain(position) <= highest))

    return versus(draws(Action.TAKE, games), draws(Action.STOCK, games))


CLAIMS = [
    Claim(
        "The best and worst cards",
        "SK",
        "The best card to hold is a 2 in the standard game, and a King in the knocking one. Jacks and Queens are the "
        "first to get rid of",
        "The deal is random, so compare the margins of players by the card that they open: the lowest card against "
        "the next lowest, and a 9 against a Jack or Queen. A 10 scores the same as those.",
        [
            Trial(
                "for the best card",
                dealt(lambda rules: _by_value(rules)[:1], lambda rules: _by_value(rules)[1:2]),
                Says(
                    "The lowest card is the best to start with, by {} over the next lowest",
                    "The next lowest card is better to start with than the lowest, by {}",
                    "The two lowest cards are much the same to start with",
                    in_strokes,
                ),
            ),
            Trial(
                "for Jacks and Queens",
                dealt(lambda _: ["9"], lambda _: ["J", "Q"]),
                Says(
                    "A Jack or Queen is worse to start with than a 9, by {}",
                    "A 9 is worse to start with than a Jack or Queen, by {}",
                    "A Jack or Queen is much the same as a 9",
                    in_strokes,
                ),
            ),
        ],
    ),
    Claim(
        "Keep your Kings",
        "K",
        "A King should never be given up, except to make a pair",
        "Never replacing a King with a low card that would otherwise be thrown, against doing so. Then giving one up "
        "for a pair of middling or high cards, against never doing so.",
        [
            Trial(
                "for keeping Kings",
                sparing(kings, _thrown_low_card),
                worth("Keeping a King sooner than another low card"),
            ),
            Trial(
                "for giving one up to make a pair",
                placing(lambda p: kings(p) & pairing(LOW + 1, np.inf)(p), takes=True),
                worth("Giving a King up to pair a 4 or more"),
            ),
        ],
        ("kings", "pairs"),
    ),
    Claim(
        "An unknown card is about 6",
        "K",
        "An unknown card is worth about 6",
        "The true strokes of a player's own unknown cards at each draw, less 6. Within half a stroke counts as about.",
        [
            Trial(
                "",
                observed(Phase.DRAW, _unknown_less_six, "strokes a card", close_enough=0.5),
                Says("Your unknown cards average {}", "Your unknown cards average {}", figure=over_six),
            )
        ],
    ),
    Claim(
        "Low cards go on unknown ones",
        "K",
        "An A, 2 or 3 should replace an unknown card",
        "Always putting a card of 1 to 3 strokes that makes no pair on an unknown one, against never. The true "
        "cut-off is below.",
        [Trial("", placing(unknown, holding(1, LOW)), worth("Putting them there"))],
    ),
    Claim(
        "Replace high peeked cards first",
        "K",
        "High peeked cards should be replaced first, and low ones protected",
        "With a card of up to 7 that makes no pair: replacing a peeked 8 or more, against an unknown card. Then never "
        "replacing a low peeked card, against doing so with any lower one.",
        [
            Trial(
                "for high cards",
                versus(
                    swaps_into(loose(HIGH, face_down=True), holding(-np.inf, MIDDLING)),
                    swaps_into(
                        unknown, lambda p: holding(-np.inf, MIDDLING)(p) & loose(HIGH, face_down=True)(p).any(axis=1)
                    ),
                ),
                Says(
                    "Replace a peeked 8 or more before an unknown card, which gains {}",
                    "Replace an unknown card before a peeked 8 or more, which gains {}",
                    "Which you replace first hardly matters: {}",
                ),
            ),
            Trial(
                "for low cards",
                sparing(loose(highest=LOW, face_down=True), plain),
                worth("Leaving a peeked 3 or less alone"),
            ),
        ],
        ("peek",),
    ),
    Claim(
        "Pairs come first",
        "K",
        "Making a pair comes first, even of tens",
        "Always taking and placing a card that makes a pair, against never making that pair.",
        [
            Trial(
                "for cards of up to 1 stroke",
                placing(pairing(-np.inf, 1), takes=True),
                worth("Pairing cards that score 1 or less"),
            ),
            Trial("for cards of 2 to 9", placing(pairing(2, TEN - 1), takes=True), worth("Pairing cards of 2 to 9")),
            Trial("for tens", placing(pairing(TEN, np.inf), takes=True), worth("Pairing tens")),
        ],
        ("pairs",),
    ),
    Claim(
        "Never break a pair",
        "K",
        "A pair should not be broken, except for Kings",
        "Never breaking a pair for a low card that would otherwise be thrown, against doing so. Then breaking one "
        "for a King, against never.",
        [
            Trial(
                "for keeping pairs",
                sparing(lambda p: p.paired, _thrown_low_card),
                worth("Keeping a pair sooner than a low card"),
            ),
            Trial(
                "for breaking one for a King",
                placing(lambda p: p.paired & ~kings(p), lambda p: p.card == p.view.ranks.index("K")),
                worth("Breaking a pair for a King"),
            ),
        ],
        ("kings", "pairs"),
    ),
    Claim(
        "Do not wait for a pair",
        "S",
        "Keeping high cards in hope of a pair loses holes",
        "With a card of up to 7 that makes no pair: replacing a known 8 or more, against keeping it.",
        [
            Trial(
                "while unknown cards could be replaced instead",
                placing(loose(HIGH), lambda p: holding(-np.inf, MIDDLING)(p) & unknown(p).any(axis=1)),
                worth("Always replacing an 8 or more ahead of your unknown cards"),
            ),
            Trial(
                "once no unknown card can be replaced without going out",
                placing(loose(HIGH), lambda p: holding(-np.inf, MIDDLING)(p) & ~unknown(p).any(axis=1)),
                worth("Always replacing one when no unknown card is left to try"),
            ),
        ],
        ("pairs",),
    ),
    Claim(
        "Dump tens late",
        "S",
        "Late in a hole, swapping a ten for a middling card beats waiting for its pair",
        "Once an opponent has at most one card face down: putting a 4 to 7 on an unpaired ten, against keeping the "
        "ten.",
        [Trial("", placing(loose(TEN), _middling_card_late), worth("Always swapping the ten for a 4 to 7"))],
        ("pairs",),
    ),
    Claim(
        "Count the cards",
        "SK",
        "Counting the low cards that have gone, and the ranks that you need, pays",
        "The agent as it is, against itself when told that every card not now in sight is still to come.",
        [Trial("", versus(unchanged, advice.not_counting), worth("Counting"))],
        ("finite deck",),
    ),
    Claim(
        "Do not feed opponents",
        "SK",
        "A rank that an opponent is collecting should not be discarded",
        "For a card that would pair a 4 or more of the next player's: avoiding it against preferring it, where that "
        "costs up to 2 strokes. Then avoiding it at any cost, against free play.",
        [
            Trial(
                "when it costs little",
                versus(advice.feeding(True, 2), advice.feeding(False, 2)),
                worth("Holding that card back, when it adds 2 or less to your grid,"),
            ),
            Trial("at any cost", versus(advice.feeding(True, 1000)), worth("Holding it back at any price")),
        ],
        ("pairs",),
    ),
    Claim(
        "Take only for a clear gain",
        "S",
        "Taking the discard gives your plan away, so it needs a clear gain",
        "Drawing when the discard would gain under 3 strokes, against taking it. This tests the advice and not its "
        "reason, as a card that is placed face up is seen anyway.",
        [
            Trial(
                "",
                versus(
                    *(
                        draws(source, lambda p: (best_gain(p) > 0) & (best_gain(p) < 3))
                        for source in (Action.STOCK, Action.TAKE)
                    )
                ),
                worth("Leaving a discard that would save you less than 3"),
            )
        ],
    ),
    Claim(
        "Avoid a risky stock",
        "S",
        "When the stock looks risky, the known discard is better",
        "When the unseen cards average a quarter of a stroke over the deck's mean: taking a discard that gains, "
        "against drawing.",
        [
            Trial(
                "when the discard gains over 5 strokes",
                _taking_when_risky(5, np.inf),
                worth("Taking a discard that saves you more than 5"),
            ),
            Trial("when it gains less", _taking_when_risky(0, 5), worth("Taking one that saves 5 or less")),
        ],
        ("finite deck",),
    ),
]
