"""The kernels that sum outcomes, with one sample in each lane.

Floats hold a chunk's whole numbers exactly, so the order of adding changes nothing.
"""

from enum import IntEnum

from golfsim.engine.features.margins import WHOLE_WIN, scaled_margin
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.queue import Outcome
from golfsim.engine.rows import Ints
from golfsim.engine.simd import F64, I8, I16, I32, LANES, Mask, Struct, at, f64, i16, i32, lane_of, local, sized, where
from golfsim.rules.limits import MAX_PLAYERS


class Measure(IntEnum):
    """Checkpoints store sums in this order."""

    HOLES = 0
    STROKES = 1
    MARGIN = 2
    WIN = 3
    CLOSES = 4
    PENALISED = 5
    TABLE_TURNS = 6
    TURNS = 7
    TAKES = 8


MEASURES = len(Measure)
SUM, SQUARE, BY_BASE = range(3)  # the base is what a measure is a mean over: turns for takes, or else holes


class Moments(Struct):
    """One agent's."""

    moment: list[list[F64]] = sized(3, MEASURES)
    product: list[F64] = sized(MAX_PLAYERS)  # of its strokes with each agent's


class _Holes(Struct):
    present: Mask
    strokes: list[I32] = sized(MAX_PLAYERS)
    takes: list[I16] = sized(MAX_PLAYERS)
    turns: list[I16] = sized(MAX_PLAYERS)
    closer: I8
    penalised: I8
    winners: I8


class _Samples(Struct):
    value: list[list[F64]] = sized(MAX_PLAYERS, MEASURES)


@entry
def sum_samples(addresses: Ints, bounds: Ints, owners: Ints, agents: int, sums_address: int) -> None:
    """Each rotation has its rows at an address, and an agent owning each seat.

    Sample `i` is rows `bounds[rotation, i]` to `bounds[rotation, i + 1]`.
    """
    holes = local(_Holes)
    samples = local(_Samples)
    rotations, players = owners.shape
    for first in range(0, bounds.shape[1] - 1, LANES):
        for agent in range(agents):
            for measure in range(MEASURES):
                samples.value[agent][measure] = 0
        for rotation in range(rotations):
            hole, more = 0, True
            while more:
                more = _load(addresses[rotation], bounds[rotation], first, hole, players, holes)
                _add_holes(holes, owners[rotation], samples)
                hole += 1
        for agent in range(agents):
            sums = at(Moments, sums_address, agent)
            value = samples.value[agent]
            for measure in range(MEASURES):
                x = value[measure]
                sums.moment[SUM][measure] += x
                sums.moment[SQUARE][measure] += x * x
                sums.moment[BY_BASE][measure] += x * value[Measure.TURNS if measure == Measure.TAKES else Measure.HOLES]
            for other in range(agents if rotations > 1 else 0):
                sums.product[other] += value[Measure.STROKES] * samples.value[other][Measure.STROKES]


@inline
def _load(outcomes: int, bounds: Ints, first: int, hole: int, players: int, holes: _Holes) -> bool:
    """Loads one hole of each sample from `first`. Says whether any sample has more."""
    holes.present, more = False, False
    for sample in range(first, min(first + LANES, len(bounds) - 1)):
        row = bounds[sample] + hole
        end = bounds[sample + 1]
        if row < end:
            lane = lane_of(holes, sample - first)
            outcome = at(Outcome, outcomes, row)
            lane.present = -1
            lane.closer = outcome.closer
            lane.penalised = outcome.penalised
            lane.winners = outcome.winners
            for seat in range(players):
                lane.strokes[seat] = outcome.strokes[seat]
                lane.takes[seat] = outcome.takes[seat]
                lane.turns[seat] = outcome.turns[seat]
            more |= row + 1 < end
    return more


@kernel
def _add_holes(holes: _Holes, owners: Ints, samples: _Samples) -> None:
    players = len(owners)
    present = holes.present
    strokes = i32(0)
    turns = i16(0)
    winners = i16(0)
    share = i16(0)
    for seat in range(players):
        strokes = strokes + holes.strokes[seat]
        turns = turns + holes.turns[seat]
        winners += (i16(holes.winners) >> seat) & 1
    for count in range(1, players + 1):
        share = where(winners == count, WHOLE_WIN // count, share)
    for seat in range(players):
        value = samples.value[owners[seat]]
        closed = present & (holes.closer == seat)
        value[Measure.HOLES] += f64(present)
        value[Measure.STROKES] += f64(where(present, holes.strokes[seat], 0))
        value[Measure.MARGIN] += f64(where(present, scaled_margin(holes.strokes[seat], strokes, players), 0))
        value[Measure.WIN] += f64(where(present, share * ((i16(holes.winners) >> seat) & 1), 0))
        value[Measure.CLOSES] += f64(closed)
        value[Measure.PENALISED] += f64(closed & (holes.penalised != 0))
        value[Measure.TABLE_TURNS] += f64(where(present, turns, 0))
        value[Measure.TURNS] += f64(where(present, holes.turns[seat], 0))
        value[Measure.TAKES] += f64(where(present, holes.takes[seat], 0))
