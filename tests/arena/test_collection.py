"""`collect`: an offline data set."""

import runpy
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from golfsim import Games, GolfError, Rules, collect, compare, simulate
from golfsim.arena import collection
from golfsim.envs import encode
from golfsim.runs import table_file
from tests.support import ROOT


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["expert", "greedy:epsilon=0.2"], "six-card"),
        (["learned", "expert:forget=0.5", str(ROOT / "agents" / "improved_heuristic.py")], "six-card-knock"),
        (["random"] * 8, Rules.load("skyjo", turn_cap=3)),
    ],
)
def test_returns_are_the_margins_of_simulate(folder, agents, rules):
    options = {"rules": rules, "holes": 300, "seed": 1}
    result, run = collect(agents, out="steps.parquet", **options), simulate(agents, out="run", parquet=True, **options)
    rows, holes = pd.read_parquet("steps.parquet"), pd.read_parquet("run/holes.parquet")
    strokes = holes.pivot(index="deal", columns="seat", values="strokes").to_numpy()
    margins = (strokes.sum(axis=1, keepdims=True) - strokes) / (len(agents) - 1) - strokes
    assert rows["return"].to_numpy() == pytest.approx(margins[rows["deal"], rows["seat"]])
    assert (result.holes, result.steps, result.capped) == (300, len(rows), run.capped)
    assert rows["step"].tolist() == rows.groupby("deal").cumcount().tolist()
    assert rows["deal"].is_monotonic_increasing


@pytest.mark.parametrize("observation", ["flat", "compact"])
def test_the_rows_replay_their_hole(folder, observation):
    collect(
        ["learned:epsilon=0.1", "expert"], rules="four-card", holes=4, seed=1, observation=observation, out="s.parquet"
    )
    games = Games(1, "four-card", seed=1, deals=3)
    for row in pd.read_parquet("s.parquet").query("deal == 3").itertuples():
        assert row.seat == games.mover[0]
        assert row.observation.tolist() == encode(games.views()[0][1], observation)[0].tolist()
        assert row.action_mask.tolist() == games.legal[0].tolist()
        expected = games.values("learned")[0] if row.seat == 0 else np.full(9, np.nan)
        assert row.action_values == pytest.approx(expected, nan_ok=True)
        games.step([row.action])
    assert games.over.all()


def test_a_searching_agents_values_are_its_own(folder):
    collect("learned:ply=2", rules="four-card", holes=6, seed=1, out="s.parquet")
    rows = pd.read_parquet("s.parquet")
    assert rows["action_values"].map(np.nanargmax).tolist() == rows["action"].tolist()


def test_threads_change_no_row_and_no_hole_is_split(folder, monkeypatch):
    monkeypatch.setattr(collection, "_MOST_HOLES_AT_ONCE", 100)
    monkeypatch.setattr(table_file, "_ROW_GROUP_BYTES", 500_000)
    for threads in (1, 3):
        collect("expert", holes=1000, seed=1, threads=threads, observation="compact", out=f"{threads}.parquet")
    assert pq.read_table("1.parquet").equals(pq.read_table("3.parquet"))
    file = pq.ParquetFile("3.parquet")
    assert "action_values" not in file.schema_arrow.names
    assert file.num_row_groups > 2
    assert {file.read_row_group(group)["step"][0].as_py() for group in range(file.num_row_groups)} == {0}


def test_nothing_is_lost_or_left_half_written(folder):
    Path("mine.parquet").write_text("mine")
    with pytest.raises(GolfError, match="already exists"):
        collect("greedy", holes=10, out="mine.parquet")
    with pytest.raises(KeyboardInterrupt):
        collect("greedy", out="mine.parquet", overwrite=True, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(GolfError, match="no weights for six-card with jokers"):
        collect("learned-v1", rules=Rules.load(jokers=2), out="other.parquet")
    with pytest.raises(GolfError, match="Choose from: flat, compact"):
        collect("greedy", out="other.parquet", observation="dict")
    with pytest.raises(GolfError, match=r"name with \.parquet or \.pq, not '\.csv'"):
        collect("greedy", out="other.csv")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("mine.parquet", "mine")]


@pytest.mark.slow
def test_the_example_clones_learned(folder):
    collect("learned", rules="four-card", holes=3000, seed=1, out="steps.parquet")
    agent = runpy.run_path(str(ROOT / "experiments" / "clone.py"))["clone"]("steps.parquet", epochs=4)
    assert compare(agent, "greedy", rules="four-card", holes=4000, seed=2).to_dict()["margin_low"] > 0
