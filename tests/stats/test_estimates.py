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
    low, high = Batched.of(np.zeros(1000), np.arange(1000)).estimate(rare_term=1).interval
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


def test_the_limits_of_a_share_rise_with_the_count():
    """32 deals, each played from both seats, with ties. So a deal's wins come in quarters."""
    limits = []
    for quarters in ([], [1], [2], [2, 1], [2, 2, 1], [4, 2, 2], [2] * 8):
        won, squares = sum(quarters), sum(part**2 for part in quarters)
        share = Estimate.of_ratio(32, won, 4 * 32, squares, 4 * won, 16 * 32)
        limits.append(replace(share, is_share=True).allowing_for_unmet(1, 32).interval)
    assert (np.diff(limits, axis=0) > 0).all()


@pytest.mark.parametrize("expected_terms", [0.5, 2, 5, 20, 200])
@pytest.mark.parametrize("is_loss", [True, False])
def test_an_interval_holds_a_mean_of_rare_large_terms(expected_terms, is_loss):
    """Each term is a mistake of 4 strokes on average. In a margin, the luck of the cards comes with it."""
    generator, samples = np.random.default_rng(1), 400
    sizes = generator.exponential(4, (1000, samples)) + (0 if is_loss else generator.normal(0, 5, (1000, samples)))
    terms = sizes * (generator.random(sizes.shape) < expected_terms / samples)
    held = 0
    for values in terms:
        mean = Estimate(values.mean(), values.std(ddof=1) / samples**0.5, samples)
        low, high = (mean.as_loss(4) if is_loss else mean.allowing_for_unmet(7, samples)).interval
        held += low <= 4 * expected_terms / samples <= high
    # 1,000 trials of a true 95% fall below 920 once in 50,000 times.
    assert 920 <= held <= (1000 if expected_terms < 200 else 970)
