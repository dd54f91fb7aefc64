"""Exactly when to close, by the two expected scores: every position is counted, and none is sampled."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from golfsim.agents.card.wording import verb
from golfsim.engine.features.margins import Floats
from golfsim.figures import GAIN_COLOURS, styled
from golfsim.rules.cards import card_name, join_grid
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.solver.closing import chances_to_close
from golfsim.solver.grids import Grids
from golfsim.solver.policy import TIE
from golfsim.solver.solution import Solution
from golfsim.studies.report import Findings, Section

_ROWS_SHOWN, _CASES_TOLD = 16, 4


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


def add_closing(findings: Findings, solution: Solution) -> None:
    grids, rules = solution.grids, solution.grids.rules
    scale = _Scale(int(grids.scores[0]), int(grids.scores[-1] - grids.scores[0]) + 1)
    their_scores, by_own, by_grid = _their_scores(grids), defaultdict[int, Any](int), []
    for chances in chances_to_close(solution):
        theirs, own_scores = their_scores[:, chances.opponents], np.round(chances.own_scores).astype(int)
        for own in np.unique(own_scores).tolist():
            tally = scale.tally(theirs[own_scores == own], chances.gains[own_scores == own])
            by_own[own] += tally
        if rules.knock != "never":  # and so the grid has one score, whatever the card
            layout = join_grid([card_name(card, rules.ranks) for card in grids.cards[chances.grid]], rules.columns)
            by_grid.append({"grid": layout, "own": round(float(chances.own_scores[0]), 2)} | scale.thresholds(tally))

    cells = findings.tables["map"] = [
        {"own": own, "theirs": scale.lowest + step, "positions": int(positions)}
        | {"share_closing": closes / positions, "mean_gain": gain / positions}
        for own in sorted(by_own)
        for step, (positions, closes, gain) in enumerate(by_own[own].T.tolist())
        if positions
    ]
    thresholds = findings.tables["thresholds"] = [
        {"own": own} | scale.thresholds(by_own[own]) for own in sorted(by_own)
    ]
    findings.tables["grids"] = sorted(by_grid, key=lambda row: row["own"])
    _add_words(findings, rules, thresholds)
    findings.drawings["map"] = lambda note: _draw(rules, cells, thresholds, note)


def _their_scores(grids: Grids) -> Floats:
    """(cards, unfinished grids). A knocker knows the discard that they leave, so its best use is counted."""
    means = grids.mean_scores
    as_it_lies = np.tile(means[: grids.unfinished], (len(grids.chances), 1))
    if grids.rules.knock == "never" or not grids.rules.last_lap:
        return as_it_lies
    return np.asarray(np.minimum(as_it_lies, means[grids.successors].min(axis=1).T))


def _their_label(rules: Rules) -> str:
    return "expected score" + ", with the top discard if it helps" * (rules.knock != "never" and rules.last_lap)


def _add_words(findings: Findings, rules: Rules, thresholds: list[dict[str, Any]]) -> None:
    act, paying = verb(rules), [row for row in thresholds if row["close_from"] is not None]
    when = " with the card that you drew" * (rules.knock == "never")
    cases = [f"{row['own']} against {row['close_from']} or more" for row in _spread(paying, _CASES_TOLD)]
    answer = [
        f"As a rule, {act}{when} on {listed(cases, 'or')}. That is your expected score against the opponent's "
        f"{_their_label(rules)}."
        if paying
        else f"There is no score of the opponent's from which it pays as a rule to {act}."
    ]
    ever = [row["own"] for row in thresholds if row["sometimes_from"] is not None]
    if ever and ever[-1] < thresholds[-1]["own"]:
        answer.append(f"Never {act}{when} on an expected score over {ever[-1]}.")
    findings.answer += answer
    method = (
        f"In each of {sum(row['positions'] for row in thresholds):,} positions, the exact value of closing was set "
        "against that of the best other move. An expected score allows for every way that the face-down cards could "
        "lie, matches included, and is rounded. Between 'sometimes' and 'always' the cards themselves decide, and "
        "golfsim advise gives the exact answer. 'As a rule' is the threshold that gains most when each different "
        "position counts once, however rare it is in play."
    )
    headings = {"sometimes_from": "Sometimes from", "close_from": "As a rule from", "always_from": "Always from"}
    table = [
        {"Your expected score": row["own"]}
        | {heading: "never" if row[name] is None else row[name] for name, heading in headings.items()}
        for row in _spread([row for row in thresholds if row["own"] in ever], _ROWS_SHOWN)
    ]
    note = f"The table gives the opponent's {_their_label(rules)}."
    findings.sections.append(Section(f"When to {act}", [method, note], "map", table))


def _spread(rows: list[dict[str, Any]], most: int) -> list[dict[str, Any]]:
    """Evenly spaced rows, from the first."""
    return rows[:: max(-(-len(rows) // most), 1)]


def _draw(rules: Rules, cells: list[dict[str, Any]], thresholds: list[dict[str, Any]], note: str) -> Figure:
    act, table = verb(rules), pd.DataFrame(cells)
    shares = table.pivot(index="own", columns="theirs", values="share_closing")
    paying = pd.DataFrame(thresholds).dropna(subset="close_from")
    key = f"Each different position counts once. {note}"
    with styled(f"Exactly when to {act}: always in dark blue, and never in dark red", key, 8, 6) as figure:
        axes = figure.subplots()
        image = axes.pcolormesh(
            shares.columns, shares.index, 100 * shares, cmap=GAIN_COLOURS, vmin=0, vmax=100, shading="nearest"
        )
        axes.plot(paying["close_from"], paying["own"], "o", color="black", markersize=3, label=f"As a rule, {act} from")
        own = "Your score on going out" if rules.knock == "never" else "Your expected score"
        axes.set(xlabel=f"The opponent's {_their_label(rules)} (strokes)", ylabel=f"{own} (strokes)")
        axes.grid(visible=False)
        axes.legend(loc="upper left", frameon=True)
        figure.colorbar(image, label=f"Positions in which it is best to {act} (%)")
    return figure
