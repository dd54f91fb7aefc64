"""What `learned:ply=2` gains over the default depth, and how long it takes.

    python experiments/depths.py [RULES [HOLES]]

The two agree on most moves, so a match would need hours. But by the performance difference lemma, the margin is
the sum of what each differing move gains when the default plays on. Each is measured on fresh playouts, in which the
opponent holds the private cards that they really have.
"""

import sys
import time

import numpy as np

from golfsim import Rules, View, load_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import belief_of_cards
from golfsim.engine.state import LOOKED_AT
from golfsim.engine.view import snapshot_of
from golfsim.rules.cards import HIDDEN
from golfsim.search.close_calls import final_margins
from golfsim.stats.estimates import Estimate, shown

SEED, HOLES, WORLDS, REDEALS = 1, 2000, 256, 8
DEFAULT, DEEPER = load_agent("learned"), load_agent("learned:ply=2")


def advantage(game: View, true_cards: np.ndarray, moves: list[int], seed: str) -> float:
    """Of the second move over the first."""
    players, slots = np.nonzero(game.cards[0] == HIDDEN)
    status = snapshot_of(game).read("status", game.players, game.rules.slots)[0]
    is_secret = status[players, slots] & LOOKED_AT != 0
    likelihood = ~is_secret[:, None] | (np.arange(len(game.ranks)) == true_cards[players, slots, None])
    order = np.argsort(~is_secret, kind="stable")
    belief = belief_of_cards(players[order], slots[order], likelihood[order])
    batch = BatchState.from_view(game, WORLDS, seed, belief, copies=2)
    luck = batch.measure_luck()
    batch.seat([DEFAULT, DEFAULT])
    batch.move(batch.everyone, np.repeat(moves, WORLDS))
    usual, deeper = (final_margins(batch, REDEALS)[:, 0] - luck.ravel()).reshape(2, WORLDS).mean(axis=1)
    return deeper - usual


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
        usual, cards = DEFAULT.act(view), batch.truth(decision.games).cards
        for index in np.flatnonzero(actions != usual):
            moves, seed = [usual[index], actions[index]], f"{SEED} {decisions} {index}"
            gains[decision.games[index]] += advantage(view[index], cards[index], moves, seed)
        batch.move(decision.games, actions)
    return Estimate(gains.mean(), gains.std(ddof=1) / holes**0.5, holes), seconds / decisions


if __name__ == "__main__":
    print("| Rules | `ply=2` over the default | Holes | A decision |\n|---|---|---|---|")
    for name in sys.argv[1:2] or ("six-card", "six-card-knock"):
        count = int(sys.argv[2]) if sys.argv[2:] else HOLES
        measure(name, 4)  # so that compiling is not timed
        gain, seconds = measure(name, count)
        print(f"| `{name}` | {shown(gain.columns('gain'), 'gain', signed=True)} | {count:,} | {1e3 * seconds:.1f} ms |")
