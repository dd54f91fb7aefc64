"""`benchmark`: a suite that never changes."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest

from golfsim import GolfError, Rules, benchmark, compare, solve
from golfsim.agents.learned.coverage import beyond_cover
from golfsim.benchmarking.suites import SUITES
from golfsim.rules.wording import differences
from tests.support import SAMPLES

KNOCKING = {"only": "six-card-knock,Six-Card-Knock-4", "holes": 200}


def test_suite_v1_never_changes():
    """Its fixtures, and the first holes of each. The solved game's value is checked here too, to solve it once."""
    assert solve().value == pytest.approx(1.770, abs=0.002)
    pinned = json.loads(Path(__file__).with_name("suite-v1.json").read_text())
    played = benchmark("expert:epsilon=0.05", holes=400).matches["margin"]
    found = [vars(fixture) | {"margin": margin} for fixture, margin in zip(SUITES["v1"], played, strict=True)]
    assert found == [row | {"scored_by": "margin"} for row in pinned]


def test_suite_v2_never_changes():
    """It fails if `learned-v2` moves otherwise, as it would if `learned` were given new weights that it shares."""
    pinned = json.loads(Path(__file__).with_name("suite-v2.json").read_text())
    assert [fixture.holes for fixture in SUITES["v2"]] == pinned["holes"]
    played = benchmark("expert:epsilon=0.05", suite="v2", holes=360).matches
    assert played[list(pinned["matches"][0])].to_dict("records") == pinned["matches"]


def test_suite_v2_scores_by_exact_loss_and_by_games_won():
    result = benchmark("expert", suite="v2", only="four-card-open six-card-game six-card", holes=900)
    solved, single, whole = result.to_dict()["matches"]
    graded = solve("expert", holes=900, seed=solved["seed"]).agents
    games = compare("expert", "learned-v2", games=100, seed=whole["seed"])
    assert (solved["loss"], whole["win"], whole["games"]) == (graded["loss"][0], games.win, 100)
    assert result.games["score"].tolist() == pytest.approx([-solved["loss"], single["margin"], 10 * (games.win - 0.5)])
    assert result.games["score_se"].tolist() == pytest.approx(
        [solved["loss_se"], single["margin_se"], 10 * games.win_se]
    )
    assert result.score == pytest.approx(result.games["score"].mean())


def test_no_network_was_trained_at_the_house_rules_of_suite_v2():
    table = Rules.load(SUITES["v2"][-1].rules)
    assert len(differences(table, Rules.load("six-card-knock"))) > 4  # a family's tables have at most four changes
    assert beyond_cover(table)  # and the widest range lacks one of its rules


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
        ({"suite": "v3"}, "Choose from: v1, v2"),
        ({"only": ["skyjo"]}, "Unknown game of suite v1: 'skyjo'"),
        ({"only": []}, "names no game"),
        ({"holes": 40_001}, "from 20 to 40,000"),
        ({"only": "six-card", "agent": lambda view: [0]}, "In six-card: (.|\n)*only="),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(GolfError, match=cause):
        benchmark(**{"agent": "greedy"} | options)
