"""The speed and memory figures of docs/performance.md, and some finer ones.

    python experiments/benchmark.py [SECTION ...]

Each figure is a ratio of things measured in turn within this run, or is measured in a fresh
process. A shared machine's speed wanders, so each side is run several times and its best is kept.
It needs a C compiler for the baseline, and a POSIX system for peak memory.
"""

import functools
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np

import golfsim
from golfsim.figures import COLOURS, styled
from golfsim.runs.folder import save_file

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


def in_whole_games() -> float:
    started = time.perf_counter()
    return golfsim.simulate(games=150_000, seed=1, threads=1).holes / (time.perf_counter() - started)


def headline() -> None:
    """It also draws docs/speed.png."""
    c, one, whole, two = best_rates(baseline, simulation(), in_whole_games, simulation(holes=4_000_000, threads=2))
    report("Two `greedy`, `six-card`", f"{one / 1e6:.2f}M holes/s, {one / c:.2f} times the baseline")
    report("Holes in whole games", f"{whole / one:.2f} times the speed of single holes")
    report("Two threads", f"{two / one:.2f} times one thread")
    runs = [stepping(GOLF, 1024, 200, threads=1, observation=form) for form in ("flat", "compact")]
    pole, flat, compact = best_rates(stepping("CartPole-v1", 1024, 200), *runs)
    report("Vector environment, 1,024 games", f"{flat / 1e6:.2f}M steps/s, {flat / pole:.2f} times vector CartPole")
    report("The same with `compact`", f"{compact / 1e6:.2f}M steps/s, {compact / pole:.2f} times vector CartPole")
    panels = {
        "Million holes a second": {"Hand-written C": c, "golfsim": one, "Whole games": whole, "Two threads": two},
        "Million steps a second": {"CartPole": pole, "Golf-v0, flat": flat, "Golf-v0, compact": compact},
    }
    title = f"golfsim plays {one / c:.1f} times as fast as hand-written C on this processor"
    note = f"One thread unless stated, and the best of {ROUNDS} interleaved runs. Grey is the yardstick."
    with styled(title, note, 9, 3) as figure:
        for axes, (label, rates) in zip(figure.subplots(1, 2), panels.items(), strict=True):
            colours = [COLOURS[-1], *[COLOURS[0]] * (len(rates) - 1)]
            bars = axes.barh(list(rates), [rate / 1e6 for rate in rates.values()], color=colours)
            axes.bar_label(bars, fmt="%.1f", padding=3)
            axes.invert_yaxis()
            axes.margins(x=0.12)
            axes.set(xlabel=label)
            axes.grid(visible=False, axis="y")
    save_file(ROOT / "docs" / "speed.png", figure)


def presets() -> None:
    rule_sets = {name: golfsim.Rules.load(name) for name in golfsim.list_presets()["name"]}
    rule_sets['matches = ["anywhere"]'] = golfsim.Rules.load(matches=["anywhere"])
    rates = best_rates(*(simulation(holes=300_000, turns=True, rules=rules) for rules in rule_sets.values()))
    costs = [1e9 / (rate * rules.slots) for rate, rules in zip(rates, rule_sets.values(), strict=True)]
    for name, cost in zip(rule_sets, costs, strict=True):
        report(f"A turn, for each card in a grid: `{name}`", f"{cost:.2f} ns, {cost / costs[0]:.2f} times `six-card`")


def seconds_for_a_decision(rules: str) -> float:
    """After the opening, and after a first run in which it compiles and watches its playout agent."""
    agent, timings = golfsim.load_agent("montecarlo"), []

    def timed(view: golfsim.View) -> np.ndarray:
        started, actions = time.perf_counter(), agent.act(view)
        timings.append((time.perf_counter() - started, view.n * (view.phase != golfsim.Phase.OPEN)))
        return actions

    for holes in (20, 60):
        timings.clear()
        golfsim.compare(timed, "expert", rules=rules, holes=holes, seed=holes)
    seconds, decisions = np.sum(timings, axis=0)
    return seconds / decisions


def agents() -> None:
    for rules in ("six-card", "six-card-knock"):
        runs = [
            simulation(agent, holes, True, rules=rules) for agent, holes in (("greedy", 10**6), ("expert", 300_000))
        ]
        greedy, expert = best_rates(*runs)
        report(
            f"`expert` against itself, `{rules}`", f"{expert / 1e6:.1f}M turns/s, {expert / greedy:.2f} times `greedy`"
        )
        report(f"A `montecarlo` decision, `{rules}`", f"{1e3 * seconds_for_a_decision(rules):.1f} ms on average")
    c, batch = best_rates(baseline, simulation([ROOT / "agents" / "improved_heuristic.py", "greedy"], 150_000))
    report("A NumPy agent file against `greedy`", f"{batch / 1e6:.2f}M holes/s, {batch / c:.2f} times the baseline")
    compiled = {"`greedy`": "experiments/compiled_greedy.py", "The example in agents/": "agents/compiled_heuristic.py"}
    for name, file in compiled.items():
        c, rate = best_rates(baseline, simulation(ROOT / file, 200_000))
        report(
            f"{name} as a compiled function, in both seats",
            f"{rate / 1e6:.2f}M holes/s, {rate / c:.2f} times the baseline",
        )


