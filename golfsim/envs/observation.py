"""The flat observation: its named layout, and the one kernel that writes it from a sight."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from golfsim.engine.exchange import Ints
from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.features.gains import Gains, Geometry, describe_geometry, find_gains
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    LANES,
    Memory,
    Struct,
    at,
    f32,
    i8,
    i16,
    lane_of,
    local,
    maximum,
    sized,
    u8,
    where,
)
from golfsim.engine.state import DRAW, FACE_UP, LOOKED_AT, NONE, PLACE, PLACED, PUBLIC
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS, MAX_RANKS
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.moves import Phase
from golfsim.runs.config import RunConfig

Observations = NDArray[np.float32]

_COUNT_SCALE = 10  # turns and holes are divided by this
_ABSENT = -1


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
    per_card: float  # one over the largest value of a card
    per_grid: float  # one over that, times the number of columns
    per_copy: list[float] = sized(MAX_RANKS)
    geometry: Geometry


class Figures(Struct):
    """What is worked out from a sight, for all its lanes at once."""

    phase: I8  # NONE when there is no decision to make
    mean: F32
    estimate: list[F32] = sized(MAX_PLAYERS)
    gains: Gains


@dataclass(frozen=True)
class Field:
    """A part of the observation: `observation[..., field.slice].reshape(..., *field.shape)`."""

    slice: slice
    shape: tuple[int, ...]
    low: float
    high: float


def _largest_value(rules: Rules) -> int:
    return max(1, *(abs(rules.values[rank]) for rank in rules.ranks))


def observation_layout(rules: RulesLike = DEFAULT_PRESET, players: int = 2) -> dict[str, Field]:
    """Each named part of the observation, in order."""
    rules = RunConfig.checked(rules, players, seed=0).rules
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
    layout, end = {}, 0
    for name, (shape, (low, high), present) in fields.items():
        if present:
            layout[name] = Field(slice(end, end + math.prod(shape)), shape, math.floor(low), math.ceil(high))
            end += math.prod(shape)
    return layout


def observation_space(rules: Rules, players: int) -> "spaces.Box[Any]":
    fields = observation_layout(rules, players).values()
    sizes = [math.prod(field.shape) for field in fields]
    low, high = np.repeat(np.array([(field.low, field.high) for field in fields], np.float32), sizes, axis=0).T
    return spaces.Box(low, high, dtype=np.float32)


@functools.lru_cache(maxsize=64)
def encoding_of(rules: Rules, players: int) -> tuple[Memory, int]:
    """An `Encoding`, and the length of an observation."""
    memory, layout, counts = Memory(Encoding), observation_layout(rules, players), rules.counts(players)
    encoding = memory.array[0]
    encoding["at"] = tuple(layout[name].slice.start if name in layout else _ABSENT for name in Offsets.__annotations__)
    encoding["per_card"] = 1 / _largest_value(rules)
    encoding["per_grid"] = encoding["per_card"] / rules.columns
    encoding["per_copy"][: len(counts)] = [1 / count for count in counts]
    describe_geometry(rules, encoding["geometry"])
    return memory, max(field.slice.stop for field in layout.values())


def encode(view: View) -> Observations:
    """An agent's view as the observations, (n, size), that the environments would give."""
    snapshot = snapshot_of(view)
    encoding, size = encoding_of(snapshot.rules, snapshot.players)
    observations, book = np.empty((len(snapshot.spots), size), np.float32), rulebook(snapshot.rules, snapshot.players)
    _encode_sights(book.address, encoding.address, snapshot.sights.address, snapshot.spots, observations)
    return observations


@entry
def _encode_sights(rules_address: int, encoding_address: int, sights: int, spots: Ints, out: Observations) -> None:
    rules, encoding, figures = at(Rulebook, rules_address, 0), at(Encoding, encoding_address, 0), local(Figures)
    for index in range(len(spots)):
        block = spots[index] // LANES
        sight = at(Sight, sights, block)
        if index == 0 or block != spots[index - 1] // LANES:
            work_out(rules, encoding, sight, i8(sight.phase), figures)
        write_row(
            rules, encoding, lane_of(sight, spots[index] % LANES), lane_of(figures, spots[index] % LANES), out[index]
        )


