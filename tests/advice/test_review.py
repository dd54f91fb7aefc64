import json
import re
import shlex
import sys

import pytest

from golfsim import GolfError, Rules, review, simulate
from golfsim.cli.app import main
from tests.support import SAMPLES


@pytest.mark.slow
def test_agents_are_ranked_in_their_true_order(folder):
    losses = []
    for agent in ("random", "greedy", "expert", "learned"):
        simulate([agent, "expert"], holes=40, seed=1, record=f"{agent}.jsonl")
        losses.append(review(f"{agent}.jsonl", mistakes=0, seed=1).loss)
    assert losses == sorted(set(losses), reverse=True)


@pytest.mark.slow
def test_skill_is_the_margin_without_its_luck(folder):
    simulate(["greedy", "learned"], holes=300, seed=1, record="r.jsonl")
    graded = review("r.jsonl", mistakes=0, out="graded")
    facts, holes = graded.to_dict(), graded.holes
    first_move = 2.7  # which seat 0 always has in single holes, and which counts as luck
    assert abs(facts["luck"] - first_move) < 3 * facts["luck_se"] < -facts["skill"]
    assert holes["margin"].tolist() == pytest.approx((holes["skill"] + holes["luck"]).tolist())
    assert graded.kinds["loss"].sum() == pytest.approx(graded.loss)
    assert (folder / "graded" / "holes.csv").exists()


@pytest.mark.parametrize("rules", ["six-card-knock", Rules.load("four-card-blind", peek_cost=1, jokers=2)])
@pytest.mark.slow
def test_each_mistakes_command_reproduces_it(folder, rules, monkeypatch, capsys):
    simulate(["greedy", "random"], rules=rules, holes=3, seed=1, record="r.jsonl")
    mistakes = review("r.jsonl", seat=1, mistakes=2, seed=1).mistakes
    assert len(mistakes) == 2
    for mistake in mistakes.itertuples():
        monkeypatch.setattr(sys, "argv", [*shlex.split(mistake.command), "--json"])
        with pytest.raises(SystemExit):
            main()
        advice = json.loads(capsys.readouterr().out)
        assert advice["best"] == mistake.better
        assert next(move["gap"] for move in advice["moves"] if move["move"] == mistake.played) == mistake.loss


@pytest.mark.parametrize("path", sorted((SAMPLES / "records").glob("*.jsonl")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_stored_records_can_be_reviewed(path):
    assert review(path, mistakes=0, seed=1).to_dict()["decisions"] > 2


def test_a_seat_that_is_not_there():
    with pytest.raises(GolfError, match="seat must be a whole number from 0 to"):
        review(SAMPLES / "records" / "six-card.jsonl", seat=8)


def test_learned_is_judged_like_anyone_else(folder):
    simulate("learned", rules="six-card-knock", holes=12, seed=1, record="r.jsonl")
    graded = review("r.jsonl", mistakes=0, seed=1).to_dict()
    assert graded["loss"] != 0 != graded["others_loss"]
    assert graded["loss"] < 0.5


def test_a_game_is_reviewed_by_the_chance_of_winning_it(folder):
    """Taking the Ace saves 8, and loses the game by 1. A draw saves less on average, but a 9 or a 7 would win."""
    rules = Rules.load("four-card", penalty="none", decks="endless", game_holes=2)
    opening = "open a2, open b2, open a2, open b2"
    first = f"{opening}, stock Q, discard, knock, stock Q, discard"
    second = f"""{opening}, stock K, swap a1, pass, stock 9, swap a1, pass, stock K, swap b1, pass,
        stock K, swap b1, pass, stock A, swap a2, pass, stock Q, discard, pass, stock 3, swap b2, stock 5, swap a1"""
    holes = [
        (["K K / A 3", "A K / 3 3"], "Q", 0, re.split(r",\s+", first)),
        (["Q Q / 7 K", "Q Q / Q A"], "Q", 1, re.split(r",\s+", second)),
    ]
    strokes, totals = [[4, 7], [12, 4]], [[0, 0], [4, 7]]
    lines = [
        {"format": 1, "rules": rules.model_dump(), "game": 0, "hole": number, "grids": grids, "discard": top}
        | {"starter": starter, "moves": moves, "strokes": strokes[number], "totals": totals[number]}
        for number, (grids, top, starter, moves) in enumerate(holes)
    ]
    (folder / "r.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    last_draw = len(holes[1][3]) - 1

    def faulted(**aim):
        graded = review("r.jsonl", seat=0, mistakes=20, seed=1, **aim)
        return graded.aim, (2, last_draw) in [(each.hole, each.move_number) for each in graded.worst]

    assert (faulted(), faulted(aim="margin")) == (("game", False), ("margin", True))
