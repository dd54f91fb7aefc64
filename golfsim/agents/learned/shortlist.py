"""Screening: which moves are worth a network's time, going by the strokes that each would save at once.

A move's **promise** is that rough worth, in `GAIN_STEPS`. Each lane has its own short list of moves, so a block is
described once for each place on the lists, and not once for each slot. experiments/screening.py measures what is lost.
"""

from golfsim.agents.learned.afterstate import discard_gain_of
from golfsim.agents.learned.features import GAIN_STEPS, LearnedParams
from golfsim.agents.learned.workspace import PATIENCE, Workspace, group_like_moves
from golfsim.engine.features.gains import Gains, find_gains
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import count_face_down, face_down, may_discard, may_replace
from golfsim.engine.rulebook import NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    Mask,
    Struct,
    any_lane,
    f32,
    i8,
    i16,
    local,
    lookup,
    maximum,
    no_lanes,
    sized,
    where,
)
from golfsim.engine.state import DISCARD, KNOCK, NONE, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_SLOTS

_RULED_OUT = -(2**14)
_WORST_GAP = -500  # strokes, so that a promise stays within 16 bits
_SAVED = 5  # the promise of a stroke saved now. Later draws would have saved the rest anyway
_KINSHIP = 2  # the promise of each stroke of a card that lies in a column with its like

# How far behind a move is dropped, in card sds.
_PLAINLY_TAKEN, _PLAINLY_LEFT = 0.8, 0.35  # for the top discard, against an average draw
_BEHIND_ITS_KIND, _BEHIND_WHEN_TENSE, _BEHIND_ANY = 1.1, 3.0, 2.5
_BEHIND_ONCE_CALIBRATED = 0.5
_CLOSING_ALLOWANCE = 1.5  # as the worth of a close changes fast with the card

_SWAPS_FOR_A_DRAW = 2  # beside the discard, or one more without it


class Shortlist(Struct):
    # What does not depend on the card in hand.
    is_tense: Mask  # where a close may be near and much hangs on it, so that strokes are a poor guide
    on_last_card: Mask
    is_distinct: list[Mask] = sized(MAX_SLOTS)  # it may be replaced, and no earlier slot is like it
    hastens: list[Mask] = sized(MAX_SLOTS)  # a swap there brings the end of the hole nearer
    clearing: list[I16] = sized(MAX_SLOTS)  # the promise of a swap there, but for what the new card does
    throwing: I16  # the promise of the discard, but for what the card gives the next player
    # What does.
    promise: list[I16] = sized(MAX_SLOTS)  # of each swap
    length: int
    move: list[I8] = sized(1 + MAX_SLOTS)  # the discard, and then swaps. NONE where a lane has no such move


@kernel
def plain_source(
    rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, shortlist: Shortlist, by_card: list[F32]
) -> I8:
    """The move to make where the top discard is far better or far worse than an average draw. Elsewhere NONE."""
    _read_grid(rules, sight, params, work, shortlist)
    is_plain = sight.asked & ~shortlist.is_tense
    for action in range(KNOCK, SLOT + rules.slots):
        is_plain &= ~sight.legal[action]
    if not any_lane(is_plain):
        return i8(NONE)
    drawing = estimate_draw(rules, sight, params, work, shortlist, by_card)
    lead = f32(_weigh_swaps(rules, sight, params, sight.top, shortlist)) * (1 / GAIN_STEPS) - drawing
    has_its_like = no_lanes()  # and so it may be worth far more than its promise
    for slot in range(rules.slots):
        has_its_like |= sight.cards[0][slot] == sight.top
    source = where(is_plain & (lead > _PLAINLY_TAKEN * params.card_sd), TAKE, i8(NONE))
    return where(is_plain & ~has_its_like & (lead < -_PLAINLY_LEFT * params.card_sd), STOCK, source)


