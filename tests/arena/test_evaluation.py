import json

import numpy as np
import pandas as pd
import pytest

from golfsim import GolfError, Rules, compare, simulate, sweep, tournament
from golfsim.arena.variation import parse_range


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("size", [{"holes": 1000}, {"games": 100}])
@pytest.mark.parametrize("names", [("greedy", "greedy:take_at=3"), ("random", "random"), ("expert:forget=0.2",) * 2])
def test_an_agent_has_no_margin_over_itself(names, size, players):
    result = compare(*names, rules="six-card-knock", players=players, seed=1, **size)
    assert (result.margin, result.margin_se, result.win) == (0, 0, 1 / players)
    assert result.verdict.startswith("No difference:")
    figures = result.to_dict()
    assert (figures["margin_low"], figures["margin_high"], figures["win_high"]) == (0, 0, 1 / players)


def test_a_rare_difference_that_was_never_met_is_allowed_for():
    result = compare("greedy:epsilon=0.00002", "greedy", holes=4000, seed=0)
    figures = result.to_dict()
    assert result.margin == result.margin_se == 0
    assert figures["margin_low"] < -0.0007 < figures["margin_high"]  # which 60 million holes give
    assert figures["win_low"] < 0.5 < figures["win_high"]
    assert "could have been missed" in result.verdict


def test_precision_does_not_stop_on_a_pilot_that_met_no_difference():
    rare = "greedy:epsilon=0.00002"
    assert compare(rare, "greedy", precision=0.002, seed=0).margin_se > 0
    assert compare("greedy:take_at=3", "greedy", precision=0.002, seed=0).holes == 4000


def test_a_sweep_with_one_agent_gives_the_first_seats_margin():
    rows = sweep("jokers", [0, 2], "expert", holes=2000, seed=1).summary
    seats = simulate("expert", rules={"jokers": 2}, holes=1000, seed=1).summary
    assert (rows["first_seat"][1], rows["first_seat_se"][1]) == (seats["margin"][0], seats["margin_se"][0])
    assert not rows[["margin_low", "margin_high", "penalised_high"]].any(axis=None)


@pytest.mark.parametrize(
    "options", [{"overwrite": "no"}, {"parquet": "false", "out": "run"}, {"out": ""}, {"record": 5}]
)
def test_an_argument_is_not_taken_for_something_else(folder, options):
    with pytest.raises(GolfError, match=f"{next(iter(options))} must be"):
        simulate(holes=1, **options)


def test_a_parameter_with_no_effect_gets_a_warning():
    with pytest.warns(UserWarning, match="knock_at has no effect"):
        compare("greedy:knock_at=6", "greedy", holes=2)


def test_the_deal_with_its_rotations_is_the_sample(folder):
    margins = []
    for seat in range(3):
        agents = ["expert" if other == seat else "greedy" for other in range(3)]
        simulate(agents, holes=500, seed=1, out=f"{seat}", parquet=True)
        strokes = pd.read_parquet(f"{seat}/holes.parquet").pivot(index="deal", columns="seat", values="strokes")
        margins.append(strokes.drop(columns=seat).mean(axis=1) - strokes[seat])
    result, by_deal = compare("expert", "greedy", players=3, holes=1499, seed=1), sum(margins) / 3
    assert (result.holes, result.margin, result.margin_se) == pytest.approx((1500, by_deal.mean(), by_deal.sem()))


@pytest.mark.parametrize("size", [{"holes": 60}, {"holes": 1000}, {"games": 60}])
def test_intervals_cover_the_truth_95_times_in_100(size):
    options = {"rules": Rules.load("four-card", target=40), "threads": 1}
    truth = compare("expert", "greedy", seed=10**6, **options, **dict.fromkeys(size, 1000000)).to_dict()
    runs = pd.DataFrame(compare("expert", "greedy", seed=seed, **options, **size).to_dict() for seed in range(600))
    for name in ("margin", "win", "strokes"):
        covered = (runs[f"{name}_low"] <= truth[name]) & (truth[name] <= runs[f"{name}_high"])
        assert 0.92 <= covered.mean() < 0.99, name