def learned() -> None:
    holes = {"learned-v1": 4000, "learned": 12_000, "learned:ply=0": 40_000}
    for rules in ("six-card", "six-card-knock"):
        c, v1, *rates = best_rates(baseline, *(simulation(*run, rules=rules) for run in holes.items()), rounds=5)
        for name, rate in zip(list(holes)[1:], rates, strict=True):
            ratios = f"{rate / v1:.1f} times `learned-v1`, {rate / c:.3f} times the baseline"
            report(f"`{name}` against itself, `{rules}`", f"{rate:,.0f} holes/s, {ratios}")
    family = golfsim.Rules.load(jokers=2, last_lap=True)
    c, rate = best_rates(baseline, simulation("learned", 8000, rules=family), rounds=5)
    report(
        "`learned`, `six-card` with two jokers and a last lap",
        f"{rate:,.0f} holes/s, {rate / c:.4f} times the baseline",
    )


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


def single_stepping(name: str) -> Callable[[], float]:
    """Steps a second of a single environment, counting the time inside `step` and `reset`."""
    env = gymnasium.make(name)

    def run() -> float:
        info, seconds, steps = env.reset(seed=1)[1], 0.0, 3000
        for _ in range(steps):
            action = env.action_space.sample(info.get("action_mask"))
            started = time.perf_counter()
            _, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                info = env.reset()[1]
            seconds += time.perf_counter() - started
        return steps / seconds

    return run


def environments() -> None:
    _, megabytes, output = command(sys.executable, __file__, "a_million_games")
    report("1,000,000 games", f"{output.strip()}; {megabytes / 1000:.1f} GB at peak")
    golf, pole = best_rates(single_stepping(GOLF), single_stepping("CartPole-v1"))
    report("Single environment", f"{golf / 1e3:.0f}k steps/s, {golf / pole:.2f} times CartPole")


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


def searching(rules: str, worlds: int = 4096, searches: int = 20) -> Callable[[], float]:
    """Turns a second of `from_view` and `play_out`, from the first draw of a hole."""
    hole = golfsim.Hole(rules, seed=1)
    while hole.view().phase == golfsim.Phase.OPEN:
        hole.play(hole.legal_moves[0])
    view = hole.view()
    counted = golfsim.Games.from_view(view, worlds, seed=1)
    turns = 0
    while not counted.over.all():
        turns += int((counted.phase == golfsim.Phase.PLACE).sum())
        counted.step(counted.act("expert"))

    def run() -> float:
        started = time.perf_counter()
        for _ in range(searches):
            golfsim.Games.from_view(view, worlds, seed=1).play_out("expert")
        return searches * turns / (time.perf_counter() - started)

    return run


def games() -> None:
    golf, pole = best_rates(self_play(), stepping("CartPole-v1", 4096, 100))
    report("`step` and `observe`, 4,096 games", f"{golf / 1e6:.2f}M steps/s, {golf / pole:.2f} times vector CartPole")
    for rules in ("six-card", "six-card-knock"):
        search, whole = best_rates(searching(rules), simulation("expert", 100_000, turns=True, rules=rules))
        figure = f"{search / 1e6:.1f}M turns/s, {search / whole:.2f} times `simulate`"
        report(f'`from_view` and `play_out("expert")`, 4,096 worlds of `{rules}`', figure)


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


def a_million_games() -> None:
    runs = [stepping(GOLF, 1024, 200, threads=1), stepping(GOLF, 10**6, 3, threads=1)]
    few, many = best_rates(*runs, rounds=8)
    del runs
    (threaded,) = best_rates(stepping(GOLF, 10**6, 3, threads=2), rounds=8)
    print(f"{many / few:.2f} times that rate on one thread, and {threaded / few:.2f} times on two")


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


def start() -> None:
    cache = {"GOLFSIM_CACHE_DIR": str(Path(SCRATCH.name, "first"))}
    tiny = [*GOLFSIM, "simulate", "--holes", "1000"]
    report("A first `simulate`, which compiles", f"{command(*tiny, **cache)[0]:.1f} s")
    report("A tiny run", f"{min(command(*tiny, **cache)[0] for _ in range(5)):.2f} s")
    report("A tiny run under new rules", f"{command(*tiny, '--rules', 'skyjo', '--players', '5', **cache)[0]:.2f} s")
    report("`--help`", f"{min(command(*GOLFSIM, '--help')[0] for _ in range(5)):.2f} s")
    question = [*GOLFSIM, "advise", *FIRST_TURN, "--top", "4"]
    seconds = command(*question, GOLFSIM_CACHE_DIR=str(Path(SCRATCH.name, "second")))[0]
    report("A first `advise`, which compiles", f"{seconds:.1f} s")


