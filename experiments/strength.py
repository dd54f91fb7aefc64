"""The tables of strength in docs/performance.md.

python experiments/strength.py [heuristics|networks [PRESET ...]]
"""

import sys

import numpy as np

import golfsim
from golfsim.engine.batch import BatchState
from golfsim.learning.selfplay import final_margins
from golfsim.stats.estimates import Estimate, shown

SEED = 1
EXPERTS_HOLES, LEARNEDS_HOLES, SELF_PLAY_HOLES = 1_000_000, 12_000, 4000
AT_ONCE, REDEALS = 1024, 8
NETWORKS_HOLES = {"six-card": 12 * 8192, "six-card-knock": 12 * 8192, "four-card": 6 * 8192}
NETWORKS_HOLES |= {"four-card-blind": 6 * 8192}
LARGE_GAMES_HOLES = 2 * 8192
CLOSE_CONTESTS = {"four-card-blind": 60_000}  # where the margin is small, and needs more holes


def margin(first: str, second: str, rules: str, players: int, holes: int) -> str:
    result = golfsim.compare(first, second, rules=rules, players=players, holes=holes, seed=SEED)
    return shown(result.to_dict(), "margin", signed=True)


def margin_without_luck(first: str, second: str, rules: str, players: int, holes: int) -> str:
    """On duplicate deals, less what the networks made of each card that came to light, which averages 0."""
    seated = [golfsim.load_agent(name) for name in (first, *[second] * (players - 1))]

    def play(first_deal: int, first_seat: int) -> np.ndarray:
        batch = BatchState(golfsim.Rules.load(rules), players, AT_ONCE, SEED)
        luck = batch.measure_luck(0)
        batch.seat(seated)
        batch.start(batch.everyone, first_deal + batch.everyone, first_seats=first_seat)
        batch.advance()
        return final_margins(batch, REDEALS)[:, 0] - luck.ravel()

    starts = range(0, holes // players, AT_ONCE)
    deals = np.concatenate([np.mean([play(start, seat) for seat in range(players)], axis=0) for start in starts])
    estimate = Estimate(deals.mean(), deals.std(ddof=1) / len(deals) ** 0.5, len(deals))
    return shown(estimate.columns("margin"), "margin", signed=True)


def capped(rules: str) -> int:
    """Of the holes that `learned` plays against itself, at a table of 2 and a quarter as many at 4."""
    sizes = {2: SELF_PLAY_HOLES, 4: SELF_PLAY_HOLES // 4}
    return sum(golfsim.simulate("learned", rules=rules, players=n, holes=sizes[n], seed=SEED).capped for n in sizes)


def over_the_heuristics(preset: str) -> list[str]:
    holes = CLOSE_CONTESTS.get(preset, LEARNEDS_HOLES)
    cells = [margin("expert", "greedy", preset, players, EXPERTS_HOLES) for players in (2, 4)]
    return [
        *cells,
        *(margin("learned", "expert", preset, players, holes) for players in (2, 4, 6)),
        str(capped(preset)),
    ]


def among_the_networks(preset: str) -> list[str]:
    holes, has_v1 = NETWORKS_HOLES.get(preset, LARGE_GAMES_HOLES), preset != "four-card-open"
    cells = [margin_without_luck("learned", "learned-v1", preset, size, holes) if has_v1 else "" for size in (2, 4)]
    return [*cells, margin_without_luck("learned:ply=0", "learned", preset, 2, holes), f"{holes:,}"]


TABLES = {
    "heuristics": (
        "Rules | `expert` over `greedy` | At 4 | `learned` over `expert` | At 4 | At 6 | Capped",
        over_the_heuristics,
    ),
    "networks": ("Rules | `learned` over `learned-v1` | At 4 | `ply=0` over the default | Holes", among_the_networks),
}

if __name__ == "__main__":
    for headings, cells_of in map(TABLES.get, sys.argv[1:2] or TABLES):
        print(f"\n| {headings} |\n|{'---|' * len(headings.split('|'))}")
        for preset in sys.argv[2:] or golfsim.list_presets()["name"]:
            print(f"| `{preset}` | {' | '.join(cells_of(preset))} |", flush=True)
