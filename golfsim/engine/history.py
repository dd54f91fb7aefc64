"""The moves of a hole.

The log holds only what the whole table saw. A player's private cards are worked back from those that they hold now,
since each is either still in their grid or has been shown. So a log can be handed to anyone, and stays true when
hidden cards are dealt again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.hooks import Move
from golfsim.engine.jit import entry, inline
from golfsim.engine.legality import turns_up
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import (
    I64,
    Struct,
    at,
    first_lane,
    i8,
    i64,
    lane_bits,
    lane_of,
    local,
    minimum,
    no_lanes,
    u8,
    where,
)
from golfsim.engine.state import DISCARD, FACE_UP, NONE, PLACE, SLOT, STOCK, TAKE, Block

Log = NDArray[np.int8]
"""(games, moves, 8): the parts of each move, in the order of `History`'s arrays. Past a game's last, all are -1."""

PLAYER, PHASE, ACTION, TOP, CAME, WENT = range(6)
EVERYONE = -1  # as a seat whose private cards are wanted


class History(NamedTuple):
    """The moves so far in `n` holes, as one player saw each when it was made.

    Each array but `length` is (n, moves), with -1 past a hole's last move. A card is a rank, or -1 if there is none
    or the player did not see it.
    """

    player: Ints
    phase: Ints
    action: Ints
    top: Ints
    """The top discard before the move."""
    came: Ints
    """The card that was drawn, taken, put in the grid, turned up or looked at."""
    went: Ints
    """The card that was put on the pile."""
    length: Ints
    """(n): how many moves have been made."""


class _Entry(Struct):
    parts: int  # a byte for each, so that NumPy can move an entry as one int64


class _Entries(Struct):
    parts: I64


def log_moves(rules_address: int, block_address: int, move_address: int) -> None:
    """A hook, whose memory is (moves, lanes) entries."""
    rules, block, move = at(Rulebook, rules_address, 0), at(Block, block_address, 0), at(Move, move_address, 0)
    if move.made:
        return
    entries, bits = local(_Entries), lane_bits(move.lanes)
    entries.parts = _entries(rules, block, move)
    block.moves = where(move.lanes, minimum(block.moves + 1, rules.most_moves), block.moves)
    while bits:
        lane = first_lane(bits)
        place = (lane_of(block, lane).moves - 1) * move.all_lanes + move.first_lane + lane
        at(_Entry, move.memory, place).parts = lane_of(entries, lane).parts
        bits &= bits - 1


@inline
def _entries(rules: Rulebook, block: Block, move: Move) -> I64:
    action, card, was_face_up = move.action, i8(NONE), no_lanes()
    for slot in range(rules.slots):
        card = where(action == SLOT + slot, block.card[move.seat][slot], card)
        was_face_up |= (action == SLOT + slot) & ((block.status[move.seat][slot] & FACE_UP) != 0)
    came, went = where(action == TAKE, block.top, NONE), where(action == DISCARD, block.held, card)
    if move.phase == PLACE:
        came = where((action >= SLOT) & (block.taken | was_face_up | rules.places_face_up), block.held, NONE)
    else:
        went = i8(NONE)
        if turns_up(rules, move.phase):
            came = where(action == TAKE, came, card)
    entries = i64(move.seat << 8 * PLAYER | move.phase << 8 * PHASE)
    for place, part in ((ACTION, action), (TOP, block.top), (CAME, came), (WENT, went)):
        entries |= i64(u8(part)) << 8 * place
    return entries


def recalled(log: Log, seats: Ints, cards: Ints, held: Ints) -> History:
    """The history of each game as one of its `seats` saw it.

    `cards` (n, players, slots) and `held` (n) are as they are now. That seat's cards are left as they were dealt.
    """
    parts = np.ascontiguousarray(log.transpose(2, 0, 1)[: WENT + 1], np.int64)
    _add_private_cards(parts, np.ascontiguousarray(seats), cards, np.ascontiguousarray(held))
    return History._make([*parts, (parts[ACTION] != NONE).sum(axis=1)])


@entry
def _add_private_cards(parts: Ints, seats: Ints, cards: Ints, held: Ints) -> None:
    for game in range(len(seats)):
        in_hand = held[game]
        for number in range(parts.shape[2] - 1, -1, -1):
            move = parts[:, game, number]
            player, slot = move[PLAYER], move[ACTION] - SLOT
            if player == NONE or not (seats[game] == player or seats[game] == EVERYONE):
                continue
            if slot >= 0:
                move[CAME] = cards[game, player, slot] if move[CAME] == NONE else move[CAME]
                cards[game, player, slot] = move[WENT] if move[PHASE] == PLACE else move[CAME]
            if move[PHASE] == PLACE:
                in_hand = move[CAME] if slot >= 0 else move[WENT]
            elif move[ACTION] == STOCK:
                move[CAME] = in_hand
