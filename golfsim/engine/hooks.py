"""Work around each move that only some batches want. A hook is compiled apart, so the others pay nothing for it."""

from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, Byte, Mask, Struct, at, first_lane, lane_bits, lane_of
from golfsim.engine.state import NONE, STOCK, Block

MAX_HOOKS = 3


class Hook(Struct):
    function: int  # the address of a function of (rulebook, block, move)
    memory: int  # an address


class Move(Struct):
    """What a hook is told."""

    sight: Sight  # as a compiled policy left it
    lanes: Mask
    action: I8
    seat: int
    phase: int
    made: bool  # a hook on moves is called before each, and after it
    memory: int  # the hook's own
    first_lane: int  # of this block, among all the batch's lanes
    all_lanes: int


class _Card(Struct):
    rank: Byte


def force_chosen_cards(rules_address: int, block_address: int, move_address: int) -> None:
    """Its memory is (cards, lanes): each lane's chosen stock, from the last card to the first."""
    block, move = at(Block, block_address, 0), at(Move, move_address, 0)
    bits = 0 if move.made else lane_bits(move.lanes & (move.action == STOCK) & (block.chosen > 0))
    while bits:
        lane = first_lane(bits)
        hole = lane_of(block, lane)
        hole.chosen -= 1
        if hole.forced == NONE:
            hole.forced = at(_Card, move.memory, hole.chosen * move.all_lanes + move.first_lane + lane).rank
        bits &= bits - 1
