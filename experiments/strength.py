"""The tables of strength in docs/performance.md.

python experiments/strength.py [PRESET ...]
"""

import sys

import golfsim
from golfsim.stats.estimates import shown

SEED = 1
EXPERTS_HOLES, LEARNEDS_HOLES, SELF_PLAY_HOLES = 1_000_000, 12_000, 4000
EDITIONS_HOLES = 24_000
CLOSE_CONTESTS = {"four-card-blind": 60_000}  # where the margin is small, and needs more holes


def margin(first: str, second: str, rules: str, players: int, holes: int) -> str:
    result = golfsim.compare(first, second, rules=rules, players=players, holes=holes, seed=SEED)
    return shown(result.to_dict(), "margin", signed=True)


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
    holes, has_v1 = CLOSE_CONTESTS.get(preset, EDITIONS_HOLES), preset != "four-card-open"
    cells = [margin("learned", "learned-v1", preset, players, holes) if has_v1 else "" for players in (2, 4)]
    return [*cells, margin("learned:ply=0", "learned", preset, 2, holes)]


TABLES = {
    "Rules | `expert` over `greedy` | At 4 | `learned` over `expert` | At 4 | At 6 | Capped": over_the_heuristics,
    "Rules | `learned` over `learned-v1` | At 4 | `ply=0` over the default": among_the_networks,
}

if __name__ == "__main__":
    for headings, cells_of in TABLES.items():
        print(f"\n| {headings} |\n|{'---|' * len(headings.split('|'))}")
        for preset in sys.argv[1:] or golfsim.list_presets()["name"]:
            print(f"| `{preset}` | {' | '.join(cells_of(preset))} |", flush=True)
