"""Making moves. Each kernel is one step of a turn, for one seat, in the lanes of a mask.

The moves are taken to be legal: `legality` says which are.
"""

from golfsim.engine.chance import GOLDEN, draw, stock_size
from golfsim.engine.dealing import reshuffle, start_play
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import KNOCK_AFTER, KNOCK_INSTEAD, NEVER_FLIP, Rulebook
from golfsim.engine.simd import I8, Mask, any_lane, i8, i16, lookup, maximum, no_lanes, u32, where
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
    WORST_CARD,
    Block,
)
from golfsim.rules.cards import REMOVED


@inline
def make_move(rules: Rulebook, block: Block, seat: int, phase: int, lanes: Mask, action: I8) -> Mask:
    """Plays an action, and moves on to the next decision. Gives the lanes where the seat is done."""
    slot = where(lanes, action - SLOT, NONE)  # negative for an action that names no slot
    if phase == OPEN:
        return _open(rules, block, seat, lanes, slot)
    done = lanes
    if phase == DRAW:
        done = _draw(rules, block, seat, lanes, action)
        if rules.flip_turn:
            done |= _flip_as_turn(rules, block, seat, slot)
        if not any_lane(done):
            return done
    elif phase == KNOCKING:
        block.closer = where(lanes & (action == KNOCK), seat, block.closer)
    else:
        if phase == PLACE:
            _place(rules, block, seat, lanes, slot)
            if rules.flip != NEVER_FLIP:
                flipping = lanes & (action == DISCARD) & ~_all_face_up(rules, block, seat)
                block.phase = where(flipping, FLIP, block.phase)
                done &= ~flipping
        else:
            _look_at(rules, block, seat, slot, True)
        done = _after_placing(rules, block, seat, done)
    _finish_turn(rules, block, seat, done)
    return done


@kernel
def _open(rules: Rulebook, block: Block, seat: int, lanes: Mask, slot: I8) -> Mask:
    """Opens one card. After a player's last, the next player opens, or play starts."""
    _look_at(rules, block, seat, slot, rules.opens_face_up != 0)
    block.looks += i8(lanes)
    done = lanes & (block.looks == rules.opening_cards)
    block.looks = where(done, 0, block.looks)
    if rules.remove_matches:
        _remove_columns(rules, block, seat, done)
    following = seat + 1 if seat + 1 < rules.players else 0
    block.mover = where(done, following, block.mover)
    start_play(rules, block, done & (block.first_seat == following))
    return done


@kernel
def _look_at(rules: Rulebook, block: Block, seat: int, chosen: I8, face_up: bool) -> None:
    """Turns a face-down card up, or shows it to its owner alone."""
    for slot in range(rules.slots):
        status = block.status[seat][slot]
        seen = i8(SHOWING) if face_up else status | LOOKED_AT | REMEMBERED
        block.status[seat][slot] = where(chosen == slot, seen, status)


@inline
def _draw(rules: Rulebook, block: Block, seat: int, lanes: Mask, action: I8) -> Mask:
    """Picks up a card, pays to peek, or knocks instead. Gives the lanes that knocked."""
    drawing, taking = lanes & (action == STOCK), lanes & (action == TAKE)
    dry = drawing & (stock_size(rules, block) == 0)
    if any_lane(dry):
        reshuffle(rules, block, dry)
    top = block.top
    block.held = where(drawing, draw(rules, block, drawing), where(taking, top, block.held))
    if any_lane(block.in_step):
        block.stock_key[0] += where(taking & block.in_step, u32(GOLDEN), 0)
    block.taken = (block.taken & ~lanes) | taking
    block.top = where(taking, block.under, top)
    block.takes[seat] += i16(taking)
    block.last_take[seat] = where(taking, top, where(drawing, NONE, block.last_take[seat]))
    block.phase = where(drawing | taking, PLACE, block.phase)
    if rules.has_secrets:
        block.best_declined[seat] = _best_of(rules, block.best_declined[seat], top, drawing)
    if rules.peek_cost:
        peeking = lanes & (action >= SLOT)
        _look_at(rules, block, seat, where(peeking, action - SLOT, NONE), False)
        block.fees[seat] += where(peeking, i16(rules.peek_cost), 0)
        block.looks += i8(peeking)
    if rules.knock != KNOCK_INSTEAD:
        return no_lanes()
    knocking = lanes & (action == KNOCK)
    block.closer = where(knocking, seat, block.closer)
    block.last_take[seat] = where(knocking, NONE, block.last_take[seat])
    block.last_discard[seat] = where(knocking, NONE, block.last_discard[seat])
    return knocking


