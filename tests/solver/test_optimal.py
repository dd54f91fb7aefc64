"""`optimal` in the engine: it earns the solved value, nothing beats it, and it sees no hidden card."""

import numpy as np
import pytest

from golfsim import GolfError, Rules, compare, load_agent, simulate, solve
from golfsim.solver import size
from golfsim.solver.solution import solution_of
from tests.solver.games import SMALL, STALLED
from tests.support import dealt, redeal, wander

VARIANTS = {
    "knocking": SMALL,
    "going out": Rules.load(SMALL, columns=3, deck={"A": 1, "5": 2, "9": 1}, knock="never", last_lap=False),
    "flips": Rules.load(SMALL, flip_on_discard="forced-except-last", knock="instead-of-turn", put_back=True),
    "a short cap": Rules.load(SMALL, turn_cap=3, penalty="double", closer_bonus=-2, opening_cards=1),
    "stalled": STALLED,
}


def first_seats_margin(rules, holes):
    """Its mean and standard error."""
    seat = simulate("optimal", rules=rules, holes=holes, seed=1).summary.iloc[0]
    return seat["margin"], seat["margin_se"]


@pytest.mark.parametrize("name", VARIANTS)
def test_playing_itself_gives_the_solved_value(name):
    margin, error = first_seats_margin(VARIANTS[name], 20_000 if name == "stalled" else 200_000)
    assert margin == pytest.approx(solution_of(VARIANTS[name]).value, abs=4 * error)


def test_the_known_value_of_two_columns_of_six_card():
    assert solve(rules=Rules.load("six-card", columns=2, decks="endless")).value == pytest.approx(2.768, abs=0.002)


@pytest.mark.parametrize("rival", ["expert", "greedy:knock_at=3", "optimal:knock_at=6", "optimal:epsilon=0.02"])
def test_no_agent_beats_it(rival):
    assert compare("optimal", rival, rules=SMALL, holes=100_000, seed=1).to_dict()["margin_low"] > 0


def test_one_table_serves_for_every_turn_far_from_the_cap(monkeypatch):
    """A large game keeps only its last table, and this small one every turn's."""
    every_turn = solve("expert", rules=SMALL, holes=2000, seed=1).to_dict()
    monkeypatch.setattr(size, "_SMALL_TABLES", 0)
    rules = Rules.load(SMALL, turn_cap=101)
    one_table = solve("expert", rules=rules, holes=2000, seed=1).to_dict()
    assert one_table["value"] == pytest.approx(every_turn["value"], abs=1e-3)
    assert one_table["agents"][0]["loss"] == pytest.approx(every_turn["agents"][0]["loss"], abs=1e-3)
    assert [solution_of(rules).is_exact(turns_left) for turns_left in (2, 150)] == [False, True]


def test_no_move_changes_when_hidden_cards_are_redealt():
    game, generator, agent = dealt(VARIANTS["flips"], 2, 40), np.random.default_rng(1), load_agent("optimal")
    for decision in game.decisions():
        assert agent.act(redeal(game, decision, generator)[0].view).tolist() == agent.act(decision.view).tolist()
        game.move(decision.games, wander(decision.view, generator))


def test_it_refuses_a_game_that_cannot_be_solved():
    with pytest.raises(GolfError, match='decks = "auto"'):
        simulate("optimal", holes=10)
    with pytest.raises(GolfError, match="players is 3"):
        simulate("optimal", rules=SMALL, players=3, holes=10)
