import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim import Deal, Hole, Rules, load_agent, simulate
from golfsim.rules.model import PRESETS
from tests import oracle
from tests.support import move_of, play_beside_oracle, tables, wander

# From independent programs: the preset, players, mean strokes and turns, each with its standard error.
REFERENCE = [
    ("six-card", 2, 7.821, 0.001, 14.192, 0.001),
    ("six-card-knock", 2, 11.47, 0.03, 14.54, 0.03),
    ("four-card", 2, 10.91, 0.03, 6.37, 0.02),
    ("four-card-blind", 2, 10.27, 0.02, 12.24, 0.03),
    ("nine-card", 2, 17.22, 0.03, 26.08, 0.03),
    ("nine-card-lines", 2, 16.66, 0.04, 34.58, 0.07),
    ("skyjo", 2, 25.68, 0.06, 25.65, 0.02),
    ("play-nine", 2, 6.81, 0.04, 17.19, 0.02),
    ("six-card", 4, 11.26, 0.04, 23.88, 0.08),
    ("six-card", 8, 13.36, 0.04, 39.17, 0.11),
    ("six-card-knock", 4, 14.14, 0.03, 25.24, 0.08),
    ("six-card-knock", 8, 15.81, 0.04, 41.70, 0.13),
]


@pytest.mark.parametrize(("preset", "players", "strokes", "strokes_se", "turns", "turns_se"), REFERENCE)
def test_the_reference_figures(preset, players, strokes, strokes_se, turns, turns_se):
    holes = 5_000_000 if strokes_se < 0.01 else 300_000
    result = simulate(rules=preset, players=players, holes=holes, seed=1)
    seats = result.summary
    assert seats["strokes"].mean() == pytest.approx(strokes, abs=3 * np.hypot(strokes_se, seats["strokes_se"].mean()))
    assert result.turns == pytest.approx(turns, abs=3 * np.hypot(turns_se, result.to_dict()["turns_se"]))
    if strokes_se < 0.01:
        assert seats["margin"][0] == pytest.approx(1.249, abs=3.5 * seats["margin_se"][0])


def checked_play(**parameters):
    """Compares every choice with the oracle's, and sometimes strays so as to meet odd positions."""
    agent, generator = load_agent("greedy", **parameters), np.random.default_rng(1)

    def choose(view, holes):
        actions = agent.act(view)
        assert actions.tolist() == [oracle.greedy(hole, **parameters) for hole in holes]
        return np.where(generator.random(view.n) < 0.15, wander(view, generator), actions)

    return choose


@pytest.mark.parametrize(
    "changes",
    [
        {"matches": ["anywhere"]},
        {"matches": ["column", "anywhere"], "match_score": -3, "match_keeps": ["2"]},
        {"matches": ["column-pair", "anywhere"], "rows": 3},
        {"matches": ["column", "anywhere"], "rows": 3, "match_score": -3},
    ],
)
def test_its_moves_with_pairs_anywhere(changes):
    play_beside_oracle(Rules.load(deck=dict.fromkeys("A259QK", 9), **changes), 2, 20, checked_play())


@pytest.mark.parametrize("preset", PRESETS)
def test_its_moves_under_the_presets(preset):
    play_beside_oracle(Rules.load(preset), 2, 20, checked_play())


@settings(max_examples=150)
@given(tables(max_players=3, max_turns=12), st.sampled_from([3, 0, -2, 2.5]), st.sampled_from([10, -20, 0.25]))
def test_its_moves_under_any_rules(table, take_at, knock_at):
    play_beside_oracle(*table, 3, checked_play(take_at=take_at, knock_at=knock_at, patience=9))


def showing(grid, top, slots):
    hole = Hole(Rules.load(opening_cards=len(slots)), deal=Deal([grid, "K K K / 2 2 2"], top))
    hole.play(*[f"open {slot}" for slot in slots] * 2)
    return hole


def test_it_seeks_a_pair():
    hole = showing("Q 3 5 / 9 A 7", "Q", ["a1", "b1", "a2", "b2"])
    assert move_of("greedy", hole) == "take"
    hole.play("take")
    assert move_of("greedy", hole) == "swap a2"


def test_it_does_not_value_hidden_cards_at_nothing():
    hole = showing("4 9 J / 5 8 6", "Q", ["a1", "a2"])
    hole.play("stock A")
    assert move_of("greedy", hole) == "swap b1"
