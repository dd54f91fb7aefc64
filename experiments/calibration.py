"""Checks the adviser's chances against what then happened, for results/calibration.

    python experiments/calibration.py

`learned` plays itself. One decision of each hole, picked before the deal, is put to the adviser,
with a small budget. Its chance for the move that was then made is set against the hole's result.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from golfsim import Rules, advise, load_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import win_shares
from golfsim.figures import styled
from golfsim.rules.moves import Phase, move_name
from golfsim.runs.folder import save_file

FOLDER = Path(__file__).parent.parent / "results" / "calibration"
SEED, HOLES, SECONDS, BINS = 1, 3000, 0.01, 10
LATEST_DECISION = {"six-card": 24, "six-card-knock": 34}  # a little more than an average hole has, after its opening


def forecasts(preset: str) -> pd.DataFrame:
    rules, agent, lanes = Rules.load(preset), load_agent("learned"), np.arange(HOLES)
    batch, countdown = (
        BatchState(rules, 2, HOLES, SEED),
        np.random.default_rng(SEED).integers(LATEST_DECISION[preset], size=HOLES),
    )
    batch.start(lanes, lanes)
    rows = []
    for decision in batch.decisions():
        view, actions = decision.view, agent.act(decision.view)
        if view.phase != Phase.OPEN:
            for index in np.flatnonzero(countdown[decision.games] == 0):
                lane, made = int(decision.games[index]), move_name(int(actions[index]), view.phase, rules.columns)
                advice = advise(view[index], agent="learned", seconds=SECONDS, seed=SEED + 1 + lane)
                chance = next(move["win"] for move in advice.to_dict()["moves"] if move["move"] == made)
                rows.append({"lane": lane, "seat": decision.seat, "forecast": chance})
            countdown[decision.games] -= 1
        batch.move(decision.games, actions)
    found = pd.DataFrame(rows)
    return found.assign(won=win_shares(batch.truth().strokes)[found["lane"], found["seat"]])


def binned(preset: str) -> pd.DataFrame:
    found = forecasts(preset)
    table = found.groupby(np.minimum(found["forecast"] * BINS // 1, BINS - 1)).agg(
        positions=("won", "size"), forecast=("forecast", "mean"), won=("won", "mean")
    )
    counts = zip(table["positions"], (table["won"] * table["positions"]).round().astype(int), strict=True)
    table[["won_low", "won_high"]] = [binomtest(won, size).proportion_ci(method="wilson") for size, won in counts]
    return table.reset_index(drop=True).assign(rules=preset, seed=SEED)


def plot(table: pd.DataFrame) -> object:
    inside = table["forecast"].between(table["won_low"], table["won_high"]).sum()
    title = f"The chance given is within the interval of what happened in {inside} of {len(table)} bins"
    note = f"{table['positions'].sum():,} positions from learned's play, one from each hole; 95% intervals; seed {SEED}"
    with styled(title, note, 9) as figure:
        for axes, (preset, bins) in zip(figure.subplots(1, 2, sharey=True), table.groupby("rules"), strict=True):
            forecast, won, low, high = (100 * bins[name] for name in ("forecast", "won", "won_low", "won_high"))
            axes.plot([0, 100], [0, 100], color="grey", linewidth=1)
            axes.errorbar(forecast, won, [won - low, high - won], fmt="o", markersize=4)
            axes.set(title=preset, xlabel="Chance given (%)", ylabel="Holes won (%)")
    return figure


if __name__ == "__main__":
    both = pd.concat([binned(preset) for preset in LATEST_DECISION])
    save_file(FOLDER / "bins.csv", both)
    save_file(FOLDER / "calibration.png", plot(both))
