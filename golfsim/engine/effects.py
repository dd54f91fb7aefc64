"""What a move would do, worked out from what the mover can see, and without making it.

Kernels call the small functions here for one action in each lane. Python calls `effects_of` for every action of a view.
Like `moves`, the kernels take the action to be legal.
"""

from dataclasses import dataclass

from golfsim.engine import rows
from golfsim.engine.jit import entry, inline
from golfsim.engine.legality import face_down, may_replace, turns_up
from golfsim.engine.rulebook import KNOCK_AFTER, MUST_FLIP, NEVER_FLIP, Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, Mask, Memory, Struct, at, i8, sized
from golfsim.engine.state import DISCARD, FLIP, KNOCK, NONE, PLACE, SLOT
from golfsim.engine.view import Flags, View, snapshot_of
from golfsim.rules.limits import MAX_SLOTS


@inline
def face_down_after(rules: Rulebook, sight: Sight, phase: int, action: I8) -> I8:
    """How many of the mover's cards lie face down after the move."""
    shows = turns_up(rules, phase)
    count = i8(0)
    for slot in range(rules.slots):
        count += i8(face_down(sight, 0, slot) & ~((action == SLOT + slot) & shows))
    return count


@inline
def offers_flip(rules: Rulebook, action: I8) -> Mask:
    """Whether the flip phase follows the move, provided that a card is still face down."""
    return (action == DISCARD) & (rules.flip != NEVER_FLIP)


@inline
def offers_knock(rules: Rulebook, phase: int) -> bool:
    """Whether the knock phase follows the last move of a turn made in this phase, provided that nobody has closed."""
    return rules.knock == KNOCK_AFTER and (phase == PLACE or phase == FLIP)


@inline
def closes(rules: Rulebook, sight: Sight, action: I8, still_face_down: I8) -> Mask:
    """Whether the move closes the hole, or leaves the mover no way to finish the turn without closing it.

    `still_face_down` is `face_down_after` of the same move.
    """
    must_flip_the_last = (action == DISCARD) & (still_face_down == 1) & (rules.flip == MUST_FLIP)
    return (sight.closer == NONE) & ((action == KNOCK) | (still_face_down == 0) | must_flip_the_last)


@dataclass(frozen=True)
class MoveEffects:
    """What each move would do in each game of a view."""

    closes: Flags
    """(n, actions): the move is legal, and makes the mover the closer. That is a knock, a move that turns their last
    card face up, or a discard after which they must."""
    swap_closes: Flags
    """(n, slots): placing a card in this slot would close the hole. In the draw phase, it is the card to be drawn."""
    may_replace: Flags
    """(n, slots): a card could be placed in this slot, now or after the draw."""


class _EffectsByLane(Struct):
    closes: list[Mask] = sized(SLOT + MAX_SLOTS)
    swap_closes: list[Mask] = sized(MAX_SLOTS)
    may_replace: list[Mask] = sized(MAX_SLOTS)


def effects_of(view: View) -> MoveEffects:
    snapshot = snapshot_of(view)
    rules = snapshot.rules
    blocks = len(snapshot.sights.array)
    effects = Memory(_EffectsByLane, blocks)
    _find_effects(rulebook(rules, snapshot.players).address, snapshot.sights.address, effects.address, blocks)
    return MoveEffects(
        closes=(rows.read(effects, "closes", snapshot.spots, SLOT + rules.slots) != 0) & View(snapshot).legal,
        swap_closes=rows.read(effects, "swap_closes", snapshot.spots, rules.slots) != 0,
        may_replace=rows.read(effects, "may_replace", snapshot.spots, rules.slots) != 0,
    )


@entry
def _find_effects(rules_address: int, sights: int, results: int, blocks: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    for index in range(blocks):
        sight = at(Sight, sights, index)
        effects = at(_EffectsByLane, results, index)
        for number in range(SLOT + rules.slots):
            action = i8(number)
            effects.closes[number] = closes(rules, sight, action, face_down_after(rules, sight, sight.phase, action))
        for slot in range(rules.slots):
            effects.may_replace[slot] = may_replace(rules, sight, slot)
            swap = i8(SLOT + slot)
            effects.swap_closes[slot] = closes(rules, sight, swap, face_down_after(rules, sight, PLACE, swap))
