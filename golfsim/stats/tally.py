"""Exact running sums of what each agent did, from which every statistic is derived.

A sample is a deal or a whole game, with all the rotations of it that were played. The sums are
whole numbers, so they are the same however the samples were split into chunks.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from golfsim.engine.features.margins import WHOLE_WIN
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.state import NONE
from golfsim.rules.model import Rules
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.stats.estimates import Estimate
from golfsim.stats.moments import SQUARE, SUM, Measure, Moments, sum_samples

_SHARES = (Measure.WIN, Measure.CLOSES, Measure.PENALISED, Measure.TAKES)

whole: Callable[[Any], Any] = np.frompyfunc(int, 1, 1)
"""An array as Python's ints, which never overflow."""


@dataclass(frozen=True)
class Tally:
    players: int
    samples: int
    sums: Any  # (agents, 3, measures), as Python's unbounded ints
    products: Any  # (agents, agents): of their strokes
    stock_endings: int = 0  # holes that nobody closed before the stock ran out
    exact: frozenset[Measure] = frozenset()  # those that chance has no part in

    @classmethod
    def of(cls, outcomes: Sequence[Any], owners: Sequence[int], bounds: Sequence[Ints] = ()) -> "Tally":
        """Sums the rows of each rotation. `owners` gives the agent in each seat of the first."""
        agents = max(owners) + 1
        players = len(owners)
        sums = Memory(Moments, agents)
        edges = np.array(bounds or [np.arange(len(rows) + 1) for rows in outcomes], np.int64)
        seated = [[owners[(seat - rotation) % players] for seat in range(players)] for rotation in range(len(outcomes))]
        sum_samples(np.array([_address(rows) for rows in outcomes]), edges, np.array(seated), agents, sums.address)
        moments = sums.array["moment"].sum(axis=-1)
        products = sums.array["product"][:, :agents].sum(axis=-1)
        stock_endings = sum(int(((rows["closer"] == NONE) & (rows["capped"] == 0)).sum()) for rows in outcomes)
        return cls(players, edges.shape[1] - 1, whole(moments), whole(products), stock_endings)

    def knowing(self, rules: Rules, mirrored: bool) -> "Tally":
        """With the figures that the rules fix marked as exact. `mirrored` is one agent, rotated among its copies."""
        fixed = {Measure.MARGIN, Measure.WIN} if mirrored else set()
        if not rules.penalises:
            fixed.add(Measure.PENALISED)
        if why_holes_cannot_end(rules):
            fixed |= {Measure.CLOSES, Measure.PENALISED, Measure.TABLE_TURNS}
        return replace(self, exact=frozenset(fixed))

    @property
    def holes(self) -> int:
        return int(self.sums[:, SUM, Measure.HOLES].sum()) // self.players

    @property
    def capped(self) -> int:
        return self.holes - int(self.sums[:, SUM, Measure.CLOSES].sum()) - self.stock_endings

    def estimate(self, agent: int, measure: Measure) -> Estimate:
        """A measure's mean for a hole or, for takes, a turn."""
        ratio = self._ratio(agent, measure)
        if measure in self.exact:
            return ratio.as_exact()
        size = self._usual_swing(agent) if measure in (Measure.MARGIN, Measure.STROKES) else 1
        return replace(ratio, is_share=measure in _SHARES).allowing_for_unmet(size, self.samples)

    def _usual_swing(self, agent: int) -> float:
        """The strokes by which a deal that goes another way is taken to differ: their standard deviation."""
        deviation = self._ratio(agent, Measure.STROKES).se * math.sqrt(self.samples)
        return deviation if deviation > 1 else 1

    def _ratio(self, agent: int, measure: Measure) -> Estimate:
        sums = self.sums[agent]
        base = Measure.TURNS if measure == Measure.TAKES else Measure.HOLES
        scale = {Measure.MARGIN: self.players - 1, Measure.WIN: WHOLE_WIN}.get(measure, 1)
        x, xx, xd = sums[:, measure]
        d = sums[SUM, base] * scale
        dd = sums[SQUARE, base] * scale**2
        return Estimate.of_ratio(self.samples, x, d, xx, xd * scale, dd)

    def gap(self, agent: int, other: int) -> Estimate:
        """How many strokes a hole `agent` took fewer than `other`, in single holes with rotations."""
        n, products = self.samples, self.products
        mine, theirs = (self.sums[who, SUM, Measure.HOLES] // n for who in (agent, other))
        x = self.sums[other, SUM, Measure.STROKES] * mine - self.sums[agent, SUM, Measure.STROKES] * theirs
        xx = products[other, other] * mine**2 + products[agent, agent] * theirs**2
        xx -= 2 * products[agent, other] * mine * theirs
        gap = Estimate.of_ratio(n, x, n * mine * theirs, xx, x * mine * theirs, n * (mine * theirs) ** 2)
        return gap.as_exact() if Measure.MARGIN in self.exact else gap.allowing_for_unmet(self._usual_swing(agent), n)


def _address(outcomes: Any) -> int:
    return int(outcomes.ctypes.data)
