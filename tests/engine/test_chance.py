import itertools

import numpy as np
import pytest
from scipy import stats

from golfsim import Action, Phase, Rules, load_records, simulate
from tests.support import dealt

HOLES, RANKS = 60_000, 13
FALSE_ALARM = 1e-4  # for each family of tests


def first_cards(seed):
    """The grids, the discard and the first card of the stock, for each deal."""
    table, lanes = dealt(Rules.load(opening_cards=0), 2, HOLES, seed), np.arange(HOLES)
    cards = [table.truth().cards.reshape(HOLES, -1), table.truth().top]
    noise = table.waiting(0, Phase.DRAW).view.noise
    table.move(lanes, np.full(HOLES, Action.STOCK.value))
    return np.column_stack([*cards, table.truth().held]), noise


@pytest.fixture(scope="module")
def cards():
    return first_cards(1)[0]


def fit(first, second, chances):
    counts = np.bincount(first * RANKS + second, minlength=RANKS**2)
    return stats.chisquare(counts, chances.ravel() / chances.sum() * len(first)).pvalue


def assert_all_fit(chances):
    assert min(chances) > FALSE_ALARM / len(chances)
    assert stats.kstest(chances, "uniform").pvalue > FALSE_ALARM


def test_each_slot_is_uniform(cards):
    assert_all_fit([stats.chisquare(np.bincount(slot)).pvalue for slot in cards.T])


def test_each_pair_of_slots_is_as_from_a_shuffled_deck(cards):
    assert_all_fit([fit(a, b, 4 - np.eye(RANKS)) for a, b in itertools.combinations(cards.T, 2)])


@pytest.mark.parametrize("lag", [1, 2, 64, 1000])
def test_deals_are_independent(cards, lag):
    assert_all_fit([fit(a[:-lag], b[lag:], np.ones((RANKS, RANKS))) for a in cards.T for b in cards.T[::3]])


@pytest.mark.parametrize("seed", [0, 2, 2**32 + 1])
def test_seeds_are_independent(cards, seed):
    assert_all_fit([fit(a, b, np.ones((RANKS, RANKS))) for a in cards.T for b in first_cards(seed)[0].T[:1]])


def test_noise_is_uniform_and_unrelated_to_the_cards():
    cards, noise = first_cards(1)
    assert_all_fit([fit((noise * RANKS).astype(int), slot, np.ones((RANKS, RANKS))) for slot in cards.T])


def test_a_deal_and_its_stock_do_not_depend_on_the_agents(folder):
    simulate("greedy", holes=50, seed=3, record="a.jsonl")
    simulate("random", holes=50, seed=3, record="b.jsonl")
    first, second = load_records("a.jsonl"), load_records("b.jsonl")
    for index in range(1, 51):
        one, other = first.deal(index), second.deal(index)
        assert (one.grids, one.discard) == (other.grids, other.discard)
        assert all(a == b for a, b in zip(one.stock, other.stock, strict=False))
