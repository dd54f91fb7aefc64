"""Opening each thing that a released golfsim has stored. Every function writes in the working folder."""

import functools
import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import golfsim
from tests.support import SAMPLES, figures

_BRIEF = {"preset": "four-card", "game_holes": 8}
# The runs that tests/samples/unfinished-format-1 has the first part of.
UNFINISHED = {
    "games": lambda **options: golfsim.simulate(["expert", "greedy"], rules="skyjo", games=2000, **options),
    "streams": lambda out, **options: golfsim.simulate(
        "streams/mine.py", rules=_BRIEF, games=50, out=out, parquet=True, record=f"{out}/r.jsonl", **options
    ),
    "compare": lambda **options: golfsim.compare("expert", "greedy", precision=0.2, **options),
    "learned": lambda **options: golfsim.compare("learned-v1", "greedy", rules="four-card", holes=1000, **options),
    "tournament": lambda **options: golfsim.tournament(["random", "greedy", "expert"], holes=4000, **options),
    "sweep": lambda **options: golfsim.sweep("jokers", [0, 1, 2], "expert", "greedy", holes=4000, **options),
}
# The studies have been redesigned since these began.
UNFINISHED_STUDIES = {
    "study": lambda **options: golfsim.study("source", rules="four-card", agent="greedy", holes=500, **options),
    "stages": lambda **options: golfsim.study("table", agent="greedy", holes=400, **options),
}
# The same for tests/samples/unfinished-0.3.0.
UNFINISHED_0_3 = {
    "house": lambda **options: golfsim.compare("expert", "casual", rules={"jokers": 5}, holes=4000, **options),
    "file": lambda **options: golfsim.simulate(["file/mine.py", "greedy:forget=0.1"], holes=4000, **options),
    "weights": lambda **options: golfsim.compare(
        "weights/mine.safetensors:ply=0", "greedy", rules="four-card", holes=2000, **options
    ),
    "suite": lambda **options: golfsim.benchmark("greedy", only="six-card", holes=4000, **_without_seed(options)),
}


def _without_seed(options):
    return {name: value for name, value in options.items() if name != "seed"}


def rule_file():
    changes = {"jokers": 2, "penalty": "double", "put_back": True, "matches": ["column", "row"]}
    house = golfsim.Rules.load("six-card-knock", values={"X": -5, "Q": 12}, **changes)
    assert golfsim.Rules.load(SAMPLES / "rules" / "format-1.toml") == house


def records():
    for path in (SAMPLES / "records").glob("*.jsonl"):
        stored = [json.loads(line) for line in path.read_text().splitlines()]
        opened = golfsim.load_records(path)
        assert opened.moves["move"].tolist() == [move for hole in stored for move in hole["moves"]]
        assert opened.holes["strokes"].tolist() == [strokes for hole in stored for strokes in hole["strokes"]]


def weights():
    result = golfsim.compare(SAMPLES / "weights-format-1.safetensors", "greedy", rules="four-card", holes=4000, seed=1)
    assert result.margin == 1.801


def weights_of_format_2():
    result = golfsim.compare(SAMPLES / "weights-format-2.safetensors", "greedy", rules="four-card", holes=4000, seed=1)
    assert result.margin == 1.8345


def weights_of_format_3():
    table = {"rules": golfsim.Rules.load("four-card-open", locked="face-up"), "holes": 4000, "seed": 1}
    agents = [f"{SAMPLES / 'weights-format-3.safetensors'}:ply={ply}" for ply in (0, 1)]
    assert [golfsim.compare(agent, "greedy", **table).margin for agent in agents] == [4.4635, 4.62475]


def card():
    family = golfsim.Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")
    result = golfsim.compare(SAMPLES / "card" / "format-1.toml", "greedy", rules=family, players=4, holes=2000, seed=1)
    assert round(result.margin, 4) == 4.4187


