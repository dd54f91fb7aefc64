"""Rules that players publish, each on a hole worked out by hand."""

import numpy as np
import pytest

from golfsim import Deal, GolfError, Hole, Rules, score, simulate
from golfsim.engine.scorecard import scorecard


def knocked(mine, **changes):
    """Seat 0 knocks at once, against grids of 10 and 30."""
    rules = Rules.load("four-card", opening_cards=0, knock="instead-of-turn", last_lap=False, **changes)
    hole = Hole(rules, deal=Deal([mine, "A 2 / 3 4", "6 7 / 8 9"], "Q"))
    hole.play("knock")
    return hole.strokes[0], hole.penalised


@pytest.mark.parametrize(
    ("mine", "changes", "expected"),
    [
        ("2 3 / 4 5", {"penalty": "worst"}, (30, True)),
        ("J Q / 10 9", {"penalty": "worst"}, (39, False)),
        ("2 3 / 4 5", {"penalty": "worst", "penalty_extra": 5}, (35, True)),
        ("2 3 / 4 5", {"penalty": "double", "penalty_extra": 5}, (33, True)),
        ("2 3 / 4 5", {"penalty": "none", "penalty_extra": 5, "closer_bonus": -5}, (19, True)),
        ("4 3 / 2 A", {"closer_bonus": -5}, (5, False)),
        ("4 3 / 2 A", {"closer_bonus": -5, "penalty_on_tie": True}, (20, True)),
        ("4 3 / 2 A", {"closer_scores_zero": True}, (0, False)),
        ("4 3 / 2 A", {"closer_scores_zero": True, "closer_bonus": -5}, (-5, False)),
        ("K K / K A", {"closer_scores_zero": True, "values": {"K": -3}}, (-2, False)),
        ("2 3 / 4 5", {"closer_scores_zero": True}, (24, True)),
    ],
)
def test_the_closers_penalty_and_bonus(mine, changes, expected):
    assert knocked(mine, **changes) == expected


def test_a_ranks_own_match_value_replaces_the_usual_one():
    rules = Rules.load(jokers=2, match_score=-1, match_values={"X": -5})
    assert score("X 7 3 / X 7 4", rules) == -5 - 1 + 7
    assert "adding -5" in scorecard("X 7 3 / X 7 4", rules).reasons[0]


def test_squares_overlap_and_are_no_match():
    rules = Rules.load(matches=[], square_bonus=-10)
    assert [score(grid, rules) for grid in ("5 5 5 / 5 5 5", "5 5 3 / 5 5 3", "5 3 5 / 5 3 5")] == [10, 16, 26]
    assert scorecard("3 5 5 / 4 5 5", rules).reasons == ["The 5s at b1, c1, b2 and c2 make a square, adding -10."]


@pytest.mark.parametrize(("slots", "second"), [("column", ["b2"]), ("apart", ["a1", "c1", "a2", "c2"])])
def test_the_first_opening_card_limits_the_second(slots, second):
    hole = Hole(Rules.load(opening_slots=slots), seed=1)
    assert len(hole.legal_moves) == 6
    hole.play("open b1")
    assert hole.legal_moves == [f"open {slot}" for slot in second]


def test_an_endless_pack_never_runs_out_or_changes():
    hole = Hole("four-card-open", deal=Deal(["K K / K K", "K K / K K"], "K", ["K"] * 60))
    hole.play(*["open a1", "open b1"] * 2, *["stock", "discard", "pass"] * 60)
    assert hole.moves.count("stock K") == 60
    assert (hole.view().unseen.tolist(), hole.view().stock_size[0]) == ([[4] * 13], 52)


def test_an_endless_packs_cards_are_independent():
    """Four Aces have the chance 1/16, which a pack of two cards could never give."""
    changes = {"deck": {"A": 1, "K": 1}, "matches": [], "opening_cards": 0, "knock": "instead-of-turn"}
    rules = Rules.load("four-card-open", last_lap=False, penalty="none", **changes)
    shares = simulate("greedy:knock_at=99", rules=rules, holes=200_000, seed=1).distribution.query("seat == 1")["share"]
    assert shares.tolist() == pytest.approx(np.array([1, 4, 6, 4, 1]) / 16, abs=0.004)


def opened(rules):
    """The top row of each grid is face up, and the stock begins with two Jacks."""
    hole = Hole(rules, deal=Deal(["A 2 / 3 4", "6 7 / 8 9"], "Q", ["J", "J"]))
    hole.play(*["open a1", "open b1"] * 2)
    return hole


def test_a_flip_can_be_the_whole_turn_and_can_close_the_hole():
    hole = opened(Rules.load(columns=2, flip_turn=True))
    assert hole.legal_moves == ["stock", "take", "flip a2", "flip b2"]
    hole.play("flip a2", "flip a2", "flip b2")
    assert (hole.over, hole.closer, hole.top) == (True, 0, "Q")


@pytest.mark.parametrize(("locked", "slots"), [("none", "a1 b1 a2 b2"), ("column", "b1 b2"), ("face-up", "b2")])
def test_a_locked_card_cannot_be_replaced(locked, slots):
    hole = opened(Rules.load(columns=2, locked=locked))
    hole.play("take", "swap a2", "stock", "discard", "take")
    assert hole.legal_moves == [f"swap {slot}" for slot in slots.split()]


def test_the_stocks_last_card_ends_a_hole_that_is_not_capped():
    rules = Rules.load(columns=2, deck={"5": 6, "9": 5}, empty_stock="end")
    hole = Hole(rules, seed=1)
    hole.play(*["open a1", "open b1"] * 2, "stock", "discard", "stock")
    assert not hole.over
    hole.play("discard")
    assert (hole.over, hole.closer) == (True, None)
    assert simulate("random", rules=rules, holes=1000, seed=1).capped == 0


@pytest.mark.parametrize("keys", [{"flip_turn": True, "peek_cost": 1}, {"empty_stock": "end", "decks": "endless"}])
def test_keys_that_clash_are_both_named(keys):
    with pytest.raises(GolfError, match=".*".join(keys)):
        Rules.load(**keys)
