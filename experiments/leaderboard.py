"""Measures results/leaderboard: each agent's margins, and how far some of them can be exploited.

    python experiments/leaderboard.py [RULES [AGENT]]

With RULES alone it plays the matches, and with AGENT too it runs that exploit. With neither it does everything,
which takes about an hour and a half. Each part uses one thread, so that parts can run side by side.
"""

import sys
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.runs.folder import save_file, to_json

FOLDER = Path(__file__).parent.parent / "results" / "leaderboard"
SEED = 1
GAMES = ("six-card", "six-card-knock")
AGENTS = ("learned", "learned-v1", "learned:ply=0", "montecarlo", "expert", "greedy", "random")
YARDSTICKS = ("learned", "expert", "greedy")
EXPLOIT_MINUTES = {
    "six-card": {"learned": 4, "learned-v1": 20, "expert": 5, "greedy": 5},
    "six-card-knock": {"learned": 4},  # local_response.py has more agents
}
# The slower agent of a pair decides how many holes it plays.
HOLES = dict.fromkeys(AGENTS, 1_000_000) | {"montecarlo": 600, "learned-v1": 40_000}
HOLES |= {"learned": 100_000, "learned:ply=0": 100_000}
CLOSE_MATCHES = {("learned", "learned-v1"): 300_000, ("learned", "montecarlo"): 1000}  # which need more
MARGIN = ("margin", "margin_se", "margin_low", "margin_high")


def play_matches(rules: str) -> None:
    rows = []
    for first, second in ((a, b) for place, a in enumerate(AGENTS) for b in AGENTS[place + 1 :]):
        if first in YARDSTICKS or second in YARDSTICKS:
            holes = CLOSE_MATCHES.get((first, second), min(HOLES[first], HOLES[second]))
            result = golfsim.compare(first, second, rules=rules, holes=holes, seed=SEED, threads=1).to_dict()
            rows.append({"agent": first, "opponent": second} | {key: result[key] for key in ("holes", "seed", *MARGIN)})
            print(rules, result["verdict"], flush=True)
    save_file(FOLDER / f"{rules}.margins.csv", pd.DataFrame(rows))


def exploit(rules: str, agent: str) -> None:
    minutes = EXPLOIT_MINUTES[rules][agent]
    found = golfsim.exploit(agent, rules=rules, minutes=minutes, seed=SEED, threads=1).to_dict()
    kept = {key: found[key] for key in ("version", "agent", "holes", "seed", "measuring_seed", *MARGIN, "search")}
    training = {"minutes": minutes, "holes_trained": found["training"]["holes"]}
    save_file(FOLDER / f"{rules}.exploit-{agent}.json", to_json(kept | training) + "\n")
    print(rules, found["verdict"], flush=True)


if __name__ == "__main__":
    for game in sys.argv[1:2] or GAMES:
        if not sys.argv[2:]:
            play_matches(game)
        for name in sys.argv[2:] if sys.argv[1:] else EXPLOIT_MINUTES[game]:
            exploit(game, name)
