"""Two uses for a learned value in playouts: taking out each card's luck, or cutting the playout short.

    python experiments/shortcuts.py

Each estimates the gap between the best two places for a card in hand. Its error is from a long run of whole playouts.
"""

import time

import numpy as np

from golfsim import Phase, Rules, View, load_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import margins
from golfsim.engine.simd import LANES
from golfsim.search.beliefs import belief_of
from golfsim.search.playouts import Evaluator, Playouts
from golfsim.search.symmetry import stand_ins
from golfsim.search.values import MARGIN

RULES, LEARNED = Rules.load("six-card"), load_agent("learned")
SEED, POSITIONS, BLOCKS, REFERENCE_BLOCKS, HORIZON = 1, 40, 16, 80, 2


def positions() -> list[View]:
    batch, found = BatchState(RULES, 2, POSITIONS, SEED), []
    batch.start(batch.everyone, batch.everyone)
    for decision in batch.decisions():
        view = decision.view
        if view.phase == Phase.PLACE and not decision.seat:
            found += [view[index] for index in np.flatnonzero(view.turn == decision.games % 4)]
        batch.move(decision.games, LEARNED.act(view))
    return found


def without_luck(game: View, moves: list[int], first: int = 0, blocks: int = BLOCKS) -> np.ndarray:
    playouts = Playouts(game, belief_of(game, None), Evaluator(LEARNED))
    return np.subtract(*playouts.play(moves, first, blocks)[..., MARGIN]) / blocks


def cut_short(game: View, moves: list[int]) -> np.ndarray:
    results = []
    for move in moves:
        batch, values = BatchState.from_view(game, BLOCKS * LANES, SEED), np.full(BLOCKS * LANES, np.nan)
        batch.seat([None, LEARNED])
        batch.move(batch.everyone, np.full(batch.size, move))
        for decision in batch.decisions():
            view = decision.view
            worth = LEARNED.values(view)
            if view.phase == Phase.DRAW:
                at_the_horizon = view.turn == game.turn[0] + HORIZON
                values[decision.games[at_the_horizon]] = worth.max(axis=1)[at_the_horizon]
            batch.move(decision.games, worth.argmax(axis=1))
        results.append(np.where(np.isnan(values), margins(batch.truth().strokes)[:, 0], values))
    return np.subtract(*results).reshape(BLOCKS, LANES).mean(axis=0)


if __name__ == "__main__":
    trials = {without_luck: [], cut_short: []}
    for game in positions():
        worth = LEARNED.values(game)[0]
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
