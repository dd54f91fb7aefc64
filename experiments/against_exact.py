"""Measures results/exact: the agents, the studies, the adviser and exploit, against the solution of four-card-open.

    python experiments/against_exact.py [grades|studies|advice|exploit ...]

With no part named it does them all, which takes about half an hour. Each uses one thread.
"""

import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import golfsim
from golfsim.runs.folder import save_file, to_json
from golfsim.stats.estimates import Estimate
from golfsim.studies.decision_table import played_out

FOLDER = Path(__file__).parent.parent / "results" / "exact"
OPTIONS = {"rules": "four-card-open", "seed": 1, "threads": 1}
TRAINED = FOLDER / "trained.safetensors"  # by release 0.2.0, so that exploit has a known weakness to find
MONTECARLO_HOLES = 600
PLAYERS = ("expert", "learned", "optimal")  # of the playouts
EXPLOIT_MINUTES = 8
ADVISED_HOLES, ADVICE_SECONDS = 40, 0.1


def grades() -> None:
    golfsim.solve(["greedy", "expert", "learned"], **OPTIONS, out=FOLDER / "solve", overwrite=True)
    others = [golfsim.solve(str(TRAINED), **OPTIONS), golfsim.solve("montecarlo", **OPTIONS, holes=MONTECARLO_HOLES)]
    rows = pd.concat([pd.read_csv(FOLDER / "solve" / "agents.csv"), *(solved.agents for solved in others)])
    save_file(FOLDER / "losses.csv", rows.replace({str(TRAINED): TRAINED.name}).sort_values("loss"))


def exact_results(worlds, moves, seated):
    """In place of a study's playouts. The solution has only margins, so every chance to win is given as 0."""
    if not len(worlds):
        return played_out(worlds, moves, seated)
    fork = next(worlds.forks(1))
    values = seated[0].values(fork.waiting(worlds.seat, golfsim.Phase(fork.truth().phase[0])).view)
    first, second = (values[np.arange(len(worlds)), actions] for actions in moves.values())
    results = ("margin", "strokes", "win")
    return {f"{result}_{name}": np.zeros(len(worlds)) for name in moves for result in results} | {
        "gain": first - second
    }


def studies() -> None:
    """The exact answer is the same study of optimal's positions, with the solution's values in place of playouts."""
    for name, tables in {"source": ["cut_offs"], "knock": ["leads", "rule_of_thumb"]}.items():
        reports = {agent: golfsim.study(name, agent=agent, **OPTIONS) for agent in ("expert", "optimal")}
        with mock.patch("golfsim.studies.decision_table.played_out", exact_results):
            reports["exact"] = golfsim.study(name, agent="optimal", **OPTIONS)
        for table in tables:
            rows = pd.concat({by: report.tables[table] for by, report in reports.items()}, names=["by"])
            save_file(FOLDER / f"{name}-{table}.csv", rows.reset_index("by"))


def advice() -> None:
    """Every decision of some holes of perfect play is put to the adviser, with each agent playing on."""
    optimal, rows = golfsim.load_agent("optimal"), []
    for seed in range(ADVISED_HOLES):
        hole = golfsim.Hole(rules=OPTIONS["rules"], seed=seed)
        while not hole.over:
            view = hole.view()
            exact = dict(zip(hole.legal_moves, optimal.values(view)[view.legal], strict=True))
            for agent in PLAYERS if np.ptp(list(exact.values())) else ():
                # A habit that changes nothing makes the adviser sample optimal's play, and not read its tables.
                player = "optimal:epsilon=0" if agent == "optimal" else agent
                advised = golfsim.advise(view, agent=player, seconds=ADVICE_SECONDS, seed=seed, threads=1)
                rows.append({"by": agent, "hole": seed} | errors_of(advised.moves.set_index("move"), exact))
            hole.play(max(exact, key=exact.get))
    table = [{"by": by} | summed_up(errors) for by, errors in pd.DataFrame(rows).groupby("by", sort=False)]
    save_file(FOLDER / "advice.csv", pd.DataFrame(table))


def errors_of(moves: pd.DataFrame, exact: dict[str, float]) -> dict[str, float]:
    best = moves.index[0]
    errors = {"loss": max(exact.values()) - exact[best]}
    if moves["playouts"].any():
        errors["covered"] = float(moves["margin_low"][best] <= exact[best] <= moves["margin_high"][best])
    if "knock" in exact and "pass" in exact:
        errors["knock_bias"] = moves["margin"]["knock"] - moves["margin"]["pass"] - (exact["knock"] - exact["pass"])
    return errors


def summed_up(errors: pd.DataFrame) -> dict[str, float]:
    """The hole is the sample. The loss is for each player in a hole, and the rest are for a decision."""
    by_hole, row = errors.groupby("hole"), {"holes": errors["hole"].nunique(), "decisions": len(errors)}
    for name in ("loss", "knock_bias", "covered"):
        sums = by_hole[name].sum().to_numpy(float)
        counts = np.full(len(sums), 2.0) if name == "loss" else by_hole[name].count().to_numpy(float)
        moments = (sums.sum(), counts.sum(), sums @ sums, sums @ counts, counts @ counts)
        row |= Estimate.of_ratio(len(sums), *moments).columns(name)
    return row


def exploit() -> None:
    found = golfsim.exploit(str(TRAINED), **OPTIONS, minutes=EXPLOIT_MINUTES).to_dict()
    kept = {key: value for key, value in found.items() if "margin" in key or key in ("holes", "seed", "search")}
    training = {"minutes": EXPLOIT_MINUTES, "holes_trained": found["training"]["holes"]}
    save_file(FOLDER / "exploit.json", to_json(kept | training) + "\n")
    print(json.dumps(kept), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (grades, studies, advice, exploit)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