@kernel
def _flip_as_turn(rules: Rulebook, block: Block, seat: int, slot: I8) -> Mask:
    """Turns a card up in place of drawing. Gives the lanes whose turn is then done."""
    lanes = slot >= 0
    _look_at(rules, block, seat, slot, True)
    block.stock_key[0] += where(lanes & block.in_step, u32(GOLDEN), 0)
    block.last_take[seat] = where(lanes, NONE, block.last_take[seat])
    block.last_discard[seat] = where(lanes, NONE, block.last_discard[seat])
    if rules.has_secrets:
        block.best_declined[seat] = _best_of(rules, block.best_declined[seat], block.top, lanes)
    return _after_placing(rules, block, seat, lanes)


@inline
def _place(rules: Rulebook, block: Block, seat: int, lanes: Mask, chosen: I8) -> None:
    """Swaps the held card into a slot or, with none chosen, discards it."""
    held = discard = block.held
    if rules.has_secrets:
        _note_throw(rules, block, seat, lanes, chosen)
    over_face_down = i8(SHOWING)
    if not rules.places_face_up:
        source = where(block.taken, PUBLIC, where(block.reshuffled, RESHUFFLED, i8(0)))
        over_face_down = source | LOOKED_AT | PLACED | REMEMBERED
    for slot in range(rules.slots):
        here = chosen == slot
        card = block.card[seat][slot]
        status = block.status[seat][slot]
        change = where(here, card ^ held, 0)  # which turns either card into the other
        discard ^= change
        block.card[seat][slot] = card ^ change
        block.status[seat][slot] = where(here & ((status & FACE_UP) == 0), over_face_down, status)
    block.under = where(lanes, block.top, block.under)
    block.top = where(lanes, discard, block.top)
    block.last_discard[seat] = where(lanes, discard, block.last_discard[seat])


@inline
def _note_throw(rules: Rulebook, block: Block, seat: int, lanes: Mask, chosen: I8) -> None:
    card, seen = block.held, chosen < 0
    for slot in range(rules.slots):
        card = where(chosen == slot, block.card[seat][slot], card)
        seen |= (chosen == slot) & ((block.status[seat][slot] & LOOKED_AT) != 0)
    block.best_thrown[seat] = _best_of(rules, block.best_thrown[seat], card, lanes & seen)


@inline
def _best_of(rules: Rulebook, best: I8, card: I8, lanes: Mask) -> I8:
    return maximum(best, where(lanes, WORST_CARD - lookup(rules.value, card), 0))


@inline
def _all_face_up(rules: Rulebook, block: Block, seat: int) -> Mask:
    shared = i8(FACE_UP)
    for slot in range(rules.slots):
        shared &= block.status[seat][slot]
    return shared != 0


@inline
def _after_placing(rules: Rulebook, block: Block, seat: int, lanes: Mask) -> Mask:
    """Clears matched columns, closes a full grid, and offers a knock. Gives the lanes with no offer."""
    if rules.remove_matches:
        cleared = _remove_columns(rules, block, seat, lanes)
        block.last_discard[seat] = where(cleared, block.top, block.last_discard[seat])
    unclosed = lanes & (block.closer == NONE)
    going_out = unclosed & _all_face_up(rules, block, seat)
    block.closer = where(going_out, seat, block.closer)
    if rules.knock != KNOCK_AFTER:
        return lanes
    offered = unclosed & ~going_out
    block.phase = where(offered, KNOCKING, block.phase)
    return lanes & ~offered


@kernel
def _remove_columns(rules: Rulebook, block: Block, seat: int, lanes: Mask) -> Mask:
    """Puts each face-up column of one rank on the pile, from left to right. Gives the lanes that had any."""
    cleared = no_lanes()
    cards, status = block.card[seat], block.status[seat]
    for column in range(rules.columns):
        rank = cards[column]
        matched = lanes & (rank != REMOVED)
        for row in range(rules.rows):
            slot = row * rules.columns + column
            matched &= (cards[slot] == rank) & ((status[slot] & FACE_UP) != 0)
        for row in range(rules.rows):
            slot = row * rules.columns + column
            cards[slot] = where(matched, REMOVED, cards[slot])
        block.top, block.under = where(matched, rank, block.top), where(matched, rank, block.under)
        cleared |= matched
    return cleared


@inline
def _finish_turn(rules: Rulebook, block: Block, seat: int, lanes: Mask) -> None:
    """Passes play to the next seat, unless the hole ends here."""
    following = seat + 1 if seat + 1 < rules.players else 0
    block.turns[seat] += i16(lanes)
    closed = block.closer != NONE
    ends = (block.closer == following) if rules.last_lap else closed
    ends |= ~closed & (block.turns[following] >= rules.turn_cap)
    if rules.ends_with_stock:
        ends |= stock_size(rules, block) == 0
    block.phase = where(lanes, where(ends, OVER, i8(DRAW)), block.phase)
    block.mover = where(lanes, following, block.mover)
    block.looks = where(lanes, 0, block.looks)
