import numpy as np
import pytest

from golfsim import Action, Deal, Hole, Phase, Rules, compare, load_agent
from golfsim.runs.config import RunConfig
from golfsim.runs.runner import Runner
from golfsim.search.beliefs import belief_of
from golfsim.search.exact import can_enumerate, enumerate_moves
from golfsim.search.values import MARGIN, WIN
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import Batched
from golfsim.studies.claims.trials import Result
from golfsim.studies.claims.verdicts import combine, in_plain_words, judge
from golfsim.studies.closing import chance_in, closes_when
from golfsim.studies.facts import GridFacts
from golfsim.studies.lab import Lab, Sizes, overruled, unchanged
from golfsim.studies.request import checked_request


def lab_for(rules, agent="greedy", players=2, threads=None):
    config = RunConfig.checked(rules, players, 1, threads)
    return Lab(checked_request("source", config, agent, None, True), Runner(config), Sizes(1000, 1000), None)


@pytest.mark.parametrize("agent", ["expert", "random", load_agent("greedy:epsilon=0.3").act])
@pytest.mark.parametrize("preset", ["six-card-knock", "skyjo"])
def test_two_identical_branches_give_exactly_zero(preset, agent):
    def observe(moment):
        games = moment.position.view.turn < 3
        first, second = moment.play_out(games, moment.position.usual, moment.position.usual)
        moment.note("gap", games, np.abs(first - second).sum(axis=1))
        moment.note("size", games, np.abs(first[:, MARGIN]))

    ledger = lab_for(preset, agent, players=3).watch(observe, [Phase.DRAW], 100)
    assert (ledger["gap"].estimate().mean, ledger["gap"].estimate().se) == (0, 0)
    assert ledger["size"].mean > 1


def test_paired_estimates_match_the_exact_values():
    """With no card known in private, the mover's exact values are the truth for any opponent."""

    def observe(moment):
        view = moment.position.view
        games = view.closer == 1
        if not games.any():
            return
        positions = [view[game] for game in np.flatnonzero(games)]
        assert all(can_enumerate(position, belief_of(position, None)) for position in positions)
        values = [
            {move.action: move.results for move in enumerate_moves(p, belief_of(p, None), "margin")} for p in positions
        ]
        exact = np.array([value[Action.SLOT + 3] - value[Action.SLOT] for value in values])
        first, second = moment.play_out(games, Action.SLOT + 3, Action.SLOT)
        for result in (MARGIN, WIN):
            cells = (np.sign(exact[:, result]).astype(int) + 1,)
            moment.note(f"exact {result}", games, exact[:, result], cells, (3,))
            moment.note(f"paired {result}", games, (first - second)[:, result], cells, (3,))

    ledger = lab_for(Rules.load("four-card", opening="flip")).watch(observe, [Phase.PLACE], 1500)
    for result in (MARGIN, WIN):
        for sign in (0, 2):
            exact, paired = (ledger[f"{kind} {result}"][sign] for kind in ("exact", "paired"))
            error = paired.minus(exact)
            assert abs(error.mean) < 3 * error.se < abs(exact.mean) / 2


def test_a_duel_is_a_comparison():
    duel = lab_for("six-card-knock", "expert", players=3).duel(unchanged, 6000, opponent="greedy")
    direct = compare("expert", "greedy", rules="six-card-knock", players=3, holes=6000, seed=1)
    assert (duel["margin"].mean, duel["win"].mean) == pytest.approx((direct.margin, direct.win), abs=1e-4)
    assert duel["margin"].estimate().se == pytest.approx(direct.margin_se, rel=0.2)


def test_a_contest_is_many_duels():
    lab = lab_for("six-card-knock", "expert", players=3)
    margins = lab.contest([load_agent("greedy"), load_agent("expert")], [load_agent("expert")], range(1000))["margin"]
    duel = lab.duel(lambda _: load_agent("greedy"), 3000)["margin"].estimate()
    assert (margins[0].mean, margins[0].estimate().se, margins[1].mean) == pytest.approx((duel.mean, duel.se, 0))


@pytest.mark.parametrize("phases", [[Phase.DRAW], [Phase.PLACE], [Phase.OPEN, Phase.KNOCK]])
def test_stopping_for_python_in_some_phases_changes_no_move(phases):
    ledger = lab_for("six-card-knock", "expert").duel(overruled(lambda position: position.usual, *phases), 4000)
    assert not ledger["margin"].sums.any()


@pytest.mark.parametrize("preset", ["six-card-knock", "four-card-blind"])
def test_closing_on_an_estimate_is_knock_at(preset):
    lab = lab_for(preset, "greedy:patience=500,knock_at=-99")
    by_habit = lab.duel(closes_when(lab.config.rules, lambda chance: chance.own <= 12), 2000)
    compiled = lab.duel(lambda agent: load_agent(agent, knock_at=12), 2000)
    assert np.array_equal(by_habit["margin"].sums, compiled["margin"].sums)


def test_values_from_one_batch_do_not_count_as_independent():
    values, batches = np.random.default_rng(1).normal(size=200), np.arange(200)
    once, repeated = (Batched.of(values.repeat(times), batches.repeat(times), 200).estimate() for times in (1, 9))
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
    ("mean", "se", "trials", "verdict"),
    [
        (0.3, 0.1, 1, "holds"),
        (0.3, 0.1, 50, "unsure"),
        (-0.3, 0.01, 50, "wrong"),
        (0.02, 0.005, 50, "makes no difference"),
        (0.05, 0.001, 50, "unsure"),
    ],
)
def test_a_trials_verdict(mean, se, trials, verdict):
    assert judge(Result(Estimate(mean, se, 200), 10_000), trials) == verdict


def test_a_claims_verdict():
    mixed = [("S", "early", "holds"), ("S", "late", "wrong")]
    assert (combine(mixed), in_plain_words(mixed)) == ("holds in part", "True early. Not true late.")
    by_game = [("S", "", "makes no difference"), ("K", "", "holds")]
    assert in_plain_words(by_game) == "True in K. It makes no difference in S."
    assert in_plain_words([("S", "early", "holds"), ("S", "late", "holds")]) == "True."
    assert combine([("S", "early", "holds"), ("S", "late", "unsure")]) == "unsure"
    assert combine([("S", "early", "makes no difference"), ("S", "late", "wrong")]) == "wrong"
    assert combine([]) == "does not apply"
