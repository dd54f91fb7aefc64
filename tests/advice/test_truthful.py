"""Advice uses all that it is told, says what it assumed, and is no surer than its figures."""

import numpy as np
import pytest

from golfsim import Deal, Games, GolfError, Hole, Phase, Rules, advise, load_agent, simulate
from golfsim.records.replay import view_before
from golfsim.shell import command_line
from tests.support import VIEW_FIELDS

QUICK = {"seconds": 0.1, "seed": 1, "agent": "expert"}


def test_a_compulsory_peek_is_assumed_and_said():
    left_out, written = (
        advise("? ? ? / (7) (3) ?", opponent, top="4", rules="six-card-knock", **QUICK).to_dict()
        for opponent in ("? ? ? / ? ? ?", "? ? ? / (?) (?) ?")
    )
    assert left_out["moves"] == written["moves"]
    assert "opponent 1 is taken to have seen a2 and b2" in left_out["notes"][0]
    assert written["notes"] == []


def test_a_live_view_is_advised_on_as_it_is():
    hole = Hole("six-card-knock", deal=Deal(["7 7 7 / 5 6 6", "3 3 4 / Q A 8"], "9", "2 K"))
    hole.play(*["open a2", "open b2"] * 2, "stock", "swap a2", "pass", "take", "swap a2", "pass")
    assert advise(hole.view(), **QUICK).to_dict()["turn"] == 2
    with pytest.raises(GolfError, match="leave out top"):
        advise(hole.view(), top="4")


def test_a_records_move_has_all_that_its_mover_knew(folder):
    simulate("expert", rules="six-card-knock", holes=1, seed=3, record="r.jsonl")
    games = Games(1, "six-card-knock", seed=3)
    for move in range(1, 16):
        replayed, ((_, live),) = view_before("r.jsonl", 1, move), games.views()
        for field in set(VIEW_FIELDS) - {"noise", "hole_id"}:
            assert np.array_equal(getattr(replayed, field), getattr(live, field)), field
        games.step(games.act("expert"))
    assert games.over.all()
    with pytest.raises(GolfError, match="move"):
        advise(record="r.jsonl", move=900)


def test_a_game_that_is_all_but_won_is_said_to_be():
    advice = advise("5 K 2 / K 2 ?", "9 3 ? / 8 ? ?", top="4", aim="game", totals="20 60", holes_left=0, **QUICK)
    assert "hardly matters: you win the game over 99% of the time" in advice.sentence


def test_no_sampled_interval_is_without_width_or_outside_its_range():
    position = {"top": "9", "rules": "six-card-knock", "knock": True, "aim": "game", "totals": "0 90", "holes_left": 1}
    moves = advise("A 2 K / (A) (2) K", "Q 9 J / (?) (?) 8", **position, **QUICK).moves
    for share in ("win", "penalty", "game_win"):
        low, high = moves[f"{share}_low"], moves[f"{share}_high"]
        assert ((low >= 0) & (low < high) & (high <= 1)).all(), share
    assert moves["gap_low"].iloc[1] < moves["gap_high"].iloc[1]


def test_an_exact_figure_has_no_error_unless_later_holes_are_sampled():
    position = {"top": "A", "rules": Rules.load("four-card", opening="flip"), "aim": "game", "totals": "20 22"}
    last, earlier = (advise("9 K / 7 ?", "K 2 / A 3", **position, holes_left=left, seed=1).moves for left in (0, 2))
    assert (last[["margin_se", "win_se", "game_win_se", "gap_se"]] == 0).all(axis=None)
    assert (earlier["margin_se"] == 0).all()
    assert (earlier["game_win_se"] > 0).all()
    assert earlier["gap_se"].iloc[1] > 0


def test_expert_advises_only_beyond_what_learned_covers_and_says_how_to_train():
    position = {"me": "5 ? ? / 3 ? ?", "opponents": "9 3 ? / ? ? ?", "top": "4", "seconds": 0.05, "seed": 1}
    covered, beyond = (advise(**position, rules=Rules.load(jokers=jokers)).to_dict() for jokers in (4, 5))
    assert (covered["agent"], covered["notes"], beyond["agent"]) == ("learned", [], "expert")
    assert "golfsim train --rules six-card --set jokers=5 --players 2 --start learned" in beyond["notes"][0]


def test_the_default_depth_plays_on_where_it_has_time_to_be_precise():
    late = {"me": "5 K 2 / 5 ? 2", "opponents": "9 3 A / 9 3 ?", "drawn": "4", "seed": 1}
    assert [advise(**late, seconds=seconds).to_dict()["ply"] for seconds in (0.002, 0.5)] == [0, 1]


def test_worlds_in_the_opening_know_who_has_opened():
    hole = Hole(players=3, seed=1)
    hole.play("open a1", "open b1")
    worlds = Games.from_view(hole.view(), seed=1)
    movers = []
    while worlds.phase[0] == Phase.OPEN:
        movers.append(worlds.mover[0])
        worlds.step(worlds.act(load_agent("greedy")))
    assert (movers, worlds.mover[0]) == ([0, 0, 1, 1], 2)


@pytest.mark.parametrize(
    ("words", "line"),
    [(["review", "a b.jsonl"], 'golfsim review "a b.jsonl"'), (["advise", "--move", "3"], "golfsim advise --move 3")],
)
def test_commands_are_quoted_for_every_shell(words, line):
    assert command_line(*words) == line
