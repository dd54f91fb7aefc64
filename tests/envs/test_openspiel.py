"""The OpenSpiel game."""

import collections
import pickle
import runpy

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import golfsim.envs
from golfsim import GolfError, Rules
from golfsim.envs import openspiel_game
from tests import oracle
from tests.support import ROOT, tables

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no build for this system")

# So few cards that the stock is reshuffled again and again, with drawn cards left face down.
SHORT = Rules.load("four-card-blind", deck={"A": 4, "5": 4, "K": 4}, knock="never", turn_cap=6)


def step_at_random(state, generator):
    ranks, chances = (
        zip(*state.chance_outcomes(), strict=True) if state.is_chance_node() else (state.legal_actions(), None)
    )
    action = int(generator.choice(ranks, p=chances))
    state.apply_action(action)
    return action


@pytest.mark.parametrize(
    ("rules", "players"),
    [("six-card-knock", 2), (Rules.load("skyjo", turn_cap=3), 3), (SHORT, 2), ("four-card-open", 8)],
)
def test_openspiels_own_checks(rules, players):
    game = openspiel_game(rules, players)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert (again.rules, again.num_players()) == (Rules.load(rules), players)


@settings(max_examples=20)
@given(tables(max_players=3, max_turns=5))
def test_moves_chances_and_returns_are_the_oracles(table):
    (rules, players), generator = table, np.random.default_rng(1)
    state = openspiel_game(rules, players).new_initial_state()
    cards = [rules.ranks[step_at_random(state, generator)] for _ in range(players * rules.slots + 1)]
    hole = oracle.Hole(rules, np.reshape(cards[:-1], (players, -1)).tolist(), cards[-1])
    while not hole.over:
        assert (state.current_player(), state.legal_actions()) == (hole.mover, sorted(hole.legal()))
        action, drawn = step_at_random(state, generator), None
        if action == oracle.STOCK:
            stock = +hole.stock or collections.Counter(hole.pile[:-1])
            chances = {rules.ranks[rank]: chance for rank, chance in state.chance_outcomes()}
            assert chances == pytest.approx({rank: count / stock.total() for rank, count in stock.items()})
            drawn = rules.ranks[step_at_random(state, generator)]
        hole.play(action, drawn)
    strokes = np.array(hole.strokes())
    assert state.is_terminal()
    assert state.returns() == pytest.approx((strokes.sum() - strokes) / (players - 1) - strokes)


@pytest.mark.parametrize("rules", [SHORT, Rules.load(SHORT, decks="endless"), Rules.load("four-card", peek_cost=1)])
def test_a_resampled_state_looks_the_same_to_its_player(rules):
    state, generator, changed = openspiel_game(rules).new_initial_state(), np.random.default_rng(2), 0
    while not state.is_terminal():
        step_at_random(state, generator)
        for player in range(2):
            other = state.resample_from_infostate(player, generator.random)
            for seen in ("information_state_string", "information_state_tensor", "observation_string"):
                assert getattr(other, seen)(player) == getattr(state, seen)(player)
            changed += other.history() != state.history()
    assert changed > len(state.history())


def test_hidden_cards_are_resampled_evenly():
    """Seat 0 has seen two Aces and a King, and seat 1 holds a card that it drew."""
    state, generator = openspiel_game(SHORT).new_initial_state(), np.random.default_rng(1)
    for action in [1, 1, 0, 0, 2, 2, 1, 1, 2, *[7, 8] * 2, oracle.TAKE, 5, oracle.STOCK, 0]:
        state.apply_action(action)
    samples = np.array([state.node.resampled_cards(0, generator) for _ in range(1500)])
    assert (samples[:, [0, 2, 3, 8]] == [1, 0, 0, 2]).all()
    for place in (1, 4, 5, 6, 7, 9):
        assert stats.chisquare(np.bincount(samples[:, place]), np.array([2, 3, 3]) / 8 * 1500).pvalue > 1e-3


def test_an_illegal_action_is_refused():
    state = openspiel_game().new_initial_state()
    with pytest.raises(GolfError, match="Action 13 is illegal"):
        state.apply_action(13)


@pytest.mark.slow
def test_cfr_nears_an_equilibrium():
    found = list(runpy.run_path(ROOT / "experiments" / "cfr.py")["exploitabilities"](30))
    assert found[-1] < found[0] / 50


def test_a_playthrough_can_be_written():
    from open_spiel.python.algorithms import generate_playthrough

    game = golfsim.envs.openspiel_game("four-card")
    assert "Returns()" in generate_playthrough.playthrough("golfsim(rules=four-card)", None, seed=1)
    assert game.max_history_length() >= game.max_chance_nodes_in_history() > 0
