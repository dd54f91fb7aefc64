"""Means with honest errors, in flat memory.

Positions from one deal are not independent, so deals are dealt into batches, and the batch is the
sample. Two measurements on the same deals share their batches, which pairs them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.stats.estimates import Estimate

BATCHES = 200
RARE_STROKES = 10  # by which a case too rare to have been met is taken to differ: a high card, or the usual penalty
_GRAIN = 2**16  # values are rounded to this fraction, so that sums are exact in any order


class Axis(NamedTuple):
    """One way in which a table is cut."""

    cells: Any  # of each value
    length: int


@dataclass(frozen=True)
class Batched:
    """Sums and counts with the batch as the last axis. Any axes before it are the cells of a table."""

    sums: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Any, deals: Any, *axes: Axis, weights: Any = 1) -> "Batched":
        """Each value counts `weights` times, in its deal's batch and its cell of each axis."""
        shape = (*(axis.length for axis in axes), BATCHES)
        places = np.ravel_multi_index([*(np.asarray(axis.cells) for axis in axes), np.asarray(deals) % BATCHES], shape)
        counts = np.broadcast_to(np.asarray(weights, float), places.shape)
        rounded = np.round(np.asarray(values, float) * counts * _GRAIN) / _GRAIN
        sums, counts = (np.bincount(places, terms, math.prod(shape)).astype(float) for terms in (rounded, counts))
        return cls(sums.reshape(shape), counts.reshape(shape))

    def __getitem__(self, cells: Any) -> "Batched":
        return Batched(self.sums[cells], self.counts[cells])

    def pooled(self) -> "Batched":
        """With all the cells added together."""
        axes = tuple(range(self.sums.ndim - 1))
        return Batched(self.sums.sum(axes), self.counts.sum(axes))

    @property
    def size(self) -> int:
        """How many values there are."""
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.counts.sum()) if self.size else math.nan

    def estimate(self, rare_term: float = RARE_STROKES) -> Estimate:
        return estimate_of(np.positive, self, rare_term=rare_term)

    def share(self) -> Estimate:
        """The estimate of values that lie from 0 to 1."""
        return estimate_of(np.positive, self, is_share=True)

    def minus(self, other: "Batched", rare_term: float = RARE_STROKES) -> Estimate:
        return estimate_of(np.subtract, self, other, rare_term=rare_term)


def estimate_of(
    formula: Callable[..., Any], *parts: Batched, is_share: bool = False, rare_term: float = RARE_STROKES
) -> Estimate:
    """A formula of some means, with its error from leaving out one batch at a time."""
    mean = float(formula(*(part.mean for part in parts)))
    filled = min(int(np.count_nonzero(part.counts)) for part in parts)
    if filled < 2:
        return Estimate(mean, math.nan, filled, is_share)
    without = formula(*((part.sums.sum() - part.sums) / (part.counts.sum() - part.counts) for part in parts))
    se = math.sqrt((len(without) - 1) * np.var(without - without[0]))
    estimate = Estimate(min(max(mean, 0), 1) if is_share else mean, se, filled, is_share)
    return estimate.allowing_for_unmet(1 if is_share else rare_term, min(part.size for part in parts))
