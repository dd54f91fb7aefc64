"""The flat observation: its named layout, and the one kernel that writes it from a sight."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.features.gains import Gains, Geometry, describe_geometry, find_gains
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    LANES,
    Mask,
    Memory,
    Struct,
    any_lane,
    at,
    f32,
    f64,
    fill_with_zeros,
    i8,
    i16,
    lane_of,
    local,
    lookup,
    maximum,
    sized,
    u8,
    where,
)
from golfsim.engine.state import DRAW, FACE_UP, LOOKED_AT, NONE, PLACE, PLACED, PUBLIC
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

Observations = NDArray[np.float32]

_COUNT_SCALE = 10  # turns and holes are divided by this
_ABSENT = -1
_MOST_ONES = MAX_PLAYERS * (6 * MAX_SLOTS + 2) + 6
_MOST_NUMBERS = MAX_PLAYERS * (MAX_SLOTS + 4) + 2 * MAX_RANKS + MAX_SLOTS + 3


class Offsets(Struct):
    """Where each field starts, in order, or `_ABSENT` where the rules leave it out."""

    phase: int
    cards: int
    values: int
    face_up: int
    peeked: int
    placed: int
    public: int
    removed: int
    top: int
    held: int
    taken: int
    card_value: int
    gains: int
    estimates: int
    unseen: int
    reshuffled: int
    stock_size: int
    last_take: int
    last_discard: int
    closer: int
    turns: int
    fees: int
    has_peeked: int
    totals: int
    holes_left: int


class Encoding(Struct):
    at: Offsets
    card_scale: int  # the largest value of a card
    grid_scale: int  # that, times the number of columns
    geometry: Geometry


class Figures(Struct):
    """The entries of 64 observations that may not be 0."""

    ones: int
    one: list[I16] = sized(_MOST_ONES)  # the place of each 1
    spare: int  # a place for a 1 that a lane lacks, where a number will cover it
    numbers: int
    place: list[int] = sized(_MOST_NUMBERS)
    number: list[F32] = sized(_MOST_NUMBERS)


@dataclass(frozen=True)
class Field:
    """A part of the observation: `observation[..., field.slice].reshape(..., *field.shape)`."""

    slice: slice
    shape: tuple[int, ...]
    low: float
    high: float


def _largest_value(rules: Rules) -> int:
    return max(1, *(abs(rules.values[rank]) for rank in rules.ranks))


def flat_layout(rules: Rules, players: int) -> dict[str, Field]:
    grids, ranks, flag = (players, rules.slots), len(rules.ranks), (0, 1)
    face_down = rules.placed == "down"
    hole = max(strokes_bound(rules), 1) / (_largest_value(rules) * rules.columns)
    fields = {
        "phase": ((len(Phase),), flag, True),
        "cards": ((*grids, ranks), flag, True),
        "values": (grids, (-1, 1), True),
        "face_up": (grids, flag, True),
        "peeked": (grids, flag, rules.opening == "peek" or face_down or rules.peek_cost),
        "placed": (grids, flag, face_down),
        "public": (grids, flag, face_down),
        "removed": (grids, flag, rules.remove_matches),
        "top": ((ranks,), flag, True),
        "held": ((ranks,), flag, True),
        "taken": ((1,), flag, True),
        "card_value": ((1,), (-1, 1), True),
        "gains": ((rules.slots,), (-2 * hole * rules.columns, 2 * hole * rules.columns), True),
        "estimates": ((players,), (-hole, hole), True),
        "unseen": ((ranks,), flag, True),
        "reshuffled": ((ranks,), flag, True),
        "stock_size": ((1,), flag, True),
        "last_take": ((players, ranks), flag, True),
        "last_discard": ((players, ranks), flag, True),
        "closer": ((players,), flag, True),
        "turns": ((players,), (0, (rules.turn_cap + 1) / _COUNT_SCALE), True),
        "fees": ((players,), (0, hole), rules.peek_cost),
        "has_peeked": ((1,), flag, rules.peek_cost),
        "totals": ((players,), (-hole * MAX_GAME_HOLES, hole * MAX_GAME_HOLES), True),
        "holes_left": ((1,), (-1, MAX_GAME_HOLES / _COUNT_SCALE), True),
    }
    return in_a_row({name: (shape, bounds) for name, (shape, bounds, present) in fields.items() if present})


def in_a_row(fields: Mapping[str, tuple[tuple[int, ...], tuple[float, float]]]) -> dict[str, Field]:
    """Lays out fields, each given as its shape and its bounds."""
    layout, end = {}, 0
    for name, (shape, (low, high)) in fields.items():
        layout[name] = Field(slice(end, end + math.prod(shape)), shape, math.floor(low), math.ceil(high))
        end += math.prod(shape)
    return layout


@functools.lru_cache(maxsize=64)
def encoding_of(rules: Rules, players: int) -> tuple[Memory, int]:
    """An `Encoding`, and the length of an observation."""
    memory, layout = Memory(Encoding), flat_layout(rules, players)
    encoding = memory.array[0]
    encoding["at"] = tuple(layout[name].slice.start if name in layout else _ABSENT for name in Offsets.__annotations__)
    encoding["card_scale"] = _largest_value(rules)
    encoding["grid_scale"] = _largest_value(rules) * rules.columns
    describe_geometry(rules, encoding["geometry"])
    return memory, max(field.slice.stop for field in layout.values())


def encode_flat(view: View) -> Observations:
    """(n, size)."""
    snapshot = snapshot_of(view)
    encoding, size = encoding_of(snapshot.rules, snapshot.players)
    observations, book = np.empty((len(snapshot.spots), size), np.float32), rulebook(snapshot.rules, snapshot.players)
    order = np.argsort(snapshot.spots, kind="stable")  # so that each sight is worked out once
    _encode_sights(book.address, encoding.address, snapshot.sights.address, snapshot.spots[order], order, observations)
    return observations


@entry
def _encode_sights(rules_address: int, encoding: int, sights: int, spots: Ints, rows: Ints, out: Observations) -> None:
    rules, figures = at(Rulebook, rules_address, 0), local(Figures)
    for index in range(len(spots)):
        if index == 0 or spots[index] // LANES != spots[index - 1] // LANES:
            sight = at(Sight, sights, spots[index] // LANES)
            work_out(rules, at(Encoding, encoding, 0), sight, i8(sight.phase), figures)
        write_row(lane_of(figures, spots[index] % LANES), out[rows[index]])


@inline
def write_row(figures: Figures, row: Observations) -> None:
    """Writes one lane's observation."""
    fill_with_zeros(row)
    for index in range(figures.ones):
        row[np.uint64(figures.one[index])] = 1
    for index in range(figures.numbers):
        row[np.uint64(figures.place[index])] = figures.number[index]


