"""A grid's estimate: its score, with each unknown card worth the full deck's mean."""

import math
from fractions import Fraction

from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.simd import I32, i8, i32, local
from golfsim.engine.state import Grid
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules


@kernel
def scaled_estimate(rules: Rulebook, grid: Grid) -> I32:
    """The estimate times the deck's size, which makes it a whole number."""
    unknown = i8(0)
    for slot in range(rules.slots):
        unknown += i8(grid[slot] == HIDDEN)
    return i32(grid_strokes(rules, grid, local(Working))) * rules.cards + i32(unknown) * rules.points


def scaled_limit(strokes: float, rules: Rules, players: int) -> int:
    """The highest scaled estimate that is at most `strokes`."""
    return math.floor(Fraction(str(strokes)) * sum(rules.counts(players)))


def deck_mean(rules: Rules, players: int) -> Fraction:
    counts = rules.counts(players)
    return Fraction(sum(n * rules.values[rank] for n, rank in zip(counts, rules.ranks, strict=True)), sum(counts))