def data_set():
    """Its rules can be read from it, and they give the same rows again."""
    stored = pq.read_table(SAMPLES / "data-set-format-1.parquet")
    about = json.loads(stored.schema.metadata[b"golfsim"])
    golfsim.collect(["learned-v1", "greedy"], rules=about["rules"], holes=2, seed=1, out="now.parquet")
    now = pq.read_table("now.parquet")
    assert (about["format"], now.schema.equals(stored.schema)) == (1, True)
    assert now.drop_columns("action_values").equals(stored.drop_columns("action_values"))


def run_folder():
    """Its rules can be played again, and a run that replaces it knows which files were its own."""
    shutil.copytree(SAMPLES / "run-format-1", "old")
    manifest = json.loads(Path("old/manifest.json").read_text())
    stored = pd.read_csv("old/summary.csv")
    again = golfsim.simulate(rules=manifest["rules"], holes=20, seed=1, out="old", overwrite=True)
    assert again.summary["strokes"].tolist() == stored["strokes"].tolist()
    assert not Path("old/holes.parquet").exists()


def unfinished_holes():
    shutil.copytree(SAMPLES / "checkpoint-format-1", "run/.checkpoint")
    assert figures(golfsim.simulate(holes=100_000, out="run")) == figures(golfsim.simulate(holes=100_000, seed=1))


def unfinished_runs():
    for name, run in UNFINISHED.items():
        shutil.copytree(SAMPLES / "unfinished-format-1" / name, name)
        # The seed is known only to the checkpoint.
        whole = run(out="streams-whole" if name == "streams" else None, seed=7)
        assert figures(run(out=name)) == figures(whole), name
    ours, whole = (golfsim.load_records(f"{name}/r.jsonl") for name in ("streams", "streams-whole"))
    assert ours.moves.equals(whole.moves)
    pd.testing.assert_frame_equal(*(pd.read_parquet(f"{name}/holes.parquet") for name in ("streams", "streams-whole")))


def unfinished_studies():
    """They are refused with the reason, and nothing of them is lost."""
    for name, run in UNFINISHED_STUDIES.items():
        sample = SAMPLES / "unfinished-format-1" / name
        shutil.copytree(sample, name)
        with pytest.raises(golfsim.GolfError, match=r"golfsim 0\.2\.0 began .* has changed .*study"):
            run(out=name)
        assert all(
            (name / file.relative_to(sample)).read_bytes() == file.read_bytes() for file in sample.rglob("*.json")
        )


def unfinished_runs_of_0_3():
    for name, run in UNFINISHED_0_3.items():
        shutil.copytree(SAMPLES / "unfinished-0.3.0" / name, name)
        assert figures(run(out=name)) == figures(run(seed=7)), name


def unfinished_run_of_0_4():
    shutil.copytree(SAMPLES / "unfinished-0.4.0", "frozen")
    run = functools.partial(golfsim.compare, "greedy", "learned-v2", holes=4000)
    assert figures(run(out="frozen")) == figures(run(seed=7))


def unfinished_trainings():
    for number in (1, 2):
        shutil.copy(SAMPLES / f"training-format-{number}.checkpoint.safetensors", f"{number}.checkpoint.safetensors")
        done = []
        options = {"rules": "four-card", "layers": [8], "holes": 600, "threads": 1, "out": f"{number}.safetensors"}
        training = golfsim.train(**options, progress=lambda step, steps, done=done: done.append(step / steps))
        assert done[0] > 1 / 2
        assert (training.to_dict()["seed"], training.curve["done"].iloc[-1]) == (1, 1)


CHECKS = [
    rule_file,
    records,
    weights,
    weights_of_format_2,
    weights_of_format_3,
    card,
    data_set,
    run_folder,
    unfinished_holes,
    unfinished_runs,
    unfinished_studies,
    unfinished_runs_of_0_3,
    unfinished_run_of_0_4,
    unfinished_trainings,
]
