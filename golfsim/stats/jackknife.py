"""Means with honest errors, in flat memory.

Positions from one deal are not independent, so deals are dealt into batches, and the batch is the
sample. Two measurements on the same deals share their batches, which pairs them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.stats.estimates import Estimate

MOST_BATCHES = 200
_GRAIN = 2**16  # values are rounded to this fraction, so that sums are exact in any order


@dataclass(frozen=True)
class Batched:
    """Sums and counts with the batch as the last axis. Any axes before it are the cells of a table."""

    sums: Floats
    counts: Floats

    @classmethod
    def of(
        cls, values: Any, batches: Ints, size: int, cells: tuple[Ints, ...] = (), shape: tuple[int, ...] = ()
    ) -> "Batched":
        places, shape = np.ravel_multi_index((*cells, batches), (*shape, size)), (*shape, size)
        rounded = np.round(np.asarray(values, float) * _GRAIN) / _GRAIN
        sums, counts = (np.bincount(places, weights, math.prod(shape)).astype(float) for weights in (rounded, None))
        return cls(sums.reshape(shape), counts.reshape(shape))

    def __add__(self, other: "Batched") -> "Batched":
        return Batched(self.sums + other.sums, self.counts + other.counts)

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

    def estimate(self, share: bool = False) -> Estimate:
        return estimate_of(lambda mean: mean, self, share=share)

    def minus(self, other: "Batched") -> Estimate:
        return estimate_of(np.subtract, self, other)


def estimate_of(formula: Callable[..., Any], *parts: Batched, share: bool = False) -> Estimate:
    """A formula of some means, with its error from leaving out one batch at a time."""
    filled = min(int(np.count_nonzero(part.counts)) for part in parts)
    if filled < 2:
        return Estimate(float(formula(*(part.mean for part in parts))), math.nan, filled, share)
    without = formula(*((part.sums.sum() - part.sums) / (part.counts.sum() - part.counts) for part in parts))
    se = math.sqrt((len(without) - 1) * np.var(without - without[0]))
    mean = float(formula(*(part.mean for part in parts)))
    estimate = Estimate(min(max(mean, 0), 1) if share else mean, se, filled, share)
    return estimate.allowing_for_unmet(1, min(part.size for part in parts))