def test_precision_plays_just_enough_and_repeats():
    first, second = (
        compare("expert", "greedy", precision=0.05, seed=1, threads=threads).to_dict() for threads in (1, 2)
    )
    assert first == second
    assert first["precision_reached"]
    assert 0.045 < first["margin_high"] - first["margin"] <= 0.05
    limited = compare("expert", "greedy", precision=0.001, holes=5000, seed=1).to_dict()
    assert (limited["holes"], limited["precision_reached"]) == (5000, False)


def test_verdicts():
    assert compare("random", "greedy", holes=1000, seed=1).verdict.startswith("random is worse than greedy by")
    assert compare("greedy:take_at=3.4", "greedy", holes=200, seed=1).verdict.startswith(("Too close", "No difference"))
    assert compare("expert", "greedy", holes=2, seed=1).verdict.startswith("Too few")


@pytest.mark.parametrize("players", [2, 3, 4, 7])
def test_a_tournament_ranks_the_agents(players):
    result = tournament(["greedy", "random", "expert"], players=players, holes=4000, seed=1)
    assert result.agents["agent"].tolist() == ["expert", "greedy", "random"]
    assert (result.pairs["margin_low"] > 0).all()
    assert result.agents["takes"][2] == pytest.approx(0.5, abs=0.02)
    assert (result.agents["seconds_per_move"] > 0).all()


def test_a_tournament_of_two_is_a_comparison(folder):
    result = tournament(["greedy", "expert"], rules="six-card-knock", holes=3000, seed=1, out="run")
    direct = compare("expert", "greedy", rules="six-card-knock", holes=3000, seed=1)
    for row in (result.agents.iloc[0], result.pairs.iloc[0]):
        assert (row["margin"], row["margin_se"], row["win"]) == pytest.approx(
            (direct.margin, direct.margin_se, direct.win)
        )
    files = json.loads((folder / "run" / "manifest.json").read_text())["files"]
    assert files == ["agents.csv", "pairs.csv", "ranking.png", "pairs.png"]


@pytest.mark.slow
def test_a_tournaments_errors_match_its_scatter():
    runs = [
        tournament(["greedy", "expert", "random"], players=4, holes=240, seed=seed, threads=1) for seed in range(60)
    ]
    for rows in (pd.DataFrame(run.agents.iloc[0] for run in runs), pd.DataFrame(run.pairs.iloc[0] for run in runs)):
        assert rows["margin"].std() / rows["margin_se"].mean() == pytest.approx(1, abs=0.25)


def test_an_agent_entered_twice_gets_two_names():
    assert tournament(["greedy", "greedy"], holes=10, seed=1).agents["agent"].tolist() == ["greedy", "greedy #2"]


def test_a_sweep_is_comparisons_on_common_deals(folder):
    result = sweep("knock_at", np.arange(6, 15, 4), rules="six-card-knock", holes=2000, seed=1, out="run")
    expected = [
        compare(f"greedy:knock_at={n}", "greedy", rules="six-card-knock", holes=2000, seed=1).margin
        for n in (6, 10, 14)
    ]
    assert result.summary["margin"].tolist() == expected
    assert pd.read_csv("run/sweep.csv")["value"].tolist() == [6, 10, 14]


@pytest.mark.parametrize(("key", "values"), [("penalty", ["none", 10, 30]), ("values.9", [-5, 9]), ("players", [2, 4])])
def test_a_sweep_of_the_rules(key, values):
    result = sweep(key, values, holes=4000, seed=1)
    assert result.summary["strokes"].is_monotonic_increasing
    assert result.plot().axes[0].get_ylabel() == "Strokes a hole"


def test_ranges_as_people_type_them():
    assert parse_range("a=0..6:3") == ("a", [0, 3, 6])
    assert parse_range("a = -1 .. 1") == ("a", [-1, 0, 1])
    assert parse_range("a=0..0.3:0.1") == ("a", [0, 0.1, 0.2, 0.3])
    assert parse_range("penalty=none, 10,Double") == ("penalty", ["none", 10, "Double"])
    assert parse_range("matches=[column],[column,row]") == ("matches", [["column"], ["column", "row"]])
    for text in ("a", "a=", "a=5..1", "a=1..2:0", "a=0..99999", "a=0:20:2"):
        with pytest.raises(GolfError):
            parse_range(text)
