"""What the mover knows. A policy is handed this struct, and never the table."""

from golfsim.engine.chance import noise, stock_size
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import I8, I16, I32, U8, U32, Mask, Struct, any_lane, i8, local, lookup, sized, u8, u32, where
from golfsim.engine.state import EARLIER, EARLIER_MARKS, NONE, PLACE, PUBLIC, REMEMBERED, RESHUFFLED, SLOT, Block, Grid
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS

# The parts of a sight beyond the mover's own cards. A policy pays only for those it asks for.
OTHERS, NOISE, CONTEXT = 1, 2, 4
EVERYTHING = OTHERS | NOISE | CONTEXT
UNCOUNTED = 8  # leaves `unseen` out of OTHERS

_HALF_BYTE = 15  # the most that one holds


class Sight(Struct):
    """Players are counted from the mover, who is 0."""

    phase: int
    knock_barred: bool  # set by an agent that knocks on another's behalf
    # Set in the place phase if the policy has just chosen all these draws, and none reshuffled.
    # Its scratch is then as it left it, and the OTHERS part is still as it was before the draw.
    # It is never set with CONTEXT, which would then be of another moment.
    follows_draw: bool
    wants_values: bool  # otherwise a policy with values may leave out the values of a move that it must make
    asked: Mask
    action: I8  # the policy's answer
    legal: list[Mask] = sized(SLOT + MAX_SLOTS)  # filled by `find_legal`

    top: I8
    held: I8
    taken: Mask
    closer: I8
    looks: I8
    turns: list[I16] = sized(MAX_PLAYERS)  # each list here has the other players only with OTHERS
    cards: list[Grid] = sized(MAX_PLAYERS, MAX_SLOTS)
    status: list[Grid] = sized(MAX_PLAYERS, MAX_SLOTS)

    # OTHERS
    unseen: list[U8] = sized(MAX_RANKS)
    stock_size: U8
    fees: list[I16] = sized(MAX_PLAYERS)

    # NOISE
    noise: U32

    # CONTEXT
    under: I8
    first_seat: I8
    starter: I8
    reshuffled: list[U8] = sized(MAX_RANKS)
    earlier: list[list[U8]] = sized(len(EARLIER_MARKS), MAX_RANKS)  # the unknown cards with each mark
    last_take: list[I8] = sized(MAX_PLAYERS)
    last_discard: list[I8] = sized(MAX_PLAYERS)
    best_declined: list[I8] = sized(MAX_PLAYERS)
    best_thrown: list[I8] = sized(MAX_PLAYERS)
    totals: list[I32] = sized(MAX_PLAYERS)
    holes_left: I16
    label: list[U32] = sized(2)

    scratch: list[I8] = sized(136)  # room for a struct of the policy's own


SCRATCH_OFFSET: int = Sight.dtype.fields["scratch"][1]  # type: ignore[index]


class _Unknown(Struct):
    card: list[I8] = sized(1 + MAX_PLAYERS * MAX_SLOTS)


@inline
def seat_of(rules: Rulebook, seat: int, player: int) -> int:
    return seat + player - (rules.players if seat + player >= rules.players else 0)


@inline
def _counted_from(rules: Rulebook, seat: int, other: I8) -> I8:
    """A seat as a player, where a negative number stays as it is."""
    return where(other < 0, other, other - seat + where(other < seat, i8(rules.players), 0))


@inline
def look(rules: Rulebook, block: Block, seat: int, phase: int, asked: Mask, parts: int, sight: Sight) -> None:
    """Copies what `seat` knows into `sight`."""
    sight.phase, sight.asked = phase, asked
    sight.knock_barred = sight.wants_values = False
    holding = asked & (block.phase == PLACE) & (block.mover == seat)
    sight.top, sight.held, sight.taken = block.top, where(holding, block.held, NONE), holding & block.taken
    if not sight.follows_draw:
        sight.closer = _counted_from(rules, seat, block.closer)
        sight.looks, sight.turns[0] = block.looks, block.turns[seat]
        for slot in range(rules.slots):
            status = sight.status[0][slot] = block.status[seat][slot]
            sight.cards[0][slot] = where((status & REMEMBERED) != 0, block.card[seat][slot], HIDDEN)
    if parts & OTHERS and not sight.follows_draw:
        _look_at_others(rules, block, seat, sight)
        if not parts & UNCOUNTED:
            _count_unknown(rules, block, seat, sight, 0, sight.unseen)
    if parts & NOISE:
        sight.noise = noise(block, seat, u32(block.looks) * 8 + phase)
    if parts & CONTEXT:
        _recall(rules, block, seat, sight)


@kernel
def _look_at_others(rules: Rulebook, block: Block, seat: int, sight: Sight) -> None:
    for player in range(rules.players):
        other = seat_of(rules, seat, player)
        sight.turns[player], sight.fees[player] = block.turns[other], block.fees[other]
        for slot in range(rules.slots if player else 0):
            status = sight.status[player][slot] = block.status[other][slot] & ~REMEMBERED
            sight.cards[player][slot] = where((status & PUBLIC) != 0, block.card[other][slot], HIDDEN)
    sight.stock_size = stock_size(rules, block)


