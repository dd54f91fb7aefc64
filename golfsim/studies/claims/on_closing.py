"""Claims on when to knock or go out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from golfsim.rules.model import Rules
from golfsim.studies.claims.advice import LOW, kings
from golfsim.studies.claims.claim import Claim, Trial
from golfsim.studies.claims.sayings import Says
from golfsim.studies.claims.trials import Experiment, versus
from golfsim.studies.closing import Chance, closes_when


def _closing(rules: Rules, within: Callable[[Chance], Any], advised: bool = True) -> Experiment:
    always = closes_when(rules, lambda c: c.games, within)
    never = closes_when(rules, lambda c: ~c.games, within)
    return versus(always, never) if advised else versus(never, always)


def _knocks_when(sign: Callable[[Chance], Any]) -> Callable[[Rules], list[Trial]]:
    return lambda rules: [
        Trial(
            "with a lead of 20 or more",
            _closing(rules, lambda chance: sign(chance) & (chance.lead >= 20)),
            Says(
                "Knock if you also lead by 20 or more, which gains {}",
                "Play on even if you lead by 20 or more: knocking costs {}",
                "Once you lead by 20, do as you like: {} hangs on it",
            ),
        ),
        Trial(
            "with a smaller lead",
            _closing(rules, lambda chance: sign(chance) & (chance.lead < 20)),
            Says(
                "Knock even if you lead by less than 20, which gains {}",
                "If you lead by less than 20, knocking on that alone costs {}",
                "Until you lead by 20, do as you like: {} hangs on it",
            ),
        ),
    ]


def _mostly_zeros(chance: Chance) -> Any:
    return (kings(chance.position) | chance.position.paired).mean(axis=1) > 0.5


def _few_low_cards(chance: Chance) -> Any:
    view = chance.position.view
    low = view.values <= LOW
    deck = np.array(view.rules.counts(view.players))
    return view.unseen @ low < 0.8 * view.unseen.sum(axis=1) * (deck @ low) / deck.sum()


CLAIMS = [
    Claim(
        "Do not go out early",
        "S",
        "Going out early leaves you behind players who were still improving",
        "While every opponent has two or more cards face down: never going out, against doing so at once.",
        lambda rules: [
            Trial(
                "with a lead of under 10",
                _closing(rules, lambda c: (c.position.rival_face_down >= 2) & (c.lead < 10), advised=False),
                Says(
                    "Stay in if you lead by less than 10, which gains {}",
                    "Go out even if you lead by less than 10, which gains {}",
                    "Until you lead by 10, do as you like: {} hangs on it",
                ),
            ),
            Trial(
                "with a larger lead",
                _closing(rules, lambda c: (c.position.rival_face_down >= 2) & (c.lead >= 10), advised=False),
                Says(
                    "Stay in even if you lead by 10 or more, which gains {}",
                    "Go out once you lead by 10, which gains {}",
                    "Once you lead by 10, do as you like: {} hangs on it",
                ),
            ),
        ],
        ("no knock",),
    ),
    Claim(
        "Knock cautiously",
        "K",
        "Knock cautiously: opponents gain a lot on their last turn",
        "With an apparent lead of 0 to 15: never knocking, against always.",
        lambda rules: [
            Trial(
                "",
                _closing(rules, lambda chance: (chance.lead >= 0) & (chance.lead < 15), advised=False),
                Says(
                    "Play on if you lead by less than 15: knocking costs {}",
                    "Knock even if you lead by less than 15, which gains {}",
                ),
            )
        ],
        ("knock",),
    ),
    Claim(
        "Knock under 10",
        "K",
        "Knock when your visible score is under 10",
        "When the cards that a player knows score under 10: always knocking, against never.",
        _knocks_when(lambda chance: chance.known < 10),
        ("knock",),
    ),
    Claim(
        "Knock on Kings and pairs",
        "K",
        "Knock when you hold mostly Kings and pairs",
        "When over half of the grid is known to be Kings or paired: always knocking, against never.",
        _knocks_when(_mostly_zeros),
        ("knock", "kings", "pairs"),
    ),
    Claim(
        "Knock on their high cards",
        "K",
        "Knock when opponents show high cards",
        "When every opponent shows 15 strokes or more: always knocking, against never.",
        _knocks_when(lambda chance: chance.position.known[:, 1:].min(axis=1) >= 15),
        ("knock",),
    ),
    Claim(
        "Knock when low cards are gone",
        "K",
        "Knock when few low cards are left in the deck",
        "When low cards are a fifth scarcer among the unseen than in the deck: always knocking, against never.",
        _knocks_when(_few_low_cards),
        ("knock", "finite deck"),
    ),
]
