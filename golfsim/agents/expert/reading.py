"""What the expert notices before it weighs a move: the cards left, the scores, and the time left."""

from golfsim.agents.expert.params import ExpertParams
from golfsim.engine.features.gains import wanted_rank
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import count_face_down
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    U8,
    Mask,
    Struct,
    f32,
    i8,
    i16,
    i32,
    local,
    lookup,
    maximum,
    minimum,
    sized,
    u8,
    where,
)
from golfsim.engine.state import LOOKED_AT, NONE
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS

_TURNS_TO_TRUST = 4  # by then, an opponent has had the chance to replace a bad peeked card
_FAR_FROM_OUT = 4  # face-down cards
_MOST_OVERDUE = 60  # turns
_MOST_MERIT = 4000  # so that a few merits still add up in 16 bits


class Reading(Struct):
    """How things stood before this turn's draw. Scores are in the style's units."""

    unseen: list[U8] = sized(MAX_RANKS)
    per_card: F32  # the chance that a draw is one particular unseen card
    mean: I16  # of the unseen cards
    mean_strokes: I8
    mine: I16  # my expected score
    theirs: I16  # the opponents' mean
    best_rival: I16  # the lowest of them
    limit: I16  # the expected score under which closing pays
    overdue: I16  # two strokes for each turn beyond its patience, as two careful players could wait for ever
    face_down: I8
    future: I8  # the fewest face-down cards of a rival, up to four; 0 on the last turn
    has_time: Mask  # to turn up all my cards before the cap


@inline
def _bounded(units: I16) -> I16:
    return minimum(maximum(units, -_MOST_MERIT), _MOST_MERIT)


@inline
def share(units: I16, fraction: float) -> I16:
    """The product, to within four units, for a fraction between -4 and 4."""
    return i16((i32(units << 1) * i32(i16(int(fraction * 2**13)))) >> 16) << 2


@inline
def in_units(params: ExpertParams, strokes: float) -> int:
    return int(strokes * params.unit + (0.5 if strokes > 0 else -0.5))


@kernel
def read_table(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading) -> None:
    cards = u8(0)
    points = i16(0)
    drawn = where(sight.taken | (rules.endless != 0), NONE, sight.held)
    for rank in range(rules.ranks):
        count = reading.unseen[rank] = sight.unseen[rank] + u8(drawn == rank)
        cards = cards + count
        points = points + i16(count) * rules.value[rank]
    reading.per_card = 1 / f32(maximum(cards, 1))
    mean = f32(points) * reading.per_card
    reading.mean = i16(mean * params.unit)
    reading.mean_strokes = i8(mean)

    reading.mine = _expected_score(rules, sight, params, reading, 0)
    reading.face_down = count_face_down(rules, sight, 0)
    theirs = f32(0)
    best = i16(2**15 - 1)
    fewest = i8(_FAR_FROM_OUT)
    for player in range(1, rules.players):
        expected = _expected_score(rules, sight, params, reading, player)
        theirs = theirs + f32(expected)
        best = minimum(best, expected)
        fewest = minimum(fewest, count_face_down(rules, sight, player))
    reading.theirs = best if rules.players == 2 else i16(theirs * (1 / (rules.players - 1)))
    reading.best_rival = best
    reading.future = where(sight.closer == NONE, fewest, 0)

    # Closing pays when the opponents have more left to shed than we have, and the more so when
    # one of them is about to close anyway.
    urgency = i16(_FAR_FROM_OUT - reading.future) * in_units(params, params.threat)
    patient_turns = minimum(sight.turns[0], params.patience * rules.slots)
    reading.overdue = minimum(sight.turns[0] - patient_turns, _MOST_OVERDUE) * (2 * params.unit)
    urgency += patient_turns * in_units(params, params.impatience)
    reading.limit = share(reading.theirs, params.chase) + urgency + in_units(params, params.close_at)

    reading.has_time = True
    if params.minds_cap:
        turns_left = i8(minimum(rules.turn_cap - sight.turns[0], MAX_SLOTS))
        if rules.ends_with_stock:
            stock = f32(sight.stock_size + u8(drawn != NONE))  # as it was before this turn's draw
            turns_left = minimum(turns_left, i8(minimum(stock * (1 / rules.players) + 1, MAX_SLOTS)))
        reading.future = minimum(reading.future, turns_left - 1)
        reading.has_time = reading.face_down <= turns_left


@kernel
def _expected_score(rules: Rulebook, sight: Sight, params: ExpertParams, reading: Reading, player: int) -> I16:
    """Unknown cards count as the unseen mean, less if their owner has seen them and kept them."""
    grid = sight.cards[player]
    unknown = i8(0)
    for slot in range(rules.slots):
        unknown += i8(grid[slot] == HIDDEN)
    known = grid_strokes(rules, grid, local(Working))
    if rules.peek_cost:
        known += minimum(sight.fees[player], _MOST_MERIT // params.unit)
    expected = known * params.unit + i16(unknown) * reading.mean
    if player == 0 or (rules.opens_face_up and rules.places_face_up and not rules.peek_cost):
        return expected

    # A high card that was laid beside a peeked one was most likely laid there to pair it.
    kept = i8(0)
    likely_pairs = i16(0)
    for slot in range(rules.slots):
        secret = (grid[slot] == HIDDEN) & ((sight.status[player][slot] & LOOKED_AT) != 0)
        kept += i8(secret)
        if params.geometry.lines[slot]:
            beside = lookup(rules.cancels, wanted_rank(params.geometry.line[slot][0], grid))
            likely_pairs += i16(where(secret & (beside > reading.mean_strokes), beside + reading.mean_strokes, 0))
    chances = i8(minimum(sight.turns[player], _TURNS_TO_TRUST))
    expected -= i16(kept * chances) * in_units(params, params.trust / _TURNS_TO_TRUST)
    return expected - likely_pairs * in_units(params, params.suspicion)


@inline
def closing_worth(rules: Rulebook, params: ExpertParams, reading: Reading, gain: I16) -> I16:
    """What closing after shedding `gain` is worth, over playing on.

    The chance of the penalty is a half with the scores level, and falls as our lead grows.
    """
    mine = reading.mine - gain
    worth = share(_bounded(reading.limit - mine), params.stakes) + reading.overdue
    if rules.has_stakes:
        doubt = int(1.25 * params.spread * params.unit)
        behind = minimum(maximum(mine - reading.best_rival + doubt, 0), 2 * doubt)
        if rules.doubles:
            worth -= i16(f32(behind) * f32(maximum(mine, 0)) * (0.5 / doubt))
        if rules.takes_worst:
            best_to_worst = 2 * (reading.theirs - reading.best_rival)
            worth -= i16(f32(behind) * f32(best_to_worst) * (0.5 / doubt))
        if rules.penalty:
            worth -= _likely(params, rules.penalty, behind, doubt)
        if rules.closer_scores_zero:
            worth += i16(f32(2 * doubt - behind) * f32(maximum(mine, 0)) * (0.5 / doubt))
        if rules.closer_bonus:
            worth -= _likely(params, rules.closer_bonus, 2 * doubt - behind, doubt)
    return worth


@inline
def _likely(params: ExpertParams, strokes: int, chances: I16, doubt: int) -> I16:
    """The expected cost of strokes that come with so many chances in twice `doubt`."""
    return share(chances, max(min(strokes * params.unit * 0.5 / doubt, 3.9), -3.9))
