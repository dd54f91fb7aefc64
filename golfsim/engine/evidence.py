"""What the table can tell about a secret: a card that an opponent alone has seen.

A player's secrets are guessed one at a time, column by column, and each guess sees the ones before it. That makes the
belief joint: a knock bears on the knocker's total, and a kept card on its column.

A small network weighs each rank that the card could be, from the clues below. A rank's chance is in proportion to how
many of it are unseen, times its weight. `search.beliefs` fits the network to an agent's play.
"""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import Working, grid_strokes
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    LANES,
    Mask,
    Single,
    Struct,
    f32,
    i8,
    i16,
    local,
    lookup,
    maximum,
    minimum,
    no_lanes,
    overlay,
    sized,
    where,
)
from golfsim.engine.state import LOOKED_AT, NONE, PLACE, PLACED, PUBLIC, WORST_CARD, Grid
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS

MODELS = 8  # output layers, each fitted to its own share of the holes watched, so their spread shows the fit's error
UNITS = 32  # in the hidden layer

_MOST_TURNS = 15
_SQUARINGS = 6
_MOST_SCORE = 20


class _Showing(Struct):
    """The clues that anyone could read off the table."""

    turn: I8
    is_first_turn: I8
    started: I8
    has_closed: I8
    has_had_last_turn: I8  # after another player closed
    was_placed: I8

    # The other cards of its column.
    beside_known: I8
    beside_strokes: I8
    beside_secret: I8

    # The player's other cards. A column is unsettled while it has a secret still to be guessed.
    looked_at: I8
    secrets_left: I8
    never_seen: I8
    unsettled_cards: I8
    unsettled_strokes: I8
    worst_loose: I8  # of the known cards that are in no match
    worst_settled: I8

    # The lowest of the other grids, as this player sees it.
    rival_settled: I8
    rival_unsettled: I8
    rival_never_seen: I8

    # The mover's own play has told the player something of the mover's cards, and so bears on why they did not close.
    movers_strokes: I8
    mover_has_placed: I8  # in this turn, so that their grid is no longer the one that the player saw


class _Situation(_Showing):
    """With the clues that only someone who followed the hole has. Those are all 0 for a typed position."""

    knows_past: I8
    has_declined: I8
    best_declined: I8
    has_thrown: I8
    best_thrown: I8
    last_discard: I8
    has_taken: I8
    last_take: I8
    take_lies_beside: I8
    take_is_unsettled: I8


class _Candidate(Struct):
    """The clues that depend on which rank the secret is."""

    strokes: I8
    matches: I8
    elsewhere: I8  # cards of the rank in the player's other columns, which it could have been laid beside
    passed: I8  # the percentage of the rank that lies in the pile. A player who lets it pass has no need of it
    held_by_others: I8  # likewise, face up in other grids. Such a rank is hard to match
    settled_strokes: I8  # of the grid, with this card


SHOWING_CLUES = _Showing.dtype.itemsize // LANES
CLUES = _Situation.dtype.itemsize // LANES
CANDIDATE_CLUES = _Candidate.dtype.itemsize // LANES
INPUTS = CLUES + CANDIDATE_CLUES


class Clues(Struct):
    situation: list[I8] = sized(CLUES)
    candidate: list[list[I8]] = sized(MAX_RANKS, CANDIDATE_CLUES)


class Belief(Struct):
    """How opponents are taken to play. A lane uses the output layer of its number, modulo `MODELS`.

    Its lists of inputs have the situation's clues, and then the candidate's.
    """

    stroke: float  # as a clue, which must fit in a byte
    knows_past: bool
    mean: list[Single] = sized(INPUTS)
    scale: list[Single] = sized(INPUTS)  # to a standard deviation of 1, without which the fit is far worse
    bias: list[Single] = sized(UNITS)
    hidden: list[list[Single]] = sized(UNITS, INPUTS)
    output: list[F32] = sized(UNITS)


class Activity(Struct):
    """The network's sums, which fitting needs too."""

    clue: list[F32] = sized(CLUES)
    candidate: list[list[F32]] = sized(MAX_RANKS, CANDIDATE_CLUES)
    shared: list[F32] = sized(UNITS)  # each unit's input from all but the candidate's clues


class _Settled(Struct):
    """A grid without its unsettled columns."""

    working: Working
    grid: Grid = sized(MAX_SLOTS)
    is_unsettled: list[Mask] = sized(MAX_SLOTS)


@inline
def is_secret(sight: Sight, grid: Grid, player: int, slot: int) -> Mask:
    """Whether an opponent has seen a card that `grid` does not have yet."""
    return (grid[slot] == HIDDEN) & ((sight.status[player][slot] & LOOKED_AT) != 0)


@inline
def slot_by_column(rules: Rulebook, place: int) -> int:
    return place % rules.rows * rules.columns + place // rules.rows


