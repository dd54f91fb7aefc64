"""Measures results/house-rules.csv: `learned` at drawn tables that its training never saw.

    python experiments/house_rules.py [TRAINED]

At the first TRAINED tables it also trains an agent for three minutes, from nothing. Each part uses one thread.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import golfsim
from golfsim.learning.tables import draw_table
from golfsim.rules.wording import title
from golfsim.runs.folder import save_file

PATH = Path(__file__).parent.parent / "results" / "house-rules.csv"
TABLES, SEED = 40, 2026  # training draws its tables from other seeds
HOLES, SELF_PLAY_HOLES, MINUTES = 8000, 1000, 3


def margin(agent: object, name: str, table: dict[str, object]) -> dict[str, float]:
    result = golfsim.compare(agent, "expert", holes=HOLES, **table).to_dict()
    return {f"{name}{part}": result[f"margin{part}"] for part in ("", "_se", "_low", "_high")}


if __name__ == "__main__":
    generator, trained, rows = np.random.default_rng(SEED), int(sys.argv[1]) if sys.argv[1:] else TABLES, []
    for number in range(TABLES):
        rules, players = draw_table(generator)
        table = {"rules": rules, "players": players, "seed": SEED, "threads": 1}
        row = {"players": players, "holes": HOLES, "seed": SEED} | margin("learned", "margin", table)
        row["capped"] = golfsim.simulate("learned", holes=SELF_PLAY_HOLES, **table).capped / SELF_PLAY_HOLES
        if number < trained:
            row |= margin(golfsim.train(minutes=MINUTES, **table).agent, "trained", table)
        rows.append(row | {"rules": title(rules)})
        print(rows[-1], flush=True)
    save_file(PATH, pd.DataFrame(rows))