def advice() -> None:
    """Early in a hole, where playouts are longest and noisiest."""
    questions = {
        "six-card": FIRST_TURN,
        "six-card-knock": ["--me", "? ? ? / (5) (K) ?", "--opponent", "? ? ? / (?) (?) ?"],
        "six-card --set jokers=2 --set last_lap=true": FIRST_TURN,
    }
    for rules, position in questions.items():
        words = [*GOLFSIM, "advise", "--rules", *rules.split(), *position, "--top", "4", "--json"]
        command(*words, "--seconds", "0.1")
        runs = [command(*words, *moment, "--seed", "1") for moment in ([], ["--drawn", "7"], ["--drawn", "Q"])]
        errors = [[move for move in json.loads(run[2])["moves"] if not move["same_as"]][1]["gap_se"] for run in runs]
        figure = f"{max(run[0] for run in runs):.1f} s, with a standard error of {max(errors):.3f} on the gap"
        report(f"`advise` on a first turn, `{rules}`: the worst of three", figure)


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

    def timed(job: Callable[[int], object]) -> Callable[[int], Callable[[], float]]:
        def run(size: int) -> float:
            started = time.perf_counter()
            job(size)
            return size / (time.perf_counter() - started)

        return lambda size: functools.partial(run, size)

    jobs = {
        "holes": (lambda size: simulation(holes=size), 10**6),
        "records, written and read": (timed(recorded), 1000),
        "environments": (lambda size: stepping(GOLF, size, max(200_000 // size, 3), threads=1), 1000, 10_000, 100_000),
        "rollouts": (timed(searched), 10_000),
        "games in `Games`": (lambda size: self_play(size, max(200_000 // size, 10)), 1000, 10_000),
        "holes of `collect`": (timed(collected), 1000),
        "holes of `learned`": (lambda size: simulation("learned", size), 2000),
        "holes of `decisions`": (timed(tabulated), 5000),
        "holes of a study": (timed(studied), 10_000),
    }
    for name, (rate_at, *sizes) in jobs.items():
        for size in sizes:
            few, many = best_rates(rate_at(size), rate_at(10 * size), rounds=5)
            report(f"Ten times the {name}, from {size:,}", f"{10 * few / many:.1f} times the time")


def targets() -> None:
    """Other processors' instruction sets, each compiled afresh so that its assembly can be read."""
    choices = {"This processor": {}, "`generic`": {"NUMBA_CPU_NAME": "generic"}}
    if platform.machine() == "x86_64":
        choices["AVX2 (`haswell`)"] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
        choices["SSE4 (`nehalem`)"] = {"NUMBA_CPU_NAME": "nehalem", "NUMBA_CPU_FEATURES": ""}
    for number, (name, environment) in enumerate(choices.items()):
        cache = str(Path(SCRATCH.name, f"target{number}"))
        report(name, command(sys.executable, __file__, "one_target", GOLFSIM_CACHE_DIR=cache, **environment)[2].strip())


def one_target() -> None:
    from golfsim.engine.loop import advance

    c, rate = best_rates(baseline, simulation())
    instructions = re.findall(r"^\t[a-z].*", advance.inspect_asm(advance.signatures[0]), re.MULTILINE)
    share = sum(bool(re.search(r"[xyz]mm|\bv\d+\.", line)) for line in instructions) / len(instructions)
    widest = next((kind for kind in ("zmm", "ymm", "xmm") if any(kind in line for line in instructions)), "vector")
    strokes = golfsim.simulate(holes=100_000, seed=1).summary["strokes"].mean()
    print(
        f"{rate / c:.2f} times the baseline; {share:.0%} of instructions on vectors ({widest}); {strokes:.6f} strokes"
    )


SECTIONS = {
    part.__name__: part
    for part in (
        headline,
        presets,
        agents,
        learned,
        advice,
        environments,
        games,
        collecting,
        scale,
        growth,
        start,
        targets,
    )
}
IN_A_FRESH_PROCESS = {part.__name__: part for part in (one_target, a_million_games)}

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in IN_A_FRESH_PROCESS:
        IN_A_FRESH_PROCESS[sys.argv[1]]()
    elif set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"The sections are: {', '.join(SECTIONS)}.")
    else:
        print("| Measure | Figure |\n|---|---|")
        for chosen in sys.argv[1:] or SECTIONS:
            SECTIONS[chosen]()
