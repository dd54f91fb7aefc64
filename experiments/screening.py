"""What `learned` loses by screening its moves, for docs/performance.md.

    python experiments/screening.py

It plays against the same weights given as a file, which value every move. As in depths.py, its margin is the sum of
what each differing move gains. Each is played out on fresh deals of the cards that the mover cannot see.
"""

import numpy as np

from golfsim import Rules
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.weights import shipped_weights
from golfsim.engine.batch import BatchState
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import TrueWorlds
from golfsim.stats.estimates import Estimate, shown

SEED = 1
WORLDS = 64
COUNTING = Counting(redeals=8, without_luck=True)
TABLES = {  # the rules, the players, the depth and the holes
    "`six-card`": (Rules.load("six-card"), 2, 1, 40_000),
    "`six-card`, `ply=0`": (Rules.load("six-card"), 2, 0, 40_000),
    "`six-card`, with two jokers and a last lap": (Rules.load(jokers=2, last_lap=True), 2, 1, 40_000),
    "`nine-card`": (Rules.load("nine-card"), 2, 1, 8000),
    "`play-nine`": (Rules.load("play-nine"), 2, 1, 8000),
    "`skyjo`": (Rules.load("skyjo"), 2, 1, 8000),
    "`skyjo`, for four": (Rules.load("skyjo"), 4, 1, 4000),
}


def measure(rules: Rules, players: int, ply: int, holes: int) -> tuple[Estimate, float]:
    """The screening agent's margin in a hole, and the share of its moves that differ."""
    screening = Learned(ply=ply)
    slower = Learned(shipped_weights(rules, players), ply)
    batch = BatchState(rules, players, holes, SEED)
    batch.seat([None, *[slower] * (players - 1)])
    batch.start(batch.everyone, batch.everyone, first_seats=batch.everyone % players)
    gains = np.zeros(holes)
    decisions = differences = 0
    for decision in batch.decisions():
        moves = np.array([slower.act(decision.view), screening.act(decision.view)])
        differing = np.flatnonzero(moves[0] != moves[1])
        decisions += decision.view.n
        differences += len(differing)
        if len(differing):
            games = decision.games[differing]
            copies = batch.clone(games.repeat(WORLDS)).determinize(f"{SEED} {decisions}")
            worlds = TrueWorlds(copies, copies.everyone, seat=0, salt=1)
            played = rollout(worlds, moves[:, differing].repeat(WORLDS, axis=1), [slower] * players, COUNTING)
            gains[games] += played.gaps.reshape(-1, WORLDS).mean(axis=1)
        batch.move(decision.games, moves[1])
    return Estimate(gains.mean(), gains.std(ddof=1) / holes**0.5, holes), differences / decisions


if __name__ == "__main__":
    print("| Table | Moves that differ | Margin | Holes |\n|---|---|---|---|")
    for name, table in TABLES.items():
        margin, share = measure(*table)
        print(
            f"| {name} | {share:.2%} | {shown(margin.columns('margin'), 'margin', True)} | {table[-1]:,} |", flush=True
        )
