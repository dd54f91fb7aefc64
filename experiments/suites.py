"""Measures results/benchmark: the built-in agents' scores in each suite, and whether v2 ranks them as their matches do.

    python experiments/suites.py v1|v2 [AGENT ...]    the scores of these agents
    python experiments/suites.py order [AGENT ...]    their matches with each other agent, in each game of v2

The other agents' rows are kept. With no agent named it measures all, in about twenty minutes of one thread.
"""

import itertools
import sys
import time
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.benchmarking.suites import SUITES, Fixture
from golfsim.runs.folder import save_file

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "results" / "benchmark"
NUMPY_AGENT = "agents/improved_heuristic.py"
AGENTS = (
    "optimal",
    "learned",
    "learned:ply=0",
    "learned-v1",
    "montecarlo",
    "basic",
    "expert",
    "casual",
    "greedy",
    "random",
)
FEWER_HOLES = {"montecarlo": 200}  # in each match: the whole suite would take it half a day
PAIR_HOLES = {"montecarlo": 72, "learned-v1": 5400}  # the slower agent of a pair decides
USUAL_PAIR_HOLES = 10_800
PAIR_SEED = 1


def scores(suite: str, agents: list[str]) -> None:
    for agent in agents:
        started = time.process_time()
        result = golfsim.benchmark(agent, suite=suite, holes=FEWER_HOLES.get(agent), threads=1)
        fields = ("suite", "complete", "holes", "score", "score_se", "score_low", "score_high")
        overall = pd.DataFrame([result.to_dict()], columns=fields).assign(seconds=round(time.process_time() - started))
        for name, rows in {"scores": overall, "games": result.games, "matches": result.matches}.items():
            path = FOLDER / suite / f"{name}.csv"
            earlier = pd.read_csv(path).query("agent != @agent") if path.exists() else None
            rows.insert(0, "agent", agent)
            save_file(path, pd.concat([earlier, rows]))
        print(result.verdict, flush=True)


def own_match(fixture: Fixture, first: str, second: str) -> dict[str, float]:
    """The first agent's lead among copies of the second, in the game's own measure."""
    holes = min(PAIR_HOLES.get(agent, USUAL_PAIR_HOLES) for agent in (first, second))
    by_games = fixture.scored_by == "games"
    size = {"games": holes // 9} if by_games else {"holes": holes}
    table = {"rules": fixture.rules, "players": fixture.players}
    match = golfsim.compare(first, second, **table, **size, seed=PAIR_SEED, threads=1).to_dict()
    name, level = ("win", 1 / fixture.players) if by_games else ("margin", 0)
    return {"holes": match["holes"]} | {f"lead{part}": match[name + part] - level for part in ("", "_low", "_high")}


def order(agents: list[str]) -> None:
    path = FOLDER / "v2" / "order.csv"
    by_game = pd.read_csv(FOLDER / "v2" / "games.csv").query("agent in @AGENTS")
    rows = []
    for fixture in SUITES["v2"]:
        ranked = by_game[by_game["game"] == fixture.game].sort_values("score", ascending=False)
        for higher, lower in itertools.combinations(ranked.itertuples(), 2):
            if higher.agent not in agents and lower.agent not in agents:
                continue
            gap = {
                "score_gap": higher.score - lower.score,
                "score_gap_se": (higher.score_se**2 + lower.score_se**2) ** 0.5,
            }
            pair = {"game": fixture.game, "higher": higher.agent, "lower": lower.agent, "seed": PAIR_SEED}
            rows.append(pair | gap | own_match(fixture, higher.agent, lower.agent))
        print(fixture.game, flush=True)
    earlier = pd.read_csv(path).query("higher not in @agents and lower not in @agents") if path.exists() else None
    save_file(path, pd.concat([earlier, pd.DataFrame(rows).round(4)]))


if __name__ == "__main__":
    part, *chosen = sys.argv[1:] or [""]
    if part in SUITES:
        scores(part, chosen or [*AGENTS, NUMPY_AGENT])
    elif part == "order":
        order(chosen or [*AGENTS])
    else:
        sys.exit(__doc__)
