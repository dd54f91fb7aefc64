"""Taking luck out of a hole's result, in two ways that leave its expected value exactly as it was."""

from golfsim.engine.chance import draw
from golfsim.engine.hooks import Move
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F32, I8, LANES, Mask, Struct, any_lane, at, f32, i8, maximum, overlay, sized, u8, where
from golfsim.engine.state import DRAW, NONE, SLOT, STOCK, Block, Scores
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS


class ActionValues(Struct):
    """What a policy that `has_values` leaves in the scratch of its sight, in strokes of the mover's margin."""

    action: list[F32] = sized(SLOT + MAX_SLOTS)
    card: list[F32] = sized(MAX_RANKS)  # if the card that the move brings to light is of each rank, up to a constant


class Luck(Struct):
    """How much the cards that came to light have added to one seat's margin."""

    seat: int
    margin: F32
    shown: I8  # by the move that is being made


@inline
def _never_seen(block: Block, seat: int, slot: int) -> Mask:
    """Such a card could as well be any other like it, or any in the stock, until a reshuffle."""
    return (block.status[seat][slot] == 0) & ~block.reshuffled


def measure_luck(rules_address: int, block_address: int, move_address: int) -> None:
    """A hook for batches in which every policy has values. Its memory is a `Luck` for each block."""
    rules, block, move = at(Rulebook, rules_address, 0), at(Block, block_address, 0), at(Move, move_address, 0)
    luck = at(Luck, move.memory, move.first_lane // LANES)
    if move.made:
        _add_luck(rules, block, move, overlay(ActionValues, move.sight.scratch), luck)
    else:
        luck.shown = _coming_to_light(rules, block, move.seat, move.lanes, move.action)


@kernel
def _coming_to_light(rules: Rulebook, block: Block, seat: int, lanes: Mask, action: I8) -> I8:
    """The grid card that a move is about to show for the first time, if any."""
    card = i8(NONE)
    for slot in range(rules.slots):
        card = where(lanes & (action == SLOT + slot) & _never_seen(block, seat, slot), block.card[seat][slot], card)
    return card


@kernel
def _add_luck(rules: Rulebook, block: Block, move: Move, worth: ActionValues, luck: Luck) -> None:
    """After a move, adds the worth of the card that it showed, less the mean over the cards that it could have been."""
    card = where(move.lanes & (move.action == STOCK), block.held, NONE) if move.phase == DRAW else luck.shown
    if not any_lane(card != NONE):
        return
    actual, total, cards, lower = f32(0), f32(0), u8(0), u8(0)
    for rank in range(rules.ranks):
        count = block.stock[rank] - lower + u8((card == rank) & (not rules.endless))
        lower = block.stock[rank]
        for other in range(0 if move.phase == DRAW or rules.endless else rules.players):
            for slot in range(rules.slots):
                count += u8(_never_seen(block, other, slot) & (block.card[other][slot] == rank))
        actual = where(card == rank, worth.card[rank], actual)
        total, cards = total + worth.card[rank] * f32(count), cards + count
    share = 1.0 if move.seat == luck.seat else -1 / (rules.players - 1)
    luck.margin += where(card != NONE, (actual - total / f32(maximum(cards, 1))) * share, 0)


@entry
def score_again(rules_address: int, blocks: int, count: int, redeals: int, scores: int) -> None:
    """Gives each block's `Scores` after each of some redeals or, with none, as they are."""
    rules, scorings = at(Rulebook, rules_address, 0), max(redeals, 1)
    for index in range(count * scorings):
        block, copy = at(Block, blocks, index // scorings), at(Scores, scores, index)
        if redeals:
            _redeal_unseen(rules, block)
            score_hole(rules, block)
        copy.closer, copy.winners, copy.penalised = block.closer, block.winners, block.penalised
        for seat in range(rules.players):
            copy.strokes[seat] = block.strokes[seat]


@kernel
def _redeal_unseen(rules: Rulebook, block: Block) -> None:
    """Deals again the cards that nobody has seen. No move depended on which of them lay where."""
    for seat in range(rules.players):
        for slot in range(rules.slots):
            lanes, card = _never_seen(block, seat, slot), block.card[seat][slot]
            if any_lane(lanes):
                for rank in range(0 if rules.endless else rules.ranks):
                    block.stock[rank] += u8(lanes & (card <= rank))
                block.card[seat][slot] = where(lanes, draw(rules, block, lanes), card)
