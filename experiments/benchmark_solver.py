"""The speed, memory and proof figures in docs/solving.md.

    python experiments/benchmark_solver.py [solving|larger|playing|proof ...]

Times are processor time on one thread, with the kernels compiled already.
"""

import json
import subprocess
import sys
import time

from timing import baseline, best_rates, report

import golfsim
from golfsim.stats.estimates import shown

GAME = "four-card-open"
SEVEN_RANKS = dict.fromkeys(["A", "2", "3", "4", "5", "10", "K"], 4)
# A fresh process, so that its peak memory is the solver's. It leaves the cache alone.
SOLVER = """
import json, resource, sys, time
from golfsim import Rules
from golfsim.solver import cache, solution
cache.load = cache.save = lambda *_: None
solution.solution_of(Rules.load("four-card-open", deck={"A": 1, "5": 1}))
started = time.process_time()
solved = solution.solution_of(Rules.load(json.loads(sys.argv[1])), threads=1, progress=lambda *_: None)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
print(f"{solved.value:+.4f}, {solved.size.positions:,} positions, {len(solved.changes)} sweeps, "
      f"{time.process_time() - started:.1f} s, {peak / 1e9:.2f} GB (foreseen: {solved.size.peak_bytes / 1e9:.2f})")
"""


def report_solving(name: str, **rules: object) -> None:
    report(name, subprocess.check_output([sys.executable, "-c", SOLVER, json.dumps(rules)], text=True).strip())


def solving() -> None:
    report_solving(f"`{GAME}`", preset=GAME)
    report_solving("`six-card` on 2 by 2", columns=2, decks="endless")


def larger() -> None:
    report_solving("`six-card` with 7 ranks", decks="endless", deck=SEVEN_RANKS)
    report_solving(f"`{GAME}` on 2 by 3 with 7 ranks", preset=GAME, columns=3, deck=SEVEN_RANKS)


def playing(holes: int = 150_000) -> None:
    def rate() -> float:
        started = time.process_time()
        golfsim.simulate("optimal", rules=GAME, holes=holes, seed=1, threads=1)
        return holes / (time.process_time() - started)

    c, optimal = best_rates(baseline, rate)
    report("`optimal` against itself", f"{optimal:,.0f} holes/s, {optimal / c:.3f} times the baseline")


def proof() -> None:
    played = golfsim.simulate("optimal", rules=GAME, holes=10_000_000, seed=1, threads=1).to_dict()
    margin = shown(played["seats"][0], "margin", signed=True)
    report("The first seat's margin in 10,000,000 holes", f"{margin}, with {played['capped']} capped")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (solving, larger, playing, proof)}
    for name in sys.argv[1:] or sections:
        sections[name]()
