"""`solve`: grades, the report and the command."""

import json
import math
import shlex
import sys

import pandas as pd
import pytest

from golfsim import GolfError, Rules, advise, compare, load_agent, solve
from golfsim.cli.app import main
from tests.solver.games import OPTIONS, SMALL, STALLED
from tests.support import figures

KINDS = ["opening", "draw", "placing", "closing"]


@pytest.fixture
def run(folder, monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["golfsim", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == 0, printed.err
        return json.loads(printed.out) if "--json" in words else printed.out

    return run


@pytest.mark.parametrize(
    ("agent", "rules"),
    [
        ("expert", SMALL),
        ("greedy", Rules.load(SMALL, knock="never", flip_on_discard="optional")),
        ("random", Rules.load(SMALL, knock="instead-of-turn", turn_cap=3)),
    ],
)
def test_a_graded_loss_equals_the_deficit_in_compare(agent, rules):
    (graded,) = solve(agent, rules=rules, holes=20_000, seed=1).to_dict()["agents"]
    played = compare("optimal", agent, rules=rules, holes=400_000, seed=2)
    error = math.hypot(graded["loss_se"], played.margin_se)
    assert graded["loss"] == pytest.approx(played.margin, abs=4 * error)
    assert graded["loss"] > 15 * error
    assert sum(graded[kind] for kind in KINDS) == pytest.approx(graded["loss"])


def test_a_loss_falls_under_the_kind_of_decision_that_made_it():
    optimal = load_agent("optimal")

    def always_draws(view):
        return optimal.act(view) * (view.phase.name != "DRAW")

    rules = Rules.load(SMALL, opening_cards=0, turn_cap=2)
    rows = solve(["optimal", "optimal:knock_at=30", always_draws], rules=rules, holes=500, seed=1).agents
    assert (rows[KINDS] > 0).values.tolist() == [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0]]


def test_grades_do_not_depend_on_the_threads():
    one, three = (figures(solve("greedy", rules=SMALL, holes=40_000, seed=1, threads=threads)) for threads in (1, 3))
    assert one == three


def test_it_says_where_perfect_players_would_stall():
    stalled, brisk = solve(rules=STALLED, seed=1), solve(rules=SMALL, seed=1)
    assert "Perfect players would stall" in stalled.method[-1]
    assert [result.to_dict()["stalls"] for result in (stalled, brisk)] == [True, False]
    assert brisk.to_dict()["largest_change"] <= 2e-4


def test_the_command_and_its_worst_positions(run):
    result = run("solve", "greedy", *OPTIONS, "--holes", "400", "--seed", "1", "--json")
    assert result["value"] == solve(rules=SMALL).value
    (greedy,) = result["agents"]
    assert (greedy["agent"], greedy["holes"], len(greedy["worst"])) == ("greedy", 400, 5)
    for mistake in greedy["worst"]:
        advice = run(*shlex.split(mistake["command"])[1:], "--json")
        gaps = {move["move"]: move["gap"] for move in advice["moves"]}
        assert advice["exact"]
        assert [gaps[mistake["played"]], gaps[mistake["better"]]] == pytest.approx([mistake["loss"], 0], abs=1e-3)
    assert "The worst positions of greedy" in run("solve", "greedy", *OPTIONS, "--holes", "40")


def test_the_report_agrees_with_advice(run, folder):
    assert "As a rule, knock on" in run("solve", "greedy", *OPTIONS, "--holes", "40", "--out", "run")
    manifest = json.loads((folder / "run" / "manifest.json").read_text())
    assert {"report.html", "map.png", "thresholds.csv", "agents.csv", "worst.csv"} <= set(manifest["files"])
    grids = pd.read_csv("run/grids.csv").set_index("grid")
    assert grids.loc["? K / K K", "always_from"] <= 14
    assert advise("? K / K K", "9 5 / 5 ?", top="A", knock=True, rules=SMALL).best == "knock"
    assert math.isnan(grids.loc["? 5 / 9 9", "close_from"])
    assert advise("? 5 / 9 9", "9 5 / 5 ?", top="A", knock=True, rules=SMALL).best == "pass"
    with pytest.raises(GolfError, match="overwrite=True"):
        solve(rules=SMALL, out="run")


def test_where_nobody_knocks_the_report_is_on_going_out():
    report = solve(rules=Rules.load(SMALL, knock="never", last_lap=False, penalty="none")).report
    assert "go out with the card that you drew" in report.answer
    shares = report.tables["map"].set_index(["own", "theirs"])["share_closing"]
    assert (shares[0].iloc[-1], shares[shares.index[-1][0]].iloc[0]) == (1, 0)
