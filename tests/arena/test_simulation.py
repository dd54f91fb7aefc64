import json
import signal

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from golfsim import GolfError, Interrupted, Rules, load_agent, load_records, simulate
from tests.support import SAMPLES, figures


@pytest.mark.parametrize("size", [{"holes": 150_001}, {"games": 9_001}])
def test_results_are_the_same_on_any_number_of_threads(size):
    runs = [
        simulate(["expert", "random", "greedy:forget=0.2"], rules="four-card", seed=5, threads=n, **size)
        for n in (1, 2, 5)
    ]
    assert figures(runs[0]) == figures(runs[1]) == figures(runs[2])
    assert runs[0].distribution.equals(runs[2].distribution)


def test_a_drawn_seed_repeats_the_run():
    first = simulate(holes=1000)
    assert figures(first) == figures(simulate(holes=1000, seed=first.seed))
    assert first.seed != simulate(holes=1).seed


def test_statistics_follow_from_the_rows(folder):
    result = simulate(
        rules=Rules.load("six-card-knock", turn_cap=8), players=3, holes=100_000, seed=1, out="run", parquet=True
    )
    rows = pd.read_parquet("run/holes.parquet")
    assert rows["deal"].tolist() == np.repeat(np.arange(100_000), 3).tolist()
    holes = rows.groupby("deal")
    rows["margin"] = (holes["strokes"].transform("sum") - rows["strokes"]) / 2 - rows["strokes"]
    rows["closes"] = rows["closed"]
    lowest = rows["strokes"] == holes["strokes"].transform("min")
    assert np.allclose(rows["win"], lowest / lowest.groupby(rows["deal"]).transform("sum"))
    for name in ("strokes", "win", "margin", "closes", "penalised"):
        assert np.allclose(result.summary[name], rows.groupby("seat")[name].mean())
        assert np.allclose(result.summary[f"{name}_se"], rows.groupby("seat")[name].sem())
    assert result.turns == pytest.approx(holes["turns"].sum().mean())
    assert 0 < result.capped == rows["capped"].sum() / 3
    assert result.distribution["holes"].tolist() == rows.groupby(["seat", "strokes"]).size().tolist()


def test_fees_paid_on_a_last_lap_beyond_the_cap_are_counted(folder):
    rules = Rules.load("six-card-knock", peek_cost=50, turn_cap=1)
    result = simulate("random", rules=rules, holes=3000, seed=1, out="run", parquet=True)
    rows = pd.read_parquet("run/holes.parquet")
    assert rows["strokes"].max() > 140
    assert np.allclose(result.summary["strokes"], rows.groupby("seat")["strokes"].mean())


def test_a_share_that_was_never_seen_still_has_an_interval():
    loser = simulate(["expert", "random"], games=20, seed=1).summary.iloc[1]
    assert (loser["game_win"], loser["game_win_low"]) == (0, 0)
    assert loser["game_win_high"] == pytest.approx(0.161, abs=0.001)


def test_a_results_folder_has_the_stored_form(folder):
    simulate(holes=20, seed=1, out="run", parquet=True)
    stored = SAMPLES / "run-format-1"
    manifest, old = (json.loads((run / "manifest.json").read_text()) for run in (folder / "run", stored))
    assert old.keys() <= manifest.keys()
    assert [manifest[key] for key in ("format", "rules", "agents", "seed")] == [
        1,
        Rules.load(old["rules"]).model_dump(),
        ["greedy"] * 2,
        1,
    ]
    assert sorted(path.name for path in (folder / "run").iterdir()) == sorted([*manifest["files"], "manifest.json"])
    for name, read in (
        ("summary.csv", pd.read_csv),
        ("distribution.csv", pd.read_csv),
        ("holes.parquet", pd.read_parquet),
    ):
        then, now = read(stored / name), read(folder / "run" / name)
        assert set(then.columns) <= set(now.columns)
        figures = [column for column in then.columns if not column.endswith(("_low", "_high"))]  # intervals may improve
        pd.testing.assert_frame_equal(now[figures], then[figures])
    assert json.loads(pq.read_schema("run/holes.parquet").metadata[b"golfsim"])["format"] == 1
    assert (folder / "run" / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_results_are_not_overwritten_unasked(folder):
    simulate(holes=10, seed=1, out="run", parquet=True, record="r.jsonl")
    (folder / "run" / "notes.txt").write_text("mine")
    for place in ({"out": "run"}, {"record": "r.jsonl"}):
        with pytest.raises(GolfError, match="overwrite=True"):
            simulate(holes=10, **place)
    simulate(holes=10, seed=2, out="run", overwrite=True)
    assert json.loads((folder / "run" / "manifest.json").read_text())["seed"] == 2
    assert not (folder / "run" / "holes.parquet").exists()
    assert (folder / "run" / "notes.txt").exists()


def test_a_failed_run_leaves_earlier_files_whole(folder):
    simulate(holes=10, seed=1, out="run", parquet=True, record="r.jsonl")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    with pytest.raises(GolfError):
        simulate(lambda view: None, holes=10, out="run", parquet=True, record="r.jsonl", overwrite=True)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_names_stay_text(folder):
    agent = load_agent("greedy")
    agent.name = "=1+$x^{$"
    simulate(agent, holes=10, out="run")
    assert pd.read_csv("run/summary.csv")["agent"][0] == "'=1+$x^{$"


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_what_was_played(folder, threads):
    def press(done, total):
        if done > 500:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(Interrupted) as stop:
        simulate(holes=10**9, seed=1, threads=threads, record="r.jsonl", out="run", parquet=True, progress=press)
    played = stop.value.result
    assert figures(played) == figures(simulate(holes=played.holes, seed=1)) | {"interrupted": True}
    assert len(load_records("r.jsonl").holes) == len(pd.read_parquet("run/holes.parquet")) == 2 * played.holes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"holes": 0}, "holes must be a whole number from 1"),
        ({"holes": 2.5}, "whole number"),
        ({"holes": 10**13}, "1,000,000,000,000"),
        ({"holes": 5, "games": 5}, "not both"),
        ({"players": 1}, "from 2 to 8"),
        ({"agents": ["greedy"] * 9}, "from 2 to 8"),
        ({"agents": ["greedy"] * 2, "players": 3}, "2 agents cannot fill 3 seats"),
        ({"agents": 7}, "7 is no agent"),
        ({"rules": Rules.load("nine-card", decks=1), "players": 6}, "Too few cards.*Raise decks"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"parquet": True}, "out="),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(GolfError, match=cause):
        simulate(**options)
