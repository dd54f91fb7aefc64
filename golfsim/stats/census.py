"""The tallies that follow from a census, for agents in fixed seats. They lack takes, and the turns of each seat."""

from dataclasses import replace

import numpy as np

from golfsim.engine.census import Census
from golfsim.engine.features.margins import WHOLE_WIN, scaled_margin
from golfsim.engine.games import is_won
from golfsim.engine.rows import Ints
from golfsim.rules.model import Rules
from golfsim.stats.moments import MEASURES, Measure
from golfsim.stats.sums import Sums
from golfsim.stats.tally import Tally, whole


def sums_of(census: Census) -> Sums:
    """Of single holes."""
    counts = census.counts
    squares = whole(np.array([counts["turns"], counts["turns_squared"], *counts["lead_squared"]]))
    endings = {"winners": counts["winners"], "closer": counts["closer"], "stock_endings": counts["stock_endings"]}
    return {"strokes": census.strokes, "squares": squares, **endings}


def tally_of(sums: Sums) -> Tally:
    counts, winners, closer = (whole(sums[name]) for name in ("strokes", "winners", "closer"))
    players = len(counts)
    holes = winners.sum()
    turns, turns_squared, *leads_squared = sums["squares"]
    values = whole(np.arange(counts.shape[1]) - counts.shape[1] // 2)
    strokes = counts @ values
    moments = np.zeros((players, 3, MEASURES), object)
    for seat in range(players):
        shares = whole([WHOLE_WIN // bits.bit_count() if bits >> seat & 1 else 0 for bits in range(len(winners))])
        measures = {
            Measure.HOLES: (holes, holes),
            Measure.STROKES: (strokes[seat], counts[seat] @ values**2),
            Measure.MARGIN: (scaled_margin(strokes[seat], strokes.sum(), players), leads_squared[seat]),
            Measure.WIN: (winners @ shares, winners @ shares**2),
            Measure.CLOSES: (closer[seat + 1].sum(),) * 2,
            Measure.PENALISED: (closer[seat + 1, 1],) * 2,
            Measure.TABLE_TURNS: (turns, turns_squared),
        }
        for measure, (total, squares) in measures.items():
            moments[seat, :, measure] = total, squares, total
    return Tally(players, holes, moments, np.zeros((players, players), object), int(sums.get("stock_endings", 0)))


def tallies_of_games(census: Census, rules: Rules) -> tuple[Tally, Tally]:
    """By the hole, and by the game. In the second, seat 0 closes each game that was not cut off."""
    totals, (players, games) = census.totals, census.totals.shape
    by_hole = {
        Measure.HOLES: census.holes[None],
        Measure.STROKES: totals,
        Measure.MARGIN: scaled_margin(totals, totals.sum(axis=0), players),
        Measure.WIN: census.wins,
        Measure.CLOSES: census.closes,
        Measure.PENALISED: census.penalties,
        Measure.TABLE_TURNS: census.turns[None],
    }
    lowest = totals == totals.min(axis=0)
    by_game = {
        Measure.HOLES: np.ones((1, games), np.int64),
        Measure.STROKES: totals,
        Measure.WIN: lowest * (WHOLE_WIN // lowest.sum(axis=0)),
        Measure.CLOSES: np.outer(np.arange(players) == 0, is_won(rules, census.holes, totals.T)).astype(np.int64),
    }
    holes = replace(_tally(by_hole, players), stock_endings=int(census.counts["stock_endings"]))
    return holes, _tally(by_game, players)


def _tally(measures: dict[Measure, Ints], players: int) -> Tally:
    """Each measure has a row of samples for each seat, or one for them all."""
    moments = np.zeros((players, 3, MEASURES), np.int64)
    (holes,) = measures[Measure.HOLES]
    for measure, samples in measures.items():
        sums = samples.sum(axis=1), np.einsum("ij,ij->i", samples, samples), np.einsum("ij,j->i", samples, holes)
        moments[..., measure] = np.column_stack(sums)
    return Tally(players, len(holes), whole(moments), np.zeros((players, players), object))
