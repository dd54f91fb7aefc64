"""What the benchmarks share.

Each figure is a ratio of things measured in turn within one run, or is measured in a fresh process. A shared machine's
speed wanders, so each side is run several times and its best is kept. They need a C compiler for the baseline, and a
POSIX system for peak memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import gymnasium
import numpy as np

import golfsim

ROOT = Path(__file__).parent.parent
SCRATCH = tempfile.TemporaryDirectory()
GOLFSIM = [sys.executable, "-m", "golfsim"]
GOLF = "golfsim.envs:Golf-v0"
ROUNDS = 15
FIRST_TURN = ["--me", "5 ? ? / K ? ?", "--opponent", "9 3 ? / ? ? ?"]
# A process inherits its parent's peak memory, so commands are started from a small one.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def report(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)


def best_rates(*runs: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """The best of each run's rates, with the runs interleaved so that they meet the same conditions."""
    return [max(rates) for rates in zip(*([run() for run in runs] for _ in range(rounds)), strict=True)]


def baseline() -> float:
    """Holes a second of the hard-wired scalar C program."""
    program = Path(SCRATCH.name, "baseline")
    if not program.exists():
        source = ROOT / "experiments" / "baseline.c"
        subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", program, "-lm"], check=True)
    return json.loads(subprocess.check_output([program, "500000"]))["holes_per_second"]


def simulation(
    agents: object = "greedy", holes: int = 1_500_000, turns: bool = False, **options: object
) -> Callable[[], float]:
    """A run of the real `simulate`, timed from outside. It gives holes, or turns, a second."""

    def run() -> float:
        started = time.perf_counter()
        result = golfsim.simulate(agents, holes=holes, seed=1, **{"threads": 1} | options)
        return holes * (result.turns if turns else 1) / (time.perf_counter() - started)

    return run


def stepping(name: str, games: int, steps: int, **options: object) -> Callable[[], float]:
    """Steps a second of a vector environment, counting only the time inside `step`."""
    env, generator = gymnasium.make_vec(name, games, **options), np.random.default_rng(1)
    info = env.reset(seed=1)[1]

    def run() -> float:
        nonlocal info
        seconds = 0.0
        for _ in range(steps):
            mask = info.get("action_mask", np.ones((games, 2), np.int8))
            actions = (mask * generator.integers(1, 127, mask.shape, np.int8)).argmax(axis=1)
            started = time.perf_counter()
            info = env.step(actions)[4]
            seconds += time.perf_counter() - started
        return games * steps / seconds

    return run


def self_play(games: int = 4096, steps: int = 100) -> Callable[[], float]:
    """Steps a second of `Games`, counting the time inside `observe`, `legal` and `step`."""
    batch, generator = golfsim.Games(games, seed=1, autoreset=True), np.random.default_rng(1)

    def run() -> float:
        seconds, legal = 0.0, batch.legal
        for _ in range(steps):
            actions = (legal * generator.integers(1, 127, legal.shape, np.int8)).argmax(axis=1)
            started = time.perf_counter()
            batch.step(actions)
            batch.observe()
            legal = batch.legal
            seconds += time.perf_counter() - started
        return games * steps / seconds

    return run


def command(*words: str, **environment: str) -> tuple[float, float, str]:
    """The seconds, peak megabytes and output of a command in a fresh process."""
    launched = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *words],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, peak = map(float, launched.stderr.split()[-2:])
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), launched.stdout


def run_sections(sections: Sequence[Callable[[], None]], in_a_fresh_process: Sequence[Callable[[], None]] = ()) -> None:
    """Those that the command line names, or else all. One that is for a fresh process prints no table."""
    by_name = {section.__name__: section for section in (*sections, *in_a_fresh_process)}
    chosen = [by_name.get(name) for name in sys.argv[1:]] or sections
    if None in chosen:
        sys.exit(f"The sections are: {', '.join(section.__name__ for section in sections)}.")
    if chosen[0] in sections:
        print("| Measure | Figure |\n|---|---|")
    for section in chosen:
        section()