@kernel
def list_places(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, shortlist: Shortlist) -> I8:
    """Lists the uses of the card in hand. Where there is just one it gives that, and elsewhere NONE.

    What it is worth to hasten the end is not known here. So moves that do and moves that wait are two kinds, and a move
    is held to a close standard only beside others of its own kind.
    """
    _read_grid(rules, sight, params, work, shortlist)
    _weigh_swaps(rules, sight, params, sight.held, shortlist)
    throwing = where(may_discard(rules, sight), -_gift(rules, work, sight.held), _RULED_OUT)
    best_hastening = i16(_RULED_OUT)
    best_waiting = throwing
    for slot in range(rules.slots):
        promise = shortlist.promise[slot]
        best_hastening = maximum(best_hastening, where(shortlist.hastens[slot], promise, _RULED_OUT))
        best_waiting = maximum(best_waiting, where(shortlist.hastens[slot], _RULED_OUT, promise))
    slack = where(shortlist.is_tense, _steps(params, _BEHIND_WHEN_TENSE), _steps(params, _BEHIND_ITS_KIND))
    floor = maximum(best_hastening, best_waiting) - _steps(params, _BEHIND_ANY)
    floor = where(shortlist.is_tense | shortlist.on_last_card, _RULED_OUT, floor)

    has_first_hastening = no_lanes()
    has_first_waiting = no_lanes()
    for slot in range(rules.slots):
        hastens = shortlist.hastens[slot]
        lead = shortlist.promise[slot] - where(hastens, best_hastening, best_waiting)
        is_listed = sight.asked & (shortlist.promise[slot] > floor) & (lead > -slack)
        # One of each kind's best goes before those that only equal it, for which there may be no room.
        is_first = (lead == 0) & ((hastens & ~has_first_hastening) | (~hastens & ~has_first_waiting))
        has_first_hastening |= is_first & hastens
        has_first_waiting |= is_first & ~hastens
        shortlist.promise[slot] = where(is_listed, lead + i16(is_first), _RULED_OUT)
    # A discard that lets a card be turned up is of both kinds.
    throws = (throwing > floor) & ((throwing > best_waiting - slack) | (rules.flip != NEVER_FLIP))
    _put_in_order(rules, sight.asked & throws, params.most_swaps, shortlist)
    return _only_move(shortlist)


@kernel
def calibrate(
    rules: Rulebook,
    sight: Sight,
    params: LearnedParams,
    work: Workspace,
    swapping: list[F32],
    throwing: F32,
    origin: F32,
    lanes: Mask,
    shortlist: Shortlist,
) -> None:
    """After `plain_source`, corrects each promise by a network's value of that use of the top discard.

    That takes in what it is worth to hasten the end, and to throw each card of the grid. In these lanes, promise then
    counts from `origin`.
    """
    _weigh_swaps(rules, sight, params, sight.top, shortlist)
    for slot in range(rules.slots):
        error = i16(maximum(swapping[slot] - origin, _WORST_GAP) * GAIN_STEPS) - shortlist.promise[slot]
        shortlist.clearing[slot] += where(lanes & shortlist.is_distinct[slot], error, 0)
    worth = i16(maximum(throwing - origin, _WORST_GAP) * GAIN_STEPS)
    shortlist.throwing = where(lanes, worth + _gift(rules, work, sight.top), 0)


@kernel
def estimate_draw(
    rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, shortlist: Shortlist, by_card: list[F32]
) -> F32:
    """In strokes, the mean promise of a drawn card's best use. It leaves that of each rank in `by_card`."""
    features = work.features
    total = f32(0)
    for rank in range(rules.ranks):
        throwing = shortlist.throwing - _share_of_gift(rules, features.discard_gain[rank])
        best = maximum(throwing, _weigh_swaps(rules, sight, params, i8(rank), shortlist))
        by_card[rank] = f32(best) * (1 / GAIN_STEPS)
        total += by_card[rank] * f32(features.draws[rank])
    return total / maximum(features.draw_count, 1)


@kernel
def list_for_a_draw(
    rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, lanes: Mask, shortlist: Shortlist
) -> None:
    """After `calibrate`, lists the uses of a card that might be drawn."""
    throwing = shortlist.throwing - _gift(rules, work, work.held.rank)
    best = maximum(throwing, _weigh_swaps(rules, sight, params, work.held.rank, shortlist))
    floor = best - _steps(params, _BEHIND_ONCE_CALIBRATED)
    for slot in range(rules.slots):
        closes = shortlist.on_last_card & shortlist.hastens[slot] & shortlist.is_distinct[slot]
        promise = shortlist.promise[slot] + where(closes, _steps(params, _CLOSING_ALLOWANCE), 0)
        shortlist.promise[slot] = where(lanes & (promise > floor), promise, _RULED_OUT)
    throws = lanes & (shortlist.is_tense | (throwing > floor))
    _put_in_order(rules, throws, _SWAPS_FOR_A_DRAW + 1, shortlist)
    if shortlist.length > 1 + _SWAPS_FOR_A_DRAW:
        shortlist.length -= 1
        shortlist.move[0] = where(throws, DISCARD, shortlist.move[shortlist.length])


