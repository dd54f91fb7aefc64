"""golfsim removes and replaces only what it made."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from golfsim import GolfError, collect, compare, simulate
from golfsim.files import write_text
from golfsim.runs.checkpoint import Checkpoint
from golfsim.runs.config import RunConfig
from golfsim.runs.runner import runner_for
from tests.support import ROOT

RUN = {"holes": 2000, "seed": 1, "threads": 1, "out": "own"}


def put(*names, text="mine"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def stop(function, *agents, **options):
    with pytest.raises(KeyboardInterrupt):
        function(*agents, **RUN | options, progress=lambda *_: signal.raise_signal(signal.SIGINT))


def test_a_users_files_outlast_a_run(folder):
    theirs = [".checkpoint/model.pt", ".checkpoint/stages-1.json", ".lock", ".a.partial.md", ".b.0123abcd.partial.csv"]
    put(*(f"own/{name}" for name in theirs))
    stop(compare, "greedy", "random", holes=20_000)
    ours = [".summary.0123abcd.partial.csv", ".checkpoint/.run.0123abcd.partial.json"]
    put(*(f"own/{name}" for name in ours))
    compare("greedy", "random", **RUN | {"holes": 20_000})
    compare("greedy", "random", **RUN, overwrite=True)
    left = {path.relative_to("own").as_posix() for path in Path("own").rglob("*") if path.is_file()}
    assert left == {*theirs, "summary.csv", "manifest.json"}
    assert {Path("own", name).read_text() for name in theirs} == {"mine"}


@pytest.mark.parametrize("name", ["", "/run.json", "/rows.arrows", "/golfsim.lock"])
def test_a_name_that_a_checkpoint_needs_is_refused_and_left(folder, name):
    put(f"own/.checkpoint{name}", text='{"epoch": 3}')
    with pytest.raises(GolfError, match=r"\.checkpoint.*Move"):
        compare("greedy", "random", **RUN, overwrite=True)
    assert Path(f"own/.checkpoint{name}").read_text() == '{"epoch": 3}'


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
def test_links_are_left(folder):
    put("scratch/model.pt", "own/notes.txt")
    Path("own/.checkpoint").symlink_to(folder / "scratch")
    compare("greedy", "random", **RUN)
    assert os.listdir("own/.checkpoint") == ["model.pt"]
    Path("r.jsonl").symlink_to("unmounted")
    with pytest.raises(GolfError, match="already exists"):
        simulate(holes=1, record="r.jsonl")


def test_a_manifest_that_is_not_golfsims_has_nothing_removed(folder):
    put("own/data.csv")
    put("own/manifest.json", text=json.dumps({"format": 1, "version": 2, "rules": [], "files": ["data.csv"]}))
    compare("greedy", "random", **RUN, overwrite=True)
    assert Path("own/data.csv").exists()


def test_a_file_that_came_while_the_run_was_stopped_is_not_replaced(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "reserve", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            compare("greedy", "random", **RUN)
    put("own/summary.csv")
    with pytest.raises(GolfError, match=r"summary\.csv"):
        compare("greedy", "random", **RUN)
    assert Path("own/summary.csv").read_text() == "mine"


@pytest.mark.parametrize("saved", [True, False])
def test_another_file_in_the_records_place_is_not_cut_or_replaced(folder, saved):
    stop(simulate, record="r.jsonl")
    for path in Path("own/.checkpoint").glob("stages-*") if not saved else ():
        path.unlink()
    longer = "mine" * Path("r.jsonl").stat().st_size
    put("r.jsonl", text=longer)
    with pytest.raises(GolfError, match=r"r\.jsonl"):
        simulate(**RUN, record="r.jsonl")
    assert Path("r.jsonl").read_text() == longer


@pytest.mark.skipif(sys.platform == "win32", reason="syncs folders")
def test_a_file_and_then_each_new_name_reach_the_disk(folder, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, Path("new/a").exists())))
    write_text(Path("new/a"), "text")
    assert synced == [(os.stat(name).st_ino, named) for name, named in ((".", False), ("new/a", False), ("new", True))]


@pytest.fixture
def mine(folder):
    """A finished run's folder, with a card among its results."""
    with runner_for(RunConfig.checked("six-card", 2, 1, out="own"), [], {"command": "study card"}) as runner:
        card = next((ROOT / "golfsim").rglob("six-card.2.toml")).read_text()
        runner.save({"command": "study", **runner.config.to_dict()}, {"card.toml": card, "summary.csv": "a\n"})
    return Path("own")


@pytest.mark.parametrize(("first", "edit"), [("own/card.toml", ""), ("own/card.toml", "# mine"), ("greedy", "# mine")])
def test_overwriting_leaves_an_input_and_an_edited_result(mine, first, edit):
    text = (mine / "card.toml").read_text() + edit
    put("own/card.toml", text=text)
    compare(first, "casual", **RUN, overwrite=True)
    assert (mine / "card.toml").read_text() == text


def test_overwriting_removes_an_untouched_result_and_refuses_to_replace_an_edited_one(mine):
    compare("greedy", "casual", **RUN, overwrite=True)
    assert not (mine / "card.toml").exists()
    put("own/summary.csv")
    with pytest.raises(GolfError, match=r"summary\.csv has changed since golfsim wrote it"):
        compare("greedy", "casual", **RUN, overwrite=True)
    assert (mine / "summary.csv").read_text() == "mine"


def test_a_file_alone_is_not_replaced_if_it_is_an_input_or_was_edited(folder):
    put("rules.toml", text="jokers = 2")
    with pytest.raises(GolfError, match="one of this run's inputs"):
        simulate(rules="rules.toml", holes=1, record="./rules.toml", overwrite=True)
    for _ in range(2):
        simulate(holes=1, record="r.jsonl", overwrite=True)
    put("r.jsonl")
    with pytest.raises(GolfError, match="has changed since"):
        simulate(holes=1, record="r.jsonl", overwrite=True)


@pytest.mark.parametrize(
    "run", [lambda **options: collect("greedy", out="a.parquet", **options), partial(simulate, record="a.parquet")]
)
def test_two_runs_never_share_a_file(folder, run):
    def start_another(*_):
        with pytest.raises(GolfError, match=r"Another run is writing to a\.parquet"):
            run(holes=1, overwrite=True)

    run(holes=5, progress=start_another)
    assert os.listdir() == ["a.parquet"]


@pytest.mark.skipif(sys.platform == "win32", reason="has a colon in a name")
@pytest.mark.parametrize("out", ["run-2026-12-29T23:40", "s3:", "~"])
def test_a_path_is_never_taken_for_an_address(folder, out):
    simulate(holes=10, out=out, parquet=True)
    collect("greedy", holes=2, out=f"{out}/rows.parquet")
    assert {"holes.parquet", "rows.parquet"} <= set(os.listdir(out))


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
@pytest.mark.slow
def test_a_killed_run_carries_on_where_the_disk_has_no_flock(folder):
    script = f"""
import errno, fcntl, os, sys
def refuse(*_):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock = refuse
import golfsim
golfsim.compare("greedy", "random", **{RUN}, progress=lambda *_: sys.argv[1:] and os._exit(9))
"""
    assert [subprocess.call([sys.executable, "-c", script, *words]) for words in (["die"], [])] == [9, 0]
