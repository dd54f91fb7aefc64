"""What the expert notices before it weighs a move: the cards left, the scores, and the time left."""

from golfsim.agents.expert.style import Style
from golfsim.agents.gains import wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import count_face_down
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, I8, U8, Struct, f32, i8, i16, local, lookup, maximum, minimum, u8, where
from golfsim.engine.state import LOOKED_AT, NONE
from golfsim.rules.cards import HIDDEN

_TURNS_TO_TRUST = 4  # by then, an opponent has had the chance to replace a bad peeked card
_CARDS_OF_NO_THREAT = 4  # a rival with this many face down is far from going out


class Reading(Struct):
    per_card: F32  # the chance that a draw is one particular unseen card
    mean: F32  # of the unseen cards
    mine: F32  # my expected strokes
    theirs: F32  # the opponents' mean
    best_rival: F32  # the lowest of them
    rival_face_down: F32  # the fewest that an opponent has
    future: F32  # from 1 with time in hand, to 0 on the last turn
    face_down: I8


@kernel
def read_table(rules: Rulebook, sight: Sight, style: Style, reading: Reading) -> None:
    cards, points = u8(0), i16(0)
    for rank in range(rules.ranks):
        cards += sight.unseen[rank]
        points += i16(sight.unseen[rank]) * rules.value[rank]
    reading.per_card = 1 / f32(maximum(cards, 1))
    reading.mean = f32(points) * reading.per_card

    reading.face_down = count_face_down(rules, sight, 0)
    reading.theirs, reading.best_rival, fewest = f32(0), f32(1e9), i8(rules.slots)
    for player in range(rules.players):
        expected = _expected_strokes(rules, sight, style, reading, player)
        if player == 0:
            reading.mine = expected
        else:
            reading.theirs += expected * (1 / (rules.players - 1))
            reading.best_rival = minimum(reading.best_rival, expected)
            fewest = minimum(fewest, count_face_down(rules, sight, player))
    reading.rival_face_down = f32(fewest)
    time_left = where(sight.closer == NONE, minimum(fewest, _CARDS_OF_NO_THREAT), 0)
    reading.future = f32(time_left) * (1 / _CARDS_OF_NO_THREAT)


@inline
def _expected_strokes(rules: Rulebook, sight: Sight, style: Style, reading: Reading, player: int) -> F32:
    """Unknown cards count as the unseen mean, less if their owner has seen them and kept them."""
    grid, unknown = sight.cards[player], i8(0)
    for slot in range(rules.slots):
        unknown += i8(grid[slot] == HIDDEN)
    expected = f32(grid_strokes(rules, grid, local(Working)) + sight.fees[player]) + f32(unknown) * reading.mean
    if player == 0 or (rules.opens_face_up and rules.places_face_up and not rules.peek_cost):
        return expected

    # A high card that was laid beside a peeked one was most likely laid there to pair it.
    mean, kept, likely_pairs = i8(reading.mean), i8(0), i16(0)
    for slot in range(rules.slots):
        secret = (grid[slot] == HIDDEN) & ((sight.status[player][slot] & LOOKED_AT) != 0)
        kept += i8(secret)
        if style.geometry.lines[slot]:
            beside = lookup(rules.cancels, wanted_rank(style.geometry.line[slot][0], grid))
            likely_pairs += i16(where(secret & (beside > mean), beside + mean, 0))
    chances = i8(minimum(sight.turns[player], _TURNS_TO_TRUST))
    return expected - f32(kept * chances) * (style.trust / _TURNS_TO_TRUST) - f32(likely_pairs) * style.suspicion


@inline
def unseen_of(rules: Rulebook, sight: Sight, card: I8) -> U8:
    """How many more of a card's rank could turn up."""
    count = u8(0)
    for rank in range(rules.ranks):
        count |= where(card == rank, sight.unseen[rank], 0)
    return count
