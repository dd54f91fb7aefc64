import json
import shlex
import sys

import pytest

from golfsim import GolfError, Rules, review, simulate
from golfsim.cli.app import main
from tests.support import SAMPLES


def test_agents_are_ranked_in_their_true_order(folder):
    losses = []
    for agent in ("random", "greedy", "expert", "learned"):
        simulate([agent, "expert"], holes=150, seed=1, record=f"{agent}.jsonl")
        losses.append(review(f"{agent}.jsonl", mistakes=0, seed=1).loss)
    assert losses == sorted(set(losses), reverse=True)


def test_skill_is_the_margin_without_its_luck(folder):
    simulate(["greedy", "learned"], games=100, seed=1, record="r.jsonl")
    graded = review("r.jsonl", mistakes=0, out="graded")
    facts, holes = graded.to_dict(), graded.holes
    assert abs(facts["luck"]) < 3 * facts["luck_se"] < -facts["skill"]
    assert holes["margin"].tolist() == pytest.approx((holes["skill"] + holes["luck"]).tolist())
    assert graded.kinds["loss"].sum() == pytest.approx(graded.loss)
    assert (folder / "graded" / "holes.csv").exists()


@pytest.mark.parametrize("rules", ["six-card-knock", Rules.load("four-card-blind", peek_cost=1, jokers=2)])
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
def test_stored_records_can_be_reviewed(path):
    assert review(path, mistakes=0, seed=1).to_dict()["decisions"] > 2


def test_a_seat_that_is_not_there():
    with pytest.raises(GolfError, match="seat must be a whole number from 0 to"):
        review(SAMPLES / "records" / "six-card.jsonl", seat=8)
