"""Scores and gains for Python code that has a view, from the engine's own kernels."""

import functools

import numpy as np

from golfsim.engine import rows
from golfsim.engine.exchange import Ints
from golfsim.engine.features.gains import Gains, Geometry, describe_geometry, find_gains
from golfsim.engine.jit import entry
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, I16, Memory, Struct, at, local, sized
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.limits import MAX_PLAYERS, MAX_SLOTS
from golfsim.rules.model import Rules


class _Figures(Struct):
    card: I8
    known: list[I16] = sized(MAX_PLAYERS)
    gain: list[I16] = sized(MAX_SLOTS)


@functools.lru_cache(maxsize=64)
def _geometry(rules: Rules) -> Memory:
    geometry = Memory(Geometry)
    describe_geometry(rules, geometry.array[0])
    return geometry


def strokes_and_gains(view: View, cards: Ints) -> tuple[Ints, Ints]:
    """Each player's strokes, and what `cards` would gain in each of the mover's slots. Unknown cards count 0."""
    snapshot = snapshot_of(view)
    rules, blocks = snapshot.rules, len(snapshot.sights.array)
    book, geometry, results = rulebook(rules, snapshot.players), _geometry(rules), Memory(_Figures, blocks)
    rows.write(results, "card", snapshot.spots, np.asarray(cards))
    _work_out(book.address, geometry.address, snapshot.sights.address, results.address, blocks)
    known = rows.read(results, "known", snapshot.spots, snapshot.players)
    return known, rows.read(results, "gain", snapshot.spots, rules.slots)


@entry
def _work_out(rules_address: int, geometry: int, sights: int, results: int, blocks: int) -> None:
    rules, gains = at(Rulebook, rules_address, 0), local(Gains)
    for block in range(blocks):
        sight, result = at(Sight, sights, block), at(_Figures, results, block)
        for player in range(rules.players):
            result.known[player] = grid_strokes(rules, sight.cards[player], local(Working))
        find_gains(rules, at(Geometry, geometry, 0), sight.cards[0], result.card, gains)
        for slot in range(rules.slots):
            result.gain[slot] = gains.slot[slot]
