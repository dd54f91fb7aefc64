"""Measures results/leaderboard/six-card-knock.local-response.csv: how far some agents can be beaten with search.

    python experiments/local_response.py

The response is `learned`, with the search of `exploit` on top and no training. It takes four minutes of one core.
"""

import math
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.learning.lookahead import search_gain
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import save_file
from golfsim.stats.estimates import Estimate

PATH = Path(__file__).parent.parent / "results" / "leaderboard" / "six-card-knock.local-response.csv"
GAME = "six-card-knock"
TARGETS = ("learned", "basic", "expert")
SEED = 1
HOLES = 60_000
SEARCH_SECONDS = 80


def measure(target: str) -> dict[str, object]:
    alone = golfsim.compare("learned", target, rules=GAME, holes=HOLES, seed=SEED, threads=1)
    response, opponent = map(golfsim.load_agent, ("learned", target))
    gain = search_gain(response, opponent, RunConfig.checked(GAME, 2, SEED, 1), SEARCH_SECONDS, None)
    total = Estimate(alone.margin + gain.mean, math.hypot(alone.margin_se, gain.se), gain.samples)
    sizes = {"agent": target, "seed": SEED, "holes": HOLES, "searched_holes": 2 * gain.samples}
    return sizes | total.columns("margin") | gain.columns("gain")


if __name__ == "__main__":
    save_file(PATH, pd.DataFrame(map(measure, TARGETS)))