@inline
def _one_hot(figures: Figures, start: int, index: I8) -> None:
    """A negative index sets nothing."""
    figures.one[figures.ones] = where(index >= 0, i16(index) + start, figures.spare)
    figures.ones += any_lane(index >= 0)


@inline
def _flag(figures: Figures, start: int, offset: int, lanes: Mask) -> None:
    if start != _ABSENT:
        _one_hot(figures, start + offset, i8(lanes) - 1)


@inline
def _number(figures: Figures, place: int, value: F32) -> None:
    figures.place[figures.numbers] = place
    figures.number[figures.numbers] = value
    figures.numbers += 1


@kernel
def work_out(rules: Rulebook, encoding: Encoding, sight: Sight, phase: I8, figures: Figures) -> None:
    """`phase` is NONE in a lane where this player has no decision to make."""
    start, cards, points = encoding.at, u8(0), i16(0)
    figures.ones, figures.numbers, figures.spare = 0, 0, start.stock_size
    for rank in range(rules.ranks):
        cards, points = cards + sight.unseen[rank], points + i16(sight.unseen[rank]) * rules.value[rank]
        _number(figures, start.unseen + rank, f32(sight.unseen[rank]) / rules.count[rank])
        if any_lane(sight.reshuffled[rank] != 0):
            _number(figures, start.reshuffled + rank, f32(sight.reshuffled[rank]) / rules.count[rank])
    mean = f32(points) / f32(maximum(cards, 1))
    for player in range(rules.players):
        _describe_player(rules, encoding, sight, player, mean, figures)
    _one_hot(figures, start.phase, phase)
    _one_hot(figures, start.top, sight.top)
    _one_hot(figures, start.held, sight.held)
    _one_hot(figures, start.closer, sight.closer)
    _flag(figures, start.taken, 0, sight.taken)
    _flag(figures, start.has_peeked, 0, (phase == DRAW) & (sight.looks > 0))
    _number(figures, start.stock_size, f32(sight.stock_size) / rules.cards)
    if any_lane(sight.holes_left != 0):
        holes_left = where(sight.holes_left == NONE, -_COUNT_SCALE, sight.holes_left)
        _number(figures, start.holes_left, f32(holes_left) / _COUNT_SCALE)

    weighing, gains, grid = (phase == DRAW) | (phase == PLACE), local(Gains), sight.cards[0]
    card = where(phase == PLACE, sight.held, sight.top)
    find_gains(rules, encoding.geometry, grid, card, gains)
    _number(figures, start.card_value, f32(where(weighing, lookup(rules.value, card), 0)) / encoding.card_scale)
    for slot in range(rules.slots):
        # In double precision, on which released observations depend to the last bit.
        gain = f64(where(weighing, gains.slot[slot], 0)) + f64(where(weighing & (grid[slot] == HIDDEN), mean, 0))
        if rules.remove_matches:
            gain *= f64(grid[slot] != REMOVED)
        _number(figures, start.gains + slot, f32(gain * (1 / encoding.card_scale)))


@kernel
def _describe_player(
    rules: Rulebook, encoding: Encoding, sight: Sight, player: int, mean: F32, figures: Figures
) -> None:
    start, unknown = encoding.at, i8(0)
    for slot in range(rules.slots):
        card, status, cell = sight.cards[player][slot], sight.status[player][slot], player * rules.slots + slot
        unknown += i8(card == HIDDEN)
        _one_hot(figures, start.cards + cell * rules.ranks, card)
        value = where(card == HIDDEN, mean, f32(lookup(rules.value, card)))
        _number(figures, start.values + cell, value / encoding.card_scale)
        _flag(figures, start.face_up, cell, (status & FACE_UP) != 0)
        _flag(figures, start.peeked, cell, (status & LOOKED_AT) != 0)
        _flag(figures, start.placed, cell, (status & PLACED) != 0)
        _flag(figures, start.public, cell, (status & PUBLIC) != 0)
        _flag(figures, start.removed, cell, card == REMOVED)
    _one_hot(figures, start.last_take + player * rules.ranks, sight.last_take[player])
    _one_hot(figures, start.last_discard + player * rules.ranks, sight.last_discard[player])
    estimate = f32(grid_strokes(rules, sight.cards[player], local(Working))) + f32(unknown) * mean
    _number(figures, start.estimates + player, estimate / encoding.grid_scale)
    _number(figures, start.turns + player, f32(sight.turns[player]) / _COUNT_SCALE)
    if any_lane(sight.totals[player] != 0):
        _number(figures, start.totals + player, f32(sight.totals[player]) / encoding.grid_scale)
    if start.fees != _ABSENT:
        _number(figures, start.fees + player, f32(sight.fees[player]) / encoding.grid_scale)
