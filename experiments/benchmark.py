"""The speed of play, for docs/performance.md.

python experiments/benchmark.py [SECTION ...]
"""

import platform
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
from timing import (
    GOLF,
    ROOT,
    ROUNDS,
    SCRATCH,
    baseline,
    best_rates,
    command,
    report,
    run_sections,
    self_play,
    simulation,
    stepping,
)

import golfsim
from golfsim.figures import COLOURS, styled
from golfsim.runs.folder import save_file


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
    c, card = best_rates(baseline, simulation("basic", 300_000))
    report("`basic` against itself, `six-card`", f"{card / 1e6:.2f}M holes/s, {card / c:.2f} times the baseline")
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


def single_environment() -> None:
    golf, pole = best_rates(single_stepping(GOLF), single_stepping("CartPole-v1"))
    report("Single environment", f"{golf / 1e3:.0f}k steps/s, {golf / pole:.2f} times CartPole")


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
    for count in (1024, 4096):
        golf, pole = best_rates(self_play(count), stepping("CartPole-v1", count, 100))
        figure = f"{golf / 1e6:.2f}M steps/s, {golf / pole:.2f} times vector CartPole"
        report(f"`step` and `observe`, {count:,} games", figure)
    for rules in ("six-card", "six-card-knock"):
        search, whole = best_rates(searching(rules), simulation("expert", 100_000, turns=True, rules=rules))
        figure = f"{search / 1e6:.1f}M turns/s, {search / whole:.2f} times `simulate`"
        report(f'`from_view` and `play_out("expert")`, 4,096 worlds of `{rules}`', figure)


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


if __name__ == "__main__":
    run_sections([headline, presets, agents, learned, single_environment, games, targets], [one_target])
