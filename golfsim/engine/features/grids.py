"""Scores and gains for Python code that has a view, from the engine's own kernels."""

from typing import NamedTuple

import numpy as np

from golfsim.engine import rows
from golfsim.engine.jit import entry
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, I16, Mask, Memory, Struct, at, local, sized
from golfsim.engine.state import Grid
from golfsim.engine.view import Flags, View, snapshot_of
from golfsim.rules.limits import MAX_PLAYERS, MAX_SLOTS


class _Figures(Struct):
    card: I8
    known: list[I16] = sized(MAX_PLAYERS)
    gain: list[I16] = sized(MAX_SLOTS)
    matched: list[Mask] = sized(MAX_SLOTS)
    matching: list[Mask] = sized(MAX_SLOTS)
    grid: Grid = sized(MAX_SLOTS)  # scratch


class GridFigures(NamedTuple):
    """Unknown cards count 0, and match nothing."""

    known: Ints  # (n, players): strokes
    matched: Flags  # (n, slots): the mover's cards that are in a match
    gains: Ints  # (n, slots): what a card would take off the mover's strokes in each slot
    matching: Flags  # (n, slots): where it would be in a match


def grid_figures(view: View, cards: Ints) -> GridFigures:
    """`cards` (n) has the card to try in each game."""
    snapshot = snapshot_of(view)
    rules, blocks = snapshot.rules, len(snapshot.sights.array)
    results = Memory(_Figures, blocks)
    rows.write(results, "card", snapshot.spots, np.asarray(cards))
    _work_out(rulebook(rules, snapshot.players).address, snapshot.sights.address, results.address, blocks)
    matched, gains, matching = (
        rows.read(results, name, snapshot.spots, rules.slots) for name in ("matched", "gain", "matching")
    )
    return GridFigures(
        rows.read(results, "known", snapshot.spots, snapshot.players), matched != 0, gains, matching != 0
    )


@entry
def _work_out(rules_address: int, sights: int, results: int, blocks: int) -> None:
    rules, working = at(Rulebook, rules_address, 0), local(Working)
    for index in range(blocks):
        sight, result = at(Sight, sights, index), at(_Figures, results, index)
        for player in range(rules.players - 1, -1, -1):
            result.known[player] = grid_strokes(rules, sight.cards[player], working)
        for slot in range(rules.slots):
            result.matched[slot], result.grid[slot] = working.matched[slot], sight.cards[0][slot]
        for slot in range(rules.slots):
            result.grid[slot] = result.card
            result.gain[slot] = result.known[0] - grid_strokes(rules, result.grid, working)
            result.matching[slot] = working.matched[slot]
            result.grid[slot] = sight.cards[0][slot]
