"""Making moves. Each kernel is one step of a turn, for one seat, in the lanes of a mask.

The moves are taken to be legal: `legality` says which are.
"""

from golfsim.engine.chance import GOLDEN, draw, stock_size
from golfsim.engine.dealing import reshuffle, start_play
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import KNOCK_AFTER, KNOCK_INSTEAD, NEVER_FLIP, Rulebook
from golfsim.engine.simd import I8, Mask, any_lane, i8, i16, no_lanes, u32, where
from golfsim.engine.state import (
    DISCARD,
    DRAW,
    FACE_UP,
    FLIP,
    KNOCK,
    KNOCKING,
    LOOKED_AT,
    NONE,
    OPEN,
    OVER,
    PLACE,
    PLACED,
    PUBLIC,
    REMEMBERED,
    RESHUFFLED,
    SHOWING,
    SLOT,
    STOCK,
    TAKE,
    Table,
)
from golfsim.rules.cards import REMOVED


@inline
def make_move(rules: Rulebook, table: Table, seat: int, phase: int, lanes: Mask, action: I8) -> Mask:
    """Plays an action, and moves on to the next decision. Gives the lanes where the seat is done."""
    slot = where(lanes, action - SLOT, NONE)  # negative for an action that names no slot
    if phase == OPEN:
        return _open(rules, table, seat, lanes, slot)
    done = lanes
    if phase == DRAW:
        done = _draw(rules, table, seat, lanes, action)
        if not any_lane(done):
            return done
    elif phase == KNOCKING:
        table.closer = where(lanes & (action == KNOCK), seat, table.closer)
    else:
        if phase == PLACE:
            _place(rules, table, seat, lanes, slot)
            if rules.flip != NEVER_FLIP:
                flipping = lanes & (action == DISCARD) & ~_all_face_up(rules, table, seat)
                table.phase = where(flipping, FLIP, table.phase)
                done &= ~flipping
        else:
            _look_at(rules, table, seat, slot, True)
        done = _after_placing(rules, table, seat, done)
    _finish_turn(rules, table, seat, done)
    return done


@kernel
def _open(rules: Rulebook, table: Table, seat: int, lanes: Mask, slot: I8) -> Mask:
    """Opens one card. After a player's last, the next player opens, or play starts."""
    _look_at(rules, table, seat, slot, rules.opens_face_up != 0)
    table.looks += i8(lanes)
    done = lanes & (table.looks == rules.opening_cards)
    table.looks = where(done, 0, table.looks)
    if rules.remove_matches:
        _remove_columns(rules, table, seat, done)
    following = seat + 1 if seat + 1 < rules.players else 0
    table.mover = where(done, following, table.mover)
    start_play(rules, table, done & (table.dealt_first == following))
    return done


@kernel
def _look_at(rules: Rulebook, table: Table, seat: int, chosen: I8, face_up: bool) -> None:
    """Turns a face-down card up, or shows it to its owner alone."""
    for slot in range(rules.slots):
        status = table.status[seat][slot]
        seen = i8(SHOWING) if face_up else status | LOOKED_AT | REMEMBERED
        table.status[seat][slot] = where(chosen == slot, seen, status)


@inline
def _draw(rules: Rulebook, table: Table, seat: int, lanes: Mask, action: I8) -> Mask:
    """Picks up a card, pays to peek, or knocks instead. Gives the lanes that knocked."""
    drawing, taking = lanes & (action == STOCK), lanes & (action == TAKE)
    dry = drawing & (stock_size(rules, table) == 0)
    if any_lane(dry):
        reshuffle(rules, table, dry)
    top = table.top
    table.held = where(drawing, draw(rules, table, drawing), where(taking, top, table.held))
    if any_lane(table.in_step):
        table.stock_key[0] += where(taking & table.in_step, u32(GOLDEN), 0)
    table.taken = (table.taken & ~lanes) | taking
    table.top = where(taking, table.under, top)
    table.takes[seat] += i16(taking)
    table.last_take[seat] = where(taking, top, where(drawing, NONE, table.last_take[seat]))
    table.phase = where(drawing | taking, PLACE, table.phase)
    if rules.peek_cost:
        peeking = lanes & (action >= SLOT)
        _look_at(rules, table, seat, where(peeking, action - SLOT, NONE), False)
        table.fees[seat] += where(peeking, i16(rules.peek_cost), 0)
        table.looks += i8(peeking)
    if rules.knock != KNOCK_INSTEAD:
        return no_lanes()
    knocking = lanes & (action == KNOCK)
    table.closer = where(knocking, seat, table.closer)
    table.last_take[seat] = where(knocking, NONE, table.last_take[seat])
    table.last_discard[seat] = where(knocking, NONE, table.last_discard[seat])
    return knocking


