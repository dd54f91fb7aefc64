"""Counting how holes end, as they are played. That is much faster than keeping a row for each."""

import numpy as np

from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.features.margins import WHOLE_WIN, scaled_margin
from golfsim.engine.games import is_capped
from golfsim.engine.hooks import Move
from golfsim.engine.jit import inline
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import (
    I32,
    Mask,
    Memory,
    Struct,
    at,
    count_lanes,
    first_lane,
    i16,
    i32,
    lane_bits,
    lane_of,
    local,
    sized,
    where,
)
from golfsim.engine.state import NONE, Block
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.rules.model import Rules

# A whole game's sums: the table's, and then for each seat in turn, the others.
_TABLE_SUMS, _SEAT_SUMS = 2, 4
_HOLES, _TURNS = range(_TABLE_SUMS)
_STROKES, _WINS, _CLOSES, _PENALTIES = range(_TABLE_SUMS, _TABLE_SUMS + _SEAT_SUMS)


class _Counts(Struct):
    strokes: int  # the address of a `_Count` for each number of strokes from `lowest` up, and each seat
    lowest: int
    rows: int  # after which one more catches any strokes that the bound failed to foresee
    stock_endings: int  # holes that nobody closed before the stock ran out
    # Of single holes.
    turns: int
    turns_squared: int
    lead_squared: list[int] = sized(MAX_PLAYERS)  # a seat's margin times its number of opponents
    winners: list[int] = sized(2**MAX_PLAYERS)
    closer: list[list[int]] = sized(MAX_PLAYERS + 1, 2)  # from NONE up, and by whether they were penalised
    # Of whole games.
    games: int
    sums: int  # the address of a `_Count` for each sum, and each game
    share: list[int] = sized(2**MAX_PLAYERS)  # of the win, by the winners


class _Count(Struct):
    total: int


class _Table(Struct):
    """What every lane's hole came to."""

    strokes: I32
    turns: I32
    place: list[I32] = sized(MAX_PLAYERS)  # each seat's, among the counts of strokes


_SHARES = [WHOLE_WIN // max(winners.bit_count(), 1) for winners in range(2**MAX_PLAYERS)]


class Census:
    """Of single holes or, given how many, of whole games."""

    def __init__(self, rules: Rules, players: int, games: int = 0) -> None:
        self.memory, self.count = Memory(_Counts), _count_games if games else _count_holes
        self.counts, bound = self.memory.array[0], strokes_bound(rules)
        self._strokes = np.zeros((2 * bound + 2, players), np.int64)
        self.counts["strokes"], self.counts["lowest"] = self._strokes.ctypes.data, -bound
        self.counts["rows"] = len(self._strokes) - 1
        sums = np.zeros((_TABLE_SUMS + _SEAT_SUMS * players, games), np.int64)
        self.counts["games"], self.counts["sums"], self.counts["share"] = games, sums.ctypes.data, _SHARES
        self.holes, self.turns = sums[:_TABLE_SUMS]  # (games)
        by_seat = sums[_TABLE_SUMS:].reshape(players, _SEAT_SUMS, games).swapaxes(0, 1)
        self.totals, self.wins, self.closes, self.penalties = by_seat  # (players, games)

    @property
    def strokes(self) -> np.ndarray:
        """How often each seat took each number of them, from minus `strokes_bound` up."""
        if self._strokes[-1].any():
            raise OverflowError("A score lay beyond strokes_bound, which must allow for every rule.")
        return self._strokes[:-1].T


@inline
def _add_up(rules: Rulebook, block: Block, lanes: Mask, counts: _Counts, table: _Table) -> None:
    if rules.ends_with_stock:
        counts.stock_endings += count_lanes(lanes & (block.closer == NONE) & ~is_capped(rules, block))
    strokes, turns = i32(0), i16(0)
    for seat in range(rules.players):
        strokes, turns = strokes + block.strokes[seat], turns + block.turns[seat]
        row = block.strokes[seat] - counts.lowest
        table.place[seat] = where((row < 0) | (row > counts.rows), counts.rows, row) * rules.players + seat
    table.strokes, table.turns = strokes, i32(turns)


def _count_holes(rules_address: int, block_address: int, move_address: int) -> None:
    rules, block, move = at(Rulebook, rules_address, 0), at(Block, block_address, 0), at(Move, move_address, 0)
    counts, tables, bits, players = at(_Counts, move.memory, 0), local(_Table), lane_bits(move.lanes), rules.players
    _add_up(rules, block, move.lanes, counts, tables)
    strokes, turns, turns_squared = counts.strokes, 0, 0
    for seat in range(players):
        lanes, lead_squared = bits, 0
        while lanes:
            hole, table = lane_of(block, first_lane(lanes)), lane_of(tables, first_lane(lanes))
            lead = scaled_margin(hole.strokes[seat], table.strokes, players)
            lead_squared += lead * lead
            at(_Count, strokes, table.place[seat]).total += 1
            lanes &= lanes - 1
        counts.lead_squared[seat] += lead_squared
    while bits:
        hole, table = lane_of(block, first_lane(bits)), lane_of(tables, first_lane(bits))
        turns, turns_squared = turns + table.turns, turns_squared + table.turns * table.turns
        counts.winners[hole.winners] += 1
        counts.closer[hole.closer + 1][hole.penalised & 1] += 1
        bits &= bits - 1
    counts.turns += turns
    counts.turns_squared += turns_squared


def _count_games(rules_address: int, block_address: int, move_address: int) -> None:
    rules, block, move = at(Rulebook, rules_address, 0), at(Block, block_address, 0), at(Move, move_address, 0)
    counts, tables, bits = at(_Counts, move.memory, 0), local(_Table), lane_bits(move.lanes)
    _add_up(rules, block, move.lanes, counts, tables)
    strokes, sums, games = counts.strokes, counts.sums, counts.games
    for seat in range(rules.players):
        lanes, own = bits, seat * _SEAT_SUMS
        while lanes:
            hole, table = lane_of(block, first_lane(lanes)), lane_of(tables, first_lane(lanes))
            share = counts.share[hole.winners] * (hole.winners >> seat & 1)
            at(_Count, sums, (own + _STROKES) * games + hole.ticket).total += hole.strokes[seat]
            at(_Count, sums, (own + _WINS) * games + hole.ticket).total += share
            at(_Count, strokes, table.place[seat]).total += 1
            lanes &= lanes - 1
    while bits:
        hole, table = lane_of(block, first_lane(bits)), lane_of(tables, first_lane(bits))
        at(_Count, sums, _HOLES * games + hole.ticket).total += 1
        at(_Count, sums, _TURNS * games + hole.ticket).total += table.turns
        if hole.closer != NONE:
            own = hole.closer * _SEAT_SUMS
            at(_Count, sums, (own + _CLOSES) * games + hole.ticket).total += 1
            at(_Count, sums, (own + _PENALTIES) * games + hole.ticket).total += hole.penalised & 1
        bits &= bits - 1
