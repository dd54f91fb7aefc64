"""Exact running sums of what each agent did, from which every statistic is derived.

A sample is a deal or a whole game, with all the rotations of it that were played. The sums are
whole numbers, so they are the same however the samples were split into chunks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.arena.estimates import Estimate
from golfsim.engine.exchange import Ints
from golfsim.engine.jit import entry
from golfsim.engine.queue import Outcome
from golfsim.engine.simd import Struct, at, local, sized
from golfsim.rules.limits import MAX_PLAYERS

HOLES, STROKES, MARGIN, WIN, CLOSES, PENALISED, TABLE_TURNS, TURNS, TAKES = range(9)
_MEASURES = TAKES + 1
_SUM, _SQUARE, _BY_BASE = range(3)
_WHOLE_WIN = math.lcm(*range(1, MAX_PLAYERS + 1))  # so that any tie shares it exactly
_SHARE = np.array([0] + [_WHOLE_WIN // winners.bit_count() for winners in range(1, 2**MAX_PLAYERS)])


class _Sample(Struct):
    value: list[list[float]] = sized(MAX_PLAYERS, _MEASURES)


@dataclass(frozen=True)
class Tally:
    players: int
    samples: int
    sums: Any  # (agents, 3, measures), as Python's unbounded ints
    products: Any  # (agents, agents): of their strokes

    @classmethod
    def of(cls, outcomes: Sequence[Any], owners: Sequence[int], bounds: Sequence[Ints] = ()) -> "Tally":
        """Sums the rows of each rotation. `owners` gives the agent in each seat of the first."""
        agents, samples = max(owners) + 1, len(bounds[0]) - 1 if bounds else len(outcomes[0])
        sums, products = np.zeros((agents, 3, _MEASURES)), np.zeros((agents, agents))
        _fold(
            np.array([_address(rows) for rows in outcomes]),
            np.array(bounds, np.int64).reshape(len(bounds), samples + 1),
            np.array([np.roll(owners, rotation) for rotation in range(len(outcomes))]),
            sums,
            products,
        )
        whole = np.frompyfunc(int, 1, 1)
        return cls(len(owners), samples, whole(sums), whole(products))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.players, self.samples + other.samples, self.sums + other.sums, self.products + other.products)

    @property
    def holes(self) -> int:
        return int(self.sums[:, _SUM, HOLES].sum()) // self.players

    @property
    def capped(self) -> int:
        return self.holes - int(self.sums[:, _SUM, CLOSES].sum())

    def estimate(self, agent: int, measure: int) -> Estimate:
        """A measure's mean for a hole or, for takes, a turn."""
        sums, base = self.sums[agent], TURNS if measure == TAKES else HOLES
        scale = {MARGIN: self.players - 1, WIN: _WHOLE_WIN}.get(measure, 1)
        x, xx, xd = sums[:, measure]
        d, dd = sums[_SUM, base] * scale, sums[_SQUARE, base] * scale**2
        ratio = Estimate.of_ratio(self.samples, x, d, xx, xd * scale, dd)
        return replace(ratio, is_share=measure in (WIN, CLOSES, PENALISED, TAKES))

    def gap(self, agent: int, other: int) -> Estimate:
        """How many strokes a hole `agent` took fewer than `other`, in single holes with rotations."""
        n, products = self.samples, self.products
        mine, theirs = (self.sums[who, _SUM, HOLES] // n for who in (agent, other))
        x = self.sums[other, _SUM, STROKES] * mine - self.sums[agent, _SUM, STROKES] * theirs
        xx = products[other, other] * mine**2 + products[agent, agent] * theirs**2
        xx -= 2 * products[agent, other] * mine * theirs
        return Estimate.of_ratio(n, x, n * mine * theirs, xx, x * mine * theirs, n * (mine * theirs) ** 2)


@entry
def _fold(
    addresses: Ints, bounds: Ints, owners: Ints, sums: NDArray[np.float64], products: NDArray[np.float64]
) -> None:
    """Floats hold a chunk's whole numbers exactly, and add several at a time."""
    sample, agents, (rotations, players) = local(_Sample), len(sums), owners.shape
    for index in range(bounds.shape[1] - 1):
        for agent in range(agents):
            for measure in range(_MEASURES):
                sample.value[agent][measure] = 0
        for rotation in range(rotations):
            first, end = (bounds[rotation, index], bounds[rotation, index + 1]) if len(bounds) else (index, index + 1)
            for row in range(first, end):
                hole, strokes, turns = at(Outcome, addresses[rotation], row), 0, 0
                for seat in range(players):
                    strokes, turns = strokes + hole.strokes[seat], turns + hole.turns[seat]
                for seat in range(players):
                    value = sample.value[owners[rotation, seat]]
                    value[HOLES] += 1
                    value[STROKES] += hole.strokes[seat]
                    value[MARGIN] += strokes - players * hole.strokes[seat]
                    value[WIN] += _SHARE[hole.winners & 255] * ((hole.winners >> seat) & 1)
                    value[CLOSES] += hole.closer == seat
                    value[PENALISED] += (hole.closer == seat) * hole.penalised
                    value[TABLE_TURNS] += turns
                    value[TURNS] += hole.turns[seat]
                    value[TAKES] += hole.takes[seat]
        for agent in range(agents):
            value = sample.value[agent]
            for measure in range(_MEASURES):
                sums[agent, _SUM, measure] += value[measure]
                sums[agent, _SQUARE, measure] += value[measure] * value[measure]
                sums[agent, _BY_BASE, measure] += value[measure] * value[TURNS if measure == TAKES else HOLES]
            for other in range(agents if rotations > 1 else 0):
                products[agent, other] += value[STROKES] * sample.value[other][STROKES]


@dataclass(frozen=True)
class Histogram:
    """How often each seat took each number of strokes."""

    lowest: int
    counts: Ints  # (seats, strokes from `lowest` up)

    @classmethod
    def of(cls, outcomes: Any, players: int) -> "Histogram":
        address = _address(outcomes)
        lowest, highest = _extremes(address, len(outcomes), players)
        counts = np.zeros((players, highest - lowest + 1), np.int64)
        _count(address, len(outcomes), lowest, counts)
        return cls(lowest, counts)

    def __add__(self, other: "Histogram") -> "Histogram":
        lowest = min(self.lowest, other.lowest)
        end = max(part.lowest + part.counts.shape[1] for part in (self, other))
        counts = np.zeros((len(self.counts), end - lowest), np.int64)
        for part in (self, other):
            counts[:, part.lowest - lowest :][:, : part.counts.shape[1]] += part.counts
        return Histogram(lowest, counts)


def _address(outcomes: Any) -> int:
    return int(outcomes.__array_interface__["data"][0])


@entry
def _extremes(outcomes: int, holes: int, players: int) -> tuple[int, int]:
    lowest = highest = at(Outcome, outcomes, 0).strokes[0]
    for row in range(holes):
        for seat in range(players):
            strokes = at(Outcome, outcomes, row).strokes[seat]
            lowest, highest = min(lowest, strokes), max(highest, strokes)
    return lowest, highest


@entry
def _count(outcomes: int, holes: int, lowest: int, counts: Ints) -> None:
    for row in range(holes):
        for seat in range(len(counts)):
            counts[seat, at(Outcome, outcomes, row).strokes[seat] - lowest] += 1
