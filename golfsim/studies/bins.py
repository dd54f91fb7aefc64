"""Ranges of whole numbers, by which a study sorts its rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.stats.jackknife import Axis


@dataclass(frozen=True)
class Bins:
    """Each runs from its start to just before the next one's, and the last has no end."""

    starts: Sequence[float]
    names: Sequence[str] = ()  # by default, such as "under 4", "4-7" and "8+"

    @classmethod
    def even(cls, count: int, width: int = 1, first: int = 0, open_below: bool = False) -> "Bins":
        return cls([-math.inf if open_below else first, *range(first + width, first + count * width, width)])

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def axis(self, values: Any) -> Axis:
        """A value before the first bin goes in it."""
        return Axis(np.digitize(values, self.starts[1:]), len(self))

    def columns(self, heading: str, index: int) -> dict[str, Any]:
        """A bin's name and, so that a table can be sorted by it, its bounds."""
        low = self.starts[index]
        high = [*self.starts, math.inf][index + 1] - 1
        name = self.names[index] if self.names else _name(low, high)
        return {heading: name, f"{heading}_from": low, f"{heading}_to": high}


def _name(low: float, high: float) -> str:
    if low == -math.inf:
        return f"under {high + 1}"
    if high == math.inf:
        return f"{low}+"
    return str(low) if low == high else f"{low}\N{EN DASH}{high}"
