"""agents/tree_search.py, in a game small enough to grade it exactly."""

import runpy

import numpy as np
import pytest

from golfsim import Deal, Games, Rules, solve
from tests.solver.games import SMALL
from tests.support import ROOT

FILE = ROOT / "agents" / "tree_search.py"


@pytest.mark.slow
def test_it_clearly_beats_its_evaluator_alone():
    agents = [f"{FILE}:agent=greedy,simulations={simulations}" for simulations in (0, 24)]
    alone, searching = solve(agents, rules=SMALL, holes=300, seed=1).agents.itertuples()
    assert alone.loss_low > searching.loss_high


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
    search = runpy.run_path(FILE)["search"]
    assert search(view, lambda games: (games.legal * 1.0, np.zeros(games.n)), 300, doubt=10).tolist() == [1]


def test_it_plays_legally_with_private_cards_and_three_players():
    games = Games(8, "four-card", players=3, seed=1)
    games.play_out([f"{FILE}:simulations=6", "greedy", "greedy"])
    assert games.over.all()
