"""A small run of experiments/advice_check.py. 0.3.0 was out by 2.5 strokes on knocks, and by 2 on a last turn."""

import runpy

import pytest

from golfsim import Rules
from tests.support import ROOT

CHECK = runpy.run_path(str(ROOT / "experiments" / "advice_check.py"))
MOST_ERROR = {"knock": 0.3, "last margin": 0.5, "last chance": 3}


@pytest.mark.slow
def test_typed_advice_agrees_with_play_on_the_true_cards():
    table = CHECK["Table"](Rules.load("six-card-knock"), holes=6000, asked=100)
    found = CHECK["errors"](table, CHECK["real_positions"](table, ("knock", "last")), forms=["typed"])
    pooled = found[found["slice"] == "all"].set_index("question")
    for question, most in MOST_ERROR.items():
        error, noise = pooled.loc[question, ["error", "error_se"]]
        assert abs(error) < most + 2 * noise < 4 * most, question


@pytest.mark.slow
def test_a_typed_last_turn_holds_when_the_stock_is_nearly_gone():
    """Most cards are then buried. If the opponents' low secrets could be among them, it would be out by over 2."""
    table = CHECK["Table"](Rules.load("six-card-knock"), players=4, holes=1200, asked=50)
    late = CHECK["real_positions"](table, ("last",)).query("turn >= 6")
    found = CHECK["errors"](table, late, forms=["typed"]).query("slice == 'all' and question == 'last margin'")
    assert abs(found["error"].item()) < 1
