"""How long people wait, and what a release has gained on an earlier one, for docs/performance.md.

    python experiments/benchmark_waits.py [SECTION ...]

`release` clones the latest commit and the earlier release, and installs each. It takes eight minutes.
"""

import json
import subprocess
import sys
from pathlib import Path

from timing import (
    FIRST_TURN,
    GOLFSIM,
    ROOT,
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

EARLIER = "64a964c"  # release 0.3.0


def start() -> None:
    cache = {"GOLFSIM_CACHE_DIR": str(Path(SCRATCH.name, "first"))}
    tiny = [*GOLFSIM, "simulate", "--holes", "1000"]
    report("A first `simulate`, which compiles", f"{command(*tiny, **cache)[0]:.1f} s")
    report("A tiny run", f"{min(command(*tiny, **cache)[0] for _ in range(5)):.2f} s")
    report("A tiny run under new rules", f"{command(*tiny, '--rules', 'skyjo', '--players', '5', **cache)[0]:.2f} s")
    report("`--help`", f"{min(command(*GOLFSIM, '--help')[0] for _ in range(5)):.2f} s")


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


def release() -> None:
    print("\n| Measure | Earlier | Now | Ratio |\n|---|---|---|---|")
    earlier, now = (_figures_of(commit) for commit in (EARLIER, "HEAD"))
    for measure, figure in now.items():
        print(f"| {measure} | {earlier[measure]:.3g} | {figure:.3g} | {figure / earlier[measure]:.2f} |")


def _figures_of(commit: str) -> dict[str, float]:
    """Each clone is set up by its own run.py, and has a cache of its own."""
    clone = Path(SCRATCH.name, commit)
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", commit], check=True)
    python = str(clone / ".venv" / "bin" / "python")

    def run(*words: str, cache: str = "cache") -> tuple[float, float, str]:
        return command(*words, GOLFSIM_CACHE_DIR=str(clone / cache), PYTHONPATH=str(clone), PYTHONDONTWRITEBYTECODE="")

    figures = {"A fresh clone's first result, in seconds": run(sys.executable, str(clone / "run.py"), "simulate")[0]}
    question = [python, "-P", "-m", "golfsim", "advise", *FIRST_TURN, "--top", "4"]
    figures["A first `advise`, in seconds"] = min(run(*question, cache=f"empty{trial}")[0] for trial in range(3))
    study = [
        python,
        "-P",
        "-m",
        "golfsim",
        "study",
        "knock",
        "--seed",
        "1",
        "--out",
        str(clone / "study"),
        "--overwrite",
    ]
    run(*study, "--holes", "2000")  # so that compiling is not timed
    figures["`study knock`, in seconds"] = run(*study)[0]
    return json.loads(run(python, __file__, "rates")[2]) | figures


def rates() -> None:
    family = golfsim.Rules.load(jokers=2, last_lap=True)
    runs = {
        "Two `greedy`": simulation(),
        "`learned`": simulation("learned", 20_000),
        "`learned:ply=0`": simulation("learned:ply=0", 50_000),
        "`learned`, with two jokers and a last lap": simulation("learned", 6000, rules=family),
        "`learned` in `skyjo`": simulation("learned", 3000, rules="skyjo"),
    }
    c, *speeds = best_rates(baseline, *runs.values(), rounds=5)
    figures = {f"{name}, over the baseline": speed / c for name, speed in zip(runs, speeds, strict=True)}
    golf, pole = best_rates(self_play(), stepping("CartPole-v1", 4096, 100))
    print(json.dumps(figures | {"`Games`, over CartPole": golf / pole}))


if __name__ == "__main__":
    run_sections([start, advice, release], [rates])
