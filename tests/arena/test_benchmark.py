"""`benchmark`: a suite that never changes."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest

from golfsim import GolfError, benchmark, compare, solve
from golfsim.arena.suites import SUITES
from tests.support import SAMPLES

KNOCKING = {"only": "six-card-knock,Six-Card-Knock-4", "holes": 200}


def test_suite_v1_never_changes():
    """Its fixtures, and the first holes of each. The solved game's value is checked here too, to solve it once."""
    assert solve().value == pytest.approx(1.770, abs=0.002)
    pinned = json.loads(Path(__file__).with_name("suite-v1.json").read_text())
    played = benchmark("expert:epsilon=0.05", holes=400).matches["margin"]
    assert [vars(fixture) | {"margin": margin} for fixture, margin in zip(SUITES["v1"], played, strict=True)] == pinned


def test_each_row_is_a_comparison_and_the_score_their_mean():
    result = benchmark("expert", **KNOCKING)
    rows = result.matches
    for row in rows.itertuples():
        alone = compare("expert", row.opponent, rules=row.rules, players=row.players, holes=200, seed=row.seed)
        assert (row.margin, row.margin_se) == (alone.margin, alone.margin_se)
    assert (result.score, result.score_se) == pytest.approx(
        (rows["margin"].mean(), np.linalg.norm(rows["margin_se"]) / 6)
    )
    assert result.games["score"].tolist() == pytest.approx(rows.groupby("game")["margin"].mean().tolist())
    assert (result.left_out, result.to_dict()["complete"]) == (["four-card-open", "six-card"], False)


def test_an_agent_sits_out_the_games_that_it_refuses():
    result = benchmark("learned-v1", holes=20)
    assert result.left_out == ["four-card-open"]
    assert "over six-card, six-card-knock, six-card-knock-4 only" in result.verdict
    for agent, only in (("learned-v1", "four-card-open"), (SAMPLES / "weights-format-1.safetensors", None)):
        with pytest.raises(GolfError, match="train"):
            benchmark(agent, only=only)


def test_its_files_go_when_its_folder_is_overwritten(folder):
    benchmark("greedy", out="run", **KNOCKING)
    compare("expert", "greedy", holes=10, out="run", overwrite=True)
    assert not Path("run", "matches.csv").exists()


def test_a_stopped_benchmark_carries_on(folder):
    def stop_halfway(done, total):
        if done > total / 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        benchmark("greedy", **KNOCKING, out="run", progress=stop_halfway)
    assert benchmark("greedy", **KNOCKING, out="run").to_dict() == benchmark("greedy", **KNOCKING).to_dict()
    assert sorted(path.name for path in Path("run").iterdir()) == ["games.csv", "manifest.json", "matches.csv"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"suite": "v2"}, "Choose from: v1"),
        ({"only": ["skyjo"]}, "Unknown game of suite v1: 'skyjo'"),
        ({"only": []}, "names no game"),
        ({"holes": 40_001}, "from 20 to 40,000"),
        ({"only": "six-card", "agent": lambda view: [0]}, "In six-card: (.|\n)*only="),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(GolfError, match=cause):
        benchmark(**{"agent": "greedy"} | options)
