"""What the learned agent works out exactly, before its network is asked: the odds and the expected scores."""

from golfsim.agents.learned.game_aim import GameAim
from golfsim.agents.learned.inputs import GONE, KNOWN, LAID, SECRET, UNKNOWN
from golfsim.agents.learned.network import Network
from golfsim.agents.learned.policy_head import PolicyHead
from golfsim.engine.features.gains import Gains, Geometry, find_gains
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import is_locked
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes, lacks_only, match_saving
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    U8,
    Byte,
    Mask,
    Struct,
    any_lane,
    f32,
    i8,
    i16,
    local,
    lookup,
    maximum,
    minimum,
    pick,
    sized,
    u8,
    where,
)
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE, PLACE, PLACED, Grid
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS

MAX_LINKS = MAX_SLOTS * (MAX_SLOTS - 1) // 2
GAIN_STEPS = 8  # to a stroke
REACH_STEPS = 16  # to a card's standard deviation
_NEVER = -(2**14)  # in GAIN_STEPS: more than any gain makes up for
_MOST_OUTS, _MOST_SAVED = 24, 80  # so that their products add up in 16 bits


class LearnedParams(Struct):
    """The learned agent's settings."""

    network: Network
    policy_head: PolicyHead
    game_aim: GameAim
    reads_odds: bool  # as all but format 1 weights do
    first_move_number: int  # of those that the network reads
    first_table_number: int
    last_table_number: int
    ply: int
    thorough: bool  # whether every card of a draw is tried
    screens: bool  # whether only a `Shortlist` is valued, when no more than a move is asked for
    most_swaps: int  # on the shortlist for the card in hand
    opens_apart: bool  # whether it opens cards in different columns, without asking the network
    hopeless: float  # strokes short of the best place so far, at which a slot is not tried for such a card
    card_sd: float  # the standard deviation of a rank's strokes, so that inputs have the same size in any game
    grid_sd: float  # the same for a whole grid
    par: float  # the strokes of a middling grid
    lowest: int  # the strokes of the best card
    reach: list[Byte] = sized(MAX_RANKS)  # how far so many unknown cards can stray from their mean, in REACH_STEPS
    links: int
    link: list[list[int]] = sized(MAX_LINKS, 2)  # slots that share a column or a match
    in_couples: bool  # whether each slot is linked to one other at most
    geometry: Geometry


class Hand(Struct):
    card: Grid = sized(MAX_SLOTS)
    mark: Grid = sized(MAX_SLOTS)
    outs: list[U8] = sized(MAX_SLOTS)  # cards of the same rank that could be drawn
    status: Grid = sized(MAX_SLOTS)  # for whether a card is locked
    # `expected_strokes` fills in the rest.
    working: Working
    pairing: list[I16] = sized(MAX_SLOTS)  # the most that another card of this one's rank would save by a match


class Features(Struct):
    """How things stood before this turn's draw."""

    draws: list[U8] = sized(MAX_RANKS)  # the cards that a draw could give
    draw_count: F32
    draw_points: F32
    hidden_count: F32  # of the cards that could lie unknown in a grid
    hidden_points: F32
    one_pool: Mask  # whether those are the same cards, as they are until a reshuffle
    hand: list[Hand] = sized(MAX_PLAYERS)
    prospects: F32  # what the next player would gain from an average draw
    discard_gain: list[I16] = sized(MAX_RANKS)  # their further gain from a discard of each rank
    mean_discard_gain: I16
    their_gain: list[I16] = sized(MAX_RANKS)  # the next player's, from each rank in its best place
    fills_unknown: list[Mask] = sized(MAX_RANKS)  # whether that place holds a card that the mover does not know


class _Handicaps(Struct):
    """What to add to the gain in each slot, when looking for the best among the known cards or the unknown."""

    known: list[I16] = sized(MAX_SLOTS)
    unknown: list[I16] = sized(MAX_SLOTS)


class Outlook(Struct):
    """What changes with the card drawn."""

    drawn: I8
    spent: I8  # the same card, unless the stock is endless and so still has it
    per_draw: F32
    mean: F32  # of an unknown card
    whole_mean: I8
    expected: list[F32] = sized(MAX_PLAYERS)  # each opponent's strokes
    theirs: F32  # the mean of those
    their_match_potential: F32


@inline
def drawn_card(sight: Sight) -> I8:
    return where(~sight.taken & (sight.phase == PLACE), sight.held, NONE)


@kernel
def read_features(rules: Rulebook, sight: Sight, params: LearnedParams, features: Features) -> None:
    _count_cards(rules, sight, features)
    for player in range(rules.players):
        hand = features.hand[player]
        for slot in range(rules.slots):
            card = sight.cards[player][slot]
            status = sight.status[player][slot]
            unknown = i8(UNKNOWN)
            if player:
                unknown = where((status & PLACED) != 0, LAID, where((status & LOOKED_AT) != 0, SECRET, unknown))
            mark = where((status & FACE_UP) != 0, card, card + KNOWN)
            hand.mark[slot] = where(card == HIDDEN, unknown, where(card == REMOVED, GONE, mark))
            hand.card[slot] = card
            hand.outs[slot] = pick(features.draws, card)
            hand.status[slot] = status
    _weigh_discards(rules, sight, params, features)