@kernel
def work_out(rules: Rulebook, encoding: Encoding, sight: Sight, phase: I8, figures: Figures) -> None:
    cards, points = u8(0), i16(0)
    for rank in range(rules.ranks):
        cards, points = cards + sight.unseen[rank], points + i16(sight.unseen[rank]) * rules.value[rank]
    figures.phase, figures.mean = phase, f32(points) / f32(maximum(cards, 1))
    for player in range(rules.players):
        unknown = i8(0)
        for slot in range(rules.slots):
            unknown += i8(sight.cards[player][slot] == HIDDEN)
        known = grid_strokes(rules, sight.cards[player], local(Working))
        figures.estimate[player] = f32(known) + f32(unknown) * figures.mean
    find_gains(rules, encoding.geometry, sight.cards[0], where(phase == PLACE, sight.held, sight.top), figures.gains)


@inline
def _mark(row: Observations, start: int, index: int) -> None:
    """Sets one entry of a one-hot field, unless the index is negative."""
    row[np.uint64(start + max(index, 0))] = index >= 0


@kernel
def write_row(rules: Rulebook, encoding: Encoding, sight: Sight, figures: Figures, row: Observations) -> None:
    """Writes one lane's observation."""
    start, players, slots, ranks = encoding.at, rules.players, rules.slots, rules.ranks
    for index in range(len(row)):
        row[index] = 0
    for player in range(players):
        for slot in range(slots):
            card, status, cell = sight.cards[player][slot], sight.status[player][slot], player * slots + slot
            _mark(row, start.cards + cell * ranks, card)
            value = figures.mean if card == HIDDEN else rules.value[max(card, 0)] * (card >= 0)
            row[start.values + cell], row[start.face_up + cell] = value * encoding.per_card, status & FACE_UP
            if start.peeked != _ABSENT:
                row[start.peeked + cell] = (status & LOOKED_AT) != 0
            if start.placed != _ABSENT:
                row[start.placed + cell], row[start.public + cell] = (status & PLACED) != 0, (status & PUBLIC) != 0
            if start.removed != _ABSENT:
                row[start.removed + cell] = card == REMOVED
        _mark(row, start.last_take + player * ranks, sight.last_take[player])
        _mark(row, start.last_discard + player * ranks, sight.last_discard[player])
        row[start.estimates + player] = figures.estimate[player] * encoding.per_grid
        row[start.turns + player] = sight.turns[player] * (1 / _COUNT_SCALE)
        row[start.totals + player] = sight.totals[player] * encoding.per_grid
        if start.fees != _ABSENT:
            row[start.fees + player] = sight.fees[player] * encoding.per_grid
    for rank in range(ranks):
        row[start.unseen + rank] = sight.unseen[rank] * encoding.per_copy[rank]
        row[start.reshuffled + rank] = sight.reshuffled[rank] * encoding.per_copy[rank]
    _mark(row, start.phase, figures.phase)
    _mark(row, start.top, sight.top)
    _mark(row, start.held, sight.held)
    _mark(row, start.closer, sight.closer)
    row[start.taken], row[start.stock_size] = sight.taken != 0, sight.stock_size / rules.cards
    row[start.holes_left] = -1 if sight.holes_left == NONE else sight.holes_left * (1 / _COUNT_SCALE)
    if start.has_peeked != _ABSENT:
        row[start.has_peeked] = figures.phase == DRAW and sight.looks > 0
    if figures.phase == DRAW or figures.phase == PLACE:
        row[start.card_value] = rules.value[sight.held if figures.phase == PLACE else sight.top] * encoding.per_card
        for slot in range(slots):
            card = sight.cards[0][slot]
            gain = figures.gains.slot[slot] + (figures.mean if card == HIDDEN else 0)
            row[start.gains + slot] = gain * encoding.per_card * (card != REMOVED)
