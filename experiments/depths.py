"""What `learned:ply=2` gains over the default depth, and how long it takes.

    python experiments/depths.py [RULES [HOLES]]

The two agree on most moves, so a match would need hours. But by the performance difference lemma, the margin is
the sum of what each differing move gains when the default plays on. Each is measured on fresh playouts, from the cards
that really lie in the grids.
"""

import sys
import time

import numpy as np

from golfsim import Rules, load_agent
from golfsim.engine.batch import BatchState
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import TrueWorlds
from golfsim.stats.estimates import Estimate, shown

SEED = 1
HOLES = 2000
WORLDS = 256
COUNTING = Counting(redeals=8, without_luck=True)
DEFAULT, DEEPER = load_agent("learned"), load_agent("learned:ply=2")


def advantage(batch: BatchState, game: int, moves: list[int], seed: str) -> float:
    """Of the second move over the first. Each copy of the hole has a stock of its own."""
    copies = batch.clone(np.full(WORLDS, game), seed=seed)
    return rollout(TrueWorlds(copies, copies.everyone, seat=0, salt=1), moves, [DEFAULT] * 2, COUNTING).gaps.mean()


def measure(rules: str, holes: int) -> tuple[Estimate, float]:
    """The gain in a hole, and the seconds of a decision."""
    batch = BatchState(Rules.load(rules), 2, holes, SEED)
    batch.seat([None, DEFAULT])
    batch.start(batch.everyone, batch.everyone, first_seats=batch.everyone % 2)
    gains, seconds, decisions = np.zeros(holes), 0.0, 0
    for decision in batch.decisions():
        view, started = decision.view, time.process_time()
        actions = DEEPER.act(view)
        seconds, decisions = seconds + time.process_time() - started, decisions + view.n
        usual = DEFAULT.act(view)
        for index in np.flatnonzero(actions != usual):
            moves, seed = [usual[index], actions[index]], f"{SEED} {decisions} {index}"
            gains[decision.games[index]] += advantage(batch, decision.games[index], moves, seed)
        batch.move(decision.games, actions)
    return Estimate(gains.mean(), gains.std(ddof=1) / holes**0.5, holes), seconds / decisions


if __name__ == "__main__":
    print("| Rules | `ply=2` over the default | Holes | A decision |\n|---|---|---|---|")
    for name in sys.argv[1:2] or ("six-card", "six-card-knock"):
        count = int(sys.argv[2]) if sys.argv[2:] else HOLES
        measure(name, 4)  # so that compiling is not timed
        gain, seconds = measure(name, count)
        print(f"| `{name}` | {shown(gain.columns('gain'), 'gain', signed=True)} | {count:,} | {1e3 * seconds:.1f} ms |")
