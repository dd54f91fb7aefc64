"""The table of strength in docs/performance.md. The `montecarlo` rows take some minutes.

python experiments/strength.py
"""

import golfsim
from golfsim.arena.estimates import shown

SEED = 1
HOLES, SEARCH_HOLES = 1_000_000, 1500


def margin(first: str, second: str, rules: str, players: int, holes: int) -> str:
    result = golfsim.compare(first, second, rules=rules, players=players, holes=holes, seed=SEED)
    return shown(result.to_dict(), "margin", signed=True)


if __name__ == "__main__":
    print("| Rules | `expert` over `greedy` | At 4 players | Capped, against itself | At 4 players |")
    print("|---|---|---|---|---|")
    for preset in golfsim.list_presets()["name"]:
        margins = [margin("expert", "greedy", preset, players, HOLES) for players in (2, 4)]
        capped = [
            golfsim.simulate("expert", rules=preset, players=n, holes=HOLES // 10, seed=SEED).capped for n in (2, 4)
        ]
        print(f"| `{preset}` | {' | '.join(map(str, margins + capped))} |", flush=True)
    print("\n| Rules | `montecarlo` over `expert` |\n|---|---|")
    for preset in ("six-card", "six-card-knock"):
        print(f"| `{preset}` | {margin('montecarlo', 'expert', preset, 2, SEARCH_HOLES)} |", flush=True)
