import numpy as np
import pytest

from golfsim import Action, Deal, Hole, Phase, Rules, compare, load_agent
from golfsim.agents.spec import parse_agent
from golfsim.runs.config import RunConfig
from golfsim.runs.runner import Runner
from golfsim.search.evaluation import evaluate
from golfsim.search.race import Budget, Evaluator
from golfsim.search.worlds import sample_worlds
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import Batched
from golfsim.studies.changes import overruled, unchanged
from golfsim.studies.claims.on_skill import kept_card_under_mean
from golfsim.studies.claims.trials import Result
from golfsim.studies.claims.verdicts import combine, judge, outcome
from golfsim.studies.closing import chance_in, closes_when
from golfsim.studies.decision_table import Query, Rows
from golfsim.studies.experiments import Experiments, beaten
from golfsim.studies.facts import GridFacts
from golfsim.studies.participants import Participants, Sizes


def experiments_for(rules, agent="greedy", players=2):
    config = RunConfig.checked(rules, players, 1)
    return Experiments(Runner(config), config, Participants(parse_agent(agent), None, True), Sizes(1000, 1000))


def test_paired_estimates_match_the_exact_values():
    """With no card known in private, the mover's exact values are the truth for any opponent."""
    first, second = Action.SLOT + 3, Action.SLOT

    def rows_of(point):
        view, exact = point.view, np.zeros(point.view.n)
        for game in np.flatnonzero(view.closer == 1):
            counted = evaluate(sample_worlds(view[game], None, 1), Evaluator([]), Budget(playouts=4096))
            exact[game] = counted.of(first).results[0] - counted.of(second).results[0]
        return Rows(view.closer == 1, {"exact": exact}, {"first": first, "second": second})

    def tally(rows):
        sign = np.sign(rows["exact"])
        return {name: Batched.of(rows[name] * sign, rows["deal"]) for name in ("exact", "gain")}

    measured = experiments_for(Rules.load("four-card", opening="flip")).watch(Query([Phase.PLACE], rows_of), tally, 800)
    error = measured["gain"].minus(measured["exact"])
    assert abs(error.mean) < 3 * error.se < measured["exact"].mean / 4


def test_a_kept_card_that_is_half_of_a_pair_counts_0():
    hole = Hole("six-card-knock", deal=Deal(["7 7 7 / 5 6 6", "3 3 4 / Q 9 8"], "9"))
    hole.play(*["open a2", "open b2"] * 2, "stock", "discard", "pass", "stock Q", "swap a1", "pass")
    hole.play(*["stock", "discard", "pass"] * 4)
    point = GridFacts(hole.view(), np.array([Action.STOCK]))
    point.true_cards = lambda: np.array([[[0] * 6, [point.view.ranks.index(rank) for rank in "Q34Q98"]]])
    kept, under_the_mean = kept_card_under_mean(point)
    assert (point.mean - under_the_mean[kept]).tolist() == pytest.approx([0, 9])


def test_a_duel_is_a_comparison():
    duel = experiments_for("six-card-knock", "expert", players=3).duel(unchanged, 6000, opponent=parse_agent("greedy"))
    direct = compare("expert", "greedy", rules="six-card-knock", players=3, holes=6000, seed=1)
    assert (duel["margin"].mean, duel["win"].mean) == pytest.approx((direct.margin, direct.win), abs=1e-4)
    assert duel["margin"].estimate().se == pytest.approx(direct.margin_se, rel=0.2)


def test_a_duel_of_games_counts_the_games_won_and_the_knocks_beaten():
    """The agent is swapped for another, so a comparison of whole games has the same figures, on other deals."""
    duel = experiments_for("six-card-knock", players=3).duel_of_games(lambda _: load_agent("expert"), 27_000)
    direct = compare("expert", "greedy", rules="six-card-knock", players=3, games=3000, seed=1)
    assert (duel["game_win"].size, duel["win"].size) == (3000, 27_000)
    assert duel["game_win"].mean == pytest.approx(direct.win, abs=4 * direct.win_se)
    assert duel["game_win"].mean > duel["win"].mean + 0.2
    assert beaten(duel).mean == pytest.approx(duel["penalised"].mean / duel["closes"].mean)


