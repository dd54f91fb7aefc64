import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim import GolfError, Rules, score
from golfsim.engine.scorecard import scorecard
from golfsim.rules.cards import join_grid
from tests import oracle
from tests.support import ROOT, tables

OUTSIDE_CASES = ROOT.parent / "shared" / "scoring-cases.json"


@pytest.mark.skipif(not OUTSIDE_CASES.exists(), reason="the outside scoring cases are not here")
def test_scores_given_by_outside_sources():
    cases = json.loads(OUTSIDE_CASES.read_text())
    found = {
        case["id"]: score(case["grid"], Rules.load(case["rules"].pop("preset"), **case["rules"])) for case in cases
    }
    assert found == {case["id"]: case["strokes"] for case in cases}


@settings(max_examples=150)
@given(tables(max_players=2), st.data())
def test_any_grid_scores_as_the_oracle_says(table, data):
    rules = table[0]
    ranks = data.draw(st.lists(st.sampled_from(rules.ranks[:3]), min_size=rules.slots, max_size=rules.slots))
    assert score(join_grid(ranks, rules.columns), rules) == oracle.grid_score(rules, ranks)


@pytest.mark.parametrize(
    "typed",
    [
        "10 K 7 / X 3 7",
        "t k 7|joker 3 7",
        "10, K, 7; x, 3, 7",
        "TH KS 7d\nJoker 3c 7S\n",
        "10♥ K♠️ 7♦\r\nX 3♣ 7♠",
        "\ufeff 10\tking\u00a07 / / X 03 +7 /",
        "10♥K♠7♦/X 3♣7♠",
    ],
)
def test_a_grid_as_people_type_it(typed):
    assert score(typed, Rules.load(jokers=2)) == 11


@pytest.mark.parametrize("minus", ["-", "\u2212", "\u2013"])
def test_a_grid_with_minus_signs_and_a_removed_column(minus):
    assert score(f"{minus}2 - 1 0 / 4 - 1 {minus}1 / 0 - 1 5", "skyjo") == 6


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no cards"),
        ("5 K 7 5 3 7", "1 row of 6"),
        ("5 K / 5 3 7", "2 rows of 2 and 3"),
        ("5 K Z / 5 3 7", "'Z' is not a rank"),
        ("5 K ? / 5 3 7", "not a rank"),
        ("5 K 11 / 5 3 7", "no 11 in this deck"),
        ("5 K X / 5 3 7", "set jokers"),
        ("5 K - / 5 3 -", "remove_matches"),
        ("5 " * 1000, "short text"),
    ],
)
def test_a_bad_grid_names_its_fault(typed, cause):
    with pytest.raises(GolfError, match=cause):
        score(typed)


def test_the_scorecard_explains_itself():
    card = scorecard("-5 4 4 3 / -5 4 4 1", Rules.load("play-nine"))
    assert card.strokes == -16
    assert [cell["strokes"] for cell in card.cards] == [-5, 0, 0, 3, -5, 0, 0, 1]
    assert card.reasons == [
        "The -5s at a1 and a2 make a column, but keep their value.",
        "The 4s at b1 and b2 make a column, and cancel.",
        "The 4s at c1 and c2 make a column, and cancel.",
        "The 4s fill 2 columns, adding -10.",
    ]
