"""How time and memory grow with the size of a job, and with threads, for docs/performance.md.

python experiments/benchmark_size.py [SECTION ...]
"""

import functools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import (
    GOLF,
    GOLFSIM,
    ROOT,
    SCRATCH,
    best_rates,
    command,
    report,
    run_sections,
    self_play,
    simulation,
    stepping,
)

import golfsim


def growth() -> None:
    record = Path(SCRATCH.name, "growth.jsonl")

    def recorded(holes: int) -> None:
        golfsim.simulate(holes=holes, seed=1, threads=1, record=record, overwrite=True)
        golfsim.load_records(record)

    def searched(rollouts: int) -> None:
        golfsim.simulate([f"montecarlo:rollouts={rollouts}", "greedy"], holes=2, seed=1, threads=1)

    def collected(holes: int) -> None:
        golfsim.collect("greedy", holes=holes, out=record.with_suffix(".parquet"), seed=1, threads=1, overwrite=True)

    def studied(holes: int) -> None:
        golfsim.study("source", agent="greedy", holes=holes, seed=1, threads=1)

    def tabulated(holes: int) -> None:
        golfsim.decisions("expert", holes=holes, play_out=["take", "stock"], seed=1, threads=1)

    def in_games(count: int) -> None:
        golfsim.simulate("learned", games=count, seed=1, threads=1)

    def in_a_tree(simulations: int) -> None:
        golfsim.Games(16, "four-card-open", seed=1).act(f"{ROOT}/agents/tree_search.py:simulations={simulations}")

    def benchmarked(holes: int) -> None:
        golfsim.benchmark("expert", suite="v2", only="six-card-game house-rules-3", holes=holes, threads=1)

    def timed(job: Callable[[int], object]) -> Callable[[int], Callable[[], float]]:
        return lambda size: functools.partial(_rate, functools.partial(job, size), size)

    jobs = {
        "holes": (lambda size: simulation(holes=size), 10**6),
        "records, written and read": (timed(recorded), 1000),
        "environments": (lambda size: stepping(GOLF, size, max(200_000 // size, 3), threads=1), 1000, 10_000, 100_000),
        "rollouts": (timed(searched), 10_000),
        "games in `Games`": (lambda size: self_play(size, max(200_000 // size, 10)), 1000, 10_000),
        "holes of `collect`": (timed(collected), 1000),
        "holes of `learned`": (lambda size: simulation("learned", size), 2000),
        "holes of `decisions`": (timed(tabulated), 5000),
        "whole games of `learned`": (timed(in_games), 500),
        "simulations of the tree search": (timed(in_a_tree), 256),
        "holes of suite v2": (timed(benchmarked), 1800),
        "holes of a study": (timed(studied), 10_000),
    }
    for name, (rate_at, *sizes) in jobs.items():
        for size in sizes:
            few, many = best_rates(rate_at(size), rate_at(10 * size), rounds=3)
            report(f"Ten times the {name}, from {size:,}", f"{10 * few / many:.1f} times the time")


def collecting() -> None:
    file = str(Path(SCRATCH.name, "steps.parquet"))

    def rate(observation: str) -> float:
        started = time.perf_counter()
        collection = golfsim.collect(
            "greedy", holes=10_000, out=file, observation=observation, seed=1, threads=1, overwrite=True
        )
        return collection.steps / (time.perf_counter() - started)

    runs = [functools.partial(rate, observation) for observation in ("flat", "compact")]
    env, *rates = best_rates(stepping(GOLF, 1024, 200, threads=1), *runs, rounds=8)
    for observation, steps in zip(("flat", "compact"), rates, strict=True):
        report(
            f"`collect greedy`, `{observation}`",
            f"{steps / 1e6:.2f}M steps/s, {steps / env:.2f} times the vector environment",
        )
    words = [*GOLFSIM, "collect", "greedy", "--out", file, "--overwrite", "--threads", "1", "--holes"]
    small, large = (command(*words, holes)[1] for holes in ("20k", "200k"))
    report("Its peak memory for 20,000 holes, and for 200,000", f"{small:.0f} MB and {large:.0f} MB")


def scale() -> None:
    def play(*options: str) -> tuple[float, float, dict]:
        folder = tempfile.mkdtemp(dir=SCRATCH.name)
        seconds, peak, output = command(*GOLFSIM, "simulate", "--seed", "1", "--out", folder, "--json", *options)
        return seconds, peak, json.loads(output)

    small = play("--holes", "10M", "--threads", "2")
    threads, workers = (play("--holes", "1B", *runner) for runner in (["--threads", "2"], ["--cluster", "local:2"]))
    assert threads[2]["seats"] == workers[2]["seats"]
    report("A billion holes on two threads, with checkpoints", f"{threads[0]:.0f} s")
    report("Its peak memory, and that of 10M holes", f"{threads[1]:.0f} MB and {small[1]:.0f} MB")
    playing = threads[2]["seconds"] / workers[2]["seconds"]
    report(
        "The same on two Dask workers, with the same result",
        f"{playing:.2f} times the speed in play; {threads[0] / workers[0]:.2f} times with the cluster's start",
    )


def many_games() -> None:
    _, megabytes, output = command(sys.executable, __file__, "a_million_games")
    report("1,000,000 games", f"{output.strip()}; {megabytes / 1000:.1f} GB at peak")


def a_million_games() -> None:
    runs = [stepping(GOLF, 1024, 200, threads=1), stepping(GOLF, 10**6, 3, threads=1)]
    few, many = best_rates(*runs, rounds=8)
    del runs
    (threaded,) = best_rates(stepping(GOLF, 10**6, 3, threads=2), rounds=8)
    print(f"{many / few:.2f} times that rate on one thread, and {threaded / few:.2f} times on two")


def threads() -> None:
    jobs = {
        "`learned`": functools.partial(golfsim.simulate, "learned", holes=100_000),
        "`learned` in whole games": functools.partial(golfsim.simulate, "learned", games=8000),
        "`decisions`": functools.partial(golfsim.decisions, "learned", holes=60_000, play_out=["take", "stock"]),
        "`advise`": functools.partial(golfsim.advise, "5 ? ? / K ? ?", "9 3 ? / ? ? ?", top=4, seconds=4),
    }
    for name, job in jobs.items():
        runs = [functools.partial(_rate, functools.partial(job, seed=1, threads=count)) for count in (1, 2)]
        one, two = best_rates(*runs, rounds=3)
        report(f"Two threads, for {name}", f"{two / one:.2f} times one")


def _rate(job: Callable[[], object], size: int = 1) -> float:
    started = time.perf_counter()
    job()
    return size / (time.perf_counter() - started)


if __name__ == "__main__":
    run_sections([growth, threads, collecting, scale, many_games], [a_million_games])