@kernel
def _count_cards(rules: Rulebook, sight: Sight, features: Features) -> None:
    drawn = drawn_card(sight)
    reshuffled = u8(0)
    for rank in range(rules.ranks):
        reshuffled |= sight.reshuffled[rank]
    dry = sight.asked & (sight.stock_size == 0) & (drawn == NONE)
    features.one_pool = (reshuffled == 0) & ~dry
    draw_count = draw_points = hidden_count = hidden_points = i16(0)
    for rank in range(rules.ranks):
        in_hand = u8((drawn == rank) & (not rules.endless))
        hidden = sight.unseen[rank] - sight.reshuffled[rank] + where(features.one_pool, in_hand, 0)
        draws = where(features.one_pool, hidden, sight.reshuffled[rank] + in_hand)
        if any_lane(dry):
            draws = where(dry, _buried(rules, sight, rank), draws)
        features.draws[rank] = draws
        draw_count += i16(draws)
        draw_points += i16(draws) * rules.value[rank]
        hidden_count += i16(hidden)
        hidden_points += i16(hidden) * rules.value[rank]
    features.draw_count = f32(draw_count)
    features.draw_points = f32(draw_points)
    features.hidden_count = f32(hidden_count)
    features.hidden_points = f32(hidden_points)


@kernel
def _buried(rules: Rulebook, sight: Sight, rank: int) -> U8:
    """The discards of a rank that a reshuffle would put in the stock."""
    count = rules.count[rank] - sight.unseen[rank] - u8(sight.top == rank) - u8(sight.held == rank)
    for player in range(rules.players):
        for slot in range(rules.slots):
            count -= u8(sight.cards[player][slot] == rank)
    return count


@kernel
def _weigh_discards(rules: Rulebook, sight: Sight, params: LearnedParams, features: Features) -> None:
    grid = sight.cards[1]
    gains = local(Gains)
    handicaps = local(_Handicaps)
    mean = i16(features.hidden_points * GAIN_STEPS / maximum(features.hidden_count, 1))
    per_draw = 1 / maximum(features.draw_count, 1)
    prospects = f32(0)
    average = f32(0)
    for slot in range(rules.slots):
        is_loose = (grid[slot] >= 0) & ~is_locked(rules, sight.status[1], slot)
        handicaps.known[slot] = where(is_loose, i16(0), _NEVER)
        handicaps.unknown[slot] = where(grid[slot] == HIDDEN, mean, _NEVER)
    for rank in range(rules.ranks):
        find_gains(rules, params.geometry, grid, i8(rank), gains)
        over_known = over_unknown = i16(0)
        for slot in range(rules.slots):
            gain = gains.slot[slot] * GAIN_STEPS
            over_known = maximum(over_known, gain + handicaps.known[slot])
            over_unknown = maximum(over_unknown, gain + handicaps.unknown[slot])
        features.their_gain[rank] = where(sight.closer == 1, 0, maximum(over_known, over_unknown))
        features.fills_unknown[rank] = over_unknown > over_known
        prospects += f32(features.their_gain[rank]) * f32(features.draws[rank]) * per_draw
    for rank in range(rules.ranks):
        features.discard_gain[rank] = maximum(features.their_gain[rank] - i16(prospects), 0)
        average += f32(features.discard_gain[rank]) * f32(features.draws[rank]) * per_draw
    features.prospects = prospects * (1 / GAIN_STEPS)
    features.mean_discard_gain = i16(average)


@kernel
def look_ahead(rules: Rulebook, sight: Sight, features: Features, drawn: I8, outlook: Outlook) -> None:
    """The odds and the opponents' scores once `drawn`, which may be no card, has left the stock."""
    outlook.drawn = drawn
    outlook.spent = i8(NONE) if rules.endless else drawn
    outlook.per_draw = 1 / maximum(features.draw_count - f32(outlook.spent != NONE), 1)
    seen = where(features.one_pool, outlook.spent, NONE)
    points = features.hidden_points - f32(lookup(rules.value, seen))
    count = features.hidden_count - f32(seen != NONE)
    outlook.mean = points / maximum(count, 1)
    outlook.whole_mean = i8(outlook.mean)
    outlook.theirs = outlook.their_match_potential = f32(0)
    for player in range(1, rules.players):
        expected, match_potential = expected_strokes(rules, features.hand[player], outlook)
        outlook.expected[player] = expected + f32(sight.fees[player])
        outlook.theirs += outlook.expected[player] * (1 / (rules.players - 1))
        outlook.their_match_potential += match_potential * (1 / (rules.players - 1))


@kernel
def expected_strokes(rules: Rulebook, hand: Hand, outlook: Outlook) -> tuple[F32, F32]:
    """A grid's expected strokes as it lies, and its match potential: what one draw would save by completing a match."""
    grid = hand.card
    working = hand.working
    unknown = i8(0)
    known = grid_strokes(rules, grid, working)
    for slot in range(rules.slots):
        unknown += i8(grid[slot] == HIDDEN)
        hand.pairing[slot] = 0
    by_luck = by_drawing = i16(0)
    mean = outlook.whole_mean
    for index in range(rules.groups):
        group = rules.group[index]
        for place in range(group.size):
            lacking = group.slot[place]
            beside = group.slot[0 if place else 1]
            wanted = grid[beside]
            nearly = lacks_only(rules, grid, working, index, place)
            if rules.locked:
                nearly &= ~is_locked(rules, hand.status, lacking)
            if not any_lane(nearly):
                continue
            outs = i16(minimum(where(nearly, hand.outs[beside] - u8(wanted == outlook.spent), 0), _MOST_OUTS))
            saving = minimum(match_saving(rules, wanted, group.size), _MOST_SAVED)
            hidden = grid[lacking] == HIDDEN
            replaced = where(hidden, mean, lookup(rules.value, grid[lacking])) - lookup(rules.value, wanted)
            by_luck += outs * where(hidden, saving, 0)
            gain = where(nearly, maximum(saving + i16(replaced), 0), 0)
            by_drawing += outs * gain
            hand.pairing[beside] = maximum(hand.pairing[beside], gain)
    expected = f32(known) + f32(unknown) * outlook.mean - f32(by_luck) * outlook.per_draw
    return expected, f32(by_drawing) * outlook.per_draw