@kernel
def _read_grid(rules: Rulebook, sight: Sight, params: LearnedParams, work: Workspace, shortlist: Shortlist) -> None:
    grid = sight.cards[0]
    group_like_moves(rules, sight, params, work)
    may_close = no_lanes()
    for player in range(rules.players):
        may_close |= count_face_down(rules, sight, player) <= 1
    shortlist.is_tense = (may_close & (rules.has_stakes != 0)) | (sight.turns[0] > PATIENCE)
    shortlist.on_last_card = count_face_down(rules, sight, 0) == 1
    shortlist.throwing = 0
    mean = i16(work.outlook.mean * _SAVED)
    for slot in range(rules.slots):
        shortlist.is_distinct[slot] = may_replace(rules, sight, slot) & (work.first_like[slot] == slot)
        shortlist.hastens[slot] = (grid[slot] == HIDDEN) | (shortlist.on_last_card & face_down(sight, 0, slot))
        shortlist.clearing[slot] = where(grid[slot] == HIDDEN, mean, 0) - _gift(rules, work, grid[slot])
    for link in range(params.links):
        for end in range(2):
            slot = params.link[link][end]
            neighbour = grid[params.link[link][1 - end]]
            if params.in_couples:
                # An unknown card beside a high one may yet pair it.
                shortlist.clearing[slot] -= i16(where(grid[slot] == HIDDEN, lookup(rules.value, neighbour), 0))
            else:
                shortlist.clearing[slot] -= where(grid[slot] == neighbour, _kinship(rules, neighbour), 0)


@kernel
def _weigh_swaps(rules: Rulebook, sight: Sight, params: LearnedParams, card: I8, shortlist: Shortlist) -> I16:
    """Fills in the promise of each swap for a card, and gives the best."""
    grid = sight.cards[0]
    gains = local(Gains)
    find_gains(rules, params.geometry, grid, card, gains)
    for slot in range(rules.slots):
        shortlist.promise[slot] = gains.slot[slot] * _SAVED + shortlist.clearing[slot]
    kinship = _kinship(rules, card)
    for link in range(0 if params.in_couples else params.links):
        for end in range(2):
            shortlist.promise[params.link[link][end]] += where(grid[params.link[link][1 - end]] == card, kinship, 0)
    best = i16(_RULED_OUT)
    for slot in range(rules.slots):
        shortlist.promise[slot] = where(shortlist.is_distinct[slot], shortlist.promise[slot], _RULED_OUT)
        best = maximum(best, shortlist.promise[slot])
    return best


@kernel
def _put_in_order(rules: Rulebook, throws: Mask, most_swaps: int, shortlist: Shortlist) -> None:
    """Lists the discard where `throws`, and then the swaps that are not ruled out, by their promise."""
    shortlist.move[0] = where(throws, i8(DISCARD), NONE)
    shortlist.length = 1
    while shortlist.length <= most_swaps:
        best = i16(_RULED_OUT)
        swap = i8(NONE)
        for slot in range(rules.slots):
            swap = where(shortlist.promise[slot] > best, SLOT + slot, swap)
            best = maximum(best, shortlist.promise[slot])
        if not any_lane(swap != NONE):
            break
        for slot in range(rules.slots):
            shortlist.promise[slot] = where(swap == SLOT + slot, _RULED_OUT, shortlist.promise[slot])
        shortlist.move[shortlist.length] = swap
        shortlist.length += 1


@inline
def _only_move(shortlist: Shortlist) -> I8:
    listed = i8(0)
    move = i8(NONE)
    for place in range(shortlist.length):
        listed += i8(shortlist.move[place] != NONE)
        move = maximum(move, shortlist.move[place])
    return where(listed == 1, move, NONE)


@inline
def _steps(params: LearnedParams, card_sds: float) -> I16:
    return i16(int(card_sds * params.card_sd * GAIN_STEPS))


@inline
def _kinship(rules: Rulebook, card: I8) -> I16:
    """Two of a rank in a longer column save nothing yet, but may."""
    return i16(maximum(lookup(rules.value, card) + i8(card >= 0), 0)) * _KINSHIP


@kernel
def _gift(rules: Rulebook, work: Workspace, card: I8) -> I16:
    """What throwing a card costs, by what it would give the next player."""
    return _share_of_gift(rules, discard_gain_of(work.features, card))


@inline
def _share_of_gift(rules: Rulebook, discard_gain: I16) -> I16:
    """A half, as a later draw might have done as much for them, and less where there are others to beat."""
    return discard_gain >> (1 if rules.players == 2 else 2)
