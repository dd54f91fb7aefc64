"""Under solvable rules, advice, review and the studies use the solution, and exploit is checked against it."""

import pytest

from golfsim import Games, Rules, advise, load_agent, review, simulate, solve, study
from golfsim.agents.optimal import Optimal
from golfsim.learning import lookahead
from golfsim.runs.config import RunConfig
from tests.solver.games import SMALL
from tests.solver.naive import Recursion

QUICK = {"seconds": 0.02, "seed": 1, "threads": 1}


def test_advice_gives_the_exact_margins():
    rules = Rules.load(SMALL, deck={"A": 1, "9": 2}, turn_cap=2, opening_slots="bottom")
    recursion = Recursion(rules)
    hole = recursion.deal("A")
    for slot, rank in ((2, "9"), (3, "A"), (2, "9"), (3, "9")):
        hole = recursion.moved(hole, 5 + slot, rank)
    advice = advise("? ? / 9 A", "? ? / 9 9", top="A", turn=1, rules=rules, **QUICK)
    moves = advice.moves.set_index("move")
    assert advice.exact
    assert "solved" in advice.to_dict()["method"]
    assert moves["margin"][["stock", "take"]].tolist() == pytest.approx([recursion.after(hole, a) for a in (0, 1)])
    assert moves[["margin_se", "gap_se"]].values.max() == 0
    assert (moves["gap_low"] == moves["gap_high"]).all()
    assert moves["win_se"].min() > 0


@pytest.mark.parametrize(
    "question",
    [
        {"opponents": "9 5 / ? ?", "aim": "win"},
        {"opponents": "9 5 / ? ?", "agent": "greedy"},
        {"opponents": "9 5 / K ?", "opening": True},
    ],
)
def test_advice_that_the_solution_does_not_hold_is_not_called_exact(question):
    assert not advise("5 ? / ? ?", **question, top="K", rules=SMALL, **QUICK).exact


def test_playouts_without_luck_agree_with_the_solution():
    position = {"me": "5 9 / ? ?", "opponents": "9 K / ? ?", "top": "A", "rules": SMALL, **QUICK}
    exact, sampled = (advise(**position, agent=agent).moves.set_index("move") for agent in (None, "optimal:epsilon=0"))
    assert (abs(sampled["margin"] - exact["margin"]) < 4 * sampled["margin_se"]).all()


def test_games_give_its_values():
    games = Games(500, rules=SMALL, seed=1)
    first_look = games.values("optimal").max(axis=1)
    assert first_look.mean() == pytest.approx(solve(rules=SMALL).value, abs=4 * first_look.std() / 500**0.5)


def test_review_finds_the_losses_that_solve_does(folder):
    simulate(["expert", "optimal"], rules=SMALL, holes=300, seed=1, record="r.jsonl")
    facts = review("r.jsonl", mistakes=1, seed=1).to_dict()
    assert (facts["judges"], facts["mistakes"][0]["loss_se"]) == (["optimal"], 0)
    assert facts["others_loss"] == pytest.approx(0, abs=1e-3)
    graded = solve("expert", rules=SMALL, holes=4000, seed=2).agents
    assert facts["loss"] == pytest.approx(graded["loss"][0], abs=4 * facts["loss_se"])


def test_a_study_is_played_by_optimal():
    assert study("source", rules=SMALL, holes=200, seed=1).to_dict()["agents"] == ["optimal"]


def search_gain(response, monkeypatch, deals):
    """Over a set number of deals, so that nothing depends on the clock."""
    monkeypatch.setattr(lookahead, "MAX_COUNT", deals)
    return lookahead.search_gain(response, load_agent("optimal"), RunConfig.checked(SMALL, 2, 1, 1), 10**6, None)


class Deluded(Optimal):
    """It plays on as optimal does, but where it chooses for itself it overrates the stock."""

    def values(self, view):
        values = super().values(view)
        values[:, 0] += 0.5
        return values

    def act(self, view):
        return self.values(view).argmax(axis=1)


def test_search_wins_back_much_of_a_loss_and_no_more(monkeypatch):
    lost = solve(Deluded().act, rules=SMALL, holes=4000, seed=1).agents["loss"][0]
    gain = search_gain(Deluded(), monkeypatch, 200)
    assert lost / 3 < gain.mean < lost + 3 * gain.se


def test_search_finds_nothing_against_perfect_play(monkeypatch):
    gain = search_gain(load_agent("optimal"), monkeypatch, 60)
    assert gain.mean <= 2 * gain.se
    assert search_gain(load_agent("optimal"), monkeypatch, 2) is None
