import asyncio
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
import pytest
from distributed import Client, LocalCluster

from golfsim import GolfError, compare, simulate, study, sweep, tournament
from golfsim.runs import cluster
from golfsim.runs.cluster import workers_of
from tests.agents.bots import LAYOUTS, write_bot, written_in
from tests.support import ROOT, SAMPLES, figures

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    """The workers start in the checkout, so they cannot find files by the names that a test's folder has."""
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize(
    "run",
    [
        lambda **options: simulate(["expert", "random"], games=3000, **options),
        lambda **options: compare("expert", "greedy", precision=0.1, **options),
        lambda **options: tournament(["random", "greedy", "expert"], holes=2000, **options),
        lambda **options: sweep("jokers", [0, 2], "expert", "greedy", holes=2000, **options),
        lambda **options: study("source", agent="greedy", holes=20_000, **options),
    ],
    ids=["simulate", "compare", "tournament", "sweep", "study"],
)
def test_a_cluster_gives_what_threads_do(client, run):
    assert figures(run(seed=1, cluster=client)) == figures(run(seed=1))


def test_agent_files_and_weights_travel_to_the_workers(client, folder):
    shutil.copy(ROOT / "agents" / "low_cards.py", "mine.py")
    shutil.copy(SAMPLES / "weights-format-1.safetensors", "mine.safetensors")
    options = {"agents": ["mine.py", "mine.safetensors"], "rules": "four-card", "holes": 700, "seed": 1}
    expected = figures(simulate(**options, record="here.jsonl"))

    def remove_the_files(*_):
        for name in options["agents"]:
            Path(name).unlink(missing_ok=True)

    found = simulate(**options, record="there.jsonl", cluster=client.scheduler.address, progress=remove_the_files)
    assert figures(found) == expected
    assert Path("there.jsonl").read_bytes() == Path("here.jsonl").read_bytes()


def test_a_slow_transfer_does_not_break_the_client(client, monkeypatch):
    fetch = client._gather_remote
    delays = iter([1.2])

    async def slow_at_first(*arguments):
        await asyncio.sleep(next(delays, 0))
        return await fetch(*arguments)

    monkeypatch.setattr(client, "_gather_remote", slow_at_first)
    assert figures(simulate(holes=1000, seed=1, cluster=client)) == figures(simulate(holes=1000, seed=1))


def test_a_compiled_function_travels_too(client):
    options = {"first": ROOT / "agents" / "compiled_heuristic.py", "second": "greedy", "holes": 5000, "seed": 1}
    assert figures(compare(**options, cluster=client)) == figures(compare(**options))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_bots_neighbours_travel_with_it(client, folder, layout):
    bots = [write_bot(folder / name, layout, limit) for name, limit in (("v1", 1), ("v2", 4))]
    pickled = cluster._pickled

    def pickled_and_removed(job):
        content = pickled(job)
        for bot in bots:
            shutil.rmtree(bot.parent)
        return content

    with mock.patch.object(cluster, "_pickled", pickled_and_removed):
        found = compare(*bots, holes=200, seed=1, cluster=client)
    assert found.margin == compare(written_in(1), written_in(4), holes=200, seed=1).margin != 0


def test_an_agents_fault_on_a_worker_is_told_plainly(client):
    with pytest.raises(GolfError, match="illegal move"):
        simulate(lambda view: view.top * 0, holes=10, cluster=client)


def test_a_worker_of_another_version_is_refused(client):
    def set_version(name):
        from golfsim import version

        before, version.__version__ = version.__version__, name
        return before

    ((worker, real),) = client.run(set_version, "0.0.1", workers=list(client.nthreads())[:1]).items()
    try:
        with pytest.raises(GolfError, match=f"The worker at {worker} has golfsim 0.0.1"):
            simulate(holes=10, cluster=client)
    finally:
        client.run(set_version, real, workers=[worker])


def test_a_worker_on_another_python_is_refused_before_any_code_is_sent(client, monkeypatch):
    monkeypatch.setattr(cluster, "_PYTHON", "3.99")
    monkeypatch.setattr(client, "run", None)
    monkeypatch.setattr(client, "submit", None)
    with pytest.raises(GolfError, match=r"The worker at .* has Python 3\.\d+, and this is 3.99"):
        simulate(holes=10, cluster=client)


def test_a_worker_that_joins_later_refuses_before_it_reads_any_code(client, monkeypatch):
    monkeypatch.setattr(cluster, "_PYTHON", "3.99")
    monkeypatch.setattr(cluster.Workers, "_check_workers", lambda self: None)
    monkeypatch.setattr(cluster, "_pickled", lambda job: b"code that would not load")
    with pytest.raises(GolfError, match="A worker that has just joined has Python"):
        simulate(holes=10, cluster=client)


def test_a_cluster_that_starts_workers_only_for_tasks():
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as idle,
        Client(idle, set_as_default=False) as client,
    ):
        idle.adapt(minimum=0, maximum=1, interval="50ms")
        assert figures(simulate(holes=1000, seed=1, cluster=client)) == figures(simulate(holes=1000, seed=1))


def test_a_scheduler_that_never_gets_a_worker(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_WITH_NO_WORKER", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as idle,
        pytest.raises(GolfError, match="has had no workers"),
    ):
        simulate(holes=10, cluster=idle.scheduler_address)


def test_a_script_with_no_main_guard_is_told_of_it_once(folder):
    Path("script.py").write_text("import golfsim\ngolfsim.simulate(holes=10, cluster='local:1')")
    said = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stderr
    assert said.count("Traceback") == 1
    assert 'if __name__ == "__main__":' in said.splitlines()[-1]


def test_killing_a_worker_changes_nothing(client):
    alive = list(client.run(os.getpid).values())

    def kill_one(done, total):
        if len(alive) == 2 and done > total / 20:
            psutil.Process(alive.pop()).kill()

    survived = simulate(holes=5_000_000, seed=1, cluster=client, progress=kill_one)
    assert len(alive) == 1
    assert figures(survived) == figures(simulate(holes=5_000_000, seed=1))


def test_a_local_cluster_listens_on_loopback_only():
    with workers_of("local:1"):
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [each for process in processes if process.status() != "zombie" for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GolfError, match="No Dask scheduler answered"):
            simulate(holes=10, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
