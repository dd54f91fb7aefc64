"""agents/tree_search.py, in a game small enough to grade it exactly."""

import itertools
import runpy

import numpy as np
import pytest

from golfsim import Action, Deal, Games, Rules, solve
from golfsim.envs import observation_layout
from tests.solver.games import SMALL
from tests.support import ROOT

FILE = ROOT / "agents" / "tree_search.py"
SOURCE = runpy.run_path(str(FILE))
Evaluator = SOURCE["Evaluator"]
search = SOURCE["search"]


@pytest.mark.slow
def test_its_loss_clearly_falls_as_its_simulations_grow():
    agents = [f"{FILE}:agent=greedy,simulations={simulations}" for simulations in (0, 32, 512)]
    graded = solve(agents, rules=SMALL, holes=1000, seed=1, threads=1).agents
    for fewer, more in itertools.pairwise(graded.itertuples()):
        assert more.loss_high < fewer.loss_low


def first_draws(count):
    games = Games(count, "four-card-open", seed=1)
    for _ in range(4):
        games.step(games.act("expert"))
    ((_, view),) = games.views()
    return view


@pytest.mark.parametrize(("bias", "move"), [(0.3, Action.STOCK), (3, Action.TAKE)])
def test_no_number_of_simulations_makes_a_slight_bias_overrule_the_policy(bias, move):
    def policy(games):
        return np.where(np.arange(games.legal.shape[1]) == Action.STOCK, 1, 0.1)

    def value(games):
        has_taken = games.observe()[:, observation_layout(games.rules, 2)["taken"].slice]
        return has_taken * [bias, -bias]

    assert search(first_draws(1), Evaluator(policy, value), 4096, breadth=1).tolist() == [move]


def test_a_node_below_the_root_is_not_told_the_cards_to_come():
    """No move is better than another, so a gain could only come from choosing with a world's own result."""
    games = Games.from_view(first_draws(500), worlds=4, seed=1)
    generator = np.random.default_rng(1)
    luck = Evaluator(lambda games: games.legal * 1.0, lambda games: generator.normal(size=(games.n, 1)) * [1, -1])
    margins = SOURCE["play_on"](games, np.arange(games.n) // 4, np.full(games.n, 2), luck, depth=0)[:, 0]
    assert abs(margins.mean()) < 4 * margins.std() / games.n**0.5


@pytest.mark.parametrize(("simulations", "breadth"), [(50, None), (200, None), (200, 10)])
def test_it_uses_most_of_its_simulations_and_no_more(simulations, breadth):
    leaves = []

    def value(games):
        leaves.append(games.n)
        return np.zeros((games.n, 2))

    search(first_draws(1), Evaluator(lambda games: games.legal * 1.0, value), simulations, breadth)
    assert simulations / 2 < sum(leaves) <= simulations


def test_with_no_simulations_it_makes_the_evaluators_move():
    games = Games(50, "six-card-knock", seed=1)
    for _ in range(9):
        moves = games.act("expert")
        assert games.act(f"{FILE}:simulations=0").tolist() == moves.tolist()
        games.step(moves)


def test_it_finds_a_plan_that_its_prior_misses():
    """Taking a card pays only if the search then finds its place, as the evaluator knows nothing."""
    rules = Rules.load("four-card-open", knock="never", last_lap=False, penalty="none", opening_cards=3)
    games = Games(1, rules, seed=1, deals=Deal(["K 9 / K 5", "A A / 3 4"], discard="9"))
    for slot in (0, 1, 2) * 2:
        games.step([5 + slot])
    ((_, view),) = games.views()
    clueless = Evaluator(lambda games: games.legal * 1.0, lambda games: np.zeros((games.n, 2)))
    assert search(view, clueless, 300, breadth=5).tolist() == [Action.TAKE]


def test_it_plays_legally_with_private_cards_and_three_players():
    games = Games(8, "four-card", players=3, seed=1)
    games.play_out([f"{FILE}:simulations=128", "greedy", "greedy"])
    assert games.over.all()
