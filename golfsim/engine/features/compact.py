"""The compact observation: what the flat one is worked out from, as small whole numbers in bytes."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.features.observation import Field, in_a_row
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, LANES, U8, Struct, at, i8, lane_of, local, maximum, minimum, sized, u8, where
from golfsim.engine.state import DRAW, FACE_UP, LOOKED_AT, PLACED, PUBLIC
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import REMOVED
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

CompactObservations = NDArray[np.uint8]

_MOST = 255  # a larger count is shown as this
_MARKS = FACE_UP | PUBLIC | LOOKED_AT | PLACED
_ZERO_TOTAL = 2**15


class Packed(Struct):
    """64 observations, a byte at a time."""

    length: int
    byte: list[U8] = sized(MAX_PLAYERS * (2 * MAX_SLOTS + 6) + 2 * MAX_RANKS + 8)


def compact_layout(rules: Rules, players: int) -> dict[str, Field]:
    """In the order in which `pack` writes."""
    grids, ranks, most_of_a_rank = (players, rules.slots), len(rules.ranks), max(rules.counts(players))
    fields = {
        "phase": ((1,), len(Phase)),
        "cards": (grids, ranks + 1),
        "marks": (grids, _MARKS),
        "top": ((1,), ranks),
        "held": ((1,), ranks),
        "taken": ((1,), 1),
        "unseen": ((ranks,), most_of_a_rank),
        "reshuffled": ((ranks,), most_of_a_rank),
        "stock_size": ((1,), _MOST),
        "last_take": ((players,), ranks),
        "last_discard": ((players,), ranks),
        "closer": ((1,), players),
        "turns": ((players,), _MOST),
        "fees": ((players,), _MOST),
        "has_peeked": ((1,), 1),
        "totals": ((players, 2), _MOST),
        "holes_left": ((1,), _MOST),
    }
    return in_a_row({name: (shape, (0, high)) for name, (shape, high) in fields.items()})


@inline
def _add(packed: Packed, value: U8) -> None:
    packed.byte[packed.length] = value
    packed.length += 1


@kernel
def pack(rules: Rulebook, sight: Sight, phase: I8, packed: Packed) -> None:
    """`phase` is NONE in a lane where this player has no decision to make."""
    packed.length = 0
    _add(packed, u8(phase + 1))
    for player in range(rules.players):
        for slot in range(rules.slots):
            card = sight.cards[player][slot]
            _add(packed, u8(where(card == REMOVED, rules.ranks, card) + 1))
    for player in range(rules.players):
        for slot in range(rules.slots):
            _add(packed, u8(sight.status[player][slot] & _MARKS))
    _add(packed, u8(sight.top + 1))
    _add(packed, u8(sight.held + 1))
    _add(packed, u8(sight.taken))
    for rank in range(rules.ranks):
        _add(packed, sight.unseen[rank])
    for rank in range(rules.ranks):
        _add(packed, sight.reshuffled[rank])
    _add(packed, sight.stock_size)
    for player in range(rules.players):
        _add(packed, u8(sight.last_take[player] + 1))
    for player in range(rules.players):
        _add(packed, u8(sight.last_discard[player] + 1))
    _add(packed, u8(sight.closer + 1))
    for player in range(rules.players):
        _add(packed, u8(minimum(sight.turns[player], _MOST)))
    for player in range(rules.players):
        _add(packed, u8(minimum(sight.fees[player], _MOST)))
    _add(packed, u8((phase == DRAW) & (sight.looks > 0)))
    for player in range(rules.players):
        total = minimum(maximum(sight.totals[player] + _ZERO_TOTAL, 0), 2 * _ZERO_TOTAL - 1)
        _add(packed, u8(total >> 8))
        _add(packed, u8(total))
    _add(packed, u8(minimum(sight.holes_left + 1, _MOST)))


@inline
def write_packed(packed: Packed, row: CompactObservations) -> None:
    """Writes one lane's observation."""
    for place in range(len(row)):
        row[place] = packed.byte[place]


def encode_compact(view: View) -> CompactObservations:
    """(n, size)."""
    snapshot = snapshot_of(view)
    size = compact_layout(snapshot.rules, snapshot.players)["holes_left"].slice.stop
    observations = np.empty((len(snapshot.spots), size), np.uint8)
    _pack_sights(
        rulebook(snapshot.rules, snapshot.players).address, snapshot.sights.address, snapshot.spots, observations
    )
    return observations


@entry
def _pack_sights(rules_address: int, sights: int, spots: Ints, out: CompactObservations) -> None:
    rules, packed = at(Rulebook, rules_address, 0), local(Packed)
    for index in range(len(spots)):
        if index == 0 or spots[index] // LANES != spots[index - 1] // LANES:
            sight = at(Sight, sights, spots[index] // LANES)
            pack(rules, sight, i8(sight.phase), packed)
        write_packed(lane_of(packed, spots[index] % LANES), out[index])
