"""Measures `learned` against `expert` under house rules, for docs/performance.md.

    python experiments/house_rules.py [jokers [PRESET ...] | drawn]

`jokers` prints a table of each preset with two jokers. `drawn` writes results/house-rules.csv, of family tables that
played no part in making or choosing the weights.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import golfsim
from golfsim import Rules
from golfsim.agents.learned.coverage import FAMILIES
from golfsim.learning.tables import draw_family_table
from golfsim.rules.wording import title
from golfsim.runs.folder import save_file
from golfsim.stats.estimates import shown

PATH = Path(__file__).parent.parent / "results" / "house-rules.csv"
TABLES, SEED = 40, 2027
MOST_PLAYERS = 6
HOLES, SELF_PLAY_HOLES, JOKERS_HOLES = 8000, 1000, 60_000
MOST_HOLES = 8 * HOLES  # at a table where the margin is small


def over_expert(rules: Rules, players: int, holes: int) -> dict[str, float]:
    result = golfsim.compare("learned", "expert", rules=rules, players=players, holes=holes, seed=SEED).to_dict()
    return {name: result[name] for name in ("holes", "margin", "margin_se", "margin_low", "margin_high")}


def jokers(*presets: str) -> None:
    print("| Rules | As it is | With two jokers | Holes |\n|---|---|---|---|")
    for name in presets or FAMILIES:
        holes = JOKERS_HOLES // (3 if name.startswith("nine") else 1)
        margins = [shown(over_expert(Rules.load(name, jokers=count), 2, holes), "margin", True) for count in (0, 2)]
        print(f"| `{name}` | {' | '.join(margins)} | {holes:,} |", flush=True)


def drawn() -> None:
    generator = np.random.default_rng(SEED)
    rows = []
    while len(rows) < TABLES:
        rules, players = draw_family_table(generator, Rules.load(FAMILIES[len(rows) % len(FAMILIES)]))
        if players > MOST_PLAYERS:
            continue
        row = over_expert(rules, players, HOLES)
        if row["margin"] < 4 * row["margin_se"]:
            row = over_expert(rules, players, MOST_HOLES)
        capped = golfsim.simulate("learned", rules=rules, players=players, holes=SELF_PLAY_HOLES, seed=SEED).capped
        rows.append(
            {"players": players, "seed": SEED, **row, "capped": capped / SELF_PLAY_HOLES, "rules": title(rules)}
        )
        print(rows[-1], flush=True)
    save_file(PATH, pd.DataFrame(rows))


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("jokers", "drawn"):
        {"jokers": jokers, "drawn": drawn}[part](*sys.argv[2:])
