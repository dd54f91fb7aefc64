import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from golfsim import GolfError, compare, load_agent, review, simulate, study, sweep, tournament
from golfsim.runs import checkpoint
from golfsim.runs.spool import Spool
from tests.support import SAMPLES, figures


def stopping_at(share):
    def press(done, total):
        if done >= share * total:
            signal.raise_signal(signal.SIGINT)

    return press


RUNS = {
    "holes": lambda **options: simulate("expert", holes=300_000, **options),
    "games": lambda **options: simulate(rules="skyjo", games=5000, **options),
    "precision": lambda **options: compare("expert", "greedy", precision=0.05, **options),
    "tournament": lambda **options: tournament(["random", "greedy", "expert"], holes=20_000, **options),
    "sweep": lambda **options: sweep("epsilon", [0, 0.1, 0.2], holes=20_000, **options),
    "study": lambda **options: study("table", agent="greedy", holes=2000, **options),
}


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_a_run_that_is_stopped_twice_ends_as_an_unbroken_one(folder, run):
    for share in (0.2, 0.5):
        with pytest.raises(KeyboardInterrupt):
            run(seed=1, out="run", progress=stopping_at(share))
    assert figures(run(out="run", threads=1)) == figures(run(seed=1))
    assert not list((folder / "run").glob(".*"))


def test_work_that_was_saved_is_not_done_again(folder):
    with pytest.raises(KeyboardInterrupt):
        RUNS["holes"](seed=1, out="run", progress=stopping_at(0.5))
    reports = []
    RUNS["holes"](seed=1, out="run", progress=lambda done, _: reports.append(done))
    assert reports[0] >= 150_000


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_killed_run_carries_on_and_no_other_shares_its_folder(folder):
    options = {"holes": 30_000, "seed": 1, "threads": 1, "parquet": True, "record": "r.jsonl", "out": "run"}
    script = f"import golfsim, time; golfsim.simulate(**{options}, progress=lambda *_: time.sleep(0.4))"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None and not list(folder.glob("run/.checkpoint/stages-*")):
            time.sleep(0.05)
        try:
            with pytest.raises(GolfError, match="Another run is writing"):
                simulate(**options, overwrite=True)
        finally:
            process.kill()
    with open("r.jsonl", "a") as record:
        record.write('{"format": 1, "rul')
    unbroken = simulate(**options | {"record": "whole.jsonl", "out": "whole"})
    assert figures(simulate(**options)) == figures(unbroken)
    assert Path("r.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    pd.testing.assert_frame_equal(pd.read_parquet("run/holes.parquet"), pd.read_parquet("whole/holes.parquet"))


def test_a_run_carries_on_after_a_full_disk(folder, monkeypatch):
    add, options = Spool.add, {"holes": 3000, "seed": 1, "threads": 1}

    def add_until_full(spool, piece):
        if spool.path.exists() and spool.path.stat().st_size > 100_000:
            add(spool, piece[:77])
            raise OSError(errno.ENOSPC, "No space left on device")
        add(spool, piece)

    with monkeypatch.context() as patch:
        patch.setattr(Spool, "add", add_until_full)
        patch.setattr(checkpoint.Checkpoint, "is_due", True)
        with pytest.raises(OSError, match="No space"):
            simulate(**options, record="r.jsonl", out="run")
    assert figures(simulate(**options, record="r.jsonl", out="run")) == figures(simulate(**options, record="w.jsonl"))
    assert Path("r.jsonl").read_bytes() == Path("w.jsonl").read_bytes()


def test_another_run_is_refused_unless_it_may_overwrite(folder):
    Path("mine.py").write_text("def act(view):\n    return view.legal.argmax(axis=1)\n")
    run = {"agents": "mine.py", "holes": 500, "seed": 1, "out": "run"}
    with pytest.raises(KeyboardInterrupt):
        simulate(**run, progress=stopping_at(0.1))
    for change, key in (({"seed": 2}, "seed"), ({"holes": 600}, "holes"), ({"rules": "skyjo"}, "rules")):
        with pytest.raises(GolfError, match=f"unfinished run, which differs in its {key}.*overwrite=True"):
            simulate(**run | change)
    Path("mine.py").write_text("def act(view):\n    return view.legal.argmax(axis=1) + 0\n")
    with pytest.raises(GolfError, match="differs in its agents"):
        simulate(**run)
    assert simulate(**run | {"holes": 600}, overwrite=True).holes == 600


def stored_checkpoint():
    return Path(shutil.copytree(SAMPLES / "checkpoint-format-1", "run/.checkpoint"))


def test_a_damaged_checkpoint_is_named(folder):
    next(stored_checkpoint().glob("stages-*")).write_text(json.dumps({"0": {}}))
    with pytest.raises(GolfError, match=r"checkpoint in .* is damaged.*overwrite=True"):
        simulate(holes=100_000, out="run")


class Taker:
    def __init__(self, most):
        self.most = {"value": most}

    def act(self, view):
        return np.where(view.legal[:, 1] & (view.top <= self.most["value"]), 1, view.legal.argmax(axis=1))


@pytest.mark.parametrize(
    "make", [Taker, lambda most: load_agent(Taker(most)), lambda most: lambda v: Taker(most).act(v)]
)
def test_an_object_with_other_settings_is_another_agent(folder, make):
    run = {"rules": "skyjo", "holes": 500, "seed": 1}
    with pytest.raises(KeyboardInterrupt):
        simulate(make(3), **run, out="run", progress=stopping_at(0.1))
    with pytest.raises(GolfError, match="differs in its agents"):
        simulate(make(9), **run, out="run")
    assert figures(simulate(make(3), **run, out="run")) == figures(simulate(make(3), **run))


def test_carrying_on_never_replaces_a_file_that_was_there_first(folder):
    Path("run").mkdir()
    Path("run/by_players.csv").write_text("mine")
    options = {"agent": "greedy", "holes": 100, "seed": 1, "out": "run"}
    with pytest.raises(KeyboardInterrupt):
        study("table", **options, progress=stopping_at(0.3))
    with pytest.raises(GolfError, match=r"by_players\.csv.*overwrite=True"):
        study("table", **options)
    assert Path("run/by_players.csv").read_text() == "mine"
    with pytest.raises(GolfError, match="unfinished run"):
        review(SAMPLES / "records" / "six-card.jsonl", out="run")
