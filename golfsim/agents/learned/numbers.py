"""The networks' inputs that are numbers, by name. Stored weights depend on their order.

Each is scaled to a size of about 1. "Their" means the next player's, and a gain is in strokes saved.
"""

import numpy as np

from golfsim.engine.rows import Ints
from golfsim.engine.simd import F32, LANES, Struct, sized
from golfsim.rules.limits import MAX_RANKS
from golfsim.rules.model import Rules


class _Stakes(Struct):
    risk: F32  # of being beaten, if the mover closes now
    expected_penalty: F32
    risk_from_discard: F32  # how much of that risk the top discard adds
    catch: F32  # the chance of beating a rival who closes next
    their_expected_penalty: F32


class _Odds(Struct):
    draw_gain: F32
    worst_card: F32  # of those known and in no match
    second_worst_card: F32
    gain_from_top: F32
    gain_from_their_worst: F32
    worst_cards_discard_gain: F32  # what throwing it would give the next player
    contested_gain: F32  # from the cards that would help both


class _Clashes(Struct):
    """Ranks that the mover and the next player both wait for, which neither can then afford to throw."""

    ranks: F32
    my_saving: F32
    their_saving: F32
    strokes: F32
    my_doubles: F32  # cards that wait for the same rank as another does
    their_saving_from_top: F32
    top_fills_their_unknown: F32


class _Scores(Struct):
    mine: F32
    lead: F32
    match_potential: F32
    their_match_potential: F32
    discard_gain: F32


class _MyCounts(Struct):
    face_down: F32
    is_on_last_card: F32
    has_closed: F32
    unknown: F32
    matched: F32
    blank_links: F32  # with both cards unknown
    top_card: F32


class _TheirCounts(Struct):
    face_down: F32
    fewest_face_down: F32  # of any opponent
    anyone_on_last_card: F32
    anyone_has_closed: F32
    turns: F32


class _Rivals(Struct):
    their_worst_card: F32
    their_unknown: F32
    closers_score: F32  # of whoever has closed, or is nearest to it
    closers_unknown: F32
    their_doubles: F32


class _OpponentEvidence(Struct):
    theirs: F32  # how far under the mean their play says that their secret cards are
    everyones: F32
    best_thrown: F32
    best_declined: F32


class _Table(Struct):
    their_score: F32
    best_score: F32
    closers_score: F32
    their_draw_gain: F32
    mean_draw: F32
    mean_unknown: F32
    face_down: F32  # of all the opponents
    secrets: F32
    stock_size: F32


class Numbers(Struct):
    """`inputs` has the place at which each part starts."""

    stakes: _Stakes
    odds: _Odds
    clashes: _Clashes
    scores: _Scores
    my_counts: _MyCounts
    their_counts: _TheirCounts
    rivals: _Rivals
    opponent_evidence: _OpponentEvidence
    table: _Table
    surplus: list[F32] = sized(MAX_RANKS)  # of each rank among the cards to be drawn, beside its share of the pack


def numbers_in_use(rules: Rules) -> Ints:
    """The places of those that can be other than 0 under these rules."""
    idle = np.zeros(1, Numbers.dtype)
    idle["stakes"] = not rules.has_stakes
    idle["opponent_evidence"] = idle["table"]["secrets"] = not rules.has_secrets
    idle["their_counts"]["anyone_has_closed"] = idle["table"]["closers_score"] = not rules.last_lap
    return np.flatnonzero(idle.view(np.float32)[::LANES] == 0)
