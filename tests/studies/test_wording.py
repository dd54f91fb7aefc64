"""A study's words, from fixed tables."""

import math

import pytest

from golfsim import Rules
from golfsim.stats.estimates import Estimate
from golfsim.studies.wording import as_lines, words_for


def figure(name, mean, half_width=0.1):
    return Estimate(mean, half_width / 1.96, 10_000).columns(name)


def answer(study, rules="six-card-knock", **tables):
    return as_lines(words_for(study, {"rules": Rules.load(rules), "players": 2, **tables}).answer())


def cell(gain, enough=True, **bins):
    return bins | {"enough": enough} | figure("gain", gain)


RULE = [{"rule": "Knock on <10.", "agent": "learned", "counts_saving": False} | figure("cost", 0.36)]


def test_when_to_knock():
    lines = answer(
        "knock",
        by_total=[cell(2.5, own="under 2"), cell(-1, own="2-3"), cell(-8, own="4-5"), cell(9, False, own="6-7")],
        by_showing=[cell(-1.6, own="2-3", showing="under 5"), cell(0.5, own="2-3", showing="20+")],
        by_stage=[cell(1.9, own="2-3", stage="turns 1 to 3"), cell(0, False, own="2-3", stage="turn 4")],
        rule_of_thumb=RULE,
        closers=[{"by": "the rule"} | figure("wins", 0.82, 0.006) | figure("penalised", 0.112, 0.006)],
    )
    assert lines == [
        "Start with your own total. To knock on under 2 gains 2.50 ± 0.10 strokes on average, and on 4-5 it loses "
        "8.00 ± 0.10.",
        "Then look at the best opponent's cards. With a total of 2-3, it loses 1.60 ± 0.10 if they show under 5, and "
        "gains 0.50 ± 0.10 if they show 20+.",
        "Knock on <10.",
        "When learned keeps to that rule in place of its own knocking, it loses 0.36 ± 0.10 strokes a hole.",
        "A player who closes by that rule wins 82.0% ± 0.6 of those holes, and is penalised 11.2% ± 0.6 of the time.",
    ]


def test_when_too_few_chances_to_go_out_came_up():
    lines = answer("knock", "six-card", rule_of_thumb=RULE, closers=[])
    assert lines[0] == "What it gains to go out is left out, as too few chances came up."
    assert "in place of its own going out" in lines[-1]


@pytest.mark.parametrize(
    ("came_up", "why"), [(True, "that choice came up too seldom in so few holes"), (False, "that choice never came up")]
)
def test_discard_or_stock(came_up, why):
    values = {"1": 3.0, "2": 2.0, "4": math.nan, "last": 4.0}
    cut_offs = [{"choice": "take", "turn": turn, "value": value} for turn, value in values.items()]
    matching = {"positions": 500} | figure("true_margin_gain", 4.5)
    assert answer("source", cut_offs=cut_offs, matching=matching, enough=100, came_up={"place": came_up}) == [
        "Taking a discard that completes a match gains +4.50 ± 0.10 strokes over drawing.",
        "A discard that makes no match is worth taking, on average, up to a score of 3 on turn 1, never on turn 4 and "
        "up to 4 on the last lap.",
        f"The highest drawn card worth putting on an unknown one cannot be given, as {why}.",
    ]


def test_the_count_of_verdicts():
    verdicts = ["holds", "wrong", "holds", "unsure"]
    claims = [{"claim": 1, "text": "Keep Kings", "answer": "True.", "verdict": verdict} for verdict in verdicts]
    headline, first, *_ = answer("claims", claims=claims)
    assert headline == "Of 4 pieces of folk advice, we find 2 true, 1 false and 1 with a part too close to call."
    assert first == "1. \N{LEFT DOUBLE QUOTATION MARK}Keep Kings.\N{RIGHT DOUBLE QUOTATION MARK} True."
