"""A measured figure with its standard error and interval."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

_NORMAL_95 = 1.959963984540054
_STUDENTS_95 = {8: 2.364624251592785, 64: 1.998340542520741}  # for the samples of advice, which cannot wait for SciPy
_MOST_PLACES = 6
_MANY = 2000  # from here, Student's t is the normal curve to three figures


@dataclass(frozen=True)
class Estimate:
    """A mean, with a 95% interval that also holds where the mean is made of rare, large terms.

    Such a sample may have met few of those terms or none, and then its spread is too small as well as its mean. So
    each limit is judged by the spread that there would be if it were the truth, which is Wilson's (1927) score method.
    """

    mean: float
    se: float  # not a number, if there was only one sample
    samples: int
    is_share: bool = False  # it lies from 0 to 1
    unmet: float = 0  # how far cases too rare to have been met could move it, if none had been met
    rarity: float = 1  # how much of that is left: 1 with no spread, and 0 once the spread is as large as such a case
    is_loss: bool = False  # no term of it is below 0

    @classmethod
    def exactly(cls, value: float) -> "Estimate":
        return cls(float(value), 0.0, _MANY)

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        se = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
        return cls(statistics.fmean(values), se, len(values))

    @classmethod
    def of_ratio(cls, n: int, x: int, d: int, xx: int, xd: int, dd: int) -> "Estimate":
        """`sum(x) / sum(d)` over `n` samples, from exact sums of x, d and their products."""
        if not d:
            return cls(math.nan, math.nan, n)
        scatter = max(xx * d * d - 2 * xd * x * d + dd * x * x, 0)
        return cls(x / d, math.sqrt(scatter * n / ((n - 1) * d**4)) if n > 1 else math.nan, n)

    @classmethod
    def of_share(cls, count: int, n: int) -> "Estimate":
        """The share of `n` samples in which something happened."""
        return replace(cls.of_ratio(n, count, n, count, count, n), is_share=True)

    @classmethod
    def average(cls, parts: Sequence["Estimate"]) -> "Estimate":
        """The mean of independent estimates, each with the same weight."""
        se = math.sqrt(sum(part.se**2 for part in parts)) / len(parts)
        mean = sum(part.mean for part in parts) / len(parts)
        unmet = math.hypot(*(part.unmet for part in parts)) / len(parts)
        left = math.hypot(*(part.unmet * part.rarity for part in parts)) / len(parts)
        return cls(
            mean, se, sum(part.samples for part in parts), parts[0].is_share, unmet, left / unmet if unmet else 1
        )

    def allowing_for_unmet(self, size: float, cases: int) -> "Estimate":
        """With room for the largest share of `cases` that could have been missed, each off by `size`."""
        rarity = max(1 - cases * (self.se / size) ** 2, 0) if size and self.se >= 0 else 1
        return replace(self, unmet=size * _NORMAL_95**2 / (cases + _NORMAL_95**2), rarity=rarity)

    def as_loss(self, size: float) -> "Estimate":
        """For a mean of losses, which has more room above than below. A usual mistake costs `size`."""
        return replace(self.allowing_for_unmet(size, self.samples), is_loss=True)

    def as_exact(self) -> "Estimate":
        """For a figure that the rules fix. A user's agent may still give it a spread, which then counts."""
        return self if self.se > 0 else Estimate(self.mean, 0, max(self.samples, 2))

    @property
    def half_width(self) -> float:
        """Of the 95% interval."""
        return _reach(self.sampling_half_width, self.unmet * self.rarity)

    @property
    def sampling_half_width(self) -> float:
        """The same, from the spread that was seen alone."""
        if self.samples >= _MANY:
            return _NORMAL_95 * self.se
        if self.samples in _STUDENTS_95:
            return _STUDENTS_95[self.samples] * self.se
        from scipy.special import stdtrit  # slow to import

        return float(stdtrit(self.samples - 1, 0.975)) * self.se

    @property
    def interval(self) -> tuple[float, float]:
        if math.isnan(self.se):
            return math.nan, math.nan
        if self.is_share:
            return self.mean - self._reach_of_share(self.mean), self.mean + self._reach_of_share(1 - self.mean)
        if not self.is_loss or self.mean < 0:
            return self.mean - self.half_width, self.mean + self.half_width
        seen = self.sampling_half_width
        lean = seen**2 / self.mean if self.mean else 0  # as `unmet`, for terms like those that were met
        return self.mean - _reach(seen, -lean), self.mean + _reach(seen, max(lean, self.unmet * self.rarity))

    def _reach_of_share(self, room: float) -> float:
        """Towards 0 or 1, whichever is `room` away. For samples that are each 0 or 1, it is Wilson's own interval."""
        if room <= 0:
            return 0
        slack = self.unmet / (1 - self.unmet) if self.unmet else _NORMAL_95**2 / self.samples
        seen = (self.sampling_half_width / room) ** 2
        # The part `p` of the room solves p² = (1 - p)(seen + slack p).
        return min(_reach(math.sqrt(seen / (1 + slack)), (slack - seen) / (1 + slack)), 1) * room

    def columns(self, name: str) -> dict[str, float]:
        low, high = self.interval
        return {name: self.mean, f"{name}_se": self.se, f"{name}_low": low, f"{name}_high": high}


def _reach(seen: float, lean: float) -> float:
    """The distance `d` to a limit, where the spread grows on the way there: d² = seen² + lean d."""
    return lean / 2 + math.hypot(lean / 2, seen)


def with_interval(mean: float, half_width: float, signed: bool = False) -> str:
    """`7.82 ± 0.01`, to as many places as the interval supports. An exact figure has no ±."""
    return _written(mean, mean - half_width, mean + half_width, signed, percent=False)


def shown(row: Any, name: str, signed: bool = False, percent: bool = False) -> str:
    """A field of a result's row, with the longer side of its interval."""
    return _written(row[name], row[f"{name}_low"], row[f"{name}_high"], signed, percent)


def _written(mean: float, low: float, high: float, signed: bool, percent: bool) -> str:
    """A share that ± would take outside 0 to 100% gets its range instead."""
    if percent:
        mean = 100 * mean
        low = 100 * low
        high = 100 * high
    width = max(high - mean, mean - low)
    places = min(max(1 - math.floor(math.log10(width * 4)), 1), _MOST_PLACES - 2 * percent) if width > 0 else 2
    figure = f"{mean:{'+' * signed}z.{places}f}{'%' * percent}"
    if math.isnan(width):
        return "?" if math.isnan(mean) else f"{figure} ± ?"
    if not width:
        return figure
    step = 10**-places
    width = max(round(width, places), step)
    if percent and not signed and not width <= round(mean, places) <= 100 - width:
        low = max(math.floor(low / step) * step, 0)
        high = min(math.ceil(high / step) * step, 100)
        return f"{figure} ({low:.{places}f} to {high:.{places}f})"
    return f"{figure} ± {width:.{places}f}"


def said(estimate: Estimate, signed: bool = False, scale: float = 1) -> str:
    """An estimate with its interval, for a sentence or a table."""
    if estimate.samples < 2:
        return "too few"
    low, high = estimate.interval
    return _written(scale * estimate.mean, scale * low, scale * high, signed, percent=estimate.is_share)
