"""Which moves are legal. It all follows from what the mover can see."""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import KNOCK_INSTEAD, LOCKS_COLUMNS, MAY_FLIP, MUST_FLIP_BUT_LAST, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, Mask, i8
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
    PASS,
    PLACE,
    SLOT,
    STOCK,
    TAKE,
    Grid,
)
from golfsim.rules.cards import REMOVED


@inline
def face_down(sight: Sight, player: int, slot: int) -> Mask:
    return (sight.status[player][slot] & FACE_UP) == 0


@inline
def count_face_down(rules: Rulebook, sight: Sight, player: int) -> I8:
    count = i8(rules.slots)
    for slot in range(rules.slots):
        count -= sight.status[player][slot] & FACE_UP
    return count


@inline
def turns_up(rules: Rulebook, phase: int) -> bool:
    """Whether a face-down slot that is named in this phase lies face up afterwards."""
    if phase == OPEN:
        return rules.opens_face_up != 0
    if phase == PLACE:
        return rules.places_face_up != 0
    return phase == FLIP or (phase == DRAW and rules.flip_turn != 0)


@inline
def _is_open(sight: Sight, slot: int) -> Mask:
    return (sight.status[0][slot] & (FACE_UP | LOOKED_AT)) != 0


@inline
def may_open(rules: Rulebook, sight: Sight, slot: int) -> Mask:
    allowed = ~_is_open(sight, slot) & (rules.openable[slot] != 0)
    if rules.opens_one_column or rules.opens_apart:
        for other in range(rules.slots):
            same_column = other % rules.columns == slot % rules.columns
            allowed &= ~(_is_open(sight, other) & (same_column == (rules.opens_apart != 0)))
    return allowed


@inline
def is_locked(rules: Rulebook, status: Grid, slot: int) -> Mask:
    """Whether the `locked` rule keeps a card in place. A face-down one never is, so the mover always has a swap."""
    shared = status[slot] & (FACE_UP if rules.locked else 0)
    if rules.locked == LOCKS_COLUMNS:
        for other in range(slot % rules.columns, rules.slots, rules.columns):
            shared &= status[other]
    return shared != 0


@inline
def may_replace(rules: Rulebook, sight: Sight, slot: int) -> Mask:
    is_there = sight.cards[0][slot] != REMOVED
    return is_there & ~is_locked(rules, sight.status[0], slot) if rules.locked else is_there


@inline
def may_knock(rules: Rulebook, sight: Sight) -> Mask:
    offered = sight.phase == KNOCKING or (sight.phase == DRAW and rules.knock == KNOCK_INSTEAD)
    return (sight.closer == NONE) & (offered and not sight.knock_barred)


@inline
def may_discard(rules: Rulebook, sight: Sight) -> Mask:
    return ~sight.taken | (rules.put_back != 0)


@inline
def may_skip_flip(rules: Rulebook, sight: Sight) -> Mask:
    on_last = count_face_down(rules, sight, 0) == 1
    return (on_last & (rules.flip == MUST_FLIP_BUT_LAST)) | (rules.flip == MAY_FLIP)


@kernel
def find_legal(rules: Rulebook, sight: Sight) -> None:
    phase, legal = sight.phase, sight.legal
    legal[STOCK] = legal[TAKE] = phase == DRAW
    legal[DISCARD] = may_discard(rules, sight) & (phase == PLACE)
    legal[KNOCK] = may_knock(rules, sight)
    legal[PASS] = (may_skip_flip(rules, sight) & (phase == FLIP)) | (phase == KNOCKING)
    may_peek = (sight.looks == 0) & (phase == DRAW and rules.peek_cost > 0)
    may_flip = phase == FLIP or (phase == DRAW and rules.flip_turn != 0)
    for slot in range(rules.slots):
        if phase == OPEN:
            legal[SLOT + slot] = may_open(rules, sight, slot)
        elif phase == PLACE:
            legal[SLOT + slot] = may_replace(rules, sight, slot)
        else:
            legal[SLOT + slot] = face_down(sight, 0, slot) & (may_peek | may_flip)
