"""Two uses for a learned value in playouts: taking out each card's luck, or cutting the playout short.

    python experiments/shortcuts.py

Each estimates the gap between the best two places for a card in hand. Its error is from a long run of whole playouts.
"""

import time

import numpy as np

from golfsim import Phase, Rules, View, load_agent
from golfsim.advice.symmetry import stand_ins
from golfsim.agents.base import leaving
from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import determinize
from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import LANES
from golfsim.engine.view import snapshot_of
from golfsim.search.beliefs import belief_of
from golfsim.search.playouts import Playouts
from golfsim.search.values import MARGIN, margins

RULES, LEARNED = Rules.load("six-card"), load_agent("learned")
POLICY = LEARNED.policy(RULES, 2)
SEED, POSITIONS, BLOCKS, REFERENCE_BLOCKS, HORIZON = 1, 40, 16, 80, 2


def positions() -> list[View]:
    batch, found = BatchState(RULES, 2, POSITIONS, SEED), []
    batch.deal(np.arange(POSITIONS), np.arange(POSITIONS))
    for decision in batch.decisions():
        view = decision.view
        if view.phase == Phase.PLACE and not decision.seat:
            found += [view[index] for index in np.flatnonzero(view.turn == decision.lanes % 4)]
        batch.move(decision.lanes, LEARNED.act(view))
    return found


def without_luck(game: View, moves: list[int], first: int = 0, blocks: int = BLOCKS) -> np.ndarray:
    playouts = Playouts(snapshot_of(game), belief_of(snapshot_of(game), None), LEARNED)
    return np.subtract(*playouts.play(moves, first, blocks)[..., MARGIN]) / blocks


def cut_short(game: View, moves: list[int]) -> np.ndarray:
    position, lanes, results = snapshot_of(game), np.arange(BLOCKS * LANES), []
    belief, sights, spot = belief_of(position, None), position.sights.address, int(position.spots[0])
    for move in moves:
        batch, values = BatchState(RULES, 2, len(lanes), 0), np.full(len(lanes), np.nan)
        determinize(rulebook(RULES, 2).address, sights, spot, belief.address, batch.memory.address, BLOCKS, 0)
        batch.seat(0, leaving(LEARNED, RULES, 2, [Phase.DRAW]))
        batch.seat(1, POLICY)
        batch.move(lanes, np.full(len(lanes), move))
        for turn in range(1, HORIZON + 1):
            if decision := batch.waiting(0, Phase.DRAW):
                worth = decision.snapshot.action_values(POLICY).action
                if turn == HORIZON:
                    values[decision.lanes] = worth.max(axis=1)
                else:
                    batch.move(decision.lanes, worth.argmax(axis=1))
        results.append(np.where(np.isnan(values), margins(batch.read("strokes", lanes, 2))[:, 0], values))
    return np.subtract(*results).reshape(BLOCKS, LANES).mean(axis=0)


if __name__ == "__main__":
    trials = {without_luck: [], cut_short: []}
    for game in positions():
        worth = snapshot_of(game).action_values(POLICY).action[0]
        moves = sorted(set(stand_ins(game).values()), key=lambda move: -worth[move])[:2]
        truth = without_luck(game, moves, BLOCKS, REFERENCE_BLOCKS)
        for method, rows in trials.items():
            started, batches = time.process_time(), method(game, moves)
            noise, true_noise = batches.var(ddof=1) / LANES, truth.var(ddof=1) / LANES
            bias = (batches.mean() - truth.mean()) ** 2 - noise - true_noise
            rows.append([bias, noise * (time.process_time() - started)])
    print("| Method | Squared bias | Variance after a second |\n|---|---|---|")
    for method, rows in trials.items():
        means, widths = np.mean(rows, axis=0), 2 * np.std(rows, axis=0, ddof=1) / np.sqrt(len(rows))
        cells = [f"{mean:.4f} ± {width:.4f}" for mean, width in zip(means, widths, strict=True)]
        print(f"| {method.__name__.replace('_', ' ')} | {' | '.join(cells)} |")