def test_learned_plays_under_changed_rules_unless_it_has_no_weights_for_them():
    experiments = experiments_for("six-card", "learned:ply=0")
    assert experiments.with_rules(jokers=2).participants.agent.name == "learned:ply=0"
    assert experiments.with_rules(columns=5).participants.agent.name == "expert"
    assert experiments_for("six-card", "learned-v1").with_rules(jokers=2).participants.agent.name == "expert"


def test_a_contest_is_many_duels():
    experiments = experiments_for("six-card-knock", "expert", players=3)
    margins = experiments.contest([load_agent("greedy"), load_agent("expert")], [load_agent("expert")], range(1000))
    duel = experiments.duel(lambda _: load_agent("greedy"), 3000)["margin"].estimate()
    assert (margins[0].mean, margins[0].estimate().se, margins[1].mean) == pytest.approx((duel.mean, duel.se, 0))


@pytest.mark.parametrize("phases", [[Phase.DRAW], [Phase.PLACE], [Phase.OPEN, Phase.KNOCK]])
def test_stopping_for_python_in_some_phases_changes_no_move(phases):
    duel = experiments_for("six-card-knock", "expert").duel(overruled(lambda position: position.usual, *phases), 4000)
    assert not duel["margin"].sums.any()


@pytest.mark.parametrize("preset", ["six-card-knock", "four-card-blind"])
def test_closing_on_an_estimate_is_knock_at(preset):
    experiments = experiments_for(preset, "greedy:patience=500,knock_at=-99")
    by_habit = experiments.duel(closes_when(experiments.config.rules, lambda chance: chance.own <= 12), 2000)
    compiled = experiments.duel(lambda agent: load_agent(agent, knock_at=12), 2000)
    assert np.array_equal(by_habit["margin"].sums, compiled["margin"].sums)


def test_values_from_one_batch_do_not_count_as_independent():
    values, batches = np.random.default_rng(1).normal(size=200), np.arange(200)
    once, repeated = (Batched.of(values.repeat(times), batches.repeat(times)).estimate() for times in (1, 9))
    assert once.se == pytest.approx(repeated.se) == pytest.approx(values.std(ddof=1) / np.sqrt(200), rel=1e-4)


def test_a_position_in_a_players_terms():
    hole = Hole(Rules.load(opening_cards=5), deal=Deal(["Q 3 5 / 9 3 7", "K K K / 2 4 8"], "9"))
    hole.play(*[f"open {slot}" for slot in ("a1", "b1", "c1", "a2", "b2")] * 2, "take")
    position, mean = GridFacts(hole.view(), np.array([Action.SLOT])), 284 / 52
    assert position.gains[0] == pytest.approx([19, -12, -4, 0, -12, mean - 9])
    assert (position.pairing[0].nonzero()[0].tolist(), position.paired[0].nonzero()[0].tolist()) == ([0], [1, 4])
    assert position.estimates[0] == pytest.approx([24 + mean, 2 + mean])
    chance = chance_in(position)
    assert (chance.games[0], chance.close[0], chance.play_on[0], chance.own[0]) == (
        True,
        Action.SLOT + 5,
        Action.SLOT,
        33,
    )


@pytest.mark.parametrize(
    ("mean", "se", "trials", "verdict", "for_a_player"),
    [
        (0.3, 0.1, 1, "holds", "right"),
        (0.3, 0.1, 50, "unsure", "not settled"),
        (-0.3, 0.01, 50, "wrong", "wrong"),
        (0.02, 0.005, 50, "makes no difference", "hardly matters"),
        (0.05, 0.001, 50, "unsure", "right"),
        (-0.05, 0.001, 50, "unsure", "wrong"),
        (0.05, 0.05, 50, "unsure", "hardly matters"),
    ],
)
def test_a_trials_verdict(mean, se, trials, verdict, for_a_player):
    result = Result(Estimate(mean, se, 200), 10_000, "expert")
    assert (judge(result, trials), outcome(result, trials)) == (verdict, for_a_player)


def test_a_small_sample_settles_nothing():
    assert outcome(Result(Estimate(3, 0.01, 200), 500, "expert"), 1) == "not settled"


def test_a_claims_verdict():
    assert combine({"holds", "wrong"}) == "holds in part"
    assert combine({"holds", "unsure"}) == "unsure"
    assert combine({"makes no difference", "wrong"}) == "wrong"
    assert combine(set()) == "does not apply"
