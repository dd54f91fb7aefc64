import numpy as np
import pytest
from hypothesis import given, settings

from golfsim import GolfError, Rules, advise
from golfsim.rules.moves import move_name
from tests.support import dealt, tables, wander

EARLY = {"me": "5 ? ? / K ? ?", "opponents": "9 3 ? / ? ? ?", "top": "4", "seconds": 0.1, "seed": 1}
KNOCKING = {"rules": "six-card-knock", "top": "9", "knock": True, "seconds": 0.1, "seed": 1}


def by_move(advice):
    return advice.moves.set_index("move")


def test_a_draw_comes_with_a_plan_and_repeats_on_any_threads():
    first, second = (
        advise(**EARLY | {"me": "Q ? ? / ? 3 ?", "top": "Q", "seconds": 0.3}, threads=n).to_dict() for n in (1, 2)
    )
    assert first == second
    assert (first["best"], first["after_take"], first["agent"], first["exact"]) == ("take", "swap a2", "learned", False)
    assert first["sentence"].startswith("Take the Q for a2: that beats drawing from the stock by")
    assert (first["after_stock"]["Q"], first["after_stock"]["3"]) == ("swap a2", "swap b1")


def test_like_slots_share_their_figures():
    moves = by_move(advise(**EARLY | {"drawn": "2"}))
    assert len(moves) == 7
    assert moves.loc[["swap b2", "swap c1", "swap c2"], "same_as"].tolist() == ["swap b1"] * 3
    assert moves.loc["swap c2", "margin"] == moves.loc["swap b1", "margin"]
    assert moves["margin"].is_monotonic_decreasing


def test_a_knock_is_weighed_with_its_penalty():
    ahead = advise("A 2 K / (A) (2) 3", "Q 9 ? / (?) (?) ?", **KNOCKING)
    behind = advise("9 8 ? / (7) (6) ?", "K A ? / (?) (?) ?", **KNOCKING)
    assert (ahead.best, behind.best) == ("knock", "pass")
    assert by_move(ahead).loc["knock", "penalty"] < 0.1 < 0.8 < by_move(behind).loc["knock", "penalty"]
    assert ahead.sentence.startswith("Knock: ")
    assert "If you knock, you are beaten" in ahead.sentence


def test_a_high_card_laid_beside_a_peeked_one_is_taken_to_pair_it():
    beside, apart = (
        by_move(advise("A 2 ? / (3) (4) ?", grid, turn=3, **KNOCKING)).loc["knock", "margin"]
        for grid in ("Q ? ? / (?) (?) ?", "? ? Q / (?) (?) ?")
    )
    assert beside < apart - 5


def test_a_player_far_behind_on_the_last_hole_gambles():
    """The Ace saves 6 for sure, which is not enough. Only a second 9 from the stock saves more."""
    rules = Rules.load("four-card", opening="flip", matches=["column"], penalty="none", decks="endless")
    position = {"me": "9 K / 7 ?", "opponents": "K 2 / A 3", "top": "A", "rules": rules, "seed": 1}
    ahead, behind = (advise(**position, aim="game", totals=totals, holes_left=0) for totals in ("20 25", "20 19"))
    assert ahead.exact
    assert (advise(**position).best, ahead.best, behind.best) == ("take", "take", "stock")


def test_moves_that_are_level_are_said_to_be():
    advice = advise("2 ? ? / 2 ? 2", "9 3 ? / ? ? ?", top="4", seconds=0.001, seed=1, agent="greedy")
    assert advice.moves["gap_low"].iloc[1] < 0
    assert "cannot be told apart" in advice.sentence


@settings(max_examples=15)
@given(tables(max_players=4, max_turns=6))
def test_any_position_of_any_rules_is_advised_on(table):
    game, generator = dealt(*table, 1), np.random.default_rng(1)
    for decision in game.decisions():
        view = decision.view
        if generator.random() < 0.15:
            moves = advise(view, seconds=0.001, seed=1).moves
            assert {*moves["move"]} == {move_name(a, view.phase, table[0]) for a in np.flatnonzero(view.legal)}
            assert moves[["margin", "strokes", "win"]].notna().all(axis=None)
        game.move(decision.games, wander(view, generator))


@pytest.mark.parametrize("typed", ["5,?,?/k,?,?", " 5  ? ?\r\nK ? ? ", "5h ? ? | Ks ? ?"])
def test_a_position_as_people_type_it(typed):
    quick = EARLY | {"seconds": 0.001, "agent": "greedy"}
    assert advise(**quick | {"me": typed, "seen": "j,10"}).to_dict() == advise(**quick, seen=["10", "J"]).to_dict()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"me": "K K ? / K ? ?", "seen": "K K"}, "has 5 of rank K, and the deck has only 4"),
        ({"me": "5 ? / K ?", "opponents": "9 3 / ? ?"}, "2 rows of 3.*rules='four-card'"),
        ({"knock": True}, "nobody knocks.*rules='six-card-knock'"),
        ({"me": "? ? ? / (5) (K) ?"}, "nobody looks at a face-down card.*rules='six-card-knock'"),
        ({"opponents": "9 3 2 / 4 5 6"}, "the hole is already over"),
        ({"me": "9 3 2 / 4 5 6"}, "your hole is already over"),
        ({"top": None}, "top='Q'"),
        ({"drawn": "4", "taken": "5"}, "different moments"),
        ({"opponents": []}, "1 to 7 opponents"),
        ({"opponents": []}, r"as in opponents=\['\? \? \? / \? \? \?'\]"),
        ({"me": "5 x x / K x x"}, r"X is a joker.*Write \? for a face-down card"),
        ({"aim": "game"}, "totals="),
        ({"aim": "game", "totals": "40", "holes_left": 0}, "2 whole numbers"),
        ({"seen": "7 8 9 10 J", "turn": 2}, "5 discards are listed as buried, but by your turn 2 there can be at most"),
        ({"seconds": 0}, "seconds must be above 0"),
        ({"agent": "montecarlo"}, "too slow for playouts"),
    ],
)
def test_an_impossible_position_names_its_fault(changes, cause):
    with pytest.raises(GolfError, match=cause):
        advise(**EARLY | changes)