@inline
def _place(rules: Rulebook, table: Table, seat: int, lanes: Mask, chosen: I8) -> None:
    """Swaps the held card into a slot or, with none chosen, discards it."""
    held = discard = table.held
    over_face_down = i8(SHOWING)
    if not rules.places_face_up:
        source = where(table.taken, PUBLIC, where(table.reshuffled, RESHUFFLED, i8(0)))
        over_face_down = source | LOOKED_AT | PLACED | REMEMBERED
    for slot in range(rules.slots):
        here, card, status = chosen == slot, table.card[seat][slot], table.status[seat][slot]
        discard = where(here, card, discard)
        table.card[seat][slot] = where(here, held, card)
        table.status[seat][slot] = where(here & ((status & FACE_UP) == 0), over_face_down, status)
    table.under = where(lanes, table.top, table.under)
    table.top = where(lanes, discard, table.top)
    table.last_discard[seat] = where(lanes, discard, table.last_discard[seat])


@inline
def _all_face_up(rules: Rulebook, table: Table, seat: int) -> Mask:
    shared = i8(FACE_UP)
    for slot in range(rules.slots):
        shared &= table.status[seat][slot]
    return shared != 0


@inline
def _after_placing(rules: Rulebook, table: Table, seat: int, lanes: Mask) -> Mask:
    """Clears matched columns, closes a full grid, and offers a knock. Gives the lanes with no offer."""
    if rules.remove_matches:
        _remove_columns(rules, table, seat, lanes)
        table.last_discard[seat] = where(lanes, table.top, table.last_discard[seat])
    unclosed = lanes & (table.closer == NONE)
    going_out = unclosed & _all_face_up(rules, table, seat)
    table.closer = where(going_out, seat, table.closer)
    if rules.knock != KNOCK_AFTER:
        return lanes
    offered = unclosed & ~going_out
    table.phase = where(offered, KNOCKING, table.phase)
    return lanes & ~offered


@kernel
def _remove_columns(rules: Rulebook, table: Table, seat: int, lanes: Mask) -> None:
    """Puts each face-up column of one rank on the pile, from left to right."""
    cards, status = table.card[seat], table.status[seat]
    for column in range(rules.columns):
        rank = cards[column]
        matched = lanes & (rank != REMOVED)
        for row in range(rules.rows):
            slot = row * rules.columns + column
            matched &= (cards[slot] == rank) & ((status[slot] & FACE_UP) != 0)
        for row in range(rules.rows):
            slot = row * rules.columns + column
            cards[slot] = where(matched, REMOVED, cards[slot])
        table.top, table.under = where(matched, rank, table.top), where(matched, rank, table.under)


@inline
def _finish_turn(rules: Rulebook, table: Table, seat: int, lanes: Mask) -> None:
    """Passes play to the next seat, unless the hole ends here."""
    following = seat + 1 if seat + 1 < rules.players else 0
    table.turns[seat] += i16(lanes)
    closed = table.closer != NONE
    ends = (table.closer == following) if rules.last_lap else closed
    ends |= ~closed & (table.turns[following] >= rules.turn_cap)
    table.phase = where(lanes, where(ends, OVER, i8(DRAW)), table.phase)
    table.mover = where(lanes, following, table.mover)
    table.looks = where(lanes, 0, table.looks)
