"""Taking luck out of a hole's result, in two ways that leave its expected value exactly as it was."""

from golfsim.engine.chance import draw
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import F32, I8, Mask, Struct, any_lane, f32, i8, maximum, sized, u8, where
from golfsim.engine.state import DRAW, NONE, SLOT, STOCK, Block
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS


class ActionValues(Struct):
    """What a policy that `appraises` leaves in its notes, in strokes of the mover's margin."""

    action: list[F32] = sized(SLOT + MAX_SLOTS)
    card: list[F32] = sized(MAX_RANKS)  # if the card that the move brings to light is of each rank, up to a constant
    top: F32  # at a draw: the top discard, less a random card there


class Luck(Struct):
    """How much the cards that came to light have added to seat 0's margin."""

    margin: F32


@inline
def _never_seen(block: Block, seat: int, slot: int) -> Mask:
    """Such a card could as well be any other like it, or any in the stock, until a reshuffle."""
    return (block.status[seat][slot] == 0) & ~block.reshuffled


@kernel
def coming_to_light(rules: Rulebook, block: Block, seat: int, lanes: Mask, action: I8) -> I8:
    """The grid card that a move is about to show for the first time, if any."""
    card = i8(NONE)
    for slot in range(rules.slots):
        card = where(lanes & (action == SLOT + slot) & _never_seen(block, seat, slot), block.card[seat][slot], card)
    return card


@kernel
def add_luck(
    rules: Rulebook,
    block: Block,
    seat: int,
    phase: int,
    lanes: Mask,
    action: I8,
    shown: I8,
    worth: ActionValues,
    luck: Luck,
) -> None:
    """After a move, adds the worth of the card that it showed, less the mean over the cards that it could have been."""
    card = where(lanes & (action == STOCK), block.held, NONE) if phase == DRAW else shown
    if not any_lane(card != NONE):
        return
    actual, total, cards, lower = f32(0), f32(0), u8(0), u8(0)
    for rank in range(rules.ranks):
        count = block.stock[rank] - lower + u8((card == rank) & (not rules.endless))
        lower = block.stock[rank]
        for other in range(0 if phase == DRAW or rules.endless else rules.players):
            for slot in range(rules.slots):
                count += u8(_never_seen(block, other, slot) & (block.card[other][slot] == rank))
        actual = where(card == rank, worth.card[rank], actual)
        total, cards = total + worth.card[rank] * f32(count), cards + count
    share = -1 / (rules.players - 1) if seat else 1.0
    luck.margin += where(card != NONE, (actual - total / f32(maximum(cards, 1))) * share, 0)


@kernel
def redeal_unseen(rules: Rulebook, block: Block) -> None:
    """Deals again the cards that nobody has seen. No move depended on which of them lay where."""
    for seat in range(rules.players):
        for slot in range(rules.slots):
            lanes, card = _never_seen(block, seat, slot), block.card[seat][slot]
            if any_lane(lanes):
                for rank in range(0 if rules.endless else rules.ranks):
                    block.stock[rank] += u8(lanes & (card <= rank))
                block.card[seat][slot] = where(lanes, draw(rules, block, lanes), card)
