import numpy as np
import pandas as pd
import pytest

from golfsim import Phase, Rules, load_agent, load_records, simulate
from golfsim.engine.games import next_starters
from golfsim.engine.state import NONE
from golfsim.rules.limits import MAX_GAME_HOLES


def rows_of(rules, players=3, games=300):
    result = simulate(rules=rules, players=players, games=games, seed=1, out="run", parquet=True)
    return result, pd.read_parquet("run/holes.parquet")


@pytest.mark.parametrize("length", [1, 9, 18])
def test_a_game_has_its_holes_and_the_start_rotates(folder, length):
    result, rows = rows_of(Rules.load(game_holes=length))
    assert (result.games, result.holes) == (300, 300 * length)
    assert (rows["started"] == (rows["seat"] == rows["hole"] % 3)).all()


def test_game_statistics_follow_from_the_rows(folder):
    result, rows = rows_of("skyjo")
    totals = rows.pivot_table("strokes", "game", "seat", aggfunc="sum")
    lowest = totals.eq(totals.min(axis=1), axis=0)
    wins = lowest.div(lowest.sum(axis=1), axis=0)
    for name, sample in (("total", totals), ("game_win", wins)):
        assert np.allclose(result.summary[name], sample.mean())
        assert np.allclose(result.summary[f"{name}_se"], sample.sem())
    # A game's holes are not independent, so the game is the sample for strokes a hole too.
    holes = rows.groupby("game")["hole"].max() + 1
    residuals = totals - np.outer(holes, totals.sum() / holes.sum())
    assert np.allclose(result.summary["strokes_se"], residuals.sem() / holes.mean())


def test_a_game_ends_in_the_hole_that_reaches_the_target(folder):
    _, rows = rows_of("skyjo")
    highest = rows.groupby(["game", "seat"])["strokes"].cumsum().groupby([rows["game"], rows["hole"]]).max()
    last = highest.groupby("game").tail(1)
    assert (last >= 100).all()
    assert (highest.drop(last.index) < 100).all()


def test_the_closer_starts_or_else_the_next_seat(folder):
    _, rows = rows_of(Rules.load(starter="closer", turn_cap=6))
    holes = rows[rows["started"]].set_index(["game", "hole"])[["seat"]]
    holes["closer"] = rows[rows["closed"]].set_index(["game", "hole"])["seat"]
    expected = holes["closer"].fillna((holes["seat"] + 1) % 3).groupby("game").shift().dropna()
    assert 0 < holes["closer"].isna().mean() < 1
    assert (holes["seat"][expected.index] == expected).all()
    assert set(holes["seat"].xs(0, level="hole")) == {0, 1, 2}


@pytest.mark.parametrize(("starter", "first"), [("winner", pd.DataFrame.idxmin), ("loser", pd.DataFrame.idxmax)])
def test_the_last_holes_scores_choose_the_starter(folder, starter, first):
    rules = Rules.load(starter=starter)
    _, rows = rows_of(rules)
    strokes = rows.pivot_table("strokes", ["game", "hole"], "seat")
    expected = first(strokes, axis=1).groupby("game").shift(fill_value=0)
    assert rows[rows["started"]].sort_values(["game", "hole"])["seat"].tolist() == expected.tolist()
    simulate(rules=rules, players=3, games=20, seed=1, record="r.jsonl")
    assert len(load_records("r.jsonl").holes) == 20 * 9 * 3


@pytest.mark.parametrize("starter", ["rotate", "closer", "winner", "loser"])
def test_results_alone_give_the_starter_that_the_engine_chose(folder, starter):
    rules = Rules.load(starter=starter, turn_cap=6)
    _, rows = rows_of(rules)
    strokes, started, closed = (
        rows.sort_values(["game", "hole", "seat"])[name].to_numpy().reshape(300, 9, 3)
        for name in ("strokes", "started", "closed")
    )
    starters = started.argmax(axis=2)
    closers = np.where(closed.any(axis=2), closed.argmax(axis=2), NONE)
    assert (next_starters(rules, strokes, starters, closers)[:, :-1] == starters[:, 1:]).all()


@pytest.mark.parametrize("target", [0, 40])
def test_agents_see_the_running_totals(folder, target):
    greedy, seen = load_agent("greedy"), {}

    def watcher(view):
        if view.phase == Phase.OPEN:
            seen.update(
                zip(view.hole_id.tolist(), np.column_stack([view.holes_left, view.totals]).tolist(), strict=True)
            )
        return greedy.act(view)

    simulate(["greedy", watcher], rules=Rules.load(game_holes=4, target=target), games=20, seed=1, record="r.jsonl")
    holes = load_records("r.jsonl").holes.pivot_table("total_before", ["game", "hole"], "seat").reset_index()
    expected = [[-1 if target else 3 - hole, mine, theirs] for _, hole, theirs, mine in holes.to_numpy().tolist()]
    assert sorted(seen.values()) == sorted(expected)


def test_a_game_that_cannot_reach_its_target_is_cut_off_and_reported():
    rules = Rules.load(deck={"K": 20, "2": 20}, target=10, turn_cap=2)
    result = simulate(rules=rules, games=3, seed=1).to_dict()
    assert (result["games_cut_off"], result["holes"]) == (3, 3 * MAX_GAME_HOLES)
