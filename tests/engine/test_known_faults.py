"""Faults that other Golf programs have had."""

import pytest

from golfsim import Deal, GolfError, Hole, Rules, score


def test_a_column_that_matches_only_at_the_final_reveal_cancels():
    rules = Rules.load("skyjo", opening_cards=11)
    hole = Hole(rules, deal=Deal(["1 2 3 4 / 4 3 2 1 / 0 0 0 12", "9 1 0 2 / 9 3 4 0 / 9 0 1 5"], "0"))
    slots = [f"{column}{row}" for row in "123" for column in "abcd"]
    hole.play(*(f"open {slot}" for slot in slots[:-1]), *(f"open {slot}" for slot in slots if slot != "a3"))
    hole.play("take", "swap d3", "stock 5", "swap d3")
    assert hole.grids[1] == "9 1 0 2 / 9 3 4 0 / [9] 0 1 5"
    assert hole.strokes == [40, 16]


def test_a_replaced_card_goes_on_the_pile():
    hole = Hole(Rules.load(opening_cards=0), deal=Deal(["Q 2 3 / 5 6 7", "A 2 3 / 5 6 7"], "4"))
    hole.play("take")
    assert hole.top is None
    hole.play("swap a1")
    assert hole.top == "Q"
    hole.play("take")
    assert (hole.top, hole.rules.ranks[hole.view().held[0]]) == (None, "Q")


def test_a_taken_card_lies_face_up_and_can_go_out():
    hole = Hole(Rules.load("play-nine", opening_cards=7), deal=Deal(["3 3 1 0 / 3 3 1 12", "5 5 5 5 / 6 6 6 6"], "0"))
    hole.play(*[f"open {slot}" for slot in ("a1", "b1", "c1", "d1", "a2", "b2", "c2")] * 2, "take", "swap d2")
    assert (hole.closer, hole.mover) == (0, 1)
    hole.play("stock 9", "discard", "pass")
    assert hole.strokes == [-10, 44]


def test_asking_for_a_result_again_does_not_change_it():
    hole = Hole(Rules.load("four-card", opening_cards=0), deal=Deal(["Q Q / J J", "A 2 / 3 4"], "5"))
    hole.play("stock", "discard", "knock", "stock", "discard")
    assert [hole.play_out("random"), hole.strokes, hole.strokes] == [[50, 10]] * 3


@pytest.mark.parametrize(
    ("preset", "cards", "points"), [("six-card", 52, 284), ("skyjo", 150, 760), ("play-nine", 108, 604)]
)
def test_the_pack_is_whole(preset, cards, points):
    view = Hole(preset, seed=1).view()
    pack = view.unseen[0] + (range(len(view.ranks)) == view.top)
    assert (pack.sum(), pack @ view.values) == (cards, points)


@pytest.mark.parametrize("knock", ["after-turn", "instead-of-turn"])
def test_there_is_no_second_knock(knock):
    hole = Hole(Rules.load("six-card-knock", opening_cards=0, knock=knock), players=3, seed=1)
    hole.play(*["stock", "discard"] * (knock == "after-turn"), "knock")
    for seat in (1, 2):
        assert (hole.mover, hole.legal_moves) == (seat, ["stock", "take"])
        hole.play("stock", "discard")
    assert hole.over


def test_a_dry_stock_is_remade_from_all_but_the_top_discard():
    deck = {"A": 4, "K": 4, "3": 1, "8": 1, "J": 1, "6": 1}
    rules, drawn = Rules.load(columns=2, deck=deck, opening_cards=0), set()
    for seed in range(30):
        hole = Hole(rules, deal=Deal(["A A / A A", "K K / K K"], "3", "8 J 6"), seed=seed)
        hole.play(*["stock", "discard"] * 3)
        with pytest.raises(GolfError, match="no 6 left"):
            hole.play("stock 6")
        hole.play("stock")
        assert hole.top == "6"
        drawn.add(hole.moves[-1])
    assert drawn == {"stock 3", "stock 8", "stock J"}


def test_a_match_is_by_rank_and_not_by_value():
    assert score("J Q 4 / Q 10 4") == 40
