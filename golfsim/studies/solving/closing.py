"""Exactly when to close, by the two expected scores. Each different position counts once."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.rules.cards import card_name, join_grid
from golfsim.solver.choice import TIE
from golfsim.solver.closing import chances_to_close
from golfsim.solver.grids import Grids
from golfsim.solver.solution import Solution
from golfsim.studies.findings import Tables


@dataclass(frozen=True)
class _Scale:
    """Whole strokes of the opponent's expected score."""

    lowest: int
    length: int

    def tally(self, theirs: Floats, gains: Floats) -> Floats:
        """(3, length): at each score, the positions, those where closing is best, and its total gain."""
        steps = np.round(theirs).astype(int).ravel() - self.lowest
        return np.array([np.bincount(steps, part, self.length) for part in (None, gains.ravel() > -TIE, gains.ravel())])

    def thresholds(self, tally: Floats) -> dict[str, Any]:
        """The opponent's scores from which closing is sometimes best, gains most as a rule, and is always best."""
        scores = self.lowest + np.flatnonzero(tally[0])
        positions, closes, gain = tally[:, scores - self.lowest]
        gain_from_here = gain[::-1].cumsum()[::-1]
        always_from_here = np.logical_and.accumulate((closes == positions)[::-1])[::-1]
        return {
            "positions": int(positions.sum()),
            "sometimes_from": int(scores[(closes > 0).argmax()]) if closes.any() else None,
            "close_from": int(scores[gain_from_here.argmax()]) if gain_from_here.max() > 0 else None,
            "always_from": int(scores[always_from_here.argmax()]) if always_from_here.any() else None,
        }


def closing_tables(solution: Solution) -> Tables:
    grids, rules = solution.grids, solution.grids.rules
    scale = _Scale(int(grids.scores[0]), int(grids.scores[-1] - grids.scores[0]) + 1)
    their_scores = _their_scores(grids)
    by_own = defaultdict[int, Any](int)
    by_grid = []
    for chances in chances_to_close(solution):
        theirs = their_scores[:, chances.opponents]
        own_scores = np.round(chances.own_scores).astype(int)
        for own in np.unique(own_scores).tolist():
            tally = scale.tally(theirs[own_scores == own], chances.gains[own_scores == own])
            by_own[own] += tally
        if rules.knock != "never":  # and so the grid has one score, whatever the card
            layout = join_grid([card_name(card, rules.ranks) for card in grids.cards[chances.grid]], rules.columns)
            by_grid.append({"grid": layout, "own": round(float(chances.own_scores[0]), 2)} | scale.thresholds(tally))

    cells = [
        {"own": own, "theirs": scale.lowest + step, "positions": int(positions)}
        | {"share_closing": closes / positions, "mean_gain": gain / positions}
        for own in sorted(by_own)
        for step, (positions, closes, gain) in enumerate(by_own[own].T.tolist())
        if positions
    ]
    thresholds = [{"own": own} | scale.thresholds(by_own[own]) for own in sorted(by_own)]
    return {"map": cells, "thresholds": thresholds, "grids": sorted(by_grid, key=lambda row: row["own"])}


def _their_scores(grids: Grids) -> Floats:
    """(cards, unfinished grids). A knocker knows the discard that they leave, so its best use is counted."""
    means = grids.mean_scores
    as_it_lies = np.tile(means[: grids.unfinished], (len(grids.chances), 1))
    if grids.rules.knock == "never" or not grids.rules.last_lap:
        return as_it_lies
    return np.asarray(np.minimum(as_it_lies, means[grids.successors].min(axis=1).T))