@inline
def _strokes(belief: Belief, strokes: I16) -> I8:
    return i8(minimum(maximum(f32(strokes) * belief.stroke, -127), 127))


@inline
def _value(rules: Rulebook, card: I8) -> I16:
    """0 for no card."""
    return i16(lookup(rules.value, card))


@kernel
def _settle(rules: Rulebook, sight: Sight, grid: Grid, player: int, skipped_column: int, settled: _Settled) -> None:
    for column in range(rules.columns):
        has_secret = no_lanes()
        for slot in range(column, rules.slots * (column != skipped_column), rules.columns):
            has_secret |= is_secret(sight, grid, player, slot)
        for slot in range(column, rules.slots, rules.columns):
            settled.is_unsettled[slot] = has_secret
            settled.grid[slot] = where(has_secret, HIDDEN, grid[slot])


@kernel
def read_clues(rules: Rulebook, sight: Sight, belief: Belief, grid: Grid, player: int, slot: int, clues: Clues) -> None:
    """`grid` has the player's known cards, and the guesses so far."""
    settled = local(_Settled)
    _settle(rules, sight, grid, player, slot % rules.columns, settled)
    situation = overlay(_Situation, clues.situation)
    situation.turn = i8(minimum(sight.turns[player], _MOST_TURNS))
    situation.is_first_turn = i8(sight.turns[player] <= 1)
    situation.started = i8(sight.starter == player)
    situation.has_closed = i8(sight.closer == player)
    situation.has_had_last_turn = i8((sight.closer > 0) & (sight.closer < player))
    situation.was_placed = i8((sight.status[player][slot] & PLACED) != 0)
    _read_grid(rules, sight, belief, grid, player, slot, settled, situation)
    _read_rival(rules, sight, belief, player, situation)
    situation.movers_strokes = _strokes(belief, grid_strokes(rules, sight.cards[0], settled.working))
    situation.mover_has_placed = sight.phase > PLACE

    for index in range(SHOWING_CLUES, CLUES):
        clues.situation[index] = 0
    if belief.knows_past:
        _read_past(rules, sight, belief, grid, player, slot, settled, situation)

    for rank in range(rules.ranks):
        settled.grid[slot] = rank
        candidate = overlay(_Candidate, clues.candidate[rank])
        candidate.strokes = _strokes(belief, _value(rules, i8(rank)))
        candidate.settled_strokes = _strokes(belief, grid_strokes(rules, settled.grid, settled.working))
        _find_rank(rules, sight, player, rank, candidate)
        candidate.matches = i8(settled.working.matched[slot])
        candidate.elsewhere = 0
        for other in range(rules.slots):
            candidate.elsewhere += i8((grid[other] == rank) & (other % rules.columns != slot % rules.columns))


@inline
def _find_rank(rules: Rulebook, sight: Sight, player: int, rank: int, out: _Candidate) -> None:
    """Where the seen cards of a rank are. The mover's new discard has not passed anyone yet."""
    in_pile = i8(rules.count[rank]) - i8(sight.unseen[rank])
    in_pile -= i8((sight.phase == PLACE) & ~sight.taken & (sight.held == rank))
    in_pile -= i8((sight.phase > PLACE) & (sight.top == rank))
    showing = i8(0)
    for holder in range(rules.players):
        for slot in range(rules.slots):
            is_it = sight.cards[holder][slot] == rank
            is_public = (sight.status[holder][slot] & PUBLIC) != 0
            in_pile -= i8(is_it & (is_public | (holder == 0)))
            showing += i8(is_it & is_public & (holder != player))
    percent = 100 / rules.count[rank]
    out.passed = i8(f32(maximum(in_pile, 0)) * percent)
    out.held_by_others = i8(minimum(f32(showing) * percent, 100))


@kernel
def _read_grid(
    rules: Rulebook,
    sight: Sight,
    belief: Belief,
    grid: Grid,
    player: int,
    slot: int,
    settled: _Settled,
    out: _Situation,
) -> None:
    working = local(Working)
    grid_strokes(rules, grid, working)
    out.beside_known = out.beside_secret = out.looked_at = out.secrets_left = out.never_seen = out.unsettled_cards = 0
    beside = unsettled = worst_loose = worst_settled = i16(0)
    for other in range(rules.slots):
        if other == slot:
            continue
        is_known = grid[other] >= 0
        is_left = is_secret(sight, grid, player, other)
        value = _value(rules, grid[other])
        if other % rules.columns == slot % rules.columns:
            out.beside_known += i8(is_known)
            out.beside_secret += i8(is_left)
            beside = where(is_known, value, beside)
        out.looked_at += i8((sight.status[player][other] & LOOKED_AT) != 0)
        out.secrets_left += i8(is_left)
        out.never_seen += i8((grid[other] == HIDDEN) & ~is_left)
        out.unsettled_cards += i8(settled.is_unsettled[other] & is_known)
        unsettled += where(settled.is_unsettled[other], value, 0)
        loose = where(working.matched[other], 0, value)
        worst_loose = maximum(worst_loose, loose)
        if other % rules.columns != slot % rules.columns:
            worst_settled = maximum(worst_settled, where(settled.is_unsettled[other], 0, loose))
    out.beside_strokes = _strokes(belief, beside)
    out.unsettled_strokes = _strokes(belief, unsettled)
    out.worst_loose = _strokes(belief, worst_loose)
    out.worst_settled = _strokes(belief, worst_settled)


