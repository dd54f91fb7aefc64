from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from golfsim.stats.estimates import Estimate, shown, with_interval
from golfsim.stats.jackknife import Batched


@pytest.mark.parametrize(("wins", "games"), [(0, 5), (8, 8), (1, 5000), (3000, 10_000)])
def test_a_share_of_wins_has_wilsons_interval(wins, games):
    share = replace(Estimate.of_ratio(games, wins, games, wins, wins, games), is_share=True)
    assert share.interval == pytest.approx(binomtest(wins, games).proportion_ci(method="wilson"), rel=0.001)


def test_a_sample_with_no_spread_has_an_interval():
    low, high = Batched.of(np.zeros(1000), np.arange(1000) % 200, 200).estimate().interval
    assert -low == high == pytest.approx(3.84 / 1004, rel=0.01)


@pytest.mark.parametrize(
    ("ends", "text"),
    [((0.5, 0.48, 0.51), "50.0% ± 2.0"), ((0.875, 0.264, 0.9926), "87.5% (26.4 to 99.3)"), ((0, 0, 0), "0.00%")],
)
def test_a_share_is_shown_within_0_and_100(ends, text):
    assert shown(dict(zip(("win", "win_low", "win_high"), ends, strict=True)), "win", percent=True) == text


def test_a_narrow_interval_is_not_shown_as_none():
    assert with_interval(7, 2e-5) == "7.000000 ± 0.000020"
    assert with_interval(7, 1e-9) == "7.000000 ± 0.000001"
