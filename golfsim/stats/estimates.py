"""A measured figure with its standard error and interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_NORMAL_95 = 1.959963984540054
BATCHES, _BATCHES_95 = 64, 1.998340542520741  # advice always has this many samples, and cannot wait for SciPy
_MANY = 2000  # from here, Student's t is the normal curve to three figures


@dataclass(frozen=True)
class Estimate:
    mean: float
    se: float  # not a number, if there was only one sample
    samples: int
    is_share: bool = False

    @classmethod
    def of_ratio(cls, n: int, x: int, d: int, xx: int, xd: int, dd: int) -> "Estimate":
        """`sum(x) / sum(d)` over `n` samples, from exact sums of x, d and their products."""
        if not d:
            return cls(math.nan, math.nan, n)
        scatter = max(xx * d * d - 2 * xd * x * d + dd * x * x, 0)
        return cls(x / d, math.sqrt(scatter * n / ((n - 1) * d**4)) if n > 1 else math.nan, n)

    @classmethod
    def average(cls, parts: Sequence["Estimate"]) -> "Estimate":
        """The mean of independent estimates, each with the same weight."""
        se = math.sqrt(sum(part.se**2 for part in parts)) / len(parts)
        mean = sum(part.mean for part in parts) / len(parts)
        return cls(mean, se, sum(part.samples for part in parts), parts[0].is_share)

    @property
    def half_width(self) -> float:
        """Of the 95% interval."""
        if self.samples >= _MANY:
            return _NORMAL_95 * self.se
        if self.samples == BATCHES:
            return _BATCHES_95 * self.se
        from scipy.special import stdtrit  # slow to import

        return float(stdtrit(self.samples - 1, 0.975)) * self.se

    @property
    def interval(self) -> tuple[float, float]:
        """For a share it is Wilson's, which stays within 0 and 1 and allows for what was never seen."""
        spread = self.mean * (1 - self.mean)
        if not self.is_share or math.isnan(self.se) or (spread and not self.se):
            return self.mean - self.half_width, self.mean + self.half_width
        slack = self.half_width**2 / spread if spread else _NORMAL_95**2 / self.samples
        middle, reach = self.mean + slack / 2, math.sqrt(slack * spread + slack**2 / 4)
        return max(middle - reach, 0) / (1 + slack), min((middle + reach) / (1 + slack), 1)

    def columns(self, name: str) -> dict[str, float]:
        low, high = self.interval
        return {name: self.mean, f"{name}_se": self.se, f"{name}_low": low, f"{name}_high": high}


def with_interval(mean: float, half_width: float, signed: bool = False, percent: bool = False) -> str:
    """`7.82 ± 0.01`, to as many places as the interval supports."""
    if percent:
        mean, half_width = 100 * mean, 100 * half_width
    places = min(max(1 - math.floor(math.log10(half_width * 4)), 1), 4) if half_width > 0 else 2
    unit, width = "%" * percent, "?" if math.isnan(half_width) else f"{half_width:.{places}f}"
    return f"{mean:{'+' * signed}z.{places}f}{unit} ± {width}"


def shown(row: Any, name: str, signed: bool = False, percent: bool = False) -> str:
    """A field of a result's row, with the longer side of its interval."""
    return with_interval(
        row[name], max(row[f"{name}_high"] - row[name], row[name] - row[f"{name}_low"]), signed, percent
    )
