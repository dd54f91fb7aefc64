"""The claims, each with the reading that is put to the test. S is the standard game, and K the knocking one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.changes import overruled, unchanged
from golfsim.studies.claims import advice
from golfsim.studies.claims.advice import (
    HIGH,
    LOW,
    MIDDLING,
    TEN,
    best_gain,
    draws,
    kings,
    loose,
    plain,
    swaps_into,
    unknown,
)
from golfsim.studies.claims.conditions import (
    Trial,
    by_value,
    closing,
    few_low_cards,
    grid_trials,
    holding,
    kept_card_under_mean,
    knocks_when,
    middling_card_late,
    mostly_zeros,
    pairing,
    placing,
    sparing,
    takes_to_pair,
    taking_when_risky,
    thrown_low_card,
    unknown_less_six,
)
from golfsim.studies.claims.sayings import Says, in_strokes, over_a_half, over_six, worth
from golfsim.studies.claims.trials import dealt, fewer_strokes, observed, versus

GAMES = {"S": "six-card", "K": "six-card-knock"}
NEEDS: dict[str, tuple[Callable[[Rules], object], str]] = {
    "knock": (lambda rules: rules.knock != "never", "nobody knocks"),
    "no knock": (
        lambda rules: rules.knock == "never" and rules.placed == "up",
        "it is about games that end by going out",
    ),
    "peek": (lambda rules: rules.opening == "peek" and rules.opening_cards, "no cards are peeked at"),
    "finite deck": (lambda rules: not rules.endless, "an endless deck's chances never change"),
    "kings": (lambda rules: "K" in rules.ranks, "there are no Kings"),
    "pairs": (lambda rules: rules.rows == 2 and "column" in rules.matches, "pairs in a column do not cancel"),
}


@dataclass(frozen=True)
class Claim:
    name: str  # for the figure
    games: str
    text: str
    reading: str
    trials: Callable[[Rules], list[Trial]] | list[Trial]
    needs: tuple[str, ...] = ()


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
                dealt(lambda rules: by_value(rules)[:1], lambda rules: by_value(rules)[1:2]),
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
                sparing(kings, thrown_low_card),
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
                observed(Phase.DRAW, unknown_less_six, "strokes a card", close_enough=0.5),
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
                sparing(lambda p: p.paired, thrown_low_card),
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
        [Trial("", placing(loose(TEN), middling_card_late), worth("Always swapping the ten for a 4 to 7"))],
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
                taking_when_risky(5, np.inf),
                worth("Taking a discard that saves you more than 5"),
            ),
            Trial("when it gains less", taking_when_risky(0, 5), worth("Taking one that saves 5 or less")),
        ],
        ("finite deck",),
    ),
    Claim(
        "Do not go out early",
        "S",
        "Going out early leaves you behind players who were still improving",
        "While every opponent has two or more cards face down: never going out, against doing so at once.",
        lambda rules: [
            Trial(
                "with a lead of under 10",
                closing(rules, lambda c: (c.position.rival_face_down >= 2) & (c.lead < 10), advised=False),
                Says(
                    "Stay in if you lead by less than 10, which gains {}",
                    "Go out even if you lead by less than 10, which gains {}",
                    "Until you lead by 10, do as you like: {} hangs on it",
                ),
            ),
            Trial(
                "with a larger lead",
                closing(rules, lambda c: (c.position.rival_face_down >= 2) & (c.lead >= 10), advised=False),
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
                closing(rules, lambda chance: (chance.lead >= 0) & (chance.lead < 15), advised=False),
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
        knocks_when(lambda chance: chance.known < 10),
        ("knock",),
    ),
    Claim(
        "Knock on Kings and pairs",
        "K",
        "Knock when you hold mostly Kings and pairs",
        "When over half of the grid is known to be Kings or paired: always knocking, against never.",
        knocks_when(mostly_zeros),
        ("knock", "kings", "pairs"),
    ),
    Claim(
        "Knock on their high cards",
        "K",
        "Knock when opponents show high cards",
        "When every opponent shows 15 strokes or more: always knocking, against never.",
        knocks_when(lambda chance: chance.position.known[:, 1:].min(axis=1) >= 15),
        ("knock",),
    ),
    Claim(
        "Knock when low cards are gone",
        "K",
        "Knock when few low cards are left in the deck",
        "When low cards are a fifth scarcer among the unseen than in the deck: always knocking, against never.",
        knocks_when(few_low_cards),
        ("knock", "finite deck"),
    ),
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
                takes_to_pair(LOW + 1, np.inf),
                Says(
                    "A 4 or more is taken for a pair {} of the time",
                    "A 4 or more is taken for a pair only {} of the time",
                    "A 4 or more is taken for a pair about half the time",
                    over_a_half,
                ),
            ),
            Trial(
                "for a low card",
                takes_to_pair(-np.inf, LOW),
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
        grid_trials(),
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
