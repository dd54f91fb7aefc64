"""The engine's counts of how holes ended, and the tally that follows from them for single holes in fixed seats."""

import numpy as np

from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.features.margins import scaled_margin
from golfsim.engine.queue import Census
from golfsim.engine.simd import Memory
from golfsim.rules.model import Rules
from golfsim.stats.moments import MEASURES, WHOLE_WIN, Measure
from golfsim.stats.sums import Sums
from golfsim.stats.tally import Tally, whole


class Counts:
    def __init__(self, rules: Rules, players: int) -> None:
        bound, self.memory = strokes_bound(rules), Memory(Census)
        self._strokes = np.zeros((2 * bound + 2, players), np.int64)
        self.memory.array["strokes"], self.memory.array["lowest"] = self._strokes.ctypes.data, -bound
        self.memory.array["rows"] = len(self._strokes) - 1

    def sums(self) -> Sums:
        """`strokes` has how often each seat took each number of them, from minus `strokes_bound` up."""
        if self._strokes[-1].any():
            raise OverflowError("A score lay beyond strokes_bound, which must allow for every rule.")
        census = self.memory.array[0]
        squares = whole(np.array([census["turns"], census["turns_squared"], *census["lead_squared"]]))
        return {
            "strokes": self._strokes[:-1].T,
            "winners": census["winners"],
            "closer": census["closer"],
            "squares": squares,
        }


def tally_of(sums: Sums) -> Tally:
    """Takes, and each seat's own turns, are not counted."""
    counts, winners, closer = (whole(sums[name]) for name in ("strokes", "winners", "closer"))
    players, holes, (turns, turns_squared, *leads_squared) = len(counts), winners.sum(), sums["squares"]
    values = whole(np.arange(counts.shape[1]) - counts.shape[1] // 2)
    strokes, moments = counts @ values, np.zeros((players, 3, MEASURES), object)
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
    return Tally(players, holes, moments, np.zeros((players, players), object))