@kernel
def _count_unknown(rules: Rulebook, block: Block, seat: int, sight: Sight, marks: int, counts: list[U8]) -> None:
    """Counts by rank the stock, with the grid cards that the mover does not know and that bear `marks`.

    This reads hidden cards, but gives only what the mover could work out from the cards gone.
    """
    unknown = local(_Unknown)
    in_other_hand = sight.asked & (block.phase == PLACE) & (block.mover != seat) & ~block.taken
    unknown.card[0], cards = where(in_other_hand, block.held, NONE), int(any_lane(in_other_hand))
    for player in range(rules.players):
        other = seat_of(rules, seat, player)
        for slot in range(rules.slots):
            counted = (sight.cards[player][slot] == HIDDEN) & ((block.status[other][slot] & marks) == marks)
            unknown.card[cards] = where(counted, block.card[other][slot], NONE)
            cards += any_lane(counted & sight.asked)
    lower = u8(0)
    for rank in range(rules.ranks):
        counts[rank], lower = where(sight.asked, block.stock[rank] - lower, 0), block.stock[rank]
    # Two ranks at a time, each counted in half of a byte.
    for first in range(0, 0 if rules.endless else cards, _HALF_BYTE):
        for pair in range((rules.ranks + 1) // 2):
            both = i8(0)
            for index in range(first, min(first + _HALF_BYTE, cards)):
                both += lookup(rules.tally_mark[pair], unknown.card[index])
            counts[2 * pair] += u8(where(sight.asked, both, 0)) & _HALF_BYTE
            counts[2 * pair + 1] += u8(where(sight.asked, both, 0)) >> 4


@kernel
def _recall(rules: Rulebook, block: Block, seat: int, sight: Sight) -> None:
    for player in range(rules.players):
        other = seat_of(rules, seat, player)
        sight.last_take[player], sight.last_discard[player] = block.last_take[other], block.last_discard[other]
        sight.best_declined[player] = block.best_declined[other]
        sight.best_thrown[player] = block.best_thrown[other]
        sight.totals[player] = block.totals[other]
    sight.holes_left = block.holes_left
    sight.first_seat = _counted_from(rules, seat, block.first_seat)
    sight.starter = _counted_from(rules, seat, block.starter)
    sight.under = where(sight.taken, NONE, block.under)
    sight.label[0], sight.label[1] = block.noise_key[0], block.noise_key[1]
    if any_lane(sight.asked & block.reshuffled):
        _count_unknown(rules, block, seat, sight, RESHUFFLED, sight.reshuffled)
    for rank in range(rules.ranks):
        sight.reshuffled[rank] = where(sight.asked & block.reshuffled, sight.reshuffled[rank], 0)
    if not rules.places_face_up:
        _count_earlier(rules, block, seat, sight)


@kernel
def _count_earlier(rules: Rulebook, block: Block, seat: int, sight: Sight) -> None:
    """Like `_count_unknown`, this gives only what the mover could work out."""
    for index in range(len(EARLIER_MARKS)):
        counts = sight.earlier[index]
        for rank in range(rules.ranks):
            counts[rank] = 0
        for player in range(rules.players if any_lane(block.reshuffled) else 0):
            other = seat_of(rules, seat, player)
            for slot in range(rules.slots):
                is_marked = (block.status[other][slot] & EARLIER) == EARLIER_MARKS[index]
                counted = sight.asked & is_marked & (sight.cards[player][slot] == HIDDEN)
                for rank in range(rules.ranks):
                    counts[rank] += u8(counted & (block.card[other][slot] == rank))


@kernel
def blend(rules: Rulebook, other: Sight, sight: Sight) -> None:
    """In the lanes that `other` was asked for, takes from it all that an observation shows of one seat's view."""
    lanes = other.asked
    sight.held = where(lanes, other.held, sight.held)
    sight.taken = (lanes & other.taken) | (~lanes & sight.taken)
    sight.closer = where(lanes, other.closer, sight.closer)
    for rank in range(rules.ranks):
        sight.unseen[rank] = where(lanes, other.unseen[rank], sight.unseen[rank])
        sight.reshuffled[rank] = where(lanes, other.reshuffled[rank], sight.reshuffled[rank])
    for player in range(rules.players):
        sight.turns[player] = where(lanes, other.turns[player], sight.turns[player])
        sight.fees[player] = where(lanes, other.fees[player], sight.fees[player])
        sight.totals[player] = where(lanes, other.totals[player], sight.totals[player])
        sight.last_take[player] = where(lanes, other.last_take[player], sight.last_take[player])
        sight.last_discard[player] = where(lanes, other.last_discard[player], sight.last_discard[player])
        for slot in range(rules.slots):
            sight.cards[player][slot] = where(lanes, other.cards[player][slot], sight.cards[player][slot])
            sight.status[player][slot] = where(lanes, other.status[player][slot], sight.status[player][slot])