@kernel
def _read_rival(rules: Rulebook, sight: Sight, belief: Belief, player: int, out: _Situation) -> None:
    public = local(_Settled).grid
    settled = local(_Settled)
    lowest = i16(2**14)
    for rival in range(rules.players):
        if rival == player:
            continue
        for slot in range(rules.slots):
            public[slot] = where((sight.status[rival][slot] & PUBLIC) != 0, sight.cards[rival][slot], HIDDEN)
        _settle(rules, sight, public, rival, NONE, settled)
        strokes = grid_strokes(rules, settled.grid, settled.working)
        unsettled = i16(0)
        never_seen = i8(0)
        for slot in range(rules.slots):
            unsettled += where(settled.is_unsettled[slot], _value(rules, public[slot]), 0)
            never_seen += i8((sight.status[rival][slot] & (PUBLIC | LOOKED_AT)) == 0)
        likely = strokes + i16(never_seen) * (rules.points // rules.cards)
        is_lowest = likely < lowest
        lowest = minimum(lowest, likely)
        out.rival_settled = where(is_lowest, _strokes(belief, strokes), out.rival_settled)
        out.rival_unsettled = where(is_lowest, _strokes(belief, unsettled), out.rival_unsettled)
        out.rival_never_seen = where(is_lowest, never_seen, out.rival_never_seen)


@kernel
def _read_past(
    rules: Rulebook,
    sight: Sight,
    belief: Belief,
    grid: Grid,
    player: int,
    slot: int,
    settled: _Settled,
    out: _Situation,
) -> None:
    declined = i16(sight.best_declined[player])
    thrown = i16(sight.best_thrown[player])
    taken = sight.last_take[player]
    out.knows_past = 1
    out.has_declined = i8(declined != 0)
    out.best_declined = _strokes(belief, where(declined != 0, WORST_CARD - declined, 0))
    out.has_thrown = i8(thrown != 0)
    out.best_thrown = _strokes(belief, where(thrown != 0, WORST_CARD - thrown, 0))
    out.last_discard = _strokes(belief, _value(rules, sight.last_discard[player]))
    out.has_taken = i8(taken != NONE)
    out.last_take = _strokes(belief, _value(rules, taken))
    out.take_lies_beside = out.take_is_unsettled = 0
    for other in range(rules.slots):
        is_it = (taken != NONE) & (grid[other] == taken) & ((sight.status[player][other] & PUBLIC) != 0)
        out.take_lies_beside |= i8(is_it & (other % rules.columns == slot % rules.columns))
        out.take_is_unsettled |= i8(is_it & settled.is_unsettled[other])


@inline
def _standardised(belief: Belief, index: int, clue: I8) -> F32:
    return (f32(clue) - belief.mean[index]) * belief.scale[index]


@inline
def unit_for(belief: Belief, activity: Activity, unit: int, rank: int) -> F32:
    total = activity.shared[unit]
    for index in range(CANDIDATE_CLUES):
        total += activity.candidate[rank][index] * belief.hidden[unit][CLUES + index]
    return maximum(total, 0)


@kernel
def weigh_ranks(rules: Rulebook, belief: Belief, clues: Clues, activity: Activity, weights: list[F32]) -> None:
    """No weight is 0, so a person's odd move never makes a card impossible."""
    for index in range(CLUES):
        activity.clue[index] = _standardised(belief, index, clues.situation[index])
    for unit in range(UNITS):
        total = f32(belief.bias[unit])
        for index in range(CLUES):
            total += activity.clue[index] * belief.hidden[unit][index]
        activity.shared[unit] = total
    for rank in range(rules.ranks):
        for index in range(CANDIDATE_CLUES):
            activity.candidate[rank][index] = _standardised(belief, CLUES + index, clues.candidate[rank][index])
        score = f32(0)
        for unit in range(UNITS):
            score += unit_for(belief, activity, unit, rank) * belief.output[unit]
        weights[rank] = score
    highest = weights[0]
    for rank in range(rules.ranks):
        highest = maximum(highest, weights[rank])
    for rank in range(rules.ranks):
        weights[rank] = _nearly_exp(maximum(weights[rank] - highest, -_MOST_SCORE))


@inline
def _nearly_exp(power: F32) -> F32:
    """By products alone, which every processor rounds alike."""
    result = 1 + power * (1 / 2**_SQUARINGS)
    for _ in range(_SQUARINGS):
        result *= result
    return result
