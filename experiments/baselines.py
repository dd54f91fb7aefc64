"""Measures results/benchmark: every built-in agent's score in the suite, and the learning curves of the baselines.

    python experiments/baselines.py [scores|curves ...]

Each part uses one thread. The scores take about a quarter of an hour, and the curves half an hour.
"""

import itertools
import sys
from pathlib import Path

import dqn
import pandas as pd
import self_play_ppo
import torch

import golfsim
from golfsim.agents.catalogue import BUILT_IN
from golfsim.figures import COLOURS, styled
from golfsim.runs.folder import save_file

FOLDER = Path(__file__).parent.parent / "results" / "benchmark"
FEWER_HOLES = {"montecarlo": 200}  # in each match: the whole suite would take it a day
TRAINERS = {"Self-play PPO": self_play_ppo.train, "DQN against expert": dqn.train}
SEEDS, STEPS, POINTS = (1, 2, 3), 4_000_000, 10
MEASURING = {"holes": 20_000, "seed": 100, "threads": 1}
MEASURES = {"six-card": "Margin over greedy", "four-card-open": "Exact loss"}


def scores() -> None:
    results = [golfsim.benchmark(agent, holes=FEWER_HOLES.get(agent), threads=1) for agent in BUILT_IN]
    for name in ("games", "matches"):
        rows = pd.concat({result.agent: getattr(result, name) for result in results}, names=["agent"])
        save_file(FOLDER / f"{name}.csv", rows.reset_index("agent"))
    fields = ("agent", "suite", "complete", "holes", "score", "score_se", "score_low", "score_high")
    save_file(FOLDER / "scores.csv", pd.DataFrame([result.to_dict() for result in results], columns=fields))


def measure(agent: object, rules: str) -> dict[str, float]:
    if rules == "six-card":
        found, name = golfsim.compare(agent, "greedy", rules=rules, **MEASURING).to_dict(), "margin"
    else:
        found, name = golfsim.solve(agent, rules=rules, **MEASURING).agents.iloc[0], "loss"
    figures = {f"strokes{part}": found[f"{name}{part}"] for part in ("", "_se", "_low", "_high")}
    return {"measure": MEASURES[rules], "holes": found["holes"], "capped": found["capped"]} | figures


def curve(trainer: str, rules: str, seed: int) -> pd.DataFrame:
    points = []

    def watch(steps: int, agent: object) -> None:
        if steps >= (len(points) + 1) * STEPS / POINTS and len(points) < POINTS - 1:
            points.append({"steps": steps} | measure(agent, rules))

    trained = TRAINERS[trainer](rules, seed, steps=STEPS, watch=watch)
    points.append({"steps": STEPS} | measure(trained, rules))
    print(trainer, rules, seed, points[-1], flush=True)
    return pd.DataFrame([{"trainer": trainer, "rules": rules, "seed": seed} | point for point in points])


def plot(table: pd.DataFrame) -> object:
    note = (
        f"A line for each of the seeds {SEEDS}. Each point is {MEASURING['holes']:,} holes at seed "
        f"{MEASURING['seed']}, and its band is the 95% interval. A step is one decision of the learner."
    )
    with styled("How fast the two baselines learn", note, 9) as figure:
        for axes, (rules, label) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
            for colour, trainer in zip(COLOURS, TRAINERS, strict=False):
                for seed, line in table.query("rules == @rules and trainer == @trainer").groupby("seed"):
                    millions = line["steps"] / 1e6
                    axes.plot(millions, line["strokes"], color=colour, label=trainer if seed == SEEDS[0] else None)
                    axes.fill_between(millions, line["strokes_low"], line["strokes_high"], color=colour, alpha=0.15)
            better = "higher" if rules == "six-card" else "lower"
            axes.axhline(0, color="grey", linewidth=1)
            axes.set(
                title=f"{rules} ({better} is better)", xlabel="Millions of steps", ylabel=f"{label} (strokes a hole)"
            )
            axes.legend()
    return figure


def curves() -> None:
    torch.set_num_threads(1)
    table = pd.concat(itertools.starmap(curve, itertools.product(TRAINERS, MEASURES, SEEDS)))
    save_file(FOLDER / "curves.csv", table)
    save_file(FOLDER / "curves.png", plot(table))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scores, curves)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
