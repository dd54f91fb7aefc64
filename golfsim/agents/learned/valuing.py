"""The network's value of an afterstate, and of the best move on a shortlist."""

from golfsim.agents.learned.afterstate import describe_change, describe_counts, stage_token
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.inputs import CLOSED, PLAYED, TO_KNOCK
from golfsim.agents.learned.network import Accumulator, finish
from golfsim.agents.learned.numbers import Numbers
from golfsim.agents.learned.shortlist import Shortlist
from golfsim.agents.learned.workspace import ILLEGAL, Workspace, describe, try_placing, worth_of
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, I8, Mask, Struct, any_lane, f32, i8, maximum, overlay, sized, where
from golfsim.engine.state import NONE
from golfsim.rules.limits import MAX_SLOTS

_RASH_RISK, _RASH_COST = 0.65, 1.25  # a chance of being beaten, and what that is expected to cost in card sds


class Valuing(Struct):
    work: Workspace
    accumulator: Accumulator
    shortlist: Shortlist
    best_listed: I8  # the move
    taking: list[F32] = sized(MAX_SLOTS)  # the value of the top discard there
    bonus: list[F32] = sized(MAX_SLOTS)  # the most that a swap there has been worth beyond its strokes


@inline
def decides_on_knock(params: LearnedParams, work: Workspace) -> Mask:
    """Where a knock is offered next, with nothing new to be seen first. That is worth the better of the two answers."""
    return (work.after.stage == TO_KNOCK) & ~work.after.reveals & (params.reads_odds != 0)


@kernel
def value_afterstate(rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask) -> F32:
    """The expected margin of the afterstate just made."""
    work = valuing.work
    after, terms = work.after, work.terms
    describe(rules, sight, params, work)
    if work.standing.matters:
        describe_counts(rules, params, after, terms)
    describe_change(params, work.features.hand[0], after.hand, terms)
    knocking = lanes & decides_on_knock(params, work)
    value = _at_stage(sight, params, valuing, where(knocking, PLAYED, after.stage), lanes)
    if any_lane(knocking):
        if rules.has_stakes:
            stakes = overlay(Numbers, terms.number).stakes
            knocking &= (stakes.risk < _RASH_RISK) | (stakes.expected_penalty < _RASH_COST)
        value = maximum(value, _at_stage(sight, params, valuing, i8(CLOSED), knocking))
    return value


@kernel
def _at_stage(sight: Sight, params: LearnedParams, valuing: Valuing, stage: I8, lanes: Mask) -> F32:
    terms = valuing.work.terms
    terms.add[0] = stage_token(stage)
    correction = finish(params.network, valuing.accumulator, terms, stage, lanes)
    return where(lanes, worth_of(sight, params, valuing.work, stage, correction), ILLEGAL)


@kernel
def value_shortlist(rules: Rulebook, sight: Sight, params: LearnedParams, valuing: Valuing, lanes: Mask) -> F32:
    """The value of the best move on each lane's list. It leaves the move in `best_listed`."""
    best = f32(ILLEGAL)
    choice = i8(NONE)
    for place in range(valuing.shortlist.length):
        move = valuing.shortlist.move[place]
        trying = lanes & (move != NONE)
        if any_lane(trying):
            try_placing(rules, sight, valuing.work, move)
            value = value_afterstate(rules, sight, params, valuing, trying)
            choice = where(value > best, move, choice)
            best = maximum(best, value)
    valuing.best_listed = choice
    return best
