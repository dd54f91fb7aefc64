"""Advice uses all that it is told, says what it assumed, and is no surer than its figures."""

import numpy as np
import pytest

from golfsim import Deal, Games, GolfError, Hole, Phase, Rules, advise, load_agent, load_records, simulate
from golfsim.advice.answer import view_of
from golfsim.advice.question import Question
from golfsim.advice.reading import read_position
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
    position = {"top": "A", "rules": Rules.load("four-card", opening="flip", decks="endless")}
    position |= {"aim": "game", "totals": "20 22"}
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


def test_it_is_exact_only_if_nothing_was_sampled_or_modelled():
    knocked = {"top": "9", "last_turn": True, "turn": 3, "seed": 1}
    open_cards = {"me": "9 K / 7 ?", "opponents": "K ? / A 3", "rules": Rules.load("four-card", opening="flip")}
    secrets = {"me": "9 K / (7) (2)", "opponents": "K ? / (?) (?)", "rules": "four-card"}
    whole_pile = "Q Q J J 10"
    assert advise(**open_cards, **knocked, seen=whole_pile).exact
    for advice in (advise(**open_cards, **knocked), advise(**secrets, **knocked, seen=whole_pile)):
        assert not advice.exact
        assert "Exact" not in advice.to_dict()["method"]
        assert (advice.moves["margin_se"] > 0).all()


def test_untyped_discards_are_mostly_high_and_leave_a_stock_that_can_occur():
    position = read_position(Rules.load("six-card-knock"), "A 3 2 / (5) (K) 2", "J ? 4 / (?) (?) 5", top="10", turn=6)
    view = view_of(position, Question(), seed=1)
    buried = np.array(position.unseen) - view.unseen
    assert ((buried >= 0) & (buried.sum(axis=1, keepdims=True) <= 11)).all()
    assert 6 < buried.sum(axis=1).mean() < 10
    assert (buried @ view.values).sum() / buried.sum() > 7  # where the pack's mean is 5.8
    assert (view.stock_size == view.unseen.sum(axis=1) - 3).all()


def test_a_guessed_turn_is_mentioned_only_where_it_matters():
    knock = {"opponents": "J ? 4 / (?) (?) 5", "top": "10", "knock": True, "rules": "six-card-knock", "seed": 1}
    for me, turn, notes in (
        ("2 3 A / (5) (K) A", None, 1),
        ("2 3 A / (5) (K) A", 5, 0),
        ("9 8 2 / (5) (K) 3", None, 0),
    ):
        found = advise(me, turn=turn, seconds=0.01, **knock).to_dict()["notes"]
        assert [note[:20] for note in found] == ["The turn was guessed"] * notes


def test_against_casual_a_knock_is_read_as_casual_makes_it_and_later_holes_are_played_by_it():
    table = {"rules": "six-card-knock", "top": "9", "against": "casual", "seconds": 0.05, "seed": 1}
    last = advise("A 3 5 / (5) (K) 2", "8 K 4 / (?) (?) 4", last_turn=True, turn=6, **table)
    assert last.moves["win"].max() < 0.33
    first = advise("? ? ? / (5) (6) ?", "? ? ? / (?) (?) ?", aim="game", totals="0 0", holes_left=8, **table)
    assert first.moves["game_win"].iloc[0] == pytest.approx(0.82, abs=0.025)


def test_moves_that_are_level_for_the_game_are_ranked_by_strokes():
    lost = {"aim": "game", "totals": "200 20", "holes_left": 0, "rules": Rules.load("four-card", opening="flip")}
    advice = advise("A 3 / 10 ?", "3 ? / 4 2", drawn="K", last_turn=True, seed=1, **lost)
    assert advice.best == "swap a2"
    assert advice.moves["margin"].is_monotonic_decreasing


def test_it_does_not_go_out_to_a_certain_loss_of_the_game():
    mine, theirs = "0 -1 1 6 / 0 1 3 6 / -2 2 ? 3", "2 2 1 -1 / 8 -2 1 6 / 1 ? 2 6"
    advice = advise(mine, theirs, drawn="1", rules="skyjo", aim="game", totals="90 67", seconds=0.1, seed=1)
    wins = advice.moves.set_index("move")["game_win"]
    assert wins["swap c3"] < 0.01 < 0.05 < wins[advice.best]


def test_a_records_totals_are_read(folder):
    simulate("expert", rules=Rules.load(game_holes=3), games=1, seed=1, record="r.jsonl")
    before = load_records("r.jsonl").holes.query("hole == 2")["total_before"].tolist()
    facts = advise(record="r.jsonl", hole=3, move=5, aim="game", **QUICK).to_dict()
    assert (facts["totals"], facts["holes_left"]) == (before, 0)
